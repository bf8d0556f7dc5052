/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The report of `test` in Prometheus' text format. Each metric is a gauge, of the last test. */
#include <ctype.h>
#include <math.h>
#include <string.h>
#include <time.h>

#include "base/cli.h"
#include "report/report.h"

struct metrics {
	FILE *out;
	json_t *user_labels;
	const char *name, *help; /* of the current metric; .help is NULL once it is written */
};

/* The prefix keeps these names apart from our own, and from those that Prometheus adds. */
static json_t *rename_user_labels(const json_t *report)
{
	json_t *labels = json_object(), *value;
	const char *key;

	json_object_foreach(json_object_get(report, "labels"), key, value) {
		struct text name = text_format("label_%s", key);

		for (unsigned char *at = (unsigned char *)name.text; *at; at++)
			*at = isascii(*at) && isalnum(*at) ? (unsigned char)tolower(*at) : '_';
		while (json_object_get(labels, name.text))
			text_join(&name, "", "_");
		json_object_set(labels, name.text, value);
	}
	return labels;
}

static void write_label(FILE *out, char before, const char *name, const json_t *value)
{
	fprintf(out, "%c%s=\"", before, name);
	if (json_is_number(value))
		fprintf(out, "%.15g", json_number_value(value));
	for (const char *at = json_string_value(value); at && *at; at++) {
		if (strchr("\\\"\n", *at))
			fputc('\\', out);
		fputc(*at == '\n' ? 'n' : *at, out);
	}
	fputc('"', out);
}

static void begin(struct metrics *metrics, const char *name, const char *help)
{
	metrics->name = name;
	metrics->help = help;
}

/* Frees @labels. A value that is NAN is left out. */
static void sample(struct metrics *metrics, json_t *labels, double value)
{
	char before = '{';
	const char *name;
	json_t *text;

	if (!isnan(value)) {
		if (metrics->help)
			fprintf(metrics->out, "# HELP loopnic_%s %s\n# TYPE loopnic_%s gauge\n",
				metrics->name, metrics->help, metrics->name);
		metrics->help = NULL;
		fprintf(metrics->out, "loopnic_%s", metrics->name);
		json_object_update(labels, metrics->user_labels);
		json_object_foreach(labels, name, text) {
			write_label(metrics->out, before, name, text);
			before = ',';
		}
		fprintf(metrics->out, "%s %.15g\n", before == ',' ? "}" : "", value);
	}
	json_decref(labels);
}

static double number_or_nan(const json_t *object, const char *key)
{
	return member_is_number(object, key) ? member_number(object, key) : NAN;
}

static json_t *with(json_t *labels, const char *name, const char *text)
{
	json_object_set_new(labels, name, json_string(text));
	return labels;
}

/* A sample for each state, so that no series vanishes when the state changes. Frees @labels. */
static void sample_states(struct metrics *metrics, json_t *labels, const json_t *object,
			  const char *key, const char *const *states, size_t count)
{
	for (size_t i = 0; i < count; i++)
		sample(metrics, with(json_copy(labels), key, states[i]),
		       !strcmp(member_text(object, key), states[i]));
	json_decref(labels);
}

/* A port that is missing has only the name that it was given. */
static json_t *port_labels(const json_t *port)
{
	return json_pack("{s:s, s:O?}", "device",
			 member_text(port, *member_text(port, "device") ? "device" : "name"),
			 "port", json_object_get(port, "port"));
}

static json_t *loop_labels(const json_t *loop)
{
	return with(json_object(), "loop", member_text(loop, "name"));
}

static json_t *case_labels(const json_t *result)
{
	return json_pack("{s:s, s:s, s:s, s:f}", "loop", member_text(result, "loop"), "op",
			 member_text(result, "op"), "direction", member_text(result, "direction"),
			 "size", member_number(result, "size"));
}

static double start_time(const json_t *report)
{
	struct tm time = { 0 };

	if (!strptime(member_text(report, "started"), "%Y-%m-%dT%H:%M:%SZ", &time))
		return NAN;
	return (double)timegm(&time);
}

static void write_test(struct metrics *metrics, const json_t *report)
{
	begin(metrics, "test_outcome", "1 for the outcome of the test.");
	sample_states(metrics, json_object(), report, "outcome", suite_outcome_names,
		      SUITE_OUTCOMES);
	begin(metrics, "test_start_time_seconds", "When the test began, in Unix time.");
	sample(metrics, json_object(), start_time(report));
	begin(metrics, "test_duration_seconds", "How long the traffic ran.");
	sample(metrics, json_object(), number_or_nan(report, "seconds"));
	begin(metrics, "port_health", "1 for the health of the port.");
	member_foreach(port, report, "ports")
		sample_states(metrics, port_labels(port), port, "health", health_names, HEALTHS);
}

static void write_checks(struct metrics *metrics, const json_t *report, const char *list,
			 json_t *(*labels_of)(const json_t *object))
{
	member_foreach(object, report, list)
		member_foreach(check, object, "checks")
			sample_states(metrics,
				      with(labels_of(object), "check", member_text(check, "id")),
				      check, "result", check_result_names, CHECK_RESULTS);
}

static void write_errors(struct metrics *metrics, const json_t *report)
{
	begin(metrics, "loop_faults", "The faults of each kind during the test.");
	member_foreach(loop, report, "loops")
		for (int kind = 0; kind < FAULTS && member_number(loop, "queues") > 0; kind++)
			sample(metrics, with(loop_labels(loop), "kind", fault_names[kind]),
			       number_or_nan(json_object_get(loop, "faults"), fault_names[kind]));
	begin(metrics, "loop_retries", "The retries for packets that were only late.");
	member_foreach(loop, report, "loops")
		if (member_number(loop, "queues") > 0)
			sample(metrics, loop_labels(loop), number_or_nan(loop, "retries"));
}

static void write_cases(struct metrics *metrics, const json_t *report)
{
	static const char *const percentiles[] = { "p50", "p99" };

	begin(metrics, "payload_bytes_per_second", "The payload rate of the case.");
	member_foreach(result, report, "results")
		sample(metrics, case_labels(result), number_or_nan(result, "payload_bps") / 8);
	begin(metrics, "wrong_bytes", "The bytes of the case that arrived wrong.");
	member_foreach(result, report, "results")
		sample(metrics, case_labels(result), number_or_nan(result, "wrong_bytes"));
	begin(metrics, "latency_seconds", "The time from posting an operation to its completion.");
	member_foreach(result, report, "results") {
		const json_t *us = json_object_get(result, "latency_us");

		for (size_t i = 0; i < ARRAY_SIZE(percentiles); i++)
			sample(metrics, with(case_labels(result), "percentile", percentiles[i]),
			       number_or_nan(us, percentiles[i]) / 1e6);
	}
}

/* A port is in several loops, and may have only one sample of a metric. */
static json_t *ports_with_modules(const json_t *report)
{
	json_t *ports = json_object();

	member_foreach(loop, report, "loops") {
		for (int side = 0; side < 2; side++) {
			json_t *port = json_object_get(loop, side ? "b" : "a");

			if (json_is_object(json_object_get(port, "module")))
				json_object_set(ports, member_text(port, "name"), port);
		}
	}
	return ports;
}

static void write_modules(struct metrics *metrics, const json_t *report)
{
	json_t *ports = ports_with_modules(report), *port;
	const char *name;

	begin(metrics, "module_receive_power_watts", "The power that the lane receives.");
	json_object_foreach(ports, name, port) {
		int lane = 0;

		member_foreach(dbm, json_object_get(port, "module"), "rx_power_dbm")
			sample(metrics,
			       with(port_labels(port), "lane", text_format("%d", lane++).text),
			       pow(10, json_number_value(dbm) / 10) / 1000);
	}
	begin(metrics, "module_temperature_celsius", "The temperature of the module.");
	json_object_foreach(ports, name, port)
		sample(metrics, port_labels(port),
		       number_or_nan(json_object_get(port, "module"), "temperature_c"));
	json_decref(ports);
}

void suite_write_prometheus(const json_t *report, FILE *out)
{
	struct metrics metrics = { out, rename_user_labels(report) };

	write_test(&metrics, report);
	begin(&metrics, "port_check", "1 for the result of the port's check.");
	write_checks(&metrics, report, "ports", port_labels);
	begin(&metrics, "loop_check", "1 for the result of the loop's check.");
	write_checks(&metrics, report, "loops", loop_labels);
	write_errors(&metrics, report);
	write_cases(&metrics, report);
	write_modules(&metrics, report);
	json_decref(metrics.user_labels);
}
