/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "host/work.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/cli.h"
#include "decide/loop.h"
#include "host/change.h"
#include "observe/observe.h"

bool work_begin(struct work *work, bool dry_run)
{
	*work = (struct work){ .commands = json_array(), .dry_run = dry_run };
	/* A reader that has gone must not end the work half-way. */
	signal(SIGPIPE, SIG_IGN);
	return dry_run || journal_open(&work->journal, &work->findings);
}

bool work_refresh(struct work *work)
{
	struct rig fresh;
	int ret;

	if (work->dry_run)
		return true;
	ret = rig_observe(&fresh);
	if (ret) {
		rig_report_unreadable(ret, &work->findings);
		return false;
	}
	rig_free(&work->rig);
	work->rig = fresh;
	return true;
}

void work_remark(const char *format, ...)
{
	va_list args;

	fputs("# ", cli_text());
	va_start(args, format);
	vfprintf(cli_text(), format, args);
	va_end(args);
	fputc('\n', cli_text());
}

static void show(struct work *work, const struct change *change, bool undo)
{
	char *command = change_line(change, undo);

	if (change->kind == CHANGE_LOCAL_RULE && !undo)
		work_remark(
			"This is host-wide: \"lookup local\" moves behind the loop's rules, and "
			"stays ahead of all others.");
	fprintf(cli_text(), "%s\n", command);
	json_array_append_new(work->commands, text_json(command));
	free(command);
}

static bool report_failure(struct work *work, const struct change *change, bool undo, int error)
{
	char *command = change_line(change, undo);

	if (undo && error == -EBUSY)
		rig_report(&work->findings, RIG_CHANGE_FAILED, rig_fix_sudo("fi_loopnic down"),
			   "%s is in use, and stays. End the programs that have it open (rdma "
			   "resource show ctx), and try again.",
			   change->name);
	else
		rig_report(&work->findings, RIG_CHANGE_FAILED, rig_fix_sudo("dmesg | tail"),
			   "\"%s\" failed: %s.%s", command, strerror(-error),
			   change->kind == CHANGE_SOFT_DEVICE && !undo
				   ? " This kernel may lack that driver."
				   : "");
	free(command);
	return false;
}

bool work_make_planned(struct work *work, const struct change *change)
{
	int ret;

	*cli_append(work->journal.changes.list) = *change;
	if (!work->dry_run && !journal_save(&work->journal, &work->findings)) {
		work->journal.changes.list.count--;
		return false;
	}
	show(work, change, false);
	ret = work->dry_run ? 0 : apply_change(change);
	if (ret == -EEXIST) {
		/* It is someone else's, and must not be undone. */
		work->journal.changes.list.count--;
		journal_save(&work->journal, &work->findings);
	}
	return !ret || report_failure(work, change, false, ret);
}

bool work_make(struct work *work, const struct change *change)
{
	if (!work_make_planned(work, change))
		return false;
	if (work->dry_run)
		change_simulate(&work->rig, change, false);
	return work_refresh(work);
}

bool work_undo(struct work *work, size_t entry)
{
	struct change *items = work->journal.changes.list.items, change = items[entry];
	enum change_state state;
	char *made;
	int ret = 0;

	if (!work_refresh(work))
		return false;
	state = change_state(&work->rig, &change);
	made = change_line(&change, false);
	if (state == CHANGE_IN_PLACE) {
		show(work, &change, true);
		if (work->dry_run)
			change_simulate(&work->rig, &change, true);
		else
			ret = apply_undo(&work->rig, &change);
	} else if (state == CHANGE_OVERTAKEN) {
		struct rig_fix *fix = change_command(&change, true);

		fix->as_root = true;
		rig_report(
			&work->findings, RIG_LEFT_ALONE, fix,
			"Someone else has made a change here since \"%s\", so it is left as it is.",
			made);
	} else if (change.kind != CHANGE_LOCAL_RULE) {
		work_remark("Not in place, so not undone: %s", made);
	}
	free(made);
	if (ret)
		return report_failure(work, &change, true, ret);

	memmove(&items[entry], &items[entry + 1],
		(--work->journal.changes.list.count - entry) * sizeof(change));
	return work->dry_run || journal_save(&work->journal, &work->findings);
}

bool work_undo_from(struct work *work, size_t first)
{
	bool complete = true;

	for (size_t entry = work->journal.changes.list.count; entry-- > first;)
		complete &= work_undo(work, entry);
	return complete;
}

void work_end(struct work *work)
{
	journal_close(&work->journal);
	json_decref(work->commands);
	rig_findings_free(&work->findings);
	rig_free(&work->rig);
}
