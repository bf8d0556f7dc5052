/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reading libfabric's settings, from the environment and from libfabric.conf. */
#ifndef RIG_OBSERVE_ENVIRONMENT_H
#define RIG_OBSERVE_ENVIRONMENT_H

#include <stdbool.h>

#include "rig/model/environment.h"

void rig_observe_environment(struct rig_environment *environment);
/* Whether @value, which may be NULL, is one of libfabric's words for true. */
bool rig_is_true(const char *value);

#endif
