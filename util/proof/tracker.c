/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "proof/tracker.h"

#include <errno.h>
#include <stdlib.h>

#include "proof/open_ends.h"

/* A dump that takes several messages can skip an entry, so one absence proves nothing. */
#define ABSENCES 2

int tracker_init(struct tracker *tracker, struct ledger *ledger, const int *lids,
		 enum owner (*owner_of)(int pid))
{
	*tracker = (struct tracker){ ledger, { ledger->snap, lids }, owner_of };
	tracker->ports = calloc(ledger->ports.count + 1, sizeof(*tracker->ports));
	return tracker->ports ? 0 : -ENOMEM;
}

bool tracker_lacks_sockets(const struct tracker *tracker)
{
	list_foreach(end, tracker->ends)
		if (end_awaits_socket(tracker, *end) && !(*end)->has_socket)
			return true;
	return false;
}

/* What an end tells of its port, apart from its connection. */
static void close_end(struct tracker *tracker, const struct open_end *end)
{
	struct port_ledger *entry = &tracker->ledger->ports.items[end->key.port];
	struct tracked_port *port = &tracker->ports[end->key.port];

	if (end->own) {
		entry->has_hidden_qps |= !end->recorded;
		port->sent_datagrams |= end->is_datagram && end->sent;
		port->has_unread_datagrams |= end->is_datagram && !end->has_final_counts;
	} else if (!end->is_datagram && !entry->has_foreign_connection) {
		entry->has_foreign_connection = true;
		entry->foreign_pid = end->pid;
	}
}

static void add_to_ledger(struct tracker *tracker, const struct connection *connection)
{
	if (ledger_add_connection(tracker->ledger, connection))
		tracker->out_of_memory = true;
}

static void close_connection(struct tracker *tracker, const struct open_end *end)
{
	struct connection connection;

	if (!end->own && end->far)
		end = end->far;
	if (!end->own || end->is_datagram || end_only_asked(tracker->view, end))
		return;
	connection = connection_of(tracker->view, end);
	if (end->withdrawn && (!end->far || end->far->withdrawn) &&
	    connection.payload < PAYLOAD_SENT)
		return;
	add_to_ledger(tracker, &connection);
}

/* An end is gone as soon as another takes its key, which can be before its socket is announced. */
static bool is_settled(const struct tracker *tracker, const struct open_end *end)
{
	return !end || (end->gone && !end_awaits_socket(tracker, end));
}

static void close_gone_ends(struct tracker *tracker, bool is_last_chance)
{
	size_t kept = 0;

	/* Both ends leave together, and the earlier one speaks for them. */
	list_foreach(slot, tracker->ends) {
		struct open_end *end = *slot;

		end->is_in_ledger = is_last_chance ||
				    (is_settled(tracker, end) && is_settled(tracker, end->far));
		if (!end->is_in_ledger)
			continue;
		close_end(tracker, end);
		if (!end->far || end->far == end || !end->far->is_in_ledger)
			close_connection(tracker, end);
	}
	list_foreach(slot, tracker->ends) {
		if ((*slot)->is_in_ledger)
			free(*slot);
		else
			tracker->ends.items[kept++] = *slot;
	}
	tracker->ends.count = kept;
}

static bool has_left(const struct tracker *tracker, const struct open_end *end)
{
	return tracker->ports[end->key.port].dumps - end->seen_in_dump >= ABSENCES &&
	       !end_awaits_socket(tracker, end);
}

static bool shows_no_more_to_polling(const struct tracker *tracker, const struct open_end *end)
{
	return end->is_datagram ||
	       (end->far &&
		(end->received || tracked_port(tracker, end)->transport == TRANSPORT_IWARP));
}

void tracker_end_poll(struct tracker *tracker)
{
	for (size_t i = 0; i < tracker->ledger->ports.count; i++)
		tracker->ports[i].own_ends = 0;
	list_foreach(slot, tracker->ends)
		if (!(*slot)->gone && !(*slot)->recorded)
			pair_end(tracker, *slot, has_left(tracker, *slot));
	list_foreach(slot, tracker->ends) {
		struct open_end *end = *slot;

		if (has_left(tracker, end))
			mark_end_gone(tracker, end);
		tracker->has_payload |= end->own && shows_no_more_to_polling(tracker, end);
		if (!end->gone && end->own)
			tracker->ports[end->key.port].own_ends++;
	}
	close_gone_ends(tracker, false);
}

/* Multicast leads to each port on which the command has joined a group. */
static void add_multicast_path(struct tracker *tracker, struct connection path)
{
	bool has_receiver = false;

	for (int index = 0; index < (int)tracker->ledger->ports.count; index++) {
		const struct tracked_port *port = &tracker->ports[index];

		/* A sender that only hears its own datagrams has no connection to itself. */
		if (!port->has_group_member ||
		    (index == path.from.port && port->most_datagram_qps < 2))
			continue;
		path.to.port = index;
		has_receiver = true;
		add_to_ledger(tracker, &path);
	}
	if (!has_receiver)
		add_to_ledger(tracker, &path);
}

/* Handles and groups are of use only to a UD QP, so one may have gone round the recorder. */
static void expect_datagram_qp(struct tracker *tracker, size_t port)
{
	if (!tracker->ports[port].most_datagram_qps)
		tracker->ledger->ports.items[port].has_hidden_qps = true;
}

static void close_datagram_paths(struct tracker *tracker, struct connection path)
{
	const struct tracked_port *port = &tracker->ports[path.from.port];

	expect_datagram_qp(tracker, (size_t)path.from.port);
	if (port->sent_datagrams)
		path.payload = PAYLOAD_SENT;
	else if (!port->has_unread_datagrams)
		path.payload = PAYLOAD_NONE;
	path.last_ms = tracker->now_ms;
	/* Joining a group gives receivers an address handle too. */
	if (!path.is_multicast)
		add_to_ledger(tracker, &path);
	else if (path.payload != PAYLOAD_NONE)
		add_multicast_path(tracker, path);
}

int tracker_finish(struct tracker *tracker)
{
	list_foreach(slot, tracker->ends)
		if (!(*slot)->gone)
			pair_end(tracker, *slot, true);
	list_foreach(slot, tracker->ends)
		mark_end_gone(tracker, *slot);
	close_gone_ends(tracker, true);

	list_foreach(path, tracker->datagram_paths)
		close_datagram_paths(tracker, *path);
	for (size_t i = 0; i < tracker->ledger->ports.count; i++)
		if (tracker->ports[i].has_group_member)
			expect_datagram_qp(tracker, i);
	free(tracker->datagram_paths.items);
	free(tracker->ends.items);
	free(tracker->ports);
	return tracker->out_of_memory ? -ENOMEM : 0;
}
