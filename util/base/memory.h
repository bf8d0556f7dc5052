/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* How much more memory this process can use without being refused or killed. */
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include "rig/model/base.h"

struct memory_room {
	int64_t bytes;
	const char *limit; /* what sets it, such as "ulimit -v" */
};

struct memory_room memory_room(void);
/* What the control groups in @membership, a text as in /proc/self/cgroup, leave; or INT64_MAX. */
int64_t memory_room_in_cgroups(const char *mount, char *membership);

#endif
