/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "evidence/sources.h"

#include <infiniband/verbs.h>
#include <unistd.h>

static int64_t next_qp_number(struct ibv_pd *pd)
{
	struct ibv_cq *cq = ibv_create_cq(pd->context, 1, NULL, NULL, 0);
	struct ibv_qp_init_attr attr = {
		.send_cq = cq, .recv_cq = cq, .cap = { 1, 1, 1, 1, 0 }, .qp_type = IBV_QPT_RC
	};
	struct ibv_qp *qp = cq ? ibv_create_qp(pd, &attr) : NULL;
	int64_t number = qp ? (int64_t)qp->qp_num : RIG_UNKNOWN;

	if (qp)
		ibv_destroy_qp(qp);
	if (cq)
		ibv_destroy_cq(cq);
	return number;
}

static struct sentinel make_sentinel(const struct rig *rig, const struct rig_port *port,
				     struct ibv_device **devices)
{
	struct rig_resources resources = { 0 };
	struct ibv_context *context = rig_open_device(port, devices);
	struct ibv_pd *pd = context ? ibv_alloc_pd(context) : NULL;
	struct sentinel sentinel = { RIG_UNKNOWN, RIG_UNKNOWN };

	if (pd) {
		rig_observe_device(rig, port, RIG_DOMAINS, &resources);
		if (rig_driver_of(port)->numbers_qps_in_order)
			sentinel.qp = next_qp_number(pd);
		ibv_dealloc_pd(pd);
	}
	if (context)
		ibv_close_device(context);

	/* They come in the order of their numbers, and the sentinel is this thread's last. */
	rig_foreach(domain, resources.domains) {
		if (domain->pid != rig_thread_id())
			continue;
		if (sentinel.domain >= 0 && domain->serial == sentinel.domain + 1)
			sentinel.private_domains++;
		else
			sentinel.private_domains = 0;
		sentinel.domain = domain->serial;
	}
	rig_resources_free(&resources);
	return sentinel;
}

void sentinels_make(const struct rig *rig, struct sentinel *sentinels)
{
	struct ibv_device **devices = rig->ports.count ? ibv_get_device_list(NULL) : NULL;

	for (size_t i = 0; i < rig->ports.count; i++) {
		const struct rig_port *port = &rig->ports.items[i];

		sentinels[i] = rig_port_leads_device(rig, port) ? make_sentinel(rig, port, devices)
								: sentinels[i - 1];
	}
	if (devices)
		ibv_free_device_list(devices);
}
