/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "traffic/burst.h"

#include <math.h>

#define STEPS (1U << HISTOGRAM_STEP_BITS)

static size_t bucket_of(uint64_t value)
{
	size_t shift =
		value < STEPS ? 0 : (size_t)(63 - __builtin_clzll(value)) - HISTOGRAM_STEP_BITS;
	size_t bucket = shift * STEPS + (size_t)(value >> shift);

	return bucket < HISTOGRAM_BUCKETS ? bucket : HISTOGRAM_BUCKETS - 1;
}

static uint64_t middle_of(size_t bucket)
{
	size_t shift = bucket < STEPS ? 0 : bucket / STEPS - 1;

	return ((uint64_t)(bucket - shift * STEPS) << shift) + (1ULL << shift) / 2;
}

static void widen(struct histogram *histogram, uint64_t min, uint64_t max)
{
	if (!histogram->count || min < histogram->min)
		histogram->min = min;
	if (max > histogram->max)
		histogram->max = max;
}

void histogram_add(struct histogram *histogram, uint64_t value)
{
	widen(histogram, value, value);
	histogram->bucket[bucket_of(value)]++;
	histogram->count++;
}

void histogram_merge(struct histogram *into, const struct histogram *from)
{
	if (!from->count)
		return;
	widen(into, from->min, from->max);
	for (size_t i = 0; i < HISTOGRAM_BUCKETS; i++)
		into->bucket[i] += from->bucket[i];
	into->count += from->count;
}

uint64_t histogram_percentile(const struct histogram *histogram, double percent)
{
	uint64_t rank = (uint64_t)ceil((double)histogram->count * percent / 100), seen = 0, value;
	size_t bucket = 0;

	if (rank >= histogram->count)
		return histogram->max;
	while ((seen += histogram->bucket[bucket]) < rank)
		bucket++;
	value = middle_of(bucket);
	if (value < histogram->min)
		return histogram->min;
	return value > histogram->max ? histogram->max : value;
}

uint64_t stats_samples_for(double percent)
{
	return percent < 100 ? (uint64_t)ceil(log(0.05) / log(percent / 100)) : 1;
}

/* The Poisson bound: exact with no error, else by Wilson and Hilferty, which is within 0.3%. */
double stats_error_rate_bound(uint64_t errors, double bits)
{
	static const double z95 = 1.644854;
	double next = (double)errors + 1;

	if (!errors)
		return -log(0.05) / bits;
	return next * pow(1 - 1 / (9 * next) + z95 / (3 * sqrt(next)), 3) / bits;
}
