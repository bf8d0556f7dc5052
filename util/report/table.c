/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "report/report.h"

#include "base/cli.h"

struct libscols_table *table_new(const char *const *headings)
{
	struct libscols_table *table = cli_need(scols_new_table());

	/* On a narrow terminal it would otherwise break rows in the middle. */
	scols_table_set_termforce(table, SCOLS_TERMFORCE_NEVER);
	scols_table_set_column_separator(table, "  ");
	for (; *headings; headings++) {
		bool right = **headings == '>';

		cli_need(scols_table_new_column(table, *headings + right, 0,
						right ? SCOLS_FL_RIGHT : 0));
	}
	return table;
}

void table_add(struct libscols_table *table, const char *const *cells)
{
	struct libscols_line *line = cli_need(scols_table_new_line(table, NULL));

	for (size_t i = 0; i < scols_table_get_ncols(table); i++)
		scols_line_set_data(line, i, *cells[i] ? cells[i] : "-");
}

void table_print(struct libscols_table *table, FILE *out)
{
	scols_table_set_stream(table, out);
	scols_print_table(table);
	scols_unref_table(table);
}
