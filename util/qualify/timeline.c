/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "qualify/timeline.h"

#include <math.h>

static struct timeline_point merged(const struct timeline_point *first, struct timeline_point next)
{
	next.bits += first->bits;
	next.busy_seconds += first->busy_seconds;
	next.least_bps = fmin(next.least_bps, first->least_bps);
	return next;
}

static void halve(struct timeline *timeline)
{
	timeline->count /= 2;
	for (size_t i = 0; i < timeline->count; i++)
		timeline->points[i] = merged(&timeline->points[2 * i], timeline->points[2 * i + 1]);
	timeline->step = timeline->points[timeline->count - 1].seconds / (double)timeline->count;
}

void timeline_add_burst(struct timeline *timeline, double seconds, double bits, double busy_seconds)
{
	struct timeline_point point = { seconds, bits, busy_seconds, bits / busy_seconds };
	struct timeline_point *last =
		timeline->count ? &timeline->points[timeline->count - 1] : NULL;

	if (last) {
		point.errors = last->errors;
		point.retries = last->retries;
	}
	if (timeline->count > 1 && last->seconds - last[-1].seconds < timeline->step) {
		*last = merged(last, point);
		return;
	}
	if (timeline->count == TIMELINE_POINTS)
		halve(timeline);
	timeline->points[timeline->count++] = point;
}

/* An earlier point with more errors counted a late packet as lost, so it is corrected. */
void timeline_set_counts(struct timeline *timeline, uint64_t errors, uint64_t retries)
{
	if (!timeline->count)
		return;
	timeline->points[timeline->count - 1].retries = retries;
	timeline->points[timeline->count - 1].errors = errors;
	for (size_t i = timeline->count - 1; i > 0 && timeline->points[i - 1].errors > errors; i--)
		timeline->points[i - 1].errors = errors;
}
