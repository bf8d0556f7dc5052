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
static bool lock_port(const struct rig_port *port, const atomic_bool *stop, int64_t deadline_ms)
{
	int fd = open(
		rig_format("/sys/class/infiniband/%s/ports/%d", port->device, port->number).text,
		O_RDONLY | O_CLOEXEC);

	for (int tries = 0; fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK;
	     tries++) {
		if (!tries)
			cli_warn("waiting for another test, which uses %s", port->name);
		if (atomic_load(stop) || rig_now_ms() >= deadline_ms)
			return false;
		rig_sleep_ms(RETRY_MS);
	}
	return true;
}

static int by_name(const void *a, const void *b)
{
	return strcmp((*(const struct rig_port *const *)a)->name,
		      (*(const struct rig_port *const *)b)->name);
}

void suite_wait_for_turn(struct suite *suite, const char *named, int64_t deadline_ms)
{
	RIG_LIST(const struct rig_port *) ports = { 0 };
	struct rig rig;

	/* The caller reads the host again, and reports a failure. */
	if (rig_observe(&rig))
		return;
	rig_foreach(port, rig.ports)
		if (!named || rig_group_place(&rig, named, port) >= 0)
			*cli_append(ports) = port;
	/* All tests lock in the same order, so that no two wait for each other. */
	if (ports.count)
		qsort(ports.items, ports.count, sizeof(*ports.items), by_name);
	rig_foreach(port, ports)
		if (!*suite->why_stopped.text && !lock_port(*port, &suite->stop, deadline_ms))
			suite->why_stopped = rig_format(
				"Nothing was run, since another test was still using %s.",
				(*port)->name);
	free(ports.items);
	rig_free(&rig);
}
