/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A burn-in's rate and errors over time, in constant memory. */
#ifndef QUALIFY_TIMELINE_H
#define QUALIFY_TIMELINE_H

#include <stddef.h>
#include <stdint.h>

#define TIMELINE_POINTS 512

struct timeline_point {
	double seconds;		   /* from the start to the end of its last burst */
	double bits, busy_seconds; /* one way */
	double least_bps;
	uint64_t errors, retries; /* from the start */
};

struct timeline {
	struct timeline_point points[TIMELINE_POINTS];
	size_t count;
	double step; /* a point takes in the bursts of so many seconds */
};

void timeline_add_burst(struct timeline *timeline, double seconds, double bits,
			double busy_seconds);
/* Sets the counts of the last point. */
void timeline_set_counts(struct timeline *timeline, uint64_t errors, uint64_t retries);

#endif
