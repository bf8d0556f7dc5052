/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What a port's counters mean, from how they moved under known traffic. */
#ifndef PROOF_CALIBRATION_H
#define PROOF_CALIBRATION_H

#include "model/drivers.h"
#include "model/finding.h"

/* The steps of the control, as one of the two ports has them. */
enum rig_step {
	RIG_STEP_IDLE,
	RIG_STEP_OWN_LOOP,
	RIG_STEP_FAR_LOOP,
	RIG_STEP_OUT,
	RIG_STEP_IN,
	RIG_STEPS
};

/* What a counter follows. It stands still in the other steps. */
enum rig_counter_class {
	RIG_FOLLOWS_NOTHING,
	RIG_FOLLOWS_SENT,
	RIG_FOLLOWS_RECEIVED,
	RIG_FOLLOWS_ALL_SENT, /* the port's own loop too */
	RIG_FOLLOWS_ALL_RECEIVED,
	RIG_FOLLOWS_LOOP,
};

struct rig_measured {
	struct rig_counter counter;
	uint64_t rise[RIG_STEPS];
	enum rig_counter_class follows; /* from rig_classify(), as is the counter's unit */
};

/* One port's part of a control. */
struct rig_control {
	uint64_t payload;      /* bytes in each step but the idle one */
	int settle_ms;	       /* from the end of a step's traffic to its reading */
	int64_t ms[RIG_STEPS]; /* from one reading to the next */
	RIG_LIST(struct rig_measured) counters;
	bool has_small_messages; /* whose acknowledgements are nearly as many packets as the data */
};

/* Uses no table. Returns whether it found a counter of sent bytes, and one of received bytes. */
bool rig_classify(struct rig_control *control);
/*
 * The row to judge @port by: @table where its counters passed, else what the control found, with a
 * finding. If the control found no wire counters, the row is not calibrated.
 */
struct rig_driver rig_calibrate(const struct rig_port *port, const struct rig_driver *table,
				const struct rig_control *control, struct rig_findings *findings);

#endif
