/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "qualify/options.h"

#include <string.h>

#include "base/cli.h"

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
		size_t whole = strcspn(list += strspn(list, " "), ","), length = whole;
		bool known = false;

		while (length && list[length - 1] == ' ')
			length--;
		for (size_t i = 0; i < count; i++)
			if (is_word(list, length, names[i]) ||
			    (i < in_all && is_word(list, length, "all")))
				known = chosen[i] = true;
		if (!known)
			return false;
		list += whole;
	} while (*list++);
	return true;
}

bool suite_choose_operations(struct suite_options *options, const char *list)
{
	const char *names[OPERATIONS];

	for (int i = 0; i < OPERATIONS; i++)
		names[i] = operations[i].name;
	return choose_words(list, names, options->operation, OPERATIONS, OP_FETCH_ADD);
}

bool suite_choose_directions(struct suite_options *options, const char *list)
{
	return choose_words(list, direction_names, options->direction, DIRECTIONS, DIRECTIONS);
}

bool suite_waive_checks(struct suite_options *options, const char *list)
{
	return choose_words(list, check_ids, options->is_waived, CHECKS, 0) &&
	       !options->is_waived[CHECK_CROSSING] && !options->is_waived[CHECK_PAYLOAD];
}

bool suite_add_label(struct suite_options *options, const char *text)
{
	struct text label = text_format("%s", text);
	char *value = label.text, *key;

	text_clean(label.text);
	key = strsep(&value, "=");
	if (!*key || !value)
		return false;
	options->label_bytes += strlen(text) + strlen(", ");
	if (options->label_bytes > SUITE_LABEL_BYTES)
		cli_usage_error("--label: all labels together may have %d bytes",
				SUITE_LABEL_BYTES);
	if (json_object_get(options->labels, key))
		cli_usage_error("--label: the key \"%s\" is given twice", key);
	if (!options->labels)
		options->labels = json_object();
	json_object_set_new(options->labels, key, json_string(value));
	return true;
}

void suite_complete_options(struct suite_options *options)
{
	if (!memchr(options->operation, true, sizeof(options->operation)))
		suite_choose_operations(options, "all");
	if (!memchr(options->direction, true, sizeof(options->direction)))
		suite_choose_directions(options, "all");
	options->sizes_are_default = !options->sizes.count;
	if (options->sizes_are_default)
		units_parse_sizes(SUITE_DEFAULT_SIZES, &options->sizes);

	if (options->max_ber > 0 && options->verify != VERIFY_ALL)
		cli_usage_error("--max-ber counts checked bits, so it needs --verify all");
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
