/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * How many PDs and QPs all of a user's runs have made, in memory that they share. So a run can
 * tell another run's objects from those that its own recorder missed, however brief they were.
 */
#ifndef RIG_TALLY_H
#define RIG_TALLY_H

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "model/snapshot.h"

enum rig_tallied { RIG_TALLY_DOMAINS, RIG_TALLY_QPS, RIG_TALLIED };

/* .made is exact while .begun equals .ended. Nobody waits for that but a sentinel. */
struct rig_device_tally {
	_Atomic uint64_t begun, ended;
	_Atomic uint64_t made[RIG_TALLIED];
};

struct rig_tally {
	struct rig_device_tally devices[RIG_MAX_PORTS];
};

/* @node is the device's name under /dev/infiniband. NULL if it has no place, or @tally is NULL. */
static inline struct rig_device_tally *rig_tally_of(struct rig_tally *tally, const char *node)
{
	size_t prefix = strlen("uverbs");
	unsigned long number =
		strncmp(node, "uverbs", prefix) ? RIG_MAX_PORTS : strtoul(node + prefix, NULL, 10);

	return tally && number < RIG_MAX_PORTS ? &tally->devices[number] : NULL;
}

#endif
