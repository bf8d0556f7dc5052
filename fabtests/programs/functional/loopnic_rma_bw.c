/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What fi_rma_bw does, in both directions, with every byte checked. */
#include "shared.h"

enum operation { WRITE, READ, WRITEDATA, SEND, OPERATIONS };

struct window {
	uint64_t address, key;
};

static enum operation operation;
static struct window remote;
static bool is_client;

static int swap(struct ft_link *link, const void *mine, void *theirs, size_t length)
{
	if (is_client)
		FT_TRY(ft_send(link, mine, length));
	FT_TRY(ft_receive(link, theirs, length));
	return is_client ? 0 : ft_send(link, mine, length);
}

static int meet(struct ft_link *link)
{
	char token = 0;

	return swap(link, &token, &token, sizeof(token));
}

static int read_once(struct ft_link *link, uint64_t mine, uint64_t theirs)
{
	ft_fill(link->target, ft_options.size, mine);
	FT_TRY(meet(link));
	FT_POST(link, fi_read(link->ep, link->tx, ft_options.size, fi_mr_desc(link->mr), link->peer,
			      remote.address, remote.key, NULL));
	FT_TRY(ft_wait(link, &link->sent));
	return ft_check(link->tx, ft_options.size, theirs);
}

static int write_once(struct ft_link *link, uint64_t mine, uint64_t theirs)
{
	void *descriptor = fi_mr_desc(link->mr);

	ft_fill(link->tx, ft_options.size, mine);
	if (operation == WRITEDATA)
		FT_POST(link, fi_writedata(link->ep, link->tx, ft_options.size, descriptor, mine,
					   link->peer, remote.address, remote.key, NULL));
	else
		FT_POST(link, fi_write(link->ep, link->tx, ft_options.size, descriptor, link->peer,
				       remote.address, remote.key, NULL));
	FT_TRY(ft_wait(link, &link->sent));

	if (operation == WRITEDATA) {
		FT_TRY(ft_wait(link, &link->notified));
		FT_EXPECT(link->data == theirs);
		/* On a connected endpoint the notification has used up a receive. */
		if (!link->av)
			FT_TRY(ft_post_receive(link));
	} else {
		FT_TRY(meet(link));
	}
	return ft_check(link->target, ft_options.size, theirs);
}

static int transfer(struct ft_link *link)
{
	struct window own = { (uintptr_t)link->target, fi_mr_key(link->mr) };
	int64_t start;

	FT_TRY(swap(link, &own, &remote, sizeof(own)));
	start = ft_now_ms();
	for (uint64_t i = 0; i < (uint64_t)ft_options.iterations; i++) {
		uint64_t mine = 2 * i + is_client, theirs = 2 * i + !is_client;

		if (operation == SEND) {
			FT_TRY(ft_exchange(link, is_client, i));
			continue;
		}
		FT_TRY(operation == READ ? read_once(link, mine, theirs)
					 : write_once(link, mine, theirs));
		FT_TRY(meet(link));
	}
	printf("%s on %s: %d x %zu bytes each way by %s in %lld ms, every byte checked\n",
	       link->info->fabric_attr->prov_name, link->info->domain_attr->name,
	       ft_options.iterations, ft_options.size, ft_options.operation,
	       (long long)(ft_now_ms() - start));
	return is_client ? 0 : ft_await_shutdown(link);
}

int main(int argc, char **argv)
{
	static const char *const names[OPERATIONS] = { "write", "read", "writedata", "send" };
	struct ft_listener listener = { 0 };
	struct ft_link link = { 0 };
	int ret;

	ft_options.iterations = 16;
	ft_options.size = 65536;
	ft_parse_options(argc, argv, "Moves data both ways, and checks every byte.");
	while (operation < OPERATIONS && strcmp(ft_options.operation, names[operation]) != 0)
		operation++;
	if (operation == OPERATIONS) {
		fprintf(stderr, "-o takes write, read, writedata or send\n");
		return 2;
	}

	is_client = ft_options.server;
	ret = is_client ? ft_start_client(&link) : ft_start_server(&listener, &link);
	if (!ret)
		ret = transfer(&link);
	ft_close(&link);
	ft_close_listener(&listener);
	return ret ? 1 : 0;
}
