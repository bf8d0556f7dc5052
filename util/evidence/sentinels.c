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
	int64_t number = qp ? (int64_t)qp->qp_num : VALUE_UNKNOWN;

	if (qp)
		ibv_destroy_qp(qp);
	if (cq)
		ibv_destroy_cq(cq);
	return number;
}

/* A process that was killed in its call keeps the tally busy until the last run has ended. */
static bool await_quiet(const struct device_tally *tally)
{
	int64_t deadline = clock_now_ms() + QUIET_WAIT_MS;

	while (tally->ended != tally->begun) {
		if (clock_now_ms() > deadline)
			return false;
		clock_sleep_ms(1);
	}
	return true;
}

/* Sets @was_overtaken if another run made an object meanwhile, so that their order is unknown. */
static struct sentinel make_sentinel(const struct snapshot *snap, const struct port *port,
				     struct ibv_device **devices, struct tally *all,
				     bool *was_overtaken)
{
	struct resources resources = { 0 };
	struct ibv_context *context = open_device(port, devices);
	struct device_tally unshared = { 0 },
			    *tally = context ? tally_of(all, context->device->dev_name) : NULL;
	struct sentinel sentinel = { VALUE_UNKNOWN, VALUE_UNKNOWN };
	bool is_quiet = tally && await_quiet(tally);
	uint64_t ended, ticket;
	struct ibv_pd *pd;

	tally = tally ?: &unshared;
	ended = tally->ended;
	ticket = tally->begun++;
	pd = context ? ibv_alloc_pd(context) : NULL;
	if (pd && driver_of(port)->numbers_qps_in_order)
		sentinel.qp = next_qp_number(pd);
	tally->made[TALLY_PDS] += pd != NULL;
	tally->made[TALLY_QPS] += sentinel.qp >= 0;
	for (int kind = 0; kind < TALLY_KINDS; kind++)
		sentinel.tallied[kind] = tally->made[kind];
	sentinel.is_tallied = is_quiet && ticket == ended && tally->begun == ticket + 1;
	tally->ended++;
	*was_overtaken = is_quiet && !sentinel.is_tallied;

	if (pd) {
		observe_device(snap, port, RESOURCE_PDS, &resources);
		ibv_dealloc_pd(pd);
	}
	if (context)
		ibv_close_device(context);

	/* They come in the order of their numbers, and the sentinel is this thread's last. */
	list_foreach(seen, resources.pds) {
		if (seen->pid != current_thread_id())
			continue;
		if (sentinel.pd >= 0 && seen->serial == sentinel.pd + 1)
			sentinel.private_pds++;
		else
			sentinel.private_pds = 0;
		sentinel.pd = seen->serial;
	}
	resources_free(&resources);
	return sentinel;
}

void sentinels_make(const struct snapshot *snap, struct tally *tally, struct sentinel *sentinels)
{
	struct ibv_device **devices = snap->ports.count ? ibv_get_device_list(NULL) : NULL;

	for (size_t i = 0; i < snap->ports.count; i++) {
		const struct port *port = &snap->ports.items[i];
		bool is_needed = port_leads_device(snap, port);

		if (!is_needed)
			sentinels[i] = sentinels[i - 1];
		for (int attempt = 0; attempt < ATTEMPTS && is_needed; attempt++)
			sentinels[i] = make_sentinel(snap, port, devices, tally, &is_needed);
	}
	if (devices)
		ibv_free_device_list(devices);
}
