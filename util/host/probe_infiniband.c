/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Probes on InfiniBand: UD datagrams to each other port's LID. They need no IPoIB and no root. */
#include "host/probe.h"

#include <infiniband/verbs.h>
#include <stdlib.h>

#include "base/cli.h"
#include "observe/observe.h"

#define ROUNDS 3
#define ROUND_MS 50
#define QKEY 0x6c6f6f70

/* A UD receive begins with room for a global header. */
struct datagram {
	struct ibv_grh header;
	uint64_t nonce;
	int64_t sender;
};

struct station {
	struct probe_link *link;
	uint8_t number;
	struct ibv_context *context;
	struct ibv_port_attr attr;
	union ibv_gid gid;
	struct ibv_pd *pd;
	struct ibv_cq *cq;
	struct ibv_qp *qp;
	struct ibv_mr *mr;
	struct datagram *buffers; /* the first is sent, and the others receive */
	LIST_OF(struct ibv_ah *) handles;
};

static bool make_ready(const struct station *s)
{
	static const int masks[] = { IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_QKEY, 0,
				     IBV_QP_SQ_PSN };
	struct ibv_qp_attr attr = { .qp_state = IBV_QPS_INIT, .qkey = QKEY, .port_num = s->number };

	for (size_t i = 0; i < ARRAY_SIZE(masks); i++, attr.qp_state++)
		if (ibv_modify_qp(s->qp, &attr, IBV_QP_STATE | masks[i]))
			return false;
	return true;
}

static bool post_receives(const struct station *s, uint32_t count)
{
	for (uint32_t i = 1; i <= count; i++) {
		struct ibv_sge buffer = { (uintptr_t)&s->buffers[i], sizeof(*s->buffers),
					  s->mr->lkey };
		struct ibv_recv_wr request = { i, .sg_list = &buffer, .num_sge = 1 }, *refused;

		if (ibv_post_recv(s->qp, &request, &refused))
			return false;
	}
	return true;
}

/* @depth is the most datagrams that it sends, and that it receives. */
static bool open_station(struct station *s, const struct port *port, uint32_t depth)
{
	struct ibv_qp_init_attr attr = { .cap = { depth, depth, 1, 1 },
					 .qp_type = IBV_QPT_UD,
					 .sq_sig_all = 1 };

	s->number = (uint8_t)port->number;
	s->buffers = cli_need(calloc(1 + depth, sizeof(*s->buffers)));
	s->context = open_device(port, NULL);
	if (!s->context || ibv_query_port(s->context, s->number, &s->attr) ||
	    ibv_query_gid(s->context, s->number, 0, &s->gid))
		return false;
	s->pd = ibv_alloc_pd(s->context);
	s->cq = attr.send_cq = attr.recv_cq =
		ibv_create_cq(s->context, 2 * (int)depth, NULL, NULL, 0);
	if (!s->pd || !s->cq)
		return false;
	s->mr = ibv_reg_mr(s->pd, s->buffers, (1 + depth) * sizeof(*s->buffers),
			   IBV_ACCESS_LOCAL_WRITE);
	s->qp = ibv_create_qp(s->pd, &attr);
	return s->mr && s->qp && make_ready(s) && post_receives(s, depth);
}

static void send_probe(struct station *from, const struct station *to)
{
	struct ibv_ah_attr address = {
		.grh.dgid = to->gid,
		.dlid = to->attr.lid,
		.is_global = (from->attr.flags | to->attr.flags) & IBV_QPF_GRH_REQUIRED,
		.port_num = from->number,
	};
	struct ibv_sge payload = { (uintptr_t)&from->buffers->nonce,
				   sizeof(struct datagram) - sizeof(struct ibv_grh),
				   from->mr->lkey };
	struct ibv_send_wr *refused, request = {
		.sg_list = &payload,
		.num_sge = 1,
		.opcode = IBV_WR_SEND,
		.wr.ud = { ibv_create_ah(from->pd, &address), to->qp->qp_num, QKEY },
	};

	if (!request.wr.ud.ah)
		return;
	*cli_append(from->handles) = request.wr.ud.ah;
	ibv_post_send(from->qp, &request, &refused);
}

static void take_arrivals(const struct station *s, struct probe *probe)
{
	struct ibv_wc done;

	while (ibv_poll_cq(s->cq, 1, &done) > 0)
		if (done.wr_id && !done.status && s->buffers[done.wr_id].nonce == s->buffers->nonce)
			probe_add_arrival(probe, s->link->link, (int)s->buffers[done.wr_id].sender);
}

static void close_station(struct station *s)
{
	if (s->qp)
		ibv_destroy_qp(s->qp);
	list_foreach(handle, s->handles)
		ibv_destroy_ah(*handle);
	if (s->mr)
		ibv_dereg_mr(s->mr);
	if (s->cq)
		ibv_destroy_cq(s->cq);
	if (s->pd)
		ibv_dealloc_pd(s->pd);
	if (s->context)
		ibv_close_device(s->context);
	free(s->handles.items);
	free(s->buffers);
}

void probe_infiniband(const struct snapshot *snap, struct probe *probe, uint64_t nonce)
{
	LIST_OF(struct station) stations = { 0 };

	list_foreach(link, probe->links) {
		const struct port *port = probe_port(snap, link->link);

		if (port && port->transport == TRANSPORT_INFINIBAND &&
		    port->state == STATE_ACTIVE && !link->skipped)
			cli_append(stations)->link = link;
	}
	list_foreach(s, stations) {
		s->link->sent = open_station(s, probe_port(snap, s->link->link),
					     ROUNDS * (uint32_t)stations.count);
		*s->buffers = (struct datagram){ .nonce = nonce, .sender = s->link->link };
	}
	/* Two subnets can use one LID, so a datagram says who sent it, wherever it arrives. */
	for (int round = 0; stations.count && round < ROUNDS; round++) {
		list_foreach(from, stations)
			list_foreach(to, stations)
				if (from != to && from->link->sent && to->link->sent)
					send_probe(from, to);
		clock_sleep_ms(ROUND_MS);
	}
	list_foreach(s, stations) {
		if (s->link->sent)
			take_arrivals(s, probe);
		close_station(s);
	}
	free(stations.items);
}
