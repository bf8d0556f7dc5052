/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* libfabric's promises for RDM, between two endpoints on side a, one on side b, and themselves. */
#include "promises.h"

enum pairs { ALL_PAIRS, TO_ITSELF, ON_ONE_PORT, ACROSS_WITH_TWINS };

static const struct promise {
	const char *name;
	int (*check)(struct ft_node *from, struct ft_node *to);
	enum pairs pairs;
} promises[] = {
	/* First, while there is no connection yet. */
	{ "progress by retrying alone", retrying_alone, TO_ITSELF },
	{ "progress of a domain's other endpoints", retrying_beside, ACROSS_WITH_TWINS },
	{ "every send, with source and CQ data", every_send, ALL_PAIRS },
	{ "message order", message_order, ALL_PAIRS },
	{ "tag matching", tag_matching, ALL_PAIRS },
	{ "directed receives", directed_receives, ALL_PAIRS },
	{ "peek and claim", peek_and_claim, ALL_PAIRS },
	{ "cancel", cancel, ALL_PAIRS },
	{ "every RMA call, with one key", every_rma, ALL_PAIRS },
	{ "every atomic call", every_atomic, ALL_PAIRS },
	{ "counters", counters, ALL_PAIRS },
	{ "blocking waits", blocking_waits, ON_ONE_PORT },
	{ "threads", threads, ON_ONE_PORT },
	{ "address lookup", lookup, ALL_PAIRS },
	{ "withheld capabilities", withheld_capabilities, ACROSS_WITH_TWINS },
	{ "one port number for both sides", one_number_for_both_sides, ACROSS_WITH_TWINS },
	{ "address removal", removal, ON_ONE_PORT },
	{ "sending beside a disabled endpoint", sending_beside_disabled, ACROSS_WITH_TWINS },
	{ "closing beside a disabled endpoint", closing_beside_disabled, ACROSS_WITH_TWINS },
	/* Last, since any progress would read the message. */
	{ "closing with an unread message", leaving_unread, ACROSS_WITH_TWINS },
};

static atomic_size_t payload_into[2];

uint64_t fill(uint8_t *buffer, size_t length)
{
	static _Atomic uint64_t seeds;
	uint64_t seed = ++seeds;

	ft_fill(buffer, length, seed);
	return seed;
}

int received(const struct ft_node *node, const uint8_t *buffer, size_t length, uint64_t seed)
{
	payload_into[node->is_on_b] += length;
	return ft_check(buffer, length, seed);
}

bool is_iwarp(const struct ft_node *node)
{
	return strstr(node->info->fabric_attr->name, "iWARP");
}

static bool applies(enum pairs pairs, int from, int to)
{
	const char *mode = getenv("FI_OFI_LOOPNIC_SAME_PORT");

	switch (pairs) {
	case TO_ITSELF:
		return from == to;
	case ON_ONE_PORT:
		return from == 0 && to == 1;
	case ACROSS_WITH_TWINS:
		return from == 0 && to == 2 && mode && !strcmp(mode, "cross");
	default:
		return true;
	}
}

static int check(const struct promise *promise)
{
	int pairs = 0;

	for (int from = 0; from < ft_node_count; from++) {
		for (int to = 0; to < ft_node_count; to++) {
			if (!applies(promise->pairs, from, to))
				continue;
			if (promise->check(&ft_nodes[from], &ft_nodes[to])) {
				printf("broken: %s, from %d to %d\n", promise->name, from, to);
				return -FI_EOTHER;
			}
			pairs++;
		}
	}
	if (pairs)
		printf("kept: %s, %d pairs\n", promise->name, pairs);
	return 0;
}

int main(int argc, char **argv)
{
	ft_parse_options(argc, argv, "Checks RDM's promises within one process; it has no server.");
	if (ft_open_nodes("aab", FI_WAIT_FD))
		return 1;
	for (size_t i = 0; i < ARRAY_SIZE(promises); i++)
		if (check(&promises[i]))
			return 1;
	printf("payload into b and a: %zu %zu\n", payload_into[1], payload_into[0]);
	return ft_close_nodes() ? 1 : 0;
}
