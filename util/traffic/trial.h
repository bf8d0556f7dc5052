/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Real connections, to confirm what the static checks expect. */
#ifndef TRAFFIC_TRIAL_H
#define TRAFFIC_TRIAL_H

#include "rig/decide/diagnose.h"

/* Connects over each path and moves a little data, and reports those that fail. */
void trial_connect(const struct rig *rig, const struct rig_paths *paths, int limit_ms,
		   struct rig_findings *findings);

#endif
