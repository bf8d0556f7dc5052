/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The measurements of `test`: a case for each loop, operation, direction and size. */
#ifndef QUALIFY_SUITE_H
#define QUALIFY_SUITE_H

#include <pthread.h>

#include "base/units.h"
#include "evidence/collector.h"
#include "evidence/proof.h"
#include "traffic/burst.h"

struct suite_options {
	bool operation[OPERATIONS], direction[DIRECTIONS];
	struct units_sizes sizes;
	double duration; /* seconds; 0 for one quick pass */
	double min_bandwidth, max_latency;
	bool bandwidth_is_percentage;
	uint64_t max_errors;
};

struct suite_case {
	enum operation operation;
	enum direction direction;
	size_t size;
	uint64_t operations, checked_bytes, wrong_bytes;
	double seconds;
	struct rig_count wire_bytes;
	struct histogram latency;
	struct rig_text failure; /* why this case fails, if it does */
};

struct suite_loop {
	struct suite *suite;
	struct rig_path path;
	struct rig_driver drivers[2]; /* the rows that its ports are read by */
	struct connection connection;
	RIG_LIST(struct suite_case) cases;
	struct rig_text failure; /* why it stopped early, if it did */
	pthread_t thread;
};

enum suite_outcome { SUITE_UNDECIDED, SUITE_PASSED, SUITE_FAILED };

struct suite {
	const struct rig *rig;
	struct suite_options options;
	RIG_LIST(struct suite_loop) loops;
	struct rig_findings findings;
	struct collector collector;
	struct proof proof;
	atomic_bool interrupted;
	atomic_bool broken; /* one loop has stopped, so the others need not burn in for hours */
	atomic_size_t bursts_done;
	double seconds;

	/* From suite_judge(). */
	enum suite_outcome outcome;
	RIG_LIST(struct rig_text) reasons; /* those that belong to no single case */
	uint64_t error_count;
	double bits, error_rate_bound;
};

/* suite.c */
void suite_run(struct suite *suite);
void suite_free(struct suite *suite);

/* outcome.c */
void suite_judge(struct suite *suite);
double case_payload_rate(const struct suite_case *test);
/* Negative where the wire was not measured. */
double case_wire_rate(const struct suite_case *test);
double case_latency(const struct suite_case *test, double percent);
struct rig_text case_name(const struct suite_case *test);
/* The slower port's, or 0 if either is not known. */
double loop_link_rate(const struct suite_loop *loop);
struct rig_text loop_name(const struct suite_loop *loop);

#endif
