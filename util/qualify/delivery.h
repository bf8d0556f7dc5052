/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Whether every packet arrived once, and who is to blame if not. */
#ifndef QUALIFY_DELIVERY_H
#define QUALIFY_DELIVERY_H

#include "model/drivers.h"
#include "proof/ledger.h"
#include "traffic/engine.h"

/* Late or lost: what each port of a loop sent, held against what the other received. */

enum delivery_unit {
	DELIVERY_UNKNOWN,
	DELIVERY_BYTES, /* a card may count them differently each way, so a gap proves nothing */
	DELIVERY_PACKETS,
	DELIVERY_SEGMENTS, /* of the connections' TCP sockets */
};

/* Arrays are by the side that the packets leave. */
struct delivery_counts {
	enum delivery_unit unit;
	uint64_t sent[2], received[2];
	struct rig_count frames[2]; /* that the netdev sent */
	uint64_t resent_bytes;	    /* by those sockets */
};

struct delivery {
	enum delivery_unit unit; /* unknown if the packets cannot be accounted for */
	uint64_t sent[2], received[2];
	uint64_t lost[2], duplicated[2];
	uint64_t never_left[2]; /* the host dropped these; they are not among the lost */
	bool has_resent;
};

struct delivery_meter {
	const struct rig *rig;
	const struct rig_path *path;
	const struct rig_driver *drivers; /* one for each side */
	const struct engine *engine;
	struct delivery_counts start;
};

/* Both are for when the engine is open and at rest. */
void delivery_start(struct delivery_meter *meter);
/* Waits up to @patience_ms for packets that are still on their way. */
struct delivery delivery_read(const struct delivery_meter *meter, int patience_ms);

/* These do no I/O. */
struct delivery delivery_between(const struct delivery_counts *start,
				 const struct delivery_counts *end, size_t queues);
void delivery_add(struct delivery *sum, const struct delivery *more);
bool delivery_is_whole(const struct delivery *delivery);

/* What a loop's error counters and missing packets amount to, and who is to blame. No I/O. */

enum fault {
	FAULT_LOST,
	FAULT_DUPLICATED,
	FAULT_CABLE,
	FAULT_CONGESTION,
	FAULT_HOST_DROP,
	FAULT_UNEXPLAINED_RETRIES, /* where packets cannot be accounted for */
	FAULTS,
};

extern const char *const fault_names[FAULTS];

struct faults {
	uint64_t count[FAULTS];
	struct rig_text detail[FAULTS]; /* which counters, or which way */
	uint64_t retries;		/* all that the retry counters rose by */
	struct rig_text retry_counters;
	bool are_retries_late; /* every packet arrived, and once */
};

struct faults faults_count(const struct rig_ledger *ledger, const struct rig_port *const port[2],
			   struct rig_interval interval, const struct delivery *delivery);
/* Whether a counter's rise says nothing against this loop. */
bool faults_excuse(const struct rig_counter *counter, const struct delivery *delivery);
uint64_t faults_total(const struct faults *faults);
/* A sentence on one kind whose count is not 0. */
struct rig_text faults_text(const struct faults *faults, enum fault fault);

#endif
