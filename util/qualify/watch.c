/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "qualify/watch.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/cli.h"
#include "observe/observe.h"

#define TICK_MS 50
/* The traffic stops so long before the deadline, or a quarter of the time if that is less. */
#define WIND_DOWN_S 5

static struct {
	double stop_ms, end_ms;
	atomic_bool *stop;
	atomic_bool has_timed_out;
	int (*answer)(void);
} deadline;

static struct {
	int file, real_stderr;
	void (*at_exit)(const char *messages);
} held;

static void sleep_until(double ms)
{
	while ((double)clock_now_ms() < ms)
		clock_sleep_ms(TICK_MS);
}

static void *keep_deadline(void *unused)
{
	sleep_until(deadline.stop_ms);
	atomic_store(&deadline.has_timed_out, !atomic_load(deadline.stop));
	atomic_store(deadline.stop, true);
	sleep_until(deadline.end_ms);
	_exit(deadline.answer());
}

void watch_deadline(double seconds, atomic_bool *stop, int (*answer)(void))
{
	pthread_t thread;
	int error;

	deadline.end_ms = (double)clock_now_ms() + 1000 * seconds;
	deadline.stop_ms = deadline.end_ms - 1000 * MIN(seconds / 4, WIND_DOWN_S);
	deadline.stop = stop;
	deadline.answer = answer;
	error = pthread_create(&thread, NULL, keep_deadline, NULL);
	if (error) {
		cli_warn("--timeout: no thread could be started: %s", strerror(error));
		exit(CLI_CANNOT_TELL);
	}
	pthread_detach(thread);
}

bool watch_has_timed_out(void)
{
	return atomic_load(&deadline.has_timed_out);
}

static void release_messages(int status, void *unused)
{
	struct text said = { "" };

	dup2(held.real_stderr, STDERR_FILENO);
	if (pread(held.file, said.text, sizeof(said.text) - 1, 0) < 0)
		said = text_format("%s\n", strerror(errno));
	if (status == CLI_USAGE) {
		fputs(said.text, stderr);
		return;
	}
	for (char *at = said.text; (at = strchr(at, '\n'));)
		*at = ' ';
	held.at_exit(said.text);
}

void watch_hold_messages(void (*at_exit)(const char *messages))
{
	held.at_exit = at_exit;
	held.file = memfd_create("messages", MFD_CLOEXEC);
	held.real_stderr = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
	if (held.file >= 0 && held.real_stderr >= 0 && !on_exit(release_messages, NULL))
		dup2(held.file, STDERR_FILENO);
}
