/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The result of `test` in one line, for a scheduler to give as its reason. */
#include <string.h>

#include "base/cli.h"
#include "report/report.h"

static bool has_health(const json_t *port, enum health health)
{
	return !strcmp(member_text(port, "health"), health_names[health]);
}

/* The first of @object's checks with that result, or NULL. */
static const json_t *find_check(const json_t *object, enum check_result result)
{
	member_foreach(check, object, "checks")
		if (!strcmp(member_text(check, "result"), check_result_names[result]))
			return check;
	return NULL;
}

static size_t name_ports(struct text *line, const json_t *report, enum health health)
{
	struct text names = { "" };
	size_t count = 0;

	member_foreach(port, report, "ports")
		if (has_health(port, health)) {
			text_join(&names, ", ", member_text(port, "name"));
			count++;
		}
	if (count)
		text_join(line, " ",
			  text_format("%s %s %s.", names.text, count > 1 ? "are" : "is",
				      health_names[health])
				  .text);
	return count;
}

/* The first reason is added even if it must be cut, and any other only if it fits. */
static void add_reason(struct text *line, size_t *count, const char *name, const char *reason)
{
	struct text text = text_format("%s", name);

	text_join(&text, ": ", reason);
	if (!(*count)++ || strlen(line->text) + strlen(text.text) < SUITE_LINE_BYTES)
		text_join(line, " ", text.text);
}

/* The names come first, so that a cut takes only reasons. False if nothing has failed. */
static bool explain_failure(struct text *line, const json_t *report)
{
	size_t named = name_ports(line, report, HEALTH_BAD), reasons = 0;

	named += name_ports(line, report, HEALTH_SUSPECT);
	member_foreach(port, report, "ports")
		if (has_health(port, HEALTH_BAD) || find_check(port, CHECK_FAIL))
			add_reason(line, &reasons, named > 1 ? member_text(port, "name") : "",
				   port_reason(port));
	if (reasons)
		return true;
	member_foreach(loop, report, "loops")
		if (find_check(loop, CHECK_FAIL))
			add_reason(line, &reasons, member_text(loop, "name"),
				   member_text(find_check(loop, CHECK_FAIL), "reason"));
	return reasons;
}

static void add_waivers(struct text *waived, const json_t *report, const char *key)
{
	member_foreach(check, json_array_get(json_object_get(report, key), 0), "checks")
		if (!strcmp(member_text(check, "result"), check_result_names[CHECK_WAIVED]))
			text_join(waived, ", ", member_text(check, "id"));
}

static void explain_pass(struct text *line, const json_t *report)
{
	struct text waived = { "" };

	add_waivers(&waived, report, "ports");
	add_waivers(&waived, report, "loops");
	text_join(line, " ",
		  text_format("%zu ports are good.%s%s%s",
			      json_array_size(json_object_get(report, "ports")),
			      *waived.text ? " Waived: " : "", waived.text, *waived.text ? "." : "")
			  .text);
}

void suite_print_line(const json_t *report, FILE *out)
{
	struct text line = text_format("%s:", outcome_text(report, NULL).text);
	const json_t *first = json_array_get(json_object_get(report, "reasons"), 0);
	enum suite_outcome outcome = member_outcome(report);

	if (outcome == SUITE_PASSED)
		explain_pass(&line, report);
	else if ((outcome != SUITE_FAILED || !explain_failure(&line, report)) && first)
		text_join(&line, " ", json_string_value(first));
	/* It is cut between words, since half a name or half a list of ports would mislead. */
	if (strlen(line.text) > SUITE_LINE_BYTES)
		memcpy(memrchr(line.text, ' ', SUITE_LINE_BYTES - strlen("...")), " ...",
		       sizeof(" ..."));
	text_clean(line.text);
	fprintf(out, "%s\n", line.text);
}
