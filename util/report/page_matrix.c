/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The rate from each port to each other one. */
#include <math.h>
#include <string.h>

#include "report/page.h"
#include "report/report.h"

static void write_cell(FILE *out, const json_t *loop, double bps)
{
	if (!loop) {
		fputs("<td></td>", out);
		return;
	}
	fputs("<td>", out);
	if (!member_is_true(loop, "passed"))
		page_badge(out, loop);
	markup_wrap(out, " ", bps > 0 ? units_rate_text(bps).text : "", "</td>");
}

/* Sets @direction to the way from the one port to the other. */
static const json_t *loop_between(const json_t *loops, const json_t *from, const json_t *to,
				  const char **direction)
{
	const char *a = member_text(from, "name"), *b = member_text(to, "name");
	const json_t *loop = json_object_get(loops, text_format("%s,%s", a, b).text);

	*direction = loop ? "a_to_b" : "b_to_a";
	return loop ? loop : json_object_get(loops, text_format("%s,%s", b, a).text);
}

static double best_rate(const json_t *rates, const json_t *loop, const char *direction)
{
	return member_number(rates,
			     text_format("%s %s", member_text(loop, "name"), direction).text);
}

void page_write_matrix(FILE *out, const json_t *report)
{
	json_t *loops = json_object(), *rates = json_object();

	member_foreach(loop, report, "loops")
		json_object_set(loops, member_text(loop, "name"), (json_t *)loop);
	member_foreach(result, report, "results") {
		struct text key = text_format("%s %s", member_text(result, "loop"),
					      member_text(result, "direction"));

		json_object_set_new(rates, key.text,
				    json_real(fmax(member_number(rates, key.text),
						   member_number(result, "payload_bps"))));
	}

	fputs("<h3>The best rate from each port (row) to each other "
	      "(column)</h3>\n<table><tr><th></th>",
	      out);
	member_foreach(to, report, "ports")
		markup_wrap(out, "<th>", member_text(to, "name"), "</th>");
	member_foreach(from, report, "ports") {
		markup_wrap(out, "</tr>\n<tr><th>", member_text(from, "name"), "</th>");
		member_foreach(to, report, "ports") {
			const char *direction;
			const json_t *loop = loop_between(loops, from, to, &direction);

			write_cell(out, loop, best_rate(rates, loop, direction));
		}
	}
	fputs("</tr></table>\n", out);
	json_decref(loops);
	json_decref(rates);
}
