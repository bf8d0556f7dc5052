/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Connecting QPs on RoCE and InfiniBand. */
#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "observe/observe.h"
#include "traffic/worker.h"

/* What the kernel takes off a netdev's MTU for RoCE's headers. */
#define ROCE_HEADER_BYTES 96
#define HOP_LIMIT 64
/* About 1 s: a packet that is only late is not sent again, and a lost one is, before a stall. */
#define ACK_TIMEOUT 18
#define RNR_TIMER 12
#define MOST_RETRIES 7
#define RESOLVE_AGAIN_MS 50
#define GID_WAIT_MS 1000

/* The kernel adds the GID a moment after its address, which `up` may just have added. Or -1. */
static int find_gid_index(const struct snapshot *snap, const struct port *port,
			  const struct link_addr *addr)
{
	int64_t deadline = clock_now_ms() + GID_WAIT_MS;

	for (;;) {
		struct snapshot now = { .ports = { (struct port *)port, 1 }, .links = snap->links };
		const struct gid *gid = observe_gids(&now) ? NULL : find_gid(&now, port, addr);
		int index = gid ? gid->index : -1;

		free(now.gids.items);
		if (index >= 0 || clock_now_ms() > deadline)
			return index;
		clock_sleep_ms(RESOLVE_AGAIN_MS);
	}
}

bool connect_find_addresses(struct engine *e, const struct snapshot *snap, const struct path *path)
{
	const struct engine_port *a = &e->port[0], *b = &e->port[1];

	e->mtu = MIN(a->attr.active_mtu, b->attr.active_mtu);
	for (int side = 0; side < 2; side++) {
		struct engine_port *port = &e->port[side];
		const struct link_addr *addr =
			e->transport == TRANSPORT_ROCE ? path->addr[side] : NULL;

		/* InfiniBand, and RoCE v1 with no address, use the default GID. */
		port->gid_index = addr ? find_gid_index(snap, port->port, addr) : 0;
		if (port->gid_index < 0 || ibv_query_gid(port->context, (uint8_t)port->port->number,
							 port->gid_index, &port->gid))
			return engine_step(e, "finding the address's GID", EADDRNOTAVAIL);
		/* A VLAN can have a smaller MTU than its port. */
		while (addr && e->mtu > IBV_MTU_256 &&
		       (128 << e->mtu) + ROCE_HEADER_BYTES > link_by_index(snap, addr->link)->mtu)
			e->mtu--;
	}
	/* Such ports are functions of one physical port, or they are in two subnets. */
	if (e->transport == TRANSPORT_INFINIBAND && a->port != b->port &&
	    a->attr.lid == b->attr.lid)
		return engine_step(e, "telling the two ports' LIDs apart", EADDRINUSE);
	return true;
}

uint8_t connect_read_depth(const struct engine *engine, int side)
{
	int depth = MIN(engine->port[side].device_attr.max_qp_init_rd_atom,
			engine->port[!side].device_attr.max_qp_rd_atom);

	return (uint8_t)MIN(depth, 128);
}

struct ibv_ah_attr connect_address_of_peer(const struct engine *e, int side)
{
	const struct engine_port *own = &e->port[side], *peer = &e->port[!side];
	struct ibv_ah_attr address = {
		.grh = { peer->gid, .sgid_index = (uint8_t)own->gid_index, .hop_limit = HOP_LIMIT,
			 .traffic_class = (uint8_t)e->shape.class.tclass },
		.dlid = peer->attr.lid,
		.sl = (uint8_t)e->shape.class.sl,
		.port_num = (uint8_t)own->port->number,
	};

	/* On InfiniBand the global header is optional, and would cost 40 bytes a packet. */
	address.is_global = e->transport == TRANSPORT_ROCE || e->shape.class.tclass ||
			    ((own->attr.flags | peer->attr.flags) & IBV_QPF_GRH_REQUIRED);
	return address;
}

/* For the worker's newest queue. On RoCE, the step to RTR resolves the peer's MAC. */
static bool make_ready(struct worker *worker, int64_t deadline)
{
	struct engine *e = worker->engine;
	struct ibv_qp *qp = worker->queues[worker->queue_count - 1].qp;
	struct ibv_qp_attr attr = {
		.qp_state = IBV_QPS_INIT,
		.port_num = (uint8_t)e->port[worker->side].port->number,
		.qp_access_flags = worker_remote_access(&e->shape),
		.path_mtu = e->mtu,
		.dest_qp_num = worker->peer->queues[worker->queue_count - 1].qp->qp_num,
		.ah_attr = connect_address_of_peer(e, worker->side),
		.max_rd_atomic = connect_read_depth(e, worker->side),
		.max_dest_rd_atomic = connect_read_depth(e, !worker->side),
		.min_rnr_timer = RNR_TIMER,
		.timeout = ACK_TIMEOUT,
		.retry_cnt = MOST_RETRIES,
		.rnr_retry = MOST_RETRIES,
	};
	int error;

	if (!engine_step(e, "initialising a QP",
			 ibv_modify_qp(qp, &attr,
				       IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT |
					       IBV_QP_ACCESS_FLAGS)))
		return false;

	/* The kernel waits 1 s for a neighbour, which can take longer right after a fix. */
	attr.qp_state = IBV_QPS_RTR;
	while ((error = ibv_modify_qp(qp, &attr,
				      IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN |
					      IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC |
					      IBV_QP_MIN_RNR_TIMER)) == ETIMEDOUT &&
	       clock_now_ms() < deadline && !engine_is_stopped(e))
		clock_sleep_ms(RESOLVE_AGAIN_MS);

	attr.qp_state = IBV_QPS_RTS;
	return engine_step(e, "resolving the peer's address", error) &&
	       engine_step(e, "making a QP ready",
			   ibv_modify_qp(qp, &attr,
					 IBV_QP_STATE | IBV_QP_SQ_PSN | IBV_QP_TIMEOUT |
						 IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
						 IBV_QP_MAX_QP_RD_ATOMIC));
}

bool connect_queue(struct worker *connector, int limit_ms)
{
	int64_t deadline = clock_now_ms() + limit_ms;

	return worker_add_queue(connector, NULL) && worker_add_queue(connector->peer, NULL) &&
	       make_ready(connector, deadline) && make_ready(connector->peer, deadline);
}

struct record connect_describe(const struct engine *e, int side, size_t queue)
{
	const struct engine_port *own = &e->port[side], *peer = &e->port[!side];
	const struct worker *worker = &own->workers[queue % e->shape.threads];
	struct ip_addr local = ip_from_gid(own->gid.raw), remote = ip_from_gid(peer->gid.raw);
	struct record record = {
		.kind = RECORD_CONNECTED,
		.pid = getpid(),
		.port = (uint8_t)own->port->number,
		.cm_role = side == SIDE_B ? CM_ROLE_CONNECTOR : CM_ROLE_ACCEPTOR,
		.remote_lid = peer->attr.lid,
		.qp_number = worker->queues[queue / e->shape.threads].qp->qp_num,
		.remote_qp_number = worker->peer->queues[queue / e->shape.threads].qp->qp_num,
	};

	text_set(record.device, own->port->device);
	ip_to_sockaddr(&local, 0, 0, &record.local);
	ip_to_sockaddr(&remote, 0, 0, &record.remote);
	return record;
}
