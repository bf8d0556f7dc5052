/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What the kernel does with traffic between two of its own addresses. */
#include "decide/path.h"

#include <inttypes.h>

#include "decide/checks.h"

struct text path_end_text(const struct snapshot *snap, const struct path *path, int end)
{
	struct text text = port_text(snap, path->port[end]);

	if (path->addr[end])
		text_join(&text, " ", ip_text(&path->addr[end]->ip).text);
	return text;
}

struct fix *path_fix(const struct path *path)
{
	int first = path->port[1] < path->port[0];

	return fix_up(ports_text(path->port[first], path->port[!first]).text, NULL);
}

struct text path_text(const struct path *path)
{
	int first = path->port[1] < path->port[0];

	return text_format("%s and %s", ip_text(&path->addr[first]->ip).text,
			   ip_text(&path->addr[!first]->ip).text);
}

bool addrs_are_steered(const struct snapshot *snap, const struct link_addr *from,
		       const struct link_addr *to)
{
	struct route_flow flow = { .from = from->ip, .to = to->ip, .vrf_link = from->link };

	return route_flow_leaves_by(snap, &flow, from->link);
}

static struct route_flow flow_back(const struct link_addr *own, const struct link_addr *peer)
{
	return (struct route_flow){
		.from = own->ip, .to = peer->ip, .out_link = own->link, .incoming = true
	};
}

static const struct ip_addr *gateway_on_own_link(const struct snapshot *snap,
						 const struct link_addr *own,
						 const struct link_addr *peer)
{
	struct route_flow flow = flow_back(own, peer);
	const struct route *route = route_lookup(snap, &flow);

	return route && route->type == ROUTE_UNICAST && route->link == own->link &&
			       route->gateway.family && !find_addr(snap, &route->gateway, 0)
		       ? &route->gateway
		       : NULL;
}

const struct ip_addr *gateway_to(const struct snapshot *snap, const struct link_addr *own,
				 const struct link_addr *peer)
{
	if (are_adjacent(snap, own, peer) || !gateway_on_own_link(snap, peer, own))
		return NULL;
	return gateway_on_own_link(snap, own, peer);
}

/* A gateway that only one end uses may be left over from another network, until it has answered. */
static bool has_absent_gateway(const struct snapshot *snap, const struct link_addr *own,
			       const struct link_addr *peer)
{
	const struct ip_addr *gateway = gateway_on_own_link(snap, own, peer);

	if (!gateway || gateway_to(snap, own, peer))
		return false;
	list_foreach(entry, snap->neighbours)
		if (entry->link == own->link && ip_equal(&entry->ip, gateway))
			return false;
	return true;
}

bool has_route_back(const struct snapshot *snap, const struct link_addr *own,
		    const struct link_addr *peer)
{
	struct route_flow flow = flow_back(own, peer);
	const struct route *route = route_lookup(snap, &flow);

	return route && route->type == ROUTE_UNICAST && route->link == own->link &&
	       !has_absent_gateway(snap, own, peer);
}

/* The rule or route that stands between the two, in words, or "". */
static struct text obstacle(const struct snapshot *snap, const struct link_addr *own,
			    const struct link_addr *peer)
{
	struct route_flow flow = flow_back(own, peer);
	const struct rule *rule = rejecting_rule(snap, &flow);
	const struct route *route = route_lookup(snap, &flow);
	struct text named;

	if (rule)
		return text_format("The policy rule with priority %" PRId64 " discards",
				   rule->priority);
	if (!route)
		return (struct text){ "" };
	named = text_format("The route to %s/%d in table %" PRId64, ip_text(&route->to).text,
			    route->prefix, route->table);
	if (route->type == ROUTE_REJECT)
		return text_format("%s discards", named.text);
	if (has_absent_gateway(snap, own, peer))
		return text_format("%s gives the silent gateway %s", named.text,
				   ip_text(&route->gateway).text);
	return (struct text){ "" };
}

bool is_routed_locally(const struct snapshot *snap, const struct link_addr *from,
		       const struct link_addr *to)
{
	struct route_flow flow = { .from = from->ip, .to = to->ip, .out_link = from->link };
	const struct route *route = route_lookup(snap, &flow);

	return route && route->type == ROUTE_LOCAL;
}

static bool would_stay_local(const struct snapshot *snap, const struct path *path, int end)
{
	const struct link_addr *own = path->addr[end], *peer = path->addr[!end];

	/* iWARP's TCP connection is bound to an address but not to a netdev. */
	return (path->port[end]->transport == TRANSPORT_IWARP &&
		!addrs_are_steered(snap, own, peer)) ||
	       is_routed_locally(snap, own, peer);
}

static enum effect check_routes(const struct snapshot *snap, const struct path *path,
				struct findings *findings)
{
	if (steering_is_lost(snap, path->addr[0], path->addr[1]) ||
	    steering_is_lost(snap, path->addr[1], path->addr[0]))
		return add_finding(findings, FINDING_BLOCKED_ROUTE, path_fix(path),
				   "A route that up made between %s has gone, as it does when a "
				   "netdev goes down. Their traffic is discarded until it is back.",
				   path_text(path).text);
	if (would_stay_local(snap, path, 0) || would_stay_local(snap, path, 1))
		return add_finding(
			findings, FINDING_LOCAL_ROUTE,
			fix_add_up_options(path_fix(path), NULL,
					   path->addr[0]->ip.family == AF_INET6),
			"The kernel routes traffic between %s inside the host, since both "
			"are its own. Policy rules must send it over the cable.",
			path_text(path).text);

	if (has_route_back(snap, path->addr[0], path->addr[1]) &&
	    has_route_back(snap, path->addr[1], path->addr[0]))
		return EFFECT_FINE;
	for (int i = 0, first = path->port[1] < path->port[0]; i < 2; i++) {
		struct text cause = obstacle(snap, path->addr[i ^ first], path->addr[!(i ^ first)]);

		if (*cause.text)
			return add_finding(findings, FINDING_BLOCKED_ROUTE, path_fix(path),
					   "%s the traffic between %s.", cause.text,
					   path_text(path).text);
	}
	return add_finding(findings, FINDING_NO_PEER_ROUTE, path_fix(path),
			   "%s have no route to each other through their own ports, so "
			   "rdma_cm rejects the connection.",
			   path_text(path).text);
}

/* A snapshot that was written by hand may have no routes at all. */
static bool has_ipv6_routes(const struct snapshot *snap)
{
	list_foreach(route, snap->routes)
		if (route->to.family == AF_INET6)
			return true;
	return false;
}

bool stops_at_router(const struct snapshot *snap, const struct path *path)
{
	return ip_family(&path->addr[0]->ip) == FAMILY_LINK_LOCAL &&
	       ports_are_routed(snap, path->port[0], path->port[1]);
}

/* Such an address is tied to its netdev, so no route can take it elsewhere; but it needs one. */
static enum effect check_link_local(const struct snapshot *snap, const struct path *path, int end,
				    struct findings *findings)
{
	struct route_flow flow = flow_back(path->addr[end], path->addr[!end]);
	const struct rule *rule = rejecting_rule(snap, &flow);
	const struct link *link = link_by_index(snap, flow.out_link);
	const struct route *route = route_lookup(snap, &flow);

	/* irdma looks its neighbour up with no scope. */
	if (path->port[end]->transport == TRANSPORT_IWARP && driver_of(path->port[end])->offloaded)
		return add_finding(
			findings, FINDING_IWARP_LINK_LOCAL, path_fix(path),
			"Offloaded iWARP will probably not connect between the link-local "
			"addresses %s. It needs IPv4 addresses, with policy rules.",
			path_text(path).text);
	if (misleads_roce_v1(snap, path->port[end], path->addr[end]))
		return add_finding(
			findings, FINDING_NO_ADDRESS, NULL,
			"%s has only RoCE v1, which takes the MAC from the bits of a "
			"link-local address. %s does not hold the MAC of %s. Use an IPv4 "
			"address, or the link-local address that is made from the MAC.",
			path->port[end]->name, ip_text(&path->addr[end]->ip).text, link->name);
	if (rule)
		return add_finding(findings, FINDING_BLOCKED_ROUTE,
				   fix_sudo("ip -6 rule del pref %s",
					    text_format("%" PRId64, rule->priority).text),
				   "The policy rule with priority %" PRId64
				   " discards the traffic between %s.",
				   rule->priority, path_text(path).text);
	if (!route && has_ipv6_routes(snap))
		return add_finding(
			findings, FINDING_NO_PEER_ROUTE, path_fix(path),
			"%s has no route to link-local addresses, so %s do not reach each other.",
			link->name, path_text(path).text);
	return EFFECT_FINE;
}

#define DELETE_ADDRESS "ip addr del %s dev %s"
#define ADD_ADDRESS "ip addr add %s dev %s nodad"

static struct fix *address_command(const struct snapshot *snap, const char *pattern,
				   const struct link_addr *addr)
{
	return fix_sudo(pattern, text_format("%s/%d", ip_text(&addr->ip).text, addr->prefix).text,
			link_by_index(snap, addr->link)->name);
}

enum effect report_tentative(const struct snapshot *snap, const struct link_addr *addr,
			     struct findings *findings)
{
	const char *name = link_by_index(snap, addr->link)->name;

	if (!addr->duplicate)
		return add_finding(findings, FINDING_NO_ADDRESS, fix_run("sleep 3"),
				   "%s on %s is still tentative, as it is for some seconds after a "
				   "link comes up.",
				   ip_text(&addr->ip).text, name);
	return add_finding_as(
		findings, EFFECT_REFUSES, FINDING_DUPLICATE_ADDRESS,
		fix_then(address_command(snap, DELETE_ADDRESS, addr),
			 address_command(snap, ADD_ADDRESS, addr)),
		"%s on %s failed duplicate detection, and stays unusable until it is added again.",
		ip_text(&addr->ip).text, name);
}

/* rdma_cm finds the netdev by the address alone, and so may take the wrong one. */
static enum effect check_unique(const struct snapshot *snap, const struct link_addr *own,
				const struct link_addr *peer, struct findings *findings)
{
	list_foreach(copy, snap->addrs) {
		if (copy->link == own->link || copy->link == peer->link ||
		    !ip_equal(&copy->ip, &own->ip))
			continue;
		return add_finding_as(
			findings, port_of_link(snap, copy->link) ? EFFECT_REFUSES : EFFECT_FAILS,
			FINDING_DUPLICATE_ADDRESS, address_command(snap, DELETE_ADDRESS, copy),
			"%s is on %s as well as on %s, and rdma_cm may take the wrong one.",
			ip_text(&own->ip).text, link_by_index(snap, copy->link)->name,
			link_by_index(snap, own->link)->name);
	}
	return EFFECT_FINE;
}

static enum effect check_address(const struct snapshot *snap, const struct link_addr *own,
				 const struct link_addr *peer, struct findings *findings)
{
	const char *name = link_by_index(snap, own->link)->name;
	const struct link_addr *copy = find_addr(snap, &peer->ip, own->link);
	enum effect effect = EFFECT_FINE;

	if (copy && copy->link == own->link)
		return add_finding(
			findings, FINDING_SAME_PORT, address_command(snap, DELETE_ADDRESS, copy),
			"%s has its peer's address %s too, so traffic for it stays there.", name,
			ip_text(&peer->ip).text);
	if (own->tentative)
		effect = report_tentative(snap, own, findings);
	if (ip_family(&own->ip) != FAMILY_LINK_LOCAL)
		effect = effect_worse(effect, check_unique(snap, own, peer, findings));
	return effect_worse(effect, check_neighbour(snap, own, peer, findings));
}

/* The port's own netdev is checked with the port. */
static enum effect check_upper_netdev(const struct snapshot *snap, const struct path *path, int end,
				      struct findings *findings)
{
	const struct link *link = link_by_index(snap, path->addr[end]->link);

	if (link->up || link->index == path->port[end]->link)
		return EFFECT_FINE;
	return add_finding(findings, FINDING_PORT_DOWN, fix_sudo("ip link set %s up", link->name),
			   "%s is on %s, which is switched off.",
			   ip_text(&path->addr[end]->ip).text, link->name);
}

enum effect check_path(const struct snapshot *snap, const struct path *path,
		       struct findings *findings)
{
	const int link[2] = { path->addr[0]->link, path->addr[1]->link };
	enum ip_family family = ip_family(&path->addr[0]->ip);
	enum effect effect = check_interception(snap, path->port, link, family, findings);
	bool has_routes = true;

	for (int end = 0; end < 2; end++) {
		effect = effect_worse(effect, check_upper_netdev(snap, path, end, findings));
		effect = effect_worse(
			effect, check_address(snap, path->addr[end], path->addr[!end], findings));
		/* A netdev that is off has none, and gets them back by itself. */
		has_routes &= link_by_index(snap, link[end])->up;
	}
	if (family == FAMILY_IPV4)
		effect = effect_worse(effect, check_ipv4_filters(snap, path, findings));
	if (!has_routes)
		return effect;
	if (family != FAMILY_LINK_LOCAL)
		return effect_worse(effect, check_routes(snap, path, findings));
	if (stops_at_router(snap, path))
		return effect_worse(
			effect, add_finding(findings, FINDING_NO_PEER_ROUTE, NULL,
					    "%s are link-local, and the router between their ports "
					    "does not pass such addresses on. Use the routed ones.",
					    path_text(path).text));
	effect = effect_worse(effect, check_link_local(snap, path, 0, findings));
	return effect_worse(effect, check_link_local(snap, path, 1, findings));
}
