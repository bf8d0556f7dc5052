/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What the devices' objects show: who listens by rdma_cm, and whether rdma_cm is alive. */
#include <errno.h>

#include "observe/observe.h"

static int add_listener(struct rig *rig, const struct rig_cm_id *id)
{
	struct rig_listener *listener = rig_append(rig->listeners);

	if (!listener)
		return -ENOMEM;
	rig_set(listener->device, id->port->device);
	listener->ip_port = id->source.port;
	listener->process = rig_process_of(id->pid);
	return 0;
}

int rig_observe_cm(struct rig *rig)
{
	struct rig_resources resources;
	int ret = rig_observe_resources(rig, &resources);

	rig_foreach(qp, resources.qps)
		if (qp->role == RIG_QP_DEAD_MANAGEMENT)
			rig->ports.items[qp->port - rig->ports.items].cm_dead = true;
	rig->listeners.count = 0;
	rig_foreach(id, resources.cm_ids)
		if (!ret && id->listening && id->pid > 0)
			ret = add_listener(rig, id);
	rig_resources_free(&resources);
	return ret;
}
