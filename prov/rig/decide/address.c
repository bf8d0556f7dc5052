/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Which address each end of a loop uses. */
#include "rig/path.h"

struct candidate {
	struct rig_path path;
	enum rig_effect effect;
	bool adjacent;
};

bool rig_are_adjacent(const struct rig *rig, const struct rig_addr *a, const struct rig_addr *b)
{
	return rig_link(rig, a->link)->vlan == rig_link(rig, b->link)->vlan &&
	       rig_ip_within(&a->ip, &b->ip, b->prefix) && rig_ip_within(&b->ip, &a->ip, a->prefix);
}

static bool may_use(const struct rig *rig, const struct rig_end *end, const struct rig_addr *fixed,
		    const struct rig_addr *addr, enum rig_family family)
{
	if (rig_ip_family(&addr->ip) != family)
		return false;
	if (fixed)
		return addr == fixed;
	if (end->addr && rig_ip_family(&end->addr->ip) == family)
		return addr == end->addr;
	if (end->link)
		return addr->link == end->link;
	return rig_link(rig, addr->link)->up && rig_port_carries(rig, end->port, addr->link) &&
	       (addr->link == end->port->link || rig_port_of_link(rig, addr->link) == end->port);
}

/* The earlier port's addresses are the outer loop whichever side asks, so ties fall alike. */
static bool best_of_family(const struct rig *rig, const struct rig_end end[2],
			   const struct rig_path *given, enum rig_family family,
			   struct candidate *best)
{
	int outer = given->port[1] < given->port[0], inner = !outer;
	struct candidate next = { .path = *given };
	bool found = false;

	rig_foreach(first, rig->addrs) {
		if (!may_use(rig, &end[outer], given->addr[outer], first, family))
			continue;
		rig_foreach(second, rig->addrs) {
			if (!may_use(rig, &end[inner], given->addr[inner], second, family))
				continue;
			next.path.addr[outer] = first;
			next.path.addr[inner] = second;
			next.adjacent = rig_are_adjacent(rig, first, second);
			next.effect = rig_check_path(rig, &next.path, NULL);
			/* Frames of one VLAN do not reach another, whatever the routes say. */
			if (rig_link(rig, first->link)->vlan != rig_link(rig, second->link)->vlan)
				next.effect = rig_worse(next.effect, RIG_FAILS);

			if (!found || next.effect < best->effect ||
			    (next.effect == best->effect && next.adjacent && !best->adjacent))
				*best = next;
			found = true;
			if (!best->effect && best->adjacent)
				return true;
		}
	}
	return found;
}

bool rig_choose_addresses(const struct rig *rig, const struct rig_end end[2],
			  unsigned int families, struct rig_path *path)
{
	static const enum rig_family order[] = { RIG_IPV4, RIG_LINK_LOCAL, RIG_IPV6 };
	struct candidate best = { 0 }, next = { 0 };
	bool found = false;

	path->port[0] = end[0].port;
	path->port[1] = end[1].port;
	for (size_t i = 0; i < ARRAY_SIZE(order) && !(found && !best.effect); i++) {
		if (!(families & order[i]) || !best_of_family(rig, end, path, order[i], &next))
			continue;
		/* A tentative address is about to be usable, so it is worth waiting for. */
		if (next.path.addr[0]->tentative || next.path.addr[1]->tentative)
			next.effect = RIG_WARNS;
		if (!found || next.effect < best.effect)
			best = next;
		found = true;
	}
	if (found)
		*path = best.path;
	return found;
}
