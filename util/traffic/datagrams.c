/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "traffic/survey.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/cli.h"

#define Q_KEY 0x6c6f6f70
#define GRH_BYTES 40
#define UDP_HEADER_BYTES 8
/* BTH, DETH and ICRC. */
#define UD_HEADER_BYTES 24
#define MOST_IP_BYTES 65535

static bool open_sockets(struct datagrams *datagrams, const struct path *path)
{
	union ip_sockaddr address[2];
	socklen_t length = 0;

	for (int side = 0; side < 2; side++) {
		const struct link_addr *own = path->addr[side];
		int fd = socket(own->ip.family, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

		datagrams->end[side].socket = fd;
		length = (socklen_t)ip_to_sockaddr(&own->ip, 0, own->link, &address[side]);
		if (fd < 0 || bind(fd, &address[side].any, length) ||
		    getsockname(fd, &address[side].any, &length))
			return false;
	}
	for (int side = 0; side < 2; side++) {
		union ip_sockaddr peer;

		ip_to_sockaddr(&path->addr[!side]->ip, address[!side].in.sin_port,
			       path->addr[side]->link, &peer);
		if (connect(datagrams->end[side].socket, &peer.any, length))
			return false;
	}
	return true;
}

static bool make_ready(struct ibv_qp *qp, int port)
{
	struct ibv_qp_attr init = { IBV_QPS_INIT, .qkey = Q_KEY, .port_num = (uint8_t)port };

	return !ibv_modify_qp(qp, &init,
			      IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_QKEY) &&
	       !ibv_modify_qp(qp, &(struct ibv_qp_attr){ IBV_QPS_RTR }, IBV_QP_STATE) &&
	       !ibv_modify_qp(qp, &(struct ibv_qp_attr){ IBV_QPS_RTS },
			      IBV_QP_STATE | IBV_QP_SQ_PSN);
}

/* All receives share one buffer, so that a small memlock limit is enough. */
static bool post_receives(const struct datagram_end *end)
{
	struct ibv_sge buffer = { (uintptr_t)end->buffer, (uint32_t)end->buffer_mr->length,
				  end->buffer_mr->lkey };
	struct ibv_recv_wr request = { .sg_list = &buffer, .num_sge = 1 }, *bad;

	for (int i = 0; i < DATAGRAMS_MOST; i++)
		if (ibv_post_recv(end->qp, &request, &bad))
			return false;
	return true;
}

static bool open_qp(struct datagrams *datagrams, int side)
{
	const struct engine_port *port = &datagrams->engine.port[side];
	struct ibv_ah_attr peer = connect_address_of_peer(&datagrams->engine, side);
	struct datagram_end *end = &datagrams->end[side];
	struct ibv_qp_init_attr attr = { .cap = { DATAGRAMS_MOST, DATAGRAMS_MOST, 1, 1 },
					 .qp_type = IBV_QPT_UD };
	size_t bytes = (size_t)datagrams->most_bytes;

	end->pd = ibv_alloc_pd(port->context);
	end->cq = attr.send_cq = attr.recv_cq =
		ibv_create_cq(port->context, 2 * DATAGRAMS_MOST, NULL, NULL, 0);
	if (!end->pd || !end->cq)
		return false;
	end->pattern_mr = ibv_reg_mr(end->pd, datagrams->pattern, bytes, 0);
	end->buffer_mr =
		ibv_reg_mr(end->pd, end->buffer, GRH_BYTES + bytes, IBV_ACCESS_LOCAL_WRITE);
	end->qp = ibv_create_qp(end->pd, &attr);
	end->peer = ibv_create_ah(end->pd, &peer);
	return end->pattern_mr && end->buffer_mr && end->qp && end->peer &&
	       make_ready(end->qp, port->port->number) && post_receives(end);
}

bool datagrams_open(struct datagrams *datagrams, const struct snapshot *snap,
		    const struct path *path)
{
	bool is_iwarp = path->port[0]->transport == TRANSPORT_IWARP;
	bool is_ipv4 = path->addr[0] && path->addr[0]->ip.family == AF_INET;

	*datagrams = (struct datagrams){ .header_bytes = (is_ipv4 ? 20 : 40) + UDP_HEADER_BYTES,
					 .end = { { -1 }, { -1 } } };
	if (is_iwarp && !path->addr[0])
		return false;
	if (is_iwarp) {
		datagrams->most_bytes =
			MIN(link_by_index(snap, path->addr[0]->link)->mtu, MOST_IP_BYTES) -
			datagrams->header_bytes;
	} else if (engine_open(&datagrams->engine, snap, path, (struct engine_shape){ 0 }, 0,
			       NULL)) {
		datagrams->most_bytes = 128 << datagrams->engine.mtu;
		datagrams->header_bytes += UD_HEADER_BYTES;
	}
	if (datagrams->most_bytes <= 0)
		return false;

	datagrams->pattern = cli_need(malloc((size_t)datagrams->most_bytes));
	for (int i = 0; i < datagrams->most_bytes; i++)
		datagrams->pattern[i] = (uint8_t)(i * 151 + i / 256);
	for (int side = 0; side < 2; side++)
		datagrams->end[side].buffer =
			cli_need(calloc(GRH_BYTES + (size_t)datagrams->most_bytes, 1));
	return is_iwarp ? open_sockets(datagrams, path)
			: open_qp(datagrams, 0) && open_qp(datagrams, 1);
}

void datagrams_close(struct datagrams *datagrams)
{
	for (struct datagram_end *end = datagrams->end; end < datagrams->end + 2; end++) {
		if (end->socket >= 0)
			close(end->socket);
		if (end->qp)
			ibv_destroy_qp(end->qp);
		if (end->peer)
			ibv_destroy_ah(end->peer);
		if (end->pattern_mr)
			ibv_dereg_mr(end->pattern_mr);
		if (end->buffer_mr)
			ibv_dereg_mr(end->buffer_mr);
		if (end->cq)
			ibv_destroy_cq(end->cq);
		if (end->pd)
			ibv_dealloc_pd(end->pd);
		free(end->buffer);
	}
	engine_close(&datagrams->engine);
	free(datagrams->pattern);
}

bool datagrams_send(struct datagrams *datagrams, int side, int bytes)
{
	const struct datagram_end *end = &datagrams->end[side];
	struct ibv_sge payload = { (uintptr_t)datagrams->pattern, (uint32_t)bytes };
	struct ibv_send_wr request = { .sg_list = &payload, .num_sge = 1, .opcode = IBV_WR_SEND },
			   *bad;

	if (!end->qp)
		return send(end->socket, datagrams->pattern, (size_t)bytes, 0) == bytes;
	payload.lkey = end->pattern_mr->lkey;
	request.wr.ud.ah = end->peer;
	request.wr.ud.remote_qpn = datagrams->end[!side].qp->qp_num;
	request.wr.ud.remote_qkey = Q_KEY;
	return !ibv_post_send(end->qp, &request, &bad);
}

int datagrams_receive(struct datagrams *datagrams, int side, bool *is_damaged)
{
	const struct datagram_end *end = &datagrams->end[side];
	struct ibv_wc completion;
	ssize_t bytes = 0;

	if (!end->qp)
		bytes = recv(end->socket, end->buffer + GRH_BYTES, (size_t)datagrams->most_bytes,
			     0);
	else if (ibv_poll_cq(end->cq, 1, &completion) > 0 && completion.status == IBV_WC_SUCCESS)
		bytes = (ssize_t)completion.byte_len - GRH_BYTES;
	if (bytes <= 0)
		return 0;
	*is_damaged = memcmp(end->buffer + GRH_BYTES, datagrams->pattern, (size_t)bytes) != 0;
	return (int)bytes;
}
