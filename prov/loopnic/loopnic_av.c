/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Address vectors: the ways to insert and remove a peer. */
#include <stdlib.h>
#include <string.h>

#include "cross/cross.h"

struct loopnic_av {
	struct loopnic_guard guard;
	LOOPNIC_TABLE(struct fi_ops_av) table;
	struct fi_ops_av *core;
	struct loopnic_peers peers;
};

struct loopnic_peers *loopnic_peers_of(struct fid_av *fid)
{
	return &((struct loopnic_av *)loopnic_guard_of(&fid->fid))->peers;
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

static int loopnic_av_remove(struct fid_av *fid, fi_addr_t *fi_addr, size_t count, uint64_t flags)
{
	struct loopnic_av *av = loopnic_guard_of(&fid->fid);
	int ret = av->core->remove(fid, fi_addr, count, flags);

	for (size_t i = 0; !ret && i < count; i++)
		loopnic_peers_forget(&av->peers, fi_addr[i]);
	return ret;
}

/* A peer that is not remembered could not be checked again, so then all are taken out. */
static int remember(struct loopnic_av *av, struct loopnic_peer *checked, fi_addr_t *fi_addr,
		    size_t count)
{
	bool has_room = true, is_any_missing = false;

	for (size_t i = 0; has_room && i < count; i++) {
		if (fi_addr[i] == FI_ADDR_NOTAVAIL)
			continue;
		checked[i].fi_addr = fi_addr[i];
		if (av->peers.domain->rdm) {
			loopnic_expect_listener(&av->peers, &checked[i]);
			is_any_missing |= !checked[i].is_present;
		}
		has_room = loopnic_peers_remember(&av->peers, &checked[i]);
		checked[i].insertions = has_room;
	}
	for (size_t i = 0; !has_room && i < count; i++)
		if (fi_addr[i] != FI_ADDR_NOTAVAIL)
			(checked[i].insertions ? loopnic_av_remove
					       : av->core->remove)(av->peers.av, &fi_addr[i], 1, 0);
	if (has_room && is_any_missing)
		loopnic_begin_search(&av->peers.search);
	return has_room ? 0 : -FI_ENOMEM;
}

/*
 * rxm compares these bytes with the sender's address in a connection request. There the scope is
 * the receiving netdev on iWARP, and 0 on the other transports.
 */
static void pack(const struct loopnic_placement *placement, in_port_t port, void *packed, size_t at)
{
	union ip_sockaddr address;
	size_t length = ip_to_sockaddr(
		&placement->destination, port,
		placement->transport == TRANSPORT_IWARP ? placement->link : 0, &address);

	memcpy((char *)packed + at * length, &address, length);
}

/*
 * One refusal fails the whole call, since few programs check how many addresses went in. A blank
 * address reaches nobody, so it stays blank, and rxm reports it as fi_av(3) describes.
 */
int loopnic_av_insert_checked(struct fid_av *fid, const struct loopnic_addr *peers,
			      const struct loopnic_ud_name *names, size_t count, fi_addr_t *fi_addr,
			      uint64_t flags, void *context)
{
	struct loopnic_av *av = loopnic_guard_of(&fid->fid);
	struct loopnic_peer *checked = calloc(count, sizeof(*checked));
	union ip_sockaddr *packed = names ? NULL : calloc(count, sizeof(*packed));
	fi_addr_t *numbers = fi_addr ? fi_addr : calloc(count, sizeof(*numbers));
	int ret = checked && (names || packed) && numbers ? 0 : -FI_ENOMEM, inserted = 0;

	for (size_t i = 0; !ret && i < count; i++) {
		struct loopnic_placement placement;

		if (!names && !loopnic_is_named(&peers[i]))
			continue;
		ret = loopnic_peers_check(&av->peers, &peers[i], &checked[i], &placement);
		if (!ret && !names)
			pack(&placement, peers[i].port, packed, i);
	}
	if (!ret)
		inserted = av->core->insert(fid, names ? (const void *)names : packed, count,
					    numbers, flags, context);
	if (!ret && inserted >= 0)
		ret = remember(av, checked, numbers, count);
	if (numbers != fi_addr)
		free(numbers);
	free(packed);
	free(checked);
	return ret ? loopnic_av_refuse_all(ret, count, fi_addr, flags, context) : inserted;
}

static int insert_peers(struct fid_av *fid, const struct loopnic_addr *peers,
			const struct loopnic_ud_name *names, size_t count, fi_addr_t *fi_addr,
			uint64_t flags, void *context)
{
	if (loopnic_cross_of(&fid->fid))
		return loopnic_cross_av_insert(fid, peers, count, fi_addr, flags, context);
	return loopnic_av_insert_checked(fid, peers, names, count, fi_addr, flags, context);
}

static sa_family_t family_at(const void *address)
{
	sa_family_t family;

	memcpy(&family, address, sizeof(family));
	return family;
}

static bool read_sockaddrs(const struct loopnic_domain *domain, const void *addresses, size_t count,
			   struct loopnic_addr *peers)
{
	size_t stride = sockaddr_size(family_at(addresses) ?: domain->source.named.ip.family);

	for (size_t i = 0; i < count; i++) {
		const char *address = (const char *)addresses + i * stride;

		if (family_at(address) && !loopnic_read_sockaddr(address, stride, false, &peers[i]))
			return false;
	}
	return true;
}

static int loopnic_av_insert(struct fid_av *fid, const void *addresses, size_t count,
			     fi_addr_t *fi_addr, uint64_t flags, void *context)
{
	const struct loopnic_av *av = loopnic_guard_of(&fid->fid);
	const struct loopnic_ud_name *names = av->peers.domain->datagrams ? addresses : NULL;
	struct loopnic_addr *peers;
	int ret;

	if (!count || !addresses)
		return av->core->insert(fid, addresses, count, fi_addr, flags, context);
	peers = calloc(count, sizeof(*peers));
	if (!peers)
		return -FI_ENOMEM;

	for (size_t i = 0; names && i < count; i++)
		peers[i] = loopnic_read_ud_name(&names[i]);
	if (names || read_sockaddrs(av->peers.domain, addresses, count, peers))
		ret = insert_peers(fid, peers, names, count, fi_addr, flags, context);
	else
		ret = loopnic_av_refuse_all(-FI_EINVAL, count, fi_addr, flags, context);
	free(peers);
	return ret;
}

static void increment(struct ip_addr *ip)
{
	for (size_t i = ip_size(ip); i-- && !++ip->bytes[i];)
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
	ret = insert_peers(fid, peers, NULL, count, fi_addr, flags, context);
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
	loopnic_peers_free(&av->peers);
	free(av);
	return 0;
}

int loopnic_av_open(struct fid_domain *fid, struct fi_av_attr *attr, struct fid_av **out,
		    void *context)
{
	struct loopnic_domain *domain = loopnic_guard_of(&fid->fid);
	struct loopnic_av *av = calloc(1, sizeof(*av));
	int ret = av ? domain->core->av_open(fid, attr, out, context) : -FI_ENOMEM;

	if (ret) {
		free(av);
		return ret;
	}

	av->peers.domain = domain;
	av->peers.av = *out;
	av->peers.search.attempt.endpoint = &(*out)->fid;
	loopnic_attach(&av->guard, &(*out)->fid);
	(*out)->fid.ops->close = loopnic_av_close;
	av->core = (*out)->ops;
	(*out)->ops = loopnic_copy_table(av->table, av->core);
	av->table.ops.insert = loopnic_av_insert;
	av->table.ops.remove = loopnic_av_remove;
	/* For datagrams, these two give -FI_ENOSYS. */
	if (domain->rdm) {
		av->table.ops.insertsvc = loopnic_av_insertsvc;
		av->table.ops.insertsym = loopnic_av_insertsym;
	}
	return 0;
}
