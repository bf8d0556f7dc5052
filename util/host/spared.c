/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The ports that are never taken unasked, since the host may be in production. */
#include "host/groups.h"
#include "observe/observe.h"

static bool is_in_use(const struct snapshot *snap, const struct port *port)
{
	struct resources resources = { 0 };
	bool in_use = false;

	observe_device(snap, port, RESOURCE_CONNECTIONS, &resources);
	list_foreach(qp, resources.qps)
		in_use |= qp->port == port && qp->role == QP_ROLE_CONNECTED && !qp->is_ipoib;
	resources_free(&resources);
	return in_use;
}

const char *port_spared_because(const struct snapshot *snap, const struct groups *known,
				const struct port *port)
{
	if (known->list.count)
		return groups_find(snap, known, port) ? NULL
						      : "it is not among the named or saved ports";
	if (port_is_uplink(snap, port))
		return "it carries the host's default route";
	if (port->access == ACCESS_DENIED)
		return PORT_IS_DENIED;
	return is_in_use(snap, port) ? "another RDMA connection uses it" : NULL;
}

bool probe_ports_not_spared(const struct snapshot *snap, const struct groups *known,
			    struct probe *probe)
{
	list_foreach(port, snap->ports)
		if (!port_spared_because(snap, known, port))
			probe_add(probe, probe_key(port));
	return probe_run(snap, probe);
}

enum effect check_loop_is_free(const struct snapshot *snap, const struct loop *loop,
			       struct findings *findings)
{
	const struct port *busy = find_port_in_service(snap, loop->end[0].port, loop->end[1].port);

	return busy ? report_in_service(snap, loop, busy, findings) : EFFECT_FINE;
}
