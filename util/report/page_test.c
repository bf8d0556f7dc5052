/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The page of `test`. */
#include <stdlib.h>
#include <string.h>

#include "base/cli.h"
#include "model/units.h"
#include "report/page.h"
#include "report/report.h"

static const struct text nothing;
static const char *const sides[] = { "a", "b" };

static void write_sentences(FILE *out, const json_t *object, const char *key, const char *before)
{
	member_foreach(sentence, object, key)
		if (json_is_string(sentence))
			markup_wrap(out, before, json_string_value(sentence), "</li>\n");
}

static void write_origin(FILE *out, const json_t *report)
{
	struct text line = nothing;

	phrases_add(&line, "%s", member_text(report, "started"));
	phrases_add(&line, "for %s s", member_number_text(report, "seconds", "%.0f").text);
	phrases_add(&line, "fi_loopnic %s", member_text(report, "version"));
	phrases_add(&line, "Linux %s", member_text(report, "kernel"));
	phrases_add(&line, "libfabric %s", member_text(report, "libfabric"));
	markup_wrap(out, "<p class=\"aside\">", line.text, "<br>\n");
	markup_wrap(out, "<code>", member_text(report, "command"), "</code><br>\n");
	markup_wrap(out, "Settings: ", suite_settings_text(report).text, ".</p>\n");
}

/* A lossy link spoils the calibration of each partner, and nobody can act on those warnings. */
static bool is_worth_showing(const json_t *report, const json_t *finding)
{
	return !report_has_many_ports(report) || *member_text(finding, "fix") ||
	       strcmp(member_text(finding, "id"), finding_name(FINDING_NOT_CALIBRATED)) != 0;
}

static void write_remarks(FILE *out, const json_t *report)
{
	fputs("<ul>\n", out);
	if (json_is_false(json_object_get(report, "finished")))
		fputs("<li><b>This was written while the test ran, and has its results so "
		      "far.</b></li>\n",
		      out);
	write_sentences(out, report, "reasons", "<li>");
	member_foreach(finding, report, "findings") {
		if (!is_worth_showing(report, finding))
			continue;
		markup_wrap(out, "<li><b>", member_text(finding, "id"), "</b>: ");
		markup_text(out, member_text(finding, "message"));
		if (*member_text(finding, "fix"))
			markup_wrap(out, " Fix: <code>", member_text(finding, "fix"), "</code>");
		fputs("</li>\n", out);
	}
	write_sentences(out, report, "notes", "<li class=\"aside\">");
	fputs("</ul>\n", out);
}

static struct text faults_summary(const json_t *loop)
{
	json_t *faults = json_object_get(loop, "faults"), *count;
	struct text text = nothing;
	const char *kind;

	json_object_foreach(faults, kind, count)
		if (json_number_value(count) > 0)
			text_join(&text, ", ",
				  text_format("%s %.0f", kind, json_number_value(count)).text);
	for (char *at = text.text; (at = strchr(at, '_'));)
		*at = ' ';
	return text;
}

static void write_overview(FILE *out, const json_t *report)
{
	struct libscols_table *table = table_new(
		(const char *[]){ "Result", "a", "b", "Verdict", ">Bytes a to b", ">Bytes b to a",
				  "Faults", ">Late, not lost", ">Bit error rate", NULL });

	member_foreach(loop, report, "loops") {
		const json_t *wire = json_object_get(loop, "wire_bytes");

		table_add(
			table, member_outcome(loop) == SUITE_FAILED,
			(const char *[]){
				outcome_text(loop, NULL).text,
				report_port_text(json_object_get(loop, "a")).text,
				report_port_text(json_object_get(loop, "b")).text,
				member_text(loop, "verdict"),
				member_number_text(wire, "a_to_b", "%.0f").text,
				member_number_text(wire, "b_to_a", "%.0f").text,
				faults_summary(loop).text,
				member_number_text(loop, "retries", "%.0f").text,
				member_number_text(loop, "bit_error_rate_bound", "below %.1e").text,
			});
	}
	table_write_html(table, "Traffic", out);
}

static void write_evidence(FILE *out, const json_t *loop)
{
	size_t not_run = json_array_size(json_object_get(loop, "not_run"));

	fputs("<ul>\n", out);
	write_sentences(out, loop, "reasons", "<li class=\"errors\">");
	if (member_number(loop, "queues") > 0) {
		suite_write_evidence(out, "<li>", loop, "</li>\n");
		if (not_run)
			fprintf(out, "<li>Cases that were not run: %zu.</li>\n", not_run);
	}
	fputs("</ul>\n", out);
}

static struct text driver_text(const json_t *port)
{
	struct text text = text_format("%s", member_text(port, "driver"));

	phrases_add(&text, "version %s", member_text(port, "driver_version"));
	phrases_add(&text, "%s", member_text(port, "transport"));
	return text;
}

static struct text wire_text(const json_t *port)
{
	struct text text = nothing;

	if (member_is_number(port, "speed_mbps"))
		text = units_rate_text(1e6 * member_number(port, "speed_mbps"));
	phrases_add(&text, "MTU %s", member_number_text(port, "mtu", "%.0f").text);
	phrases_add(&text, "RDMA MTU %s", member_number_text(port, "rdma_mtu", "%.0f").text);
	return text;
}

static struct text addresses_text(const json_t *port)
{
	struct text text = nothing;

	member_foreach(address, port, "addresses")
		if (json_is_string(address))
			text_join(&text, ", ", json_string_value(address));
	return text;
}

static struct text numa_text(const json_t *port)
{
	return member_number_text(port, "numa_node", "%.0f");
}

/* A row has the port's member .key, or what .text makes. */
static const struct {
	const char *heading, *key;
	struct text (*text)(const json_t *port);
} port_rows[] = {
	{ "Port", .text = report_port_text },
	{ "GUID", "guid" },
	{ "Serial", "serial" },
	{ "Board", "board" },
	{ "Firmware", "firmware" },
	{ "Driver", .text = driver_text },
	{ "Addresses", .text = addresses_text },
	{ "Link", .text = wire_text },
	{ "Module", .text = card_module_text },
	{ "Link's counts", .text = card_link_text },
	{ "PCIe", .text = card_pcie_text },
	{ "NUMA node", .text = numa_text },
};

static void write_ports(FILE *out, const json_t *loop)
{
	fputs("<h3>Ports</h3>\n<table><tr><th></th><th>a</th><th>b</th></tr>\n", out);
	for (size_t row = 0; row < ARRAY_SIZE(port_rows); row++) {
		struct text cells[2];

		for (int side = 0; side < 2; side++) {
			const json_t *port = json_object_get(loop, sides[side]);

			cells[side] =
				port_rows[row].key
					? text_format("%s", member_text(port, port_rows[row].key))
					: port_rows[row].text(port);
		}
		if (!*cells[0].text && !*cells[1].text)
			continue;
		markup_wrap(out, "<tr><th>", port_rows[row].heading, "</th>");
		for (int side = 0; side < 2; side++)
			markup_wrap(out, "<td class=\"prose\">", cells[side].text, "</td>");
		fputs("</tr>\n", out);
	}
	fputs("</table>\n", out);
}

static void write_loop(FILE *out, const json_t *report, const json_t *loop)
{
	fputs("<h2>", out);
	page_badge(out, loop);
	markup_wrap(out, " Loop ", member_text(loop, "name"), "</h2>\n");
	write_evidence(out, loop);
	page_plot_timeline(out, loop);
	page_plot_sizes(out, report, loop);
	write_ports(out, loop);
	table_write_html(suite_results_table(report, loop), "Results", out);
}

/* The traffic of all loops, and the details of those that passed. */
static void write_rest(FILE *out, const json_t *report)
{
	write_overview(out, report);
	member_foreach(loop, report, "loops")
		if (member_outcome(loop) == SUITE_PASSED)
			write_loop(out, report, loop);
}

void page_write_test(const json_t *report, FILE *out)
{
	char *title = cli_format("RDMA loop test on %s%s%s", member_text(report, "host"),
				 *labels_text(report).text ? ": " : "", labels_text(report).text);

	page_begin(out, report, title);
	free(title);
	write_origin(out, report);
	table_write_html(suite_ports_table(report, true), "Ports", out);
	table_write_html(suite_checks_table(report), "Checks of the loops", out);
	if (!strcmp(member_text(report, "pairing"), "all"))
		page_write_matrix(out, report);
	write_remarks(out, report);
	member_foreach(loop, report, "loops")
		if (member_outcome(loop) != SUITE_PASSED)
			write_loop(out, report, loop);
	if (report_has_many_ports(report)) {
		fputs("<details><summary>The traffic, and the loops that passed</summary>\n", out);
		write_rest(out, report);
		fputs("</details>\n", out);
	} else {
		write_rest(out, report);
	}
	page_end(out);
}
