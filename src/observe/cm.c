/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What the devices' objects show: who listens by rdma_cm, and whether rdma_cm is alive. */
#include <errno.h>

#include "observe/observe.h"

static int add_listener(struct snapshot *snap, const struct cm_id *id)
{
	struct listener *listener = list_append(snap->listeners);

	if (!listener)
		return -ENOMEM;
	text_set(listener->device, id->port->device);
	listener->ip_port = id->source.port;
	listener->process = process_of(id->pid);
	return 0;
}

int observe_cm(struct snapshot *snap)
{
	struct resources resources;
	int ret = observe_resources(snap, &resources);

	list_foreach(qp, resources.qps)
		if (qp->role == QP_ROLE_DEAD_MANAGEMENT)
			snap->ports.items[qp->port - snap->ports.items].cm_dead = true;
	snap->listeners.count = 0;
	list_foreach(id, resources.cm_ids)
		if (!ret && id->listening && id->pid > 0)
			ret = add_listener(snap, id);
	resources_free(&resources);
	return ret;
}
