/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* HTML pages that need nothing else: no script, font or image. */
#ifndef REPORT_PAGE_H
#define REPORT_PAGE_H

#include <jansson.h>
#include <stdbool.h>

#include "report/markup.h"

/* page_test.c: from the whole JSON report of `test`. */
void page_write_test(const json_t *report, FILE *out);

/* page_plots.c: the plots of one of the report's loops. */
void page_plot_sizes(FILE *out, const json_t *report, const json_t *loop);
void page_plot_timeline(FILE *out, const json_t *loop);

/* page.c: what all pages share. Every text is written as text. */
void page_begin(FILE *out, bool passed, const char *title);
void page_end(FILE *out);
void page_badge(FILE *out, bool passed);
/* @headings ends with NULL. One that begins with '>' is that of a column of numbers. */
void page_begin_table(FILE *out, const char *const *headings);
void page_begin_row(FILE *out, bool failed);
/* An empty text shows as a dash. */
void page_cell(FILE *out, const char *text);
void page_number(FILE *out, const char *text);
void page_end_row(FILE *out);
void page_end_table(FILE *out);

#endif
