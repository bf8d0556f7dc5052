/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "cmd/commands.h"

#include <stdlib.h>

#include "base/system.h"
#include "decide/loop.h"
#include "observe/observe.h"
#include "report/report.h"

struct snapshot observe_or_exit(void)
{
	struct findings findings = { 0 };
	struct snapshot snap;
	int ret = observe_snapshot(&snap);

	if (!ret)
		ret = observe_details(&snap);
	if (!ret) {
		provider_observe(&snap.host);
		return snap;
	}
	report_unreadable(ret, &findings);
	report_print_findings(stderr, &findings);
	exit(report_emit(json_pack("{s:o}", "findings", report_findings(&findings)),
			 CLI_CANNOT_TELL));
}

static bool is_ambiguous(const struct snapshot *snap)
{
	struct findings findings = { 0 };
	struct loop loop;
	bool ambiguous = !loop_implied(snap, NULL, &loop, &findings) && findings.list.count &&
			 findings.list.items->id == FINDING_AMBIGUOUS_LOOP;

	findings_free(&findings);
	return ambiguous;
}

bool settle_ports(const struct snapshot *snap, struct findings *findings)
{
	static const struct groups none;
	static struct groups found;
	struct probe probe = { 0 };
	struct loop loop;

	if (cli.ports || snap->saved_loops.count)
		return true;
	if (loop_implied(snap, NULL, &loop, NULL))
		return !findings || !check_loop_is_free(snap, &loop, findings);
	if (!is_ambiguous(snap))
		return true;

	probe_ports_not_spared(snap, &none, &probe);
	found = groups_probed(snap, &probe, &none);
	if (found.list.count == 1)
		cli.ports = found.list.items->ports;
	probe_free(&probe);
	return true;
}

bool begin_work(struct work *work, bool dry_run)
{
	if (!work_begin(work, dry_run))
		return false;
	work->snap = observe_or_exit();
	return true;
}

int conclude_work(struct work *work, json_t *members, bool succeeded)
{
	report_print_findings(stderr, &work->findings);
	json_object_set_new(members, "dry_run", json_boolean(work->dry_run));
	json_object_set(members, "changes", work->commands);
	json_object_set_new(members, "findings", report_findings(&work->findings));
	work_end(work);
	return report_emit(members, succeeded ? CLI_HOLDS : CLI_FAULT);
}
