/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Whether other processes use a loop's ports, which would put their packets into its counts. */
#include "qualify/delivery.h"

#include "evidence/sources.h"
#include "observe/observe.h"

/* The kernel always has QPs of its own. The collector's polls find its connections. */
static bool has_foreign_qp(const struct snapshot *snap, const struct port *port)
{
	struct resources resources = { 0 };
	bool found = false;

	observe_device(snap, port, RESOURCE_CONNECTIONS, &resources);
	list_foreach(qp, resources.qps)
		found |= qp->port == port && qp->pid != KERNEL_PID && !is_own_thread(qp->pid);
	resources_free(&resources);
	return found;
}

/* A process can come and go between two polls, but it cannot send without making a PD. */
static bool has_new_pd(const struct snapshot *snap, const struct port *port, int64_t *sentinel)
{
	int64_t before = *sentinel;
	struct snapshot one_port = *snap;
	struct sentinel made;

	/* A sentinel on another loop's device would look like a bystander there. */
	one_port.ports.items += port - snap->ports.items;
	one_port.ports.count = 1;
	sentinels_make(&one_port, NULL, &made);
	/* One more than the serial number, so that 0 stands for none. */
	*sentinel = made.pd + 1;
	return before && *sentinel > before + 1 + made.private_pds;
}

bool delivery_sees_bystanders(struct delivery_meter *meter)
{
	const struct port *const *port = meter->path->port;
	int devices = port[0]->device_index == port[1]->device_index ? 1 : 2;
	bool found = false;

	/* There the counts are those of our own sockets. */
	if (driver_of(port[0])->uses_host_tcp)
		return false;
	for (int side = 0; side < devices; side++)
		found |= has_new_pd(meter->snap, port[side], &meter->sentinels[side]);
	return found || has_foreign_qp(meter->snap, port[0]) ||
	       has_foreign_qp(meter->snap, port[1]);
}
