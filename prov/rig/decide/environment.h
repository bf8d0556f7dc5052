/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Faults in libfabric's settings. */
#ifndef RIG_DECIDE_ENVIRONMENT_H
#define RIG_DECIDE_ENVIRONMENT_H

#include "rig/decide/loop.h"

/* Those that hold whatever the loop. */
enum rig_effect rig_check_environment(const struct rig *rig, struct rig_findings *findings);

#endif
