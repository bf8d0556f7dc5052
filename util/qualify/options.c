/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "qualify/suite.h"

#include <string.h>

#include "base/cli.h"
#include "observe/observe.h"

#define DEFAULT_SIZES "64,4k,64k,256k"

const char *const verify_names[VERIFY_MODES] = { [VERIFY_SAMPLE] = "sample", [VERIFY_ALL] = "all" };

static bool is_word(const char *text, size_t length, const char *word)
{
	return length == strlen(word) && !strncmp(text, word, length);
}

/* "all" stands for the first @in_all of the names. */
static bool choose_words(const char *list, const char *const *names, bool *chosen, size_t count,
			 size_t in_all)
{
	do {
		size_t length = strcspn(list += strspn(list, " "), ",");
		bool known = false;

		for (size_t i = 0; i < count; i++)
			if (is_word(list, length, names[i]) ||
			    (i < in_all && is_word(list, length, "all")))
				known = chosen[i] = true;
		if (!known)
			return false;
		list += length;
	} while (*list++);
	return true;
}

static bool choose_operations(const char *list, bool *chosen)
{
	const char *names[OPERATIONS];

	for (int i = 0; i < OPERATIONS; i++)
		names[i] = operations[i].name;
	return choose_words(list, names, chosen, OPERATIONS, OP_FETCH_ADD);
}

static bool parse_count(const char *text, int64_t most, size_t *count)
{
	int64_t number = rig_number(text, 0);

	*count = (size_t)number;
	return number > 0 && number <= most;
}

static bool parse(struct suite_options *options, enum suite_option option, const char *value)
{
	switch (option) {
	case SUITE_OP:
		return choose_operations(value, options->operation);
	case SUITE_DIRECTION:
		return choose_words(value, direction_names, options->direction, DIRECTIONS,
				    DIRECTIONS);
	case SUITE_QUEUES:
		return parse_count(value, ENGINE_MAX_QUEUES, &options->queues);
	case SUITE_THREADS:
		return parse_count(value, ENGINE_MAX_THREADS, &options->threads);
	case SUITE_VERIFY:
		options->verify =
			strcmp(value, verify_names[VERIFY_ALL]) ? VERIFY_SAMPLE : VERIFY_ALL;
		return !strcmp(value, verify_names[options->verify]);
	case SUITE_MIN_EFFICIENCY:
		return units_parse_percentage(value, &options->min_efficiency);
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
		[SUITE_OP] = "--op takes write, read, send, fetch_add, compare_swap, a list of "
			     "them, or all for the first three",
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
		[SUITE_MIN_EFFICIENCY] =
			"--min-efficiency takes a percentage up to 100, such as 95 or 95%",
		[SUITE_QUEUES] = "--queues takes a whole number from 1 to 1024",
		[SUITE_THREADS] = "--threads takes a whole number from 1 to 256",
		[SUITE_VERIFY] = "--verify takes sample or all",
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
	if (!options->verify)
		options->verify = options->duration > 0 ? VERIFY_ALL : VERIFY_SAMPLE;
	options->sizes_are_default = !options->sizes.count;
	if (options->sizes_are_default)
		suite_set_option(options, SUITE_SIZE, DEFAULT_SIZES);

	if (options->queues && options->threads > options->queues)
		cli_usage_error("--threads %zu needs as many queues, and --queues is %zu",
				options->threads, options->queues);
	if (memchr(options->operation, true, OP_FETCH_ADD * sizeof(bool)))
		return;
	options->sizes = (struct units_sizes){ { ATOMIC_BYTES }, 1 };
	if (suite_bounds_rate(options))
		cli_usage_error(
			"a bound on the rate is for write, read and send, and --op has none");
}
