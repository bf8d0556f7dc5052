/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * One snapshot serves a connection's getinfo, endpoint and connect. It is taken again once the
 * kernel announces a change to links, addresses, routes, rules or neighbours, which is all that
 * can turn a crossing into a loop. What it does not announce is at most MAX_AGE_MS out of date.
 */
#include "loopnic.h"
#include "rig/observe/clock.h"
#include "rig/observe/observe.h"

#define MAX_AGE_MS 1000

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct rig snapshot;
static int monitor = -1;
static int64_t taken_ms;
static int holder_cancel_state;

/* A thread that was cancelled with the lock would hang every later call, and every fork. */
static void take_lock(void)
{
	int state;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
	pthread_mutex_lock(&lock);
	holder_cancel_state = state;
}

void loopnic_release_rig(void)
{
	int state = holder_cancel_state;

	pthread_mutex_unlock(&lock);
	pthread_setcancelstate(state, NULL);
}

void loopnic_forget_rig(void)
{
	rig_monitor_close(&monitor);
	rig_free(&snapshot);
}

/* A child that shared the socket could close it, and then be given its number for another. */
static void restart_in_child(void)
{
	loopnic_forget_rig();
	loopnic_release_rig();
}

static void prepare_for_forks(void)
{
	pthread_atfork(take_lock, loopnic_release_rig, restart_in_child);
}

int loopnic_hold_rig(const struct rig **rig, bool *is_fresh)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	int ret;

	pthread_once(&once, prepare_for_forks);
	take_lock();
	*rig = &snapshot;
	*is_fresh = !rig_monitor_is_quiet(monitor) || rig_now_ms() - taken_ms > MAX_AGE_MS;
	if (!*is_fresh)
		return 0;

	/* The monitor comes first, so that no change falls between the two. */
	loopnic_forget_rig();
	monitor = rig_monitor_open();
	ret = rig_observe(&snapshot);
	snapshot.environment = *loopnic_environment();
	taken_ms = rig_now_ms();
	if (ret) {
		loopnic_forget_rig();
		loopnic_release_rig();
	}
	return ret;
}
