/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <string.h>

#include "base/cli.h"
#include "compare/compare.h"
#include "model/units.h"

const char *const compared_case_headings[COMPARED_CASE_COLUMNS + 1] = {
	"CASE", ">LOOPS", ">SHORT", ">RATE", ">LEAST", ">MOST", ">P50", ">LEAST", ">MOST",
};

static const char *plural(size_t count)
{
	return count == 1 ? "" : "s";
}

static const char *standard_of(const struct comparison *comparison)
{
	return comparison->baseline ? "baseline" : "median";
}

/* The end of a long path tells more than its start. */
static struct rig_text short_path(const char *path)
{
	const size_t most = 100, length = strlen(path);

	return length > most ? rig_format("...%s", path + length - most) : rig_format("%s", path);
}

struct rig_text compared_loop_text(const struct compared_loop *loop)
{
	struct rig_text path = short_path(loop->report->path);
	struct rig_text text =
		*loop->report->host ? rig_format("%.100s", loop->report->host) : path;

	if (*loop->filed->name)
		rig_join(&text, " ", loop->filed->name);
	if (*loop->report->host)
		rig_join(&text, " ", rig_format("(%.110s)", path.text).text);
	text_clean(text.text);
	return text;
}

struct rig_text compared_value_text(double value, enum filed_metric metric)
{
	if (value < 0)
		return (struct rig_text){ "" };
	return metric == FILED_RATE ? units_rate_text(value) : units_time_text(value / 1e6);
}

struct rig_text compared_shortfall_text(const struct comparison *comparison,
					const struct compared_result *result,
					enum filed_metric metric)
{
	return rig_format("%s %.30s against the %s's %.30s, %.1f%% short",
			  metric == FILED_RATE ? "rate" : "latency",
			  compared_value_text(result->value[metric], metric).text,
			  standard_of(comparison),
			  compared_value_text(result->reference[metric], metric).text,
			  100 - compared_percent(result, metric));
}

void compared_case_cells(const struct compared_case *compared,
			 struct rig_text cells[COMPARED_CASE_COLUMNS])
{
	*cells++ = filed_case_text(&compared->name);
	*cells++ = rig_format("%zu", compared->loops);
	*cells++ = rig_format("%zu", compared->loops_short);
	for (int metric = 0; metric < FILED_METRICS; metric++) {
		*cells++ = compared_value_text(compared->reference[metric], metric);
		*cells++ = compared_value_text(compared->least[metric], metric);
		*cells++ = compared_value_text(compared->most[metric], metric);
	}
}

struct rig_text comparison_summary(const struct comparison *comparison)
{
	size_t loops = comparison->loops.list.count, reports = comparison->reports.count;

	return rig_format("%zu of %zu loop%s, in %zu report%s, fall%s short of the %s, with a "
			  "tolerance of %g%%.",
			  comparison->loops_short, loops, plural(loops), reports, plural(reports),
			  comparison->loops_short == 1 ? "s" : "", standard_of(comparison),
			  comparison->tolerance_percent);
}

static struct rig_text loop_note(const struct comparison *comparison,
				 const struct compared_loop *loop)
{
	const char *others = comparison->baseline ? "the baseline" : "the others";

	if (loop->outcome == COMPARISON_UNDECIDED)
		return rig_format("%.240s was not compared: it shares no case with %s.",
				  compared_loop_text(loop).text, others);
	if (loop->cases_missing && loop->results.count)
		return rig_format("%.240s lacks %zu case%s of %s.", compared_loop_text(loop).text,
				  loop->cases_missing, plural(loop->cases_missing), others);
	return (struct rig_text){ "" };
}

void comparison_each_note(const struct comparison *comparison, comparison_visit visit,
			  void *context)
{
	size_t mixed = 0, extra = 0;

	rig_foreach(compared, comparison->cases) {
		mixed += compared->is_mixed;
		extra += comparison->baseline && !compared->is_expected;
	}
	rig_foreach(loop, comparison->baseline_loops.list)
		if (*compared_failure(loop).text)
			visit(rig_format("The baseline's loop %.80s is no good standard: %.180s",
					 loop->filed->name, compared_failure(loop).text)
				      .text,
			      context);
	if (extra)
		visit(rig_format("The baseline lacks %zu case%s of the reports.", extra,
				 plural(extra))
			      .text,
		      context);
	if (mixed)
		visit(rig_format("The reports differ in the queues, or in the checking while "
				 "timed, of %zu case%s.",
				 mixed, plural(mixed))
			      .text,
		      context);
	if (!comparison->baseline && comparison->loops.list.count == 1)
		visit("One loop is its own median. Give more reports, or a --baseline.", context);
	rig_foreach(loop, comparison->loops.list)
		if (*loop_note(comparison, loop).text)
			visit(loop_note(comparison, loop).text, context);
}
