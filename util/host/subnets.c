/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Choosing a subnet for a group. No I/O. */
#include "host/work.h"

/* A shorter prefix is a VPN's stand-in for the default route, and claims no range. */
#define SHORTEST_CLAIM 8

/* First the range that RFC 2544 sets aside for benchmarks, then two private ones. */
static const struct {
	uint8_t bytes[2];
	int prefix;
} ranges[] = { { { 198, 18 }, 15 }, { { 172, 31 }, 16 }, { { 10, 251 }, 16 } };

static bool overlaps(const struct link_addr *subnet, const struct ip_addr *network, int prefix)
{
	return network->family == AF_INET && prefix >= SHORTEST_CLAIM &&
	       ip_within(&subnet->ip, network, prefix < subnet->prefix ? prefix : subnet->prefix);
}

static bool is_unclaimed(const struct snapshot *snap, const struct link_addr *subnet)
{
	list_foreach(addr, snap->addrs)
		if (overlaps(subnet, &addr->ip, addr->prefix))
			return false;
	list_foreach(route, snap->routes)
		if (overlaps(subnet, &route->to, route->prefix))
			return false;
	list_foreach(rule, snap->rules)
		if (overlaps(subnet, &rule->to, rule->to_prefix) ||
		    overlaps(subnet, &rule->from, rule->from_prefix))
			return false;
	list_foreach(entry, snap->neighbours)
		if (overlaps(subnet, &entry->ip, subnet->prefix))
			return false;
	return true;
}

/* FNV-1a, with its upper bits folded into the lower ones. */
static uint32_t hash(const char *text)
{
	uint32_t value = 2166136261U;

	for (; *text; text++)
		value = (value ^ (uint8_t)*text) * 16777619U;
	return value ^ (value >> 16);
}

struct subnet_search subnets_begin(const struct snapshot *snap, const struct port *first,
				   size_t hosts)
{
	/* A RoCE port's GUID is made from its MAC. */
	struct subnet_search search = {
		.start = hash(*first->guid ? first->guid : link_by_index(snap, first->link)->mac),
		.subnet = { .ip.family = AF_INET, .prefix = 30 },
	};

	while (((size_t)1 << (32 - search.subnet.prefix)) - 2 < hosts)
		search.subnet.prefix--;
	return search;
}

bool subnets_next(const struct snapshot *snap, struct subnet_search *search)
{
	int host_bits = 32 - search->subnet.prefix;

	for (; search->range < ARRAY_SIZE(ranges); search->range++, search->tried = 0) {
		const uint8_t *base = ranges[search->range].bytes;
		uint32_t count = 1U << (search->subnet.prefix - ranges[search->range].prefix);

		while (search->tried < count) {
			/* An odd step visits them all. A long one soon leaves a crowded part. */
			uint32_t offset = (search->start + 4099 * search->tried++) % count
					  << host_bits;

			search->subnet.ip =
				(struct ip_addr){ AF_INET,
						  { base[0], (uint8_t)(base[1] + (offset >> 16)),
						    (uint8_t)(offset >> 8), (uint8_t)offset } };
			if (is_unclaimed(snap, &search->subnet))
				return true;
		}
	}
	return false;
}
