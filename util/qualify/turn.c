/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Two tests on one port would spoil each other's counts, so they take turns. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>

#include "base/cli.h"
#include "decide/loop.h"
#include "observe/observe.h"
#include "qualify/suite.h"

#define RETRY_MS 100

/*
 * Every user can open a port's folder in sysfs, and the kernel drops the lock when the process
 * ends. So the folder stays open. A port that has vanished needs no lock.
 */
static bool lock_port(const struct port *port, const atomic_bool *stop, int64_t deadline_ms)
{
	int fd = open(
		text_format("/sys/class/infiniband/%s/ports/%d", port->device, port->number).text,
		O_RDONLY | O_CLOEXEC);

	for (int tries = 0; fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK;
	     tries++) {
		if (!tries)
			cli_warn("waiting for another test, which uses %s", port->name);
		if (atomic_load(stop) || clock_now_ms() >= deadline_ms)
			return false;
		clock_sleep_ms(RETRY_MS);
	}
	return true;
}

static int by_name(const void *a, const void *b)
{
	return strcmp(((const struct port *)a)->name, ((const struct port *)b)->name);
}

void suite_wait_for_turn(struct suite *suite, const char *named, int64_t deadline_ms)
{
	struct snapshot snap;

	/* The caller reads the host again, and reports a failure. */
	if (observe_snapshot(&snap))
		return;
	/* All tests lock in the same order, so that no two wait for each other. */
	if (snap.ports.count)
		qsort(snap.ports.items, snap.ports.count, sizeof(*snap.ports.items), by_name);
	list_foreach(port, snap.ports) {
		if (named && group_place(&snap, named, port) < 0)
			continue;
		if (!lock_port(port, &suite->stop, deadline_ms)) {
			suite->why_stopped = text_format(
				"Nothing was run, since another test was still using %s.",
				port->name);
			break;
		}
	}
	snapshot_free(&snap);
}
