/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <math.h>

#include "report/suite.h"

enum { WIDTH = 340, HEIGHT = 220, LEFT = 72, RIGHT = 316, TOP = 30, BOTTOM = 190 };
#define MOST_SIZE_LABELS 5

struct chart {
	FILE *out;
	const struct suite_loop *loop;
	enum operation operation;
	enum chart_kind kind;
	const struct units_sizes *sizes;
	double low, high, step; /* of the vertical axis: rates, or powers of ten of seconds */
};

static bool has_value(const struct chart *chart, const struct suite_case *test)
{
	return chart->kind == CHART_BANDWIDTH ? test->operations : test->latency.count;
}

static double value_of(const struct chart *chart, const struct suite_case *test)
{
	return chart->kind == CHART_BANDWIDTH ? case_payload_rate(test)
					      : log10(fmax(case_latency(test, 50), 1e-9));
}

static struct rig_text value_text(const struct chart *chart, double value)
{
	return chart->kind == CHART_BANDWIDTH ? units_rate_text(value)
					      : units_time_text(pow(10, value));
}

/* Over all operations, so that the charts of one row can be compared. */
static bool choose_scale(struct chart *chart)
{
	double least = INFINITY, most = -INFINITY;

	rig_foreach(test, chart->loop->cases) {
		if (has_value(chart, test)) {
			least = fmin(least, value_of(chart, test));
			most = fmax(most, value_of(chart, test));
		}
	}
	if (least > most)
		return false;

	chart->step = 1;
	chart->low = chart->kind == CHART_LATENCY ? floor(least) : 0;
	if (chart->kind == CHART_BANDWIDTH) {
		chart->step = pow(10, floor(log10(most / 2)));
		chart->step *= most / chart->step > 10 ? 5 : most / chart->step > 5 ? 2 : 1;
	}
	chart->high = (floor(most / chart->step) + 1) * chart->step;
	return true;
}

static double x_of(const struct chart *chart, size_t size)
{
	double first = log2((double)chart->sizes->size[0]);
	double span = log2((double)chart->sizes->size[chart->sizes->count - 1]) - first;

	return LEFT + (RIGHT - LEFT) * (span > 0 ? (log2((double)size) - first) / span : 0.5);
}

static double y_of(const struct chart *chart, double value)
{
	return BOTTOM - (BOTTOM - TOP) * (value - chart->low) / (chart->high - chart->low);
}

static void write_axes(const struct chart *chart)
{
	long lines = lround((chart->high - chart->low) / chart->step);
	double labelled_x = -INFINITY;

	for (long line = 0; line <= lines; line++) {
		double value = chart->low + (double)line * chart->step, y = y_of(chart, value);

		fprintf(chart->out,
			"<path class=\"grid\" d=\"M%d %.1fH%d\"/>"
			"<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%s</text>\n",
			LEFT, y, RIGHT, LEFT - 8, y + 4, value_text(chart, value).text);
	}
	for (size_t i = 0; i < chart->sizes->count; i++) {
		double x = x_of(chart, chart->sizes->size[i]);

		if (x - labelled_x < (double)(RIGHT - LEFT) / MOST_SIZE_LABELS)
			continue;
		labelled_x = x;
		fprintf(chart->out, "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%s</text>\n",
			x, BOTTOM + 18, units_size_text(chart->sizes->size[i]).text);
	}
}

static bool is_on_line(const struct chart *chart, const struct suite_case *test,
		       enum direction direction)
{
	return test->operation == chart->operation && test->direction == direction &&
	       has_value(chart, test);
}

static void write_line(const struct chart *chart, enum direction direction)
{
	fprintf(chart->out, "<g class=\"%s\"><polyline points=\"", direction_names[direction]);
	rig_foreach(test, chart->loop->cases)
		if (is_on_line(chart, test, direction))
			fprintf(chart->out, "%.1f,%.1f ", x_of(chart, test->size),
				y_of(chart, value_of(chart, test)));
	fputs("\"/>", chart->out);
	rig_foreach(test, chart->loop->cases)
		if (is_on_line(chart, test, direction))
			fprintf(chart->out,
				"<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3\"><title>%s: "
				"%s</title></circle>",
				x_of(chart, test->size), y_of(chart, value_of(chart, test)),
				case_name(test).text,
				value_text(chart, value_of(chart, test)).text);
	fputs("</g>\n", chart->out);
}

void chart_write(FILE *out, const struct suite_loop *loop, enum operation operation,
		 enum chart_kind kind)
{
	struct chart chart = { out, loop, operation, kind, .sizes = &loop->suite->options.sizes };

	if (!choose_scale(&chart))
		return;
	fprintf(out,
		"<svg viewBox=\"0 0 %d %d\" role=\"img\"><text class=\"title\" x=\"%d\" "
		"y=\"16\">%s</text>\n",
		WIDTH, HEIGHT, LEFT, operation_names[operation]);
	write_axes(&chart);
	for (int direction = 0; direction < DIRECTIONS; direction++)
		write_line(&chart, direction);
	fputs("</svg>\n", out);
}
