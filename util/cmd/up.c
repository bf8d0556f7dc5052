/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <stdlib.h>

#include "base/system.h"
#include "cmd/commands.h"
#include "decide/checks.h"
#include "host/work.h"
#include "observe/observe.h"
#include "report/report.h"
#include "traffic/trial.h"

#define TRIAL_LIMIT_MS 15000

static bool dry_run, steer;
static const struct driver *soft;

static bool observe_fully(struct work *work)
{
	int ret;

	if (!work_refresh(work))
		return false;
	ret = observe_details(&work->snap);
	return !ret || !report_unreadable(ret, &work->findings);
}

/* @cabling gets the loops that are verified and saved: each group's ring. */
static bool prepare(struct work *work, const struct groups *groups, struct loop_list *cabling)
{
	struct plan plan = { .snap = &work->snap,
			     .steer = steer,
			     .findings = &work->findings,
			     .find_holders = arp_find_holders };
	bool going = dry_run || observe_fully(work);

	/* A dry run has the details from the start, but not of the devices that it pretends to
	 * make. */
	if (dry_run)
		observe_managers(&work->snap);
	list_foreach(group, groups->list) {
		going = going && plan_group(&plan, group);
		for (size_t i = 0; i < group_ring_size(group); i++)
			*cli_append(cabling->loops) = group_ring_names(group, i);
	}
	going = going && plan_finish(&plan) &&
		work_make_planned(work, plan.changes.list.items, plan.changes.list.count);
	free(plan.changes.list.items);
	return going;
}

static bool verify(struct work *work, const struct loop_list *cabling)
{
	struct findings *findings = &work->findings;
	struct paths paths = { 0 };
	const struct snapshot *snap = &work->snap;
	struct loop loop;

	if (!observe_fully(work))
		return false;
	provider_observe(&work->snap.host);
	check_modules(snap, findings);
	list_foreach(names, cabling->loops) {
		if (!loop_from_text(snap, names_text(names).text, &loop, findings))
			continue;
		check_device(snap, loop.end[0].port, findings);
		check_device(snap, loop.end[1].port, findings);
		if (check_loop_ipoib(snap, loop.end[0].port, loop.end[1].port, EFFECT_WARNS,
				     findings))
			*cli_append(paths.list) =
				(struct path){ { loop.end[0].port, loop.end[1].port } };
		else
			plan_paths(snap, &loop, steer, &paths);
	}
	list_foreach(path, paths.list) {
		if (!path->addr[0])
			continue;
		check_links(snap, path, findings);
		check_path(snap, path, findings);
	}
	if (findings_worst(findings) < EFFECT_FAILS)
		trial_connect(snap, &paths, TRIAL_LIMIT_MS, false, findings);

	list_foreach(path, paths.list)
		if (findings_worst(findings) < EFFECT_FAILS)
			work_remark("Connected: %s and %s", path_end_text(snap, path, 0).text,
				    path_end_text(snap, path, 1).text);
	free(paths.list.items);
	return findings_worst(findings) < EFFECT_FAILS;
}

static json_t *describe_loops(const struct snapshot *snap, const struct loop_list *cabling)
{
	json_t *loops = json_array();
	struct loop loop;

	list_foreach(names, cabling->loops)
		if (loop_from_text(snap, names_text(names).text, &loop, NULL))
			json_array_append_new(loops,
					      json_pack("{s:o, s:o}", "a",
							report_port(snap, loop.end[0].port), "b",
							report_port(snap, loop.end[1].port)));
	return json_pack("{s:o}", "loops", loops);
}

static int up(char **arguments)
{
	struct loop_list cabling = { 0 };
	struct groups groups = { 0 };
	struct work work;
	bool going = begin_work(&work, dry_run), found, is_whole;
	size_t first = work.journal.changes.list.count;
	int status;

	found = going && cabling_find(&work, cli.ports, soft, &groups);
	going = found && groups.list.count && prepare(&work, &groups, &cabling) &&
		(dry_run || verify(&work, &cabling));
	is_whole = found && cabling_is_whole(&work, cli.ports, &groups);
	/* Named ports are saved even if none works, or a reboot would hide a dead one. */
	if (!dry_run && (going || (found && cli.ports))) {
		bool is_probed =
			!cli.ports && (!work.snap.saved_loops.count || journal_is_probed());

		/* A run that failed is about to undo its soft devices, and so their names. */
		if (!going && soft)
			cabling.loops.count = 0;
		saved_loops_merge(&work.snap, &cabling, going, cli.ports);
		if (!journal_set_probed(is_probed, &work.findings) ||
		    !journal_save_loops(&work.snap, &work.findings))
			going = false;
		else if (!going || !is_whole)
			work_remark("All these ports are saved, and test --all expects them to "
				    "work until fi_loopnic down.");
	}
	if (!going && !dry_run && work.journal.changes.list.count > first) {
		work_remark("That did not work. Undoing it:");
		work_undo(&work, first, NULL, NULL);
	}
	if (!going)
		cabling.loops.count = 0;
	else if (is_whole && !json_array_size(work.commands))
		work_remark("Nothing needed changing.");

	/* A fix that runs up again has to ask for all that this run did. */
	list_foreach(finding, work.findings.list)
		fix_add_up_options(finding->fix, soft, steer);
	status = conclude_work(&work, describe_loops(&work.snap, &cabling), going && is_whole);
	free(cabling.loops.items);
	groups_free(&groups);
	return status;
}

static bool parse_soft(const char *text)
{
	soft = soft_driver_named(text);
	return soft;
}

static const struct cli_option options[] = {
	{ "dry-run", NULL, "print the equal commands, and change nothing", .flag = &dry_run },
	{ "steer", NULL, "also route programs that know nothing of libfabric", .flag = &steer },
	{ "soft", "rxe|siw", "first put soft RDMA devices on the cabled netdevs",
	  .parse = parse_soft, .takes = "rxe or siw", .choices = "rxe siw" },
	{ 0 },
};

const struct cli_command up_command = {
	.name = "up",
	.summary = "Prepare the host so that the loop's addresses cross, and save the loop",
	.options = options,
	.notes = "It needs root. \"fi_loopnic down\" undoes it, and so does a reboot.",
	.example = "sudo fi_loopnic up --ports mlx5_0,mlx5_1",
	.run = up,
};
