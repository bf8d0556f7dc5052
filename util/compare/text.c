/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "base/cli.h"
#include "compare/compare.h"
#include "report/report.h"

/* More loops than this do not fit side by side on a terminal; the page has them all. */
#define MOST_COLUMNS 4

static void add_row(struct libscols_table *table, const struct rig_text *cells, size_t count)
{
	const char *texts[COMPARED_CASE_COLUMNS + 2 * MOST_COLUMNS];

	for (size_t i = 0; i < count; i++)
		texts[i] = cells[i].text;
	table_add(table, texts);
}

static void print_spread(const struct comparison *comparison, FILE *out)
{
	struct libscols_table *table = table_new(compared_case_headings);

	fprintf(out, "RATE and P50 are %s.\n", comparison->baseline ? "the baseline's" : "medians");
	rig_foreach(compared, comparison->cases) {
		struct rig_text cells[COMPARED_CASE_COLUMNS];

		compared_case_cells(compared, cells);
		add_row(table, cells, COMPARED_CASE_COLUMNS);
	}
	table_print(table, out);
}

static struct rig_text cell_of(const struct compared_loop *loop, size_t case_index,
			       enum filed_metric metric)
{
	rig_foreach(result, loop->results)
		if (result->case_index == case_index)
			return rig_format("%s%.30s", result->falls_short[metric] ? "*" : "",
					  compared_value_text(result->value[metric], metric).text);
	return (struct rig_text){ "" };
}

static void print_side_by_side(const struct comparison *comparison, FILE *out)
{
	static const char *const labels[FILED_METRICS][MOST_COLUMNS] = {
		{ ">RATE 1", ">RATE 2", ">RATE 3", ">RATE 4" },
		{ ">P50 1", ">P50 2", ">P50 3", ">P50 4" },
	};
	const char *headings[2 + FILED_METRICS * (1 + MOST_COLUMNS)] = { "CASE" };
	const struct compared_loop *loops = comparison->loops.list.items;
	size_t count = comparison->loops.list.count, columns = 1;
	struct libscols_table *table;

	for (size_t i = 0; i < count; i++)
		fprintf(out, "%zu = %s\n", i + 1, compared_loop_text(&loops[i]).text);
	for (int metric = 0; metric < FILED_METRICS; metric++) {
		headings[columns++] = comparison->baseline ? ">BASELINE" : ">MEDIAN";
		for (size_t i = 0; i < count; i++)
			headings[columns++] = labels[metric][i];
	}
	table = table_new(headings);
	for (size_t row = 0; row < comparison->cases.count; row++) {
		const struct compared_case *compared = &comparison->cases.items[row];
		struct rig_text cells[ARRAY_SIZE(headings)], *cell = cells;

		*cell++ = filed_case_text(&compared->name);
		for (int metric = 0; metric < FILED_METRICS; metric++) {
			*cell++ = compared_value_text(compared->reference[metric], metric);
			for (size_t i = 0; i < count; i++)
				*cell++ = cell_of(&loops[i], row, metric);
		}
		add_row(table, cells, columns);
	}
	table_print(table, out);
}

static void print_shortfalls(const struct comparison *comparison, const struct compared_loop *loop,
			     FILE *out)
{
	struct rig_text name = compared_loop_text(loop);

	if (*compared_failure(loop).text)
		fprintf(out, "%s: %s\n", name.text, compared_failure(loop).text);
	rig_foreach(result, loop->results)
		for (int metric = 0; metric < FILED_METRICS; metric++)
			if (result->falls_short[metric])
				fprintf(out, "%s: %s: %s\n", name.text,
					filed_case_text(
						&comparison->cases.items[result->case_index].name)
						.text,
					compared_shortfall_text(comparison, result, metric).text);
}

static void print_note(const char *note, void *out)
{
	fprintf(out, "note: %s\n", note);
}

void comparison_print(const struct comparison *comparison, FILE *out)
{
	bool holds = comparison->outcome == COMPARISON_HOLDS;

	if (comparison->baseline)
		fprintf(out, "baseline = %s\n", comparison->baseline->path);
	if (comparison->cases.count) {
		if (comparison->loops.list.count <= MOST_COLUMNS)
			print_side_by_side(comparison, out);
		else
			print_spread(comparison, out);
		fputc('\n', out);
	}
	rig_foreach(loop, comparison->loops.list)
		print_shortfalls(comparison, loop, out);
	comparison_each_note(comparison, print_note, out);
	if (comparison->unread.count)
		fprintf(out, "%zu of the files could not be read.\n", comparison->unread.count);
	fprintf(out, "%s: %s\n",
		cli_paint(out, holds ? CLI_GREEN : CLI_RED, holds ? "PASS" : "FAIL").text,
		comparison_summary(comparison).text);
}
