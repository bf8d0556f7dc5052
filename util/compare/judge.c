/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Finds each case's reference, and the results that fall short of it. No I/O. */
#include "compare/compare.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/cli.h"

#define UNKNOWN (-1.0)
/* So that a result exactly at the tolerance holds, however it is rounded. */
#define ROUNDING 1e-9

struct spread {
	size_t count;
	double least, median, most;
};

static double number_or_unknown(const json_t *object, const char *key)
{
	return member_is_number(object, key) ? member_number(object, key) : UNKNOWN;
}

static json_t *known_or_null(double value)
{
	return value >= 0 ? json_real(value) : json_null();
}

static int ascending(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

static struct spread spread_of(const json_t *loops, const json_t *compared, size_t case_index,
			       enum metric metric, bool only_passed)
{
	double *values = cli_need(calloc(json_array_size(loops) + 1, sizeof(*values)));
	struct spread spread = { 0, UNKNOWN, UNKNOWN, UNKNOWN };
	size_t count = 0, index;
	const json_t *loop;

	json_array_foreach(loops, index, loop) {
		values[count] =
			number_or_unknown(compared_measure(loop, case_index, metric), "value");
		if (values[count] >= 0 &&
		    compared_are_timed_alike(compared_result(loop, case_index), compared) &&
		    !(only_passed && *member_text(loop, "failure")))
			count++;
	}
	qsort(values, count, sizeof(*values), ascending);
	if (count)
		spread = (struct spread){ count, values[0],
					  (values[(count - 1) / 2] + values[count / 2]) / 2,
					  values[count - 1] };
	free(values);
	return spread;
}

/* A tie goes to checking, which is the default of test. */
static bool is_mostly_checked(const json_t *loops, size_t case_index)
{
	size_t count[2] = { 0 }, index;
	const json_t *loop;

	json_array_foreach(loops, index, loop) {
		const json_t *result = compared_result(loop, case_index);

		count[member_is_true(result, "timed_with_checking")] += result != NULL;
	}
	return count[true] && count[true] >= count[false];
}

static void describe_case(const struct comparison *comparison, json_t *compared, size_t index)
{
	const json_t *standards = comparison_has_baseline(comparison->report)
					  ? comparison->baseline_loops
					  : comparison->loops;
	const json_t *voters = comparison->loops, *loop;
	size_t place;

	json_array_foreach(comparison->baseline_loops, place, loop)
		if (compared_result(loop, index))
			voters = standards;
	json_object_set_new(compared, "timed_with_checking",
			    json_boolean(is_mostly_checked(voters, index)));
	for (enum metric metric = 0; metric < METRICS; metric++) {
		struct spread all = spread_of(comparison->loops, compared, index, metric, false);
		struct spread standard = spread_of(standards, compared, index, metric, true);

		/* Loops that failed set no standard, unless no other has the case. */
		if (!standard.count)
			standard = spread_of(standards, compared, index, metric, false);
		if (metric == METRIC_RATE)
			json_object_update_new(compared,
					       json_pack("{s:I, s:i}", "loops",
							 (json_int_t)all.count, "loops_short", 0));
		json_object_set_new(compared, metric_keys[metric],
				    json_pack("{s:o, s:o, s:o}", "reference",
					      known_or_null(standard.median), "least",
					      known_or_null(all.least), "most",
					      known_or_null(all.most)));
	}
}

/* The baseline has the case, or most of the loops do. */
static bool is_expected(const struct comparison *comparison, const json_t *compared)
{
	if (comparison_has_baseline(comparison->report))
		return member_is_number(json_object_get(compared, "payload_bps"), "reference");
	return 2 * member_number(compared, "loops") > (double)json_array_size(comparison->loops);
}

/* A host's loops may be of different kinds, so each is held against the loop of its own name. */
static double reference_for(const struct comparison *comparison, const json_t *loop,
			    size_t case_index, enum metric metric)
{
	const json_t *compared = json_array_get(comparison->cases, case_index), *other;
	const json_t *result = compared_result(loop, case_index);
	size_t index;

	json_array_foreach(comparison->baseline_loops, index, other)
		if (!*member_text(other, "failure") && compared_result(other, case_index) &&
		    compared_are_timed_alike(compared_result(other, case_index), result) &&
		    !strcmp(member_text(other, "loop"), member_text(loop, "loop")))
			return number_or_unknown(compared_measure(other, case_index, metric),
						 "value");
	if (!compared_are_timed_alike(compared, result))
		return UNKNOWN;
	return number_or_unknown(json_object_get(compared, metric_keys[metric]), "reference");
}

/* With @compared NULL, it is a shortfall of the loop as a whole. */
static json_t *add_shortfall(struct comparison *comparison, const json_t *loop,
			     const json_t *compared)
{
	/* clang-format off */
	json_t *shortfall = json_pack("{s:O, s:O, s:O, s:O, s:O?, s:O?, s:O?, s:n, s:n, s:n, s:n, s:O}",
				      "host", json_object_get(loop, "host"),
				      "loop", json_object_get(loop, "loop"),
				      "file", json_object_get(loop, "file"),
				      "labels", json_object_get(loop, "labels"),
				      "op", json_object_get(compared, "op"),
				      "direction", json_object_get(compared, "direction"),
				      "size", json_object_get(compared, "size"),
				      "metric", "value", "reference", "percent",
				      "reason", json_object_get(loop, "failure"));
	/* clang-format on */

	json_array_append_new(json_object_get(comparison->report, "shortfalls"), shortfall);
	return shortfall;
}

/* Latency is taken as a rate, of operations one after another, so that 100% tolerates anything. */
static double percent_of(double value, double reference, enum metric metric)
{
	double percent = 100 * (metric == METRIC_RATE ? value / reference : reference / value);

	return value >= 0 && reference > 0 && isfinite(percent) ? percent : UNKNOWN;
}

/* Returns whether it falls short. */
static bool judge_measure(struct comparison *comparison, const json_t *loop, size_t case_index,
			  enum metric metric)
{
	json_t *measure = compared_measure(loop, case_index, metric), *shortfall, *reason;
	double value = number_or_unknown(measure, "value");
	double reference = reference_for(comparison, loop, case_index, metric);
	double percent = percent_of(value, reference, metric);

	json_object_set_new(measure, "percent", known_or_null(percent));
	json_object_set_new(measure, "shortfall", json_null());
	if (percent < 0 || percent + ROUNDING >= 100 - comparison->tolerance_percent)
		return false;
	/* The reference is taken to be as uncertain as the value. */
	if (fabs(value - reference) <= 2 * member_number(measure, "margin"))
		return false;

	shortfall = add_shortfall(comparison, loop, json_array_get(comparison->cases, case_index));
	json_object_update_new(shortfall, json_pack("{s:s, s:f, s:f, s:f}", "metric",
						    metric_keys[metric], "value", value,
						    "reference", reference, "percent", percent));
	reason = json_sprintf("%s %s against the %s's %s, %.1f%% short",
			      metric == METRIC_RATE ? "rate" : "latency",
			      compared_value_text(shortfall, "value", metric).text,
			      comparison_standard(comparison->report),
			      compared_value_text(shortfall, "reference", metric).text,
			      100 - percent);
	json_object_set(shortfall, "reason", reason);
	json_object_set_new(measure, "shortfall", reason);
	return true;
}

/* Without a baseline, a case that only this loop has is its own median, which shows nothing. */
static bool has_other_reference(const struct comparison *comparison, const json_t *compared)
{
	return comparison_has_baseline(comparison->report) ||
	       member_number(compared, "loops") > 1 || json_array_size(comparison->loops) == 1;
}

static enum suite_outcome judge_loop(struct comparison *comparison, json_t *loop)
{
	bool falls_short = *member_text(loop, "failure"), was_compared = false;
	json_int_t cases_missing = 0, cases_unlike = 0;
	const json_t *compared;
	size_t index;

	if (falls_short)
		add_shortfall(comparison, loop, NULL);
	json_array_foreach(comparison->cases, index, compared) {
		json_t *loops_short = json_object_get(compared, "loops_short");
		bool is_short = false;

		if (!compared_result(loop, index)) {
			cases_missing += is_expected(comparison, compared);
			continue;
		}
		for (enum metric metric = 0; metric < METRICS; metric++)
			is_short |= judge_measure(comparison, loop, index, metric);
		cases_unlike += !compared_are_timed_alike(compared_result(loop, index), compared) &&
				reference_for(comparison, loop, index, METRIC_RATE) < 0;
		was_compared |=
			has_other_reference(comparison, compared) &&
			member_is_number(compared_measure(loop, index, METRIC_RATE), "percent");
		json_integer_set(loops_short, json_integer_value(loops_short) + is_short);
		falls_short |= is_short;
	}
	json_object_set_new(loop, "cases_missing", json_integer(cases_missing));
	json_object_set_new(loop, "cases_timed_otherwise", json_integer(cases_unlike));
	if (falls_short)
		return SUITE_FAILED;
	return was_compared && !cases_unlike ? SUITE_PASSED : SUITE_UNDECIDED;
}

static void set_outcome(json_t *object, enum suite_outcome outcome)
{
	json_object_set_new(object, "passed", json_boolean(outcome == SUITE_PASSED));
	json_object_set_new(object, "outcome", json_string(suite_outcome_names[outcome]));
}

enum suite_outcome comparison_judge(struct comparison *comparison)
{
	bool is_whole = json_array_size(comparison->loops) &&
			!json_array_size(json_object_get(comparison->report, "unread"));
	enum suite_outcome outcome = is_whole ? SUITE_PASSED : SUITE_UNDECIDED;
	size_t lacking = comparison_find_missing_ports(comparison), index;
	json_t *compared, *loop;

	json_array_foreach(comparison->cases, index, compared)
		describe_case(comparison, compared, index);
	json_array_foreach(comparison->loops, index, loop) {
		set_outcome(loop, judge_loop(comparison, loop));
		outcome = suite_worse(outcome, member_outcome(loop));
	}
	if (lacking)
		outcome = SUITE_FAILED;
	set_outcome(comparison->report, outcome);
	comparison_add_notes(comparison, lacking);
	return outcome;
}
