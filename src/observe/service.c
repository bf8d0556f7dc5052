/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Whether a port is in service: it has an RDMA connection with another host. */
#include "observe/observe.h"

/* A connection within this host has only one end while it is being closed. */
#define SECOND_LOOK_MS 200

static bool leads_elsewhere(const struct rig *rig, const struct rig_resources *resources,
			    const struct rig_qp *qp)
{
	rig_foreach(id, resources->cm_ids)
		if (id->port == qp->port && id->qp_number == qp->number &&
		    id->destination.ip.family)
			return !rig_find_addr(rig, &id->destination.ip, 0);
	rig_foreach(far, resources->qps)
		if (far != qp && far->number == qp->remote_number &&
		    (far->remote_number == qp->number || far->role == RIG_QP_UNCONNECTED))
			return false;
	return qp->remote_number;
}

/* Its .port is NULL if there is none. */
static struct rig_qp find_remote_connection(const struct rig *rig, const struct rig_port *a,
					    const struct rig_port *b)
{
	struct rig_resources resources = { 0 };
	struct rig_qp found = { 0 };

	rig_observe_resources(rig, &resources);
	rig_foreach(qp, resources.qps)
		if (!found.port && qp->role == RIG_QP_CONNECTED && !qp->is_ipoib &&
		    (qp->port == a || qp->port == b) && leads_elsewhere(rig, &resources, qp))
			found = *qp;
	rig_resources_free(&resources);
	return found;
}

const struct rig_port *rig_find_port_in_service(const struct rig *rig, const struct rig_port *a,
						const struct rig_port *b)
{
	struct rig_qp first = find_remote_connection(rig, a, b), second;

	if (!first.port)
		return NULL;
	rig_sleep_ms(SECOND_LOOK_MS);
	second = find_remote_connection(rig, a, b);
	return second.port == first.port && second.number == first.number ? first.port : NULL;
}
