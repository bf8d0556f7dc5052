/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* libfabric's settings, as this process has them. */
#ifndef RIG_ENVIRONMENT_H
#define RIG_ENVIRONMENT_H

struct rig_environment {
	char provider[256]; /* FI_PROVIDER */
};

#endif
