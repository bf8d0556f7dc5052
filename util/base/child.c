/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "base/system.h"

#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/cli.h"
#include "observe/observe.h"

#define POLL_MS 5

/* closefrom() came with glibc 2.34, and its system call with Linux 5.9. */
static void close_files(void)
{
	DIR *files = opendir("/proc/self/fd");

	for (const struct dirent *entry; files && (entry = readdir(files));) {
		int fd = (int)text_to_number(entry->d_name, 0);

		if (fd > STDERR_FILENO && fd != dirfd(files))
			close(fd);
	}
	if (files)
		closedir(files);
}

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

	close_files();
	null = open("/dev/null", O_RDWR);
	for (int fd = STDIN_FILENO; null >= 0 && fd <= STDERR_FILENO; fd++)
		dup2(null, fd);
	return 0;
}

int child_wait(pid_t child, int limit_ms)
{
	int64_t deadline = clock_now_ms() + limit_ms;
	pid_t ended;
	int status;

	while (!(ended = waitpid(child, &status, WNOHANG)) && clock_now_ms() < deadline)
		clock_sleep_ms(POLL_MS);
	if (!ended)
		kill(child, SIGKILL);
	return ended == child && WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

bool child_run_threads(void (*prepare)(void *items), void *(*run)(void *item), void *items,
		       size_t count, size_t size, int limit_ms)
{
	int64_t deadline = clock_now_ms() + limit_ms;
	pid_t child = child_fork_detached();
	pthread_t *threads;
	size_t started = 0;

	if (child)
		return child > 0 && (!child_wait(child, limit_ms) || clock_now_ms() >= deadline);

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (prepare)
		prepare(items);
	threads = cli_need(calloc(count + 1, sizeof(*threads)));
	while (started < count &&
	       !pthread_create(&threads[started], NULL, run, (char *)items + started * size))
		started++;
	while (started)
		pthread_join(threads[--started], NULL);
	_exit(0);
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
