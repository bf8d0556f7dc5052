/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "nodes.h"

#include <sched.h>

#define QUEUE_SIZE 128

struct ft_node ft_nodes[FT_MAX_NODES];
int ft_node_count;

struct fi_info *ft_node_hints(void)
{
	struct fi_info *hints = ft_hints();

	hints->caps = FI_MSG | FI_TAGGED | FI_RMA | FI_ATOMIC | FI_SOURCE | FI_DIRECTED_RECV;
	hints->mode = 0;
	hints->ep_attr->type = FI_EP_RDM;
	hints->tx_attr->size = hints->rx_attr->size = QUEUE_SIZE;
	hints->tx_attr->msg_order = hints->rx_attr->msg_order = FI_ORDER_SAS;
	hints->domain_attr->threading = FI_THREAD_SAFE;
	return hints;
}

static int open_domain(struct ft_node *node)
{
	struct fi_info *hints = ft_node_hints();
	int ret;

	setenv("FI_OFI_LOOPNIC_SIDE", node->is_on_b ? "b" : "a", 1);
	ret = fi_getinfo(FT_API, NULL, NULL, 0, hints, &node->info);
	unsetenv("FI_OFI_LOOPNIC_SIDE");
	fi_freeinfo(hints);
	if (ret)
		return ft_complain("fi_getinfo", ret);

	FT_TRY(fi_fabric(node->info->fabric_attr, &node->fabric, NULL));
	FT_TRY(fi_domain(node->fabric, node->info, &node->domain, NULL));
	node->tx = calloc(2, FT_NODE_BYTES);
	FT_EXPECT(node->tx);
	node->rx = node->tx + FT_NODE_BYTES;
	FT_TRY(fi_mr_reg(node->domain, node->tx, 2 * FT_NODE_BYTES,
			 FI_SEND | FI_RECV | FI_READ | FI_WRITE | FI_REMOTE_READ | FI_REMOTE_WRITE,
			 0, 0, 0, &node->mr, NULL));
	node->desc = fi_mr_desc(node->mr);
	node->key = fi_mr_key(node->mr);
	return 0;
}

static int open_endpoint(struct ft_node *node, enum fi_wait_obj wait_obj)
{
	struct fi_cq_attr cq_attr = { .format = FI_CQ_FORMAT_TAGGED, .wait_obj = wait_obj };
	struct fi_cntr_attr cntr_attr = { .wait_obj = wait_obj };
	struct fi_av_attr av_attr = { .type = FI_AV_TABLE };

	FT_TRY(fi_av_open(node->domain, &av_attr, &node->av, NULL));
	FT_TRY(fi_cq_open(node->domain, &cq_attr, &node->cq, NULL));
	FT_TRY(fi_cntr_open(node->domain, &cntr_attr, &node->sent, NULL));
	FT_TRY(fi_cntr_open(node->domain, &cntr_attr, &node->received, NULL));
	FT_TRY(fi_endpoint(node->domain, node->info, &node->ep, NULL));
	FT_TRY(fi_ep_bind(node->ep, &node->av->fid, 0));
	FT_TRY(fi_ep_bind(node->ep, &node->sent->fid, FI_SEND | FI_WRITE | FI_READ));
	FT_TRY(fi_ep_bind(node->ep, &node->received->fid, FI_RECV));
	FT_TRY(fi_ep_bind(node->ep, &node->cq->fid, FI_TRANSMIT | FI_RECV));
	FT_TRY(fi_enable(node->ep));
	node->name_length = sizeof(node->name);
	return fi_getname(&node->ep->fid, &node->name, &node->name_length);
}

int ft_open_nodes(const char *sides, enum fi_wait_obj wait_obj)
{
	FT_EXPECT(strlen(sides) <= FT_MAX_NODES);
	for (; *sides; sides++) {
		struct ft_node *node = &ft_nodes[ft_node_count];

		node->index = ft_node_count++;
		node->is_on_b = *sides == 'b';
		FT_TRY(open_domain(node));
		FT_TRY(open_endpoint(node, wait_obj));
	}
	/* Each begins with itself, so that no two number their peers alike. */
	for (struct ft_node *node = ft_nodes; node < ft_nodes + ft_node_count; node++) {
		for (int step = 0; step < ft_node_count; step++) {
			int i = (node->index + step) % ft_node_count;

			FT_EXPECT(fi_av_insert(node->av, &ft_nodes[i].name, 1, &node->peer[i], 0,
					       NULL) == 1);
			FT_EXPECT(node->peer[i] == (fi_addr_t)step);
		}
	}
	return 0;
}

int ft_close_nodes(void)
{
	for (struct ft_node *node = ft_nodes; node < ft_nodes + ft_node_count; node++) {
		FT_TRY(fi_close(&node->ep->fid));
		FT_TRY(fi_close(&node->mr->fid));
		FT_TRY(fi_close(&node->sent->fid));
		FT_TRY(fi_close(&node->received->fid));
		FT_TRY(fi_close(&node->cq->fid));
		FT_TRY(fi_close(&node->av->fid));
		FT_TRY(fi_close(&node->domain->fid));
		FT_TRY(fi_close(&node->fabric->fid));
		fi_freeinfo(node->info);
		free(node->tx);
	}
	ft_node_count = 0;
	return 0;
}

int ft_reap(struct ft_node *node, int timeout_ms)
{
	struct fi_cq_err_entry failure = { 0 };
	struct fi_cq_tagged_entry entry = { 0 };
	fi_addr_t source = FI_ADDR_NOTAVAIL;
	struct ft_op *op;
	ssize_t ret = timeout_ms ? fi_cq_sreadfrom(node->cq, &entry, 1, &source, NULL, timeout_ms)
				 : fi_cq_readfrom(node->cq, &entry, 1, &source);

	if (ret == -FI_EAVAIL) {
		ret = fi_cq_readerr(node->cq, &failure, 0);
		entry.op_context = failure.op_context;
	}
	if (ret == -FI_EAGAIN || ret == -FI_EINTR)
		return 0;
	if (ret < 0 || (failure.err && !entry.op_context))
		return ft_complain("completion", ret < 0 ? (int)ret : -abs(failure.err));

	op = entry.op_context ? entry.op_context : &node->notice;
	FT_EXPECT(!op->is_done);
	op->entry = entry;
	op->source = source;
	op->error = abs(failure.err);
	op->is_done = true;
	return 0;
}

int ft_drive_nodes(void)
{
	for (int i = 0; i < ft_node_count; i++)
		FT_TRY(ft_reap(&ft_nodes[i], 0));
	return sched_yield();
}

int ft_await_outcome(struct ft_op *op)
{
	int64_t deadline = ft_now_ms() + FT_TIMEOUT_MS;

	while (!op->is_done) {
		FT_TRY(ft_drive_nodes());
		FT_EXPECT(ft_now_ms() < deadline);
	}
	return 0;
}

int ft_await(struct ft_op *op)
{
	FT_TRY(ft_await_outcome(op));
	return op->error ? ft_complain("an operation", -op->error) : 0;
}
