/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "evidence/sources.h"

#include <infiniband/verbs.h>
#include <unistd.h>

#define ATTEMPTS 8
#define QUIET_WAIT_MS 200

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

/* A process that was killed in its call keeps the tally busy until the last run has ended. */
static bool await_quiet(const struct rig_device_tally *tally)
{
	int64_t deadline = rig_now_ms() + QUIET_WAIT_MS;

	while (tally->ended != tally->begun) {
		if (rig_now_ms() > deadline)
			return false;
		rig_sleep_ms(1);
	}
	return true;
}

/* Sets @was_overtaken if another run made an object meanwhile, so that their order is unknown. */
static struct sentinel make_sentinel(const struct rig *rig, const struct rig_port *port,
				     struct ibv_device **devices, struct rig_tally *all,
				     bool *was_overtaken)
{
	struct rig_resources resources = { 0 };
	struct ibv_context *context = rig_open_device(port, devices);
	struct rig_device_tally unshared = { 0 },
				*tally = context ? rig_tally_of(all, context->device->dev_name)
						 : NULL;
	struct sentinel sentinel = { RIG_UNKNOWN, RIG_UNKNOWN };
	bool is_quiet = tally && await_quiet(tally);
	uint64_t ended, ticket;
	struct ibv_pd *pd;

	tally = tally ?: &unshared;
	ended = tally->ended;
	ticket = tally->begun++;
	pd = context ? ibv_alloc_pd(context) : NULL;
	if (pd && rig_driver_of(port)->numbers_qps_in_order)
		sentinel.qp = next_qp_number(pd);
	tally->made[RIG_TALLY_DOMAINS] += pd != NULL;
	tally->made[RIG_TALLY_QPS] += sentinel.qp >= 0;
	for (int kind = 0; kind < RIG_TALLIED; kind++)
		sentinel.tallied[kind] = tally->made[kind];
	sentinel.is_tallied = is_quiet && ticket == ended && tally->begun == ticket + 1;
	tally->ended++;
	*was_overtaken = is_quiet && !sentinel.is_tallied;

	if (pd) {
		rig_observe_device(rig, port, RIG_DOMAINS, &resources);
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

void sentinels_make(const struct rig *rig, struct rig_tally *tally, struct sentinel *sentinels)
{
	struct ibv_device **devices = rig->ports.count ? ibv_get_device_list(NULL) : NULL;

	for (size_t i = 0; i < rig->ports.count; i++) {
		const struct rig_port *port = &rig->ports.items[i];
		bool is_needed = rig_port_leads_device(rig, port);

		if (!is_needed)
			sentinels[i] = sentinels[i - 1];
		for (int attempt = 0; attempt < ATTEMPTS && is_needed; attempt++)
			sentinels[i] = make_sentinel(rig, port, devices, tally, &is_needed);
	}
	if (devices)
		ibv_free_device_list(devices);
}
