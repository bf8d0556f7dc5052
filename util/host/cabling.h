/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The first half of `up`: from netdevs in any state to loops whose ports exist and are up. */
#ifndef HOST_CABLING_H
#define HOST_CABLING_H

#include "host/work.h"
#include "rig/decide/loop.h"

struct cabling {
	RIG_LIST(struct rig_loop_names) loops;
};

/* Probes, unless @ports names the loop. @soft is the kind of device to make, or NULL. */
bool cabling_find(struct work *work, const char *ports, const char *soft, struct cabling *cabling);

#endif
