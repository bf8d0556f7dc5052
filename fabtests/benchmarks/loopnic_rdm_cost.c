/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* RDM operations within one process. callgrind counts measured_*, and dumps after each row. */
#include <unistd.h>

#include "nodes.h"

#define MEASURED __attribute__((noinline, used))
#define MESSAGE 64
#define WRITE 4096

static struct ft_node *const node = &ft_nodes[0];

MEASURED static ssize_t measured_tsend(const struct ft_node *to, struct ft_op *op)
{
	return fi_tsend(node->ep, node->tx, MESSAGE, node->desc, node->peer[to->index], 0, op);
}

MEASURED static ssize_t measured_tsendmsg(const struct ft_node *to, struct ft_op *op)
{
	struct iovec iov = { node->tx, MESSAGE };
	struct fi_msg_tagged msg = { &iov, &node->desc, 1, node->peer[to->index], 0, 0, op, 0 };

	return fi_tsendmsg(node->ep, &msg, FI_COMPLETION);
}

MEASURED static ssize_t measured_write(const struct ft_node *to, struct ft_op *op)
{
	return fi_write(node->ep, node->tx, WRITE, node->desc, node->peer[to->index],
			(uintptr_t)to->rx, to->key, op);
}

MEASURED static ssize_t measured_trecv(const struct ft_node *to, struct ft_op *op)
{
	return fi_trecv(to->ep, to->rx, MESSAGE, to->desc, FI_ADDR_UNSPEC, 0, 0, op);
}

MEASURED static ssize_t measured_poll(void)
{
	struct fi_cq_tagged_entry entry;

	return fi_cq_read(node->cq, &entry, 1);
}

MEASURED static void end_row(const char *operation, const char *peer)
{
	printf("%s%s\n", operation, peer);
}

typedef ssize_t post_function(const struct ft_node *to, struct ft_op *op);

static ssize_t plain_tsend(const struct ft_node *to, struct ft_op *op)
{
	return fi_tsend(node->ep, node->tx, MESSAGE, node->desc, node->peer[to->index], 0, op);
}

static ssize_t plain_trecv(const struct ft_node *to, struct ft_op *op)
{
	return fi_trecv(to->ep, to->rx, MESSAGE, to->desc, FI_ADDR_UNSPEC, 0, 0, op);
}

static int transfer(const struct ft_node *to, post_function *send, post_function *receive)
{
	struct ft_op out = { 0 }, in = { .is_done = !receive };

	if (receive)
		FT_TRY(receive(to, &in));
	FT_NODE_POST(send(to, &out));
	FT_TRY(ft_await(&out));
	return ft_await(&in);
}

static int row(const char *operation, const struct ft_node *to, post_function *send,
	       post_function *receive)
{
	const char *peer = to == node ? " to its own port" : " to the other port";

	/* The first ones connect, and fill pools and caches. */
	FT_TRY(transfer(to, plain_tsend, plain_trecv));
	FT_TRY(transfer(to, send, receive));
	end_row("warm-up", "");
	for (int i = 0; i < ft_options.iterations; i++)
		FT_TRY(transfer(to, send, receive));
	end_row(operation, send == plain_tsend ? "" : peer);
	return 0;
}

static int measure(const char *same_port)
{
	setenv("FI_OFI_LOOPNIC_SAME_PORT", same_port, 1);
	FT_TRY(ft_open_nodes("ab", FI_WAIT_NONE));
	for (int i = 1; i >= 0; i--) {
		FT_TRY(row("fi_tsend", &ft_nodes[i], measured_tsend, plain_trecv));
		FT_TRY(row("fi_tsendmsg", &ft_nodes[i], measured_tsendmsg, plain_trecv));
		FT_TRY(row("fi_write", &ft_nodes[i], measured_write, NULL));
	}
	FT_TRY(row("fi_trecv", &ft_nodes[1], plain_tsend, measured_trecv));
	for (int i = 0; i < ft_options.iterations; i++)
		FT_EXPECT(measured_poll() == -FI_EAGAIN);
	end_row("fi_cq_read of an empty queue", "");
	return ft_close_nodes();
}

int main(int argc, char **argv)
{
	ft_parse_options(argc, argv,
			 "Names each row for callgrind: by default, then with SAME_PORT=cross.");
	return measure("") || measure("cross") ? 1 : 0;
}
