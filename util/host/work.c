/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "host/work.h"

#include <errno.h>
#include <fcntl.h>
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
	struct snapshot fresh;
	int ret;

	if (work->dry_run)
		return true;
	ret = observe_snapshot(&fresh);
	if (ret) {
		report_unreadable(ret, &work->findings);
		return false;
	}
	snapshot_free(&work->snap);
	work->snap = fresh;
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

/* The kernel's log from now on, which only root can read; or -1. */
static int open_kernel_log(void)
{
	int fd = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	if (fd >= 0)
		lseek(fd, 0, SEEK_END);
	return fd;
}

/* Each read gives one entry: its numbers, a semicolon, and its line. */
static struct text read_kernel_log(int fd)
{
	struct text lines = { "" };
	char entry[8192];

	for (ssize_t length; (length = read(fd, entry, sizeof(entry) - 1)) > 0;) {
		entry[length] = '\0';
		entry[strcspn(entry, "\n")] = '\0';
		if (strchr(entry, ';'))
			text_join(&lines, "; ", strchr(entry, ';') + 1);
	}
	return lines;
}

static bool report_failure(struct work *work, const struct change *change, bool undo, int error,
			   const char *log)
{
	char *command = change_line(change, undo);

	if (undo && error == -EBUSY)
		add_finding(&work->findings, FINDING_CHANGE_FAILED, fix_sudo("fi_loopnic down"),
			    "%s is in use, and stays. End the programs that have it open (rdma "
			    "resource show ctx), and try again.",
			    change->name);
	else
		add_finding(&work->findings, FINDING_CHANGE_FAILED, NULL, "\"%s\" failed: %s.%s%s",
			    command, strerror(-error), *log ? " The kernel said: " : "", log);
	free(command);
	return false;
}

static bool save(struct work *work)
{
	return work->dry_run || journal_save(&work->journal, &work->findings);
}

static int make(struct work *work, const struct change *change)
{
	int log, ret;

	show(work, change, false);
	if (work->dry_run)
		return 0;
	log = open_kernel_log();
	ret = apply_change(change);
	if (ret)
		report_failure(work, change, false, ret, read_kernel_log(log).text);
	if (log >= 0)
		close(log);
	return ret;
}

/* All go into the journal at once. If a kill stops the work, down skips those that were not made.
 */
bool work_make_planned(struct work *work, const struct change *changes, size_t count)
{
	size_t *entries = &work->journal.changes.list.count, first = *entries;

	for (size_t i = 0; i < count; i++)
		*cli_append(work->journal.changes.list) = changes[i];
	if (count && !save(work)) {
		*entries = first;
		return false;
	}
	for (size_t i = 0; i < count; i++) {
		int ret = make(work, &changes[i]);

		if (!ret)
			continue;
		/* What exists already is someone else's, and must not be undone. */
		*entries = first + i + (ret != -EEXIST);
		save(work);
		return false;
	}
	return true;
}

bool work_make(struct work *work, const struct change *change)
{
	if (!work_make_planned(work, change, 1))
		return false;
	if (work->dry_run)
		change_simulate(&work->snap, change, false);
	return work_refresh(work);
}

/* Undoing these has effects that only the kernel knows. */
static bool has_side_effects(const struct change *change)
{
	return change->kind == CHANGE_LINK_UP || change->kind == CHANGE_SOFT_DEVICE ||
	       change->kind == CHANGE_ADDRESS;
}

static bool undo_entry(struct work *work, size_t entry)
{
	struct change *items = work->journal.changes.list.items, change = items[entry];
	enum change_state state;
	char *made;
	int ret = 0;

	state = change_state(&work->snap, &change);
	made = change_line(&change, false);
	if (state == CHANGE_IN_PLACE) {
		show(work, &change, true);
		ret = work->dry_run ? 0 : apply_undo(&work->snap, &change);
		if (!ret)
			change_simulate(&work->snap, &change, true);
	} else if (state == CHANGE_OVERTAKEN) {
		struct fix *fix = change_command(&change, true);

		fix->as_root = true;
		add_finding(
			&work->findings, FINDING_LEFT_ALONE, fix,
			"Someone else has made a change here since \"%s\", so it is left as it is.",
			made);
	} else if (change.kind != CHANGE_LOCAL_RULE) {
		work_remark("Not in place, so not undone: %s", made);
	}
	free(made);
	if (ret)
		return report_failure(work, &change, true, ret, "");

	memmove(&items[entry], &items[entry + 1],
		(--work->journal.changes.list.count - entry) * sizeof(change));
	return !has_side_effects(&change) || (save(work) && work_refresh(work));
}

bool work_undo(struct work *work, size_t first,
	       bool (*is_chosen)(const struct change *change, const void *context),
	       const void *context)
{
	const struct changes *changes = &work->journal.changes;
	bool complete = true;

	if (changes->list.count <= first)
		return true;
	if (!work_refresh(work))
		return false;
	for (size_t entry = changes->list.count; entry-- > first;)
		if (!is_chosen || is_chosen(&changes->list.items[entry], context))
			complete &= undo_entry(work, entry);
	return save(work) && complete;
}

void work_end(struct work *work)
{
	journal_close(&work->journal);
	json_decref(work->commands);
	findings_free(&work->findings);
	snapshot_free(&work->snap);
}
