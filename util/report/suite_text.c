/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <stdlib.h>
#include <string.h>

#include "base/cli.h"
#include "report/page.h"
#include "report/report.h"

struct text suite_bounds_text(const json_t *report)
{
	const json_t *bounds = json_object_get(report, "bounds");
	struct text list = member_number_text(bounds, "max_errors", "max-errors %.0f");

	phrases_add(&list, "min-bandwidth %s", member_rate_text(bounds, "min_bandwidth_bps").text);
	phrases_add(&list, "min-bandwidth %s%%",
		    member_number_text(bounds, "min_bandwidth_percent", "%g").text);
	phrases_add(&list, "min-efficiency %s%%",
		    member_number_text(bounds, "min_efficiency_percent", "%g").text);
	phrases_add(&list, "max-latency %s",
		    member_microseconds_text(bounds, "max_latency_us").text);
	phrases_add(&list, "max-ber %s", member_number_text(bounds, "max_ber", "%g").text);
	return list;
}

static const char *status_of(const json_t *result)
{
	if (member_is_true(result, "passed"))
		return "ok";
	return *member_text(result, "reason") ? "FAIL" : "loop failed";
}

struct libscols_table *suite_results_table(const json_t *report, const json_t *loop)
{
	struct libscols_table *table = table_new(
		(const char *[]){ "OP", "DIRECTION", ">SIZE", ">PAYLOAD", ">CEILING", ">EFFICIENCY",
				  ">WIRE", ">MSG/S", ">P50", ">P99", ">MAX", "RESULT", NULL });

	member_foreach(result, report, "results") {
		const json_t *latency = json_object_get(result, "latency_us");

		if (!result_is_of(result, loop))
			continue;
		table_add(table, !member_is_true(result, "passed"),
			  (const char *[]){
				  member_text(result, "op"),
				  member_text(result, "direction"),
				  result_size_text(result).text,
				  member_rate_text(result, "payload_bps").text,
				  member_rate_text(result, "ceiling_bps").text,
				  member_number_text(result, "efficiency_percent", "%.1f%%").text,
				  member_rate_text(result, "wire_bps").text,
				  member_number_text(result, "messages_per_second", "%.0f").text,
				  member_microseconds_text(latency, "p50").text,
				  member_microseconds_text(latency, "p99").text,
				  member_microseconds_text(latency, "max").text,
				  status_of(result),
			  });
	}
	return table;
}

static void print_evidence(const json_t *loop, FILE *out)
{
	const json_t *basis = json_object_get(loop, "bit_error_rate_basis");

	proof_print(loop, out);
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

static struct text end_text(const json_t *port)
{
	struct text text = report_port_text(port);

	if (*member_text(port, "address"))
		text_join(&text, " ", member_text(port, "address"));
	return text;
}

static void print_loop(const json_t *report, const json_t *loop, FILE *out)
{
	const json_t *a = json_object_get(loop, "a"), *b = json_object_get(loop, "b");

	if (member_number(loop, "queues") <= 0)
		return;
	fprintf(out, "a = %s, b = %s; queues %.0f, threads %.0f\n", end_text(a).text,
		end_text(b).text, member_number(loop, "queues"), member_number(loop, "threads"));
	card_print(a, out);
	card_print(b, out);
	table_print(suite_results_table(report, loop), out);
	fputc('\n', out);
	print_evidence(loop, out);
	fputc('\n', out);
}

/* "" if it is not listed. */
static const char *check_result(const json_t *object, enum check_id id)
{
	member_foreach(check, object, "checks")
		if (!strcmp(member_text(check, "id"), check_ids[id]))
			return member_text(check, "result");
	return "";
}

struct libscols_table *suite_ports_table(const json_t *report, bool with_reasons)
{
	struct libscols_table *table = table_new(
		(const char *[]){ "PORT", "LINK", "SPEED", "TESTED", "HEALTH", "REASON", NULL });

	member_foreach(port, report, "ports")
		table_add(table, strcmp(member_text(port, "health"), "good") != 0,
			  (const char *[]){
				  report_port_text(port).text, check_result(port, CHECK_LINK),
				  check_result(port, CHECK_SPEED), check_result(port, CHECK_TESTED),
				  member_text(port, "health"),
				  with_reasons ? port_reason(port) : "" });
	return table;
}

/* The best payload rate of one direction, by the loop's name. */
static json_t *best_rates(const json_t *report)
{
	json_t *rates = json_object();

	member_foreach(result, report, "results") {
		const char *loop = member_text(result, "loop");
		double ways = strcmp(member_text(result, "direction"), "both") ? 1 : 2;
		double rate = member_number(result, "payload_bps") / ways;

		if (rate > member_number(rates, loop))
			json_object_set_new(rates, loop, json_real(rate));
	}
	return rates;
}

struct libscols_table *suite_checks_table(const json_t *report)
{
	json_t *rates = best_rates(report);
	struct libscols_table *table =
		table_new((const char *[]){ "LOOP", "CROSSING", "DELIVERY", "PAYLOAD", "ERRORS",
					    "BOUNDS", ">BEST RATE", "RESULT", NULL });

	member_foreach(loop, report, "loops")
		table_add(table, !member_is_true(loop, "passed"),
			  (const char *[]){ member_text(loop, "name"),
					    check_result(loop, CHECK_CROSSING),
					    check_result(loop, CHECK_DELIVERY),
					    check_result(loop, CHECK_PAYLOAD),
					    check_result(loop, CHECK_ERRORS),
					    check_result(loop, CHECK_BOUNDS),
					    member_rate_text(rates, member_text(loop, "name")).text,
					    outcome_text(loop, NULL).text });
	json_decref(rates);
	return table;
}

struct text suite_settings_text(const json_t *report)
{
	return text_format("verify %s; tclass %.0f, sl %.0f; %s", member_text(report, "verify"),
			   member_number(report, "tclass"), member_number(report, "sl"),
			   suite_bounds_text(report).text);
}

static void print_tables(const json_t *report, FILE *out)
{
	table_print(suite_ports_table(report, false), out);
	fputc('\n', out);
	table_print(suite_checks_table(report), out);
	if (json_array_size(json_object_get(report, "loops")))
		fputc('\n', out);
}

void suite_print(const json_t *report, FILE *out)
{
	fprintf(out, "fi_loopnic %s on %s, %s: %s\n", member_text(report, "version"),
		member_text(report, "host"), member_text(report, "started"),
		member_text(report, "command"));
	if (*labels_text(report).text)
		fprintf(out, "labels: %s\n", labels_text(report).text);
	fprintf(out, "%s\n\n", suite_settings_text(report).text);
	print_tables(report, out);
	member_foreach(loop, report, "loops")
		if (!report_has_many_ports(report) || member_outcome(loop) != SUITE_PASSED)
			print_loop(report, loop, out);
	member_foreach(note, report, "notes")
		fprintf(out, "note: %s\n", json_string_value(note));
	fprintf(out, "%s\n", outcome_text(report, out).text);
	member_foreach(reason, report, "reasons")
		fprintf(out, "  %s\n", json_string_value(reason));
}
