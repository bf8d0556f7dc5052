/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Following each connection of a command to its far end. */
#include <errno.h>
#include <stdlib.h>

#include "rig/decide/path.h"
#include "rig/decide/verdict.h"

/* A connection that is briefer than the pause between two looks can be missed. */
#define LEAST_PAUSE_MS 2
/* The pause is this many times the CPU time of a look, which bounds what watching takes. */
#define PAUSE_PER_LOOK 8
/* Before the first connection there is no traffic to disturb, so looks may come sooner. */
#define CLOSE_WATCH_MS 10000

struct look {
	const struct rig *rig;
	const struct rig_resources *resources;
	bool (*is_own)(int pid);
	struct rig_history *history;
};

int rig_history_init(const struct rig *rig, struct rig_history *history)
{
	*history = (struct rig_history){
		.ports = calloc(rig->ports.count + 1, sizeof(*history->ports)),
	};
	return history->ports ? 0 : -ENOMEM;
}

void rig_history_free(struct rig_history *history)
{
	free(history->ports);
	free(history->reaches.items);
	free(history->connections.items);
	*history = (struct rig_history){ 0 };
}

struct rig_port_history *rig_history_of(const struct rig *rig, const struct rig_history *history,
					const struct rig_port *port)
{
	return &history->ports[port - rig->ports.items];
}

static bool add_reach(const struct look *look, const struct rig_port *from,
		      const struct rig_port *to)
{
	struct rig_reach *reach;

	if (rig_same_physical_port(look->rig, from, to)) {
		rig_history_of(look->rig, look->history, from)->looped = true;
		return true;
	}
	rig_foreach(known, look->history->reaches)
		if (known->from == from && known->to == to)
			return true;
	reach = rig_append(look->history->reaches);
	if (reach)
		*reach = (struct rig_reach){ from, to };
	return reach;
}

static bool trace_by_address(const struct look *look, const struct rig_cm_id *id)
{
	const struct rig *rig = look->rig;
	struct rig_path path = { .port[0] = id->port };

	path.addr[0] = rig_find_addr(rig, &id->source,
				     id->source_scope ? id->source_scope : id->port->link);
	if (!path.addr[0])
		return false;
	path.addr[1] = rig_find_addr(rig, &id->destination, path.addr[0]->link);
	path.port[1] = path.addr[1] ? rig_port_of_link(rig, path.addr[1]->link) : NULL;
	if (!path.port[1])
		return false;

	/* Both ends can be on the right devices while the kernel carries the bytes through lo. */
	if (rig_driver_of(id->port)->may_use_lo && rig_ip_family(&id->source) != RIG_LINK_LOCAL &&
	    !rig_is_steered(rig, path.addr[0], path.addr[1]))
		return add_reach(look, id->port, id->port);
	return add_reach(look, id->port, path.port[1]);
}

/* Without rdma_cm there are no addresses to be seen, only two QPs that name each other. */
static bool trace_by_number(const struct look *look, const struct rig_qp *qp)
{
	const struct rig_port *far = NULL;
	size_t partners = 0;

	rig_foreach(other, look->resources->qps) {
		if (other->role != RIG_QP_CONNECTED || other->number != qp->remote_number ||
		    other->remote_number != qp->number || other == qp)
			continue;
		partners++;
		if (!far || far == qp->port)
			far = other->port;
	}
	/* Devices number their QPs alike, so a QP may also name its own number. */
	if (partners > 1 || (far && qp->number == qp->remote_number))
		rig_history_of(look->rig, look->history, qp->port)->unsure = true;
	return far && add_reach(look, qp->port, far);
}

/* Returns the end if it is the command's, and has not been traced yet. */
static struct rig_connection *meet(const struct look *look, const struct rig_port *port,
				   uint32_t number, uint32_t remote_number, int pid)
{
	struct rig_connection *end = NULL;

	rig_foreach(known, look->history->connections)
		if (known->port == port && known->number == number &&
		    known->remote_number == remote_number)
			end = known;
	if (!end) {
		end = rig_append(look->history->connections);
		if (!end) {
			look->history->has_gaps = true;
			return NULL;
		}
		/* Asked once, since the thread that made the QP may end before the QP does. */
		*end = (struct rig_connection){ port, number, remote_number,
						.own = pid && look->is_own(pid) };
	}
	end->present = true;
	if (!end->own)
		rig_history_of(look->rig, look->history, port)->foreign = true;
	return end->own && !end->traced ? end : NULL;
}

static const struct rig_cm_id *id_of(const struct look *look, const struct rig_qp *qp)
{
	rig_foreach(id, look->resources->cm_ids)
		if (id->port == qp->port && id->qp_number == qp->number && id->destination.family)
			return id;
	return NULL;
}

static void forget_closed(const struct look *look)
{
	struct rig_history *history = look->history;
	size_t kept = 0;

	rig_foreach(end, history->connections) {
		if (end->present)
			history->connections.items[kept++] = *end;
		else if (end->own && !end->traced)
			rig_history_of(look->rig, history, end->port)->untraced = true;
	}
	history->connections.count = kept;
}

void rig_history_note(const struct rig *rig, const struct rig_resources *resources,
		      bool (*is_own)(int pid), struct rig_history *history)
{
	struct look look = { rig, resources, is_own, history };
	struct rig_connection *end;

	rig_foreach(known, history->connections)
		known->present = false;

	rig_foreach(qp, resources->qps) {
		struct rig_port_history *seen = rig_history_of(rig, history, qp->port);
		const struct rig_cm_id *id;

		if (qp->role == RIG_QP_DATAGRAM && qp->pid && !seen->datagrams)
			seen->datagrams = is_own(qp->pid);
		if (qp->role != RIG_QP_CONNECTED || qp->port->transport == RIG_IWARP)
			continue;
		end = meet(&look, qp->port, qp->number, qp->remote_number, qp->pid);
		if (!end)
			continue;
		id = id_of(&look, qp);
		end->traced = id ? trace_by_address(&look, id) : trace_by_number(&look, qp);
		history->traced_ends += end->traced;
	}
	/* Every iWARP connection has an id, and siw does not report its QPs' state. */
	rig_foreach(id, resources->cm_ids) {
		if (!id->connected || !id->qp_number || id->port->transport != RIG_IWARP)
			continue;
		end = meet(&look, id->port, id->qp_number, 0, id->pid);
		if (!end)
			continue;
		end->traced = trace_by_address(&look, id);
		history->traced_ends += end->traced;
	}
	forget_closed(&look);
}

int rig_history_pause_ms(const struct rig_history *history, int64_t look_us, int64_t watched_ms)
{
	bool closely = history->traced_ends < 2 && watched_ms < CLOSE_WATCH_MS;
	int64_t pause_ms = (closely ? 1 : PAUSE_PER_LOOK) * look_us / 1000;

	return pause_ms > LEAST_PAUSE_MS ? (int)pause_ms : LEAST_PAUSE_MS;
}
