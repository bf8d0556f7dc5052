/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <string.h>

#include "base/cli.h"
#include "report/report.h"

static const char *const headings[] = { "OP",	    "DIRECTION", ">SIZE",  ">PAYLOAD",
					">CEILING", ">WIRE",	 ">MSG/S", ">P50",
					">P99",	    ">MAX",	 "RESULT", NULL };

static const struct rig_text nothing;

static struct rig_text rate_text(const json_t *object, const char *key)
{
	return member_is_number(object, key) ? units_rate_text(member_number(object, key))
					     : nothing;
}

static struct rig_text microseconds_text(const json_t *object, const char *key)
{
	return member_is_number(object, key) ? units_time_text(member_number(object, key) / 1e6)
					     : nothing;
}

static struct rig_text percent_text(const json_t *object, const char *key)
{
	return member_is_number(object, key) ? rig_format("%g%%", member_number(object, key))
					     : nothing;
}

static void add_bound(struct rig_text *list, const char *name, struct rig_text value)
{
	if (*value.text)
		rig_join(list, ", ", rig_format("%s %.40s", name, value.text).text);
}

struct rig_text suite_bounds_text(const json_t *report)
{
	const json_t *bounds = json_object_get(report, "bounds");
	struct rig_text list = rig_format("max-errors %.0f", member_number(bounds, "max_errors"));

	add_bound(&list, "min-bandwidth", rate_text(bounds, "min_bandwidth_bps"));
	add_bound(&list, "min-bandwidth", percent_text(bounds, "min_bandwidth_percent"));
	add_bound(&list, "min-efficiency", percent_text(bounds, "min_efficiency_percent"));
	add_bound(&list, "max-latency", microseconds_text(bounds, "max_latency_us"));
	return list;
}

static void add_row(struct libscols_table *table, const json_t *result)
{
	const json_t *latency = json_object_get(result, "latency_us");
	const char *failure = *member_text(result, "reason") ? "FAIL" : "loop failed";

	table_add(table,
		  (const char *[]){
			  member_text(result, "op"),
			  member_text(result, "direction"),
			  units_size_text((uint64_t)member_number(result, "size")).text,
			  rate_text(result, "payload_bps").text,
			  rate_text(result, "ceiling_bps").text,
			  rate_text(result, "wire_bps").text,
			  rig_format("%.0f", member_number(result, "messages_per_second")).text,
			  microseconds_text(latency, "p50").text,
			  microseconds_text(latency, "p99").text,
			  microseconds_text(latency, "max").text,
			  member_is_true(result, "passed") ? "ok" : failure,
		  });
}

static void print_results(const json_t *report, const json_t *loop, FILE *out)
{
	struct libscols_table *table = NULL;

	member_foreach(result, report, "results") {
		if (strcmp(member_text(result, "loop"), member_text(loop, "name")) != 0)
			continue;
		if (!table)
			table = table_new(headings);
		add_row(table, result);
	}
	if (table)
		table_print(table, out);
}

static struct rig_text port_text(const json_t *loop, int side)
{
	const json_t *port = json_object_get(loop, side ? "b" : "a");
	struct rig_text text = rig_format("%s", member_text(port, "device"));

	if (member_number(port, "port") > 1)
		rig_join(&text, ":", rig_format("%.0f", member_number(port, "port")).text);
	if (*member_text(port, "netdev"))
		rig_join(&text, " ", rig_format("(%s)", member_text(port, "netdev")).text);
	return text;
}

static void print_way(const json_t *loop, int side, FILE *out)
{
	const json_t *wire = json_object_get(loop, "wire_bytes");
	const json_t *packets = json_object_get(loop, "packets");
	const char *way = direction_names[side];

	fprintf(out, "  %s -> %s: %s bytes on the wire", port_text(loop, side).text,
		port_text(loop, !side).text,
		member_is_number(wire, way) ? rig_format("%.0f", member_number(wire, way)).text
					    : "unknown");
	if (json_is_object(packets))
		fprintf(out, "; %.0f %s sent, %.0f received",
			member_number(json_object_get(packets, way), "sent"),
			member_text(packets, "unit"),
			member_number(json_object_get(packets, way), "received"));
	fputc('\n', out);
}

static const char *remark_on(const json_t *error)
{
	static const char *const remarks[RIG_ERROR_CLASSES] = {
		[RIG_CABLE] = " (cable error)",
		[RIG_CONGESTION] = " (congestion)",
		[RIG_HOST_DROP] = " (host drop)",
		[RIG_RETRY] = " (retry)",
	};

	if (member_is_true(error, "benign"))
		return " (as it may on a healthy link)";
	for (int i = RIG_CABLE; i < RIG_ERROR_CLASSES; i++)
		if (!strcmp(member_text(error, "class"), rig_error_class_names[i]))
			return remarks[i];
	return "";
}

void suite_print_evidence(const json_t *loop, FILE *out)
{
	const json_t *basis = json_object_get(loop, "bit_error_rate_basis");
	const char *verdict = member_text(loop, "verdict");
	enum cli_colour colour = strcmp(verdict, "unproven") ? CLI_RED : CLI_YELLOW;

	fprintf(out, "verdict: %s (%s evidence). %s\n",
		cli_paint(out, strcmp(verdict, "crossed") ? colour : CLI_GREEN, verdict).text,
		member_text(loop, "evidence"), member_text(loop, "reason"));
	if (member_number(loop, "queues") <= 0)
		return;
	print_way(loop, RIG_SIDE_A, out);
	print_way(loop, RIG_SIDE_B, out);
	fprintf(out, "  The record is %s, and the counters are %scalibrated.\n",
		member_text(loop, "record"), member_is_true(loop, "calibrated") ? "" : "not ");
	member_foreach(error, loop, "errors")
		fprintf(out, "  %s: %s rose by %.0f%s\n", member_text(error, "port"),
			member_text(error, "counter"), member_number(error, "count"),
			remark_on(error));
	if (member_number(loop, "retries") > 0)
		fprintf(out, "  %.0f retries, with every packet accounted for: late, not lost.\n",
			member_number(loop, "retries"));
	if (json_is_object(basis))
		fprintf(out,
			"bit error rate: below %.1e at 95%% confidence, from %.0f errors in %.2e "
			"bits "
			"checked by %s\n",
			member_number(loop, "bit_error_rate_bound"), member_number(basis, "errors"),
			member_number(basis, "bits"), member_text(basis, "checked_by"));
}

static struct rig_text outcome_text(const json_t *object, FILE *out)
{
	return member_is_true(object, "passed") ? cli_paint(out, CLI_GREEN, "PASS")
						: cli_paint(out, CLI_RED, "FAIL");
}

static void print_loop(const json_t *report, const json_t *loop, FILE *out)
{
	if (member_number(loop, "queues") <= 0)
		return;
	fprintf(out, "a = %s %s, b = %s %s; queues %.0f, threads %.0f\n", port_text(loop, 0).text,
		member_text(json_object_get(loop, "a"), "address"), port_text(loop, 1).text,
		member_text(json_object_get(loop, "b"), "address"), member_number(loop, "queues"),
		member_number(loop, "threads"));
	card_print(json_object_get(loop, "a"), out);
	card_print(json_object_get(loop, "b"), out);
	print_results(report, loop, out);
	fputc('\n', out);
	suite_print_evidence(loop, out);
	fputc('\n', out);
}

void suite_print(const json_t *report, FILE *out)
{
	bool has_several = json_array_size(json_object_get(report, "loops")) > 1;

	fprintf(out, "fi_loopnic %s on %s, %s: %s\nverify %s; %s\n\n",
		member_text(report, "version"), member_text(report, "host"),
		member_text(report, "started"), member_text(report, "command"),
		member_text(report, "verify"), suite_bounds_text(report).text);
	member_foreach(loop, report, "loops")
		print_loop(report, loop, out);
	member_foreach(note, report, "notes")
		fprintf(out, "note: %s\n", json_string_value(note));
	member_foreach(loop, report, "loops")
		if (has_several)
			fprintf(out, "%s: %s\n", member_text(loop, "name"),
				outcome_text(loop, out).text);
	fprintf(out, "%s\n", outcome_text(report, out).text);
	member_foreach(reason, report, "reasons")
		fprintf(out, "  %s\n", json_string_value(reason));
}
