/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Bursts of traffic, and what they measure. */
#ifndef TRAFFIC_BURST_H
#define TRAFFIC_BURST_H

#include "model/base.h"
#include "traffic/block.h"
#include "traffic/engine.h"

/* Statistics in constant memory. */

/* 32 buckets to each power of two, so a percentile is within 2% of a value that was added. */
#define HISTOGRAM_STEP_BITS 5
#define HISTOGRAM_BUCKETS (36 << HISTOGRAM_STEP_BITS)

struct histogram {
	uint64_t count, min, max;
	uint64_t bucket[HISTOGRAM_BUCKETS];
};

void histogram_add(struct histogram *histogram, uint64_t value);
void histogram_merge(struct histogram *into, const struct histogram *from);
/* 0 for an empty histogram. */
uint64_t histogram_percentile(const struct histogram *histogram, double percent);

/* How many samples it takes to be 95% sure that one lies beyond the percentile. */
uint64_t stats_samples_for(double percent);

/* The 95% upper bound on the error rate, after @errors in @bits. */
double stats_error_rate_bound(uint64_t errors, double bits);

/* A burst: one operation of one size, over an engine's queues, for a short time. */

#define ATOMIC_BYTES sizeof(uint64_t)

enum operation { OP_WRITE, OP_READ, OP_SEND, OP_FETCH_ADD, OP_COMPARE_SWAP, OPERATIONS };

struct operation_row {
	const char *name;
	enum ibv_wr_opcode opcode;
	bool pulls;	     /* the side that takes the data begins the operation */
	bool needs_receives; /* which the other side posts */
	bool lands_unseen;   /* its completion does not say that the data is in memory */
	bool is_atomic;
};

extern const struct operation_row operations[OPERATIONS];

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
	uint64_t wrong_fences; /* among the wrong bytes; a fence's byte goes against the data */
};

struct burst_result {
	uint64_t messages;
	double seconds;
	struct burst_checks checks;
	/* After either of these the engine is spent. */
	struct text failure;
	bool is_abandoned; /* it was stopped, and did not wait for all that was in flight */
};

struct burst_result burst_run(struct engine *engine, const struct burst *burst);
void burst_add_checks(struct burst_checks *sum, const struct burst_checks *more);
/* The region in which a worker's bursts are not slowed for want of buffers. */
size_t burst_ample_region(bool is_soft, size_t size);

#endif
