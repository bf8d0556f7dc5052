/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What the kernel does with traffic between two of its own addresses. */
#include "decide/path.h"

#include <inttypes.h>

#include "decide/checks.h"

struct rig_text rig_path_end_text(const struct rig *rig, const struct rig_path *path, int end)
{
	struct rig_text text = rig_port_text(rig, path->port[end]);

	if (path->addr[end])
		rig_join(&text, " ", rig_ip_text(&path->addr[end]->ip).text);
	return text;
}

struct rig_fix *rig_path_fix(const struct rig_path *path)
{
	int first = path->port[1] < path->port[0];

	return rig_fix_up(rig_ports_text(path->port[first], path->port[!first]).text, NULL);
}

struct rig_text rig_path_text(const struct rig_path *path)
{
	int first = path->port[1] < path->port[0];

	return rig_format("%s and %s", rig_ip_text(&path->addr[first]->ip).text,
			  rig_ip_text(&path->addr[!first]->ip).text);
}

bool rig_is_steered(const struct rig *rig, const struct rig_addr *from, const struct rig_addr *to)
{
	struct rig_flow flow = { .from = from->ip, .to = to->ip, .vrf_link = from->link };

	return rig_flow_leaves_by(rig, &flow, from->link);
}

static struct rig_flow flow_back(const struct rig_addr *own, const struct rig_addr *peer)
{
	return (struct rig_flow){
		.from = own->ip, .to = peer->ip, .out_link = own->link, .incoming = true
	};
}

static const struct rig_ip *gateway_on_own_link(const struct rig *rig, const struct rig_addr *own,
						const struct rig_addr *peer)
{
	struct rig_flow flow = flow_back(own, peer);
	const struct rig_route *route = rig_route_lookup(rig, &flow);

	return route && route->type == RIG_ROUTE_UNICAST && route->link == own->link &&
			       route->gateway.family && !rig_find_addr(rig, &route->gateway, 0)
		       ? &route->gateway
		       : NULL;
}

const struct rig_ip *rig_gateway_to(const struct rig *rig, const struct rig_addr *own,
				    const struct rig_addr *peer)
{
	if (rig_are_adjacent(rig, own, peer) || !gateway_on_own_link(rig, peer, own))
		return NULL;
	return gateway_on_own_link(rig, own, peer);
}

/* A gateway that only one end uses may be left over from another network, until it has answered. */
static bool has_absent_gateway(const struct rig *rig, const struct rig_addr *own,
			       const struct rig_addr *peer)
{
	const struct rig_ip *gateway = gateway_on_own_link(rig, own, peer);

	if (!gateway || rig_gateway_to(rig, own, peer))
		return false;
	rig_foreach(entry, rig->neighbours)
		if (entry->link == own->link && rig_ip_equal(&entry->ip, gateway))
			return false;
	return true;
}

bool rig_has_route_back(const struct rig *rig, const struct rig_addr *own,
			const struct rig_addr *peer)
{
	struct rig_flow flow = flow_back(own, peer);
	const struct rig_route *route = rig_route_lookup(rig, &flow);

	return route && route->type == RIG_ROUTE_UNICAST && route->link == own->link &&
	       !has_absent_gateway(rig, own, peer);
}

/* The rule or route that stands between the two, in words, or "". */
static struct rig_text obstacle(const struct rig *rig, const struct rig_addr *own,
				const struct rig_addr *peer)
{
	struct rig_flow flow = flow_back(own, peer);
	const struct rig_rule *rule = rig_rejecting_rule(rig, &flow);
	const struct rig_route *route = rig_route_lookup(rig, &flow);
	struct rig_text named;

	if (rule)
		return rig_format("The policy rule with priority %" PRId64 " discards",
				  rule->priority);
	if (!route)
		return (struct rig_text){ "" };
	named = rig_format("The route to %s/%d in table %" PRId64, rig_ip_text(&route->to).text,
			   route->prefix, route->table);
	if (route->type == RIG_ROUTE_REJECT)
		return rig_format("%s discards", named.text);
	if (has_absent_gateway(rig, own, peer))
		return rig_format("%s gives the silent gateway %s", named.text,
				  rig_ip_text(&route->gateway).text);
	return (struct rig_text){ "" };
}

bool rig_is_routed_locally(const struct rig *rig, const struct rig_addr *from,
			   const struct rig_addr *to)
{
	struct rig_flow flow = { .from = from->ip, .to = to->ip, .out_link = from->link };
	const struct rig_route *route = rig_route_lookup(rig, &flow);

	return route && route->type == RIG_ROUTE_LOCAL;
}

static bool would_stay_local(const struct rig *rig, const struct rig_path *path, int end)
{
	const struct rig_addr *own = path->addr[end], *peer = path->addr[!end];

	/* iWARP's TCP connection is bound to an address but not to a netdev. */
	return (path->port[end]->transport == RIG_IWARP && !rig_is_steered(rig, own, peer)) ||
	       rig_is_routed_locally(rig, own, peer);
}

static enum rig_effect check_routes(const struct rig *rig, const struct rig_path *path,
				    struct rig_findings *findings)
{
	if (rig_steering_is_lost(rig, path->addr[0], path->addr[1]) ||
	    rig_steering_is_lost(rig, path->addr[1], path->addr[0]))
		return rig_report(findings, RIG_BLOCKED_ROUTE, rig_path_fix(path),
				  "A route that up made between %s has gone, as it does when a "
				  "netdev goes down. Their traffic is discarded until it is back.",
				  rig_path_text(path).text);
	if (would_stay_local(rig, path, 0) || would_stay_local(rig, path, 1))
		return rig_report(
			findings, RIG_LOCAL_ROUTE,
			rig_fix_add_up_options(rig_path_fix(path), NULL,
					       path->addr[0]->ip.family == AF_INET6),
			"The kernel routes traffic between %s inside the host, since both "
			"are its own. Policy rules must send it over the cable.",
			rig_path_text(path).text);

	if (rig_has_route_back(rig, path->addr[0], path->addr[1]) &&
	    rig_has_route_back(rig, path->addr[1], path->addr[0]))
		return RIG_FINE;
	for (int i = 0, first = path->port[1] < path->port[0]; i < 2; i++) {
		struct rig_text cause =
			obstacle(rig, path->addr[i ^ first], path->addr[!(i ^ first)]);

		if (*cause.text)
			return rig_report(findings, RIG_BLOCKED_ROUTE, rig_path_fix(path),
					  "%s the traffic between %s.", cause.text,
					  rig_path_text(path).text);
	}
	return rig_report(findings, RIG_NO_PEER_ROUTE, rig_path_fix(path),
			  "%s have no route to each other through their own ports, so "
			  "rdma_cm rejects the connection.",
			  rig_path_text(path).text);
}

/* A snapshot that was written by hand may have no routes at all. */
static bool has_ipv6_routes(const struct rig *rig)
{
	rig_foreach(route, rig->routes)
		if (route->to.family == AF_INET6)
			return true;
	return false;
}

bool rig_stops_at_router(const struct rig *rig, const struct rig_path *path)
{
	return rig_ip_family(&path->addr[0]->ip) == RIG_LINK_LOCAL &&
	       rig_ports_are_routed(rig, path->port[0], path->port[1]);
}

/* Such an address is tied to its netdev, so no route can take it elsewhere; but it needs one. */
static enum rig_effect check_link_local(const struct rig *rig, const struct rig_path *path, int end,
					struct rig_findings *findings)
{
	struct rig_flow flow = flow_back(path->addr[end], path->addr[!end]);
	const struct rig_rule *rule = rig_rejecting_rule(rig, &flow);
	const struct rig_link *link = rig_link(rig, flow.out_link);
	const struct rig_route *route = rig_route_lookup(rig, &flow);

	/* irdma looks its neighbour up with no scope. */
	if (path->port[end]->transport == RIG_IWARP && rig_driver_of(path->port[end])->offloaded)
		return rig_report(
			findings, RIG_IWARP_LINK_LOCAL, rig_path_fix(path),
			"Offloaded iWARP will probably not connect between the link-local "
			"addresses %s. It needs IPv4 addresses, with policy rules.",
			rig_path_text(path).text);
	if (rig_misleads_roce_v1(rig, path->port[end], path->addr[end]))
		return rig_report(findings, RIG_NO_ADDRESS, NULL,
				  "%s has only RoCE v1, which takes the MAC from the bits of a "
				  "link-local address. %s does not hold the MAC of %s. Use an IPv4 "
				  "address, or the link-local address that is made from the MAC.",
				  path->port[end]->name, rig_ip_text(&path->addr[end]->ip).text,
				  link->name);
	if (rule)
		return rig_report(findings, RIG_BLOCKED_ROUTE,
				  rig_fix_sudo("ip -6 rule del pref %s",
					       rig_format("%" PRId64, rule->priority).text),
				  "The policy rule with priority %" PRId64
				  " discards the traffic between %s.",
				  rule->priority, rig_path_text(path).text);
	if (!route && has_ipv6_routes(rig))
		return rig_report(
			findings, RIG_NO_PEER_ROUTE, rig_path_fix(path),
			"%s has no route to link-local addresses, so %s do not reach each other.",
			link->name, rig_path_text(path).text);
	return RIG_FINE;
}

#define DELETE_ADDRESS "ip addr del %s dev %s"
#define ADD_ADDRESS "ip addr add %s dev %s nodad"

static struct rig_fix *address_command(const struct rig *rig, const char *pattern,
				       const struct rig_addr *addr)
{
	return rig_fix_sudo(pattern,
			    rig_format("%s/%d", rig_ip_text(&addr->ip).text, addr->prefix).text,
			    rig_link(rig, addr->link)->name);
}

enum rig_effect rig_report_tentative(const struct rig *rig, const struct rig_addr *addr,
				     struct rig_findings *findings)
{
	const char *name = rig_link(rig, addr->link)->name;

	if (!addr->duplicate)
		return rig_report(findings, RIG_NO_ADDRESS, rig_fix_run("sleep 3"),
				  "%s on %s is still tentative, as it is for some seconds after a "
				  "link comes up.",
				  rig_ip_text(&addr->ip).text, name);
	return rig_report_as(
		findings, RIG_REFUSES, RIG_DUPLICATE_ADDRESS,
		rig_fix_then(address_command(rig, DELETE_ADDRESS, addr),
			     address_command(rig, ADD_ADDRESS, addr)),
		"%s on %s failed duplicate detection, and stays unusable until it is added again.",
		rig_ip_text(&addr->ip).text, name);
}

/* rdma_cm finds the netdev by the address alone, and so may take the wrong one. */
static enum rig_effect check_unique(const struct rig *rig, const struct rig_addr *own,
				    const struct rig_addr *peer, struct rig_findings *findings)
{
	rig_foreach(copy, rig->addrs) {
		if (copy->link == own->link || copy->link == peer->link ||
		    !rig_ip_equal(&copy->ip, &own->ip))
			continue;
		return rig_report_as(
			findings, rig_port_of_link(rig, copy->link) ? RIG_REFUSES : RIG_FAILS,
			RIG_DUPLICATE_ADDRESS, address_command(rig, DELETE_ADDRESS, copy),
			"%s is on %s as well as on %s, and rdma_cm may take the wrong one.",
			rig_ip_text(&own->ip).text, rig_link(rig, copy->link)->name,
			rig_link(rig, own->link)->name);
	}
	return RIG_FINE;
}

static enum rig_effect check_address(const struct rig *rig, const struct rig_addr *own,
				     const struct rig_addr *peer, struct rig_findings *findings)
{
	const char *name = rig_link(rig, own->link)->name;
	const struct rig_addr *copy = rig_find_addr(rig, &peer->ip, own->link);
	enum rig_effect effect = RIG_FINE;

	if (copy && copy->link == own->link)
		return rig_report(
			findings, RIG_SAME_PORT, address_command(rig, DELETE_ADDRESS, copy),
			"%s has its peer's address %s too, so traffic for it stays there.", name,
			rig_ip_text(&peer->ip).text);
	if (own->tentative)
		effect = rig_report_tentative(rig, own, findings);
	if (rig_ip_family(&own->ip) != RIG_LINK_LOCAL)
		effect = rig_worse(effect, check_unique(rig, own, peer, findings));
	return rig_worse(effect, rig_check_neighbour(rig, own, peer, findings));
}

/* The port's own netdev is checked with the port. */
static enum rig_effect check_upper_netdev(const struct rig *rig, const struct rig_path *path,
					  int end, struct rig_findings *findings)
{
	const struct rig_link *link = rig_link(rig, path->addr[end]->link);

	if (link->up || link->index == path->port[end]->link)
		return RIG_FINE;
	return rig_report(findings, RIG_PORT_IS_DOWN, rig_fix_sudo("ip link set %s up", link->name),
			  "%s is on %s, which is switched off.",
			  rig_ip_text(&path->addr[end]->ip).text, link->name);
}

enum rig_effect rig_check_path(const struct rig *rig, const struct rig_path *path,
			       struct rig_findings *findings)
{
	const int link[2] = { path->addr[0]->link, path->addr[1]->link };
	enum rig_family family = rig_ip_family(&path->addr[0]->ip);
	enum rig_effect effect = rig_check_interception(rig, path->port, link, family, findings);
	bool has_routes = true;

	for (int end = 0; end < 2; end++) {
		effect = rig_worse(effect, check_upper_netdev(rig, path, end, findings));
		effect = rig_worse(effect,
				   check_address(rig, path->addr[end], path->addr[!end], findings));
		/* A netdev that is off has none, and gets them back by itself. */
		has_routes &= rig_link(rig, link[end])->up;
	}
	if (family == RIG_IPV4)
		effect = rig_worse(effect, rig_check_ipv4_filters(rig, path, findings));
	if (!has_routes)
		return effect;
	if (family != RIG_LINK_LOCAL)
		return rig_worse(effect, check_routes(rig, path, findings));
	if (rig_stops_at_router(rig, path))
		return rig_worse(effect,
				 rig_report(findings, RIG_NO_PEER_ROUTE, NULL,
					    "%s are link-local, and the router between their ports "
					    "does not pass such addresses on. Use the routed ones.",
					    rig_path_text(path).text));
	effect = rig_worse(effect, check_link_local(rig, path, 0, findings));
	return rig_worse(effect, check_link_local(rig, path, 1, findings));
}
