/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reading the ports' counters. */
#ifndef RIG_OBSERVE_COUNTERS_H
#define RIG_OBSERVE_COUNTERS_H

#include "rig/model/counters.h"

struct rig_counter_value {
	struct rig_counter counter;
	struct rig_count count;
};

struct rig_counter_values {
	RIG_LIST(struct rig_counter_value) list;
};

/* Adds every counter that the port offers, with no role and unread. Returns 0 or -ENOMEM. */
int rig_list_counters(const struct rig *rig, const struct rig_port *port,
		      struct rig_counter_values *values);
void rig_read_counters(const struct rig *rig, const struct rig_port *port,
		       struct rig_counter_value *values, size_t count);

#endif
