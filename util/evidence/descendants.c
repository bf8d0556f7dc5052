/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "evidence/descendants.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/cli.h"
#include "observe/observe.h"

#define MAX_ANCESTORS 256
#define KILL_LIMIT_MS 3000
#define KILL_PAUSE_MS 10

struct pids {
	LIST_OF(pid_t) list;
};

/* A shell that execs this program leaves it the shell's other jobs as children. */
static struct pids added, inherited;

/* Negative if the process has gone. */
static int parent_of(int pid)
{
	struct text status = read_line("/proc/%d/stat", pid);
	/* "PID (NAME) STATE PARENT", where the name may hold anything. */
	const char *name_end = strrchr(status.text, ')');

	return name_end && strlen(name_end) > 4 ? (int)strtol(name_end + 4, NULL, 10) : -1;
}

static bool has_children(void)
{
	siginfo_t info;

	return !waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT);
}

static bool keep_if_child(int pid, void *unused)
{
	if (parent_of(pid) == getpid())
		*cli_append(inherited.list) = pid;
	return false;
}

void descendants_begin(void)
{
	added.list.count = inherited.list.count = 0;
	if (has_children())
		find_process(keep_if_child, NULL);
	prctl(PR_SET_CHILD_SUBREAPER, 1);
}

void descendants_add(pid_t child)
{
	*cli_append(added.list) = child;
}

static bool is_thread_of(int thread, pid_t process)
{
	return thread == process ||
	       !access(text_format("/proc/%d/task/%d", process, thread).text, F_OK);
}

static bool is_among(int thread, const struct pids *processes)
{
	list_foreach(process, processes->list)
		if (is_thread_of(thread, *process))
			return true;
	return false;
}

static enum owner owner_of_child(int thread)
{
	if (is_among(thread, &added))
		return OWNER_COMMAND;
	if (is_among(thread, &inherited) || !added.list.count)
		return OWNER_OTHER;
	/* An orphan does not say whose it was. */
	return inherited.list.count ? OWNER_UNKNOWN : OWNER_COMMAND;
}

enum owner descendants_owner_of(int thread)
{
	if (is_thread_of(thread, getpid()))
		return OWNER_COMMAND;
	for (int i = 0; i < MAX_ANCESTORS && thread > 0; i++) {
		int parent = parent_of(thread);

		if (parent == getpid())
			return owner_of_child(thread);
		if (!parent || parent == 1)
			return OWNER_OTHER;
		thread = parent;
	}
	return OWNER_UNKNOWN;
}

/* A command can clear its environment, but not leave its run's supervisor, which has our name. */
bool descendants_is_inside_run(void)
{
	struct process self = process_of(getpid());
	int ancestor = getppid();

	for (int i = 0; i < MAX_ANCESTORS && ancestor > 0; i++, ancestor = parent_of(ancestor))
		if (!strcmp(process_of(ancestor).name, self.name))
			return true;
	return getenv(RECORDS_VARIABLE);
}

static bool is_survivor(int pid, void *unused)
{
	return parent_of(pid) == getpid() && !is_among(pid, &inherited);
}

struct process descendants_survivor(void)
{
	struct process survivor = { 0 };

	if (!has_children())
		return survivor;
	survivor = find_process(is_survivor, NULL);
	/* /proc can hide another user's processes, such as those under sudo. */
	if (!survivor.pid && !inherited.list.count)
		survivor.pid = VALUE_UNKNOWN;
	return survivor;
}

static bool kill_if_own(int pid, void *has_killed)
{
	if (pid != getpid() && descendants_owner_of(pid) == OWNER_COMMAND && !kill(pid, SIGKILL))
		*(bool *)has_killed = true;
	return false;
}

/* In rounds, since they can fork meanwhile. */
void descendants_kill(void)
{
	int64_t deadline = clock_now_ms() + KILL_LIMIT_MS;
	bool has_killed = true;

	while (has_killed && clock_now_ms() < deadline) {
		has_killed = false;
		find_process(kill_if_own, &has_killed);
		clock_sleep_ms(KILL_PAUSE_MS);
		while (waitpid(-1, NULL, WNOHANG) > 0)
			continue;
	}
}
