/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "evidence/sources.h"

#include <infiniband/verbs.h>
#include <unistd.h>

static int64_t mark_device(const struct rig *rig, const struct rig_port *port,
			   struct ibv_device **devices)
{
	struct rig_resources resources = { 0 };
	struct ibv_context *context = NULL;
	struct ibv_pd *mark = NULL;
	int64_t serial = -1;

	/* By index, since a device that is made anew under its old name begins to count again. */
	for (; devices && *devices && !context; devices++)
		if (ibv_get_device_index(*devices) == port->device_index)
			context = ibv_open_device(*devices);
	if (context)
		mark = ibv_alloc_pd(context);
	if (mark) {
		rig_observe_device(rig, port, RIG_DOMAINS, &resources);
		ibv_dealloc_pd(mark);
	}
	if (context)
		ibv_close_device(context);

	rig_foreach(domain, resources.domains)
		if (domain->pid == gettid() && domain->serial > serial)
			serial = domain->serial;
	rig_resources_free(&resources);
	return serial;
}

void rig_mark_domains(const struct rig *rig, int64_t *serials)
{
	struct ibv_device **devices = rig->ports.count ? ibv_get_device_list(NULL) : NULL;

	for (size_t i = 0; i < rig->ports.count; i++) {
		const struct rig_port *port = &rig->ports.items[i];

		serials[i] = rig_port_leads_device(rig, port) ? mark_device(rig, port, devices)
							      : serials[i - 1];
	}
	if (devices)
		ibv_free_device_list(devices);
}
