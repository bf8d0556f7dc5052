/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Connected endpoints. libfabric 1.17 takes the peer from fi_endpoint and 2.x from fi_connect, so
 * both check it. A connection request is checked in fi_endpoint, while it can still be rejected.
 */
#include <stdlib.h>
#include <string.h>

#include "loopnic.h"
#include "observe/observe.h"

struct loopnic_msg_ep {
	struct loopnic_guard guard;
	LOOPNIC_TABLE(struct fi_ops_cm) table;
	struct fi_ops_cm *core;
	const struct loopnic_domain *domain;
	struct rig_named source;
	struct loopnic_addr destination; /* the one given to fi_endpoint */
	struct loopnic_attempt attempt;
};

static int loopnic_msg_bind(struct fid *fid, struct fid *other, uint64_t flags)
{
	struct loopnic_msg_ep *ep = loopnic_guard_of(fid);
	int ret = ep->guard.core->bind(fid, other, flags);

	if (!ret && other->fclass == FI_CLASS_EQ) {
		loopnic_end_attempt(&ep->attempt);
		ep->attempt.queue = loopnic_queue_of(other);
	}
	return ret;
}

static int loopnic_msg_close(struct fid *fid)
{
	struct loopnic_msg_ep *ep = loopnic_guard_of(fid);

	loopnic_end_attempt(&ep->attempt);
	return loopnic_close(fid);
}

static int loopnic_connect(struct fid_ep *fid, const void *address, const void *param,
			   size_t length)
{
	struct loopnic_msg_ep *ep = loopnic_guard_of(&fid->fid);
	struct loopnic_addr peer = ep->destination;
	union rig_sockaddr destination;
	struct loopnic_placement placement;
	int ret;

	if ((address && !loopnic_read_sockaddr(address, SIZE_MAX, false, &peer)) ||
	    !loopnic_is_named(&peer))
		return -FI_EINVAL;
	ret = loopnic_check_peer(FI_EP_MSG, ep->domain->device.text, &ep->source, &peer.named,
				 &placement);
	if (ret)
		return ret;

	rig_ip_to_sockaddr(&placement.destination, peer.port, placement.link, &destination);
	/* Before the call, since another thread may read the answer before it returns. */
	loopnic_end_attempt(&ep->attempt);
	ep->attempt.placement = placement;
	ep->attempt.blocks_reader = placement.uses_host_tcp;
	if (ep->attempt.queue)
		loopnic_begin_attempt(&ep->attempt);
	ret = ep->core->connect(fid, &destination, param, length);
	if (ret)
		loopnic_end_attempt(&ep->attempt);
	return ret;
}

static int loopnic_setname(fid_t fid, void *address, size_t length)
{
	struct loopnic_msg_ep *ep = loopnic_guard_of(fid);
	struct loopnic_placement placement;
	struct loopnic_addr own;
	union rig_sockaddr source;
	int ret;

	if (!address || !loopnic_read_sockaddr(address, length, true, &own))
		return -FI_EINVAL;
	ret = loopnic_check_peer(FI_EP_MSG, ep->domain->device.text,
				 own.named.ip.family ? &own.named : &ep->source,
				 &ep->destination.named, &placement);
	if (ret)
		return ret;

	length = rig_ip_to_sockaddr(&placement.source, own.port, placement.link, &source);
	ret = ep->core->setname(fid, &source, length);
	if (!ret)
		ep->source = (struct rig_named){ .ip = placement.source, .scope = placement.link };
	return ret;
}

static int read_source(const struct loopnic_domain *domain, const struct fi_info *info,
		       struct loopnic_addr *own)
{
	union rig_sockaddr bound;
	size_t length = sizeof(bound);

	if (!info->handle || info->handle->fclass != FI_CLASS_PEP)
		return loopnic_endpoint_source(domain, info, own) ? 0 : -FI_EINVAL;

	/* The endpoint takes over the passive one's id, with whatever that is bound to. */
	if (fi_getname(info->handle, &bound, &length) ||
	    !loopnic_read_sockaddr(&bound, length, true, own) || !own->named.ip.family) {
		struct rig_findings findings = { 0 };

		rig_report(
			&findings, RIG_LOOPBACK_SOURCE, rig_fix_export("FI_OFI_LOOPNIC_SIDE", "b"),
			"An endpoint made from a passive one that is bound to no port would send "
			"from its destination's port. Bind it to an address of the loop.");
		rig_say(&findings);
		return LOOPNIC_REFUSED;
	}
	return 0;
}

static int read_ends(const struct loopnic_domain *domain, const struct fi_info *info,
		     struct loopnic_addr *own, struct loopnic_addr *peer)
{
	int ret = read_source(domain, info, own);

	if (ret)
		return ret;
	if (!loopnic_read_sockaddr(info->dest_addr, info->dest_addrlen, false, peer))
		return -FI_EINVAL;
	/* An address that the application named decides the family, over the layer's choice. */
	if (!info->handle && peer->named.ip.family && own->named.ip.family &&
	    rig_ip_family(&peer->named.ip) != rig_ip_family(&own->named.ip))
		own->named = (struct rig_named){ 0 };
	return 0;
}

int loopnic_msg_ep_prepare(struct loopnic_domain *domain, struct loopnic_core_info *core,
			   struct loopnic_guard **guard)
{
	struct fi_info *info = &core->info;
	bool is_request = info->handle && info->handle->fclass == FI_CLASS_CONNREQ;
	struct loopnic_addr own, peer;
	struct loopnic_msg_ep *ep;
	struct loopnic_placement placement;
	int ret = is_request ? loopnic_request_ends(info->handle, &own, &peer)
			     : read_ends(domain, info, &own, &peer);

	if (ret)
		return ret;
	ret = loopnic_check_peer(FI_EP_MSG, domain->device.text, &own.named, &peer.named,
				 &placement);
	if (ret)
		return ret;

	if (!is_request) {
		loopnic_set_source(core, &placement, own.port);
		if (loopnic_is_named(&peer)) {
			info->dest_addr = &core->destination;
			info->dest_addrlen = rig_ip_to_sockaddr(&placement.destination, peer.port,
								placement.link, &core->destination);
		}
	}

	ep = calloc(1, sizeof(*ep));
	if (!ep)
		return -FI_ENOMEM;
	ep->domain = domain;
	ep->source = (struct rig_named){ .ip = placement.source, .scope = placement.link };
	ep->destination = peer;
	*guard = &ep->guard;
	return 0;
}

void loopnic_msg_ep_attach(struct loopnic_guard *guard, struct fid_ep *fid)
{
	struct loopnic_msg_ep *ep = container_of(guard, struct loopnic_msg_ep, guard);

	loopnic_attach(guard, &fid->fid);
	fid->fid.ops->bind = loopnic_msg_bind;
	fid->fid.ops->close = loopnic_msg_close;
	ep->attempt.endpoint = &fid->fid;
	ep->core = fid->cm;
	fid->cm = loopnic_copy_table(ep->table, ep->core);
	fid->cm->connect = loopnic_connect;
	fid->cm->setname = loopnic_setname;
}
