/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Which address each end of a loop uses. */
#include "decide/checks.h"
#include "decide/choice.h"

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

static bool may_use(const struct rig *rig, const struct rig_end *end, const struct rig_addr *addr)
{
	if (end->addr && rig_ip_family(&end->addr->ip) == rig_ip_family(&addr->ip))
		return addr == end->addr;
	if (rig_misleads_roce_v1(rig, end->port, addr))
		return false;
	if (end->link)
		return addr->link == end->link;
	return rig_port_carries(rig, end->port, addr->link) && rig_link(rig, addr->link)->up &&
	       (addr->link == end->port->link || rig_port_of_link(rig, addr->link) == end->port) &&
	       !rig_interceptor(rig, end->port, addr->link);
}

void rig_end_addresses(const struct rig *rig, const struct rig_end *end, enum rig_family family,
		       struct rig_addr_set *set)
{
	set->count = 0;
	rig_foreach(addr, rig->addrs)
		if (set->count < RIG_MAX_CANDIDATES && rig_ip_family(&addr->ip) == family &&
		    may_use(rig, end, addr))
			set->addr[set->count++] = addr;
}

static bool has_gateway(const struct rig *rig, const struct rig_port *port)
{
	rig_foreach(route, rig->routes)
		if (route->gateway.family && rig_port_carries(rig, port, route->link))
			return true;
	return false;
}

bool rig_ports_are_routed(const struct rig *rig, const struct rig_port *a, const struct rig_port *b)
{
	static const enum rig_family families[] = { RIG_IPV4, RIG_IPV6 };
	struct rig_addr_set near, far;

	if (!has_gateway(rig, a) || !has_gateway(rig, b))
		return false;
	for (size_t family = 0; family < ARRAY_SIZE(families); family++) {
		rig_end_addresses(rig, &(struct rig_end){ a }, families[family], &near);
		rig_end_addresses(rig, &(struct rig_end){ b }, families[family], &far);
		for (size_t i = 0; i < near.count * far.count; i++)
			if (rig_gateway_to(rig, near.addr[i / far.count], far.addr[i % far.count]))
				return true;
	}
	return false;
}

static void rate(const struct rig *rig, struct candidate *candidate)
{
	const struct rig_addr *a = candidate->path.addr[0], *b = candidate->path.addr[1];

	candidate->adjacent = rig_are_adjacent(rig, a, b);
	candidate->effect = rig_check_path(rig, &candidate->path, NULL);
	/* Frames of one VLAN reach another only through a router. */
	if (rig_link(rig, a->link)->vlan != rig_link(rig, b->link)->vlan &&
	    !rig_gateway_to(rig, a, b))
		candidate->effect = rig_worse(candidate->effect, RIG_FAILS);
}

static bool best_of_family(const struct rig *rig, const struct rig_end end[2],
			   const struct rig_path *given, enum rig_family family,
			   struct candidate *best)
{
	/* The pairs are tried in one order from both sides, so that both break a tie alike. */
	int slow = given->port[1] < given->port[0], fast = !slow;
	struct candidate next = { .path = *given };
	struct rig_addr_set set[2];

	for (int i = 0; i < 2; i++) {
		set[i].addr[0] = given->addr[i];
		if (given->addr[i])
			set[i].count = rig_ip_family(&given->addr[i]->ip) == family;
		else
			rig_end_addresses(rig, &end[i], family, &set[i]);
	}

	for (size_t i = 0; i < set[0].count * set[1].count; i++) {
		next.path.addr[slow] = set[slow].addr[i / set[fast].count];
		next.path.addr[fast] = set[fast].addr[i % set[fast].count];
		rate(rig, &next);
		if (!i || next.effect < best->effect ||
		    (next.effect == best->effect && next.adjacent && !best->adjacent))
			*best = next;
		if (!best->effect && best->adjacent)
			break;
	}
	return set[0].count && set[1].count;
}

/* `up` gives IPv4 addresses only. The others are made from the netdev's index. */
static struct rig_fix *give_ipv6_address(const struct rig *rig, const struct rig_port *port,
					 unsigned int families)
{
	const struct rig_link *link = rig_link(rig, port->link);
	const char *prefix = families & RIG_LINK_LOCAL ? "fe80" : "fd4c:4f4f:5000";
	struct rig_text address = rig_format("%s::%x", prefix, link->index & 0xffff);
	const struct rig_gid *default_gid = rig_gid_at(rig, port, 0);
	struct rig_fix *fix = NULL;

	if ((families & RIG_LINK_LOCAL) && default_gid && rig_has_only_roce_v1(rig, port))
		address = rig_ip_text(&default_gid->value);
	if (!link->ipv6)
		fix = rig_fix_sudo("sysctl -w net/ipv6/conf/%s/disable_ipv6=0", link->name);
	if (rig_port_addr(rig, port, families) || (!link->ipv6 && (families & RIG_LINK_LOCAL)))
		return fix;
	return rig_fix_then(
		fix, rig_fix_sudo("ip addr add %s/64 dev %s nodad", address.text, link->name));
}

static struct rig_fix *give_addresses(const struct rig *rig, const struct rig_port *own,
				      const struct rig_port *peer, unsigned int families)
{
	struct rig_fix *fix = NULL;

	if (!(families & RIG_IPV4))
		fix = rig_fix_then(give_ipv6_address(rig, own, families),
				   peer ? give_ipv6_address(rig, peer, families) : NULL);
	if (fix && (families & RIG_LINK_LOCAL))
		return fix;
	return rig_fix_then(fix, rig_fix_up(peer ? rig_ports_text(own, peer).text : NULL, NULL));
}

enum rig_effect rig_report_no_address(const struct rig *rig, const struct rig_port *own,
				      const struct rig_port *peer, unsigned int families,
				      struct rig_findings *findings)
{
	const struct rig_port *lacking = peer && rig_port_addr(rig, own, families) ? peer : own;
	bool ipv6_is_off = (families & ~RIG_IPV4) && !rig_link(rig, lacking->link)->ipv6;
	bool needs_mac = (families & RIG_LINK_LOCAL) && rig_has_only_roce_v1(rig, lacking);

	return rig_report(
		findings, RIG_NO_ADDRESS, give_addresses(rig, own, peer, families),
		"%s has no %s address that its peer can reach%s.%s",
		rig_port_text(rig, lacking).text, rig_family_name(families),
		ipv6_is_off ? ", and IPv6 is switched off on it" : "",
		needs_mac ? " Under RoCE v1, a link-local address must be made from the MAC." : "");
}

/* RoCE v1 serves only for want of an address, so that the faults of addresses stay in sight. */
bool rig_goes_without_addresses(const struct rig *rig, const struct rig_port *const port[2])
{
	return port[1] && rig_needs_no_address(rig, port[0]) &&
	       rig_needs_no_address(rig, port[1]) &&
	       (port[0]->transport == RIG_INFINIBAND ||
		!rig_port_addr(rig, port[0], RIG_ANY_FAMILY) ||
		!rig_port_addr(rig, port[1], RIG_ANY_FAMILY));
}

/* An address that is about to be usable is worth waiting for. */
static bool is_usable_soon(const struct rig_addr *addr)
{
	return addr->tentative && !addr->duplicate;
}

bool rig_choose_addresses(const struct rig *rig, const struct rig_end *end, unsigned int families,
			  struct rig_path *path)
{
	static const enum rig_family order[] = { RIG_IPV4, RIG_LINK_LOCAL, RIG_IPV6 };
	struct candidate best = { 0 }, next = { 0 };
	bool found = false;

	path->port[0] = end[0].port;
	path->port[1] = end[1].port;
	/* No router passes link-local addresses on. */
	if (families != RIG_LINK_LOCAL && rig_ports_are_routed(rig, end[0].port, end[1].port))
		families &= ~RIG_LINK_LOCAL;
	for (size_t i = 0; i < ARRAY_SIZE(order) && !(found && !best.effect); i++) {
		if (!(families & order[i]) || !best_of_family(rig, end, path, order[i], &next))
			continue;
		if (is_usable_soon(next.path.addr[0]) || is_usable_soon(next.path.addr[1]))
			next.effect = RIG_WARNS;
		if (!found || next.effect < best.effect)
			best = next;
		found = true;
	}
	if (found)
		*path = best.path;
	return found;
}
