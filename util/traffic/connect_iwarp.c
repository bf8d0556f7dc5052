/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Connecting QPs on iWARP, one at a time, with one channel for the events of both ends. */
#include <errno.h>
#include <poll.h>
#include <rdma/rdma_cma.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

#include "observe/observe.h"
#include "traffic/worker.h"

#define LOOK_FOR_STOP_MS 100

static bool cm_step(struct engine *e, const char *name, int result)
{
	return engine_step(e, name, result ? errno : 0);
}

static bool make_id(struct engine *e, struct rdma_cm_id **id, const struct link_addr *addr)
{
	uint8_t tos = (uint8_t)e->shape.class.tclass;
	union ip_sockaddr own;

	ip_to_sockaddr(&addr->ip, 0, addr->link, &own);
	return cm_step(e, "rdma_create_id", rdma_create_id(e->events, id, NULL, RDMA_PS_TCP)) &&
	       (!tos || cm_step(e, "setting the traffic class",
				rdma_set_option(*id, RDMA_OPTION_ID, RDMA_OPTION_ID_TOS, &tos,
						sizeof(tos)))) &&
	       cm_step(e, "binding the port's address", rdma_bind_addr(*id, &own.any));
}

bool iwarp_listen(struct engine *e, const struct path *path)
{
	struct rdma_cm_id **listener = &e->port[SIDE_A].bound;

	e->events = rdma_create_event_channel();
	if (!engine_made(e, "opening rdma_cm", e->events) ||
	    !make_id(e, listener, path->addr[SIDE_A]) ||
	    !make_id(e, &e->port[SIDE_B].bound, path->addr[SIDE_B]) ||
	    !cm_step(e, "rdma_listen", rdma_listen(*listener, 1)))
		return false;
	e->listener_port = rdma_get_src_port(*listener);
	return true;
}

static struct rdma_conn_param parameters(const struct worker *worker)
{
	return (struct rdma_conn_param){
		.initiator_depth = connect_read_depth(worker->engine, worker->side),
		.responder_resources = connect_read_depth(worker->engine, !worker->side),
	};
}

/* Only the connector's newest queue is awaited. Any other request is a stranger's. */
static bool answer(struct worker *acceptor, struct rdma_cm_id *id)
{
	struct rdma_conn_param accepted = parameters(acceptor);

	if (acceptor->queue_count == acceptor->peer->queue_count) {
		rdma_reject(id, NULL, 0);
		rdma_destroy_id(id);
		return true;
	}
	return worker_add_queue(acceptor, id) &&
	       cm_step(acceptor->engine, "rdma_accept", rdma_accept(id, &accepted));
}

/* Waits for the next event but a request, which it answers. Anything but @wanted is a failure. */
static bool await_event(struct worker *connector, enum rdma_cm_event_type wanted, const char *step,
			int64_t deadline)
{
	struct engine *e = connector->engine;
	struct pollfd channel = { e->events->fd, POLLIN };

	while (clock_now_ms() < deadline && !engine_is_stopped(e)) {
		struct rdma_cm_event *next, event;

		if (poll(&channel, 1, LOOK_FOR_STOP_MS) <= 0)
			continue;
		if (!cm_step(e, step, rdma_get_cm_event(e->events, &next)))
			return false;
		event = *next;
		rdma_ack_cm_event(next);
		if (event.event == wanted)
			return true;
		if (event.event != RDMA_CM_EVENT_CONNECT_REQUEST)
			return engine_step(e, step,
					   event.status < 0 ? -event.status : ECONNREFUSED);
		if (!answer(connector->peer, event.id))
			return false;
	}
	return engine_step(e, step, ETIMEDOUT);
}

static void on_alarm(int signal)
{
}

/* On siw, rdma_connect waits in the kernel, for minutes if nothing answers. A signal ends that. */
static int connect_within(struct rdma_cm_id *id, struct rdma_conn_param asked, int limit_ms)
{
	struct sigevent event = { .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGALRM };
	struct itimerspec limit = { .it_value = { limit_ms / 1000, limit_ms % 1000 * 1000000L },
				    .it_interval.tv_sec = 1 };
	timer_t timer;
	int error;

	event._sigev_un._tid = current_thread_id();
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = on_alarm }, NULL);
	if (timer_create(CLOCK_MONOTONIC, &event, &timer))
		return errno;
	timer_settime(timer, 0, &limit, NULL);
	error = rdma_connect(id, &asked) ? errno : 0;
	timer_delete(timer);
	return error == EINTR ? ETIMEDOUT : error;
}

static bool resolve(struct worker *connector, struct rdma_cm_id *id, const struct path *path,
		    int limit_ms)
{
	static const char step[] = "resolving the peer's address";
	int64_t deadline = clock_now_ms() + limit_ms;
	struct engine *e = connector->engine;
	union ip_sockaddr peer;

	ip_to_sockaddr(&path->addr[SIDE_A]->ip, e->listener_port, path->addr[SIDE_B]->link, &peer);
	return cm_step(e, step, rdma_resolve_addr(id, NULL, &peer.any, limit_ms)) &&
	       await_event(connector, RDMA_CM_EVENT_ADDR_RESOLVED, step, deadline) &&
	       cm_step(e, step, rdma_resolve_route(id, limit_ms)) &&
	       await_event(connector, RDMA_CM_EVENT_ROUTE_RESOLVED, step, deadline);
}

bool iwarp_connect_queue(struct worker *connector, const struct path *path, int limit_ms)
{
	struct engine *e = connector->engine;
	struct rdma_cm_id *id = NULL;
	int64_t deadline;

	if (!make_id(e, &id, path->addr[SIDE_B]) || !resolve(connector, id, path, limit_ms)) {
		if (id)
			rdma_destroy_id(id);
		return false;
	}
	deadline = clock_now_ms() + limit_ms;
	/* Each of the two ends reports that it is established. */
	return worker_add_queue(connector, id) &&
	       engine_step(e, "connecting", connect_within(id, parameters(connector), limit_ms)) &&
	       await_event(connector, RDMA_CM_EVENT_ESTABLISHED, "connecting", deadline) &&
	       await_event(connector, RDMA_CM_EVENT_ESTABLISHED, "connecting", deadline);
}
