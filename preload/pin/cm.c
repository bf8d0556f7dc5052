/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The pin library's wrappers of librdmacm. The kernel gives an id that is bound to the any-address
 * the destination's own device, so that bind is deferred until the id listens or resolves.
 */
#include <errno.h>
#include <string.h>

#include "pin.h"
#include "place/place.h"

/* librdmacm's own calls of these functions are left as they are. */
static _Thread_local int depth;

#define CALL_BELOW(name, ...)                           \
	({                                              \
		__typeof__(name) *real = REAL_CM(name); \
		int result;                             \
		depth++;                                \
		result = real ? real(__VA_ARGS__) : -1; \
		depth--;                                \
		result;                                 \
	})

/* The recorder and ibacm read the id's addresses, and need the actual ones. */
#define CALL_UNMASKED(id, name, ...)                     \
	({                                               \
		int outcome;                             \
		pin_set_masked(id, false);               \
		outcome = CALL_BELOW(name, __VA_ARGS__); \
		pin_set_masked(id, !depth);              \
		outcome;                                 \
	})

static void release_port(struct pin_id *state)
{
	if (state->port_holder)
		CALL_BELOW(rdma_destroy_id, state->port_holder);
	state->port_holder = NULL;
}

/*
 * The program learns its port, and that the port is free, as from a real bind. The holder gets no
 * events. It shares the id's channel, so it has no descriptor that the program does not know of.
 */
static bool defer_bind(struct pin_id *state)
{
	if (CALL_BELOW(rdma_create_id, state->id->channel, &state->port_holder, NULL,
		       state->id->ps))
		return false;
	if (CALL_BELOW(rdma_bind_addr, state->port_holder, &state->bound.any)) {
		release_port(state);
		return false;
	}
	pin_copy_address(rdma_get_local_addr(state->port_holder), &state->bound);
	memcpy(rdma_get_local_addr(state->id), (void *)&state->bound, sizeof(state->bound));
	return true;
}

static bool place_listener(struct pin_id *state, struct pin_ends *ends)
{
	struct ip_addr asked = ip_from_sockaddr(&state->bound.any), placed;

	if (!pin_place_listener((struct pin_ends){ { state->bound } }, ends))
		return false;
	placed = ip_from_sockaddr(&ends->address[END_OWN].any);
	state->shown[END_OWN] = ends->shown[END_OWN];
	if (pin_names_port(&state->bound) && !ip_equal(&asked, &placed))
		state->replacement = placed;
	return true;
}

static int bind_now(struct pin_id *state)
{
	struct pin_ends ends;

	if (!place_listener(state, &ends))
		return -1;
	release_port(state);
	if (!pin_keep_id(state))
		return -1;
	return CALL_UNMASKED(state->id, rdma_bind_addr, state->id, &ends.address[END_OWN].any);
}

static int defer_or_bind(struct pin_id *state)
{
	if (pin_names_port(&state->bound) || !defer_bind(state))
		return bind_now(state);
	if (pin_keep_id(state))
		return 0;
	release_port(state);
	return -1;
}

/* A bind alone gives no warning, since programs bind each address in turn to learn its device. */
static void warn_if_replaced(const struct pin_id *state)
{
	struct ip_addr asked = ip_from_sockaddr(&state->bound.any);
	struct findings findings = { 0 };

	if (state->replacement.family)
		report_replaced(&asked, &state->replacement, &findings);
	say_findings(&findings);
}

PRELOAD_EXPORT int rdma_bind_addr(struct rdma_cm_id *id, struct sockaddr *addr)
{
	struct pin_id state = { id };

	if (depth || id->verbs || !pin_copy_address(addr, &state.bound))
		return CALL_BELOW(rdma_bind_addr, id, addr);
	if (pin_id_of(id).port_holder) {
		errno = EINVAL;
		return -1;
	}
	return defer_or_bind(&state);
}

PRELOAD_EXPORT int rdma_listen(struct rdma_cm_id *id, int backlog)
{
	struct pin_id state = pin_id_of(id);
	/* The kernel binds an unbound listener to IPv4's any-address. */
	bool is_unbound = !state.bound.any.sa_family && !rdma_get_local_addr(id)->sa_family;

	if (is_unbound)
		state.bound.any.sa_family = AF_INET;
	if ((is_unbound || state.port_holder) && bind_now(&state))
		return -1;
	warn_if_replaced(&state);
	return CALL_UNMASKED(id, rdma_listen, id, backlog);
}

static bool place_connector(struct pin_id *state, struct pin_ends *ends)
{
	if (!pin_place_connector(*ends, ends))
		return false;
	if (!ends->is_bound)
		state->shown[END_OWN] = ends->shown[END_OWN];
	state->shown[END_PEER] = ends->shown[END_PEER];
	warn_if_replaced(state);
	return true;
}

static struct sockaddr *or_null(union ip_sockaddr *address)
{
	return address->any.sa_family ? &address->any : NULL;
}

PRELOAD_EXPORT int rdma_resolve_addr(struct rdma_cm_id *id, struct sockaddr *src_addr,
				     struct sockaddr *dst_addr, int timeout_ms)
{
	struct pin_ends ends = { .is_bound = id->verbs };
	union ip_sockaddr *own = &ends.address[END_OWN], *peer = &ends.address[END_PEER];
	struct pin_id state = pin_id_of(id);

	/* Copy the destination first: rsockets passes a pointer into the id itself. */
	if (depth || !pin_copy_address(dst_addr, peer))
		return CALL_BELOW(rdma_resolve_addr, id, src_addr, dst_addr, timeout_ms);
	if (ends.is_bound && state.actual[END_OWN].any.sa_family)
		*own = state.actual[END_OWN];
	else
		pin_copy_address(ends.is_bound || state.port_holder ? rdma_get_local_addr(id)
								    : src_addr,
				 own);
	if (!place_connector(&state, &ends))
		return -1;
	release_port(&state);
	if (!pin_keep_id(&state))
		return -1;
	return CALL_UNMASKED(id, rdma_resolve_addr, id, or_null(own), &peer->any, timeout_ms);
}

static socklen_t length_of(const union ip_sockaddr *address)
{
	if (!address->any.sa_family)
		return 0;
	return address->any.sa_family == AF_INET ? sizeof(address->in) : sizeof(address->in6);
}

/* librdmacm binds and resolves here by inner functions, which cannot be wrapped. */
PRELOAD_EXPORT int rdma_create_ep(struct rdma_cm_id **id, struct rdma_addrinfo *res,
				  struct ibv_pd *pd, struct ibv_qp_init_attr *qp_init_attr)
{
	struct pin_ends ends = { 0 };
	union ip_sockaddr *own = &ends.address[END_OWN], *peer = &ends.address[END_PEER];
	bool is_passive = res->ai_flags & RAI_PASSIVE;
	struct rdma_addrinfo placed = *res;
	struct pin_id state = { 0 };

	pin_copy_address(res->ai_src_len ? res->ai_src_addr : NULL, own);
	pin_copy_address(res->ai_dst_len ? res->ai_dst_addr : NULL, peer);
	if (!or_null(is_passive ? own : peer))
		return CALL_BELOW(rdma_create_ep, id, res, pd, qp_init_attr);
	state.bound = *own;
	if (is_passive ? !place_listener(&state, &ends) : !place_connector(&state, &ends))
		return -1;

	placed.ai_src_addr = or_null(own);
	placed.ai_src_len = length_of(own);
	placed.ai_dst_addr = or_null(peer);
	placed.ai_dst_len = length_of(peer);
	if (!ends.is_elsewhere)
		placed.ai_route_len = 0;
	if (CALL_BELOW(rdma_create_ep, id, &placed, pd, qp_init_attr))
		return -1;
	state.id = *id;
	pin_keep_id(&state);
	pin_set_masked(*id, true);
	return 0;
}

static void mask_request(const struct rdma_cm_event *event)
{
	struct pin_id listener = pin_id_of(event->listen_id), state = { event->id };

	if (!listener.shown[END_OWN].family ||
	    rdma_get_local_addr(event->id)->sa_family != AF_INET6)
		return;
	pin_mask_request(event->id, state.shown);
	if (!ip_is_any(&listener.shown[END_OWN]))
		state.shown[END_OWN] = listener.shown[END_OWN];
	pin_keep_id(&state);
}

/* librdmacm reads the id's addresses from the kernel again here, which removes the mask. */
PRELOAD_EXPORT int rdma_get_cm_event(struct rdma_event_channel *channel,
				     struct rdma_cm_event **event)
{
	int ret = CALL_BELOW(rdma_get_cm_event, channel, event);

	if (ret || depth)
		return ret;
	if ((*event)->event == RDMA_CM_EVENT_CONNECT_REQUEST)
		mask_request(*event);
	pin_set_masked((*event)->id, true);
	return 0;
}

PRELOAD_EXPORT int rdma_ack_cm_event(struct rdma_cm_event *event)
{
	/* The recorder looks at failures only. */
	struct rdma_cm_id *failed = event && event->status ? event->id : NULL;

	return CALL_UNMASKED(failed, rdma_ack_cm_event, event);
}

PRELOAD_EXPORT int rdma_resolve_route(struct rdma_cm_id *id, int timeout_ms)
{
	return CALL_UNMASKED(id, rdma_resolve_route, id, timeout_ms);
}

PRELOAD_EXPORT int rdma_connect(struct rdma_cm_id *id, struct rdma_conn_param *conn_param)
{
	pin_warn_if_other_device(id);
	return CALL_UNMASKED(id, rdma_connect, id, conn_param);
}

PRELOAD_EXPORT int rdma_accept(struct rdma_cm_id *id, struct rdma_conn_param *conn_param)
{
	pin_warn_if_other_device(id);
	return CALL_UNMASKED(id, rdma_accept, id, conn_param);
}

/* The channel that the id leaves may be closed, so the port's holder has to move too. */
PRELOAD_EXPORT int rdma_migrate_id(struct rdma_cm_id *id, struct rdma_event_channel *channel)
{
	struct pin_id state = pin_id_of(id);
	int ret;

	if (!state.port_holder)
		return CALL_BELOW(rdma_migrate_id, id, channel);
	release_port(&state);
	pin_keep_id(&state);
	ret = CALL_BELOW(rdma_migrate_id, id, channel);
	return defer_or_bind(&state) ? -1 : ret;
}

static void forget(struct rdma_cm_id *id)
{
	struct pin_id state = pin_id_of(id);

	pin_set_masked(id, false);
	pin_forget_id(id);
	release_port(&state);
}

PRELOAD_EXPORT int rdma_destroy_id(struct rdma_cm_id *id)
{
	forget(id);
	return CALL_BELOW(rdma_destroy_id, id);
}

PRELOAD_EXPORT void rdma_destroy_ep(struct rdma_cm_id *id)
{
	__typeof__(rdma_destroy_ep) *real = REAL_CM(rdma_destroy_ep);

	forget(id);
	if (real)
		real(id);
}
