/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "rig/decide/tracker.h"

#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* A dump that takes several messages can skip an entry, so one absence proves nothing. */
#define ABSENCES 2
/* A socket outlives its connection until the far end has answered. */
#define SOCKET_WAIT_MS 3000

int rig_tracker_init(struct rig_tracker *tracker, struct rig_ledger *ledger, const int *lids,
		     enum rig_owner (*owner_of)(int pid))
{
	*tracker = (struct rig_tracker){ ledger, { ledger->rig, lids }, owner_of };
	tracker->ports = calloc(ledger->ports.count + 1, sizeof(*tracker->ports));
	return tracker->ports ? 0 : -ENOMEM;
}

static int index_of(const struct rig_tracker *tracker, const struct rig_port *port)
{
	return (int)(port - tracker->view.rig->ports.items);
}

static const struct rig_port *port_of(const struct rig_tracker *tracker,
				      const struct rig_open_end *end)
{
	return &tracker->view.rig->ports.items[end->key.port];
}

static int compare_endpoints(const struct rig_endpoint *a, const struct rig_endpoint *b)
{
	return a->port != b->port ? a->port - b->port : memcmp(&a->ip, &b->ip, sizeof(a->ip));
}

/* An end begins with its key. */
static int compare_keys(const void *left, const void *right)
{
	const struct rig_end_key *a = left, *b = right;
	int order = a->port != b->port ? a->port - b->port : (a->qp > b->qp) - (a->qp < b->qp);

	if (!order)
		order = compare_endpoints(&a->local, &b->local);
	return order ? order : compare_endpoints(&a->remote, &b->remote);
}

static struct rig_open_end *find(const struct rig_tracker *tracker, struct rig_end_key key)
{
	struct rig_open_end **node = tfind(&key, &tracker->by_key, compare_keys);

	return node ? *node : NULL;
}

static struct rig_end_key key_of(const struct rig_tracker *tracker, const struct rig_port *port,
				 uint32_t qp, struct rig_endpoint local, struct rig_endpoint remote)
{
	if (port->transport == RIG_IWARP)
		return (struct rig_end_key){ index_of(tracker, port), 0, local, remote };
	return (struct rig_end_key){ .port = index_of(tracker, port), .qp = qp };
}

static void mark_seen(const struct rig_tracker *tracker, struct rig_open_end *end)
{
	end->seen_in_dump = tracker->ports[end->key.port].dumps;
	end->last_ms = tracker->now_ms;
}

static void mark_gone(struct rig_tracker *tracker, struct rig_open_end *end)
{
	if (!end->gone)
		tdelete(end, &tracker->by_key, compare_keys);
	end->gone = true;
}

/* It takes the place of an older end with that key. NULL if memory has run out. */
static struct rig_open_end *add_end(struct rig_tracker *tracker, struct rig_end_key key)
{
	struct rig_open_end *older = find(tracker, key), *end = calloc(1, sizeof(*end));
	struct rig_open_end **slot = end ? rig_append(tracker->ends) : NULL;

	if (!slot) {
		free(end);
		tracker->out_of_memory = true;
		return NULL;
	}
	if (older)
		mark_gone(tracker, older);
	*end = (struct rig_open_end){ .key = key,
				      .first_ms = tracker->now_ms,
				      .noted_in_look = -1 };
	*slot = end;
	mark_seen(tracker, end);
	if (!tsearch(end, &tracker->by_key, compare_keys))
		end->gone = tracker->out_of_memory = true;
	return end;
}

static void join(struct rig_tracker *tracker, struct rig_open_end *a, struct rig_open_end *b)
{
	a->far = b;
	b->far = a;
	tracker->has_paired |= a->own && b->own;
	if (a->own || b->own)
		tracker->calling = NULL;
}

/* Numbers alone join two ends on one port only when no other end can come any more. */
static void pair(struct rig_tracker *tracker, struct rig_open_end *end, bool is_last_chance)
{
	struct rig_open_end *best = NULL;
	int best_rank = 0;

	if (end->far || end->is_datagram)
		return;
	rig_foreach(port, tracker->view.rig->ports) {
		struct rig_open_end *other = find(tracker, key_of(tracker, port, end->remote_qp,
								  end->key.remote, end->key.local));
		enum rig_fit fit;
		int rank;

		if (!other || other->far || other->is_datagram)
			continue;
		fit = port->transport == RIG_IWARP ? RIG_FIT_BY_ADDRESS
						   : rig_ends_fit(tracker->view, end, other);
		if (fit == RIG_FIT_BY_NUMBERS && other->key.port == end->key.port)
			rank = is_last_chance && other != end;
		else
			rank = 2 * (int)fit;
		if (rank > best_rank) {
			best = other;
			best_rank = rank;
		}
	}
	if (best)
		join(tracker, end, best);
}

static void describe(const struct rig_port *port, const struct rig_note *note,
		     struct rig_open_end *end)
{
	end->own = end->recorded = true;
	end->pid = MAX(note->pid, 0);
	end->qp = note->qp_number & RIG_PSN_MASK;
	end->remote_qp = note->remote_qp_number & RIG_PSN_MASK;
	end->role = note->cm_role <= RIG_ACCEPTOR ? note->cm_role : RIG_NO_CM_ROLE;
	end->is_datagram = note->kind != RIG_NOTE_CONNECTED;
	if (port->transport == RIG_INFINIBAND) {
		end->remote_lid = note->remote_lid;
	} else {
		end->local = rig_ip_from_sockaddr(&note->local.any);
		end->remote = rig_ip_from_sockaddr(&note->remote.any);
	}
}

/* Programs make address handles by the thousand, so there is one entry for each pair of ports. */
static void add_datagram_path(struct rig_tracker *tracker, const struct rig_port *port,
			      const struct rig_note *note)
{
	struct rig_open_end end = { .key.port = index_of(tracker, port),
				    .first_ms = tracker->now_ms,
				    .last_ms = tracker->now_ms };
	struct rig_connection path, *slot;

	describe(port, note, &end);
	end.role = RIG_CONNECTOR;
	path = rig_connection_of(tracker->view, &end);
	rig_foreach(known, tracker->datagram_paths)
		if (known->from.port == path.from.port && known->to.port == path.to.port)
			return;
	slot = rig_append(tracker->datagram_paths);
	if (slot)
		*slot = path;
	else
		tracker->out_of_memory = true;
}

static struct rig_open_end *note_opening(struct rig_tracker *tracker, const struct rig_port *port,
					 const struct rig_note *note, struct rig_end_key key)
{
	struct rig_open_end *end = find(tracker, key);

	/* Polling can see a QP just before the recorder tells of it. */
	if (!end || end->recorded ||
	    (port->transport != RIG_IWARP && end->remote_qp != note->remote_qp_number))
		end = add_end(tracker, key);
	if (!end)
		return NULL;
	/* Elsewhere a QP gets its peer only from an answer, which may be another host's. */
	if (port->transport != RIG_IWARP)
		tracker->calling = NULL;
	describe(port, note, end);
	end->has_first_psn = true;
	end->first_psn = note->receive_psn;
	pair(tracker, end, false);
	return end;
}

static void note_for_device(struct rig_tracker *tracker, const struct rig_port *device,
			    const struct rig_note *note)
{
	rig_foreach(port, tracker->view.rig->ports) {
		struct rig_port_ledger *entry = rig_ledger_port(tracker->ledger, port);

		if (strcmp(port->device, device->device) != 0)
			continue;
		if (note->kind == RIG_NOTE_DOMAIN)
			entry->domains_recorded++;
		else
			entry->has_hidden_qps = true;
	}
}

void rig_tracker_note(struct rig_tracker *tracker, const struct rig_note *note)
{
	char device[RIG_NAME_SIZE];
	const struct rig_port *port;
	struct rig_open_end *end;
	struct rig_end_key key;

	rig_set(device, note->device);
	port = rig_port_numbered(tracker->view.rig, device, note->port);
	if (!port) {
		tracker->ledger->sources.unknown_device = true;
		return;
	}
	key = key_of(tracker, port, note->qp_number, rig_endpoint_of(&note->local),
		     rig_endpoint_of(&note->remote));

	switch (note->kind) {
	case RIG_NOTE_CONNECTED:
	case RIG_NOTE_DATAGRAM_QP:
		end = note_opening(tracker, port, note, key);
		break;
	case RIG_NOTE_WITHDRAWN:
		end = find(tracker, key);
		if (end)
			end->withdrawn = true;
		break;
	case RIG_NOTE_CLOSED:
		end = find(tracker, key);
		if (end && note->has_counts) {
			end->has_final_counts = true;
			end->sent = note->sent & RIG_PSN_MASK;
			end->received = MAX(end->received, note->received & RIG_PSN_MASK);
		}
		break;
	case RIG_NOTE_CALLING:
		if (!tracker->calling)
			tracker->calling_since_ms = tracker->now_ms;
		tracker->calling = port;
		return;
	case RIG_NOTE_REFUSED:
		tracker->calling = NULL;
		return;
	case RIG_NOTE_ADDRESS_HANDLE:
		add_datagram_path(tracker, port, note);
		return;
	default:
		note_for_device(tracker, port, note);
		return;
	}
	if (end) {
		mark_seen(tracker, end);
		end->noted_in_look = tracker->ledger->sources.looks;
	}
}

void rig_tracker_socket(struct rig_tracker *tracker, const struct rig_socket *socket)
{
	rig_foreach(port, tracker->view.rig->ports) {
		struct rig_open_end *end =
			rig_port_uses_host_tcp(port)
				? find(tracker, key_of(tracker, port, 0, socket->source,
						       socket->destination))
				: NULL;

		if (end && (socket->closed || !end->socket.closed)) {
			end->has_socket = true;
			end->socket = *socket;
		}
	}
}

static bool has_socket_to_come(const struct rig_tracker *tracker, const struct rig_open_end *end)
{
	return end->own && !end->gone && !end->withdrawn && !end->socket.closed &&
	       rig_port_uses_host_tcp(port_of(tracker, end));
}

bool rig_tracker_lacks_sockets(const struct rig_tracker *tracker)
{
	rig_foreach(end, tracker->ends)
		if (has_socket_to_come(tracker, *end) && !(*end)->has_socket)
			return true;
	return false;
}

static struct rig_open_end *add_polled_end(struct rig_tracker *tracker, struct rig_end_key key,
					   int pid, uint32_t qp)
{
	struct rig_open_end *end = add_end(tracker, key);

	if (end) {
		/* Asked once, since the thread that made the QP may end before the QP does. */
		end->own = pid > 0 && tracker->owner_of(pid) == RIG_OWNER_COMMAND;
		end->pid = pid;
		end->qp = qp;
	}
	return end;
}

static void poll_qp(struct rig_tracker *tracker, const struct rig_qp *qp)
{
	struct rig_end_key key = { .port = index_of(tracker, qp->port), .qp = qp->number };
	struct rig_open_end *end = find(tracker, key);
	bool is_connected = qp->role == RIG_QP_CONNECTED;

	/* IPoIB carries rdma_cm's address resolution, and its QPs are nobody's test. */
	if (qp->is_ipoib || (end && end->noted_in_look == tracker->ledger->sources.looks))
		return;
	if (is_connected && end &&
	    (end->is_datagram || (qp->remote_number && end->remote_qp != qp->remote_number)))
		end = NULL;
	if (!end && (is_connected || (qp->role == RIG_QP_DATAGRAM && qp->pid > 0))) {
		end = add_polled_end(tracker, key, qp->pid, qp->number);
		if (end) {
			end->is_datagram = !is_connected;
			end->remote_qp = qp->remote_number;
		}
	}
	if (!end)
		return;
	mark_seen(tracker, end);

	/* Zero is what a driver gives that does not report the number. */
	if (!is_connected || !qp->receive_psn)
		return;
	if (!end->has_first_psn)
		end->first_psn = qp->receive_psn;
	end->has_first_psn = true;
	end->received = MAX(end->received, (qp->receive_psn - end->first_psn) & RIG_PSN_MASK);
}

static enum rig_cm_role polled_role(const struct rig_resources *resources,
				    const struct rig_cm_id *id)
{
	rig_foreach(listener, resources->cm_ids)
		if (listener->listening && listener->source.port == id->source.port)
			return RIG_ACCEPTOR;
	return RIG_NO_CM_ROLE;
}

static void poll_cm_id(struct rig_tracker *tracker, const struct rig_resources *resources,
		       const struct rig_cm_id *id)
{
	struct rig_end_key key =
		key_of(tracker, id->port, id->qp_number, id->source, id->destination);
	struct rig_open_end *end = find(tracker, key);

	if (!id->qp_number || !id->destination.ip.family)
		return;
	if (id->port->transport == RIG_IWARP) {
		if (!end && id->connected)
			end = add_polled_end(tracker, key, id->pid, id->qp_number);
		if (end)
			mark_seen(tracker, end);
	}
	if (end && !end->recorded && !end->remote.family) {
		end->local = id->source.ip;
		end->remote = id->destination.ip;
		if (end->own)
			end->role = polled_role(resources, id);
	}
}

void rig_tracker_dump(struct rig_tracker *tracker, const struct rig_port *device,
		      const struct rig_resources *resources)
{
	rig_foreach(port, tracker->view.rig->ports)
		if (!strcmp(port->device, device->device))
			tracker->ports[index_of(tracker, port)].dumps++;
	rig_foreach(qp, resources->qps)
		poll_qp(tracker, qp);
	rig_foreach(id, resources->cm_ids)
		poll_cm_id(tracker, resources, id);
}

/* What an end tells of its port, apart from its connection. */
static void book_end(struct rig_tracker *tracker, const struct rig_open_end *end)
{
	struct rig_port_ledger *entry = &tracker->ledger->ports.items[end->key.port];
	struct rig_tracked_port *port = &tracker->ports[end->key.port];

	if (end->own) {
		entry->has_hidden_qps |= !end->recorded;
		port->sent_datagrams |= end->is_datagram && end->sent;
		port->has_unread_datagrams |= end->is_datagram && !end->has_final_counts;
	} else if (!end->is_datagram && !entry->has_foreign_connection) {
		entry->has_foreign_connection = true;
		entry->foreign_pid = end->pid;
	}
}

static void book_connection(struct rig_tracker *tracker, const struct rig_open_end *end)
{
	struct rig_connection connection;

	if (!end->own && end->far)
		end = end->far;
	if (!end->own || end->is_datagram)
		return;
	connection = rig_connection_of(tracker->view, end);
	if (end->withdrawn && (!end->far || end->far->withdrawn) &&
	    connection.payload != RIG_PAYLOAD_MOVED)
		return;
	if (rig_ledger_add_connection(tracker->ledger, &connection))
		tracker->out_of_memory = true;
}

static void book_gone_ends(struct rig_tracker *tracker)
{
	size_t kept = 0;

	/* Both ends leave together, and the earlier one speaks for them. */
	rig_foreach(slot, tracker->ends) {
		struct rig_open_end *end = *slot;

		end->is_booked = end->gone && (!end->far || end->far->gone);
		if (!end->is_booked)
			continue;
		book_end(tracker, end);
		if (!end->far || end->far == end || !end->far->is_booked)
			book_connection(tracker, end);
	}
	rig_foreach(slot, tracker->ends) {
		if ((*slot)->is_booked)
			free(*slot);
		else
			tracker->ends.items[kept++] = *slot;
	}
	tracker->ends.count = kept;
}

static bool has_left(const struct rig_tracker *tracker, const struct rig_open_end *end)
{
	return tracker->ports[end->key.port].dumps - end->seen_in_dump >= ABSENCES &&
	       (!has_socket_to_come(tracker, end) ||
		tracker->now_ms - end->last_ms > SOCKET_WAIT_MS);
}

void rig_tracker_end_look(struct rig_tracker *tracker)
{
	for (size_t i = 0; i < tracker->ledger->ports.count; i++)
		tracker->ports[i].own_ends = 0;
	rig_foreach(slot, tracker->ends)
		if (!(*slot)->gone && !(*slot)->recorded)
			pair(tracker, *slot, has_left(tracker, *slot));
	rig_foreach(slot, tracker->ends) {
		struct rig_open_end *end = *slot;

		if (has_left(tracker, end))
			mark_gone(tracker, end);
		tracker->has_payload |=
			end->own && end->far &&
			(end->received || port_of(tracker, end)->transport == RIG_IWARP);
		if (!end->gone && end->own)
			tracker->ports[end->key.port].own_ends++;
	}
	book_gone_ends(tracker);
}

int rig_tracker_finish(struct rig_tracker *tracker)
{
	rig_foreach(slot, tracker->ends)
		if (!(*slot)->gone)
			pair(tracker, *slot, true);
	rig_foreach(slot, tracker->ends)
		mark_gone(tracker, *slot);
	book_gone_ends(tracker);

	rig_foreach(path, tracker->datagram_paths) {
		const struct rig_tracked_port *port = &tracker->ports[path->from.port];

		if (port->sent_datagrams)
			path->payload = RIG_PAYLOAD_MOVED;
		else if (!port->has_unread_datagrams)
			path->payload = RIG_PAYLOAD_NONE;
		path->last_ms = tracker->now_ms;
		if (rig_ledger_add_connection(tracker->ledger, path))
			tracker->out_of_memory = true;
	}
	free(tracker->datagram_paths.items);
	free(tracker->ends.items);
	free(tracker->ports);
	return tracker->out_of_memory ? -ENOMEM : 0;
}
