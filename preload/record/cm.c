/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The wrappers of librdmacm. On iWARP they are what shows a connection, and elsewhere only which
 * end began it. rdma_get_cm_event is left alone, since progress loops poll it.
 */
#include <errno.h>
#include <rdma/rdma_cma.h>
#include <string.h>

#include "../preload.h"

static _Thread_local int depth;
static _Thread_local const void *outermost_caller;

const void *preload_cm_caller(void)
{
	return depth ? outermost_caller : NULL;
}

#define CALL_INSIDE(name, ...)                                          \
	({                                                              \
		__typeof__(name) *real = REAL_CM(name);                 \
		int result = -1;                                        \
		if (!depth++)                                           \
			outermost_caller = __builtin_return_address(0); \
		if (real)                                               \
			result = real(__VA_ARGS__);                     \
		depth--;                                                \
		result;                                                 \
	})

static struct rig_note note_for(const struct rdma_cm_id *id, enum rig_note_kind kind)
{
	struct rig_note note = preload_note(kind, id->verbs);

	note.port = id->port_num;
	memcpy(&note.local, &id->route.addr.src_storage, sizeof(note.local));
	memcpy(&note.remote, &id->route.addr.dst_storage, sizeof(note.remote));
	return note;
}

static void note_call(const struct rdma_cm_id *id, enum rig_note_kind kind)
{
	if (id && id->verbs) {
		struct rig_note note = note_for(id, kind);

		preload_send(&note);
	}
}

/* Before the call, which can block until data has moved. */
static void note_beginning(struct rdma_cm_id *id, const struct rdma_conn_param *param,
			   enum rig_cm_role role)
{
	if (preload_is_iwarp(id->verbs)) {
		struct rig_note note = note_for(id, RIG_NOTE_CONNECTED);

		note.cm_role = role;
		note.private_data_bytes = param ? param->private_data_len : 0;
		if (id->qp || param)
			note.qp_number = id->qp ? id->qp->qp_num : param->qp_num;
		preload_send(&note);
	}
	if (id->qp)
		preload_qp_set_role(id->qp, role);
}

static void note_failure(const struct rdma_cm_id *id)
{
	if (id && preload_is_iwarp(id->verbs))
		note_call(id, RIG_NOTE_WITHDRAWN);
}

PRELOAD_EXPORT int rdma_connect(struct rdma_cm_id *id, struct rdma_conn_param *conn_param)
{
	int ret;

	note_call(id, RIG_NOTE_CALLING);
	note_beginning(id, conn_param, RIG_CONNECTOR);
	ret = CALL_INSIDE(rdma_connect, id, conn_param);
	if (ret && errno == ECONNREFUSED)
		note_call(id, RIG_NOTE_REFUSED);
	if (ret)
		note_failure(id);
	return ret;
}

PRELOAD_EXPORT int rdma_accept(struct rdma_cm_id *id, struct rdma_conn_param *conn_param)
{
	int ret;

	note_beginning(id, conn_param, RIG_ACCEPTOR);
	ret = CALL_INSIDE(rdma_accept, id, conn_param);
	if (ret)
		note_failure(id);
	return ret;
}

PRELOAD_EXPORT int rdma_ack_cm_event(struct rdma_cm_event *event)
{
	enum rdma_cm_event_type type = event ? event->event : RDMA_CM_EVENT_ESTABLISHED;

	/* A peer that does not even answer for its address is never asked to connect. */
	if (type == RDMA_CM_EVENT_ADDR_ERROR)
		note_call(event->id, RIG_NOTE_CALLING);
	if (type == RDMA_CM_EVENT_REJECTED)
		note_call(event->id, RIG_NOTE_REFUSED);
	if (type == RDMA_CM_EVENT_REJECTED || type == RDMA_CM_EVENT_UNREACHABLE ||
	    type == RDMA_CM_EVENT_CONNECT_ERROR)
		note_failure(event->id);
	return CALL_INSIDE(rdma_ack_cm_event, event);
}

PRELOAD_EXPORT int rdma_bind_addr(struct rdma_cm_id *id, struct sockaddr *addr)
{
	int ret = CALL_INSIDE(rdma_bind_addr, id, addr);

	if (ret)
		preload_check_bind(addr, 0);
	return ret;
}

/* On siw, this is where the TCP port is taken. */
PRELOAD_EXPORT int rdma_listen(struct rdma_cm_id *id, int backlog)
{
	int ret = CALL_INSIDE(rdma_listen, id, backlog);

	if (ret && id)
		preload_check_bind(&id->route.addr.src_addr, 0);
	return ret;
}

/* Each of the rest can make a QP. */
PRELOAD_EXPORT int rdma_create_qp(struct rdma_cm_id *id, struct ibv_pd *pd,
				  struct ibv_qp_init_attr *qp_init_attr)
{
	return CALL_INSIDE(rdma_create_qp, id, pd, qp_init_attr);
}

PRELOAD_EXPORT int rdma_create_qp_ex(struct rdma_cm_id *id,
				     struct ibv_qp_init_attr_ex *qp_init_attr)
{
	return CALL_INSIDE(rdma_create_qp_ex, id, qp_init_attr);
}

PRELOAD_EXPORT int rdma_create_ep(struct rdma_cm_id **id, struct rdma_addrinfo *res,
				  struct ibv_pd *pd, struct ibv_qp_init_attr *qp_init_attr)
{
	int ret = CALL_INSIDE(rdma_create_ep, id, res, pd, qp_init_attr);

	if (ret && res)
		preload_check_bind(res->ai_src_addr, 0);
	return ret;
}

PRELOAD_EXPORT int rdma_get_request(struct rdma_cm_id *listen, struct rdma_cm_id **id)
{
	return CALL_INSIDE(rdma_get_request, listen, id);
}
