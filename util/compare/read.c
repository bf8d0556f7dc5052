/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Takes what a comparison needs from a report of `test`, of this release or an earlier one. */
#include "compare/compare.h"

#include <math.h>
#include <string.h>

#include "base/cli.h"
#include "store/fields.h"

#define LOOP_NAME_SIZE (2 * PORT_NAME_SIZE)

const char *const metric_keys[METRICS] = { "payload_bps", "latency_us" };

struct stored_loop {
	char name[LOOP_NAME_SIZE];
	bool passed;
};

struct stored_result {
	char loop[LOOP_NAME_SIZE], op[32], direction[16];
	int64_t size;
	int queues;
	bool passed, timed_with_checking;
	double payload_bps;
	double samples, min, p50; /* of the latency */
};

struct reader {
	struct comparison *comparison;
	const json_t *document;
	const char *path;
	char host[256], started[NAME_SIZE]; /* the first release has neither */
	json_t *labels, *loops;		    /* the second by name */
	struct text error;
};

static const struct field report_fields[] = {
	{ FIELD(struct reader, host, FIELD_TEXT) },
	{ FIELD(struct reader, started, FIELD_TEXT) },
	{ 0 },
};

static const struct field loop_fields[] = {
	{ FIELD(struct stored_loop, name, FIELD_TEXT), .required = true },
	{ FIELD(struct stored_loop, passed, FIELD_BOOL), .required = true },
	{ 0 },
};

static const struct field result_fields[] = {
	{ FIELD(struct stored_result, loop, FIELD_TEXT), .required = true },
	{ FIELD(struct stored_result, op, FIELD_TEXT), .required = true },
	{ FIELD(struct stored_result, direction, FIELD_TEXT), .required = true },
	{ FIELD(struct stored_result, size, FIELD_INT64), .required = true },
	{ FIELD(struct stored_result, passed, FIELD_BOOL), .required = true },
	{ FIELD(struct stored_result, queues, FIELD_INT) },
	{ FIELD(struct stored_result, timed_with_checking, FIELD_BOOL) },
	{ FIELD(struct stored_result, payload_bps, FIELD_REAL), .required = true },
	{ 0 },
};

static const struct field latency_fields[] = {
	{ FIELD(struct stored_result, samples, FIELD_REAL) },
	{ FIELD(struct stored_result, min, FIELD_REAL) },
	{ FIELD(struct stored_result, p50, FIELD_REAL) },
	{ 0 },
};

static bool fail(struct reader *reader, struct text reason)
{
	reader->error = reason;
	return false;
}

#define refuse(reader, ...) fail(reader, text_format(__VA_ARGS__))

/* @part is the object within a port that has @key, or NULL for the port itself. */
static const char *of_port(const json_t *port, const char *part, const char *key)
{
	return member_text(part ? json_object_get(port, part) : port, key);
}

static json_t *of_both_ports(const json_t *source, const char *part, const char *key)
{
	struct text a = text_format("%s", of_port(json_object_get(source, "a"), part, key));
	const char *b = of_port(json_object_get(source, "b"), part, key);

	if (*b && strcmp(a.text, b) != 0)
		text_join(&a, ", ", b);
	return text_json_or_null(a.text);
}

static const char *first_reason(const json_t *source)
{
	return json_string_value(json_array_get(json_object_get(source, "reasons"), 0)) ?: "";
}

static struct text failure_text(const json_t *source, enum suite_outcome outcome)
{
	struct text text = text_format(outcome == SUITE_FAILED ? "its test did not pass"
							       : "its test could not tell");

	if (*first_reason(source))
		text_join(&text, ": ", first_reason(source));
	return text;
}

/* Keeps the first failure. Until it is judged, a loop has the outcome of its own test. */
static void fail_loop(json_t *loop, enum suite_outcome outcome, struct text failure)
{
	if (*member_text(loop, "failure"))
		return;
	compared_set_outcome(loop, outcome);
	json_object_set_new(loop, "failure", text_json(failure.text));
}

/* Adds the loop if it is new. @source is one of "loops", or the whole report. */
static json_t *loop_named(struct reader *reader, char *name, const json_t *source)
{
	enum suite_outcome outcome = tested_outcome(source);
	json_t *loop;

	text_clean(name);
	loop = json_object_get(reader->loops, name);
	if (loop)
		return loop;
	/* clang-format off */
	loop = json_pack("{s:o, s:I, s:o, s:o, s:O, s:o, s:o, s:o, s:o, s:n, s:n, s:[]}",
			 "host", text_json_or_null(reader->host),
			 "host_index", (json_int_t)json_array_size(reader->comparison->hosts),
			 "loop", text_json_or_null(name),
			 "file", text_json(reader->path),
			 "labels", reader->labels,
			 "started", text_json_or_null(reader->started),
			 "serial", of_both_ports(source, NULL, "serial"),
			 "module_serial", of_both_ports(source, "module", "serial"),
			 "firmware", of_both_ports(source, NULL, "firmware"),
			 "failure", "bad_port", "results");
	/* clang-format on */
	json_object_set_new_nocheck(reader->loops, name, loop);
	compared_set_outcome(loop, outcome);
	if (outcome != SUITE_PASSED)
		fail_loop(loop, outcome, failure_text(source, outcome));
	return loop;
}

static bool is_chosen(const struct comparison *comparison, const json_t *loop)
{
	const struct loop_names *only = &comparison->only_loop;

	for (int first = 0; first < 2; first++)
		if (!strcmp(member_text(loop, "loop"),
			    text_format("%s,%s", only->name[first], only->name[!first]).text))
			return true;
	return !*only->name[0];
}

/* Adds the case if it is new. */
static size_t index_of_case(struct comparison *comparison, const struct stored_result *stored)
{
	json_t *compared =
		json_pack("{s:o, s:o, s:I}", "op", text_json(stored->op), "direction",
			  text_json(stored->direction), "size", (json_int_t)stored->size);
	struct text name = result_case_text(compared);

	if (!member_is_number(comparison->case_indexes, name.text)) {
		json_object_set_new(comparison->case_indexes, name.text,
				    json_integer((json_int_t)json_array_size(comparison->cases)));
		json_array_append(comparison->cases, compared);
	}
	json_decref(compared);
	return (size_t)member_number(comparison->case_indexes, name.text);
}

static void forget_cases_from(struct comparison *comparison, size_t first)
{
	for (const json_t *compared; (compared = json_array_get(comparison->cases, first));) {
		json_object_del(comparison->case_indexes, result_case_text(compared).text);
		json_array_remove(comparison->cases, first);
	}
}

/*
 * With 95% confidence, the true median is within 1/sqrt(n) of the middle of n sorted samples. The
 * margin turns that into time, taking the lower half of the samples as evenly spread.
 */
static json_t *latency_json(const struct stored_result *stored)
{
	if (stored->p50 < 0 || stored->samples < COMPARISON_LEAST_SAMPLES)
		return json_pack("{s:n, s:n}", "value", "margin");
	return json_pack("{s:f, s:f}", "value", stored->p50, "margin",
			 2 * fabs(stored->p50 - stored->min) / sqrt(stored->samples));
}

static bool add_result(struct reader *reader, json_t *loop, const struct stored_result *stored)
{
	size_t index = index_of_case(reader->comparison, stored);
	json_t *results = json_object_get(loop, "results");

	if (index == COMPARISON_MAX_CASES)
		return refuse(reader, "it takes the reports past the limit of %d different cases",
			      COMPARISON_MAX_CASES);
	if (compared_result(loop, index))
		return refuse(
			reader, "loop %s has the case %s twice", stored->loop,
			result_case_text(json_array_get(reader->comparison->cases, index)).text);
	while (json_array_size(results) <= index)
		json_array_append_new(results, json_null());
	/* clang-format off */
	json_array_set_new(results, index, json_pack("{s:i, s:b, s:{s:f}, s:o}",
			"queues", stored->queues,
			"timed_with_checking", stored->timed_with_checking,
			"payload_bps", "value", stored->payload_bps,
			"latency_us", latency_json(stored)));
	/* clang-format on */
	return true;
}

static bool read_result(struct reader *reader, const json_t *object)
{
	struct stored_result stored = { .queues = 1, .samples = INFINITY, .p50 = VALUE_UNKNOWN };
	const json_t *latency = json_object_get(object, "latency_us");
	json_t *loop;

	if (!fields_read(result_fields, object, &stored, &reader->error))
		return false;
	if (latency && !json_is_null(latency) &&
	    !fields_read(latency_fields, latency, &stored, &reader->error))
		return refuse(reader, "latency_us: %s", reader->error.text);
	if (stored.size < 1)
		return refuse(reader, "\"size\" must be 1 or more");

	/* The first release names its loops in the results only. */
	loop = loop_named(reader, stored.loop, reader->document);
	/* Later releases weigh the cases themselves, since a check may be waived. */
	if (!stored.passed && !json_object_get(reader->document, "outcome"))
		fail_loop(loop, SUITE_FAILED, failure_text(reader->document, SUITE_FAILED));
	return !is_chosen(reader->comparison, loop) || add_result(reader, loop, &stored);
}

static bool read_loop(struct reader *reader, const json_t *object)
{
	struct stored_loop stored;

	return fields_read(loop_fields, object, &stored, &reader->error) &&
	       loop_named(reader, stored.name, object);
}

static bool read_list(struct reader *reader, const char *key,
		      bool (*read_item)(struct reader *reader, const json_t *object))
{
	const json_t *list = json_object_get(reader->document, key), *object;
	size_t index;

	if (list && !json_is_array(list))
		return refuse(reader, "\"%s\" must be a list", key);
	json_array_foreach(list, index, object)
		if (!read_item(reader, object))
			return refuse(reader, "%s[%zu]: %s", key, index, reader->error.text);
	return true;
}

static bool read_labels(struct reader *reader)
{
	const char *key;
	json_t *value;

	json_object_foreach(json_object_get(reader->document, "labels"), key, value) {
		if (!json_is_string(value) || json_object_size(reader->labels) == SUITE_LABEL_BYTES)
			return refuse(reader, "\"labels\" must be a few texts");
		json_object_set(reader->labels, key, value);
	}
	return true;
}

static bool read_report(struct reader *reader)
{
	if (!json_is_boolean(json_object_get(reader->document, "passed")) ||
	    !json_is_array(json_object_get(reader->document, "results")))
		return refuse(reader, "it has no \"passed\" and \"results\", so it is not "
				      "what fi_loopnic test --json writes");
	if (!fields_read(report_fields, reader->document, reader, &reader->error) ||
	    !read_labels(reader) || !read_list(reader, "loops", read_loop) ||
	    !read_list(reader, "results", read_result))
		return false;
	/* A report in which nothing was run stands as one loop with no name. */
	return json_object_size(reader->loops) ||
	       loop_named(reader, (char[]){ "" }, reader->document);
}

static bool keep_chosen_loops(struct reader *reader, json_t *kept)
{
	const struct loop_names *only = &reader->comparison->only_loop;
	const char *name;
	json_t *loop;
	void *next;

	json_object_foreach_safe(reader->loops, next, name, loop)
	{
		if (!json_array_size(json_object_get(loop, "results")))
			fail_loop(loop, SUITE_FAILED, text_format("it has no results"));
		if (is_chosen(reader->comparison, loop))
			json_array_append(kept, loop);
		else
			json_object_del(reader->loops, name);
	}
	return json_object_size(reader->loops) ||
	       refuse(reader, "it has no loop of the RDMA devices %s and %s", only->name[0],
		      only->name[1]);
}

/* What its own test says. A port makes the best reason, then a loop, then the report. */
static void add_host(struct reader *reader)
{
	struct comparison *comparison = reader->comparison;
	json_t *host = comparison_add_host(comparison, reader->host, reader->path, reader->labels);
	enum suite_outcome outcome = tested_outcome(reader->document);
	const char *name;
	json_t *loop;

	comparison_add_ports(comparison, reader->document, host, reader->loops);
	json_object_foreach(reader->loops, name, loop)
		if (*member_text(loop, "failure"))
			host_conclude_by_loop(host, loop, member_outcome(loop),
					      member_text(loop, "failure"));
	/* With --ports, other loops may be why the report did not pass. */
	if (*comparison->only_loop.name[0])
		outcome = member_is_true(reader->document, "interrupted") ? SUITE_UNDECIDED
									  : SUITE_PASSED;
	if (outcome != SUITE_PASSED)
		host_conclude(host, outcome, "", failure_text(reader->document, outcome));
}

bool comparison_add(struct comparison *comparison, const json_t *document, const char *path,
		    bool is_baseline, struct text *error)
{
	struct reader reader = { comparison, document, path, .labels = json_object(),
				 .loops = json_object() };
	json_t *kept = is_baseline ? comparison->baseline_loops : comparison->loops;
	json_t *reports = json_object_get(comparison->report, "reports");
	size_t known_cases = json_array_size(comparison->cases);
	bool is_added = read_report(&reader) && keep_chosen_loops(&reader, kept);

	if (!is_added) {
		forget_cases_from(comparison, known_cases);
	} else if (is_baseline) {
		json_object_set_new(comparison->report, "baseline", text_json(path));
		comparison->baseline_by_name = json_incref(reader.loops);
		comparison_add_ports(comparison, document, NULL, reader.loops);
	} else {
		json_integer_set(reports, json_integer_value(reports) + 1);
		add_host(&reader);
	}
	json_decref(reader.labels);
	json_decref(reader.loops);
	*error = reader.error;
	text_clean(error->text);
	return is_added;
}

void comparison_begin(struct comparison *comparison)
{
	comparison->hosts = json_array();
	comparison->loops = json_array();
	comparison->cases = json_array();
	comparison->baseline_loops = json_array();
	comparison->case_indexes = json_object();
	comparison->inventories = json_array();
	/* clang-format off */
	comparison->report = json_pack("{s:b, s:n, s:n, s:n, s:f, s:i, s:o, s:[], s:[], s:[], s:[], s:o, s:o, s:[]}",
				       "passed", false,
				       "outcome", "summary", "baseline",
				       "tolerance_percent", comparison->tolerance_percent,
				       "reports", 0,
				       "hosts", comparison->hosts,
				       "shortfalls", "ports", "unread", "notes",
				       "loops", comparison->loops,
				       "cases", comparison->cases,
				       "findings");
	/* clang-format on */
}

void comparison_free(struct comparison *comparison)
{
	json_decref(comparison->report);
	json_decref(comparison->baseline_loops);
	json_decref(comparison->baseline_by_name);
	json_decref(comparison->case_indexes);
	json_decref(comparison->inventories);
}
