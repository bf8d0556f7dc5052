/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Connected endpoints. libfabric 1.17 takes the peer from fi_endpoint and 2.x from fi_connect, so
 * both check it. A connection request is checked in fi_endpoint, while it can still be rejected.
 */
#include "loopnic.h"

static int loopnic_msg_bind(struct fid *fid, struct fid *other, uint64_t flags)
{
	struct loopnic_ep *ep = loopnic_guard_of(fid);
	int ret = ep->guard.core->bind(fid, other, flags);

	if (!ret && other->fclass == FI_CLASS_EQ) {
		loopnic_end_attempt(&ep->attempt);
		ep->attempt.queue = loopnic_queue_of(other);
	}
	return ret;
}

static int loopnic_msg_close(struct fid *fid)
{
	struct loopnic_ep *ep = loopnic_guard_of(fid);

	loopnic_end_attempt(&ep->attempt);
	return loopnic_close(fid);
}

static int loopnic_connect(struct fid_ep *fid, const void *address, const void *param,
			   size_t length)
{
	struct loopnic_ep *ep = loopnic_guard_of(&fid->fid);
	struct loopnic_addr peer = ep->destination;
	union ip_sockaddr destination;
	struct loopnic_placement placement;
	int ret;

	if ((address && !loopnic_read_sockaddr(address, SIZE_MAX, false, &peer)) ||
	    !loopnic_is_named(&peer))
		return -FI_EINVAL;
	ret = loopnic_place_ends(ep->domain, &ep->name.named, &peer.named, LOOPNIC_PEER_OTHER,
				 &placement);
	if (ret)
		return ret;

	ip_to_sockaddr(&placement.destination, peer.port, placement.link, &destination);
	/* Before the call, since another thread may read the answer before it returns. */
	loopnic_end_attempt(&ep->attempt);
	ep->attempt.placement = placement;
	if (ep->attempt.queue)
		loopnic_begin_attempt(&ep->attempt);
	ret = ep->core->connect(fid, &destination, param, length);
	if (ret)
		loopnic_end_attempt(&ep->attempt);
	return ret;
}

void loopnic_msg_attach(struct loopnic_ep *ep, struct fid_ep *fid)
{
	fid->fid.ops->bind = loopnic_msg_bind;
	fid->fid.ops->close = loopnic_msg_close;
	fid->cm->connect = loopnic_connect;
	ep->attempt.endpoint = &fid->fid;
}
