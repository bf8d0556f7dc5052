/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Whether a port is in service: it has an RDMA connection with another host. */
#include "observe/observe.h"

/* A connection within this host has only one end while it is being closed. */
#define SECOND_LOOK_MS 200

static bool leads_elsewhere(const struct snapshot *snap, const struct resources *resources,
			    const struct qp *qp)
{
	list_foreach(id, resources->cm_ids)
		if (id->port == qp->port && id->qp_number == qp->number &&
		    id->destination.ip.family)
			return !find_addr(snap, &id->destination.ip, 0);
	list_foreach(far, resources->qps)
		if (far != qp && far->number == qp->remote_number &&
		    (far->remote_number == qp->number || far->role == QP_ROLE_UNCONNECTED))
			return false;
	return qp->remote_number;
}

/* Its .port is NULL if there is none. */
static struct qp find_remote_connection(const struct snapshot *snap, const struct port *a,
					const struct port *b)
{
	struct resources resources = { 0 };
	struct qp found = { 0 };

	observe_resources(snap, &resources);
	list_foreach(qp, resources.qps)
		if (!found.port && qp->role == QP_ROLE_CONNECTED && !qp->is_ipoib &&
		    (qp->port == a || qp->port == b) && leads_elsewhere(snap, &resources, qp))
			found = *qp;
	resources_free(&resources);
	return found;
}

const struct port *find_port_in_service(const struct snapshot *snap, const struct port *a,
					const struct port *b)
{
	struct qp first = find_remote_connection(snap, a, b), second;

	if (!first.port)
		return NULL;
	clock_sleep_ms(SECOND_LOOK_MS);
	second = find_remote_connection(snap, a, b);
	return second.port == first.port && second.number == first.number ? first.port : NULL;
}
