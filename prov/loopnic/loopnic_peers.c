/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The peers of an address vector, for ofi_rxm, ofi_rxd and DGRAM alike. A peer is checked when it
 * is inserted, and again for each endpoint that joins the vector, until it is removed.
 */
#include <search.h>
#include <stdlib.h>

#include "loopnic.h"

/* Against every endpoint, since those of one device can be on different ports. */
int loopnic_peers_check(const struct loopnic_peers *peers, const struct loopnic_addr *address,
			struct loopnic_peer *peer, struct loopnic_placement *placement)
{
	struct loopnic_domain *domain = peers->domain;
	enum loopnic_peer_kind kind = loopnic_peer_kind(domain, peers->av, address);
	struct named_addr source = { 0 };
	size_t user = 0;
	bool has_more;
	int ret;

	do {
		has_more = domain->rdm && loopnic_av_source(domain, peers->av, user++, &source);
		ret = loopnic_place_ends(domain, &source, &address->named, kind, placement);
	} while (!ret && has_more);

	*peer = (struct loopnic_peer){ *address, .is_own = kind != LOOPNIC_PEER_OTHER };
	if (!ret && domain->rdm)
		peer->address.named = (struct named_addr){ .ip = placement->destination };
	return ret;
}

static int compare_numbers(const void *left, const void *right)
{
	const struct loopnic_peer *a = left, *b = right;

	return (a->fi_addr > b->fi_addr) - (a->fi_addr < b->fi_addr);
}

static struct loopnic_peer *find(const struct loopnic_peers *peers, fi_addr_t fi_addr)
{
	struct loopnic_peer **found = tfind(&(struct loopnic_peer){ .fi_addr = fi_addr },
					    &peers->by_fi_addr, compare_numbers);

	return found ? *found : NULL;
}

static struct loopnic_peer *add(struct loopnic_peers *peers, const struct loopnic_peer *checked)
{
	struct loopnic_peer *peer = malloc(sizeof(*peer));

	if (peer)
		*peer = *checked;
	if (!peer || !tsearch(peer, &peers->by_fi_addr, compare_numbers)) {
		free(peer);
		return NULL;
	}
	LIST_INSERT_HEAD(&peers->list, peer, in_vector);
	return peer;
}

bool loopnic_peers_remember(struct loopnic_peers *peers, const struct loopnic_peer *checked)
{
	struct loopnic_peer *peer;

	pthread_mutex_lock(&peers->domain->lock);
	peer = find(peers, checked->fi_addr) ?: add(peers, checked);
	/* ofi_rxm counts the insertions of one address, and ofi_rxd does not. */
	if (peer)
		peer->insertions = peers->domain->rdm ? peer->insertions + 1 : 1;
	pthread_mutex_unlock(&peers->domain->lock);
	return peer;
}

void loopnic_peers_forget(struct loopnic_peers *peers, fi_addr_t fi_addr)
{
	struct loopnic_peer *peer;

	pthread_mutex_lock(&peers->domain->lock);
	peer = find(peers, fi_addr);
	if (peer && !--peer->insertions) {
		tdelete(peer, &peers->by_fi_addr, compare_numbers);
		LIST_REMOVE(peer, in_vector);
		free(peer);
	}
	pthread_mutex_unlock(&peers->domain->lock);
}

struct peer_copies {
	LIST_OF(struct loopnic_peer) list;
};

/* Peers that differ only by their port or QP number have one path. */
static bool copy_if_new(struct peer_copies *copies, const struct loopnic_peer *peer)
{
	struct loopnic_peer *slot;

	list_foreach(copy, copies->list)
		if (copy->is_own == peer->is_own &&
		    ip_equal(&copy->address.named.ip, &peer->address.named.ip))
			return true;
	slot = list_append(copies->list);
	if (slot)
		*slot = *peer;
	return slot;
}

int loopnic_peers_recheck(const struct loopnic_peers *peers, const struct named_addr *source)
{
	struct peer_copies copies = { 0 };
	struct loopnic_placement placement;
	const struct loopnic_peer *peer;
	int ret = 0;

	pthread_mutex_lock(&peers->domain->lock);
	LIST_FOREACH(peer, &peers->list, in_vector) {
		if (!copy_if_new(&copies, peer))
			ret = -FI_ENOMEM;
	}
	pthread_mutex_unlock(&peers->domain->lock);

	for (size_t i = 0; !ret && i < copies.list.count; i++) {
		enum loopnic_peer_kind kind;

		peer = &copies.list.items[i];
		kind = loopnic_peer_kind(peers->domain, peers->av, &peer->address);
		if (peer->is_own && kind == LOOPNIC_PEER_OTHER)
			kind = LOOPNIC_PEER_SIBLING;
		ret = loopnic_place_ends(peers->domain, source, &peer->address.named, kind,
					 &placement);
	}
	free(copies.list.items);
	return ret;
}

void loopnic_peers_free(struct loopnic_peers *peers)
{
	loopnic_end_search(&peers->search);
	tdestroy(peers->by_fi_addr, free);
}
