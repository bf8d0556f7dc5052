/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "promises.h"

static int open_bound(struct ft_node *node, struct fid_ep **ep)
{
	FT_TRY(fi_endpoint(node->domain, node->info, ep, NULL));
	FT_TRY(fi_ep_bind(*ep, &node->av->fid, 0));
	return fi_ep_bind(*ep, &node->cq->fid, FI_TRANSMIT | FI_RECV);
}

int closing_beside_disabled(struct ft_node *from, struct ft_node *to)
{
	struct fid_ep *enabled, *disabled;

	FT_TRY(open_bound(from, &enabled));
	FT_TRY(fi_enable(enabled));
	FT_TRY(open_bound(from, &disabled));
	FT_TRY(fi_close(&enabled->fid));
	return fi_close(&disabled->fid);
}

/* No queue can be read meanwhile: rxm itself crashes on the disabled endpoint. */
int sending_beside_disabled(struct ft_node *from, struct ft_node *to)
{
	int64_t deadline = ft_now_ms() + FT_TIMEOUT_MS;
	uint64_t seed = fill(from->tx, INJECTED);
	struct fid_ep *sender, *spare;
	struct ft_op in = { 0 };
	ssize_t ret;

	FT_TRY(fi_recv(from->ep, from->rx, INJECTED, from->desc, FI_ADDR_UNSPEC, &in));
	FT_TRY(open_bound(from, &sender));
	FT_TRY(fi_enable(sender));
	FT_TRY(open_bound(from, &spare));
	do
		ret = fi_inject(sender, from->tx, INJECTED, from->peer[from->index]);
	while (ret == -FI_EAGAIN && ft_now_ms() < deadline);
	FT_TRY(ret);
	FT_TRY(fi_close(&spare->fid));
	FT_TRY(ft_await(&in));
	FT_TRY(fi_close(&sender->fid));
	return received(from, from->rx, INJECTED, seed);
}

int leaving_unread(struct ft_node *from, struct ft_node *to)
{
	static struct ft_op in, out;
	int64_t deadline;

	/* With several connections, closing the first reads the messages of the others in time. */
	FT_TRY(ft_close_nodes());
	FT_TRY(ft_open_nodes("aab", FI_WAIT_FD));
	FT_TRY(one_message(from, to));
	FT_NODE_POST(fi_recv(to->ep, to->rx, EAGER, to->desc, FI_ADDR_UNSPEC, &in));
	FT_NODE_POST(fi_send(from->ep, from->tx, EAGER, from->desc, from->peer[to->index], &out));
	deadline = ft_now_ms() + FT_TIMEOUT_MS;
	while (!out.is_done && ft_now_ms() < deadline)
		FT_TRY(ft_reap(from, 0));
	FT_EXPECT(out.is_done && !out.error);
	return 0;
}
