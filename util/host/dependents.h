/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A netdev that loses its last IPv4 address, or goes down, loses its routes and static neighbours
 * too. Those are someone else's, so they are saved before such an undo, and put back after it.
 */
#ifndef HOST_DEPENDENTS_H
#define HOST_DEPENDENTS_H

#include "rig/observe/netlink.h"

struct dependents {
	int link;
	RIG_LIST(void *) requests; /* each a struct nl_msg */
};

/* Returns 0 or -errno. Call dependents_restore() either way. */
int dependents_save(int link, struct dependents *dependents);
/* Puts back what is missing and can still exist, and frees @dependents. */
void dependents_restore(struct dependents *dependents);

#endif
