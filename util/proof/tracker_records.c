/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What the recorder's records, and siw's sockets, tell the tracker. */
#include <string.h>
#include <sys/param.h>

#include "proof/open_ends.h"

#define FIRST_MULTICAST_LID 0xc000

static void describe(const struct port *port, const struct record *record, struct open_end *end)
{
	end->own = end->recorded = true;
	end->pid = MAX(record->pid, 0);
	end->qp = record->qp_number & PSN_MASK;
	end->remote_qp = record->remote_qp_number & PSN_MASK;
	end->role = record->cm_role <= CM_ROLE_ACCEPTOR ? record->cm_role : CM_ROLE_NONE;
	end->private_data_bytes = record->private_data_bytes;
	end->only_reads = record->only_reads;
	end->is_datagram = record->kind != RECORD_CONNECTED;
	if (port->transport == TRANSPORT_INFINIBAND) {
		end->remote_lid = record->remote_lid;
	} else {
		end->local = ip_from_sockaddr(&record->local.any);
		end->remote = ip_from_sockaddr(&record->remote.any);
	}
}

/* Programs make address handles by the thousand, so there is one entry for each pair of ports. */
static void add_datagram_path(struct tracker *tracker, const struct port *port,
			      const struct record *record)
{
	struct open_end end = { .key.port = tracked_index(tracker, port),
				.first_ms = tracker->now_ms,
				.last_ms = tracker->now_ms };
	struct connection path, *slot;

	describe(port, record, &end);
	end.role = CM_ROLE_CONNECTOR;
	path = connection_of(tracker->view, &end);
	path.is_multicast = end.remote_lid >= FIRST_MULTICAST_LID || ip_is_multicast(&end.remote);
	list_foreach(known, tracker->datagram_paths)
		if (connections_are_alike(known, &path))
			return;
	slot = list_append(tracker->datagram_paths);
	if (slot)
		*slot = path;
	else
		tracker->out_of_memory = true;
}

static struct open_end *record_opening(struct tracker *tracker, const struct port *port,
				       const struct record *record, struct end_key key)
{
	struct open_end *end = find_open_end(tracker, key);

	/* Polling can see a QP just before the recorder tells of it. */
	if (!end || end->recorded ||
	    (port->transport != TRANSPORT_IWARP && end->remote_qp != record->remote_qp_number))
		end = add_open_end(tracker, key);
	if (!end)
		return NULL;
	/* Elsewhere a QP gets its peer only from an answer, which may be another host's. */
	if (port->transport != TRANSPORT_IWARP)
		tracker->calling = NULL;
	describe(port, record, end);
	end->has_first_psn = true;
	end->first_psn = record->receive_psn;
	pair_end(tracker, end, false);
	return end;
}

static void record_for_device(struct tracker *tracker, const struct port *device,
			      const struct record *record)
{
	list_foreach(port, tracker->view.snap->ports) {
		struct port_ledger *entry = ledger_port(tracker->ledger, port);

		if (strcmp(port->device, device->device) != 0)
			continue;
		if (record->kind == RECORD_PD)
			entry->pds_recorded++;
		else if (record->kind == RECORD_QP_MADE || record->kind == RECORD_QP_KNOWN)
			entry->qps_unseen += record->kind == RECORD_QP_MADE ? 1 : -1;
		else
			entry->has_hidden_qps = true;
	}
}

static void count_datagram_qp(struct tracker *tracker, const struct open_end *end, int change)
{
	struct tracked_port *port = &tracker->ports[end->key.port];

	port->open_datagram_qps += end->is_datagram ? change : 0;
	port->most_datagram_qps = MAX(port->most_datagram_qps, port->open_datagram_qps);
}

void tracker_record(struct tracker *tracker, const struct record *record)
{
	char device[NAME_SIZE];
	const struct port *port;
	struct open_end *end;
	struct end_key key;

	if (record->kind == RECORD_ELSEWHERE) {
		tracker->ledger->peer_elsewhere = ip_endpoint_of(&record->remote).ip;
		return;
	}
	text_set(device, record->device);
	port = port_numbered(tracker->view.snap, device, record->port);
	if (!port) {
		tracker->ledger->sources.unknown_device = true;
		return;
	}
	key = open_end_key(tracker, port, record->qp_number, ip_endpoint_of(&record->local),
			   ip_endpoint_of(&record->remote));

	switch (record->kind) {
	case RECORD_CONNECTED:
	case RECORD_DATAGRAM_QP:
		end = record_opening(tracker, port, record, key);
		if (end)
			count_datagram_qp(tracker, end, 1);
		break;
	case RECORD_WITHDRAWN:
		end = find_open_end(tracker, key);
		if (end)
			end->withdrawn = true;
		break;
	case RECORD_CLOSED:
		end = find_open_end(tracker, key);
		if (end)
			count_datagram_qp(tracker, end, -1);
		if (end && record->has_counts && driver_of(port)->psns_move) {
			end->has_final_counts = true;
			end->only_reads &= record->only_reads != 0;
			end->sent = record->sent & PSN_MASK;
			end->received = MAX(end->received, record->received & PSN_MASK);
		}
		break;
	case RECORD_JOINED:
		tracker->ports[key.port].has_group_member = true;
		return;
	case RECORD_UNUSED_QP:
		return;
	case RECORD_CALLING:
		tracker->ledger->sources.cm_requests++;
		if (!tracker->calling)
			tracker->calling_since_ms = tracker->now_ms;
		tracker->calling = port;
		return;
	case RECORD_REFUSED:
		tracker->calling = NULL;
		return;
	case RECORD_ADDRESS_HANDLE:
		add_datagram_path(tracker, port, record);
		return;
	default:
		record_for_device(tracker, port, record);
		return;
	}
	if (end) {
		mark_end_seen(tracker, end);
		end->recorded_in_poll = tracker->ledger->sources.polls;
	}
}

void tracker_route_change(struct tracker *tracker, const struct route_change *change)
{
	list_foreach(end, tracker->ends)
		if (driver_of(tracked_port(tracker, *end))->uses_host_tcp && !(*end)->socket.closed)
			(*end)->was_rerouted |= change_reroutes(tracker->view, change, *end);
}

static struct tcp_socket counts_since(struct tcp_socket socket, const struct tcp_socket *earlier)
{
	socket.bytes -= earlier->bytes;
	socket.segments -= earlier->segments;
	socket.new_bytes -= earlier->new_bytes;
	socket.new_data_segments -= earlier->new_data_segments;
	socket.data_segments_received -= earlier->data_segments_received;
	socket.bytes_received -= earlier->bytes_received;
	return socket;
}

void tracker_socket(struct tracker *tracker, const struct tcp_socket *socket)
{
	/* Two CPUs can each make a socket for one handshake. The loser's ends at once, unused. */
	if (!socket->bytes)
		return;
	list_foreach(port, tracker->view.snap->ports) {
		struct open_end *end =
			driver_of(port)->uses_host_tcp
				? find_open_end(tracker,
						open_end_key(tracker, port, 0, socket->source,
							     socket->destination))
				: NULL;

		if (end && socket->closed)
			end = first_to_close(tracker, end);
		if (end && (socket->closed || !end->socket.closed)) {
			if (end->predates_run && !end->has_socket)
				end->before_run = *socket;
			end->has_socket = true;
			end->socket = counts_since(*socket, &end->before_run);
		}
	}
}
