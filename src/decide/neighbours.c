/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Whether the two ends of a path learn each other's MAC. */
#include <string.h>

#include "decide/path.h"

struct ipv4_conf effective_conf(const struct snapshot *snap, const struct link *link)
{
	const struct ipv4_conf *all = &snap->host.all, *own = &link->conf;

	return (struct ipv4_conf){
		.accept_local = own->accept_local || all->accept_local,
		.rp_filter = own->rp_filter > all->rp_filter ? own->rp_filter : all->rp_filter,
		.arp_filter = own->arp_filter || all->arp_filter,
		.arp_ignore = own->arp_ignore > all->arp_ignore ? own->arp_ignore : all->arp_ignore,
	};
}

static bool has_static_entry(const struct snapshot *snap, const struct link_addr *own,
			     const struct link_addr *peer)
{
	list_foreach(entry, snap->neighbours)
		if (entry->permanent && entry->link == own->link && ip_equal(&entry->ip, &peer->ip))
			return true;
	return false;
}

bool ignores_arp(const struct snapshot *snap, const struct link_addr *own,
		 const struct link_addr *peer)
{
	int mode = effective_conf(snap, link_by_index(snap, own->link)).arp_ignore;

	return own->ip.family == AF_INET && !has_static_entry(snap, peer, own) &&
	       (mode == ARP_IGNORE_ALL ||
		(mode == ARP_IGNORE_OTHER_SUBNETS && !ip_within(&peer->ip, &own->ip, own->prefix)));
}

/* No netdev's own setting outweighs an 8 in "all", and `up` leaves those of "all" alone. */
static struct fix *fix_arp_ignore(const struct snapshot *snap, const struct path *path)
{
	if (snap->host.all.arp_ignore != ARP_IGNORE_ALL)
		return path_fix(path);
	return fix_then(fix_sudo("sysctl -w net.ipv4.conf.all.arp_ignore=1"), path_fix(path));
}

static enum effect check_arp_ignore(const struct snapshot *snap, const struct path *path,
				    struct findings *findings)
{
	struct text ignoring = { "" };
	int first = path->port[1] < path->port[0];

	for (int i = 0; i < 2; i++) {
		const struct link *link = link_by_index(snap, path->addr[i ^ first]->link);

		if (ignores_arp(snap, path->addr[i ^ first], path->addr[!(i ^ first)]))
			text_join(&ignoring, " and ",
				  text_format("%d on %s", effective_conf(snap, link).arp_ignore,
					      link->name)
					  .text);
	}
	if (!*ignoring.text)
		return EFFECT_FINE;
	return add_finding(findings, FINDING_ARP_IGNORE, fix_arp_ignore(snap, path),
			   "arp_ignore is %s, so ARP between %s gets no reply.", ignoring.text,
			   path_text(path).text);
}

/* These filters look up the route back to the sender. They pass if policy rules steer it. */
enum effect check_ipv4_filters(const struct snapshot *snap, const struct path *path,
			       struct findings *findings)
{
	struct text dropping = { "" }, strict = { "" }, silent = { "" };
	int first = path->port[1] < path->port[0];
	enum effect effect = EFFECT_FINE;

	for (int i = 0; i < 2; i++) {
		const struct link_addr *own = path->addr[i ^ first];
		const struct link *link = link_by_index(snap, own->link);
		struct ipv4_conf conf = effective_conf(snap, link);

		/* iWARP needs those rules in any case. */
		if (path->port[i ^ first]->transport == TRANSPORT_IWARP ||
		    addrs_are_steered(snap, own, path->addr[!(i ^ first)]))
			continue;
		if (!conf.accept_local)
			text_join(&dropping, " and ", link->name);
		if (conf.rp_filter == RP_FILTER_STRICT)
			text_join(&strict, " and ", link->name);
		if (conf.arp_filter)
			text_join(&silent, " and ", link->name);
	}

	if (*dropping.text)
		effect = add_finding(
			findings, FINDING_ACCEPT_LOCAL, path_fix(path),
			"accept_local is off on %s, so packets between this host's own %s "
			"are dropped.",
			dropping.text, path_text(path).text);
	if (*strict.text)
		effect = add_finding(
			findings, FINDING_RP_FILTER, path_fix(path),
			"rp_filter is strict on %s, so packets between this host's own %s "
			"are dropped.",
			strict.text, path_text(path).text);
	if (*silent.text)
		effect = add_finding(
			findings, FINDING_ARP_FILTER, path_fix(path),
			"arp_filter is on for %s, so ARP between this host's own %s gets "
			"no reply.",
			silent.text, path_text(path).text);
	return effect_worse(effect, check_arp_ignore(snap, path, findings));
}

static struct fix *fix_neighbour(const struct snapshot *snap, const struct neighbour *entry)
{
	return fix_sudo("ip neigh del %s dev %s", ip_text(&entry->ip).text,
			link_by_index(snap, entry->link)->name);
}

enum effect check_neighbour(const struct snapshot *snap, const struct link_addr *own,
			    const struct link_addr *peer, struct findings *findings)
{
	const struct link *link = link_by_index(snap, own->link),
			  *far = link_by_index(snap, peer->link);

	if (link->no_arp && !has_static_entry(snap, own, peer))
		return add_finding(
			findings, FINDING_ARP_OFF, fix_sudo("ip link set %s arp on", link->name),
			"ARP and neighbour discovery are switched off on %s, so it addresses every "
			"frame to itself.",
			link->name);
	list_foreach(entry, snap->neighbours) {
		if (entry->link != own->link || !ip_equal(&entry->ip, &peer->ip) ||
		    !strcmp(entry->mac, far->mac))
			continue;
		if (!entry->permanent && !has_mac(snap, entry->mac))
			return add_finding(findings, FINDING_ADDRESS_IN_USE, NULL,
					   "%s is an address of %s, but %s has learnt it from %s, "
					   "which is no MAC of this host.",
					   ip_text(&peer->ip).text, far->name, link->name,
					   entry->mac);
		/* A frame for the sender's own MAC is turned round inside the device. */
		return add_finding_as(
			findings, strcmp(entry->mac, link->mac) ? EFFECT_FAILS : EFFECT_REFUSES,
			FINDING_WRONG_NEIGHBOUR, fix_neighbour(snap, entry),
			"%s sends frames for %s to %s, but that address is on %s, whose "
			"MAC is %s.",
			link->name, ip_text(&peer->ip).text, entry->mac, far->name, far->mac);
	}
	return EFFECT_FINE;
}

enum effect report_clash(const struct snapshot *snap, const struct link_addr *addr,
			 const char *holder, struct findings *findings)
{
	const char *netdev = link_by_index(snap, addr->link)->name;
	struct text ip = ip_text(&addr->ip);

	return add_finding(
		findings, FINDING_ADDRESS_IN_USE,
		fix_then(fix_sudo("ip addr del %s/%s dev %s", ip.text,
				  text_format("%d", addr->prefix).text, netdev),
			 fix_up(NULL, NULL)),
		"%s is an address of %s, and another host with the MAC %s has it too. One of the "
		"two must give it up.",
		ip.text, netdev, holder);
}

const struct port *alias_target(const struct snapshot *snap, const struct neighbour *entry)
{
	list_foreach(port, snap->ports)
		if (entry->permanent && port->link &&
		    !strcmp(link_by_index(snap, port->link)->mac, entry->mac))
			return port_of_link(snap, entry->link) && !find_addr(snap, &entry->ip, 0)
				       ? port
				       : NULL;
	return NULL;
}

/* The NAT recipe has a second entry, for the way back. */
static struct fix *fix_alias(const struct snapshot *snap, const struct neighbour *entry)
{
	struct fix *fix = fix_neighbour(snap, entry);

	list_foreach(other, snap->neighbours) {
		if (other == entry ||
		    alias_target(snap, other) != port_of_link(snap, entry->link) ||
		    port_of_link(snap, other->link) != alias_target(snap, entry))
			continue;
		fix = fix_then(fix, fix_neighbour(snap, other));
		break;
	}
	return fix_then(fix, fix_up(NULL, NULL));
}

enum effect report_alias(const struct snapshot *snap, const struct neighbour *entry,
			 enum effect effect, struct findings *findings)
{
	return add_finding_as(
		findings, effect, FINDING_NAT_ALIAS, fix_alias(snap, entry),
		"%s is a made-up address for %s, reached by static ARP and NAT. ping and iperf "
		"cross that way, but RDMA carries addresses inside its messages, and times out. "
		"Remove the NAT rules and use the port's real address.",
		ip_text(&entry->ip).text, port_text(snap, alias_target(snap, entry)).text);
}
