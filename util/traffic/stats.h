/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Statistics in constant memory. */
#ifndef TRAFFIC_STATS_H
#define TRAFFIC_STATS_H

#include "rig/model/base.h"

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

#endif
