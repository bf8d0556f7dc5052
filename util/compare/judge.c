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

/* A host's loops may be of different kinds, so each is compared with the loop of its own name. */
static double reference_for(const struct comparison *comparison, const json_t *loop,
			    size_t case_index, enum metric metric)
{
	const json_t *compared = json_array_get(comparison->cases, case_index);
	const json_t *other =
		json_object_get(comparison->baseline_by_name, member_text(loop, "loop"));
	const json_t *result = compared_result(loop, case_index);

	if (!*member_text(other, "failure") && compared_result(other, case_index) &&
	    compared_are_timed_alike(compared_result(other, case_index), result))
		return number_or_unknown(compared_measure(other, case_index, metric), "value");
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

/* Gives the measure its percentage. Returns how it falls short, or "". */
static struct text judge_measure(struct comparison *comparison, const json_t *loop,
				 size_t case_index, enum metric metric, bool can_fall_short)
{
	json_t *measure = compared_measure(loop, case_index, metric), *shortfall;
	json_t *compared = json_array_get(comparison->cases, case_index);
	struct text reason = { "" };
	double value = number_or_unknown(measure, "value");
	double reference = reference_for(comparison, loop, case_index, metric);
	double percent = percent_of(value, reference, metric);

	json_object_set_new(measure, "percent", known_or_null(percent));
	json_object_set_new(measure, "shortfall", json_null());
	if (percent < 0 || percent + ROUNDING >= 100 - comparison->tolerance_percent)
		return reason;
	/* The reference is taken to be as uncertain as the value. */
	if (fabs(value - reference) <= 2 * member_number(measure, "margin"))
		return reason;

	reason = text_format("%s %s against the %s's %s, %.1f%% short",
			     metric == METRIC_RATE ? "rate" : "latency",
			     metric_text(value, metric).text,
			     comparison_standard(comparison->report),
			     metric_text(reference, metric).text, 100 - percent);
	if (can_fall_short) {
		shortfall = add_shortfall(comparison, loop, compared);
		json_object_update_new(shortfall, json_pack("{s:s, s:f, s:f, s:f, s:s}", "metric",
							    metric_keys[metric], "value", value,
							    "reference", reference, "percent",
							    percent, "reason", reason.text));
		json_object_set(measure, "shortfall", json_object_get(shortfall, "reason"));
	}
	return text_format("%s: %s", result_case_text(compared).text, reason.text);
}

/* Without a baseline, a case that only this loop has is its own median, which shows nothing. */
static bool has_other_reference(const struct comparison *comparison, const json_t *compared)
{
	return comparison_has_baseline(comparison->report) ||
	       member_number(compared, "loops") > 1 || json_array_size(comparison->loops) == 1;
}

/* Where a test could not tell, as on a busy host, a low rate shows no fault either. */
static void judge_loop(struct comparison *comparison, json_t *loop, bool is_host_in_doubt)
{
	const char *others = comparison_others(comparison->report);
	enum suite_outcome outcome = member_outcome(loop);
	bool can_fall_short = outcome != SUITE_UNDECIDED && !is_host_in_doubt, was_compared = false;
	struct text reason = { "" };
	size_t cases_missing = 0, cases_unlike = 0, index;
	const json_t *compared;

	if (outcome == SUITE_FAILED)
		add_shortfall(comparison, loop, NULL);
	json_array_foreach(comparison->cases, index, compared) {
		json_t *loops_short = json_object_get(compared, "loops_short");
		bool is_short = false;

		if (!compared_result(loop, index)) {
			cases_missing += is_expected(comparison, compared);
			continue;
		}
		for (enum metric metric = 0; metric < METRICS; metric++) {
			struct text how =
				judge_measure(comparison, loop, index, metric, can_fall_short);

			is_short |= *how.text && can_fall_short;
			if (!*reason.text)
				reason = how;
		}
		cases_unlike += !compared_are_timed_alike(compared_result(loop, index), compared) &&
				reference_for(comparison, loop, index, METRIC_RATE) < 0;
		was_compared |=
			has_other_reference(comparison, compared) &&
			member_is_number(compared_measure(loop, index, METRIC_RATE), "percent");
		json_integer_set(loops_short, json_integer_value(loops_short) + is_short);
	}
	json_object_set_new(loop, "cases_missing", json_integer((json_int_t)cases_missing));
	json_object_set_new(loop, "cases_timed_otherwise", json_integer((json_int_t)cases_unlike));

	if (outcome != SUITE_PASSED)
		return;
	outcome = *reason.text && can_fall_short ? SUITE_FAILED : SUITE_UNDECIDED;
	if (!*reason.text && cases_unlike)
		reason = text_format(
			"it was not compared in %zu case%s: it and %s differ in checking "
			"while timed. Run test with the same --verify and bounds.",
			cases_unlike, plural(cases_unlike), others);
	else if (!*reason.text && !was_compared)
		reason = text_format("it was not compared: it shares no case with %s.", others);
	if (!*reason.text)
		return;
	compared_set_outcome(loop, outcome);
	host_conclude_by_loop(compared_host(comparison->report, loop), loop, outcome, reason.text);
}

/* The loops from @first on that have its host. Returns the index after them. */
static size_t judge_host(struct comparison *comparison, size_t first)
{
	json_t *host = compared_host(comparison->report, json_array_get(comparison->loops, first));
	bool is_in_doubt = *member_text(host, "outcome") && member_outcome(host) == SUITE_UNDECIDED;
	size_t end = first;

	for (json_t *loop; (loop = json_array_get(comparison->loops, end)) &&
			   compared_host(comparison->report, loop) == host;
	     end++)
		judge_loop(comparison, loop, is_in_doubt);
	host_conclude(host, SUITE_PASSED, "",
		      text_format("%zu loop%s passed, within the tolerance.", end - first,
				  plural(end - first)));
	return end;
}

enum suite_outcome comparison_judge(struct comparison *comparison)
{
	size_t loops = json_array_size(comparison->loops), index;
	size_t lacking = comparison_find_missing_ports(comparison);
	enum suite_outcome outcome = loops ? SUITE_PASSED : SUITE_UNDECIDED;
	json_t *compared;

	json_array_foreach(comparison->cases, index, compared)
		describe_case(comparison, compared, index);
	for (index = 0; index < loops;)
		index = judge_host(comparison, index);
	member_foreach(host, comparison->report, "hosts")
		outcome = suite_worse(outcome, member_outcome(host));
	compared_set_outcome(comparison->report, outcome);
	comparison_add_notes(comparison, lacking);
	return outcome;
}
