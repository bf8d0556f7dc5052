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

static struct named_addr read_destination(const struct snapshot *snap)
{
	struct text text = text_format("%s", destination);
	char *scope = strchr(text.text, '%');
	struct named_addr named = { 0 };

	if (scope) {
		*scope++ = '\0';
		named.scope = link_named(snap, scope)->index;
	}
	if (strcmp(text.text, "localhost") != 0 && !ip_parse(text.text, &named.ip))
		cli_usage_error("--to takes an IPv4 or IPv6 address, or localhost, not \"%s\"",
				destination);
	if (!named.ip.family || ip_is_loopback(&named.ip) || ip_is_any(&named.ip))
		named = (struct named_addr){ .localhost = true };
	return named;
}

static void print_summary(const struct snapshot *snap, const struct paths *trials,
			  const struct findings *findings)
{
	report_print_findings(stdout, findings);
	if (findings_worst(findings) >= EFFECT_FAILS)
		return;
	list_foreach(path, trials->list)
		printf("%s: %s and %s %s\n", cli_paint(stdout, CLI_GREEN, "ok").text,
		       path_end_text(snap, path, 0).text, path_end_text(snap, path, 1).text,
		       snapshot_path ? "pass the static checks" : "connected");
}

static int doctor(char **arguments)
{
	struct findings findings = { 0 };
	struct paths trials = { 0 };
	struct text error;
	struct named_addr to;
	bool may_connect;
	struct snapshot snap;
	int status;

	if (!snapshot_path) {
		snap = observe_or_exit();
	} else if (!snapshot_load(snapshot_path, &snap, &error)) {
		cli_warn("cannot read the snapshot %s: %s", snapshot_path, error.text);
		return CLI_USAGE;
	}
	if (destination)
		to = read_destination(&snap);
	may_connect = !snapshot_path && settle_ports(&snap, &findings);
	if (diagnose_host(&snap, cli.ports, destination ? &to : NULL, &trials, &findings))
		cli_need(NULL);
	if (may_connect && !arp_check_paths(&snap, &trials, &findings))
		trial_connect(&snap, &trials, TRIAL_LIMIT_MS, true, &findings);
	findings_put_up_last(&findings);

	if (!cli.json)
		print_summary(&snap, &trials, &findings);
	status = report_emit(json_pack("{s:o}", "findings", report_findings(&findings)),
			     findings_worst(&findings) >= EFFECT_FAILS ? CLI_FAULT : CLI_HOLDS);
	free(trials.list.items);
	findings_free(&findings);
	snapshot_free(&snap);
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
