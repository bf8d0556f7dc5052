/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What the kernel does with traffic between two of its own addresses. */
#include "rig/decide/path.h"

#include <string.h>

#include "rig/decide/route.h"

static struct rig_text fix_by_up(const struct rig_path *path)
{
	int first = path->port[1] < path->port[0];

	return rig_format("sudo fi_loopnic up --ports %s",
			  rig_ports_argument(path->port[first], path->port[!first]).text);
}

static struct rig_text both_addresses(const struct rig_path *path)
{
	int first = path->port[1] < path->port[0];

	return rig_format("%s and %s", rig_ip_text(&path->addr[first]->ip).text,
			  rig_ip_text(&path->addr[!first]->ip).text);
}

bool rig_is_steered(const struct rig *rig, const struct rig_addr *from, const struct rig_addr *to)
{
	struct rig_flow flow = { .from = from->ip, .to = to->ip };

	return rig_flow_leaves_by(rig, &flow, from->link);
}

bool rig_has_route_back(const struct rig *rig, const struct rig_addr *own,
			const struct rig_addr *peer)
{
	struct rig_flow flow = {
		.from = own->ip,
		.to = peer->ip,
		.out_link = own->link,
		.incoming = true,
	};

	return rig_flow_leaves_by(rig, &flow, own->link);
}

static bool would_stay_local(const struct rig *rig, const struct rig_path *path, int end)
{
	const struct rig_addr *own = path->addr[end], *peer = path->addr[!end];
	struct rig_flow flow = { .from = own->ip, .to = peer->ip, .out_link = own->link };
	const struct rig_route *route;

	/* iWARP's TCP connection is bound to an address but not to a netdev. */
	if (path->port[end]->transport == RIG_IWARP && !rig_is_steered(rig, own, peer))
		return true;
	route = rig_route_lookup(rig, &flow);
	return route && route->type == RIG_ROUTE_LOCAL;
}

static enum rig_effect check_routes(const struct rig *rig, const struct rig_path *path,
				    struct rig_findings *findings)
{
	if (would_stay_local(rig, path, 0) || would_stay_local(rig, path, 1))
		return rig_report(
			findings, RIG_LOCAL_ROUTE, fix_by_up(path).text,
			"The kernel routes traffic between %s inside the host, since both "
			"are its own. Policy rules must send it over the cable.",
			both_addresses(path).text);

	if (!rig_has_route_back(rig, path->addr[0], path->addr[1]) ||
	    !rig_has_route_back(rig, path->addr[1], path->addr[0]))
		return rig_report(findings, RIG_NO_PEER_ROUTE, fix_by_up(path).text,
				  "%s have no route to each other through their own ports, so "
				  "rdma_cm rejects the connection.",
				  both_addresses(path).text);
	return RIG_FINE;
}

struct rig_ipv4_conf rig_effective_conf(const struct rig *rig, const struct rig_link *link)
{
	const struct rig_ipv4_conf *all = &rig->host.all, *own = &link->conf;

	return (struct rig_ipv4_conf){
		.accept_local = own->accept_local || all->accept_local,
		.rp_filter = own->rp_filter > all->rp_filter ? own->rp_filter : all->rp_filter,
		.arp_filter = own->arp_filter || all->arp_filter,
	};
}

/* The filters look up the way back to the sender, and pass once policy rules steer that. */
static enum rig_effect check_ipv4_filters(const struct rig *rig, const struct rig_path *path,
					  struct rig_findings *findings)
{
	struct rig_text dropping = { "" }, strict = { "" }, silent = { "" };
	int first = path->port[1] < path->port[0];
	enum rig_effect effect = RIG_FINE;

	for (int i = 0; i < 2; i++) {
		const struct rig_addr *own = path->addr[i ^ first];
		const struct rig_link *link = rig_link(rig, own->link);
		struct rig_ipv4_conf conf = rig_effective_conf(rig, link);

		if (rig_is_steered(rig, own, path->addr[!(i ^ first)]))
			continue;
		if (!conf.accept_local)
			rig_join(&dropping, " and ", link->name);
		if (conf.rp_filter == RIG_RP_FILTER_STRICT)
			rig_join(&strict, " and ", link->name);
		if (conf.arp_filter)
			rig_join(&silent, " and ", link->name);
	}

	if (*dropping.text)
		effect = rig_report(
			findings, RIG_ACCEPT_LOCAL, fix_by_up(path).text,
			"accept_local is off on %s, so packets between this host's own %s "
			"are dropped.",
			dropping.text, both_addresses(path).text);
	if (*strict.text)
		effect = rig_report(
			findings, RIG_RP_FILTER, fix_by_up(path).text,
			"rp_filter is strict on %s, so packets between this host's own %s "
			"are dropped.",
			strict.text, both_addresses(path).text);
	if (*silent.text)
		effect = rig_report(
			findings, RIG_ARP_FILTER, fix_by_up(path).text,
			"arp_filter is on for %s, so ARP between this host's own %s gets "
			"no reply.",
			silent.text, both_addresses(path).text);
	return effect;
}

static struct rig_text fix_neighbour(const struct rig *rig, const struct rig_neighbour *entry)
{
	return rig_format("sudo ip neigh del %s dev %s", rig_ip_text(&entry->ip).text,
			  rig_quote(rig_link(rig, entry->link)->name).text);
}

static enum rig_effect check_neighbour(const struct rig *rig, const struct rig_addr *own,
				       const struct rig_addr *peer, struct rig_findings *findings)
{
	const struct rig_link *link = rig_link(rig, own->link), *far = rig_link(rig, peer->link);

	rig_foreach(entry, rig->neighbours) {
		if (entry->link != own->link || !rig_ip_equal(&entry->ip, &peer->ip) ||
		    !strcmp(entry->mac, far->mac))
			continue;
		/* A frame for the sender's own MAC is turned round inside the device. */
		return rig_report_as(
			findings, strcmp(entry->mac, link->mac) ? RIG_FAILS : RIG_REFUSES,
			RIG_WRONG_NEIGHBOUR, fix_neighbour(rig, entry).text,
			"%s sends frames for %s to %s, but that address is on %s, whose "
			"MAC is %s.",
			link->name, rig_ip_text(&peer->ip).text, entry->mac, far->name, far->mac);
	}
	return RIG_FINE;
}

static enum rig_effect check_address(const struct rig *rig, const struct rig_addr *own,
				     const struct rig_addr *peer, struct rig_findings *findings)
{
	const char *name = rig_link(rig, own->link)->name;
	const struct rig_addr *twin = rig_find_addr(rig, &peer->ip, own->link);

	if (twin && twin->link == own->link)
		return rig_report(
			findings, RIG_SAME_PORT,
			rig_format("sudo ip addr del %s/%d dev %s", rig_ip_text(&twin->ip).text,
				   twin->prefix, rig_quote(name).text)
				.text,
			"%s has its peer's address %s too, so traffic for it stays there.", name,
			rig_ip_text(&peer->ip).text);
	if (own->tentative)
		return rig_report(findings, RIG_NO_ADDRESS,
				  rig_format("ip -6 addr show dev %s", rig_quote(name).text).text,
				  "%s on %s is still tentative, or failed duplicate detection.",
				  rig_ip_text(&own->ip).text, name);
	return check_neighbour(rig, own, peer, findings);
}

enum rig_effect rig_check_path(const struct rig *rig, const struct rig_path *path,
			       struct rig_findings *findings)
{
	enum rig_family family = rig_ip_family(&path->addr[0]->ip);
	enum rig_effect effect;

	effect = check_address(rig, path->addr[0], path->addr[1], findings);
	effect = rig_worse(effect, check_address(rig, path->addr[1], path->addr[0], findings));
	if (effect == RIG_REFUSES)
		return effect;

	/* A link-local address is tied to its netdev, so no route can take it elsewhere. */
	if (family != RIG_LINK_LOCAL)
		effect = rig_worse(effect, check_routes(rig, path, findings));
	if (family == RIG_IPV4 && effect != RIG_REFUSES)
		effect = rig_worse(effect, check_ipv4_filters(rig, path, findings));
	return effect;
}

enum rig_effect rig_check_links(const struct rig *rig, const struct rig_path *path,
				struct rig_findings *findings)
{
	int first = path->port[1] < path->port[0];
	const struct rig_link *a = rig_link(rig, path->addr[first]->link);
	const struct rig_link *b = rig_link(rig, path->addr[!first]->link);
	const struct rig_link *larger = a->mtu > b->mtu ? a : b, *smaller = larger == a ? b : a;

	if (*a->mac && !strcmp(a->mac, b->mac))
		return rig_report(
			findings, RIG_SAME_MAC,
			rig_format("sudo ip link set %s address 02:6c:6f:6f:70:%02x",
				   rig_quote(b->name).text, b->index & 0xff)
				.text,
			"%s and %s both have the MAC %s, and a device turns frames for its "
			"own MAC round.",
			a->name, b->name, a->mac);
	if (a->mtu != b->mtu)
		return rig_report(findings, RIG_MTU_MISMATCH,
				  rig_format("sudo ip link set %s mtu %d",
					     rig_quote(larger->name).text, smaller->mtu)
					  .text,
				  "%s has MTU %d and %s has %d, so large transfers can hang.",
				  a->name, a->mtu, b->name, b->mtu);
	return RIG_FINE;
}

const struct rig_port *rig_alias_target(const struct rig *rig, const struct rig_neighbour *entry)
{
	if (!entry->permanent || !rig_port_of_link(rig, entry->link) ||
	    rig_find_addr(rig, &entry->ip, 0))
		return NULL;
	rig_foreach(port, rig->ports)
		if (port->link && !strcmp(rig_link(rig, port->link)->mac, entry->mac))
			return port;
	return NULL;
}

enum rig_effect rig_report_alias(const struct rig *rig, const struct rig_neighbour *entry,
				 enum rig_effect effect, struct rig_findings *findings)
{
	return rig_report_as(
		findings, effect, RIG_NAT_ALIAS,
		rig_format("%s && sudo fi_loopnic up", fix_neighbour(rig, entry).text).text,
		"%s is a made-up address for %s, reached by static ARP and NAT. ping and iperf "
		"cross "
		"that way, but RDMA carries addresses inside its messages, and times out. Remove "
		"the NAT rules and use the port's real address.",
		rig_ip_text(&entry->ip).text,
		rig_port_text(rig, rig_alias_target(rig, entry)).text);
}
