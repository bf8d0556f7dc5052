/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Connections by rdma_cm. */
#include <poll.h>
#include <rdma/rdma_cma.h>
#include <stdlib.h>

#include "workload.h"

#define LIMIT_MS 20000
/* If the ARP reply is quicker than the kernel, it waits for all of this before it looks again. */
#define RESOLVE_MS 2000

/* Only the ends of earlier connections may come between. */
static struct rdma_cm_id *await_event(struct rdma_event_channel *channel,
				      enum rdma_cm_event_type type)
{
	for (;;) {
		struct pollfd ready = { .fd = channel->fd, .events = POLLIN };
		struct rdma_cm_event *event, copy;

		MUST(poll(&ready, 1, LIMIT_MS) == 1 && !rdma_get_cm_event(channel, &event));
		copy = *event;
		rdma_ack_cm_event(event);
		if (copy.event == type)
			return copy.id;
		MUST(copy.event == RDMA_CM_EVENT_DISCONNECTED ||
		     copy.event == RDMA_CM_EVENT_TIMEWAIT_EXIT);
	}
}

static void add_qp(struct rdma_cm_id *id, struct side *side, const struct step *step)
{
	struct ibv_qp_init_attr attr;

	if (!side->pd)
		side_open(side, id->verbs, step->bytes);
	attr = side_qp_attr(side, IBV_QPT_RC);
	MUST(!rdma_create_qp(id, side->pd, &attr));
}

void run_cm(const struct step *step)
{
	struct rdma_event_channel *channel = rdma_create_event_channel();
	struct rdma_conn_param param = { .retry_count = 7, .rnr_retry_count = 7 };
	struct sockaddr_storage from = step->from, to = step->to;
	struct rdma_cm_id *listener, *ids[2];
	struct side sides[2] = { 0 };

	MUST(channel && !rdma_create_id(channel, &listener, NULL, RDMA_PS_TCP));
	MUST(!rdma_bind_addr(listener, (struct sockaddr *)&to) && !rdma_listen(listener, 16));
	((struct sockaddr_in *)&to)->sin_port = rdma_get_src_port(listener);
	if (to.ss_family == AF_INET6)
		((struct sockaddr_in6 *)&to)->sin6_scope_id =
			((struct sockaddr_in6 *)&from)->sin6_scope_id;

	for (int left = step->count; left--;) {
		MUST(!rdma_create_id(channel, &ids[0], NULL, RDMA_PS_TCP));
		MUST(!rdma_resolve_addr(ids[0], (struct sockaddr *)&from, (struct sockaddr *)&to,
					RESOLVE_MS));
		MUST(!rdma_resolve_route(await_event(channel, RDMA_CM_EVENT_ADDR_RESOLVED),
					 LIMIT_MS));
		add_qp(await_event(channel, RDMA_CM_EVENT_ROUTE_RESOLVED), &sides[0], step);
		MUST(!rdma_connect(ids[0], &param));
		ids[1] = await_event(channel, RDMA_CM_EVENT_CONNECT_REQUEST);
		add_qp(ids[1], &sides[1], step);
		if (step->bytes)
			side_post_receive(&sides[1], ids[1]->qp);
		MUST(!rdma_accept(ids[1], &param));
		await_event(channel, RDMA_CM_EVENT_ESTABLISHED);
		await_event(channel, RDMA_CM_EVENT_ESTABLISHED);

		exchange(step, sides, ids[0]->qp, (struct ibv_send_wr){ 0 });
		for (char **command = step->commands; *command; command++) {
			/* NOLINTNEXTLINE(cert-env33-c): that is the option's purpose */
			MUST(!system(*command));
			side_post_receive(&sides[1], ids[1]->qp);
			exchange(step, sides, ids[0]->qp, (struct ibv_send_wr){ 0 });
		}
		if (!left && step->is_hidden && !step->closes) {
			struct ibv_qp_init_attr attr = side_qp_attr(&sides[0], IBV_QPT_RC);

			MUST(ibv_create_qp(sides[0].pd, &attr));
		}
		if (!left && !step->closes)
			return;
		rdma_disconnect(ids[0]);
		await_event(channel, RDMA_CM_EVENT_DISCONNECTED);
		/* Programs do it in either way. */
		rdma_destroy_qp(ids[0]);
		MUST(!ibv_destroy_qp(ids[1]->qp));
		rdma_destroy_id(ids[0]);
		rdma_destroy_id(ids[1]);
	}
	side_close(&sides[0]);
	side_close(&sides[1]);
	rdma_destroy_id(listener);
	rdma_destroy_event_channel(channel);
}
