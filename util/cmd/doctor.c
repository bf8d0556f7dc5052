/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <stdlib.h>
#include <string.h>

#include "cmd/commands.h"
#include "decide/choice.h"
#include "report/report.h"
#include "store/files.h"
#include "traffic/trial.h"

/* With start-up and the static checks, this keeps doctor within ten seconds. */
#define TRIAL_LIMIT_MS 7000

static const char *destination, *snapshot_path;

static struct rig_named read_destination(const struct rig *rig)
{
	struct rig_text text = rig_format("%s", destination);
	char *scope = strchr(text.text, '%');
	struct rig_named named = { 0 };

	if (scope) {
		*scope++ = '\0';
		named.scope = rig_link_named(rig, scope)->index;
	}
	if (strcmp(text.text, "localhost") != 0 && !rig_ip_parse(text.text, &named.ip))
		cli_usage_error("--to takes an IPv4 or IPv6 address, or localhost, not \"%s\"",
				destination);
	if (!named.ip.family || rig_ip_is_loopback(&named.ip) || rig_ip_is_any(&named.ip))
		named = (struct rig_named){ .localhost = true };
	return named;
}

static void print_summary(const struct rig *rig, const struct rig_paths *trials,
			  const struct rig_findings *findings)
{
	report_print_findings(stdout, findings);
	if (rig_worst(findings) >= RIG_FAILS)
		return;
	rig_foreach(path, trials->list)
		printf("%s: %s and %s %s\n", cli_paint(stdout, CLI_GREEN, "ok").text,
		       rig_path_end_text(rig, path, 0).text, rig_path_end_text(rig, path, 1).text,
		       snapshot_path ? "pass the static checks" : "connected");
}

static int doctor(char **arguments)
{
	struct rig_findings findings = { 0 };
	struct rig_paths trials = { 0 };
	struct rig_text error;
	struct rig_named to;
	bool may_connect;
	struct rig rig;
	int status;

	if (!snapshot_path) {
		rig = observe_or_exit();
	} else if (!snapshot_load(snapshot_path, &rig, &error)) {
		cli_warn("cannot read the snapshot %s: %s", snapshot_path, error.text);
		return CLI_USAGE;
	}
	if (destination)
		to = read_destination(&rig);
	may_connect = !snapshot_path && settle_ports(&rig, &findings);
	if (rig_diagnose(&rig, cli.ports, destination ? &to : NULL, &trials, &findings))
		cli_need(NULL);
	if (may_connect && !arp_check_paths(&rig, &trials, &findings))
		trial_connect(&rig, &trials, TRIAL_LIMIT_MS, true, &findings);
	rig_findings_put_up_last(&findings);

	if (!cli.json)
		print_summary(&rig, &trials, &findings);
	status = report_emit(json_pack("{s:o}", "findings", report_findings(&findings)),
			     rig_worst(&findings) >= RIG_FAILS ? CLI_FAULT : CLI_HOLDS);
	free(trials.list.items);
	rig_findings_free(&findings);
	rig_free(&rig);
	return status;
}

static const struct cli_option options[] = {
	{ "to", "ADDR", "check the way to this one destination", .text = &destination },
	{ "from", "FILE", "check a snapshot, and not this host (- is standard input)",
	  .text = &snapshot_path },
	{ 0 },
};

const struct cli_command doctor_command = {
	.name = "doctor",
	.summary = "Name every reason that traffic would not cross, with its fix",
	.options = options,
	.notes = "It changes nothing, and needs no root.",
	.example = "fi_loopnic doctor --to 192.168.1.100",
	.run = doctor,
};
