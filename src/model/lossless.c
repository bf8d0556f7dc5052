/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Which class of traffic a port's PFC protects. */
#include "model/snapshot.h"

#include <string.h>

/* A card maps several DSCPs to a priority, and a switch often only this one, RoCE's usual. */
#define USUAL_DSCP 26
#define ECN_BITS 2

static bool is_lossless(const struct flow_control *control, int priority)
{
	return priority >= 0 && priority < PFC_PRIORITIES &&
	       control->lossless_priorities & 1 << priority;
}

bool lossless_class(const struct port *port, size_t *tclass, size_t *sl)
{
	const struct flow_control *control = &port->flow_control;
	const char *map = control->dscp_priorities;

	if (is_lossless(control, *map && *map != '-' ? *map - '0' : 0))
		return false;
	/* The lowest comes first, since high priorities carry congestion notices and control. */
	for (int priority = 0; priority < PFC_PRIORITIES; priority++) {
		const char *entry = *map ? strchr(map, '0' + priority) : map;

		if (!entry || !is_lossless(control, priority))
			continue;
		if (map[USUAL_DSCP] == '0' + priority)
			entry = map + USUAL_DSCP;
		*tclass = (size_t)(entry - map) << ECN_BITS;
		*sl = (size_t)priority;
		return true;
	}
	return false;
}
