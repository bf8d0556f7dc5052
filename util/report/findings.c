/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "report/report.h"

#include <stdlib.h>

#include "base/cli.h"

static const char *severity(const struct rig_finding *finding)
{
	return finding->effect >= RIG_FAILS ? "error" : "warning";
}

json_t *report_findings(const struct rig_findings *findings)
{
	json_t *list = json_array();

	rig_foreach(finding, findings->list) {
		char *fix = cli_need(rig_fix_line(finding->fix));

		json_array_append_new(
			list, json_pack("{s:s, s:s, s:o, s:o}", "id", rig_finding_name(finding->id),
					"severity", severity(finding), "message",
					text_json(finding->message), "fix", text_json(fix)));
		free(fix);
	}
	return list;
}

void report_print_finding(FILE *out, const char *label, const struct rig_finding *finding)
{
	char *fix = cli_need(rig_fix_line(finding->fix));

	fprintf(out, "%s: %s: %s\n  fix: %s\n", label, rig_finding_name(finding->id),
		finding->message, fix);
	free(fix);
}

void report_print_findings_from(FILE *out, const struct rig_findings *findings, size_t first)
{
	for (int errors = 1; errors >= 0; errors--) {
		rig_foreach(finding, findings->list) {
			if (finding < findings->list.items + first ||
			    (finding->effect >= RIG_FAILS) != errors)
				continue;
			report_print_finding(
				out,
				cli_paint(out, errors ? CLI_RED : CLI_YELLOW, severity(finding))
					.text,
				finding);
		}
	}
}

void report_print_findings(FILE *out, const struct rig_findings *findings)
{
	report_print_findings_from(out, findings, 0);
}
