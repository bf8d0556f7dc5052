/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * One snapshot serves a connection's getinfo, endpoint and connect. It is taken again once the
 * kernel announces a change to links, addresses, routes, rules or neighbours, which is all that
 * can turn a crossing into a loop. What it does not announce is at most MAX_AGE_MS out of date.
 */
#include "observe/observe.h"
#include "place/lock.h"
#include "place/place.h"

#define MAX_AGE_MS 1000
/* Duplicate address detection takes up to two seconds with the kernel's defaults. */
#define TENTATIVE_WAIT_MS 3000
#define TENTATIVE_POLL_MS 100

DEFINE_FORK_SAFE_LOCK(restart_in_child)

static struct snapshot snapshot;
static struct netlink_monitor monitor;
static int64_t taken_ms;
static bool has_gids;

void forget_snapshot(void)
{
	monitor_close(&monitor);
	snapshot_free(&snapshot);
}

/* A child may move to another network namespace, of which this monitor would say nothing. */
static void restart_in_child(void)
{
	forget_snapshot();
	release_lock();
}

static int take_snapshot(const struct placement *placing)
{
	int ret;

	/* The monitor comes first, so that no change falls between the two. */
	forget_snapshot();
	monitor_open(&monitor);
	has_gids = false;
	ret = observe_snapshot(&snapshot) ?: observe_default_gids(&snapshot);
	if (!ret && placing->complete)
		placing->complete(&snapshot);
	taken_ms = clock_now_ms();
	return ret;
}

/* Returns 0 with the lock taken, or -errno. */
static int hold_snapshot(const struct placement *placing, bool *is_fresh)
{
	int ret;

	take_lock();
	*is_fresh = !monitor_is_quiet(&monitor) || clock_now_ms() - taken_ms > MAX_AGE_MS;
	ret = *is_fresh ? take_snapshot(placing) : 0;
	if (!ret && placing->needs_gids && !has_gids) {
		ret = observe_gids(&snapshot);
		has_gids = true;
	}
	if (ret) {
		forget_snapshot();
		release_lock();
	}
	return ret;
}

int place_endpoint(const struct placement *placing)
{
	int64_t deadline = clock_now_ms() + TENTATIVE_WAIT_MS;
	struct findings findings = { 0 };
	enum effect effect;

	for (;;) {
		bool is_fresh, is_tentative = false;
		int ret = hold_snapshot(placing, &is_fresh);

		if (ret) {
			report_unreadable(ret, &findings);
			say_findings(&findings);
			return ret;
		}
		effect = placing->decide(&snapshot, placing->context, &is_tentative, &findings);
		/* A fault is reported only from a fresh snapshot. */
		if (effect <= EFFECT_WARNS ||
		    (is_fresh && (!is_tentative || clock_now_ms() >= deadline)))
			break;
		findings_free(&findings);
		forget_snapshot();
		release_lock();
		if (is_fresh)
			clock_sleep_ms(TENTATIVE_POLL_MS);
	}
	release_lock();
	say_findings(&findings);
	return (int)effect;
}
