/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What the recorder's notes, and siw's sockets, tell the tracker. */
#include <string.h>
#include <sys/param.h>

#include "proof/open_ends.h"

#define FIRST_MULTICAST_LID 0xc000

static void describe(const struct rig_port *port, const struct rig_note *note,
		     struct rig_open_end *end)
{
	end->own = end->recorded = true;
	end->pid = MAX(note->pid, 0);
	end->qp = note->qp_number & RIG_PSN_MASK;
	end->remote_qp = note->remote_qp_number & RIG_PSN_MASK;
	end->role = note->cm_role <= RIG_ACCEPTOR ? note->cm_role : RIG_NO_CM_ROLE;
	end->private_data_bytes = note->private_data_bytes;
	end->only_reads = note->only_reads;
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
	struct rig_open_end end = { .key.port = rig_tracked_index(tracker, port),
				    .first_ms = tracker->now_ms,
				    .last_ms = tracker->now_ms };
	struct rig_connection path, *slot;

	describe(port, note, &end);
	end.role = RIG_CONNECTOR;
	path = rig_connection_of(tracker->view, &end);
	path.is_multicast =
		end.remote_lid >= FIRST_MULTICAST_LID || rig_ip_is_multicast(&end.remote);
	rig_foreach(known, tracker->datagram_paths)
		if (rig_connections_are_alike(known, &path))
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
	struct rig_open_end *end = rig_find_open_end(tracker, key);

	/* Polling can see a QP just before the recorder tells of it. */
	if (!end || end->recorded ||
	    (port->transport != RIG_IWARP && end->remote_qp != note->remote_qp_number))
		end = rig_add_open_end(tracker, key);
	if (!end)
		return NULL;
	/* Elsewhere a QP gets its peer only from an answer, which may be another host's. */
	if (port->transport != RIG_IWARP)
		tracker->calling = NULL;
	describe(port, note, end);
	end->has_first_psn = true;
	end->first_psn = note->receive_psn;
	rig_pair_end(tracker, end, false);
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
		else if (note->kind == RIG_NOTE_QP_MADE || note->kind == RIG_NOTE_QP_KNOWN)
			entry->qps_unseen += note->kind == RIG_NOTE_QP_MADE ? 1 : -1;
		else
			entry->has_hidden_qps = true;
	}
}

static void count_datagram_qp(struct rig_tracker *tracker, const struct rig_open_end *end,
			      int change)
{
	struct rig_tracked_port *port = &tracker->ports[end->key.port];

	port->open_datagram_qps += end->is_datagram ? change : 0;
	port->most_datagram_qps = MAX(port->most_datagram_qps, port->open_datagram_qps);
}

void rig_tracker_note(struct rig_tracker *tracker, const struct rig_note *note)
{
	char device[RIG_NAME_SIZE];
	const struct rig_port *port;
	struct rig_open_end *end;
	struct rig_end_key key;

	if (note->kind == RIG_NOTE_ELSEWHERE) {
		tracker->ledger->peer_elsewhere = rig_endpoint_of(&note->remote).ip;
		return;
	}
	rig_set(device, note->device);
	port = rig_port_numbered(tracker->view.rig, device, note->port);
	if (!port) {
		tracker->ledger->sources.unknown_device = true;
		return;
	}
	key = rig_open_end_key(tracker, port, note->qp_number, rig_endpoint_of(&note->local),
			       rig_endpoint_of(&note->remote));

	switch (note->kind) {
	case RIG_NOTE_CONNECTED:
	case RIG_NOTE_DATAGRAM_QP:
		end = note_opening(tracker, port, note, key);
		if (end)
			count_datagram_qp(tracker, end, 1);
		break;
	case RIG_NOTE_WITHDRAWN:
		end = rig_find_open_end(tracker, key);
		if (end)
			end->withdrawn = true;
		break;
	case RIG_NOTE_CLOSED:
		end = rig_find_open_end(tracker, key);
		if (end)
			count_datagram_qp(tracker, end, -1);
		if (end && note->has_counts && rig_driver_of(port)->psns_move) {
			end->has_final_counts = true;
			end->only_reads &= note->only_reads != 0;
			end->sent = note->sent & RIG_PSN_MASK;
			end->received = MAX(end->received, note->received & RIG_PSN_MASK);
		}
		break;
	case RIG_NOTE_JOINED:
		tracker->ports[key.port].has_group_member = true;
		return;
	case RIG_NOTE_UNUSED_QP:
		return;
	case RIG_NOTE_CALLING:
		tracker->ledger->sources.cm_requests++;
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
		rig_mark_end_seen(tracker, end);
		end->noted_in_poll = tracker->ledger->sources.polls;
	}
}

void rig_tracker_route_change(struct rig_tracker *tracker, const struct rig_route_change *change)
{
	rig_foreach(end, tracker->ends)
		if (rig_driver_of(rig_tracked_port(tracker, *end))->uses_host_tcp &&
		    !(*end)->socket.closed)
			(*end)->was_rerouted |= rig_change_reroutes(tracker->view, change, *end);
}

static struct rig_socket counts_since(struct rig_socket socket, const struct rig_socket *earlier)
{
	socket.bytes -= earlier->bytes;
	socket.segments -= earlier->segments;
	socket.new_bytes -= earlier->new_bytes;
	socket.new_data_segments -= earlier->new_data_segments;
	socket.data_segments_received -= earlier->data_segments_received;
	socket.bytes_received -= earlier->bytes_received;
	return socket;
}

void rig_tracker_socket(struct rig_tracker *tracker, const struct rig_socket *socket)
{
	/* Two CPUs can each make a socket for one handshake. The loser's ends at once, unused. */
	if (!socket->bytes)
		return;
	rig_foreach(port, tracker->view.rig->ports) {
		struct rig_open_end *end =
			rig_driver_of(port)->uses_host_tcp
				? rig_find_open_end(tracker, rig_open_end_key(tracker, port, 0,
									      socket->source,
									      socket->destination))
				: NULL;

		if (end && socket->closed)
			end = rig_first_to_close(tracker, end);
		if (end && (socket->closed || !end->socket.closed)) {
			if (end->predates_run && !end->has_socket)
				end->before_run = *socket;
			end->has_socket = true;
			end->socket = counts_since(*socket, &end->before_run);
		}
	}
}
