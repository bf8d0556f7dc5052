/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* RDM endpoints of one process that all know each other, each with a domain of its own. */
#ifndef FT_NODES_H
#define FT_NODES_H

#include <rdma/fi_atomic.h>
#include <rdma/fi_tagged.h>
#include <stdatomic.h>
#include <sys/socket.h>

#include "shared.h"

#define FT_MAX_NODES 4
#define FT_NODE_BYTES (512UL * 1024)

/* The context of an operation. Whichever thread reads its completion fills it in. */
struct ft_op {
	struct fi_context2 room;
	struct fi_cq_tagged_entry entry;
	fi_addr_t source;
	int error;
	atomic_bool is_done;
};

struct ft_node {
	int index;
	bool is_on_b;
	struct fi_info *info;
	struct fid_fabric *fabric;
	struct fid_domain *domain;
	struct fid_av *av;
	struct fid_cq *cq;
	struct fid_cntr *sent, *received;
	struct fid_ep *ep;
	struct fid_mr *mr;
	struct sockaddr_storage name;
	size_t name_length;
	fi_addr_t peer[FT_MAX_NODES];

	uint8_t *tx, *rx; /* FT_NODE_BYTES each, in one region */
	void *desc;
	uint64_t key;
	struct ft_op notice; /* remote CQ data that came with a write */
};

extern struct ft_node ft_nodes[FT_MAX_NODES];
extern int ft_node_count;

/* Posts an operation, and drives every node while the provider is not ready for it. */
#define FT_NODE_POST(call)                                                              \
	do {                                                                            \
		int64_t ft_deadline = ft_now_ms() + FT_TIMEOUT_MS;                      \
		ssize_t ft_posted;                                                      \
		while ((ft_posted = (call)) == -FI_EAGAIN && ft_now_ms() < ft_deadline) \
			FT_TRY(ft_drive_nodes());                                       \
		if (ft_posted)                                                          \
			return ft_complain(#call, (int)ft_posted);                      \
	} while (0)

struct fi_info *ft_node_hints(void);
/* A node for each letter of @sides, such as "aab". */
int ft_open_nodes(const char *sides, enum fi_wait_obj wait_obj);
int ft_close_nodes(void);

/* Reads one completion of @node, if there is one within @timeout_ms. */
int ft_reap(struct ft_node *node, int timeout_ms);
int ft_drive_nodes(void);
/* Drives every node until @op is done, whatever its outcome. */
int ft_await_outcome(struct ft_op *op);
/* The same, where it has to succeed. */
int ft_await(struct ft_op *op);

#endif
