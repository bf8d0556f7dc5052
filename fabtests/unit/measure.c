/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "base/cli.h"
#include "qualify/suite.h"
#include "traffic/pattern.h"
#include "unit.h"

#define LENGTH 4099

START_TEST(payload_checks_catch_stale_swapped_and_flipped_bytes)
{
	static uint8_t source[LENGTH], sink[LENGTH];

	pattern_prepare(source, sink, LENGTH, 1);
	ck_assert_uint_eq(pattern_count_wrong(sink, LENGTH, 1), LENGTH);
	ck_assert_uint_eq(pattern_count_wrong(source, LENGTH, 1), 0);
	ck_assert_uint_gt(pattern_count_wrong(source, LENGTH, 2), LENGTH * 9 / 10);

	memcpy(sink, source + 1024, 1024);
	memcpy(sink + 1024, source, 1024);
	ck_assert_uint_gt(pattern_count_wrong(sink, 2048, 1), 2048 * 9 / 10);

	source[7] ^= 0x80;
	source[LENGTH - 1] ^= 1;
	ck_assert_uint_eq(pattern_count_wrong(source, LENGTH, 1), 2);
}
END_TEST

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

START_TEST(a_test_passes_only_if_nothing_is_wrong)
{
	static const struct rig_counter crc = { RIG_ERROR, RIG_ETHTOOL, "crc" },
					pause = { RIG_BENIGN, RIG_ETHTOOL, "pause" };
	static const enum suite_outcome outcomes[] = { SUITE_PASSED,   SUITE_FAILED,
						       SUITE_FAILED,   SUITE_FAILED,
						       SUITE_FAILED,   SUITE_UNDECIDED,
						       SUITE_UNDECIDED };
	struct suite suite = { .rig = &rig, .options.sizes = { { 1000 }, 1 } };
	struct suite_loop *loop = cli_append(suite.loops);
	struct suite_case *test = cli_append(loop->cases);

	add_ports("mlx5_core", 2);
	port_at(0)->speed_mbps = port_at(1)->speed_mbps = 100;
	loop->path = (struct rig_path){ .port = { port_at(0), port_at(1) } };
	suite.proof.ledger = &suite.collector.ledger;
	*cli_append(suite.proof.errors) =
		(struct risen_counter){ port_at(0), _i == 1 ? &crc : &pause, 1 };

	/* 2 x 96 Mb/s on a link of 100. */
	test->direction = BOTH_WAYS;
	test->size = 1000;
	test->operations = 24000;
	test->seconds = 1;
	test->wrong_bytes = _i == 2;
	suite.options.bandwidth_is_percentage = true;
	suite.options.min_bandwidth = _i == 3 ? 97 : 95;
	suite.proof.verdict.kind = _i == 4 ? RIG_LOOPED : _i == 5 ? RIG_UNPROVEN : RIG_CROSSED;
	rig_set(suite.proof.unreadable_errors.text, _i == 6 ? "symbol_error" : "");

	ck_assert_int_ne(suite.outcome, SUITE_PASSED);
	suite_judge(&suite);
	ck_assert_int_eq(suite.outcome, outcomes[_i]);
	suite_free(&suite);
}
END_TEST

UNIT_GROUP(measure)
{
	tcase_add_test(tests, payload_checks_catch_stale_swapped_and_flipped_bytes);
	tcase_add_test(tests, percentiles_are_within_two_percent);
	tcase_add_test(tests, the_error_rate_bound_is_poissons);
	tcase_add_loop_test(tests, a_test_passes_only_if_nothing_is_wrong, 0, 7);
}
