/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The kernel's route look-up, replayed on a snapshot. */
#ifndef RIG_ROUTE_H
#define RIG_ROUTE_H

#include "rig/model/snapshot.h"

struct rig_flow {
	struct rig_ip from; /* none for a socket that is not bound */
	struct rig_ip to;
	int out_link;  /* the netdev that the look-up is tied to, or 0 */
	int vrf_link;  /* without that, the netdev whose VRF it is made in */
	bool incoming; /* a look-up for an arriving request, which `iif lo` rules miss */
};

/* The route that the kernel would take, or NULL if there is none. */
const struct rig_route *rig_route_lookup(const struct rig *rig, const struct rig_flow *flow);
/* The blackhole, prohibit or unreachable rule that ends the look-up, or NULL. */
const struct rig_rule *rig_rejecting_rule(const struct rig *rig, const struct rig_flow *flow);
bool rig_flow_leaves_by(const struct rig *rig, const struct rig_flow *flow, int link);

#endif
