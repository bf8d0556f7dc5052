/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* SAME_PORT=cross: atomics. */
#include "cross.h"

static ssize_t cross_write(struct fid_ep *fid, const void *buf, size_t count, void *desc,
			   fi_addr_t peer, uint64_t addr, uint64_t key, enum fi_datatype datatype,
			   enum fi_op op, void *context)
{
	struct loopnic_hop hop = loopnic_hop(fid, peer);

	return LOOPNIC_POST(hop, atomic, write, buf, count, LOOPNIC_DESC(hop, desc), hop.addr, addr,
			    key, datatype, op, context);
}

static ssize_t cross_writev(struct fid_ep *fid, const struct fi_ioc *iov, void **desc, size_t count,
			    fi_addr_t peer, uint64_t addr, uint64_t key, enum fi_datatype datatype,
			    enum fi_op op, void *context)
{
	struct loopnic_hop hop = loopnic_hop(fid, peer);

	return LOOPNIC_POST(hop, atomic, writev, iov, LOOPNIC_DESC(hop, desc), count, hop.addr,
			    addr, key, datatype, op, context);
}

static ssize_t cross_writemsg(struct fid_ep *fid, const struct fi_msg_atomic *msg, uint64_t flags)
{
	struct loopnic_hop hop = loopnic_hop(fid, msg->addr);
	struct fi_msg_atomic sent = *msg;

	sent.addr = hop.addr;
	sent.desc = LOOPNIC_DESC(hop, msg->desc);
	return LOOPNIC_POST(hop, atomic, writemsg, &sent, flags);
}

static ssize_t cross_inject(struct fid_ep *fid, const void *buf, size_t count, fi_addr_t peer,
			    uint64_t addr, uint64_t key, enum fi_datatype datatype, enum fi_op op)
{
	struct loopnic_hop hop = loopnic_hop(fid, peer);

	return LOOPNIC_POST(hop, atomic, inject, buf, count, hop.addr, addr, key, datatype, op);
}

static ssize_t cross_readwrite(struct fid_ep *fid, const void *buf, size_t count, void *desc,
			       void *result, void *result_desc, fi_addr_t peer, uint64_t addr,
			       uint64_t key, enum fi_datatype datatype, enum fi_op op,
			       void *context)
{
	struct loopnic_hop hop = loopnic_hop(fid, peer);

	return LOOPNIC_POST(hop, atomic, readwrite, buf, count, LOOPNIC_DESC(hop, desc), result,
			    LOOPNIC_DESC(hop, result_desc), hop.addr, addr, key, datatype, op,
			    context);
}

static ssize_t cross_readwritev(struct fid_ep *fid, const struct fi_ioc *iov, void **desc,
				size_t count, struct fi_ioc *resultv, void **result_desc,
				size_t result_count, fi_addr_t peer, uint64_t addr, uint64_t key,
				enum fi_datatype datatype, enum fi_op op, void *context)
{
	struct loopnic_hop hop = loopnic_hop(fid, peer);

	return LOOPNIC_POST(hop, atomic, readwritev, iov, LOOPNIC_DESC(hop, desc), count, resultv,
			    LOOPNIC_DESC(hop, result_desc), result_count, hop.addr, addr, key,
			    datatype, op, context);
}

static ssize_t cross_readwritemsg(struct fid_ep *fid, const struct fi_msg_atomic *msg,
				  struct fi_ioc *resultv, void **result_desc, size_t result_count,
				  uint64_t flags)
{
	struct loopnic_hop hop = loopnic_hop(fid, msg->addr);
	struct fi_msg_atomic sent = *msg;

	sent.addr = hop.addr;
	sent.desc = LOOPNIC_DESC(hop, msg->desc);
	return LOOPNIC_POST(hop, atomic, readwritemsg, &sent, resultv,
			    LOOPNIC_DESC(hop, result_desc), result_count, flags);
}

static ssize_t cross_compwrite(struct fid_ep *fid, const void *buf, size_t count, void *desc,
			       const void *compare, void *compare_desc, void *result,
			       void *result_desc, fi_addr_t peer, uint64_t addr, uint64_t key,
			       enum fi_datatype datatype, enum fi_op op, void *context)
{
	struct loopnic_hop hop = loopnic_hop(fid, peer);

	return LOOPNIC_POST(hop, atomic, compwrite, buf, count, LOOPNIC_DESC(hop, desc), compare,
			    LOOPNIC_DESC(hop, compare_desc), result, LOOPNIC_DESC(hop, result_desc),
			    hop.addr, addr, key, datatype, op, context);
}

static ssize_t cross_compwritev(struct fid_ep *fid, const struct fi_ioc *iov, void **desc,
				size_t count, const struct fi_ioc *comparev, void **compare_desc,
				size_t compare_count, struct fi_ioc *resultv, void **result_desc,
				size_t result_count, fi_addr_t peer, uint64_t addr, uint64_t key,
				enum fi_datatype datatype, enum fi_op op, void *context)
{
	struct loopnic_hop hop = loopnic_hop(fid, peer);

	return LOOPNIC_POST(hop, atomic, compwritev, iov, LOOPNIC_DESC(hop, desc), count, comparev,
			    LOOPNIC_DESC(hop, compare_desc), compare_count, resultv,
			    LOOPNIC_DESC(hop, result_desc), result_count, hop.addr, addr, key,
			    datatype, op, context);
}

static ssize_t cross_compwritemsg(struct fid_ep *fid, const struct fi_msg_atomic *msg,
				  const struct fi_ioc *comparev, void **compare_desc,
				  size_t compare_count, struct fi_ioc *resultv, void **result_desc,
				  size_t result_count, uint64_t flags)
{
	struct loopnic_hop hop = loopnic_hop(fid, msg->addr);
	struct fi_msg_atomic sent = *msg;

	sent.addr = hop.addr;
	sent.desc = LOOPNIC_DESC(hop, msg->desc);
	return LOOPNIC_POST(hop, atomic, compwritemsg, &sent, comparev,
			    LOOPNIC_DESC(hop, compare_desc), compare_count, resultv,
			    LOOPNIC_DESC(hop, result_desc), result_count, flags);
}

void loopnic_cross_attach_atomics(struct loopnic_cross_ep *ep, struct fid_ep *fid)
{
	fid->atomic = loopnic_copy_table(ep->atomic, fid->atomic);
	fid->atomic->write = cross_write;
	fid->atomic->writev = cross_writev;
	fid->atomic->writemsg = cross_writemsg;
	fid->atomic->inject = cross_inject;
	fid->atomic->readwrite = cross_readwrite;
	fid->atomic->readwritev = cross_readwritev;
	fid->atomic->readwritemsg = cross_readwritemsg;
	fid->atomic->compwrite = cross_compwrite;
	fid->atomic->compwritev = cross_compwritev;
	fid->atomic->compwritemsg = cross_compwritemsg;
}
