/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "compare/compare.h"

/* More loops than this do not fit side by side on a terminal; the page has them all. */
#define MOST_COLUMNS 4

static void add_row(struct libscols_table *table, const struct text *cells, size_t count)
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

static struct text cell_of(const json_t *loop, size_t case_index, enum metric metric)
{
	const json_t *measure = compared_measure(loop, case_index, metric);

	return text_format("%s%s", *member_text(measure, "shortfall") ? "*" : "",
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
		struct text cells[ARRAY_SIZE(headings)], *cell = cells;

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

static void print_hosts(const json_t *report, FILE *out)
{
	for (int i = 0; i < SUITE_OUTCOMES; i++)
		member_foreach(host, report, "hosts")
			if (member_outcome(host) == worst_first[i])
				fprintf(out, "%-11s  %s: %s\n", host_outcome_word(worst_first[i]),
					compared_loop_text(host).text, member_text(host, "reason"));
	fputc('\n', out);
}

static void print_shortfalls(const json_t *report, const json_t *loop, FILE *out)
{
	struct text name = compared_loop_text(loop);

	if (*member_text(loop, "failure"))
		fprintf(out, "%s: %s\n", name.text, member_text(loop, "failure"));
	member_foreach(compared, report, "cases") {
		for (enum metric metric = 0; metric < METRICS; metric++) {
			const char *why =
				compared_shortfall(compared_result(loop, compared_index), metric);

			if (*why)
				fprintf(out, "%s: %s: %s\n", name.text,
					result_case_text(compared).text, why);
		}
	}
}

void comparison_print(const json_t *report, FILE *out)
{
	print_hosts(report, out);
	if (comparison_has_baseline(report))
		fprintf(out, "baseline = %s\n", member_text(report, "baseline"));
	if (json_array_size(json_object_get(report, "cases"))) {
		if (json_array_size(json_object_get(report, "loops")) <= MOST_COLUMNS)
			print_side_by_side(report, out);
		else
			print_spread(report, out);
		fputc('\n', out);
	}
	member_foreach(loop, report, "loops")
		if (compared_needs_details(loop))
			print_shortfalls(report, loop, out);
	member_foreach(port, report, "ports")
		fprintf(out, "port: %s\n", compared_port_text(report, port).text);
	member_foreach(note, report, "notes")
		fprintf(out, "note: %s\n", json_string_value(note));
	fprintf(out, "%s: %s\n", outcome_text(report, out).text, member_text(report, "summary"));
}
