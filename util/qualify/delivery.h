/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Late or lost: what each port of a loop sent, held against what the other received. */
#ifndef QUALIFY_DELIVERY_H
#define QUALIFY_DELIVERY_H

#include "rig/model/counters.h"
#include "traffic/engine.h"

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

#endif
