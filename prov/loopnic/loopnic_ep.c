/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Opening an endpoint. A MSG or RDM endpoint's addresses are checked, and then replaced. A datagram
 * endpoint sends from a GID that verbs chooses, so only its peers are left to check.
 */
#include <stdlib.h>

#include "cross/cross.h"
#include "observe/observe.h"

/* A process that starts at the same time has bound the port number, and listens a moment later. */
#define HOLDER_WAIT_MS 1000
#define HOLDER_POLL_MS 100

static int loopnic_setname(fid_t fid, void *address, size_t length)
{
	struct loopnic_ep *ep = loopnic_guard_of(fid);
	struct loopnic_placement placement;
	struct loopnic_addr own;
	union ip_sockaddr source;
	int ret;

	if (!address || !loopnic_read_sockaddr(address, length, true, &own))
		return -FI_EINVAL;
	ret = loopnic_place_ends(ep->domain, own.named.ip.family ? &own.named : &ep->name.named,
				 &ep->destination.named, LOOPNIC_PEER_OTHER, &placement);
	if (ret)
		return ret;

	length = ip_to_sockaddr(&placement.source, own.port, placement.link, &source);
	ret = ep->core->setname(fid, &source, length);
	if (!ret && ep->domain->rdm)
		loopnic_rdm_refresh_name(ep, fid);
	else if (!ret)
		ep->name.named =
			(struct named_addr){ .ip = placement.source, .scope = placement.link };
	return ret;
}

static bool has_handle(const struct fi_info *info, size_t fclass)
{
	return info->handle && info->handle->fclass == fclass;
}

/* The endpoint takes over the passive one's id, with whatever that is bound to. */
static int read_passive_source(struct fid *pep, struct loopnic_addr *own)
{
	if (!loopnic_get_name(pep, own) && own->named.ip.family)
		return 0;
	loopnic_say(FINDING_LOOPBACK_SOURCE, fix_export("FI_OFI_LOOPNIC_SIDE", "b"),
		    "An endpoint made from a passive one that is bound to no port would send "
		    "from its destination's port. Bind it to an address of the loop.");
	return LOOPNIC_REFUSED;
}

/* An RDM endpoint has no peer of its own, and @peer is left as it is. */
static int read_ends(const struct loopnic_domain *domain, const struct fi_info *info,
		     struct loopnic_addr *own, struct loopnic_addr *peer)
{
	if (has_handle(info, FI_CLASS_CONNREQ))
		return loopnic_request_ends(info->handle, own, peer);
	if (!domain->rdm &&
	    !loopnic_read_sockaddr(info->dest_addr, info->dest_addrlen, false, peer))
		return -FI_EINVAL;
	if (has_handle(info, FI_CLASS_PEP))
		return read_passive_source(info->handle, own);

	if (!loopnic_read_sockaddr(info->src_addr, info->src_addrlen, true, own))
		return -FI_EINVAL;
	if (!own->named.ip.family)
		own->named = domain->source.named;
	/* The source may be the layer's own choice, so the family of a named peer comes first. */
	if (peer->named.ip.family && own->named.ip.family &&
	    ip_family(&peer->named.ip) != ip_family(&own->named.ip))
		own->named = (struct named_addr){ 0 };
	return 0;
}

static void set_ends(struct loopnic_core_info *core, const struct loopnic_placement *placement,
		     const struct loopnic_addr *own, const struct loopnic_addr *peer)
{
	struct fi_info *info = &core->info;

	info->addr_format = placement->source.family == AF_INET ? FI_SOCKADDR_IN : FI_SOCKADDR_IN6;
	info->src_addr = &core->source;
	info->src_addrlen =
		ip_to_sockaddr(&placement->source, own->port, placement->link, &core->source);
	if (loopnic_is_named(peer)) {
		info->dest_addr = &core->destination;
		info->dest_addrlen = ip_to_sockaddr(&placement->destination, peer->port,
						    placement->link, &core->destination);
	}
}

/* rxm asks verbs here, with the sizes that its variables give, and binds its port number. */
static void explain_failure(const struct loopnic_domain *domain,
			    const struct loopnic_placement *placement, in_port_t port, int error)
{
	/* A twin's owner has its own words for this. */
	if (domain->rdm && port && !loopnic_is_crossing()) {
		for (int waited = 0; waited < HOLDER_WAIT_MS; waited += HOLDER_POLL_MS) {
			if (loopnic_report_port_holder(placement, port))
				return;
			clock_sleep_ms(HOLDER_POLL_MS);
		}
	}
	if (error == -FI_ENODATA)
		loopnic_suspect_variables(domain->device.text, domain->rdm);
}

int loopnic_ep_open(struct fid_domain *fid, struct fi_info *info, struct fid_ep **out,
		    uint64_t flags, void *context)
{
	struct loopnic_domain *domain = loopnic_guard_of(&fid->fid);
	struct loopnic_addr own = { 0 }, peer = { 0 };
	struct loopnic_placement placement = { 0 };
	struct loopnic_core_info core;
	struct loopnic_ep *ep;
	int ret = 0;

	if (!domain->datagrams)
		ret = read_ends(domain, info, &own, &peer)
			      ?: loopnic_place_ends(domain, &own.named, &peer.named,
						    LOOPNIC_PEER_OTHER, &placement);
	if (ret)
		return ret;
	if (domain->rdm && !loopnic_rdm_pools_fit())
		return -FI_ENOMEM;
	ep = calloc(1, sizeof(*ep));
	if (!ep)
		return -FI_ENOMEM;

	loopnic_core_info(info, domain->below, &core);
	if (!domain->datagrams && !has_handle(info, FI_CLASS_CONNREQ))
		set_ends(&core, &placement, &own, &peer);
	ret = flags ? domain->core->endpoint2(fid, &core.info, out, flags, context)
		    : domain->core->endpoint(fid, &core.info, out, context);
	if (ret) {
		if (ret == -FI_ENODATA || ret == -FI_EADDRINUSE)
			explain_failure(domain, &placement, own.port, ret);
		free(ep);
		return ret;
	}

	loopnic_forget_request(info->handle);
	ep->domain = domain;
	ep->name.named = (struct named_addr){ .ip = placement.source, .scope = placement.link };
	ep->destination = peer;
	loopnic_attach(&ep->guard, &(*out)->fid);
	ep->core = (*out)->cm;
	(*out)->cm = loopnic_copy_table(ep->table, ep->core);
	if (!domain->datagrams)
		ep->table.ops.setname = loopnic_setname;
	if (domain->rdm || domain->datagrams)
		loopnic_rdm_attach(ep, *out);
	else
		loopnic_msg_attach(ep, *out);
	return 0;
}
