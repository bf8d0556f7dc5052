/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "base/system.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/cli.h"
#include "observe/observe.h"

#define POLL_MS 5

pid_t child_fork_detached(void)
{
	pid_t child;
	int null;

	/* If our parent left SIGCHLD ignored, the kernel would discard the child's exit status. */
	signal(SIGCHLD, SIG_DFL);
	fflush(NULL);
	child = fork();
	if (child)
		return child;

	closefrom(STDERR_FILENO + 1);
	null = open("/dev/null", O_RDWR);
	for (int fd = STDIN_FILENO; null >= 0 && fd <= STDERR_FILENO; fd++)
		dup2(null, fd);
	return 0;
}

int child_wait_until(pid_t child, const _Atomic int64_t *deadline_ms)
{
	pid_t ended;
	int status;

	while (!(ended = waitpid(child, &status, WNOHANG)) && rig_now_ms() < *deadline_ms)
		rig_sleep_ms(POLL_MS);
	if (!ended)
		kill(child, SIGKILL);
	return ended == child && WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

int child_wait(pid_t child, int limit_ms)
{
	_Atomic int64_t deadline_ms = rig_now_ms() + limit_ms;

	return child_wait_until(child, &deadline_ms);
}

/* One byte more, since mmap() refuses a size of 0. */
void *child_share(size_t size)
{
	void *memory =
		mmap(NULL, size + 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	return cli_need(memory == MAP_FAILED ? NULL : memory);
}

void child_unshare(void *memory, size_t size)
{
	munmap(memory, size + 1);
}
