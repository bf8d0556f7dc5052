/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <stdlib.h>
#include <string.h>

#include "base/cli.h"
#include "report/page.h"
#include "report/report.h"

static const char *const headings[] = { "OP",	    "DIRECTION", ">SIZE",  ">PAYLOAD",
					">CEILING", ">WIRE",	 ">MSG/S", ">P50",
					">P99",	    ">MAX",	 "RESULT", NULL };

struct rig_text suite_bounds_text(const json_t *report)
{
	const json_t *bounds = json_object_get(report, "bounds");
	struct rig_text list = member_number_text(bounds, "max_errors", "max-errors %.0f");

	phrases_add(&list, "min-bandwidth %s", member_rate_text(bounds, "min_bandwidth_bps").text);
	phrases_add(&list, "min-bandwidth %s%%",
		    member_number_text(bounds, "min_bandwidth_percent", "%g").text);
	phrases_add(&list, "min-efficiency %s%%",
		    member_number_text(bounds, "min_efficiency_percent", "%g").text);
	phrases_add(&list, "max-latency %s",
		    member_microseconds_text(bounds, "max_latency_us").text);
	return list;
}

static void add_row(struct libscols_table *table, const json_t *result)
{
	const json_t *latency = json_object_get(result, "latency_us");

	table_add(table, (const char *[]){
				 member_text(result, "op"),
				 member_text(result, "direction"),
				 result_size_text(result).text,
				 member_rate_text(result, "payload_bps").text,
				 member_rate_text(result, "ceiling_bps").text,
				 member_rate_text(result, "wire_bps").text,
				 member_number_text(result, "messages_per_second", "%.0f").text,
				 member_microseconds_text(latency, "p50").text,
				 member_microseconds_text(latency, "p99").text,
				 member_microseconds_text(latency, "max").text,
				 result_status(result),
			 });
}

static void print_results(const json_t *report, const json_t *loop, FILE *out)
{
	struct libscols_table *table = NULL;

	member_foreach(result, report, "results") {
		if (!result_is_of(result, loop))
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
	return report_port_text(json_object_get(loop, side ? "b" : "a"));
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

static void print_evidence(const json_t *loop, FILE *out)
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
			"bits checked by %s\n",
			member_number(loop, "bit_error_rate_bound"), member_number(basis, "errors"),
			member_number(basis, "bits"), member_text(basis, "checked_by"));
}

void suite_write_evidence(FILE *out, const char *before, const json_t *loop, const char *after)
{
	char *text = NULL, *rest;
	size_t length;
	FILE *lines = cli_need(open_memstream(&text, &length));

	print_evidence(loop, lines);
	rest = cli_need(fclose(lines) ? NULL : text);
	while (rest && *rest)
		markup_wrap(out, before, strsep(&rest, "\n"), after);
	free(text);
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
	print_evidence(loop, out);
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
