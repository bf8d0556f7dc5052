/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "report/page.h"

#include "report/report.h"

/* clang-format off */
static const char head[] =
	"<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
	"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
	"<style>\n"
	":root{color-scheme:light dark}\n"
	"body{font:15px/1.45 system-ui,sans-serif;max-width:1080px;margin:1.5em auto;padding:0 1em}\n"
	"h2,details{margin-top:1.6em}h3{margin:1.2em 0 .3em}p,ul{margin:.5em 0;overflow-wrap:anywhere}\n"
	".badge{color:#fff;font-weight:600;padding:.1em .5em;border-radius:.2em;print-color-adjust:exact}\n"
	".badge.passed{background:#1a7f37}.badge.failed{background:#c62828}.undecided{background:#9a6700}.aside{opacity:.75}\n"
	"table{border-collapse:collapse;display:block;overflow-x:auto;font-size:14px;font-variant-numeric:tabular-nums}\n"
	"th,td{padding:.25em .6em;border-bottom:1px solid #8884;text-align:left;white-space:nowrap}\n"
	".number{text-align:right}.failed{background:#c6282830}.prose{white-space:normal}\n"
	".map{display:table}.map td+td+td+td{padding:.25em .2em;text-align:right;font-size:11px}\n"
	".map th{vertical-align:bottom}.map th+th+th+th{padding:.3em 0;font-size:11px;font-weight:400}\n"
	".map th span{writing-mode:vertical-rl;transform:rotate(180deg);margin:auto;display:block}\n"
	"svg{max-width:100%;height:auto}svg text{font-size:11px;fill:currentColor}\n"
	"svg .title{font-size:14px;font-weight:600}.grid{stroke:#8884}\n"
	"polyline{fill:none;stroke:currentColor;stroke-width:2;stroke-linejoin:round}circle{fill:currentColor}\n"
	".a_to_b,.mean{color:#0072b2}.b_to_a{color:#d55e00}.both{color:#009e73}\n"
	".least{color:#56b4e9}.errors{color:#c62828}.ceiling{color:#888;stroke-dasharray:2 3}\n"
	".retries{color:#9467bd}.b_to_a polyline,.retries polyline{stroke-dasharray:5 3}\n"
	"</style>\n";
/* clang-format on */

void page_begin(FILE *out, const json_t *report, const char *title)
{
	fprintf(out, "%s<title>%s: ", head, outcome_text(report, NULL).text);
	markup_wrap(out, "", title, "</title></head><body>\n<h1>");
	page_badge(out, report);
	markup_wrap(out, " ", title, "</h1>\n");
}

void page_end(FILE *out)
{
	fputs("</body></html>\n", out);
}

void page_badge(FILE *out, const json_t *object)
{
	fprintf(out, "<span class=\"badge %s\">%s</span>",
		suite_outcome_names[member_outcome(object)], outcome_text(object, NULL).text);
}
