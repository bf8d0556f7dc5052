/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "store/files.h"

#include "model/snapshot.h"

const struct field environment_fields[] = {
	{ FIELD(struct rig_environment, libfabric_major, FIELD_INT) },
	{ FIELD(struct rig_environment, libfabric_minor, FIELD_INT) },
	{ FIELD(struct rig_environment, provider, FIELD_TEXT) },
	{ FIELD(struct rig_environment, variables, FIELD_TEXT) },
	{ FIELD(struct rig_environment, file, FIELD_TEXT) },
	{ FIELD(struct rig_environment, from_file, FIELD_TEXT) },
	{ 0 },
};
