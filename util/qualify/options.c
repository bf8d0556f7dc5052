/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "qualify/options.h"

#include <string.h>

#include "base/cli.h"
#include "rig/observe/observe.h"

#define DEFAULT_SIZES "64,4k,64k,256k"

static bool choose_words(const char *list, const char *const *names, bool *chosen, size_t count)
{
	do {
		size_t length = strcspn(list, ",");
		bool all = length == strlen("all") && !strncmp(list, "all", length), known = false;

		for (size_t i = 0; i < count; i++)
			if (all || (length == strlen(names[i]) && !strncmp(list, names[i], length)))
				known = chosen[i] = true;
		if (!known)
			return false;
		list += length;
	} while (*list++);
	return true;
}

static bool parse(struct suite_options *options, enum suite_option option, const char *value)
{
	switch (option) {
	case SUITE_OP:
		return choose_words(value, operation_names, options->operation, OPERATIONS);
	case SUITE_DIRECTION:
		return choose_words(value, direction_names, options->direction, DIRECTIONS);
	case SUITE_SIZE:
		return units_parse_sizes(value, &options->sizes);
	case SUITE_DURATION:
		return units_parse_time(value, 1, &options->duration);
	case SUITE_MIN_BANDWIDTH:
		return units_parse_rate(value, &options->min_bandwidth,
					&options->bandwidth_is_percentage);
	case SUITE_MAX_LATENCY:
		return units_parse_time(value, 0, &options->max_latency);
	default:
		options->max_errors = (uint64_t)rig_number(value, -1);
		return rig_number(value, -1) >= 0;
	}
}

void suite_set_option(struct suite_options *options, enum suite_option option, const char *value)
{
	static const char *const forms[SUITE_OPTIONS] = {
		[SUITE_OP] = "--op takes write, read, send, a list of them, or all",
		[SUITE_DIRECTION] =
			"--direction takes a_to_b, b_to_a, both, a list of them, or all",
		[SUITE_SIZE] =
			"--size takes up to 64 sizes from 1 byte to 1GiB, such as 4096, 4k, 4K "
			"or 1MiB, in a list (64,4k) or a range that doubles (4k-1MiB)",
		[SUITE_DURATION] = "--duration takes a time such as 30, 30s, 10m or 2h",
		[SUITE_MIN_BANDWIDTH] =
			"--min-bandwidth takes a rate such as 90G, 90Gb/s or 11GB/s, or "
			"a percentage of the link's speed such as 90%",
		[SUITE_MAX_LATENCY] =
			"--max-latency takes a time with its unit, such as 800ns, 5us or 2ms",
		[SUITE_MAX_ERRORS] = "--max-errors takes a whole number such as 0 or 10",
	};

	if (!parse(options, option, value))
		cli_usage_error("%s, not \"%s\"", forms[option], value);
}

void suite_complete_options(struct suite_options *options)
{
	if (!memchr(options->operation, true, sizeof(options->operation)))
		suite_set_option(options, SUITE_OP, "all");
	if (!memchr(options->direction, true, sizeof(options->direction)))
		suite_set_option(options, SUITE_DIRECTION, "all");
	if (!options->sizes.count)
		suite_set_option(options, SUITE_SIZE, DEFAULT_SIZES);
}
