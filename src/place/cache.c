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

static struct rig snapshot;
static struct rig_monitor monitor;
static int64_t taken_ms;
static bool has_gids;

void rig_forget_snapshot(void)
{
	rig_monitor_close(&monitor);
	rig_free(&snapshot);
}

/* A child may move to another network namespace, of which this monitor would say nothing. */
static void restart_in_child(void)
{
	rig_forget_snapshot();
	release_lock();
}

static int take_snapshot(const struct rig_placing *placing)
{
	int ret;

	/* The monitor comes first, so that no change falls between the two. */
	rig_forget_snapshot();
	rig_monitor_open(&monitor);
	has_gids = false;
	ret = rig_observe(&snapshot) ?: rig_observe_default_gids(&snapshot);
	if (!ret && placing->complete)
		placing->complete(&snapshot);
	taken_ms = rig_now_ms();
	return ret;
}

/* Returns 0 with the lock taken, or -errno. */
static int hold_snapshot(const struct rig_placing *placing, bool *is_fresh)
{
	int ret;

	take_lock();
	*is_fresh = !rig_monitor_is_quiet(&monitor) || rig_now_ms() - taken_ms > MAX_AGE_MS;
	ret = *is_fresh ? take_snapshot(placing) : 0;
	if (!ret && placing->needs_gids && !has_gids) {
		ret = rig_observe_gids(&snapshot);
		has_gids = true;
	}
	if (ret) {
		rig_forget_snapshot();
		release_lock();
	}
	return ret;
}

int rig_place(const struct rig_placing *placing)
{
	int64_t deadline = rig_now_ms() + TENTATIVE_WAIT_MS;
	struct rig_findings findings = { 0 };
	enum rig_effect effect;

	for (;;) {
		bool is_fresh, is_tentative = false;
		int ret = hold_snapshot(placing, &is_fresh);

		if (ret) {
			rig_report_unreadable(ret, &findings);
			rig_say(&findings);
			return ret;
		}
		effect = placing->decide(&snapshot, placing->context, &is_tentative, &findings);
		/* A fault is reported only from a fresh snapshot. */
		if (effect <= RIG_WARNS ||
		    (is_fresh && (!is_tentative || rig_now_ms() >= deadline)))
			break;
		rig_findings_free(&findings);
		rig_forget_snapshot();
		release_lock();
		if (is_fresh)
			rig_sleep_ms(TENTATIVE_POLL_MS);
	}
	release_lock();
	rig_say(&findings);
	return (int)effect;
}
