/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "base/system.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "model/base.h"
#include "observe/observe.h"

#define POLL_MS 5

pid_t child_fork_detached(int kept)
{
	pid_t child;
	int null;

	/* If our parent left SIGCHLD ignored, the kernel would discard the child's exit status. */
	signal(SIGCHLD, SIG_DFL);
	fflush(NULL);
	child = fork();
	if (child)
		return child;

	if (kept >= 0)
		dup2(kept, CHILD_KEPT_FD);
	closefrom(CHILD_KEPT_FD + (kept >= 0));
	null = open("/dev/null", O_RDWR);
	for (int fd = STDIN_FILENO; null >= 0 && fd <= STDERR_FILENO; fd++)
		dup2(null, fd);
	return 0;
}

int child_wait(pid_t child, int limit_ms)
{
	int64_t deadline = rig_now_ms() + limit_ms;
	pid_t ended;
	int status;

	while (!(ended = waitpid(child, &status, WNOHANG)) && rig_now_ms() < deadline)
		rig_sleep_ms(POLL_MS);
	if (!ended)
		kill(child, SIGKILL);
	return ended == child && WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}
