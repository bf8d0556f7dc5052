/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Traffic in a child process. A connection with no answer can block in the kernel for minutes, and
 * a child can be killed there. It also leaves this process with no libfabric state or settings.
 */
#include "traffic/burst.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/cli.h"
#include "base/system.h"
#include "observe/observe.h"

/*
 * libfabric's start grows with the number of devices. After it a connection still gets this long,
 * since resolving a healthy neighbour can take all of verbs' time-out of 2 s, as it does on veth.
 */
#define LEAST_ANSWER_MS 3500
#define MAX_OVERTIME_MS 2000

struct progress {
	_Atomic int64_t deadline_ms;
	atomic_bool has_started;
};

static _Noreturn void run_threads(void *(*run)(void *item), char *items, size_t count, size_t size)
{
	pthread_t *threads = cli_need(calloc(count, sizeof(*threads)));
	size_t started = 0;

	while (started < count &&
	       !pthread_create(&threads[started], NULL, run, items + started * size))
		started++;
	while (started)
		pthread_join(threads[--started], NULL);
	_exit(0);
}

int traffic_run_in_child(void *(*run)(void *item), void *items, size_t count, size_t size,
			 int limit_ms)
{
	struct progress *progress = child_share(sizeof(*progress));
	int64_t deadline_ms = rig_now_ms() + limit_ms;
	pid_t child;
	int ret;

	progress->deadline_ms = deadline_ms + MAX_OVERTIME_MS - LEAST_ANSWER_MS;
	child = child_fork_detached();
	if (!child) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		/* Our provider may not be found, and would refuse the calibration's loops. */
		engine_select_provider("verbs");
		engine_load_provider();
		progress->deadline_ms = MAX(deadline_ms, rig_now_ms() + LEAST_ANSWER_MS);
		progress->has_started = true;
		run_threads(run, items, count, size);
	}
	if (child > 0) {
		child_wait_until(child, &progress->deadline_ms);
		ret = progress->has_started ? 0 : -ETIMEDOUT;
	} else {
		ret = -ECHILD;
	}
	child_unshare(progress, sizeof(*progress));
	return ret;
}
