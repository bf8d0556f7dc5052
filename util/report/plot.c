/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "report/page.h"

#include <math.h>
#include <stdlib.h>

enum { LEFT = 72, RIGHT = 24, TOP = 28, BOTTOM = 26 }; /* the margins */
#define MOST_DOTS 32

struct plot_axis plot_axis_to(double most, struct text (*label)(double value))
{
	double step = pow(10, floor(log10(fmax(most / 2, 1))));

	step *= most / step > 10 ? 5 : most / step > 5 ? 2 : 1;
	return (struct plot_axis){ 0, (floor(most / step) + 1) * step, step, label };
}

static double share(const struct plot_axis *axis, double value)
{
	return axis->high > axis->low ? (value - axis->low) / (axis->high - axis->low) : 0.5;
}

static double x_of(const struct plot *plot, double value)
{
	return LEFT + (plot->width - LEFT - RIGHT) * share(&plot->x, value);
}

static double y_of(const struct plot *plot, double value)
{
	return TOP + (plot->height - TOP - BOTTOM) * (1 - share(&plot->y, value));
}

static int steps_of(const struct plot_axis *axis)
{
	return (int)floor((axis->high - axis->low) / axis->step + 1e-9);
}

void plot_begin(const struct plot *plot, const char *title)
{
	fprintf(plot->out, "<svg width=\"%d\" viewBox=\"0 0 %d %d\" role=\"img\"", plot->width,
		plot->width, plot->height);
	markup_wrap(plot->out, " aria-label=\"", title, "\">");
	fprintf(plot->out, "<text class=\"title\" x=\"%d\" y=\"16\">", LEFT);
	markup_wrap(plot->out, "", title, "</text>\n");

	for (int step = 0; step <= steps_of(&plot->y); step++) {
		double value = plot->y.low + step * plot->y.step, y = y_of(plot, value);

		fprintf(plot->out,
			"<path class=\"grid\" d=\"M%d %.1fH%d\"/>"
			"<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%s</text>\n",
			LEFT, y, plot->width - RIGHT, LEFT - 8, y + 4, plot->y.label(value).text);
	}
	for (int step = 0; step <= steps_of(&plot->x); step++) {
		double value = plot->x.low + step * plot->x.step;

		fprintf(plot->out, "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%s</text>\n",
			x_of(plot, value), plot->height - BOTTOM + 18, plot->x.label(value).text);
	}
}

void plot_draw(const struct plot *plot, const char *style, struct plot_line *line)
{
	if (!line->points.count)
		return;
	fprintf(plot->out, "<g class=\"%s\"><polyline points=\"", style);
	list_foreach(point, line->points)
		fprintf(plot->out, "%.1f,%.1f ", x_of(plot, point->x), y_of(plot, point->y));
	fputs("\"/>", plot->out);
	list_foreach(point, line->points)
		if (line->points.count <= MOST_DOTS)
			fprintf(plot->out,
				"<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3\"><title>%s, %s: "
				"%s</title></circle>",
				x_of(plot, point->x), y_of(plot, point->y), style,
				plot->x.label(point->x).text, plot->y.label(point->y).text);
	fputs("</g>\n", plot->out);
	free(line->points.items);
	*line = (struct plot_line){ 0 };
}

void plot_end(const struct plot *plot)
{
	fputs("</svg>\n", plot->out);
}
