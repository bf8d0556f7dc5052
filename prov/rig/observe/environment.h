/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reading libfabric's settings. */
#ifndef RIG_OBSERVE_ENVIRONMENT_H
#define RIG_OBSERVE_ENVIRONMENT_H

#include "rig/model/environment.h"

void rig_observe_environment(struct rig_environment *environment);

#endif
