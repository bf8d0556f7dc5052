/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The measurements of `test`: a case for each loop, operation, direction and size. */
#ifndef QUALIFY_CASES_H
#define QUALIFY_CASES_H

#include "traffic/burst.h"

struct suite_case {
	enum operation operation;
	enum direction direction;
	size_t size;
	/* Rate bounds apply to the largest size, and the latency bound to the smallest. */
	bool shows_rate, shows_latency;

	bool has_run;
	/* Of the bursts that give the rate. */
	uint64_t messages;
	double seconds;
	struct count wire_bytes;
	bool is_timed_with_checking;
	/* Of all its bursts. */
	uint64_t moved_bytes;
	struct burst_checks checks;
	struct histogram latency;
	struct text breakdown; /* why the loop ended in this case, if it did */

	struct text failure; /* from suite_judge() */
};

struct suite_loop;

void loop_add_cases(struct suite_loop *loop);
/* A thread's function, whose argument is the loop. */
void *loop_run_cases(void *argument);
double case_payload_rate(const struct suite_case *test);
/* These two are negative where there is no measurement, or too few for the percentile. */
double case_wire_rate(const struct suite_case *test);
double case_latency(const struct suite_case *test, double percent);
struct text case_name(const struct suite_case *test);

#endif
