/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "compare/compare.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/cli.h"

#define UNKNOWN (-1.0)
/* So that a result exactly at the tolerance holds, however it is rounded. */
#define ROUNDING 1e-9

struct samples {
	RIG_LIST(double) of[FILED_METRICS][2]; /* by whether their loop passed */
};

static int by_case(const void *a, const void *b)
{
	size_t first = ((const struct compared_result *)a)->case_index;
	size_t second = ((const struct compared_result *)b)->case_index;

	return (first > second) - (first < second);
}

static int ascending(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

static bool is_named(const struct filed_loop *loop, const struct rig_loop_names *names)
{
	for (int first = 0; first < 2; first++)
		if (!strcmp(loop->name,
			    rig_format("%s,%s", names->name[first], names->name[!first]).text))
			return true;
	return false;
}

static bool keep_only(const struct rig_loop_names *names, struct filed_report *report,
		      struct rig_text *error)
{
	size_t kept = 0;

	if (!*names->name[0])
		return true;
	rig_foreach(loop, report->loops) {
		if (is_named(loop, names))
			report->loops.items[kept++] = *loop;
		else
			free(loop->results.items);
	}
	report->loops.count = kept;
	*error = rig_format("it has no loop of the RDMA devices %s and %s", names->name[0],
			    names->name[1]);
	return kept;
}

static bool check_cases(const struct comparison *comparison, const struct filed_report *report,
			struct rig_text *error)
{
	json_t *last_loops = json_object(); /* in which each case was seen */
	size_t total = comparison->cases.count;

	*error = (struct rig_text){ "" };
	for (size_t i = 0; i < report->loops.count && !*error->text; i++) {
		rig_foreach(result, report->loops.items[i].results) {
			struct rig_text name = filed_case_text(&result->name);
			const json_t *last = json_object_get(last_loops, name.text);

			total += !last && !json_object_get(comparison->case_indexes, name.text);
			if (last && (size_t)json_integer_value(last) == i)
				*error = rig_format("loop %s has the case %.100s twice",
						    report->loops.items[i].name, name.text);
			if (total > COMPARISON_MAX_CASES)
				*error = rig_format("it takes the reports past the limit of %d "
						    "different cases",
						    COMPARISON_MAX_CASES);
			if (*error->text)
				break;
			json_object_set_new(last_loops, name.text, json_integer((json_int_t)i));
		}
	}
	json_decref(last_loops);
	return !*error->text;
}

static size_t index_of_case(struct comparison *comparison, const struct filed_result *result)
{
	struct rig_text name = filed_case_text(&result->name);
	const json_t *known = json_object_get(comparison->case_indexes, name.text);
	size_t index = known ? (size_t)json_integer_value(known) : comparison->cases.count;
	struct compared_case *compared;

	if (!known) {
		json_object_set_new(comparison->case_indexes, name.text,
				    json_integer((json_int_t)index));
		*cli_append(comparison->cases) =
			(struct compared_case){ result->name, .least = { UNKNOWN, UNKNOWN },
						.most = { UNKNOWN, UNKNOWN }, .first = result };
	}
	compared = &comparison->cases.items[index];
	compared->is_mixed |= result->queues != compared->first->queues ||
			      result->timed_with_checking != compared->first->timed_with_checking;
	return index;
}

static void add_loop(struct comparison *comparison, struct compared_loop *loop)
{
	rig_foreach(filed, loop->filed->results) {
		struct compared_result *result = cli_append(loop->results);

		result->case_index = index_of_case(comparison, filed);
		memcpy(result->value, filed->value, sizeof(result->value));
	}
	if (loop->results.count)
		qsort(loop->results.items, loop->results.count, sizeof(*loop->results.items),
		      by_case);
}

bool comparison_add(struct comparison *comparison, const json_t *document, const char *path,
		    bool is_baseline, struct rig_text *error)
{
	struct compared_loops *loops =
		is_baseline ? &comparison->baseline_loops : &comparison->loops;
	struct filed_report *report = cli_need(malloc(sizeof(*report)));

	if (!report_file_read(document, path, report, error) ||
	    !keep_only(&comparison->only_loop, report, error) ||
	    !check_cases(comparison, report, error)) {
		report_file_free(report);
		free(report);
		return false;
	}
	if (!comparison->case_indexes)
		comparison->case_indexes = json_object();
	if (is_baseline)
		comparison->baseline = report;
	else
		*cli_append(comparison->reports) = report;
	rig_foreach(filed, report->loops) {
		struct compared_loop *loop = cli_append(loops->list);

		*loop = (struct compared_loop){ report, filed };
		add_loop(comparison, loop);
	}
	return true;
}

void comparison_add_unread(struct comparison *comparison, const char *path, struct rig_text reason)
{
	struct unread_report *unread = cli_append(comparison->unread);

	*unread = (struct unread_report){ cli_need(strdup(path)), reason };
	text_clean(unread->path);
}

static double median(double *values, size_t count)
{
	if (!count)
		return UNKNOWN;
	qsort(values, count, sizeof(*values), ascending);
	return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

/* Loops that failed set no standard, unless no other has the case. */
static void find_references(struct comparison *comparison, const struct compared_loops *loops)
{
	struct samples *samples = cli_need(calloc(comparison->cases.count + 1, sizeof(*samples)));

	rig_foreach(loop, loops->list)
		rig_foreach(result, loop->results)
			for (int metric = 0; metric < FILED_METRICS; metric++)
				if (result->value[metric] >= 0)
					*cli_append(samples[result->case_index]
							    .of[metric][loop->filed->passed]) =
						result->value[metric];

	for (size_t i = 0; i < comparison->cases.count; i++) {
		struct compared_case *compared = &comparison->cases.items[i];
		size_t count =
			samples[i].of[FILED_RATE][0].count + samples[i].of[FILED_RATE][1].count;

		compared->is_expected =
			comparison->baseline ? count > 0 : 2 * count > loops->list.count;
		for (int metric = 0; metric < FILED_METRICS; metric++) {
			bool passed = samples[i].of[metric][true].count;

			compared->reference[metric] = median(samples[i].of[metric][passed].items,
							     samples[i].of[metric][passed].count);
			free(samples[i].of[metric][false].items);
			free(samples[i].of[metric][true].items);
		}
	}
	free(samples);
}

static void count_in(struct compared_case *compared, const struct compared_result *result)
{
	compared->loops++;
	for (int metric = 0; metric < FILED_METRICS; metric++) {
		double value = result->value[metric];

		if (value >= 0 && (compared->least[metric] < 0 || value < compared->least[metric]))
			compared->least[metric] = value;
		compared->most[metric] = fmax(compared->most[metric], value);
	}
}

/* A host's loops may be of different kinds, so each is held against its own namesake. */
static const struct compared_loop *namesake(const struct comparison *comparison,
					    const struct compared_loop *loop)
{
	rig_foreach(other, comparison->baseline_loops.list)
		if (other->filed->passed && other->results.count &&
		    !strcmp(other->filed->name, loop->filed->name))
			return other;
	return NULL;
}

/* Latency is taken as a rate, of operations one after another, so that 100% tolerates anything. */
double compared_percent(const struct compared_result *result, enum filed_metric metric)
{
	double value = result->value[metric], reference = result->reference[metric];
	double percent = 100 * (metric == FILED_RATE ? value / reference : reference / value);

	return value >= 0 && reference > 0 && isfinite(percent) ? percent : UNKNOWN;
}

struct rig_text compared_failure(const struct compared_loop *loop)
{
	const char *reason = loop->filed->reason.text;

	if (!loop->filed->passed)
		return rig_format("its test did not pass%s%.280s", *reason ? ": " : "", reason);
	return rig_format("%s", loop->results.count ? "" : "it has no results");
}

static void judge_loop(struct comparison *comparison, struct compared_loop *loop, size_t expected)
{
	const struct compared_loop *standard = namesake(comparison, loop);
	bool falls_short = *compared_failure(loop).text, was_compared = false;

	loop->cases_missing = expected;
	rig_foreach(result, loop->results) {
		struct compared_case *compared = &comparison->cases.items[result->case_index];
		const struct compared_result *own =
			standard ? bsearch(result, standard->results.items, standard->results.count,
					   sizeof(*result), by_case)
				 : NULL;
		bool is_short = false;

		for (int metric = 0; metric < FILED_METRICS; metric++) {
			double percent;

			result->reference[metric] =
				own ? own->value[metric] : compared->reference[metric];
			percent = compared_percent(result, metric);
			result->falls_short[metric] =
				percent >= 0 &&
				percent + ROUNDING < 100 - comparison->tolerance_percent;
			is_short |= result->falls_short[metric];
		}
		/* A case that no other loop has is its own median. That is all that a lone loop
		 * has. */
		was_compared |= compared_percent(result, FILED_RATE) >= 0 &&
				(comparison->baseline || compared->loops > 1 ||
				 comparison->loops.list.count == 1);
		compared->loops_short += is_short;
		loop->cases_missing -= compared->is_expected;
		falls_short |= is_short;
	}
	if (falls_short)
		loop->outcome = COMPARISON_FALLS_SHORT;
	else if (was_compared)
		loop->outcome = COMPARISON_HOLDS;
}

void comparison_judge(struct comparison *comparison)
{
	bool all_hold = comparison->loops.list.count && !comparison->unread.count;
	size_t expected = 0;

	find_references(comparison,
			comparison->baseline ? &comparison->baseline_loops : &comparison->loops);
	rig_foreach(compared, comparison->cases)
		expected += compared->is_expected;
	rig_foreach(loop, comparison->loops.list)
		rig_foreach(result, loop->results)
			count_in(&comparison->cases.items[result->case_index], result);
	rig_foreach(loop, comparison->loops.list) {
		judge_loop(comparison, loop, expected);
		comparison->loops_short += loop->outcome == COMPARISON_FALLS_SHORT;
		all_hold &= loop->outcome == COMPARISON_HOLDS;
	}
	if (comparison->loops_short)
		comparison->outcome = COMPARISON_FALLS_SHORT;
	else if (all_hold)
		comparison->outcome = COMPARISON_HOLDS;
}

static void free_loops(struct compared_loops *loops)
{
	rig_foreach(loop, loops->list)
		free(loop->results.items);
	free(loops->list.items);
}

static void free_report(struct filed_report *report)
{
	if (report)
		report_file_free(report);
	free(report);
}

void comparison_free(struct comparison *comparison)
{
	free_loops(&comparison->loops);
	free_loops(&comparison->baseline_loops);
	free_report(comparison->baseline);
	rig_foreach(report, comparison->reports)
		free_report(*report);
	free(comparison->reports.items);
	rig_foreach(unread, comparison->unread)
		free(unread->path);
	free(comparison->unread.items);
	free(comparison->cases.items);
	json_decref(comparison->case_indexes);
	*comparison = (struct comparison){ 0 };
}
