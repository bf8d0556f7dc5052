/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "compare/compare.h"

/* More loops than this do not fit side by side on a terminal; the page has them all. */
#define MOST_COLUMNS 4

static void add_row(struct libscols_table *table, const struct rig_text *cells, size_t count)
{
	const char *texts[1 + METRICS * (1 + MOST_COLUMNS)];

	for (size_t i = 0; i < count; i++)
		texts[i] = cells[i].text;
	table_add(table, false, texts);
}

static void print_spread(const json_t *report, FILE *out)
{
	fprintf(out, "RATE and P50 are %s.\n",
		comparison_has_baseline(report) ? "the baseline's" : "medians");
	table_print(comparison_cases_table(report), out);
}

static struct rig_text cell_of(const json_t *loop, size_t case_index, enum metric metric)
{
	const json_t *measure = compared_measure(loop, case_index, metric);

	return rig_format("%s%.30s", *member_text(measure, "shortfall") ? "*" : "",
			  compared_value_text(measure, "value", metric).text);
}

static void print_side_by_side(const json_t *report, FILE *out)
{
	static const char *const labels[METRICS][MOST_COLUMNS] = {
		{ ">RATE 1", ">RATE 2", ">RATE 3", ">RATE 4" },
		{ ">P50 1", ">P50 2", ">P50 3", ">P50 4" },
	};
	const char *headings[2 + METRICS * (1 + MOST_COLUMNS)] = { "CASE" };
	struct libscols_table *table;
	size_t columns = 1;

	member_foreach(loop, report, "loops")
		fprintf(out, "%zu = %s\n", loop_index + 1, compared_loop_text(loop).text);
	for (enum metric metric = 0; metric < METRICS; metric++) {
		headings[columns++] = comparison_has_baseline(report) ? ">BASELINE" : ">MEDIAN";
		member_foreach(loop, report, "loops")
			headings[columns++] = labels[metric][loop_index];
	}
	table = table_new(headings);
	member_foreach(compared, report, "cases") {
		struct rig_text cells[ARRAY_SIZE(headings)], *cell = cells;

		*cell++ = result_case_text(compared);
		for (enum metric metric = 0; metric < METRICS; metric++) {
			*cell++ =
				compared_value_text(json_object_get(compared, metric_keys[metric]),
						    "reference", metric);
			member_foreach(loop, report, "loops")
				*cell++ = cell_of(loop, compared_index, metric);
		}
		add_row(table, cells, columns);
	}
	table_print(table, out);
}

void comparison_print(const json_t *report, FILE *out)
{
	size_t unread = json_array_size(json_object_get(report, "unread"));

	if (comparison_has_baseline(report))
		fprintf(out, "baseline = %s\n", member_text(report, "baseline"));
	if (json_array_size(json_object_get(report, "cases"))) {
		if (json_array_size(json_object_get(report, "loops")) <= MOST_COLUMNS)
			print_side_by_side(report, out);
		else
			print_spread(report, out);
		fputc('\n', out);
	}
	member_foreach(shortfall, report, "shortfalls") {
		fprintf(out, "%s: ", compared_loop_text(shortfall).text);
		if (member_is_number(shortfall, "size"))
			fprintf(out, "%s: ", result_case_text(shortfall).text);
		fprintf(out, "%s\n", member_text(shortfall, "reason"));
	}
	member_foreach(port, report, "ports")
		fprintf(out, "port: %s\n", compared_port_text(port).text);
	member_foreach(note, report, "notes")
		fprintf(out, "note: %s\n", json_string_value(note));
	if (unread)
		fprintf(out, "%zu of the files could not be read.\n", unread);
	fprintf(out, "%s: %s\n", outcome_text(report, out).text, member_text(report, "summary"));
}
