/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reading the devices' objects through RDMA netlink. A device is given by any of its ports. */
#ifndef RIG_OBSERVE_RESOURCE_H
#define RIG_OBSERVE_RESOURCE_H

#include "rig/model/resource.h"

enum rig_resource_kinds { RIG_CONNECTIONS = 1 << 0, RIG_DOMAINS = 1 << 1 };

/* How many objects a device has; one request gives it for all devices. */
struct rig_resource_total {
	int device_index;
	uint64_t qps, cm_ids, domains;
};

struct rig_resource_totals {
	RIG_LIST(struct rig_resource_total) list;
};

/* These return 0 or -errno. */
int rig_observe_totals(struct rig_resource_totals *totals);
/* Adds to @resources, or after a failure leaves them as they were. */
int rig_observe_device(const struct rig *rig, const struct rig_port *device,
		       enum rig_resource_kinds kinds, struct rig_resources *resources);
/* The QPs and ids of each device that can be read. Free the result either way. */
int rig_observe_resources(const struct rig *rig, struct rig_resources *resources);
void rig_resources_free(struct rig_resources *resources);

#endif
