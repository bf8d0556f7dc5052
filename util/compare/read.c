/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "compare/compare.h"

#include <stdlib.h>
#include <string.h>

#include "base/cli.h"
#include "model/units.h"
#include "proof/ledger.h"
#include "store/fields.h"

struct stored_result {
	char loop[sizeof(((struct filed_loop *)0)->name)];
	bool passed;
	struct filed_result result;
};

static const struct field report_fields[] = {
	{ FIELD(struct filed_report, host, FIELD_TEXT) },
	{ FIELD(struct filed_report, started, FIELD_TEXT) },
	{ 0 },
};

static const struct field loop_fields[] = {
	{ FIELD(struct filed_loop, name, FIELD_TEXT), .required = true },
	{ FIELD(struct filed_loop, passed, FIELD_BOOL), .required = true },
	{ 0 },
};

#define RESULT_FIELD(key, member, kind) FIELD_AS(key, struct stored_result, member, kind)

static const struct field result_fields[] = {
	{ RESULT_FIELD("loop", loop, FIELD_TEXT), .required = true },
	{ RESULT_FIELD("op", result.name.op, FIELD_TEXT), .required = true },
	{ RESULT_FIELD("direction", result.name.direction, FIELD_TEXT), .required = true },
	{ RESULT_FIELD("size", result.name.size, FIELD_INT64), .required = true },
	{ RESULT_FIELD("passed", passed, FIELD_BOOL), .required = true },
	{ RESULT_FIELD("queues", result.queues, FIELD_INT) },
	{ RESULT_FIELD("timed_with_checking", result.timed_with_checking, FIELD_BOOL) },
	{ RESULT_FIELD("payload_bps", result.value[FILED_RATE], FIELD_REAL), .required = true },
	{ 0 },
};

static const struct field latency_fields[] = {
	{ RESULT_FIELD("p50", result.value[FILED_LATENCY], FIELD_REAL) },
	{ 0 },
};

struct rig_text filed_case_text(const struct filed_case *name)
{
	return rig_format("%s %s %.30s", name->op, name->direction,
			  units_size_text((uint64_t)name->size).text);
}

static bool refuse(struct rig_text *error, struct rig_text reason)
{
	*error = reason;
	text_clean(error->text);
	return false;
}

static struct rig_text clean_text(const json_t *string)
{
	struct rig_text text =
		rig_format("%s", json_is_string(string) ? json_string_value(string) : "");

	text_clean(text.text);
	return text;
}

static struct rig_text first_reason(const json_t *object)
{
	return clean_text(json_array_get(json_object_get(object, "reasons"), 0));
}

static struct rig_text of_both_ports(const json_t *object, const char *key)
{
	struct rig_text a = clean_text(json_object_get(json_object_get(object, "a"), key));
	struct rig_text b = clean_text(json_object_get(json_object_get(object, "b"), key));

	if (*b.text && strcmp(a.text, b.text) != 0)
		rig_join(&a, ", ", b.text);
	return a;
}

/* @object is one of "loops", or the whole of a report that has none. */
static void describe_loop(struct filed_loop *loop, const json_t *object)
{
	text_clean(loop->name);
	loop->passed = json_is_true(json_object_get(object, "passed"));
	loop->reason = first_reason(object);
	loop->serials = of_both_ports(object, "serial");
	loop->firmwares = of_both_ports(object, "firmware");
}

static bool read_loops(const json_t *document, struct filed_report *report, struct rig_text *error)
{
	const json_t *loops = json_object_get(document, "loops");

	if (loops &&
	    !fields_read_list(loop_fields, document, "loops", RIG_MAX_PORTS, report->loops, error))
		return false;
	for (size_t i = 0; i < report->loops.count; i++)
		describe_loop(&report->loops.items[i], json_array_get(loops, i));
	return true;
}

/* The first release names its loops in the results only. NULL if there are too many. */
static struct filed_loop *loop_named(struct filed_report *report, const json_t *document,
				     const char *name)
{
	struct filed_loop *added;

	rig_foreach(loop, report->loops)
		if (!strcmp(loop->name, name))
			return loop;
	if (report->loops.count == RIG_MAX_PORTS)
		return NULL;
	added = cli_append(report->loops);
	rig_set(added->name, name);
	describe_loop(added, document);
	return added;
}

static bool read_result(const json_t *document, const json_t *object, struct filed_report *report,
			struct rig_text *error)
{
	struct stored_result stored = { .result = { .queues = 1,
						    .value[FILED_LATENCY] = RIG_UNKNOWN } };
	const json_t *latency = json_object_get(object, "latency_us");
	struct filed_loop *loop;

	if (!fields_read(result_fields, object, &stored, error))
		return false;
	if (latency && !json_is_null(latency) &&
	    !fields_read(latency_fields, latency, &stored, error))
		return refuse(error, rig_format("latency_us: %.200s", error->text));
	if (stored.result.name.size < 1)
		return refuse(error, rig_format("\"size\" must be 1 or more"));
	text_clean(stored.loop);
	text_clean(stored.result.name.op);
	text_clean(stored.result.name.direction);

	loop = loop_named(report, document, stored.loop);
	if (!loop)
		return refuse(error, rig_format("there are more than %d loops", RIG_MAX_PORTS));
	loop->passed &= stored.passed;
	*cli_append(loop->results) = stored.result;
	return true;
}

/* A report that failed in no loop, as when it was interrupted, failed in all. */
static void spread_failure(const json_t *document, struct filed_report *report)
{
	if (json_is_true(json_object_get(document, "passed")))
		return;
	rig_foreach(loop, report->loops)
		if (!loop->passed)
			return;
	rig_foreach(loop, report->loops) {
		loop->passed = false;
		loop->reason = first_reason(document);
	}
}

static bool read_report(const json_t *document, struct filed_report *report, struct rig_text *error)
{
	const json_t *results = json_object_get(document, "results"), *result;
	size_t index;

	if (!json_is_boolean(json_object_get(document, "passed")) || !json_is_array(results))
		return refuse(error,
			      rig_format("it has no \"passed\" and \"results\", so it is not "
					 "what fi_loopnic test --json writes"));
	if (!fields_read(report_fields, document, report, error) ||
	    !read_loops(document, report, error))
		return false;
	text_clean(report->host);
	text_clean(report->started);
	json_array_foreach(results, index, result)
		if (!read_result(document, result, report, error))
			return refuse(error,
				      rig_format("results[%zu]: %.250s", index, error->text));
	if (!report->loops.count)
		loop_named(report, document, "");
	spread_failure(document, report);
	return true;
}

bool report_file_read(const json_t *document, const char *path, struct filed_report *report,
		      struct rig_text *error)
{
	*report = (struct filed_report){ cli_need(strdup(path)) };
	text_clean(report->path);
	if (read_report(document, report, error))
		return true;
	report_file_free(report);
	return false;
}

void report_file_free(struct filed_report *report)
{
	rig_foreach(loop, report->loops)
		free(loop->results.items);
	free(report->loops.items);
	free(report->path);
	*report = (struct filed_report){ 0 };
}
