/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A loop's results over the sizes of message, and over the time of a burn-in. */
#include <math.h>
#include <string.h>

#include "base/cli.h"
#include "model/units.h"
#include "report/page.h"
#include "report/report.h"

enum { NARROW = 350, WIDE = 1060, HEIGHT = 200, LOW = 130 };
#define MOST_SIZE_STEPS 4
#define MOST_TIME_STEPS 10
/* A ceiling far above the rates would flatten them. */
#define MOST_CEILING_OVER_RATE 3

static const char *const directions[] = { "a_to_b", "b_to_a", "both" };

struct curves {
	const json_t *report, *loop;
	/* A result's height, or NAN. */
	double (*value_of)(const json_t *result);
	struct plot plot;
	bool has_ceiling;
};

static void add_point(struct plot_line *line, double x, double y)
{
	if (isfinite(x) && isfinite(y))
		*cli_append(line->points) = (struct plot_point){ x, y };
}

static void write_key(FILE *out, const char *style, const char *meaning)
{
	fprintf(out, "<b class=\"%s\">&#9679; %s</b> &ensp;", style, meaning);
}

static double rate_of(const json_t *result)
{
	return member_number(result, "payload_bps");
}

static double log_latency_of(const json_t *result)
{
	double us = member_number(json_object_get(result, "latency_us"), "p50");

	return us > 0 ? log10(us) - 6 : NAN;
}

static struct text log_time_label(double value)
{
	return units_time_text(pow(10, value));
}

static double log_size_of(const json_t *result)
{
	return log2(member_number(result, "size"));
}

static struct text log_size_label(double value)
{
	return units_size_text((uint64_t)llround(exp2(value)));
}

static bool is_of(const struct curves *curves, const json_t *result, const char *operation)
{
	return result_is_of(result, curves->loop) &&
	       (!operation || !strcmp(member_text(result, "op"), operation));
}

/* Both are NAN if no result has a value. */
static void find_range(const struct curves *curves, const char *operation,
		       double (*value_of)(const json_t *result), double *least, double *most)
{
	*least = *most = NAN;
	member_foreach(result, curves->report, "results") {
		if (is_of(curves, result, operation)) {
			*least = fmin(*least, value_of(result));
			*most = fmax(*most, value_of(result));
		}
	}
}

static struct plot_axis size_axis(const struct curves *curves, const char *operation)
{
	struct plot_axis axis = { .label = log_size_label };

	find_range(curves, operation, log_size_of, &axis.low, &axis.high);
	if (axis.low < axis.high) {
		axis.low = floor(axis.low);
		axis.high = ceil(axis.high);
	}
	axis.step = fmax(1, ceil((axis.high - axis.low) / MOST_SIZE_STEPS));
	return axis;
}

static void plot_operation(struct curves *curves, const char *operation)
{
	struct plot_line line = { 0 }, ceiling = { 0 };

	curves->plot.x = size_axis(curves, operation);
	plot_begin(&curves->plot, operation);
	for (size_t i = 0; i < ARRAY_SIZE(directions); i++) {
		bool wants_ceiling = curves->has_ceiling && !ceiling.points.count;
		double ways = strcmp(directions[i], "both") ? 1 : 2;

		member_foreach(result, curves->report, "results") {
			if (!is_of(curves, result, operation) ||
			    strcmp(member_text(result, "direction"), directions[i]) != 0)
				continue;
			add_point(&line, log_size_of(result), curves->value_of(result));
			if (wants_ceiling && member_is_number(result, "ceiling_bps"))
				add_point(&ceiling, log_size_of(result),
					  member_number(result, "ceiling_bps") / ways);
		}
		plot_draw(&curves->plot, directions[i], &line);
	}
	plot_draw(&curves->plot, "ceiling", &ceiling);
	plot_end(&curves->plot);
}

static void plot_operations(struct curves *curves, const char *title)
{
	json_t *done = json_object();
	FILE *out = curves->plot.out;

	fprintf(out, "<h3>%s</h3>\n<p>", title);
	write_key(out, "a_to_b", "a to b");
	write_key(out, "b_to_a", "b to a");
	write_key(out, "both", "both at once");
	if (curves->has_ceiling)
		write_key(out, "ceiling", "ceiling of one way");
	fputs("</p>\n", out);
	member_foreach(result, curves->report, "results") {
		const char *operation = member_text(result, "op");

		if (is_of(curves, result, NULL) && !json_object_get(done, operation)) {
			json_object_set_new(done, operation, json_true());
			plot_operation(curves, operation);
		}
	}
	json_decref(done);
}

/* 0 if it is not known, or too far above @most to be drawn. */
static double ceiling_to_draw(const json_t *loop, double most)
{
	double ceiling = member_number(loop, "ceiling_bps");

	return ceiling <= MOST_CEILING_OVER_RATE * most ? ceiling : 0;
}

/* The operations share a scale, so that they can be compared. */
void page_plot_sizes(FILE *out, const json_t *report, const json_t *loop)
{
	struct curves curves = { report, loop, rate_of, { out, NARROW, HEIGHT } };
	double least, most;

	/* A curve needs two sizes, and the table of results has the figures. */
	find_range(&curves, NULL, log_size_of, &least, &most);
	if (least == most)
		return;
	find_range(&curves, NULL, rate_of, &least, &most);
	if (most > 0) {
		curves.has_ceiling = ceiling_to_draw(loop, most) > 0;
		curves.plot.y =
			plot_axis_to(fmax(most, ceiling_to_draw(loop, most)), units_rate_text);
		plot_operations(&curves, "Payload rate");
	}
	find_range(&curves, NULL, log_latency_of, &least, &most);
	if (!isnan(most)) {
		curves.value_of = log_latency_of;
		curves.has_ceiling = false;
		curves.plot.y =
			(struct plot_axis){ floor(least), floor(most) + 1, 1, log_time_label };
		plot_operations(&curves, "Median latency, from posting to completion");
	}
}

static struct text clock_label(double seconds)
{
	long whole = lround(seconds);

	return whole < 60
		       ? text_format("%.3g s", seconds)
		       : text_format("%ld:%02ld:%02ld", whole / 3600, whole / 60 % 60, whole % 60);
}

static struct text count_label(double count)
{
	return text_format(count < 1e7 ? "%.0f" : "%.2g", count);
}

static struct plot_axis time_axis(double seconds)
{
	static const double steps[] = { 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600 };
	struct plot_axis axis = { 0, seconds, steps[0], clock_label };

	for (size_t i = 1; seconds / axis.step > MOST_TIME_STEPS; i++)
		axis.step = i < ARRAY_SIZE(steps) ? steps[i] : 2 * axis.step;
	return axis;
}

static double most_of(const json_t *loop, const char *key)
{
	double most = 0;

	member_foreach(point, loop, "timeline")
		most = fmax(most, member_number(point, key));
	return most;
}

static void draw_over_time(const struct plot *plot, const json_t *loop, const char *key,
			   const char *style)
{
	struct plot_line line = { 0 };

	member_foreach(point, loop, "timeline")
		if (member_is_number(point, key))
			add_point(&line, member_number(point, "seconds"),
				  member_number(point, key));
	plot_draw(plot, style, &line);
}

void page_plot_timeline(FILE *out, const json_t *loop)
{
	double most = most_of(loop, "payload_bps"), ceiling = ceiling_to_draw(loop, most);
	struct plot plot = { out, WIDE, HEIGHT, time_axis(most_of(loop, "seconds")),
			     plot_axis_to(fmax(most, ceiling), units_rate_text) };
	struct plot_line level = { 0 };

	if (!json_array_size(json_object_get(loop, "timeline")))
		return;
	fputs("<h3>Burn-in</h3>\n<p>", out);
	write_key(out, "mean", "mean rate");
	write_key(out, "least", "least rate");
	if (ceiling > 0) {
		write_key(out, "ceiling", "ceiling");
		add_point(&level, 0, ceiling);
		add_point(&level, plot.x.high, ceiling);
	}
	write_key(out, "errors", "errors");
	write_key(out, "retries", "retries");
	fputs("</p>\n", out);

	plot_begin(&plot, "Payload rate over time, one way, at the largest size");
	plot_draw(&plot, "ceiling", &level);
	draw_over_time(&plot, loop, "least_bps", "least");
	draw_over_time(&plot, loop, "payload_bps", "mean");
	plot_end(&plot);

	plot.height = LOW;
	plot.y = plot_axis_to(fmax(most_of(loop, "errors"), most_of(loop, "retries")), count_label);
	plot_begin(&plot, "Errors and retries so far");
	draw_over_time(&plot, loop, "retries", "retries");
	draw_over_time(&plot, loop, "errors", "errors");
	plot_end(&plot);
}
