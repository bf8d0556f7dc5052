/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A burst: one operation of one size, over an engine's queues, for a short time. */
#ifndef TRAFFIC_BURST_H
#define TRAFFIC_BURST_H

#include "traffic/block.h"
#include "traffic/engine.h"
#include "traffic/operations.h"
#include "traffic/stats.h"

/* The way that the data goes, whichever side begins the operation. An atomic's is its operand. */
enum direction { A_TO_B, B_TO_A, BOTH_WAYS, DIRECTIONS };

extern const char *const direction_names[DIRECTIONS];

struct burst {
	enum operation operation;
	enum direction direction;
	size_t size;
	double seconds;	 /* it goes on until every queue has been used */
	bool checks_all; /* else only what is in the buffers at the end */
	struct histogram
		*latency; /* if set, messages go one at a time on one queue, and are timed */
	uint64_t least_messages, most_messages; /* for each way and worker; 0 for no limit */
};

struct wrong_message {
	size_t queue;
	uint64_t number; /* among its worker's messages of that burst */
	struct block_id id;
	struct block_fault fault;
};

struct burst_checks {
	uint64_t checked_bytes, wrong_bytes;
	struct wrong_message first_wrong;
};

struct burst_result {
	uint64_t messages;
	double seconds;
	struct burst_checks checks;
	/* After either of these the engine is spent. */
	struct rig_text failure;
	bool is_abandoned; /* it was stopped, and did not wait for all that was in flight */
};

struct burst_result burst_run(struct engine *engine, const struct burst *burst);
void burst_add_checks(struct burst_checks *sum, const struct burst_checks *more);
/* The region in which a worker's bursts are not slowed for want of buffers. */
size_t burst_ample_region(bool is_soft, size_t size);

#endif
