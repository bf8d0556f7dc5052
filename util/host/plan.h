/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The least change that lets a loop's addresses cross. This does no I/O. */
#ifndef HOST_PLAN_H
#define HOST_PLAN_H

#include "host/change.h"
#include "rig/decide/loop.h"

/* Each change that is planned is also simulated on @rig. */
struct plan {
	struct rig *rig;
	bool steer;
	struct changes changes;
	struct rig_findings *findings;
};

/* These return false, and report why, if there is no such change. */
bool plan_loop(struct plan *plan, const char *ports);
/* Once, after all loops. */
bool plan_finish(struct plan *plan);

#endif
