/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A test suite for each loop: a case for its link as a whole, and one for each result. */
#include <string.h>

#include "report/page.h"
#include "report/report.h"

static void write_property(FILE *out, const char *prefix, const char *name, const char *value)
{
	if (!*value)
		return;
	fprintf(out, "      <property name=\"%s", prefix);
	markup_wrap(out, "", name, "\"");
	markup_wrap(out, " value=\"", value, "\"/>\n");
}

static void write_checks(FILE *out, const json_t *object)
{
	member_foreach(check, object, "checks") {
		markup_wrap(out, "", member_text(check, "id"), ": ");
		markup_wrap(out, "", member_text(check, "result"),
			    *member_text(check, "reason") ? ". " : "");
		markup_wrap(out, "", member_text(check, "reason"), "\n");
	}
}

static void write_properties(FILE *out, const json_t *report, const json_t *loop)
{
	static const char *const of_report[] = { "version", "command", "kernel", "libfabric",
						 "verify" };
	static const char *const of_port[] = { "device", "netdev",   "guid",
					       "serial", "firmware", "driver" };
	const json_t *value;
	const char *key;

	fputs("    <properties>\n", out);
	json_object_foreach(json_object_get(report, "labels"), key, value)
		write_property(out, "label.", key, json_string_value(value));
	for (size_t i = 0; i < ARRAY_SIZE(of_report); i++)
		write_property(out, "", of_report[i], member_text(report, of_report[i]));
	write_property(out, "", "bounds", suite_bounds_text(report).text);
	for (int side = 0; side < 2; side++) {
		const json_t *port = json_object_get(loop, side ? "b" : "a");
		const char *prefix = side ? "b." : "a.";

		for (size_t i = 0; i < ARRAY_SIZE(of_port); i++)
			write_property(out, prefix, of_port[i], member_text(port, of_port[i]));
		write_property(out, prefix, "module", card_module_text(port).text);
	}
	fputs("    </properties>\n", out);
}

static void write_link(FILE *out, const json_t *report, const json_t *loop)
{
	const json_t *reasons = json_object_get(loop, "reasons");
	bool has_several = json_array_size(json_object_get(report, "loops")) > 1;

	markup_wrap(out, "    <testcase classname=\"",
		    has_several ? member_text(loop, "name") : "fi_loopnic", "\" name=\"link\">");
	if (!member_is_true(loop, "passed")) {
		const char *tag = member_outcome(loop) == SUITE_FAILED ? "failure" : "error";
		/* An interrupted loop has no reasons of its own, so it takes the report's. */
		const json_t *blamed = json_array_size(reasons) ? loop : report;
		const json_t *first = json_array_get(json_object_get(blamed, "reasons"), 0);

		fprintf(out, "<%s", tag);
		markup_wrap(out, " message=\"", json_string_value(first), "\">");
		member_foreach(reason, blamed, "reasons")
			markup_wrap(out, "", json_string_value(reason), "\n");
		fprintf(out, "</%s>", tag);
	}
	fputs("<system-out>", out);
	write_checks(out, loop);
	suite_write_evidence(out, "", loop, "\n");
	member_foreach(note, report, "notes")
		markup_wrap(out, "note: ", json_string_value(note), "\n");
	fputs("</system-out></testcase>\n", out);
}

static void write_result(FILE *out, const json_t *result)
{
	const char *reason = member_text(result, "reason");

	markup_wrap(out, "    <testcase classname=\"", member_text(result, "loop"), "\"");
	fprintf(out, " name=\"%s\" time=\"%.3f\">", result_case_text(result).text,
		member_number(result, "seconds"));
	if (!member_is_true(result, "passed"))
		markup_wrap(out, "<failure message=\"", *reason ? reason : "its loop failed",
			    "\"/>");
	fprintf(out, "<system-out>%s</system-out></testcase>\n",
		units_rate_text(member_number(result, "payload_bps")).text);
}

static void write_loop(FILE *out, const json_t *report, const json_t *loop)
{
	bool has_several = json_array_size(json_object_get(report, "loops")) > 1;
	size_t tests = 1, failures = member_outcome(loop) == SUITE_FAILED;
	size_t skipped = json_array_size(json_object_get(loop, "not_run"));

	member_foreach(result, report, "results") {
		tests += result_is_of(result, loop);
		failures += result_is_of(result, loop) && !member_is_true(result, "passed");
	}
	fputs("  <testsuite name=\"fi_loopnic test", out);
	if (has_several)
		markup_wrap(out, " ", member_text(loop, "name"), "");
	if (*labels_text(report).text)
		markup_wrap(out, " ", labels_text(report).text, "");
	markup_wrap(out, "\" hostname=\"", member_text(report, "host"), "\"");
	fprintf(out,
		" timestamp=\"%.19s\" tests=\"%zu\" failures=\"%zu\" errors=\"%d\" skipped=\"%zu\" "
		"time=\"%.3f\">\n",
		member_text(report, "started"), tests + skipped, failures,
		member_outcome(loop) == SUITE_UNDECIDED, skipped, member_number(report, "seconds"));
	write_properties(out, report, loop);
	write_link(out, report, loop);
	member_foreach(result, report, "results")
		if (result_is_of(result, loop))
			write_result(out, result);
	member_foreach(name, loop, "not_run") {
		markup_wrap(out, "    <testcase classname=\"", member_text(loop, "name"), "\"");
		markup_wrap(out, " name=\"", json_string_value(name),
			    "\"><skipped message=\"the run ended first\"/></testcase>\n");
	}
	fputs("  </testsuite>\n", out);
}

/* The element that tells of a port which is at fault or has a check open, or NULL. */
static const char *port_tag(const json_t *port)
{
	const char *health = member_text(port, "health");

	if (!strcmp(health, "bad") || !strcmp(health, "suspect"))
		return "failure";
	return member_outcome(port) == SUITE_PASSED ? NULL : "error";
}

static void write_ports(FILE *out, const json_t *report)
{
	size_t failures = 0, errors = 0, skipped = 0;

	member_foreach(entry, report, "untested")
		skipped += !member_is_true(entry, "expected");
	member_foreach(port, report, "ports")
		if (port_tag(port))
			++*(strcmp(port_tag(port), "error") ? &failures : &errors);
	markup_wrap(out, "  <testsuite name=\"fi_loopnic test ports\" hostname=\"",
		    member_text(report, "host"), "\"");
	fprintf(out,
		" timestamp=\"%.19s\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" "
		"skipped=\"%zu\">\n",
		member_text(report, "started"),
		json_array_size(json_object_get(report, "ports")) + skipped, failures, errors,
		skipped);
	member_foreach(port, report, "ports") {
		markup_wrap(out, "    <testcase classname=\"ports\" name=\"",
			    member_text(port, "name"), "\">");
		if (port_tag(port)) {
			fprintf(out, "<%s type=\"%s\"", port_tag(port),
				member_text(port, "health"));
			markup_wrap(out, " message=\"", port_reason(port), "\"/>");
		}
		fputs("<system-out>", out);
		write_checks(out, port);
		fputs("</system-out></testcase>\n", out);
	}
	member_foreach(entry, report, "untested") {
		if (member_is_true(entry, "expected"))
			continue;
		markup_wrap(out, "    <testcase classname=\"ports\" name=\"",
			    member_text(json_object_get(entry, "port"), "name"), "\">");
		markup_wrap(out, "<skipped message=\"", member_text(entry, "reason"),
			    "\"/></testcase>\n");
	}
	fputs("  </testsuite>\n", out);
}

void suite_write_junit(const json_t *report, FILE *out)
{
	fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n", out);
	member_foreach(loop, report, "loops")
		write_loop(out, report, loop);
	/* With no loop, the report stands in for one, since it has the same keys. */
	if (!json_array_size(json_object_get(report, "loops")))
		write_loop(out, report, report);
	if (json_array_size(json_object_get(report, "ports")))
		write_ports(out, report);
	fputs("</testsuites>\n", out);
}
