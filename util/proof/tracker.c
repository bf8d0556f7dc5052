/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "proof/tracker.h"

#include <errno.h>
#include <stdlib.h>

#include "proof/open_ends.h"

/* A dump that takes several messages can skip an entry, so one absence proves nothing. */
#define ABSENCES 2

int rig_tracker_init(struct rig_tracker *tracker, struct rig_ledger *ledger, const int *lids,
		     enum rig_owner (*owner_of)(int pid))
{
	*tracker = (struct rig_tracker){ ledger, { ledger->rig, lids }, owner_of };
	tracker->ports = calloc(ledger->ports.count + 1, sizeof(*tracker->ports));
	return tracker->ports ? 0 : -ENOMEM;
}

bool rig_tracker_lacks_sockets(const struct rig_tracker *tracker)
{
	rig_foreach(end, tracker->ends)
		if (rig_end_awaits_socket(tracker, *end) && !(*end)->has_socket)
			return true;
	return false;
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

static void book(struct rig_tracker *tracker, const struct rig_connection *connection)
{
	if (rig_ledger_add_connection(tracker->ledger, connection))
		tracker->out_of_memory = true;
}

static void book_connection(struct rig_tracker *tracker, const struct rig_open_end *end)
{
	struct rig_connection connection;

	if (!end->own && end->far)
		end = end->far;
	if (!end->own || end->is_datagram || rig_end_only_asked(tracker->view, end))
		return;
	connection = rig_connection_of(tracker->view, end);
	if (end->withdrawn && (!end->far || end->far->withdrawn) &&
	    connection.payload < RIG_PAYLOAD_SENT)
		return;
	book(tracker, &connection);
}

/* An end is gone as soon as another takes its key, which can be before its socket is announced. */
static bool is_settled(const struct rig_tracker *tracker, const struct rig_open_end *end)
{
	return !end || (end->gone && !rig_end_awaits_socket(tracker, end));
}

static void book_gone_ends(struct rig_tracker *tracker, bool is_last_chance)
{
	size_t kept = 0;

	/* Both ends leave together, and the earlier one speaks for them. */
	rig_foreach(slot, tracker->ends) {
		struct rig_open_end *end = *slot;

		end->is_booked = is_last_chance ||
				 (is_settled(tracker, end) && is_settled(tracker, end->far));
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
	       !rig_end_awaits_socket(tracker, end);
}

static bool shows_no_more_to_polling(const struct rig_tracker *tracker,
				     const struct rig_open_end *end)
{
	return end->is_datagram ||
	       (end->far &&
		(end->received || rig_tracked_port(tracker, end)->transport == RIG_IWARP));
}

void rig_tracker_end_poll(struct rig_tracker *tracker)
{
	for (size_t i = 0; i < tracker->ledger->ports.count; i++)
		tracker->ports[i].own_ends = 0;
	rig_foreach(slot, tracker->ends)
		if (!(*slot)->gone && !(*slot)->recorded)
			rig_pair_end(tracker, *slot, has_left(tracker, *slot));
	rig_foreach(slot, tracker->ends) {
		struct rig_open_end *end = *slot;

		if (has_left(tracker, end))
			rig_mark_end_gone(tracker, end);
		tracker->has_payload |= end->own && shows_no_more_to_polling(tracker, end);
		if (!end->gone && end->own)
			tracker->ports[end->key.port].own_ends++;
	}
	book_gone_ends(tracker, false);
}

/* Multicast leads to each port on which the command has joined a group. */
static void book_multicast(struct rig_tracker *tracker, struct rig_connection path)
{
	bool has_receiver = false;

	for (int index = 0; index < (int)tracker->ledger->ports.count; index++) {
		const struct rig_tracked_port *port = &tracker->ports[index];

		/* A sender that only hears its own datagrams has no connection to itself. */
		if (!port->has_group_member ||
		    (index == path.from.port && port->most_datagram_qps < 2))
			continue;
		path.to.port = index;
		has_receiver = true;
		book(tracker, &path);
	}
	if (!has_receiver)
		book(tracker, &path);
}

/* Handles and groups are of use only to a UD QP, so one may have gone round the recorder. */
static void expect_datagram_qp(struct rig_tracker *tracker, size_t port)
{
	if (!tracker->ports[port].most_datagram_qps)
		tracker->ledger->ports.items[port].has_hidden_qps = true;
}

static void book_datagrams(struct rig_tracker *tracker, struct rig_connection path)
{
	const struct rig_tracked_port *port = &tracker->ports[path.from.port];

	expect_datagram_qp(tracker, (size_t)path.from.port);
	if (port->sent_datagrams)
		path.payload = RIG_PAYLOAD_SENT;
	else if (!port->has_unread_datagrams)
		path.payload = RIG_PAYLOAD_NONE;
	path.last_ms = tracker->now_ms;
	/* Joining a group gives receivers an address handle too. */
	if (!path.is_multicast)
		book(tracker, &path);
	else if (path.payload != RIG_PAYLOAD_NONE)
		book_multicast(tracker, path);
}

int rig_tracker_finish(struct rig_tracker *tracker)
{
	rig_foreach(slot, tracker->ends)
		if (!(*slot)->gone)
			rig_pair_end(tracker, *slot, true);
	rig_foreach(slot, tracker->ends)
		rig_mark_end_gone(tracker, *slot);
	book_gone_ends(tracker, true);

	rig_foreach(path, tracker->datagram_paths)
		book_datagrams(tracker, *path);
	for (size_t i = 0; i < tracker->ledger->ports.count; i++)
		if (tracker->ports[i].has_group_member)
			expect_datagram_qp(tracker, i);
	free(tracker->datagram_paths.items);
	free(tracker->ends.items);
	free(tracker->ports);
	return tracker->out_of_memory ? -ENOMEM : 0;
}
