/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "unit.h"
#include "qualify/suite.h"

START_TEST(percentiles_are_within_two_percent)
{
	static struct histogram odd, all;

	for (uint64_t value = 1; value <= 100000; value++)
		histogram_add(value % 2 ? &odd : &all, value);
	histogram_merge(&all, &odd);
	ck_assert_double_eq_tol((double)histogram_percentile(&all, 50), 50000, 1000);
	ck_assert_double_eq_tol((double)histogram_percentile(&all, 99), 99000, 1980);
	ck_assert_uint_eq(histogram_percentile(&all, 0.01), 10);
	ck_assert_uint_eq(histogram_percentile(&all, 100), 100000);
}
END_TEST

START_TEST(the_error_rate_bound_is_poissons)
{
	ck_assert_double_eq_tol(stats_error_rate_bound(0, 1e12) * 1e12, 2.996, 0.001);
	ck_assert_double_eq_tol(stats_error_rate_bound(1, 1), 4.744, 0.02);
	ck_assert_double_eq_tol(stats_error_rate_bound(10, 1), 16.962, 0.02);
}
END_TEST

START_TEST(a_percentile_needs_enough_samples)
{
	static const struct {
		double percent;
		uint64_t samples;
	} needs[] = { { 50, 5 }, { 99, 299 }, { 99.9, 2995 } };
	static struct suite_case test;

	while (test.latency.count + 1 < needs[_i].samples)
		histogram_add(&test.latency, 1000);
	ck_assert_double_lt(case_latency(&test, needs[_i].percent), 0);
	histogram_add(&test.latency, 1000);
	ck_assert_double_eq(case_latency(&test, needs[_i].percent), 1e-6);
}
END_TEST

START_TEST(a_long_timeline_keeps_its_dip_and_its_errors)
{
	static struct timeline timeline;
	double bits = 0, least = 1e9;

	for (int second = 1; second <= 86400; second++) {
		timeline_add_burst(&timeline, second, second == 40000 ? 1 : 100, 1);
		timeline_set_counts(&timeline, second >= 50000, 0);
	}
	ck_assert_uint_ge(timeline.count, TIMELINE_POINTS / 2);
	for (size_t i = 0; i < timeline.count; i++) {
		const struct timeline_point *point = &timeline.points[i];

		bits += point->bits;
		least = point->least_bps < least ? point->least_bps : least;
		ck_assert_uint_eq(point->errors, point->seconds >= 50000);
		ck_assert_double_le(point->busy_seconds, 4.0 * 86400 / TIMELINE_POINTS);
	}
	ck_assert_double_eq(bits, 86399 * 100 + 1);
	ck_assert_double_eq(least, 1);
}
END_TEST

UNIT_GROUP(measure)
{
	tcase_add_test(tests, percentiles_are_within_two_percent);
	tcase_add_test(tests, the_error_rate_bound_is_poissons);
	tcase_add_loop_test(tests, a_percentile_needs_enough_samples, 0, 3);
	tcase_add_test(tests, a_long_timeline_keeps_its_dip_and_its_errors);
}
