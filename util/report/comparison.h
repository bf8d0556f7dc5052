/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A judged comparison, in each of its forms. */
#ifndef REPORT_COMPARISON_H
#define REPORT_COMPARISON_H

#include <stdio.h>

#include "qualify/comparison.h"

void comparison_print(const struct comparison *comparison, FILE *out);
json_t *comparison_json(const struct comparison *comparison);
void comparison_write_page(const struct comparison *comparison, FILE *out);

/* comparison_words.c: what the forms say alike. */
typedef void (*comparison_visit)(const char *sentence, void *context);
/* What was left out or is doubtful, and fails no loop. */
void comparison_each_note(const struct comparison *comparison, comparison_visit visit,
			  void *context);
/* "2 of 40 loops, in 20 reports, fall short of their median, with a tolerance of 10%." */
struct rig_text comparison_summary(const struct comparison *comparison);
/* The host, the loop and the file. */
struct rig_text compared_loop_text(const struct compared_loop *loop);
/* "" if it is not known. */
struct rig_text compared_value_text(double value, enum filed_metric metric);
struct rig_text compared_shortfall_text(const struct comparison *comparison,
					const struct compared_result *result,
					enum filed_metric metric);

#define COMPARED_CASE_COLUMNS 9
extern const char *const compared_case_headings[COMPARED_CASE_COLUMNS + 1];
void compared_case_cells(const struct compared_case *compared,
			 struct rig_text cells[COMPARED_CASE_COLUMNS]);

#endif
