/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reading the ports' counters. */
#ifndef RIG_OBSERVE_COUNTERS_H
#define RIG_OBSERVE_COUNTERS_H

#include "rig/model/counters.h"

void rig_read_counters(const struct rig *rig, const struct rig_port *port,
		       struct rig_sample *sample);
struct rig_count rig_read_lo_bytes(void);

#endif
