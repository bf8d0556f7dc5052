/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Lines over two axes, as inline SVG. */
#ifndef REPORT_PLOT_H
#define REPORT_PLOT_H

#include <stdio.h>

#include "rig/model/base.h"

struct plot_axis {
	double low, high, step;
	struct rig_text (*label)(double value);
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
	RIG_LIST(struct plot_point) points;
};

/* From 0 to a little past @most, in a few round steps of at least 1. */
struct plot_axis plot_axis_to(double most, struct rig_text (*label)(double value));

void plot_begin(const struct plot *plot, const char *title);
/* Draws @line in the page's @style, and empties it. Where points are few, each shows its values. */
void plot_draw(const struct plot *plot, const char *style, struct plot_line *line);
void plot_end(const struct plot *plot);

#endif
