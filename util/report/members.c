/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The members of a report's objects, as every form shows them. */
#include "report/report.h"

#include <string.h>

#include "base/cli.h"

static const struct text nothing;

struct text member_number_text(const json_t *object, const char *key, const char *format)
{
	return member_is_number(object, key) ? text_format(format, member_number(object, key))
					     : nothing;
}

struct text member_rate_text(const json_t *object, const char *key)
{
	return member_is_number(object, key) ? units_rate_text(member_number(object, key))
					     : nothing;
}

struct text member_microseconds_text(const json_t *object, const char *key)
{
	return member_is_number(object, key) ? units_time_text(member_number(object, key) / 1e6)
					     : nothing;
}

void phrases_add(struct text *list, const char *format, const char *value)
{
	if (*value)
		text_join(list, ", ", text_format(format, value).text);
}

struct text report_port_text(const json_t *port)
{
	struct text text = text_format("%s", member_text(port, "name"));

	if (*member_text(port, "netdev"))
		text_join(&text, " ", text_format("(%s)", member_text(port, "netdev")).text);
	return text;
}

struct text labels_text(const json_t *object)
{
	struct text text = nothing;
	const json_t *value;
	const char *key;

	json_object_foreach(json_object_get(object, "labels"), key, value)
		text_join(&text, ", ", text_format("%s=%s", key, json_string_value(value)).text);
	return text;
}

enum suite_outcome member_outcome(const json_t *object)
{
	for (enum suite_outcome outcome = 0; outcome < SUITE_OUTCOMES; outcome++)
		if (!strcmp(member_text(object, "outcome"), suite_outcome_names[outcome]))
			return outcome;
	return SUITE_UNDECIDED;
}

struct text outcome_text(const json_t *object, FILE *out)
{
	static const struct {
		const char *word;
		enum cli_colour colour;
	} styles[SUITE_OUTCOMES] = {
		[SUITE_UNDECIDED] = { "CANNOT TELL", CLI_YELLOW },
		[SUITE_PASSED] = { "PASS", CLI_GREEN },
		[SUITE_FAILED] = { "FAIL", CLI_RED },
	};
	enum suite_outcome outcome = member_outcome(object);

	return out ? cli_paint(out, styles[outcome].colour, styles[outcome].word)
		   : text_format("%s", styles[outcome].word);
}

bool result_is_of(const json_t *result, const json_t *loop)
{
	return !strcmp(member_text(result, "loop"), member_text(loop, "name"));
}

struct text result_size_text(const json_t *result)
{
	return units_size_text((uint64_t)member_number(result, "size"));
}

struct text result_case_text(const json_t *result)
{
	return text_format("%s %s %s", member_text(result, "op"), member_text(result, "direction"),
			   result_size_text(result).text);
}
