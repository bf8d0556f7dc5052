/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <math.h>

#include "compare/compare.h"
#include "report/page.h"

static void write_note(const char *note, void *out)
{
	markup_wrap(out, "<li class=\"aside\">", note, "</li>\n");
}

static void write_remarks(FILE *out, const struct comparison *comparison)
{
	markup_wrap(out, "<p>", comparison_summary(comparison).text, "");
	if (comparison->baseline)
		markup_wrap(out, " The baseline is <code>", comparison->baseline->path, "</code>.");
	fputs("</p>\n<ul>\n", out);
	rig_foreach(unread, comparison->unread) {
		markup_wrap(out, "<li class=\"errors\">Cannot read <code>", unread->path,
			    "</code>: ");
		markup_wrap(out, "", unread->reason.text, ".</li>\n");
	}
	comparison_each_note(comparison, write_note, out);
	fputs("</ul>\n", out);
}

static void write_each_shortfall(FILE *out, const struct comparison *comparison,
				 const struct compared_loop *loop)
{
	rig_foreach(result, loop->results) {
		const struct filed_case *name = &comparison->cases.items[result->case_index].name;

		for (int metric = 0; metric < FILED_METRICS; metric++) {
			if (!result->falls_short[metric])
				continue;
			markup_wrap(out, "", filed_case_text(name).text, ": ");
			markup_wrap(out, "",
				    compared_shortfall_text(comparison, result, metric).text,
				    "<br>\n");
		}
	}
}

/* Many shortfalls of one loop are folded, so that they hide no other loop. */
static void write_why(FILE *out, const struct comparison *comparison,
		      const struct compared_loop *loop)
{
	const size_t most_unfolded = 3;
	size_t count = 0;

	rig_foreach(result, loop->results)
		count += result->falls_short[FILED_RATE] || result->falls_short[FILED_LATENCY];
	fputs("<td class=\"prose\">", out);
	if (*compared_failure(loop).text)
		markup_wrap(out, "<div>", compared_failure(loop).text, "</div>");
	if (count > most_unfolded)
		fprintf(out, "<details><summary>%zu of %zu cases</summary>", count,
			loop->results.count);
	write_each_shortfall(out, comparison, loop);
	fputs(count > most_unfolded ? "</details></td>" : "</td>", out);
}

static void write_names(FILE *out, const struct compared_loop *loop)
{
	const struct filed_report *report = loop->report;

	markup_wrap(out, "<td title=\"", report->started, "\">");
	/* Several reports of one host differ in their files only. */
	markup_wrap(out, "", report->host, " ");
	markup_wrap(out, "<small class=\"aside\">", report->path, "</small></td>");
	page_cell(out, loop->filed->name);
}

static void write_shortfalls(FILE *out, const struct comparison *comparison)
{
	fputs("<h2>What falls short</h2>\n", out);
	page_begin_table(out,
			 (const char *[]){ "Host", "Loop", "Serial", "Firmware", "Why", NULL });
	rig_foreach(loop, comparison->loops.list) {
		if (loop->outcome != COMPARISON_FALLS_SHORT)
			continue;
		page_begin_row(out, false);
		write_names(out, loop);
		page_cell(out, loop->filed->serials.text);
		page_cell(out, loop->filed->firmwares.text);
		write_why(out, comparison, loop);
		page_end_row(out);
	}
	page_end_table(out);
}

static void write_cases(FILE *out, const struct comparison *comparison)
{
	fprintf(out, "<h2>Cases</h2>\n<p class=\"aside\">RATE and P50 are %s.</p>\n",
		comparison->baseline ? "the baseline's" : "medians");
	page_begin_table(out, compared_case_headings);
	rig_foreach(compared, comparison->cases) {
		struct rig_text cells[COMPARED_CASE_COLUMNS];

		compared_case_cells(compared, cells);
		page_begin_row(out, compared->loops_short);
		page_cell(out, cells[0].text);
		for (size_t i = 1; i < COMPARED_CASE_COLUMNS; i++)
			page_number(out, cells[i].text);
		page_end_row(out);
	}
	page_end_table(out);
}

static void write_map_row(FILE *out, const struct compared_loop *loop)
{
	size_t column = 0;

	fputs("<tr><td>", out);
	page_badge(out, loop->outcome == COMPARISON_HOLDS);
	fputs("</td>", out);
	write_names(out, loop);
	rig_foreach(result, loop->results) {
		bool only_latency =
			result->falls_short[FILED_LATENCY] && !result->falls_short[FILED_RATE];
		double percent =
			compared_percent(result, only_latency ? FILED_LATENCY : FILED_RATE);

		if (result->case_index > column)
			fprintf(out, "<td colspan=\"%zu\"></td>", result->case_index - column);
		column = result->case_index + 1;
		fputs(only_latency || result->falls_short[FILED_RATE] ? "<td class=\"failed\">"
								      : "<td>",
		      out);
		if (percent >= 0)
			fprintf(out, only_latency ? "<i>%.0f</i>" : "%.0f", fmin(percent, 999));
		fputs("</td>", out);
	}
	page_end_row(out);
}

static void write_map(FILE *out, const struct comparison *comparison)
{
	fprintf(out,
		"<h2>Side by side</h2>\n<p class=\"aside\">Each rate in percent of the %s; in "
		"italics, a latency that alone falls short. Loops that fall short are first.</p>\n"
		"<table class=\"map\"><tr><th>Result</th><th>Host</th><th>Loop</th>",
		comparison->baseline ? "baseline" : "median");
	rig_foreach(compared, comparison->cases)
		markup_wrap(out, "<th><span>", filed_case_text(&compared->name).text,
			    "</span></th>");
	page_end_row(out);
	for (int holds = 0; holds < 2; holds++)
		rig_foreach(loop, comparison->loops.list)
			if ((loop->outcome == COMPARISON_HOLDS) == holds)
				write_map_row(out, loop);
	page_end_table(out);
}

void comparison_write_page(const struct comparison *comparison, FILE *out)
{
	page_begin(out, comparison->outcome == COMPARISON_HOLDS, "RDMA loop tests compared");
	write_remarks(out, comparison);
	if (comparison->loops_short)
		write_shortfalls(out, comparison);
	if (comparison->cases.count) {
		write_cases(out, comparison);
		write_map(out, comparison);
	}
	page_end(out);
}
