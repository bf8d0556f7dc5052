/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "report/report.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/cli.h"
#include "observe/observe.h"

static bool repeats_command(const char *fix)
{
	LIST_OF(const char *) words = { 0 };
	char *const *word = origin_arguments();
	bool repeats;
	char *own;

	*cli_append(words) = "fi_loopnic";
	while (word && *++word)
		if (!text_begins_with(*word, "--json"))
			*cli_append(words) = *word;
	cli_append(words);
	own = cli_need(command_line((char *const *)words.items));
	if (!geteuid() && text_begins_with(fix, "sudo "))
		fix += strlen("sudo ");
	repeats = !strcmp(fix, own);
	free(own);
	free(words.items);
	return repeats;
}

char *report_fix(const struct finding *finding)
{
	char *fix = cli_need(fix_line(finding->fix));

	if (fix_is_in_force(finding->fix) || repeats_command(fix))
		*fix = '\0';
	return fix;
}

static const char *severity(const struct finding *finding)
{
	return finding->effect >= EFFECT_FAILS ? "error" : "warning";
}

json_t *report_findings(const struct findings *findings)
{
	json_t *list = json_array();

	list_foreach(finding, findings->list) {
		char *fix = report_fix(finding);

		json_array_append_new(
			list, json_pack("{s:s, s:s, s:o, s:o}", "id", finding_name(finding->id),
					"severity", severity(finding), "message",
					text_json(finding->message), "fix", text_json(fix)));
		free(fix);
	}
	return list;
}

void report_print_finding(FILE *out, const char *label, const struct finding *finding)
{
	char *fix = report_fix(finding);

	fprintf(out, "%s: %s: %s\n", label, finding_name(finding->id), finding->message);
	if (*fix)
		fprintf(out, "  fix: %s\n", fix);
	free(fix);
}

void report_print_findings_from(FILE *out, const struct findings *findings, size_t first)
{
	for (int errors = 1; errors >= 0; errors--) {
		list_foreach(finding, findings->list) {
			if (finding < findings->list.items + first ||
			    (finding->effect >= EFFECT_FAILS) != errors)
				continue;
			report_print_finding(
				out,
				cli_paint(out, errors ? CLI_RED : CLI_YELLOW, severity(finding))
					.text,
				finding);
		}
	}
}

void report_print_findings(FILE *out, const struct findings *findings)
{
	report_print_findings_from(out, findings, 0);
}
