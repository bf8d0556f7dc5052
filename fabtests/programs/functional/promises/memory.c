/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "promises.h"

#define DATA 0xc0ffee
#define PIECE 8192

enum rma_form { WRITE, WRITEV, WRITEMSG, INJECT, WRITEDATA, INJECTDATA, READ, READV, READMSG };

static ssize_t post_rma(struct ft_node *from, const struct ft_node *to, enum rma_form form,
			size_t length, struct ft_op *op)
{
	uint8_t *local = form < READ ? from->tx : from->rx;
	uint64_t remote = (uintptr_t)(form < READ ? to->rx : to->tx), key = to->key;
	fi_addr_t peer = from->peer[to->index];
	struct iovec iov = { local, length };
	struct fi_rma_iov target = { remote, length, key };
	struct fi_msg_rma msg = { &iov, &from->desc, 1, peer, &target, 1, op, 0 };
	struct fid_ep *ep = from->ep;

	switch (form) {
	case WRITE:
		return fi_write(ep, local, length, from->desc, peer, remote, key, op);
	case WRITEV:
		return fi_writev(ep, &iov, &from->desc, 1, peer, remote, key, op);
	case WRITEMSG:
		return fi_writemsg(ep, &msg, FI_COMPLETION);
	case INJECT:
		return fi_inject_write(ep, local, length, peer, remote, key);
	case WRITEDATA:
		return fi_writedata(ep, local, length, from->desc, DATA, peer, remote, key, op);
	case INJECTDATA:
		return fi_inject_writedata(ep, local, length, DATA, peer, remote, key);
	case READ:
		return fi_read(ep, local, length, from->desc, peer, remote, key, op);
	case READV:
		return fi_readv(ep, &iov, &from->desc, 1, peer, remote, key, op);
	default:
		return fi_readmsg(ep, &msg, FI_COMPLETION);
	}
}

static int do_rma(struct ft_node *from, struct ft_node *to, enum rma_form form, size_t length)
{
	struct ft_op op = { 0 };

	FT_NODE_POST(post_rma(from, to, form, length, &op));
	return form == INJECT || form == INJECTDATA ? 0 : ft_await(&op);
}

/* A send that follows a write arrives after it. */
static int await_landing(struct ft_node *from, struct ft_node *to)
{
	struct ft_op in = { 0 };

	FT_TRY(fi_recv(to->ep, NULL, 0, NULL, to->peer[from->index], &in));
	FT_NODE_POST(fi_inject(from->ep, from->tx, 0, from->peer[to->index]));
	return ft_await(&in);
}

static int write_one(struct ft_node *from, struct ft_node *to, enum rma_form form, size_t length)
{
	uint64_t seed = fill(from->tx, length);

	to->notice.is_done = false;
	FT_TRY(do_rma(from, to, form, length));
	if (form < WRITEDATA) {
		FT_TRY(await_landing(from, to));
	} else {
		FT_TRY(ft_await(&to->notice));
		FT_EXPECT(to->notice.entry.data == DATA);
	}
	return received(to, to->rx, length, seed);
}

int every_rma(struct ft_node *from, struct ft_node *to)
{
	/* iWARP has no write with immediate data. */
	enum rma_form last_write = is_iwarp(from) ? INJECT : INJECTDATA;

	for (enum rma_form form = WRITE; form <= last_write; form++)
		FT_TRY(write_one(from, to, form,
				 form == INJECT || form == INJECTDATA ? INJECTED : PIECE));
	for (enum rma_form form = READ; form <= READMSG; form++) {
		uint64_t seed = fill(to->tx, PIECE);

		FT_TRY(do_rma(from, to, form, PIECE));
		/* It goes into the port that is opposite the target, which may be the twin's. */
		FT_TRY(ft_check(from->rx, PIECE, seed));
	}
	return 0;
}

enum atomic_form { ADD, ADDV, ADDMSG, ADD_INJECT, FETCH, FETCHV, FETCHMSG, SWAP, SWAPV, SWAPMSG };

struct operands {
	uint64_t value, compare, result;
};

static ssize_t post_atomic(struct ft_node *from, const struct ft_node *to, enum atomic_form form,
			   struct ft_op *op)
{
	struct operands *o = (struct operands *)from->tx;
	struct fi_ioc value = { &o->value, 1 }, compare = { &o->compare, 1 },
		      result = { &o->result, 1 };
	uint64_t remote = (uintptr_t)to->rx, key = to->key;
	enum fi_op kind = form < SWAP ? FI_SUM : FI_CSWAP;
	fi_addr_t peer = from->peer[to->index];
	struct fi_rma_ioc target = { remote, 1, key };
	void **desc = &from->desc;
	struct fi_msg_atomic msg = { &value, desc, 1, peer, &target, 1, FI_UINT64, kind, op, 0 };
	struct fid_ep *ep = from->ep;

	switch (form) {
	case ADD:
		return fi_atomic(ep, &o->value, 1, *desc, peer, remote, key, FI_UINT64, kind, op);
	case ADDV:
		return fi_atomicv(ep, &value, desc, 1, peer, remote, key, FI_UINT64, kind, op);
	case ADDMSG:
		return fi_atomicmsg(ep, &msg, FI_COMPLETION);
	case ADD_INJECT:
		return fi_inject_atomic(ep, &o->value, 1, peer, remote, key, FI_UINT64, kind);
	case FETCH:
		return fi_fetch_atomic(ep, &o->value, 1, *desc, &o->result, *desc, peer, remote,
				       key, FI_UINT64, kind, op);
	case FETCHV:
		return fi_fetch_atomicv(ep, &value, desc, 1, &result, desc, 1, peer, remote, key,
					FI_UINT64, kind, op);
	case FETCHMSG:
		return fi_fetch_atomicmsg(ep, &msg, &result, desc, 1, FI_COMPLETION);
	case SWAP:
		return fi_compare_atomic(ep, &o->value, 1, *desc, &o->compare, *desc, &o->result,
					 *desc, peer, remote, key, FI_UINT64, kind, op);
	case SWAPV:
		return fi_compare_atomicv(ep, &value, desc, 1, &compare, desc, 1, &result, desc, 1,
					  peer, remote, key, FI_UINT64, kind, op);
	default:
		return fi_compare_atomicmsg(ep, &msg, &compare, desc, 1, &result, desc, 1,
					    FI_COMPLETION);
	}
}

int every_atomic(struct ft_node *from, struct ft_node *to)
{
	struct operands *operands = (struct operands *)from->tx;
	uint64_t *target = (uint64_t *)to->rx, expected = 0;

	*target = 0;
	for (enum atomic_form form = ADD; form <= SWAPMSG; form++) {
		uint64_t before = expected;
		struct ft_op op = { 0 };

		*operands = (struct operands){ 1ULL << form, before, UINT64_MAX };
		expected = form < SWAP ? before + operands->value : operands->value;
		FT_NODE_POST(post_atomic(from, to, form, &op));
		if (form != ADD_INJECT)
			FT_TRY(ft_await(&op));
		FT_EXPECT(form < FETCH || operands->result == before);
	}
	FT_EXPECT(*target == expected);
	return 0;
}
