/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Which address each end of a loop uses. */
#include "decide/checks.h"
#include "decide/choice.h"

struct candidate {
	struct path path;
	enum effect effect;
	bool adjacent;
};

bool are_adjacent(const struct snapshot *snap, const struct link_addr *a, const struct link_addr *b)
{
	return link_by_index(snap, a->link)->vlan == link_by_index(snap, b->link)->vlan &&
	       ip_within(&a->ip, &b->ip, b->prefix) && ip_within(&b->ip, &a->ip, a->prefix);
}

static bool may_use(const struct snapshot *snap, const struct loop_end *end,
		    const struct link_addr *addr)
{
	if (end->addr && ip_family(&end->addr->ip) == ip_family(&addr->ip))
		return addr == end->addr;
	if (misleads_roce_v1(snap, end->port, addr))
		return false;
	if (end->link)
		return addr->link == end->link;
	return port_carries(snap, end->port, addr->link) && link_by_index(snap, addr->link)->up &&
	       (addr->link == end->port->link || port_of_link(snap, addr->link) == end->port) &&
	       !find_interceptor(snap, end->port, addr->link);
}

void end_addresses(const struct snapshot *snap, const struct loop_end *end, enum ip_family family,
		   struct addr_set *set)
{
	set->count = 0;
	list_foreach(addr, snap->addrs)
		if (set->count < MAX_CANDIDATES && ip_family(&addr->ip) == family &&
		    may_use(snap, end, addr))
			set->addr[set->count++] = addr;
}

static bool has_gateway(const struct snapshot *snap, const struct port *port)
{
	list_foreach(route, snap->routes)
		if (route->gateway.family && port_carries(snap, port, route->link))
			return true;
	return false;
}

bool ports_are_routed(const struct snapshot *snap, const struct port *a, const struct port *b)
{
	static const enum ip_family families[] = { FAMILY_IPV4, FAMILY_IPV6 };
	struct addr_set near, far;

	if (!has_gateway(snap, a) || !has_gateway(snap, b))
		return false;
	for (size_t family = 0; family < ARRAY_SIZE(families); family++) {
		end_addresses(snap, &(struct loop_end){ a }, families[family], &near);
		end_addresses(snap, &(struct loop_end){ b }, families[family], &far);
		for (size_t i = 0; i < near.count * far.count; i++)
			if (gateway_to(snap, near.addr[i / far.count], far.addr[i % far.count]))
				return true;
	}
	return false;
}

static void rate(const struct snapshot *snap, struct candidate *candidate)
{
	const struct link_addr *a = candidate->path.addr[0], *b = candidate->path.addr[1];

	candidate->adjacent = are_adjacent(snap, a, b);
	candidate->effect = check_path(snap, &candidate->path, NULL);
	/* Frames of one VLAN reach another only through a router. */
	if (link_by_index(snap, a->link)->vlan != link_by_index(snap, b->link)->vlan &&
	    !gateway_to(snap, a, b))
		candidate->effect = effect_worse(candidate->effect, EFFECT_FAILS);
}

static bool best_of_family(const struct snapshot *snap, const struct loop_end end[2],
			   const struct path *given, enum ip_family family, struct candidate *best)
{
	/* The pairs are tried in one order from both sides, so that both break a tie alike. */
	int slow = given->port[1] < given->port[0], fast = !slow;
	struct candidate next = { .path = *given };
	struct addr_set set[2];

	for (int i = 0; i < 2; i++) {
		set[i].addr[0] = given->addr[i];
		if (given->addr[i])
			set[i].count = ip_family(&given->addr[i]->ip) == family;
		else
			end_addresses(snap, &end[i], family, &set[i]);
	}

	for (size_t i = 0; i < set[0].count * set[1].count; i++) {
		next.path.addr[slow] = set[slow].addr[i / set[fast].count];
		next.path.addr[fast] = set[fast].addr[i % set[fast].count];
		rate(snap, &next);
		if (!i || next.effect < best->effect ||
		    (next.effect == best->effect && next.adjacent && !best->adjacent))
			*best = next;
		if (!best->effect && best->adjacent)
			break;
	}
	return set[0].count && set[1].count;
}

/* `up` gives IPv4 addresses only. The others are made from the netdev's index. */
static struct fix *give_ipv6_address(const struct snapshot *snap, const struct port *port,
				     unsigned int families)
{
	const struct link *link = link_by_index(snap, port->link);
	const char *prefix = families & FAMILY_LINK_LOCAL ? "fe80" : "fd4c:4f4f:5000";
	struct text address = text_format("%s::%x", prefix, link->index & 0xffff);
	const struct gid *default_gid = gid_at(snap, port, 0);
	struct fix *fix = NULL;

	if ((families & FAMILY_LINK_LOCAL) && default_gid && has_only_roce_v1(snap, port))
		address = ip_text(&default_gid->value);
	if (!link->ipv6)
		fix = fix_sudo("sysctl -w net/ipv6/conf/%s/disable_ipv6=0", link->name);
	if (port_addr(snap, port, families) || (!link->ipv6 && (families & FAMILY_LINK_LOCAL)))
		return fix;
	return fix_then(fix, fix_sudo("ip addr add %s/64 dev %s nodad", address.text, link->name));
}

static struct fix *give_addresses(const struct snapshot *snap, const struct port *own,
				  const struct port *peer, unsigned int families)
{
	struct fix *fix = NULL;

	if (!(families & FAMILY_IPV4))
		fix = fix_then(give_ipv6_address(snap, own, families),
			       peer ? give_ipv6_address(snap, peer, families) : NULL);
	if (fix && (families & FAMILY_LINK_LOCAL))
		return fix;
	return fix_then(fix, fix_up(peer ? ports_text(own, peer).text : NULL, NULL));
}

enum effect report_no_address(const struct snapshot *snap, const struct port *own,
			      const struct port *peer, unsigned int families,
			      struct findings *findings)
{
	const struct port *lacking = peer && port_addr(snap, own, families) ? peer : own;
	bool ipv6_is_off = (families & ~FAMILY_IPV4) && !link_by_index(snap, lacking->link)->ipv6;
	bool needs_mac = (families & FAMILY_LINK_LOCAL) && has_only_roce_v1(snap, lacking);

	return add_finding(
		findings, FINDING_NO_ADDRESS, give_addresses(snap, own, peer, families),
		"%s has no %s address that its peer can reach%s.%s", port_text(snap, lacking).text,
		family_name(families), ipv6_is_off ? ", and IPv6 is switched off on it" : "",
		needs_mac ? " Under RoCE v1, a link-local address must be made from the MAC." : "");
}

/* RoCE v1 serves only for want of an address, so that the faults of addresses stay in sight. */
bool goes_without_addresses(const struct snapshot *snap, const struct port *const port[2])
{
	return port[1] && needs_no_address(snap, port[0]) && needs_no_address(snap, port[1]) &&
	       (port[0]->transport == TRANSPORT_INFINIBAND ||
		!port_addr(snap, port[0], FAMILY_ANY) || !port_addr(snap, port[1], FAMILY_ANY));
}

/* An address that is about to be usable is worth waiting for. */
static bool is_usable_soon(const struct link_addr *addr)
{
	return addr->tentative && !addr->duplicate;
}

bool choose_addresses(const struct snapshot *snap, const struct loop_end *end,
		      unsigned int families, struct path *path)
{
	static const enum ip_family order[] = { FAMILY_IPV4, FAMILY_LINK_LOCAL, FAMILY_IPV6 };
	struct candidate best = { 0 }, next = { 0 };
	bool found = false;

	path->port[0] = end[0].port;
	path->port[1] = end[1].port;
	/* No router passes link-local addresses on. */
	if (families != FAMILY_LINK_LOCAL && ports_are_routed(snap, end[0].port, end[1].port))
		families &= ~FAMILY_LINK_LOCAL;
	for (size_t i = 0; i < ARRAY_SIZE(order) && !(found && !best.effect); i++) {
		if (!(families & order[i]) || !best_of_family(snap, end, path, order[i], &next))
			continue;
		if (is_usable_soon(next.path.addr[0]) || is_usable_soon(next.path.addr[1]))
			next.effect = EFFECT_WARNS;
		if (!found || next.effect < best.effect)
			best = next;
		found = true;
	}
	if (found)
		*path = best.path;
	return found;
}
