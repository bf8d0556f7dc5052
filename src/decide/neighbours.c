/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Whether the two ends of a path learn each other's MAC. */
#include <string.h>

#include "decide/path.h"

struct rig_ipv4_conf rig_effective_conf(const struct rig *rig, const struct rig_link *link)
{
	const struct rig_ipv4_conf *all = &rig->host.all, *own = &link->conf;

	return (struct rig_ipv4_conf){
		.accept_local = own->accept_local || all->accept_local,
		.rp_filter = own->rp_filter > all->rp_filter ? own->rp_filter : all->rp_filter,
		.arp_filter = own->arp_filter || all->arp_filter,
		.arp_ignore = own->arp_ignore > all->arp_ignore ? own->arp_ignore : all->arp_ignore,
	};
}

static bool has_static_entry(const struct rig *rig, const struct rig_addr *own,
			     const struct rig_addr *peer)
{
	rig_foreach(entry, rig->neighbours)
		if (entry->permanent && entry->link == own->link &&
		    rig_ip_equal(&entry->ip, &peer->ip))
			return true;
	return false;
}

bool rig_ignores_arp(const struct rig *rig, const struct rig_addr *own, const struct rig_addr *peer)
{
	int mode = rig_effective_conf(rig, rig_link(rig, own->link)).arp_ignore;

	return own->ip.family == AF_INET && !has_static_entry(rig, peer, own) &&
	       (mode == RIG_ARP_IGNORE_ALL || (mode == RIG_ARP_IGNORE_OTHER_SUBNETS &&
					       !rig_ip_within(&peer->ip, &own->ip, own->prefix)));
}

/* No netdev's own setting outweighs an 8 in "all", and `up` leaves those of "all" alone. */
static struct rig_fix *fix_arp_ignore(const struct rig *rig, const struct rig_path *path)
{
	if (rig->host.all.arp_ignore != RIG_ARP_IGNORE_ALL)
		return rig_path_fix(path);
	return rig_fix_then(rig_fix_sudo("sysctl -w net.ipv4.conf.all.arp_ignore=1"),
			    rig_path_fix(path));
}

static enum rig_effect check_arp_ignore(const struct rig *rig, const struct rig_path *path,
					struct rig_findings *findings)
{
	struct rig_text ignoring = { "" };
	int first = path->port[1] < path->port[0];

	for (int i = 0; i < 2; i++) {
		const struct rig_link *link = rig_link(rig, path->addr[i ^ first]->link);

		if (rig_ignores_arp(rig, path->addr[i ^ first], path->addr[!(i ^ first)]))
			rig_join(&ignoring, " and ",
				 rig_format("%d on %s", rig_effective_conf(rig, link).arp_ignore,
					    link->name)
					 .text);
	}
	if (!*ignoring.text)
		return RIG_FINE;
	return rig_report(findings, RIG_ARP_IGNORE, fix_arp_ignore(rig, path),
			  "arp_ignore is %s, so ARP between %s gets no reply.", ignoring.text,
			  rig_path_text(path).text);
}

/* These filters look up the route back to the sender. They pass if policy rules steer it. */
enum rig_effect rig_check_ipv4_filters(const struct rig *rig, const struct rig_path *path,
				       struct rig_findings *findings)
{
	struct rig_text dropping = { "" }, strict = { "" }, silent = { "" };
	int first = path->port[1] < path->port[0];
	enum rig_effect effect = RIG_FINE;

	for (int i = 0; i < 2; i++) {
		const struct rig_addr *own = path->addr[i ^ first];
		const struct rig_link *link = rig_link(rig, own->link);
		struct rig_ipv4_conf conf = rig_effective_conf(rig, link);

		/* iWARP needs those rules in any case. */
		if (path->port[i ^ first]->transport == RIG_IWARP ||
		    rig_is_steered(rig, own, path->addr[!(i ^ first)]))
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
			findings, RIG_ACCEPT_LOCAL, rig_path_fix(path),
			"accept_local is off on %s, so packets between this host's own %s "
			"are dropped.",
			dropping.text, rig_path_text(path).text);
	if (*strict.text)
		effect = rig_report(
			findings, RIG_RP_FILTER, rig_path_fix(path),
			"rp_filter is strict on %s, so packets between this host's own %s "
			"are dropped.",
			strict.text, rig_path_text(path).text);
	if (*silent.text)
		effect = rig_report(
			findings, RIG_ARP_FILTER, rig_path_fix(path),
			"arp_filter is on for %s, so ARP between this host's own %s gets "
			"no reply.",
			silent.text, rig_path_text(path).text);
	return rig_worse(effect, check_arp_ignore(rig, path, findings));
}

static struct rig_fix *fix_neighbour(const struct rig *rig, const struct rig_neighbour *entry)
{
	return rig_fix_sudo("ip neigh del %s dev %s", rig_ip_text(&entry->ip).text,
			    rig_link(rig, entry->link)->name);
}

enum rig_effect rig_check_neighbour(const struct rig *rig, const struct rig_addr *own,
				    const struct rig_addr *peer, struct rig_findings *findings)
{
	const struct rig_link *link = rig_link(rig, own->link), *far = rig_link(rig, peer->link);

	if (link->no_arp && !has_static_entry(rig, own, peer))
		return rig_report(
			findings, RIG_ARP_OFF, rig_fix_sudo("ip link set %s arp on", link->name),
			"ARP and neighbour discovery are switched off on %s, so it addresses every "
			"frame to itself.",
			link->name);
	rig_foreach(entry, rig->neighbours) {
		if (entry->link != own->link || !rig_ip_equal(&entry->ip, &peer->ip) ||
		    !strcmp(entry->mac, far->mac))
			continue;
		if (!entry->permanent && !rig_has_mac(rig, entry->mac))
			return rig_report(findings, RIG_ADDRESS_IN_USE, NULL,
					  "%s is an address of %s, but %s has learnt it from %s, "
					  "which is no MAC of this host.",
					  rig_ip_text(&peer->ip).text, far->name, link->name,
					  entry->mac);
		/* A frame for the sender's own MAC is turned round inside the device. */
		return rig_report_as(
			findings, strcmp(entry->mac, link->mac) ? RIG_FAILS : RIG_REFUSES,
			RIG_WRONG_NEIGHBOUR, fix_neighbour(rig, entry),
			"%s sends frames for %s to %s, but that address is on %s, whose "
			"MAC is %s.",
			link->name, rig_ip_text(&peer->ip).text, entry->mac, far->name, far->mac);
	}
	return RIG_FINE;
}

enum rig_effect rig_report_clash(const struct rig *rig, const struct rig_addr *addr,
				 const char *holder, struct rig_findings *findings)
{
	const char *netdev = rig_link(rig, addr->link)->name;
	struct rig_text ip = rig_ip_text(&addr->ip);

	return rig_report(
		findings, RIG_ADDRESS_IN_USE,
		rig_fix_then(rig_fix_sudo("ip addr del %s/%s dev %s", ip.text,
					  rig_format("%d", addr->prefix).text, netdev),
			     rig_fix_up(NULL, NULL)),
		"%s is an address of %s, and another host with the MAC %s has it too. One of the "
		"two must give it up.",
		ip.text, netdev, holder);
}

const struct rig_port *rig_alias_target(const struct rig *rig, const struct rig_neighbour *entry)
{
	rig_foreach(port, rig->ports)
		if (entry->permanent && port->link &&
		    !strcmp(rig_link(rig, port->link)->mac, entry->mac))
			return rig_port_of_link(rig, entry->link) &&
					       !rig_find_addr(rig, &entry->ip, 0)
				       ? port
				       : NULL;
	return NULL;
}

/* The NAT recipe has a second entry, for the way back. */
static struct rig_fix *fix_alias(const struct rig *rig, const struct rig_neighbour *entry)
{
	struct rig_fix *fix = fix_neighbour(rig, entry);

	rig_foreach(other, rig->neighbours) {
		if (other == entry ||
		    rig_alias_target(rig, other) != rig_port_of_link(rig, entry->link) ||
		    rig_port_of_link(rig, other->link) != rig_alias_target(rig, entry))
			continue;
		fix = rig_fix_then(fix, fix_neighbour(rig, other));
		break;
	}
	return rig_fix_then(fix, rig_fix_up(NULL, NULL));
}

enum rig_effect rig_report_alias(const struct rig *rig, const struct rig_neighbour *entry,
				 enum rig_effect effect, struct rig_findings *findings)
{
	return rig_report_as(
		findings, effect, RIG_NAT_ALIAS, fix_alias(rig, entry),
		"%s is a made-up address for %s, reached by static ARP and NAT. ping and iperf "
		"cross that way, but RDMA carries addresses inside its messages, and times out. "
		"Remove the NAT rules and use the port's real address.",
		rig_ip_text(&entry->ip).text,
		rig_port_text(rig, rig_alias_target(rig, entry)).text);
}
