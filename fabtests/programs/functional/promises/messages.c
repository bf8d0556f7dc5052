/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "promises.h"

#define TAG 0x5a00
#define DATA 0xc0ffee

enum form { SEND, SENDV, SENDMSG, INJECT, SENDDATA, INJECTDATA, FORMS };

static ssize_t post_untagged(struct ft_node *from, fi_addr_t to, enum form form, size_t length,
			     struct ft_op *op)
{
	struct iovec iov[] = { { from->tx, 1 }, { from->tx + 1, length - 1 } };
	void *desc[] = { from->desc, from->desc };
	struct fi_msg msg = { iov, desc, 2, to, op, 0 };

	switch (form) {
	case SEND:
		return fi_send(from->ep, from->tx, length, from->desc, to, op);
	case SENDV:
		return fi_sendv(from->ep, iov, desc, 2, to, op);
	case SENDMSG:
		return fi_sendmsg(from->ep, &msg, FI_COMPLETION);
	case INJECT:
		return fi_inject(from->ep, from->tx, length, to);
	case SENDDATA:
		return fi_senddata(from->ep, from->tx, length, from->desc, DATA, to, op);
	default:
		return fi_injectdata(from->ep, from->tx, length, DATA, to);
	}
}

static ssize_t post_tagged(struct ft_node *from, fi_addr_t to, enum form form, size_t length,
			   struct ft_op *op)
{
	struct iovec iov[] = { { from->tx, 1 }, { from->tx + 1, length - 1 } };
	void *desc[] = { from->desc, from->desc };
	struct fi_msg_tagged msg = { iov, desc, 2, to, TAG, 0, op, 0 };

	switch (form) {
	case SEND:
		return fi_tsend(from->ep, from->tx, length, from->desc, to, TAG, op);
	case SENDV:
		return fi_tsendv(from->ep, iov, desc, 2, to, TAG, op);
	case SENDMSG:
		return fi_tsendmsg(from->ep, &msg, FI_COMPLETION);
	case INJECT:
		return fi_tinject(from->ep, from->tx, length, to, TAG);
	case SENDDATA:
		return fi_tsenddata(from->ep, from->tx, length, from->desc, DATA, to, TAG, op);
	default:
		return fi_tinjectdata(from->ep, from->tx, length, DATA, to, TAG);
	}
}

/* The receive takes any source, and has to name the right one. */
static int send_one(struct ft_node *from, struct ft_node *to, bool tagged, enum form form,
		    size_t length)
{
	uint64_t seed = fill(from->tx, length);
	struct ft_op out = { 0 }, in = { 0 };

	FT_TRY(tagged ? fi_trecv(to->ep, to->rx, length, to->desc, FI_ADDR_UNSPEC, TAG, 0, &in)
		      : fi_recv(to->ep, to->rx, length, to->desc, FI_ADDR_UNSPEC, &in));
	FT_NODE_POST((tagged ? post_tagged : post_untagged)(from, from->peer[to->index], form,
							    length, &out));
	if (form == INJECT || form == INJECTDATA)
		memset(from->tx, 0, length);
	else
		FT_TRY(ft_await(&out));
	FT_TRY(ft_await(&in));

	FT_EXPECT(in.entry.len == length && in.source == to->peer[from->index]);
	FT_EXPECT(!tagged || in.entry.tag == TAG);
	FT_EXPECT(form < SENDDATA ||
		  ((in.entry.flags & FI_REMOTE_CQ_DATA) && in.entry.data == DATA));
	return received(to, to->rx, length, seed);
}

int one_message(struct ft_node *from, struct ft_node *to)
{
	return send_one(from, to, false, SEND, EAGER);
}

int every_send(struct ft_node *from, struct ft_node *to)
{
	static const size_t lengths[FORMS] = { EAGER, SEGMENTED, EAGER, INJECTED, EAGER, INJECTED };

	for (enum form form = SEND; form < FORMS; form++) {
		FT_TRY(send_one(from, to, false, form, lengths[form]));
		FT_TRY(send_one(from, to, true, form, lengths[form]));
	}
	return 0;
}

/* A small message that follows a large one must not take its place. */
int message_order(struct ft_node *from, struct ft_node *to)
{
	static const size_t lengths[] = { RENDEZVOUS, 1, SEGMENTED, EAGER, 0, SEGMENTED, 2 };
	struct ft_op out[ARRAY_SIZE(lengths)] = { 0 }, in[ARRAY_SIZE(lengths)] = { 0 };
	uint64_t seeds[ARRAY_SIZE(lengths)];
	size_t at = 0;

	for (size_t i = 0; i < ARRAY_SIZE(lengths); at += lengths[i++]) {
		seeds[i] = fill(from->tx + at, lengths[i]);
		FT_TRY(fi_recv(to->ep, to->rx + at, lengths[i], to->desc, FI_ADDR_UNSPEC, &in[i]));
	}
	at = 0;
	for (size_t i = 0; i < ARRAY_SIZE(lengths); at += lengths[i++])
		FT_NODE_POST(fi_send(from->ep, from->tx + at, lengths[i], from->desc,
				     from->peer[to->index], &out[i]));
	at = 0;
	for (size_t i = 0; i < ARRAY_SIZE(lengths); at += lengths[i++]) {
		FT_TRY(ft_await(&out[i]));
		FT_TRY(ft_await(&in[i]));
		FT_EXPECT(in[i].entry.len == lengths[i]);
		FT_TRY(received(to, to->rx + at, lengths[i], seeds[i]));
	}
	return 0;
}

static int send_tagged(struct ft_node *from, struct ft_node *to, uint64_t tag, uint64_t *seed)
{
	struct ft_op out = { 0 };

	*seed = fill(from->tx, EAGER);
	FT_NODE_POST(
		fi_tsend(from->ep, from->tx, EAGER, from->desc, from->peer[to->index], tag, &out));
	return ft_await(&out);
}

static int receive_tagged(struct ft_node *to, fi_addr_t source, uint64_t tag, uint64_t ignore,
			  uint64_t seed)
{
	struct ft_op in = { 0 };

	FT_TRY(fi_trecv(to->ep, to->rx, EAGER, to->desc, source, tag, ignore, &in));
	FT_TRY(ft_await(&in));
	return received(to, to->rx, EAGER, seed);
}

int tag_matching(struct ft_node *from, struct ft_node *to)
{
	uint64_t seeds[3];

	for (uint64_t i = 0; i < 3; i++)
		FT_TRY(send_tagged(from, to, TAG + i, &seeds[i]));
	FT_TRY(receive_tagged(to, FI_ADDR_UNSPEC, TAG + 2, 0, seeds[2]));
	FT_TRY(receive_tagged(to, FI_ADDR_UNSPEC, TAG, 0xff, seeds[0]));
	return receive_tagged(to, FI_ADDR_UNSPEC, TAG, 0xff, seeds[1]);
}

/* The others' messages come first, with the same tag. */
int directed_receives(struct ft_node *from, struct ft_node *to)
{
	uint64_t seeds[FT_MAX_NODES] = { 0 };

	for (int step = 1; step <= ft_node_count; step++) {
		int i = (from->index + step) % ft_node_count;

		FT_TRY(send_tagged(&ft_nodes[i], to, TAG, &seeds[i]));
	}
	for (int step = 0; step < ft_node_count; step++) {
		int i = (from->index + step) % ft_node_count;

		FT_TRY(receive_tagged(to, to->peer[i], TAG, 0, seeds[i]));
	}
	return 0;
}

static int probe(struct ft_node *to, fi_addr_t source, uint64_t flags, struct ft_op *op)
{
	struct iovec iov = { to->rx, EAGER };
	struct fi_msg_tagged msg = { &iov, &to->desc, 1, source, TAG, 0, op, 0 };

	op->is_done = false;
	FT_TRY(fi_trecvmsg(to->ep, &msg, flags | FI_COMPLETION));
	return ft_await_outcome(op);
}

int peek_and_claim(struct ft_node *from, struct ft_node *to)
{
	fi_addr_t source = to->peer[from->index];
	fi_addr_t other = to->peer[(from->index + 1) % ft_node_count];
	int64_t deadline = ft_now_ms() + FT_TIMEOUT_MS;
	struct ft_op peek = { 0 }, claim = { 0 };
	uint64_t seed;

	FT_TRY(send_tagged(from, to, TAG, &seed));
	do
		FT_TRY(probe(to, source, FI_PEEK, &peek));
	while (peek.error == FI_ENOMSG && ft_now_ms() < deadline);
	FT_EXPECT(!peek.error && peek.entry.len == EAGER);
	FT_TRY(probe(to, other, FI_PEEK, &peek));
	FT_EXPECT(peek.error == FI_ENOMSG);

	FT_TRY(probe(to, source, FI_PEEK | FI_CLAIM, &claim));
	FT_EXPECT(!claim.error);
	FT_TRY(probe(to, FI_ADDR_UNSPEC, FI_PEEK, &peek));
	FT_EXPECT(peek.error == FI_ENOMSG);
	FT_TRY(probe(to, source, FI_CLAIM, &claim));
	FT_EXPECT(!claim.error);
	return received(to, to->rx, EAGER, seed);
}

int cancel(struct ft_node *from, struct ft_node *to)
{
	struct ft_op in = { 0 };

	FT_TRY(fi_trecv(to->ep, to->rx, EAGER, to->desc, to->peer[from->index], TAG, 0, &in));
	FT_TRY(fi_cancel(&to->ep->fid, &in));
	FT_TRY(ft_await_outcome(&in));
	FT_EXPECT(in.error == FI_ECANCELED);
	return send_one(from, to, true, SEND, EAGER);
}
