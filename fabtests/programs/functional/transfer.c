/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Messages and payload checks. The peers take turns, so all receives can share one buffer. */
#include <sched.h>

#include "shared.h"

#define BLOCK_MS 100

static int reap(struct ft_link *link, bool block)
{
	struct fi_cq_err_entry error = { 0 };
	struct fi_cq_data_entry entry;
	ssize_t ret = block && !link->av ? fi_cq_sread(link->cq, &entry, 1, NULL, BLOCK_MS)
					 : fi_cq_read(link->cq, &entry, 1);

	if (ret == -FI_EAGAIN || ret == -FI_EINTR || ret == -FI_ETIMEDOUT)
		return sched_yield();
	if (ret == -FI_EAVAIL && fi_cq_readerr(link->cq, &error, 0) > 0)
		ret = -error.err;
	if (ret < 0)
		return ft_complain("completion", (int)ret);

	if (entry.flags & FI_REMOTE_CQ_DATA) {
		link->data = entry.data;
		link->notified++;
	} else if (entry.flags & FI_RECV) {
		link->received++;
	} else {
		link->sent++;
	}
	return 0;
}

int ft_progress(struct ft_link *link)
{
	return reap(link, false);
}

int ft_wait(struct ft_link *link, int *completions)
{
	int64_t deadline = ft_now_ms() + FT_TIMEOUT_MS;

	while (!*completions) {
		FT_TRY(reap(link, true));
		if (ft_now_ms() > deadline)
			return ft_complain("waiting for a completion", -FI_ETIMEDOUT);
	}
	--*completions;
	return 0;
}

int ft_post_receive(struct ft_link *link)
{
	FT_POST(link, fi_recv(link->ep, link->rx, link->buffer_size, fi_mr_desc(link->mr),
			      FI_ADDR_UNSPEC, NULL));
	return 0;
}

int ft_send(struct ft_link *link, const void *message, size_t length)
{
	memmove(link->tx, message, length);
	FT_POST(link, fi_send(link->ep, link->tx, length, fi_mr_desc(link->mr), link->peer, NULL));
	return ft_wait(link, &link->sent);
}

int ft_receive(struct ft_link *link, void *message, size_t length)
{
	FT_TRY(ft_wait(link, &link->received));
	memmove(message, link->rx, length);
	/* One of the two receives is still posted; a peer that has left may refuse another. */
	if (!link->av) {
		fi_recv(link->ep, link->rx, link->buffer_size, fi_mr_desc(link->mr), 0, NULL);
		return 0;
	}
	return ft_post_receive(link);
}

static uint8_t pattern(size_t offset, uint64_t seed)
{
	return (uint8_t)(((offset + 1) * 0x9e3779b97f4a7c15ULL + seed * 0xd1b54a32d192ed03ULL) >>
			 56);
}

void ft_fill(uint8_t *buffer, size_t length, uint64_t seed)
{
	for (size_t i = 0; i < length; i++)
		buffer[i] = pattern(i, seed);
}

int ft_check(const uint8_t *buffer, size_t length, uint64_t seed)
{
	for (size_t i = 0; i < length; i++) {
		if (buffer[i] == pattern(i, seed))
			continue;
		fprintf(stderr, "byte %zu is %#x, not %#x\n", i, buffer[i], pattern(i, seed));
		return -FI_EIO;
	}
	return 0;
}

int ft_exchange(struct ft_link *link, bool is_client, uint64_t seed)
{
	for (int turn = 0; turn < 2; turn++) {
		if ((turn == 0) == is_client) {
			ft_fill(link->tx, ft_options.size, 2 * seed + (uint64_t)turn);
			FT_TRY(ft_send(link, link->tx, ft_options.size));
		} else {
			FT_TRY(ft_receive(link, link->rx, ft_options.size));
			FT_TRY(ft_check(link->rx, ft_options.size, 2 * seed + (uint64_t)turn));
		}
	}
	return 0;
}
