/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reading the ports' queue pairs and connection ids through RDMA netlink. */
#ifndef RIG_OBSERVE_RESOURCE_H
#define RIG_OBSERVE_RESOURCE_H

#include "rig/model/resource.h"

/* Returns 0 or -errno. Free the result either way. */
int rig_observe_resources(const struct rig *rig, struct rig_resources *resources);
void rig_resources_free(struct rig_resources *resources);

#endif
