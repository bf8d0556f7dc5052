/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * How many PDs and QPs all of a user's runs have made, in memory that they share. So a run can
 * tell another run's objects from those that its own recorder missed, however brief they were.
 */
#ifndef MODEL_TALLY_H
#define MODEL_TALLY_H

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "model/snapshot.h"

enum tally_kind { TALLY_PDS, TALLY_QPS, TALLY_KINDS };

/* .made is exact while .begun equals .ended. Nobody waits for that but a sentinel. */
struct device_tally {
	_Atomic uint64_t begun, ended;
	_Atomic uint64_t made[TALLY_KINDS];
};

struct tally {
	struct device_tally devices[MAX_PORTS];
};

/* @node is the device's name under /dev/infiniband. NULL if it has no place, or @tally is NULL. */
static inline struct device_tally *tally_of(struct tally *tally, const char *node)
{
	size_t prefix = strlen("uverbs");
	unsigned long number =
		strncmp(node, "uverbs", prefix) ? MAX_PORTS : strtoul(node + prefix, NULL, 10);

	return tally && number < MAX_PORTS ? &tally->devices[number] : NULL;
}

#endif
