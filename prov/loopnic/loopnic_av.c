/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Address vectors: an RDM peer is checked when its address is inserted. */
#include <stdlib.h>
#include <string.h>

#include "loopnic.h"

struct loopnic_av {
	struct loopnic_guard guard;
	LOOPNIC_TABLE(struct fi_ops_av) table;
	struct fi_ops_av *core;
	struct loopnic_domain *domain;
};

static int check_peer(struct fid_av *fid, const struct loopnic_addr *peer,
		      struct loopnic_route *route)
{
	const struct loopnic_av *av = loopnic_guard_of(&fid->fid);
	enum loopnic_kinship kinship = loopnic_kinship(av->domain, fid, peer);
	struct rig_request request;

	if (!loopnic_read_settings(FI_EP_RDM, &request))
		return -FI_EINVAL;
	request.side = RIG_NO_SIDE;
	request.device = av->domain->device.text;
	request.source = loopnic_av_source(av->domain, fid);
	request.destination = peer->named;
	if (kinship == LOOPNIC_SELF)
		request.same_port = RIG_SAME_PORT_ALLOW;
	else if (kinship == LOOPNIC_SIBLING && request.same_port == RIG_SAME_PORT_REFUSE)
		request.same_port = RIG_SAME_PORT_WARN;
	return loopnic_find_route(&request, route);
}

static int refuse_all(int error, size_t count, fi_addr_t *fi_addr, uint64_t flags, void *context)
{
	for (size_t i = 0; i < count; i++) {
		if (fi_addr)
			fi_addr[i] = FI_ADDR_NOTAVAIL;
		if ((flags & FI_SYNC_ERR) && context)
			((int *)context)[i] = -error;
	}
	return error;
}

/* One refusal fails the whole call, since few programs check how many addresses went in. */
static int insert_checked(struct fid_av *fid, const struct loopnic_addr *peers, size_t count,
			  fi_addr_t *fi_addr, uint64_t flags, void *context)
{
	const struct loopnic_av *av = loopnic_guard_of(&fid->fid);
	char *packed = calloc(count, sizeof(union rig_sockaddr));
	int ret = packed ? 0 : -FI_ENOMEM;
	size_t used = 0;

	for (size_t i = 0; !ret && i < count; i++) {
		union rig_sockaddr address;
		struct loopnic_route route;
		size_t length;

		ret = check_peer(fid, &peers[i], &route);
		if (ret)
			break;
		/*
		 * rxm compares these bytes with the sender's address in a connection request. There
		 * the scope is the receiving netdev on iWARP, and 0 on the other transports.
		 */
		length =
			rig_ip_to_sockaddr(&route.destination, peers[i].port,
					   route.transport == RIG_IWARP ? route.link : 0, &address);
		memcpy(packed + used, &address, length);
		used += length;
	}
	ret = ret ? refuse_all(ret, count, fi_addr, flags, context)
		  : av->core->insert(fid, packed, count, fi_addr, flags, context);
	free(packed);
	return ret;
}

static int loopnic_av_insert(struct fid_av *fid, const void *addresses, size_t count,
			     fi_addr_t *fi_addr, uint64_t flags, void *context)
{
	const struct loopnic_av *av = loopnic_guard_of(&fid->fid);
	struct loopnic_addr *peers;
	sa_family_t family;
	size_t stride;
	int ret = 0;

	if (!count || !addresses)
		return av->core->insert(fid, addresses, count, fi_addr, flags, context);
	peers = calloc(count, sizeof(*peers));
	if (!peers)
		return -FI_ENOMEM;

	memcpy(&family, addresses, sizeof(family));
	stride = family == AF_INET ? sizeof(struct sockaddr_in) : sizeof(struct sockaddr_in6);
	for (size_t i = 0; !ret && i < count; i++)
		if (!loopnic_read_sockaddr((const char *)addresses + i * stride, stride, false,
					   &peers[i]))
			ret = refuse_all(-FI_EINVAL, count, fi_addr, flags, context);
	if (!ret)
		ret = insert_checked(fid, peers, count, fi_addr, flags, context);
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
	ret = insert_checked(fid, peers, count, fi_addr, flags, context);
	free(peers);
	return ret;
}

static int loopnic_av_insertsvc(struct fid_av *fid, const char *node, const char *service,
				fi_addr_t *fi_addr, uint64_t flags, void *context)
{
	return loopnic_av_insertsym(fid, node, 1, service, 1, fi_addr, flags, context);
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
	av->core = (*out)->ops;
	(*out)->ops = loopnic_copy_table(av->table, av->core);
	av->table.ops.insert = loopnic_av_insert;
	av->table.ops.insertsvc = loopnic_av_insertsvc;
	av->table.ops.insertsym = loopnic_av_insertsym;
	return 0;
}
