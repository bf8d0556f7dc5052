/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A judged suite, in each of its forms. */
#ifndef REPORT_SUITE_H
#define REPORT_SUITE_H

#include "qualify/suite.h"
#include "report/proof.h"

#define RESULT_COLUMNS 10

/* text.c; the HTML table has the same columns. */
extern const char *const result_headings[RESULT_COLUMNS + 1];
void result_cells(const struct suite_case *test, struct rig_text cells[RESULT_COLUMNS]);
const char *suite_outcome_word(const struct suite *suite);
/* Calls @visit with each reason for the outcome, those of single cases too. */
void suite_each_reason(const struct suite *suite, void (*visit)(const char *reason, void *context),
		       void *context);
struct rig_text suite_error_rate_text(const struct suite *suite);
void suite_print(const struct suite *suite, FILE *out);

json_t *suite_json(const struct suite *suite);
void suite_write_junit(const struct suite *suite, FILE *out);
void suite_write_html(const struct suite *suite, FILE *out);

/* markup.c: writes @text so that it stays text in XML and HTML, in attributes too. */
void markup_text(FILE *out, const char *text);
/* Writes @before and @after as they are, and @text between them as text. */
void markup_wrap(FILE *out, const char *before, const char *text, const char *after);

/* chart.c: one operation's curves over the sizes, a line for each direction, as inline SVG. */
enum chart_kind { CHART_BANDWIDTH, CHART_LATENCY };
void chart_write(FILE *out, const struct suite_loop *loop, enum operation operation,
		 enum chart_kind kind);

#endif
