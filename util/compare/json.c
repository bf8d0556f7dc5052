/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "base/cli.h"
#include "compare/compare.h"

static const char *const metric_names[FILED_METRICS] = {
	[FILED_RATE] = "payload_bps",
	[FILED_LATENCY] = "latency_us",
};

static json_t *known_or_null(double value)
{
	return value >= 0 ? json_real(value) : json_null();
}

static void name_loop(json_t *object, const struct compared_loop *loop)
{
	json_object_set_new(object, "host", text_json_or_null(loop->report->host));
	json_object_set_new(object, "loop", text_json_or_null(loop->filed->name));
	json_object_set_new(object, "file", text_json(loop->report->path));
}

static void name_case(json_t *object, const struct filed_case *name)
{
	json_object_set_new(object, "op", name ? text_json(name->op) : json_null());
	json_object_set_new(object, "direction", name ? text_json(name->direction) : json_null());
	json_object_set_new(object, "size", name ? json_integer(name->size) : json_null());
}

/* With no @result, it is that of the loop as a whole. */
static json_t *shortfall_json(const struct comparison *comparison, const struct compared_loop *loop,
			      const struct compared_result *result, enum filed_metric metric)
{
	json_t *object = json_object();

	name_loop(object, loop);
	name_case(object, result ? &comparison->cases.items[result->case_index].name : NULL);
	/* clang-format off */
	json_object_update_new(object, json_pack("{s:s?, s:o, s:o, s:o, s:o}",
		"metric", result ? metric_names[metric] : NULL,
		"value", known_or_null(result ? result->value[metric] : -1),
		"reference", known_or_null(result ? result->reference[metric] : -1),
		"percent", known_or_null(result ? compared_percent(result, metric) : -1),
		"reason", text_json((result ? compared_shortfall_text(comparison, result, metric) : compared_failure(loop)).text)));
	/* clang-format on */
	return object;
}

static void add_shortfalls(json_t *list, const struct comparison *comparison,
			   const struct compared_loop *loop)
{
	if (*compared_failure(loop).text)
		json_array_append_new(list, shortfall_json(comparison, loop, NULL, FILED_RATE));
	rig_foreach(result, loop->results)
		for (int metric = 0; metric < FILED_METRICS; metric++)
			if (result->falls_short[metric])
				json_array_append_new(
					list, shortfall_json(comparison, loop, result, metric));
}

static json_t *loop_json(const struct compared_loop *loop)
{
	json_t *object = json_object();

	name_loop(object, loop);
	json_object_set_new(object, "started", text_json_or_null(loop->report->started));
	json_object_set_new(object, "passed", json_boolean(loop->outcome == COMPARISON_HOLDS));
	json_object_set_new(object, "cases_missing", json_integer((json_int_t)loop->cases_missing));
	return object;
}

static json_t *case_json(const struct compared_case *compared)
{
	json_t *object = json_object();

	name_case(object, &compared->name);
	json_object_set_new(object, "loops", json_integer((json_int_t)compared->loops));
	json_object_set_new(object, "loops_short", json_integer((json_int_t)compared->loops_short));
	for (int metric = 0; metric < FILED_METRICS; metric++)
		json_object_set_new(object, metric_names[metric],
				    json_pack("{s:o, s:o, s:o}", "reference",
					      known_or_null(compared->reference[metric]), "least",
					      known_or_null(compared->least[metric]), "most",
					      known_or_null(compared->most[metric])));
	return object;
}

static void append_note(const char *note, void *list)
{
	json_array_append_new(list, text_json(note));
}

json_t *comparison_json(const struct comparison *comparison)
{
	json_t *shortfalls = json_array(), *loops = json_array(), *cases = json_array();
	json_t *notes = json_array(), *unread = json_array();

	rig_foreach(loop, comparison->loops.list) {
		add_shortfalls(shortfalls, comparison, loop);
		json_array_append_new(loops, loop_json(loop));
	}
	rig_foreach(compared, comparison->cases)
		json_array_append_new(cases, case_json(compared));
	rig_foreach(report, comparison->unread)
		json_array_append_new(unread,
				      json_pack("{s:o, s:o}", "file", text_json(report->path),
						"reason", text_json(report->reason.text)));
	comparison_each_note(comparison, append_note, notes);
	/* clang-format off */
	return json_pack("{s:b, s:o, s:f, s:I, s:o, s:o, s:o, s:o, s:o, s:[]}",
			 "passed", comparison->outcome == COMPARISON_HOLDS,
			 "baseline", text_json_or_null(comparison->baseline ? comparison->baseline->path : ""),
			 "tolerance_percent", comparison->tolerance_percent,
			 "reports", (json_int_t)comparison->reports.count,
			 "shortfalls", shortfalls,
			 "unread", unread,
			 "notes", notes,
			 "loops", loops,
			 "cases", cases,
			 "findings");
	/* clang-format on */
}
