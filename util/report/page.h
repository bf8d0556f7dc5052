/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* HTML pages that need nothing else: no script, font or image. */
#ifndef REPORT_PAGE_H
#define REPORT_PAGE_H

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

#include "model/base.h"

/* Users' text in XML and HTML. */

/* Writes @text so that it stays text, in attributes too. */
void markup_text(FILE *out, const char *text);
/* Writes @before and @after as they are, and @text between them as text. */
void markup_wrap(FILE *out, const char *before, const char *text, const char *after);

/* page_test.c: from the whole JSON report of `test`. */
void page_write_test(const json_t *report, FILE *out);

/* page_matrix.c */
void page_write_matrix(FILE *out, const json_t *report);

/* page_plots.c: the plots of one of the report's loops. */
void page_plot_sizes(FILE *out, const json_t *report, const json_t *loop);
void page_plot_timeline(FILE *out, const json_t *loop);

/* page.c: what all pages share. Every text is written as text. */
void page_begin(FILE *out, const json_t *report, const char *title);
void page_end(FILE *out);
/* The outcome of a report, or of one of its loops. */
void page_badge(FILE *out, const json_t *object);

/* Lines over two axes, as inline SVG. */

struct plot_axis {
	double low, high, step;
	struct text (*label)(double value);
};

struct plot {
	FILE *out;
	int width, height;
	struct plot_axis x, y;
};

struct plot_point {
	double x, y;
};

struct plot_line {
	LIST_OF(struct plot_point) points;
};

/* From 0 to a little past @most, in a few round steps of at least 1. */
struct plot_axis plot_axis_to(double most, struct text (*label)(double value));

void plot_begin(const struct plot *plot, const char *title);
/* Draws @line in the page's @style, and empties it. Where points are few, each shows its values. */
void plot_draw(const struct plot *plot, const char *style, struct plot_line *line);
void plot_end(const struct plot *plot);

#endif
