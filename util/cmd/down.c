/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <stdlib.h>
#include <string.h>

#include "cmd/commands.h"
#include "decide/loop.h"
#include "host/work.h"

static bool dry_run;

/* The netdevs of one loop, by value, since the snapshot is read again after each change. */
struct selection {
	LIST_OF(int) links;
};

static bool select_loop(struct work *work, struct selection *selection)
{
	struct snapshot *snap = &work->snap;
	struct loop loop;
	struct loop_end end;
	size_t kept = 0;

	if (!loop_from_text(snap, cli.ports, &loop, &work->findings))
		return false;
	list_foreach(link, snap->links)
		if (group_place(snap, cli.ports, port_of_link(snap, link->index)) >= 0)
			*cli_append(selection->links) = link->index;

	list_foreach(names, snap->saved_loops) {
		bool touched = false;

		for (int side = 0; side < 2; side++)
			touched |= find_end(snap, names->name[side], &end) &&
				   group_place(snap, cli.ports, end.port) >= 0;
		if (!touched)
			snap->saved_loops.items[kept++] = *names;
	}
	snap->saved_loops.count = kept;
	return true;
}

static bool is_selected(const struct change *change, const void *context)
{
	const struct selection *selection = context;

	list_foreach(link, selection->links)
		if (*link == change->link)
			return true;
	/* Undoing a move only clears up after one that was cut short, so it suits any loop. */
	return !cli.ports || change->kind == CHANGE_LOCAL_RULE;
}

static bool undo(struct work *work)
{
	struct selection selection = { 0 };
	bool complete;

	if (dry_run && !journal_read(&work->journal, &work->findings))
		return false;
	if (!cli.ports)
		work->snap.saved_loops.count = 0;
	else if (!select_loop(work, &selection))
		return false;

	complete = dry_run || journal_save_loops(&work->snap, &work->findings);
	if (!work->journal.changes.list.count)
		work_remark("Nothing to undo.");
	complete &= work_undo(work, 0, is_selected, &selection);
	free(selection.links.items);
	return complete;
}

static int down(char **arguments)
{
	struct work work;
	bool complete = begin_work(&work, dry_run) && undo(&work);

	return conclude_work(&work, json_object(), complete);
}

static const struct cli_option options[] = {
	{ "dry-run", NULL, "print the equal commands, and change nothing", .flag = &dry_run },
	{ 0 },
};

const struct cli_command down_command = {
	.name = "down",
	.summary = "Undo what up changed, for all loops or for the one named",
	.options = options,
	.notes = "It needs root. What someone else has changed since is left, and reported.",
	.example = "sudo fi_loopnic down",
	.ignores_ports_setting = true,
	.run = down,
};
