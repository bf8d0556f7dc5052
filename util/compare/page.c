/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <math.h>

#include "compare/compare.h"
#include "report/page.h"

/* More short cases of one loop are folded, so that they hide no other loop. */
#define MOST_UNFOLDED 3

static const char *shortfall_of(const json_t *result, enum metric metric)
{
	return member_text(json_object_get(result, metric_keys[metric]), "shortfall");
}

static void write_remarks(FILE *out, const json_t *report)
{
	markup_wrap(out, "<p>", member_text(report, "summary"), "");
	if (comparison_has_baseline(report))
		markup_wrap(out, " The baseline is <code>", member_text(report, "baseline"),
			    "</code>.");
	fputs("</p>\n<ul>\n", out);
	member_foreach(unread, report, "unread") {
		markup_wrap(out, "<li class=\"errors\">Cannot read <code>",
			    member_text(unread, "file"), "</code>: ");
		markup_wrap(out, "", member_text(unread, "reason"), ".</li>\n");
	}
	member_foreach(note, report, "notes")
		markup_wrap(out, "<li class=\"aside\">", json_string_value(note), "</li>\n");
	fputs("</ul>\n", out);
}

static void write_why(FILE *out, const json_t *report, const json_t *loop)
{
	size_t cases = 0, cases_short = 0;

	member_foreach(result, loop, "results") {
		cases += json_is_object(result);
		cases_short +=
			*shortfall_of(result, METRIC_RATE) || *shortfall_of(result, METRIC_LATENCY);
	}
	fputs("<td class=\"prose\">", out);
	if (*member_text(loop, "failure"))
		markup_wrap(out, "<div>", member_text(loop, "failure"), "</div>");
	if (cases_short > MOST_UNFOLDED)
		fprintf(out, "<details><summary>%zu of %zu cases</summary>", cases_short, cases);
	member_foreach(compared, report, "cases") {
		for (enum metric metric = 0; metric < METRICS; metric++) {
			const char *why =
				shortfall_of(compared_result(loop, compared_index), metric);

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
	struct rig_text card = { "" };

	phrases_add(&card, "module %s", member_text(loop, "module_serial"));
	phrases_add(&card, "serial %s", member_text(loop, "serial"));
	phrases_add(&card, "firmware %s", member_text(loop, "firmware"));
	markup_wrap(out, "<td title=\"", member_text(loop, "started"), "\">");
	/* Several reports of one host differ in their files only. */
	markup_wrap(out, "", member_text(loop, "host"), " ");
	markup_wrap(out, "<small class=\"aside\">", member_text(loop, "file"), "</small></td>");
	markup_wrap(out, "<td>", member_text(loop, "loop"), " ");
	markup_wrap(out, "<b>", labels_text(loop).text, "</b> ");
	markup_wrap(out, "<small class=\"aside\">", card.text, "</small></td>");
}

static void write_shortfalls(FILE *out, const json_t *report)
{
	fputs("<h2>What falls short</h2>\n", out);
	member_foreach(port, report, "ports")
		markup_wrap(out, "<p>", compared_port_text(port).text, "</p>\n");
	fputs("<table><tr><th>Host</th><th>Loop</th><th>Why</th></tr>\n", out);
	member_foreach(loop, report, "loops") {
		if (member_outcome(loop) != SUITE_FAILED)
			continue;
		fputs("<tr>", out);
		write_names(out, loop);
		write_why(out, report, loop);
		fputs("</tr>\n", out);
	}
	fputs("</table>\n", out);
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
		bool only_latency = *shortfall_of(result, METRIC_LATENCY) &&
				    !*shortfall_of(result, METRIC_RATE);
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
		"italics, a latency that alone falls short. Loops that fall short are first.</p>\n"
		"<table class=\"map\"><tr><th>Result</th><th>Host</th><th>Loop</th>",
		comparison_standard(report));
	member_foreach(compared, report, "cases")
		markup_wrap(out, "<th><span>", result_case_text(compared).text, "</span></th>");
	fputs("</tr>\n", out);
	for (int passed = 0; passed < 2; passed++)
		member_foreach(loop, report, "loops")
			if (member_is_true(loop, "passed") == passed)
				write_map_row(out, loop);
	fputs("</table>\n", out);
}

void comparison_write_page(const json_t *report, FILE *out)
{
	page_begin(out, report, "RDMA loop tests compared");
	write_remarks(out, report);
	if (member_outcome(report) == SUITE_FAILED)
		write_shortfalls(out, report);
	if (json_array_size(json_object_get(report, "cases"))) {
		write_cases(out, report);
		write_map(out, report);
	}
	page_end(out);
}
