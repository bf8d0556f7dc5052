/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What a port's counters mean, from how they moved under known traffic. */
#ifndef PROOF_CALIBRATION_H
#define PROOF_CALIBRATION_H

#include "model/drivers.h"
#include "model/finding.h"

/* The steps of the control, as one of the two ports has them. */
enum control_step {
	CONTROL_IDLE,
	CONTROL_OWN_LOOP,
	CONTROL_FAR_LOOP,
	CONTROL_OUT,
	CONTROL_IN,
	CONTROL_STEPS
};

/* What a counter follows. It stands still in the other steps. */
enum counter_class {
	FOLLOWS_NOTHING,
	FOLLOWS_SENT,
	FOLLOWS_RECEIVED,
	FOLLOWS_ALL_SENT, /* the port's own loop too */
	FOLLOWS_ALL_RECEIVED,
	FOLLOWS_LOOP,
};

struct measured_counter {
	struct counter counter;
	uint64_t rise[CONTROL_STEPS];
	enum counter_class follows; /* from classify_counters(), as is the counter's unit */
};

/* One port's part of a control. */
struct control_run {
	uint64_t payload;	   /* bytes in each step but the idle one */
	int settle_ms;		   /* from the end of a step's traffic to its reading */
	int64_t ms[CONTROL_STEPS]; /* from one reading to the next */
	LIST_OF(struct measured_counter) counters;
	bool has_small_messages; /* whose acknowledgements are nearly as many packets as the data */
};

/* Uses no table. Returns whether it found a counter of sent bytes, and one of received bytes. */
bool classify_counters(struct control_run *control);
/*
 * The row to judge @port by: @table where its counters passed, else what the control found, with a
 * finding. If the control found no wire counters, the row is not calibrated.
 */
struct driver calibrate_driver(const struct port *port, const struct driver *table,
			       const struct control_run *control, struct findings *findings);

#endif
