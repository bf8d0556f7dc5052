/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The wrappers of librdmacm. On iWARP they are what shows a connection, and elsewhere only which
 * end began it. rdma_get_cm_event is left alone, since progress loops poll it.
 */
#include <errno.h>
#include <rdma/rdma_cma.h>
#include <string.h>
#include <sys/param.h>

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

/* @id may be NULL. Its own addresses stand in for those that @call lacks. */
static void end_call(const struct rdma_cm_id *id, int error, struct preload_call call)
{
	if (id && error) {
		call.context = id->verbs;
		call.port = id->port_num;
		call.local = call.local ?: &id->route.addr.src_addr;
		call.remote = call.remote ?: &id->route.addr.dst_addr;
	}
	preload_call_ended(error, call);
}

#define ENDED(id, call, ...)                                                                       \
	({                                                                                         \
		int outcome = (call);                                                              \
		end_call(id, outcome ? errno : 0, (struct preload_call){ __func__, __VA_ARGS__ }); \
		outcome;                                                                           \
	})

static struct record record_for(const struct rdma_cm_id *id, enum record_kind kind)
{
	struct record record = preload_record(kind, id->verbs);

	record.port = id->port_num;
	memcpy(&record.local, &id->route.addr.src_storage, sizeof(record.local));
	memcpy(&record.remote, &id->route.addr.dst_storage, sizeof(record.remote));
	return record;
}

static void record_call(const struct rdma_cm_id *id, enum record_kind kind)
{
	if (id && id->verbs) {
		struct record record = record_for(id, kind);

		preload_send(&record);
	}
}

/* Before the call, which can block until data has moved. */
static void record_beginning(struct rdma_cm_id *id, const struct rdma_conn_param *param,
			     enum cm_role role)
{
	if (preload_is_iwarp(id->verbs)) {
		struct record record = record_for(id, RECORD_CONNECTED);

		record.cm_role = role;
		record.private_data_bytes = param ? param->private_data_len : 0;
		if (id->qp || param)
			record.qp_number = id->qp ? id->qp->qp_num : param->qp_num;
		preload_send(&record);
	}
	if (id->qp)
		preload_qp_set_role(id->qp, role);
}

static void record_failure(const struct rdma_cm_id *id)
{
	if (id && preload_is_iwarp(id->verbs))
		record_call(id, RECORD_WITHDRAWN);
}

PRELOAD_EXPORT int rdma_connect(struct rdma_cm_id *id, struct rdma_conn_param *conn_param)
{
	int ret;

	record_call(id, RECORD_CALLING);
	record_beginning(id, conn_param, CM_ROLE_CONNECTOR);
	ret = ENDED(id, CALL_INSIDE(rdma_connect, id, conn_param));
	if (ret) {
		record_call(id, RECORD_REFUSED);
		record_failure(id);
	}
	return ret;
}

PRELOAD_EXPORT int rdma_accept(struct rdma_cm_id *id, struct rdma_conn_param *conn_param)
{
	int ret;

	record_beginning(id, conn_param, CM_ROLE_ACCEPTOR);
	ret = ENDED(id, CALL_INSIDE(rdma_accept, id, conn_param));
	if (ret)
		record_failure(id);
	return ret;
}

/* A call on an id with a channel fails by an event. Its status is -errno, or the CM's own reason.
 */
static void end_call_by_event(const struct rdma_cm_event *event)
{
	static const char *const calls[] = {
		[RDMA_CM_EVENT_ADDR_ERROR] = "rdma_resolve_addr",
		[RDMA_CM_EVENT_ROUTE_ERROR] = "rdma_resolve_route",
		[RDMA_CM_EVENT_CONNECT_ERROR] = "rdma_connect",
		[RDMA_CM_EVENT_UNREACHABLE] = "rdma_connect",
		[RDMA_CM_EVENT_REJECTED] = "rdma_connect",
	};

	if (event && event->event < ARRAY_SIZE(calls) && calls[event->event])
		end_call(event->id, event->status < 0 ? -event->status : ECONNREFUSED,
			 (struct preload_call){ calls[event->event],
						.rejection = MAX(event->status, 0) });
}

PRELOAD_EXPORT int rdma_ack_cm_event(struct rdma_cm_event *event)
{
	enum rdma_cm_event_type type = event ? event->event : RDMA_CM_EVENT_ESTABLISHED;

	/* A peer that does not even answer for its address is never asked to connect. */
	if (type == RDMA_CM_EVENT_ADDR_ERROR)
		record_call(event->id, RECORD_CALLING);
	if (type == RDMA_CM_EVENT_REJECTED)
		record_call(event->id, RECORD_REFUSED);
	if (type == RDMA_CM_EVENT_REJECTED || type == RDMA_CM_EVENT_UNREACHABLE ||
	    type == RDMA_CM_EVENT_CONNECT_ERROR)
		record_failure(event->id);
	end_call_by_event(event);
	return CALL_INSIDE(rdma_ack_cm_event, event);
}

PRELOAD_EXPORT int rdma_bind_addr(struct rdma_cm_id *id, struct sockaddr *addr)
{
	return ENDED(id, CALL_INSIDE(rdma_bind_addr, id, addr), .local = addr);
}

PRELOAD_EXPORT int rdma_resolve_addr(struct rdma_cm_id *id, struct sockaddr *src_addr,
				     struct sockaddr *dst_addr, int timeout_ms)
{
	return ENDED(id, CALL_INSIDE(rdma_resolve_addr, id, src_addr, dst_addr, timeout_ms),
		     .local = src_addr, .remote = dst_addr);
}

/* On siw, this is where the TCP port is taken. */
PRELOAD_EXPORT int rdma_listen(struct rdma_cm_id *id, int backlog)
{
	return ENDED(id, CALL_INSIDE(rdma_listen, id, backlog));
}

/* Each of the rest can make a QP. */
PRELOAD_EXPORT int rdma_create_qp(struct rdma_cm_id *id, struct ibv_pd *pd,
				  struct ibv_qp_init_attr *qp_init_attr)
{
	return ENDED(id, CALL_INSIDE(rdma_create_qp, id, pd, qp_init_attr));
}

PRELOAD_EXPORT int rdma_create_qp_ex(struct rdma_cm_id *id,
				     struct ibv_qp_init_attr_ex *qp_init_attr)
{
	return ENDED(id, CALL_INSIDE(rdma_create_qp_ex, id, qp_init_attr));
}

PRELOAD_EXPORT int rdma_create_ep(struct rdma_cm_id **id, struct rdma_addrinfo *res,
				  struct ibv_pd *pd, struct ibv_qp_init_attr *qp_init_attr)
{
	return ENDED(NULL, CALL_INSIDE(rdma_create_ep, id, res, pd, qp_init_attr),
		     .local = res->ai_src_len ? res->ai_src_addr : NULL,
		     .remote = res->ai_dst_len ? res->ai_dst_addr : NULL);
}

PRELOAD_EXPORT int rdma_get_request(struct rdma_cm_id *listen, struct rdma_cm_id **id)
{
	return ENDED(listen, CALL_INSIDE(rdma_get_request, listen, id));
}
