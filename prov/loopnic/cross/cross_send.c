/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* SAME_PORT=cross: messages, with and without tags. The receiving calls stay rxm's. */
#include "cross.h"

static ssize_t cross_send(struct fid_ep *fid, const void *buf, size_t len, void *desc,
			  fi_addr_t peer, void *context)
{
	struct loopnic_hop hop = loopnic_hop(fid, peer);

	return LOOPNIC_POST(hop, msg, send, buf, len, LOOPNIC_DESC(hop, desc), hop.addr, context);
}

static ssize_t cross_sendv(struct fid_ep *fid, const struct iovec *iov, void **desc, size_t count,
			   fi_addr_t peer, void *context)
{
	struct loopnic_hop hop = loopnic_hop(fid, peer);

	return LOOPNIC_POST(hop, msg, sendv, iov, LOOPNIC_DESC(hop, desc), count, hop.addr,
			    context);
}

static ssize_t cross_sendmsg(struct fid_ep *fid, const struct fi_msg *msg, uint64_t flags)
{
	struct loopnic_hop hop = loopnic_hop(fid, msg->addr);
	struct fi_msg sent = *msg;

	sent.addr = hop.addr;
	sent.desc = LOOPNIC_DESC(hop, msg->desc);
	return LOOPNIC_POST(hop, msg, sendmsg, &sent, flags);
}

static ssize_t cross_inject(struct fid_ep *fid, const void *buf, size_t len, fi_addr_t peer)
{
	struct loopnic_hop hop = loopnic_hop(fid, peer);

	return LOOPNIC_POST(hop, msg, inject, buf, len, hop.addr);
}

static ssize_t cross_senddata(struct fid_ep *fid, const void *buf, size_t len, void *desc,
			      uint64_t data, fi_addr_t peer, void *context)
{
	struct loopnic_hop hop = loopnic_hop(fid, peer);

	return LOOPNIC_POST(hop, msg, senddata, buf, len, LOOPNIC_DESC(hop, desc), data, hop.addr,
			    context);
}

static ssize_t cross_injectdata(struct fid_ep *fid, const void *buf, size_t len, uint64_t data,
				fi_addr_t peer)
{
	struct loopnic_hop hop = loopnic_hop(fid, peer);

	return LOOPNIC_POST(hop, msg, injectdata, buf, len, data, hop.addr);
}

static ssize_t cross_tagged_send(struct fid_ep *fid, const void *buf, size_t len, void *desc,
				 fi_addr_t peer, uint64_t tag, void *context)
{
	struct loopnic_hop hop = loopnic_hop(fid, peer);

	return LOOPNIC_POST(hop, tagged, send, buf, len, LOOPNIC_DESC(hop, desc), hop.addr, tag,
			    context);
}

static ssize_t cross_tagged_sendv(struct fid_ep *fid, const struct iovec *iov, void **desc,
				  size_t count, fi_addr_t peer, uint64_t tag, void *context)
{
	struct loopnic_hop hop = loopnic_hop(fid, peer);

	return LOOPNIC_POST(hop, tagged, sendv, iov, LOOPNIC_DESC(hop, desc), count, hop.addr, tag,
			    context);
}

static ssize_t cross_tagged_sendmsg(struct fid_ep *fid, const struct fi_msg_tagged *msg,
				    uint64_t flags)
{
	struct loopnic_hop hop = loopnic_hop(fid, msg->addr);
	struct fi_msg_tagged sent = *msg;

	sent.addr = hop.addr;
	sent.desc = LOOPNIC_DESC(hop, msg->desc);
	return LOOPNIC_POST(hop, tagged, sendmsg, &sent, flags);
}

static ssize_t cross_tagged_inject(struct fid_ep *fid, const void *buf, size_t len, fi_addr_t peer,
				   uint64_t tag)
{
	struct loopnic_hop hop = loopnic_hop(fid, peer);

	return LOOPNIC_POST(hop, tagged, inject, buf, len, hop.addr, tag);
}

static ssize_t cross_tagged_senddata(struct fid_ep *fid, const void *buf, size_t len, void *desc,
				     uint64_t data, fi_addr_t peer, uint64_t tag, void *context)
{
	struct loopnic_hop hop = loopnic_hop(fid, peer);

	return LOOPNIC_POST(hop, tagged, senddata, buf, len, LOOPNIC_DESC(hop, desc), data,
			    hop.addr, tag, context);
}

static ssize_t cross_tagged_injectdata(struct fid_ep *fid, const void *buf, size_t len,
				       uint64_t data, fi_addr_t peer, uint64_t tag)
{
	struct loopnic_hop hop = loopnic_hop(fid, peer);

	return LOOPNIC_POST(hop, tagged, injectdata, buf, len, data, hop.addr, tag);
}

void loopnic_cross_attach_sends(struct loopnic_cross_ep *ep, struct fid_ep *fid)
{
	fid->msg = loopnic_copy_table(ep->msg, fid->msg);
	fid->msg->send = cross_send;
	fid->msg->sendv = cross_sendv;
	fid->msg->sendmsg = cross_sendmsg;
	fid->msg->inject = cross_inject;
	fid->msg->senddata = cross_senddata;
	fid->msg->injectdata = cross_injectdata;

	fid->tagged = loopnic_copy_table(ep->tagged, fid->tagged);
	fid->tagged->send = cross_tagged_send;
	fid->tagged->sendv = cross_tagged_sendv;
	fid->tagged->sendmsg = cross_tagged_sendmsg;
	fid->tagged->inject = cross_tagged_inject;
	fid->tagged->senddata = cross_tagged_senddata;
	fid->tagged->injectdata = cross_tagged_injectdata;
}
