/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The options of `test` that shape the suite. */
#ifndef QUALIFY_OPTIONS_H
#define QUALIFY_OPTIONS_H

#include <jansson.h>

#include "model/units.h"
#include "qualify/checks.h"
#include "traffic/burst.h"

/* --max-latency bounds this percentile. */
#define BOUNDED_PERCENTILE 99

enum verify { VERIFY_ALL, VERIFY_SAMPLE, VERIFY_MODES };

extern const char *const verify_names[VERIFY_MODES];

#define SUITE_NO_CLASS SIZE_MAX

/* A number that was not given is 0. */
struct suite_options {
	bool operation[OPERATIONS], direction[DIRECTIONS];
	struct units_sizes sizes;
	bool sizes_are_default, all_pairs;
	size_t queues, threads;
	struct traffic_class class; /* SUITE_NO_CLASS until it has been chosen */
	enum verify verify;
	double duration; /* seconds */
	double min_bandwidth, min_efficiency, max_latency, max_ber;
	bool bandwidth_is_percentage;
	uint64_t max_errors;
	bool is_waived[CHECKS];
	json_t *labels; /* or NULL */
	size_t label_bytes;
};

static inline size_t suite_largest_size(const struct suite_options *options)
{
	return options->sizes.size[options->sizes.count - 1];
}

static inline bool suite_burns_in(const struct suite_options *options)
{
	return options->duration > 0 || options->max_ber > 0;
}

static inline bool suite_bounds_rate(const struct suite_options *options)
{
	return options->min_bandwidth > 0 || options->min_efficiency > 0;
}

/* `bounds` is listed only if there are some. */
static inline bool suite_has_check(const struct suite_options *options, enum check_id id)
{
	return id != CHECK_BOUNDS || suite_bounds_rate(options) || options->max_latency > 0 ||
	       options->max_ber > 0;
}

#define SUITE_DEFAULT_SIZES "64,4k,64k,256k"
/* They name a report, and must fit on a line. */
#define SUITE_LABEL_BYTES 300

/* These add the names in @list, which commas divide. They return false if one is unknown. */
bool suite_choose_operations(struct suite_options *options, const char *list);
bool suite_choose_directions(struct suite_options *options, const char *list);
bool suite_waive_checks(struct suite_options *options, const char *list);
/* Takes KEY=VALUE. A key that is given twice, or too much text, ends the program. */
bool suite_add_label(struct suite_options *options, const char *text);
/* Gives the defaults to what was not set. Options that conflict end the program. */
void suite_complete_options(struct suite_options *options);

#endif
