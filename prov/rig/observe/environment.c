/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "rig/observe/environment.h"

#include <stdlib.h>

#include "rig/model/base.h"

void rig_observe_environment(struct rig_environment *environment)
{
	const char *provider = getenv("FI_PROVIDER");

	rig_set(environment->provider, provider ? provider : "");
}
