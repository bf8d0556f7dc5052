/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "cmd/commands.h"
#include "decide/loop.h"
#include "report/report.h"
#include "store/files.h"

static int snapshot(char **arguments)
{
	struct findings findings = { 0 };
	struct loop loop;
	struct snapshot snap;
	int status = CLI_HOLDS;

	cli.json = true;
	snap = observe_or_exit();
	/* A named loop replaces the saved ones, so that the file says what was meant. */
	if (cli.ports && loop_from_text(&snap, cli.ports, &loop, &findings)) {
		struct groups named = groups_known(&snap, cli.ports);

		snap.saved_loops.count = 0;
		for (size_t i = 0; i < group_ring_size(named.list.items); i++)
			*cli_append(snap.saved_loops) = group_ring_names(named.list.items, i);
		groups_free(&named);
	} else if (cli.ports) {
		report_print_findings(stderr, &findings);
		status = CLI_FAULT;
	}

	status = report_emit(snapshot_write(&snap), status);
	findings_free(&findings);
	snapshot_free(&snap);
	return status;
}

const struct cli_command snapshot_command = {
	.name = "snapshot",
	.summary = "Write the host's state as JSON, for a bug report or for doctor --from",
	.notes = "The snapshot holds this host's addresses, routes and neighbours.",
	.example = "fi_loopnic snapshot > snapshot.json",
	.run = snapshot,
};
