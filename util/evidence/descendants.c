/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "evidence/descendants.h"

#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/cli.h"
#include "rig/observe/observe.h"

#define MAX_ANCESTORS 256

static RIG_LIST(pid_t) children;
static bool adopts_orphans;

/*
 * A shell that execs this program leaves it the shell's other jobs as children. Their orphans could
 * not be told from the command's, so then none is adopted.
 */
void descendants_begin(void)
{
	siginfo_t info;

	adopts_orphans = waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) &&
			 !prctl(PR_SET_CHILD_SUBREAPER, 1);
}

void descendants_add(pid_t child)
{
	*cli_append(children) = child;
}

static int parent_of(int pid)
{
	struct rig_text status = rig_read_line("/proc/%d/stat", pid);
	/* "PID (NAME) STATE PARENT", where the name may hold anything. */
	const char *name_end = strrchr(status.text, ')');

	return name_end && strlen(name_end) > 4 ? (int)strtol(name_end + 4, NULL, 10) : 0;
}

static bool is_thread_of(int pid, pid_t process)
{
	return !access(rig_format("/proc/%d/task/%d", process, pid).text, F_OK);
}

static bool was_added(int pid)
{
	rig_foreach(child, children)
		if (is_thread_of(pid, *child))
			return true;
	return false;
}

bool descendants_include(int pid)
{
	if (is_thread_of(pid, getpid()))
		return true;
	for (int i = 0; i < MAX_ANCESTORS && pid > 1; i++) {
		int parent = parent_of(pid);

		if (parent == getpid())
			return adopts_orphans || was_added(pid);
		pid = parent;
	}
	return false;
}
