/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Address vectors: an RDM peer is checked when it is inserted, and when an endpoint joins later. */
#include <stdlib.h>
#include <string.h>

#include "cross/cross.h"

struct known_peer {
	struct loopnic_addr address;
	bool is_own; /* it was the address of one of the vector's own endpoints */
};

struct loopnic_av {
	struct loopnic_guard guard;
	LOOPNIC_TABLE(struct fi_ops_av) table;
	struct fi_ops_av *core;
	struct loopnic_domain *domain;
	RIG_LIST(struct known_peer) peers; /* one for each IP address; under the domain's lock */
};

static int remember(struct loopnic_av *av, struct known_peer peer)
{
	struct known_peer *slot = NULL;

	pthread_mutex_lock(&av->domain->lock);
	rig_foreach(known, av->peers)
		if (known->is_own == peer.is_own &&
		    rig_ip_equal(&known->address.named.ip, &peer.address.named.ip))
			slot = known;
	if (!slot)
		slot = rig_append(av->peers);
	if (slot)
		*slot = peer;
	pthread_mutex_unlock(&av->domain->lock);
	return slot ? 0 : -FI_ENOMEM;
}

static bool recall(struct loopnic_av *av, size_t index, struct known_peer *peer)
{
	bool exists;

	pthread_mutex_lock(&av->domain->lock);
	exists = index < av->peers.count;
	if (exists)
		*peer = av->peers.items[index];
	pthread_mutex_unlock(&av->domain->lock);
	return exists;
}

/* The peer is checked against every endpoint, since those of one device can be on different ports.
 */
static int check_peer(struct fid_av *fid, const struct loopnic_addr *peer,
		      struct loopnic_placement *placement)
{
	struct loopnic_av *av = loopnic_guard_of(&fid->fid);
	enum loopnic_peer_kind kind = loopnic_peer_kind(av->domain, fid, peer);
	struct rig_named source;
	size_t user = 0;
	bool has_more;
	int ret;

	do {
		has_more = loopnic_av_source(av->domain, fid, user++, &source);
		ret = loopnic_place_ends(av->domain, &source, &peer->named, kind, placement);
	} while (!ret && has_more);
	if (ret)
		return ret;
	return remember(av, (struct known_peer){ { { .ip = placement->destination }, peer->port },
						 kind != LOOPNIC_PEER_OTHER });
}

int loopnic_av_admit(struct fid_av *fid, const struct rig_named *source)
{
	struct loopnic_av *av = loopnic_guard_of(&fid->fid);
	struct loopnic_placement placement;
	struct known_peer peer;
	int ret = 0;

	for (size_t i = 0; !ret && recall(av, i, &peer); i++) {
		enum loopnic_peer_kind kind = loopnic_peer_kind(av->domain, fid, &peer.address);

		if (peer.is_own && kind == LOOPNIC_PEER_OTHER)
			kind = LOOPNIC_PEER_SIBLING;
		ret = loopnic_place_ends(av->domain, source, &peer.address.named, kind, &placement);
	}
	return ret;
}

int loopnic_av_refuse_all(int error, size_t count, fi_addr_t *fi_addr, uint64_t flags,
			  void *context)
{
	for (size_t i = 0; i < count; i++) {
		if (fi_addr)
			fi_addr[i] = FI_ADDR_NOTAVAIL;
		if ((flags & FI_SYNC_ERR) && context)
			((int *)context)[i] = -error;
	}
	return error;
}

static size_t sockaddr_size(int family)
{
	return family == AF_INET ? sizeof(struct sockaddr_in) : sizeof(struct sockaddr_in6);
}

/*
 * One refusal fails the whole call, since few programs check how many addresses went in. A blank
 * address reaches nobody, so it stays blank, and rxm reports it as fi_av(3) describes.
 */
int loopnic_av_insert_checked(struct fid_av *fid, const struct loopnic_addr *peers, size_t count,
			      fi_addr_t *fi_addr, uint64_t flags, void *context)
{
	const struct loopnic_av *av = loopnic_guard_of(&fid->fid);
	union rig_sockaddr *packed = calloc(count, sizeof(*packed));
	int ret = packed ? 0 : -FI_ENOMEM;

	for (size_t i = 0; !ret && i < count; i++) {
		union rig_sockaddr address;
		struct loopnic_placement placement;
		size_t length;

		if (!loopnic_is_named(&peers[i]))
			continue;
		ret = check_peer(fid, &peers[i], &placement);
		if (ret)
			break;
		/*
		 * rxm compares these bytes with the sender's address in a connection request. There
		 * the scope is the receiving netdev on iWARP, and 0 on the other transports.
		 */
		length = rig_ip_to_sockaddr(&placement.destination, peers[i].port,
					    placement.transport == RIG_IWARP ? placement.link : 0,
					    &address);
		memcpy((char *)packed + i * length, &address, length);
	}
	ret = ret ? loopnic_av_refuse_all(ret, count, fi_addr, flags, context)
		  : av->core->insert(fid, packed, count, fi_addr, flags, context);
	free(packed);
	return ret;
}

static int insert_peers(struct fid_av *fid, const struct loopnic_addr *peers, size_t count,
			fi_addr_t *fi_addr, uint64_t flags, void *context)
{
	if (loopnic_cross_of(&fid->fid))
		return loopnic_cross_av_insert(fid, peers, count, fi_addr, flags, context);
	return loopnic_av_insert_checked(fid, peers, count, fi_addr, flags, context);
}

static sa_family_t family_at(const void *address)
{
	sa_family_t family;

	memcpy(&family, address, sizeof(family));
	return family;
}

static int loopnic_av_insert(struct fid_av *fid, const void *addresses, size_t count,
			     fi_addr_t *fi_addr, uint64_t flags, void *context)
{
	const struct loopnic_av *av = loopnic_guard_of(&fid->fid);
	struct loopnic_addr *peers;
	size_t stride;
	int ret = 0;

	if (!count || !addresses)
		return av->core->insert(fid, addresses, count, fi_addr, flags, context);
	peers = calloc(count, sizeof(*peers));
	if (!peers)
		return -FI_ENOMEM;

	stride = sockaddr_size(family_at(addresses) ? family_at(addresses)
						    : av->domain->source.named.ip.family);
	for (size_t i = 0; !ret && i < count; i++) {
		const char *address = (const char *)addresses + i * stride;

		if (family_at(address) && !loopnic_read_sockaddr(address, stride, false, &peers[i]))
			ret = loopnic_av_refuse_all(-FI_EINVAL, count, fi_addr, flags, context);
	}
	if (!ret)
		ret = insert_peers(fid, peers, count, fi_addr, flags, context);
	free(peers);
	return ret;
}

static void increment(struct rig_ip *ip)
{
	for (size_t i = rig_ip_size(ip); i-- && !++ip->bytes[i];)
		continue;
}

static int loopnic_av_insertsym(struct fid_av *fid, const char *node, size_t nodes,
				const char *service, size_t services, fi_addr_t *fi_addr,
				uint64_t flags, void *context)
{
	struct loopnic_addr first = { 0 }, *peers;
	size_t count;
	int ret;

	/* Numbered host names are other hosts, so only addresses can be counted up. */
	if (!node || !service || __builtin_mul_overflow(nodes, services, &count) || !count ||
	    !loopnic_resolve(node, service, nodes > 1 ? FI_NUMERICHOST : 0, FI_FORMAT_UNSPEC, false,
			     &first))
		return -FI_EINVAL;
	peers = calloc(count, sizeof(*peers));
	if (!peers)
		return -FI_ENOMEM;

	for (size_t i = 0; i < count; i++) {
		if (i && i % services == 0)
			increment(&first.named.ip);
		peers[i].named = first.named;
		peers[i].port = htons((uint16_t)(ntohs(first.port) + i % services));
	}
	ret = insert_peers(fid, peers, count, fi_addr, flags, context);
	free(peers);
	return ret;
}

static int loopnic_av_insertsvc(struct fid_av *fid, const char *node, const char *service,
				fi_addr_t *fi_addr, uint64_t flags, void *context)
{
	return loopnic_av_insertsym(fid, node, 1, service, 1, fi_addr, flags, context);
}

int loopnic_av_close(struct fid *fid)
{
	struct loopnic_av *av = loopnic_guard_of(fid);
	int ret = av->guard.core->close(fid);

	if (ret)
		return ret;
	if (av->guard.cross)
		loopnic_cross_av_free(av->guard.cross);
	free(av->peers.items);
	free(av);
	return 0;
}

int loopnic_av_open(struct fid_domain *fid, struct fi_av_attr *attr, struct fid_av **out,
		    void *context)
{
	struct loopnic_av *av = calloc(1, sizeof(*av));
	int ret;

	if (!av)
		return -FI_ENOMEM;
	av->domain = loopnic_guard_of(&fid->fid);
	ret = av->domain->core->av_open(fid, attr, out, context);
	if (ret) {
		free(av);
		return ret;
	}

	loopnic_attach(&av->guard, &(*out)->fid);
	(*out)->fid.ops->close = loopnic_av_close;
	av->core = (*out)->ops;
	(*out)->ops = loopnic_copy_table(av->table, av->core);
	av->table.ops.insert = loopnic_av_insert;
	av->table.ops.insertsvc = loopnic_av_insertsvc;
	av->table.ops.insertsym = loopnic_av_insertsym;
	return 0;
}
