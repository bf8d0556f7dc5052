/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The ports that are never taken unasked, since the host may be in production. */
#include "host/groups.h"
#include "observe/observe.h"

/* A connection within this host has only one end while it is being made or closed. */
#define SECOND_LOOK_MS 200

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
	return is_in_use(rig, port) ? "another RDMA connection uses it" : NULL;
}

bool probe_ports_not_spared(const struct rig *rig, const struct groups *known, struct probe *probe)
{
	rig_foreach(port, rig->ports)
		if (!port_spared_because(rig, known, port))
			probe_add(probe, probe_key(port));
	return probe_run(rig, probe);
}

static bool leads_elsewhere(const struct rig *rig, const struct rig_resources *resources,
			    const struct rig_qp *qp)
{
	rig_foreach(id, resources->cm_ids)
		if (id->port == qp->port && id->qp_number == qp->number &&
		    id->destination.ip.family)
			return !rig_find_addr(rig, &id->destination.ip, 0);
	rig_foreach(far, resources->qps)
		if (far != qp && far->number == qp->remote_number &&
		    far->remote_number == qp->number)
			return false;
	return qp->remote_number;
}

/* Its .port is NULL if there is none. */
static struct rig_qp find_remote_connection(const struct rig *rig, const struct rig_loop *loop)
{
	struct rig_resources resources = { 0 };
	struct rig_qp found = { 0 };

	rig_observe_resources(rig, &resources);
	rig_foreach(qp, resources.qps)
		if (!found.port && qp->role == RIG_QP_CONNECTED && !qp->is_ipoib &&
		    rig_loop_side(loop, qp->port) != RIG_NO_SIDE &&
		    leads_elsewhere(rig, &resources, qp))
			found = *qp;
	rig_resources_free(&resources);
	return found;
}

enum rig_effect check_loop_is_free(const struct rig *rig, const struct rig_loop *loop,
				   struct rig_findings *findings)
{
	struct rig_qp first = find_remote_connection(rig, loop), second;

	if (!first.port)
		return RIG_FINE;
	rig_sleep_ms(SECOND_LOOK_MS);
	second = find_remote_connection(rig, loop);
	if (second.port != first.port || second.number != first.number)
		return RIG_FINE;
	return rig_report(
		findings, RIG_IN_SERVICE,
		rig_fix_export("FI_OFI_LOOPNIC_PORTS",
			       rig_ports_text(loop->end[0].port, loop->end[1].port).text),
		"%s has an RDMA connection with another host, so it is never chosen unasked. "
		"Name it if test traffic may share it.",
		rig_port_text(rig, first.port).text);
}
