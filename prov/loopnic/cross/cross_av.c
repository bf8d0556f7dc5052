/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* SAME_PORT=cross: address vectors. A near peer is one on the vector's own port. */
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "cross.h"

#define FIRST_DETOURS 16

struct loopnic_cross_peer {
	struct loopnic_addr sender; /* on the far port: its own address, or its twin's */
	struct ip_addr ip;	    /* its own */
	fi_addr_t twin_addr;	    /* FI_ADDR_NOTAVAIL unless it is a near peer */
	size_t insertions;
};

static int compare_senders(const void *left, const void *right)
{
	const struct loopnic_addr *a = &((const struct loopnic_cross_peer *)left)->sender;
	const struct loopnic_addr *b = &((const struct loopnic_cross_peer *)right)->sender;

	if (a->port != b->port)
		return a->port - b->port;
	return memcmp(a->named.ip.bytes, b->named.ip.bytes, sizeof(a->named.ip.bytes));
}

static bool is_on_own_port(const struct loopnic_cross_peer *peer)
{
	return !ip_equal(&peer->ip, &peer->sender.named.ip);
}

static int locate(const struct loopnic_cross_av *av, const struct loopnic_addr *address,
		  struct loopnic_cross_peer *peer)
{
	const struct loopnic_placement *own = &av->domain->own;
	const struct named_addr source = { .ip = own->source, .scope = own->link };
	struct loopnic_placement placement;
	/* Any peer may be on this port, since the twin can reach it there. */
	int ret = loopnic_place_ends(av->domain->owner, &source, &address->named, LOOPNIC_PEER_SELF,
				     &placement);

	if (ret)
		return ret;
	*peer = (struct loopnic_cross_peer){
		.sender = { { .ip = placement.destination }, address->port },
		.ip = placement.destination,
		.twin_addr = FI_ADDR_NOTAVAIL,
	};
	if (strcmp(placement.port[END_OWN], placement.port[END_PEER]) != 0)
		return 0;

	ret = loopnic_place_twin(&peer->ip, own->link, &placement);
	if (!ret)
		peer->sender.named.ip = placement.source;
	return ret;
}

static int refuse_rival(const struct loopnic_cross_peer *known,
			const struct loopnic_cross_peer *new)
{
	loopnic_say(FINDING_PORT_IN_USE, loopnic_fix_without_twins(),
		    "The peers %s and %s both have port number %u. With " LOOPNIC_CROSS_MODE
		    ", an endpoint takes its number on both sides, so give each its own.",
		    ip_text(&known->ip).text, ip_text(&new->ip).text, ntohs(new->sender.port));
	return -FI_EADDRINUSE;
}

static void release(struct loopnic_cross_av *av, struct loopnic_cross_peer *peer)
{
	if (!peer || --peer->insertions)
		return;
	if (peer->twin_addr != FI_ADDR_NOTAVAIL)
		fi_av_remove(av->twin, &peer->twin_addr, 1, 0);
	tdelete(peer, &av->peers, compare_senders);
	free(peer);
}

static int add(struct loopnic_cross_av *av, const struct loopnic_cross_peer *located,
	       struct loopnic_cross_peer **out)
{
	const struct loopnic_addr address = { { .ip = located->ip }, located->sender.port };
	struct loopnic_cross_peer *peer = malloc(sizeof(*peer));
	int ret;

	if (peer)
		*peer = *located;
	if (!peer || !tsearch(peer, &av->peers, compare_senders)) {
		free(peer);
		return -FI_ENOMEM;
	}
	peer->insertions = 1;
	*out = peer;
	if (!is_on_own_port(peer))
		return 0;
	ret = loopnic_av_insert_checked(av->twin, &address, NULL, 1, &peer->twin_addr, 0, NULL);
	if (ret < 0)
		return ret;
	return ret ? 0 : -FI_EADDRNOTAVAIL;
}

/* The caller releases *@out if it is set, even after an error. */
static int hold(struct loopnic_cross_av *av, const struct loopnic_addr *address,
		struct loopnic_cross_peer **out)
{
	struct loopnic_cross_peer located, **known;
	int ret = locate(av, address, &located);

	if (ret)
		return ret;
	known = tfind(&located, &av->peers, compare_senders);
	if (!known)
		return add(av, &located, out);
	if (!ip_equal(&(*known)->ip, &located.ip))
		return refuse_rival(*known, &located);
	*out = *known;
	(*out)->insertions++;
	return 0;
}

static bool make_room(struct loopnic_cross_av *av, fi_addr_t addr)
{
	struct loopnic_detours *old = av->detours, *new;
	size_t kept = old ? old->count : 0, count = old ? old->count : FIRST_DETOURS;

	if (addr < kept)
		return true;
	while (count <= addr)
		count *= 2;
	new = calloc(1, sizeof(*new) + count * sizeof(*new->by_addr));
	if (!new)
		return false;
	new->outgrown = old;
	new->count = count;
	for (size_t i = 0; i < count; i++) {
		new->by_addr[i].twin_addr = i < kept ? old->by_addr[i].twin_addr : FI_ADDR_NOTAVAIL;
		new->by_addr[i].peer = i < kept ? old->by_addr[i].peer : NULL;
	}
	av->detours = new;
	return true;
}

/* rxm numbers its entries from 0, in an FI_AV_MAP too. */
static int remember(struct fid_av *fid, struct loopnic_cross_peer **held, fi_addr_t *fi_addr,
		    size_t count)
{
	struct loopnic_cross_av *av = loopnic_cross_of(&fid->fid);
	bool has_room = true;

	for (size_t i = 0; has_room && i < count; i++)
		has_room = fi_addr[i] == FI_ADDR_NOTAVAIL || make_room(av, fi_addr[i]);
	for (size_t i = 0; i < count; i++) {
		if (!held[i] || fi_addr[i] == FI_ADDR_NOTAVAIL)
			continue;
		if (!has_room) {
			av->layer.remove(fid, &fi_addr[i], 1, 0);
			continue;
		}
		av->detours->by_addr[fi_addr[i]].peer = held[i];
		av->detours->by_addr[fi_addr[i]].twin_addr = held[i]->twin_addr;
		held[i] = NULL;
	}
	return has_room ? 0 : -FI_ENOMEM;
}

int loopnic_cross_av_insert(struct fid_av *fid, const struct loopnic_addr *peers, size_t count,
			    fi_addr_t *fi_addr, uint64_t flags, void *context)
{
	struct loopnic_cross_av *av = loopnic_cross_of(&fid->fid);
	/* NOLINTNEXTLINE(bugprone-sizeof-expression): it is an array of pointers */
	struct loopnic_cross_peer **held = calloc(count, sizeof(*held));
	struct loopnic_addr *senders = calloc(count, sizeof(*senders));
	fi_addr_t *numbers = fi_addr ? fi_addr : calloc(count, sizeof(*numbers));
	int ret = held && senders && numbers ? 0 : -FI_ENOMEM, inserted = 0;

	pthread_mutex_lock(&av->lock);
	for (size_t i = 0; !ret && i < count; i++) {
		if (loopnic_is_named(&peers[i]))
			ret = hold(av, &peers[i], &held[i]);
		if (held[i])
			senders[i] = held[i]->sender;
	}
	if (!ret)
		inserted = loopnic_av_insert_checked(fid, senders, NULL, count, numbers, flags,
						     context);
	if (!ret && inserted >= 0)
		ret = remember(fid, held, numbers, count);
	for (size_t i = 0; held && i < count; i++)
		release(av, held[i]);
	pthread_mutex_unlock(&av->lock);

	if (numbers != fi_addr)
		free(numbers);
	free(senders);
	free(held);
	return ret ? loopnic_av_refuse_all(ret, count, fi_addr, flags, context) : inserted;
}

static int remove_one(struct fid_av *fid, fi_addr_t addr)
{
	struct loopnic_cross_av *av = loopnic_cross_of(&fid->fid);
	struct loopnic_detours *detours = av->detours;
	struct loopnic_cross_peer *peer =
		addr < detours->count ? detours->by_addr[addr].peer : NULL;
	int ret = peer ? av->layer.remove(fid, &addr, 1, 0) : -FI_EINVAL;

	if (ret)
		return ret;
	if (peer->insertions == 1) {
		detours->by_addr[addr].twin_addr = FI_ADDR_NOTAVAIL;
		detours->by_addr[addr].peer = NULL;
	}
	release(av, peer);
	return 0;
}

static int cross_av_remove(struct fid_av *fid, fi_addr_t *fi_addr, size_t count, uint64_t flags)
{
	struct loopnic_cross_av *av = loopnic_cross_of(&fid->fid);
	int ret = 0;

	if (flags)
		return -FI_EINVAL;
	pthread_mutex_lock(&av->lock);
	for (size_t i = count; i--;) {
		int error = remove_one(fid, fi_addr[i]);

		ret = ret ? ret : error;
	}
	pthread_mutex_unlock(&av->lock);
	return ret;
}

static int cross_av_lookup(struct fid_av *fid, fi_addr_t fi_addr, void *address, size_t *length)
{
	struct loopnic_cross_av *av = loopnic_cross_of(&fid->fid);
	fi_addr_t detour = loopnic_detour(av, fi_addr);

	if (detour == FI_ADDR_NOTAVAIL)
		return av->layer.lookup(fid, fi_addr, address, length);
	return fi_av_lookup(av->twin, detour, address, length);
}

static int no_av_set(struct fid_av *fid, struct fi_av_set_attr *attr, struct fid_av_set **set,
		     void *context)
{
	loopnic_cross_refuse("FI_COLLECTIVE");
	return -FI_ENOSYS;
}

void loopnic_cross_av_free(struct loopnic_cross_av *av)
{
	if (av->twin)
		fi_close(&av->twin->fid);
	for (struct loopnic_detours *detours = av->detours, *next; detours; detours = next) {
		next = detours->outgrown;
		free(detours);
	}
	tdestroy(av->peers, free);
	free(av);
}

int loopnic_cross_av_open(struct fid_domain *fid, struct fi_av_attr *attr, struct fid_av **out,
			  void *context)
{
	struct loopnic_cross_av *av = calloc(1, sizeof(*av));
	struct fi_av_attr twin_attr = { .count = attr ? attr->count : 0 };
	int ret;

	if (!av)
		return -FI_ENOMEM;
	av->domain = loopnic_cross_of(&fid->fid);
	twin_attr.type = av->domain->av_type;
	av->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
	ret = make_room(av, 0) ? fi_av_open(av->domain->twin, &twin_attr, &av->twin, NULL)
			       : -FI_ENOMEM;
	if (ret)
		av->twin = NULL;
	else
		ret = loopnic_av_open(fid, attr, out, context);
	if (ret) {
		loopnic_cross_av_free(av);
		return ret;
	}

	((struct loopnic_guard *)loopnic_guard_of(&(*out)->fid))->cross = av;
	av->layer = *(*out)->ops;
	(*out)->ops->remove = cross_av_remove;
	(*out)->ops->lookup = cross_av_lookup;
	(*out)->ops->av_set = no_av_set;
	return 0;
}
