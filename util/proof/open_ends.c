/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "proof/open_ends.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

/* A socket outlives its connection until the far end has answered. */
#define SOCKET_WAIT_MS 3000

int rig_tracked_index(const struct rig_tracker *tracker, const struct rig_port *port)
{
	return (int)(port - tracker->view.rig->ports.items);
}

const struct rig_port *rig_tracked_port(const struct rig_tracker *tracker,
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

struct rig_open_end *rig_find_open_end(const struct rig_tracker *tracker, struct rig_end_key key)
{
	struct rig_open_end **node = tfind(&key, &tracker->by_key, compare_keys);

	return node ? *node : NULL;
}

struct rig_end_key rig_open_end_key(const struct rig_tracker *tracker, const struct rig_port *port,
				    uint32_t qp, struct rig_endpoint local,
				    struct rig_endpoint remote)
{
	if (port->transport == RIG_IWARP)
		return (struct rig_end_key){ rig_tracked_index(tracker, port), 0, local, remote };
	return (struct rig_end_key){ .port = rig_tracked_index(tracker, port), .qp = qp };
}

void rig_mark_end_seen(const struct rig_tracker *tracker, struct rig_open_end *end)
{
	end->seen_in_dump = tracker->ports[end->key.port].dumps;
	end->last_ms = tracker->now_ms;
}

void rig_mark_end_gone(struct rig_tracker *tracker, struct rig_open_end *end)
{
	if (!end->gone)
		tdelete(end, &tracker->by_key, compare_keys);
	end->gone = true;
}

bool rig_end_awaits_socket(const struct rig_tracker *tracker, const struct rig_open_end *end)
{
	return end->own && !end->withdrawn && !end->socket.closed &&
	       rig_driver_of(rig_tracked_port(tracker, end))->uses_host_tcp &&
	       tracker->now_ms - end->last_ms <= SOCKET_WAIT_MS;
}

struct rig_open_end *rig_first_to_close(const struct rig_tracker *tracker,
					struct rig_open_end *newest)
{
	if (newest->reuses_key)
		rig_foreach(end, tracker->ends)
			if (!compare_keys(*end, newest) && rig_end_awaits_socket(tracker, *end))
				return *end;
	return newest;
}

struct rig_open_end *rig_add_open_end(struct rig_tracker *tracker, struct rig_end_key key)
{
	struct rig_open_end *older = rig_find_open_end(tracker, key),
			    *end = calloc(1, sizeof(*end));
	struct rig_open_end **slot = end ? rig_append(tracker->ends) : NULL;

	if (!slot) {
		free(end);
		tracker->out_of_memory = true;
		return NULL;
	}
	if (older)
		rig_mark_end_gone(tracker, older);
	*end = (struct rig_open_end){
		.key = key, .first_ms = tracker->now_ms, .noted_in_poll = -1, .reuses_key = older
	};
	*slot = end;
	rig_mark_end_seen(tracker, end);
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

void rig_pair_end(struct rig_tracker *tracker, struct rig_open_end *end, bool is_last_chance)
{
	struct rig_open_end *best = NULL;
	int best_rank = 0;

	if (end->far || end->is_datagram)
		return;
	rig_foreach(port, tracker->view.rig->ports) {
		struct rig_open_end *other = rig_find_open_end(
			tracker, rig_open_end_key(tracker, port, end->remote_qp, end->key.remote,
						  end->key.local));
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
