/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "report/report.h"

#include "base/cli.h"
#include "report/page.h"

struct libscols_table *table_new(const char *const *headings)
{
	struct libscols_table *table = cli_need(scols_new_table());

	/* On a narrow terminal it would otherwise break rows in the middle. */
	scols_table_set_termforce(table, SCOLS_TERMFORCE_NEVER);
	scols_table_set_column_separator(table, "  ");
	for (; *headings; headings++) {
		bool right = **headings == '>';

		cli_need(scols_table_new_column(table, *headings + right, 0,
						SCOLS_FL_HIDDEN | (right ? SCOLS_FL_RIGHT : 0)));
	}
	return table;
}

void table_add(struct libscols_table *table, bool has_failed, const char *const *cells)
{
	struct libscols_line *line = cli_need(scols_table_new_line(table, NULL));

	scols_line_set_userdata(line, has_failed ? line : NULL);
	for (size_t i = 0; i < scols_table_get_ncols(table); i++) {
		struct libscols_column *column = scols_table_get_column(table, i);

		scols_line_set_data(line, i, *cells[i] ? cells[i] : "-");
		if (*cells[i])
			scols_column_set_flags(column,
					       scols_column_get_flags(column) & ~SCOLS_FL_HIDDEN);
	}
}

void table_print(struct libscols_table *table, FILE *out)
{
	scols_table_set_stream(table, out);
	if (!scols_table_is_empty(table))
		scols_print_table(table);
	scols_unref_table(table);
}

/* With no @line, it writes the headings. */
static void write_row(struct libscols_table *table, struct libscols_line *line, FILE *out)
{
	fputs(line && scols_line_get_userdata(line) ? "<tr class=\"failed\">" : "<tr>", out);
	for (size_t i = 0; i < scols_table_get_ncols(table); i++) {
		struct libscols_column *column = scols_table_get_column(table, i);
		const struct libscols_cell *cell =
			line ? scols_line_get_cell(line, i) : scols_column_get_header(column);

		if (scols_column_is_hidden(column))
			continue;
		fprintf(out, "<%s%s>", line ? "td" : "th",
			scols_column_is_right(column) ? " class=\"number\"" : "");
		markup_wrap(out, "", scols_cell_get_data(cell), line ? "</td>" : "</th>");
	}
	fputs("</tr>\n", out);
}

void table_write_html(struct libscols_table *table, const char *title, FILE *out)
{
	if (!scols_table_is_empty(table)) {
		if (title)
			markup_wrap(out, "<h3>", title, "</h3>\n");
		fputs("<table>", out);
		write_row(table, NULL, out);
		for (size_t i = 0; i < scols_table_get_nlines(table); i++)
			write_row(table, scols_table_get_line(table, i), out);
		fputs("</table>\n", out);
	}
	scols_unref_table(table);
}
