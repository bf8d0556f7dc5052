/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The ports that are never taken unasked, since the host may be in production. */
#include "host/groups.h"
#include "observe/observe.h"

static bool is_in_use(const struct rig *rig, const struct rig_port *port)
{
	struct rig_resources resources = { 0 };
	bool in_use = false;

	rig_observe_device(rig, port, RIG_CONNECTIONS, &resources);
	rig_foreach(qp, resources.qps)
		in_use |= qp->port == port && qp->role == RIG_QP_CONNECTED && !qp->is_ipoib;
	rig_resources_free(&resources);
	return in_use;
}

const char *port_spared_because(const struct rig *rig, const struct groups *known,
				const struct rig_port *port)
{
	if (known->list.count)
		return groups_find(rig, known, port)
			       ? NULL
			       : "it is not among the named or recorded ports";
	if (rig_port_is_uplink(rig, port))
		return "it carries the host's default route";
	if (port->access == RIG_ACCESS_DENIED)
		return PORT_IS_DENIED;
	return is_in_use(rig, port) ? "another RDMA connection uses it" : NULL;
}

bool probe_ports_not_spared(const struct rig *rig, const struct groups *known, struct probe *probe)
{
	rig_foreach(port, rig->ports)
		if (!port_spared_because(rig, known, port))
			probe_add(probe, probe_key(port));
	return probe_run(rig, probe);
}

enum rig_effect check_loop_is_free(const struct rig *rig, const struct rig_loop *loop,
				   struct rig_findings *findings)
{
	const struct rig_port *busy =
		rig_find_port_in_service(rig, loop->end[0].port, loop->end[1].port);

	return busy ? rig_report_in_service(rig, loop, busy, findings) : RIG_FINE;
}
