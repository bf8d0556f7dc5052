/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <math.h>

#include "compare/compare.h"
#include "report/page.h"

/* More short cases of one loop are folded, so that they hide no other loop. */
#define MOST_UNFOLDED 3
/* A longer table is folded, which also spares the browser its layout. */
#define MOST_UNFOLDED_ROWS 32

static void begin_fold(FILE *out, size_t rows, const char *noun, const char *rest)
{
	fprintf(out, "<details%s><summary>%zu %s%s%s</summary>\n",
		rows <= MOST_UNFOLDED_ROWS ? " open" : "", rows, noun, plural(rows), rest);
}

static void write_summary(FILE *out, const json_t *report)
{
	markup_wrap(out, "<p>", member_text(report, "summary"), "");
	if (comparison_has_baseline(report))
		markup_wrap(out, " The baseline is <code>", member_text(report, "baseline"),
			    "</code>.");
	fputs("</p>\n", out);
}

/* Several reports of one host differ in their files only. */
static void write_host_name(FILE *out, const json_t *object)
{
	markup_wrap(out, "", member_text(object, "host"), " ");
	markup_wrap(out, "<small class=\"aside\">", member_text(object, "file"), "</small>");
}

static void write_host_rows(FILE *out, const json_t *report, enum suite_outcome outcome)
{
	member_foreach(host, report, "hosts") {
		if (member_outcome(host) != outcome)
			continue;
		fprintf(out, "<tr><td><span class=\"badge %s\">%s</span></td><td>",
			suite_outcome_names[outcome], host_outcome_word(outcome));
		write_host_name(out, host);
		markup_wrap(out, " <b>", labels_text(host).text, "</b></td>");
		markup_wrap(out, "<td class=\"prose\">", member_text(host, "reason"),
			    "</td></tr>\n");
	}
}

static void write_hosts(FILE *out, const json_t *report)
{
	size_t passed = 0;

	member_foreach(host, report, "hosts")
		passed += member_is_true(host, "passed");
	fputs("<h2>Hosts</h2>\n", out);
	if (!member_is_true(report, "passed")) {
		fputs("<table>\n", out);
		write_host_rows(out, report, SUITE_FAILED);
		write_host_rows(out, report, SUITE_UNDECIDED);
		fputs("</table>\n", out);
	}
	if (passed) {
		begin_fold(out, passed, "host", " passed");
		fputs("<table>\n", out);
		write_host_rows(out, report, SUITE_PASSED);
		fputs("</table></details>\n", out);
	}
	member_foreach(note, report, "notes")
		markup_wrap(out, "<p class=\"aside\">", json_string_value(note), "</p>\n");
}

static void write_why(FILE *out, const json_t *report, const json_t *loop)
{
	size_t cases = 0, cases_short = 0;

	member_foreach(result, loop, "results") {
		cases += json_is_object(result);
		cases_short += *compared_shortfall(result, METRIC_RATE) ||
			       *compared_shortfall(result, METRIC_LATENCY);
	}
	fputs("<td class=\"prose\">", out);
	if (*member_text(loop, "failure"))
		markup_wrap(out, "<div>", member_text(loop, "failure"), "</div>");
	if (cases_short > MOST_UNFOLDED)
		fprintf(out, "<details><summary>%zu of %zu cases</summary>", cases_short, cases);
	member_foreach(compared, report, "cases") {
		for (enum metric metric = 0; metric < METRICS; metric++) {
			const char *why =
				compared_shortfall(compared_result(loop, compared_index), metric);

			if (!*why)
				continue;
			markup_wrap(out, "", result_case_text(compared).text, ": ");
			markup_wrap(out, "", why, "<br>\n");
		}
	}
	fputs(cases_short > MOST_UNFOLDED ? "</details></td>" : "</td>", out);
}

static void write_names(FILE *out, const json_t *loop)
{
	struct text card = { "" };

	phrases_add(&card, "module %s", member_text(loop, "module_serial"));
	phrases_add(&card, "serial %s", member_text(loop, "serial"));
	phrases_add(&card, "firmware %s", member_text(loop, "firmware"));
	markup_wrap(out, "<td title=\"", member_text(loop, "started"), "\">");
	write_host_name(out, loop);
	fputs("</td>", out);
	markup_wrap(out, "<td>", member_text(loop, "loop"), " ");
	markup_wrap(out, "<b>", labels_text(loop).text, "</b> ");
	markup_wrap(out, "<small class=\"aside\">", card.text, "</small></td>");
}

static void write_shortfalls(FILE *out, const json_t *report)
{
	size_t rows = 0;

	member_foreach(loop, report, "loops")
		rows += compared_needs_details(loop);
	fputs("<h2>What falls short</h2>\n", out);
	member_foreach(port, report, "ports")
		markup_wrap(out, "<p>", compared_port_text(report, port).text, "</p>\n");
	if (!rows)
		return;
	begin_fold(out, rows, "loop", "");
	fputs("<table><tr><th>Host</th><th>Loop</th><th>Why</th></tr>\n", out);
	member_foreach(loop, report, "loops") {
		if (!compared_needs_details(loop))
			continue;
		fputs("<tr>", out);
		write_names(out, loop);
		write_why(out, report, loop);
		fputs("</tr>\n", out);
	}
	fputs("</table></details>\n", out);
}

static void write_cases(FILE *out, const json_t *report)
{
	fprintf(out, "<h2>Cases</h2>\n<p class=\"aside\">RATE and P50 are %s.</p>\n",
		comparison_has_baseline(report) ? "the baseline's" : "medians");
	table_write_html(comparison_cases_table(report), NULL, out);
}

static void write_map_row(FILE *out, const json_t *loop)
{
	fputs("<tr><td>", out);
	page_badge(out, loop);
	fputs("</td>", out);
	write_names(out, loop);
	member_foreach(result, loop, "results") {
		bool only_latency = *compared_shortfall(result, METRIC_LATENCY) &&
				    !*compared_shortfall(result, METRIC_RATE);
		const json_t *shown = compared_measure(loop, result_index,
						       only_latency ? METRIC_LATENCY : METRIC_RATE);

		fputs(*member_text(shown, "shortfall") ? "<td class=\"failed\">" : "<td>", out);
		if (member_is_number(shown, "percent"))
			fprintf(out, only_latency ? "<i>%.0f</i>" : "%.0f",
				fmin(member_number(shown, "percent"), 999));
		fputs("</td>", out);
	}
	fputs("</tr>\n", out);
}

static void write_map(FILE *out, const json_t *report)
{
	fprintf(out,
		"<h2>Side by side</h2>\n<p class=\"aside\">Each rate in percent of the %s; in "
		"italics, a latency that alone falls short. Loops that fall short are first.</p>\n",
		comparison_standard(report));
	begin_fold(out, json_array_size(json_object_get(report, "loops")), "loop", "");
	fputs("<table class=\"map\"><tr><th>Result</th><th>Host</th><th>Loop</th>", out);
	member_foreach(compared, report, "cases")
		markup_wrap(out, "<th><span>", result_case_text(compared).text, "</span></th>");
	fputs("</tr>\n", out);
	for (int i = 0; i < SUITE_OUTCOMES; i++)
		member_foreach(loop, report, "loops")
			if (member_outcome(loop) == worst_first[i])
				write_map_row(out, loop);
	fputs("</table></details>\n", out);
}

void comparison_write_page(const json_t *report, FILE *out)
{
	page_begin(out, report, "RDMA loop tests compared");
	write_summary(out, report);
	write_hosts(out, report);
	if (member_outcome(report) == SUITE_FAILED)
		write_shortfalls(out, report);
	if (json_array_size(json_object_get(report, "cases"))) {
		write_cases(out, report);
		write_map(out, report);
	}
	page_end(out);
}
