/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Bursts of traffic, and what they measure. */
#ifndef TRAFFIC_BURST_H
#define TRAFFIC_BURST_H

#include "decide/choice.h"
#include "model/base.h"
#include "traffic/block.h"
#include "traffic/engine.h"
#include "traffic/operations.h"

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

/*
 * Calls @run for each of the @items, which are in memory from child_share(), in threads of one
 * child process on plain verbs. Returns 0, -ECHILD if there is no child, or -ETIMEDOUT if libfabric
 * did not start in time.
 */
int traffic_run_in_child(void *(*run)(void *item), void *items, size_t count, size_t size,
			 int limit_ms);

/* Real connections, to confirm what the static checks expect. */

/* Connects over each path and moves a little data, and reports those that fail. */
void trial_connect(const struct rig *rig, const struct rig_paths *paths, int limit_ms,
		   struct rig_findings *findings);

#endif
