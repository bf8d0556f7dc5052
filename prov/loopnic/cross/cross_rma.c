/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* SAME_PORT=cross: RMA. The target is always the peer's own endpoint, so its key holds. */
#include "cross.h"

static ssize_t cross_read(struct fid_ep *fid, void *buf, size_t len, void *desc, fi_addr_t peer,
			  uint64_t addr, uint64_t key, void *context)
{
	struct loopnic_hop hop = loopnic_hop(fid, peer);

	return LOOPNIC_POST(hop, rma, read, buf, len, LOOPNIC_DESC(hop, desc), hop.addr, addr, key,
			    context);
}

static ssize_t cross_readv(struct fid_ep *fid, const struct iovec *iov, void **desc, size_t count,
			   fi_addr_t peer, uint64_t addr, uint64_t key, void *context)
{
	struct loopnic_hop hop = loopnic_hop(fid, peer);

	return LOOPNIC_POST(hop, rma, readv, iov, LOOPNIC_DESC(hop, desc), count, hop.addr, addr,
			    key, context);
}

static ssize_t cross_readmsg(struct fid_ep *fid, const struct fi_msg_rma *msg, uint64_t flags)
{
	struct loopnic_hop hop = loopnic_hop(fid, msg->addr);
	struct fi_msg_rma sent = *msg;

	sent.addr = hop.addr;
	sent.desc = LOOPNIC_DESC(hop, msg->desc);
	return LOOPNIC_POST(hop, rma, readmsg, &sent, flags);
}

static ssize_t cross_write(struct fid_ep *fid, const void *buf, size_t len, void *desc,
			   fi_addr_t peer, uint64_t addr, uint64_t key, void *context)
{
	struct loopnic_hop hop = loopnic_hop(fid, peer);

	return LOOPNIC_POST(hop, rma, write, buf, len, LOOPNIC_DESC(hop, desc), hop.addr, addr, key,
			    context);
}

static ssize_t cross_writev(struct fid_ep *fid, const struct iovec *iov, void **desc, size_t count,
			    fi_addr_t peer, uint64_t addr, uint64_t key, void *context)
{
	struct loopnic_hop hop = loopnic_hop(fid, peer);

	return LOOPNIC_POST(hop, rma, writev, iov, LOOPNIC_DESC(hop, desc), count, hop.addr, addr,
			    key, context);
}

static ssize_t cross_writemsg(struct fid_ep *fid, const struct fi_msg_rma *msg, uint64_t flags)
{
	struct loopnic_hop hop = loopnic_hop(fid, msg->addr);
	struct fi_msg_rma sent = *msg;

	sent.addr = hop.addr;
	sent.desc = LOOPNIC_DESC(hop, msg->desc);
	return LOOPNIC_POST(hop, rma, writemsg, &sent, flags);
}

static ssize_t cross_inject(struct fid_ep *fid, const void *buf, size_t len, fi_addr_t peer,
			    uint64_t addr, uint64_t key)
{
	struct loopnic_hop hop = loopnic_hop(fid, peer);

	return LOOPNIC_POST(hop, rma, inject, buf, len, hop.addr, addr, key);
}

static ssize_t cross_writedata(struct fid_ep *fid, const void *buf, size_t len, void *desc,
			       uint64_t data, fi_addr_t peer, uint64_t addr, uint64_t key,
			       void *context)
{
	struct loopnic_hop hop = loopnic_hop(fid, peer);

	return LOOPNIC_POST(hop, rma, writedata, buf, len, LOOPNIC_DESC(hop, desc), data, hop.addr,
			    addr, key, context);
}

static ssize_t cross_injectdata(struct fid_ep *fid, const void *buf, size_t len, uint64_t data,
				fi_addr_t peer, uint64_t addr, uint64_t key)
{
	struct loopnic_hop hop = loopnic_hop(fid, peer);

	return LOOPNIC_POST(hop, rma, injectdata, buf, len, data, hop.addr, addr, key);
}

void loopnic_cross_attach_rma(struct loopnic_cross_ep *ep, struct fid_ep *fid)
{
	fid->rma = loopnic_copy_table(ep->rma, fid->rma);
	fid->rma->read = cross_read;
	fid->rma->readv = cross_readv;
	fid->rma->readmsg = cross_readmsg;
	fid->rma->write = cross_write;
	fid->rma->writev = cross_writev;
	fid->rma->writemsg = cross_writemsg;
	fid->rma->inject = cross_inject;
	fid->rma->writedata = cross_writedata;
	fid->rma->injectdata = cross_injectdata;
}
