/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A comparison's summary, and its notes on what was left out or is doubtful. */
#include "compare/compare.h"

#include "base/cli.h"

#define note(report, ...)                                       \
	json_array_append_new(json_object_get(report, "notes"), \
			      text_json(text_format(__VA_ARGS__).text))

/* Whether the loops ran the case with different queues. */
static bool is_mixed(const struct comparison *comparison, size_t case_index)
{
	const json_t *lists[] = { comparison->baseline_loops, comparison->loops };
	const json_t *first = NULL, *loop;
	size_t index;

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		json_array_foreach(lists[i], index, loop) {
			const json_t *result = compared_result(loop, case_index);

			if (!first)
				first = result;
			if (result &&
			    member_number(result, "queues") != member_number(first, "queues"))
				return true;
		}
	}
	return false;
}

static bool lacks_latency(const json_t *loops, size_t case_index)
{
	const json_t *loop;
	size_t index;

	json_array_foreach(loops, index, loop) {
		const json_t *latency = compared_measure(loop, case_index, METRIC_LATENCY);

		if (latency && !member_is_number(latency, "percent") &&
		    member_is_number(compared_measure(loop, case_index, METRIC_RATE), "percent"))
			return true;
	}
	return false;
}

static void note_cases(const struct comparison *comparison)
{
	size_t mixed = 0, extra = 0, unsampled = 0, index;
	const json_t *compared;

	json_array_foreach(comparison->cases, index, compared) {
		mixed += is_mixed(comparison, index);
		if (member_is_number(json_object_get(compared, "payload_bps"), "reference"))
			unsampled += lacks_latency(comparison->loops, index);
		else
			extra++;
	}
	if (unsampled)
		note(comparison->report,
		     "In %zu case%s, latencies of fewer than %d samples were not compared.",
		     unsampled, plural(unsampled), COMPARISON_LEAST_SAMPLES);
	if (extra)
		note(comparison->report, "The baseline lacks %zu case%s of the reports.", extra,
		     plural(extra));
	if (mixed)
		note(comparison->report, "The reports differ in the queues of %zu case%s.", mixed,
		     plural(mixed));
}

/* One note for each host, since its loops run the same cases. */
static void note_missing_cases(const json_t *report)
{
	const json_t *noted = NULL;

	member_foreach(loop, report, "loops") {
		size_t missing = (size_t)member_number(loop, "cases_missing");

		if (!missing || *member_text(loop, "failure") ||
		    compared_host(report, loop) == noted)
			continue;
		noted = compared_host(report, loop);
		note(report, "%s lacks %zu case%s of %s.", compared_loop_text(loop).text, missing,
		     plural(missing), comparison_others(report));
	}
}

/* "1 drain, 199 pass" */
static struct text count_hosts(const json_t *report)
{
	struct text text = { "" };

	for (int i = 0; i < SUITE_OUTCOMES; i++) {
		size_t count = 0;

		member_foreach(host, report, "hosts")
			count += member_outcome(host) == worst_first[i];
		if (count)
			text_join(&text, ", ",
				  text_format("%zu %s", count, host_outcome_word(worst_first[i]))
					  .text);
	}
	return text;
}

void comparison_add_notes(struct comparison *comparison, size_t lacking)
{
	json_t *report = comparison->report;
	size_t loops = json_array_size(comparison->loops), loops_short = 0, index;
	size_t reports = (size_t)member_number(report, "reports");
	struct text ports = { "" };
	const json_t *loop;

	if (lacking)
		ports = text_format("%zu report%s lack%s ports. ", lacking, plural(lacking),
				    lacking == 1 ? "s" : "");
	json_array_foreach(comparison->baseline_loops, index, loop)
		if (*member_text(loop, "failure"))
			note(report, "The baseline's loop %s is no good standard: %s",
			     member_text(loop, "loop"), member_text(loop, "failure"));
	note_cases(comparison);
	if (!comparison_has_baseline(report) && loops == 1)
		note(report, "One loop is its own median. Give more reports, or a --baseline.");
	note_missing_cases(report);
	json_array_foreach(comparison->loops, index, loop)
		loops_short += member_outcome(loop) == SUITE_FAILED;
	json_object_set_new(
		report, "summary",
		json_sprintf("%s%zu of %zu loop%s, in %zu report%s, fall%s short of the "
			     "%s, with a tolerance of %g%%. Hosts: %s.",
			     ports.text, loops_short, loops, plural(loops), reports,
			     plural(reports), loops_short == 1 ? "s" : "",
			     comparison_standard(report), comparison->tolerance_percent,
			     count_hosts(report).text));
}
