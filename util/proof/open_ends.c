/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "proof/open_ends.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

/* A socket outlives its connection until the far end has answered. */
#define SOCKET_WAIT_MS 3000

int tracked_index(const struct tracker *tracker, const struct port *port)
{
	return (int)(port - tracker->view.snap->ports.items);
}

const struct port *tracked_port(const struct tracker *tracker, const struct open_end *end)
{
	return &tracker->view.snap->ports.items[end->key.port];
}

static int compare_endpoints(const struct ip_endpoint *a, const struct ip_endpoint *b)
{
	return a->port != b->port ? a->port - b->port : memcmp(&a->ip, &b->ip, sizeof(a->ip));
}

/* An end begins with its key. */
static int compare_keys(const void *left, const void *right)
{
	const struct end_key *a = left, *b = right;
	int order = a->port != b->port ? a->port - b->port : (a->qp > b->qp) - (a->qp < b->qp);

	if (!order)
		order = compare_endpoints(&a->local, &b->local);
	return order ? order : compare_endpoints(&a->remote, &b->remote);
}

struct open_end *find_open_end(const struct tracker *tracker, struct end_key key)
{
	struct open_end **node = tfind(&key, &tracker->by_key, compare_keys);

	return node ? *node : NULL;
}

struct end_key open_end_key(const struct tracker *tracker, const struct port *port, uint32_t qp,
			    struct ip_endpoint local, struct ip_endpoint remote)
{
	if (port->transport == TRANSPORT_IWARP)
		return (struct end_key){ tracked_index(tracker, port), 0, local, remote };
	return (struct end_key){ .port = tracked_index(tracker, port), .qp = qp };
}

void mark_end_seen(const struct tracker *tracker, struct open_end *end)
{
	end->seen_in_dump = tracker->ports[end->key.port].dumps;
	end->last_ms = tracker->now_ms;
}

void mark_end_gone(struct tracker *tracker, struct open_end *end)
{
	if (!end->gone)
		tdelete(end, &tracker->by_key, compare_keys);
	end->gone = true;
}

bool end_awaits_socket(const struct tracker *tracker, const struct open_end *end)
{
	return end->own && !end->withdrawn && !end->socket.closed &&
	       driver_of(tracked_port(tracker, end))->uses_host_tcp &&
	       tracker->now_ms - end->last_ms <= SOCKET_WAIT_MS;
}

struct open_end *first_to_close(const struct tracker *tracker, struct open_end *newest)
{
	if (newest->reuses_key)
		list_foreach(end, tracker->ends)
			if (!compare_keys(*end, newest) && end_awaits_socket(tracker, *end))
				return *end;
	return newest;
}

struct open_end *add_open_end(struct tracker *tracker, struct end_key key)
{
	struct open_end *older = find_open_end(tracker, key), *end = calloc(1, sizeof(*end));
	struct open_end **slot = end ? list_append(tracker->ends) : NULL;

	if (!slot) {
		free(end);
		tracker->out_of_memory = true;
		return NULL;
	}
	if (older)
		mark_end_gone(tracker, older);
	*end = (struct open_end){
		.key = key, .first_ms = tracker->now_ms, .recorded_in_poll = -1, .reuses_key = older
	};
	*slot = end;
	mark_end_seen(tracker, end);
	if (!tsearch(end, &tracker->by_key, compare_keys))
		end->gone = tracker->out_of_memory = true;
	return end;
}

static void join(struct tracker *tracker, struct open_end *a, struct open_end *b)
{
	a->far = b;
	b->far = a;
	tracker->has_paired |= a->own && b->own;
	if (a->own || b->own)
		tracker->calling = NULL;
}

void pair_end(struct tracker *tracker, struct open_end *end, bool is_last_chance)
{
	struct open_end *best = NULL;
	int best_rank = 0;

	if (end->far || end->is_datagram)
		return;
	list_foreach(port, tracker->view.snap->ports) {
		struct open_end *other =
			find_open_end(tracker, open_end_key(tracker, port, end->remote_qp,
							    end->key.remote, end->key.local));
		enum ends_match fit;
		int rank;

		if (!other || other->far || other->is_datagram)
			continue;
		fit = port->transport == TRANSPORT_IWARP ? FIT_BY_ADDRESS
							 : ends_fit(tracker->view, end, other);
		if (fit == FIT_BY_NUMBERS && other->key.port == end->key.port)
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
