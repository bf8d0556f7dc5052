/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "store/environment.h"

#include "rig/model/environment.h"

const struct field environment_fields[] = {
	{ FIELD(struct rig_environment, provider, FIELD_TEXT) },
	{ 0 },
};
