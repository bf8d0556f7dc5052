/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "decide/path.h"

#include <string.h>

#include "decide/checks.h"

/* The chains that a path's packets pass, and a command that lets them by. */
struct suspects {
	struct rig_text names, fix;
};

static bool is_plain(const char *word)
{
	return !strcmp(rig_quote(word).text, word);
}

/* What passes between two netdevs: packets of an address family, or with AF_UNSPEC bare frames. */
struct passage {
	int link[2];
	int family;
};

static bool is_in_the_way(const struct rig *rig, const struct rig_chain *chain,
			  const struct passage *passage)
{
	if (chain->family != RIG_CHAIN_NETDEV)
		return passage->family &&
		       chain->family != (passage->family == AF_INET ? RIG_CHAIN_IP6 : RIG_CHAIN_IP);
	for (int i = 0; i < 2; i++)
		if (!strcmp(chain->netdev, rig_link(rig, passage->link[i])->name) ||
		    !strcmp(chain->netdev, rig_link_root(rig, passage->link[i])->name))
			return true;
	return !*chain->netdev;
}

/* An accept ends one base chain only, so each needs its own. firewalld guards its table. */
static struct suspects find_suspects(const struct rig *rig, const struct rig_firewall *firewall,
				     const struct passage *passage)
{
	static const char *const families[] = { "inet", "ip", "ip6", "netdev" };
	struct rig_text netdevs = rig_quote(rig_link(rig, passage->link[0])->name);
	struct rig_text rules = { "" }, commands = { "" };
	struct suspects suspects = { 0 };
	bool firewalld = false, plain = true;

	rig_foreach(chain, firewall->chains) {
		struct rig_text name =
			rig_format("%s %s %s", families[chain->family], chain->table, chain->name);

		if (!is_in_the_way(rig, chain, passage))
			continue;
		rig_join(&suspects.names, ", ", name.text);
		plain &= is_plain(chain->table) && is_plain(chain->name);
		if (!strcmp(chain->table, "firewalld"))
			firewalld = true;
		else
			rig_join(&rules, "; ",
				 rig_format("insert rule %s %s $n accept", name.text,
					    chain->outgoing ? "oif" : "iif")
					 .text);
	}
	if (firewalld)
		rig_join(&commands, "; ", "sudo firewall-cmd --zone=trusted --change-interface=$n");
	if (*rules.text)
		rig_join(&commands, "; ", rig_format("sudo nft \"%s\"", rules.text).text);
	if (passage->link[1] != passage->link[0])
		rig_join(&netdevs, " ", rig_quote(rig_link(rig, passage->link[1])->name).text);
	suspects.fix = rig_format("for n in %s; do %s; done", netdevs.text, commands.text);
	if (!plain || strlen(suspects.fix.text) == sizeof(suspects.fix.text) - 1)
		suspects.fix = rig_format("sudo nft list ruleset");
	return suspects;
}

enum rig_effect rig_check_netdev_chains(const struct rig *rig, const struct rig_firewall *firewall,
					int link, struct rig_findings *findings)
{
	struct suspects suspects =
		find_suspects(rig, firewall, &(struct passage){ { link, link }, AF_UNSPEC });

	if (!*suspects.names.text)
		return RIG_FINE;
	return rig_report_as(findings, RIG_FAILS, RIG_TRAFFIC_FILTER, suspects.fix.text,
			     "nftables can drop the frames of %s, at: %s.",
			     rig_link(rig, link)->name, suspects.names.text);
}

/* Root's probes are bare frames. If those are lost, the chains for IP are not the cause. */
static struct suspects path_suspects(const struct rig *rig, const struct rig_path *path,
				     enum rig_hearing hearing, const struct rig_firewall *firewall)
{
	struct passage passage = { { path->addr[0]->link, path->addr[1]->link },
				   hearing == RIG_HEARING_NOTHING ? AF_UNSPEC
								  : path->addr[0]->ip.family };

	return find_suspects(rig, firewall, &passage);
}

static const char *what_firewalls_see(const struct rig_port *port)
{
	if (!rig_port_is_soft(port))
		return "neighbour discovery, which is all of a card's traffic that passes it";
	return port->transport == RIG_ROCE ? "UDP port 4791" : "their TCP connection";
}

/* Returns the cause in words, and sets @fix. */
static struct rig_text likely_cause(const struct rig *rig, const struct rig_path *path,
				    enum rig_hearing hearing, const struct rig_firewall *firewall,
				    struct rig_text *fix)
{
	const struct rig_link *a = rig_link(rig, path->addr[0]->link),
			      *b = rig_link(rig, path->addr[1]->link);
	const char *cabled = hearing == RIG_HEARING_EACH_OTHER
				     ? "The ports hear each other, so the cable is fine. "
				     : "";
	const char *traffic = what_firewalls_see(path->port[0]);
	struct suspects suspects = path_suspects(rig, path, hearing, firewall);
	bool is_soft = rig_port_is_soft(path->port[0]) || rig_port_is_soft(path->port[1]);
	bool may_be_firewall = is_soft || path->addr[0]->ip.family == AF_INET6;

	if (a->vlan != b->vlan) {
		*fix = rig_format("ip -details link show type vlan");
		return rig_format("%s%s and %s are on different VLANs.", cabled, a->name, b->name);
	}
	if (*suspects.names.text && (may_be_firewall || hearing == RIG_HEARING_NOTHING)) {
		*fix = suspects.fix;
		return rig_format("%sThe firewall can drop %s, at: %s. The fix opens it on these "
				  "two netdevs.",
				  cabled, traffic, suspects.names.text);
	}
	if (hearing == RIG_HEARING_NOTHING) {
		*fix = rig_format(RIG_FIX_PROBE);
		return rig_format(
			"The ports do not hear each other, and nothing on this host is in "
			"the way. Check the cable.");
	}
	if (!firewall->known && (may_be_firewall || !*cabled)) {
		*fix = rig_format("sudo fi_loopnic doctor --ports %s",
				  rig_ports_argument(path->port[0], path->port[1]).text);
		return rig_format("%sA firewall may drop %s. As root, doctor can read its rules%s.",
				  cabled, traffic,
				  *cabled ? "" : ", and probe the cabling past it");
	}
	if (is_soft) {
		*fix = rig_format("sudo iptables-legacy-save; sudo ip xfrm policy");
		return rig_format(
			"%snftables drops nothing, but an older firewall or IPsec may drop %s.",
			cabled, traffic);
	}
	*fix = rig_format("sudo dmesg | tail");
	return rig_format("%sThe card's own traffic does not pass the host's firewall. Look at its "
			  "driver's messages, and at its settings for flow control and priorities.",
			  cabled);
}

enum rig_effect rig_explain_no_answer(const struct rig *rig, const struct rig_path *path,
				      enum rig_hearing hearing, const struct rig_firewall *firewall,
				      const char *failure, struct rig_findings *findings)
{
	enum rig_effect effect = RIG_FINE;
	struct rig_text cause, fix;

	for (int i = 0; i < 2; i++)
		effect = rig_worse(effect, rig_check_traffic_filters(rig, path->addr[i]->link,
								     RIG_FAILS, findings));
	/* Such a filter may be harmless, so a firewall that could do it is named as well. */
	if (effect && !*path_suspects(rig, path, hearing, firewall).names.text)
		return effect;

	cause = likely_cause(rig, path, hearing, firewall, &fix);
	return rig_report(findings, RIG_NO_ANSWER, fix.text,
			  "A connection from %s on %s to %s on %s did not work: %s. %s",
			  rig_ip_text(&path->addr[1]->ip).text,
			  rig_port_text(rig, path->port[1]).text,
			  rig_ip_text(&path->addr[0]->ip).text,
			  rig_port_text(rig, path->port[0]).text, failure, cause.text);
}

static bool takes_part(const struct rig *rig, const struct rig_loop *loop,
		       const struct rig_port *port)
{
	return loop ? rig_loop_side(loop, port) != RIG_NO_SIDE : !rig_port_is_uplink(rig, port);
}

static enum rig_effect explain_port(const struct rig *rig, const struct rig_port *port,
				    struct rig_findings *findings)
{
	const struct rig_port *alone[2] = { port };
	const int link[2] = { port->link };
	enum rig_effect effect;

	if (rig_port_bond(rig, port))
		return rig_report_bond(rig, port, RIG_REFUSES, findings);
	effect = rig_check_port(rig, port, findings);
	if (!effect)
		effect = rig_check_interception(rig, alone, link, RIG_LINK_LOCAL, findings);
	return effect ? effect : rig_check_traffic_filters(rig, port->link, RIG_FAILS, findings);
}

enum rig_effect rig_explain_unpaired(const struct rig *rig, const struct rig_loop *loop,
				     struct rig_findings *findings)
{
	const struct rig_port *first = NULL, *second = NULL;
	enum rig_effect effect = RIG_FINE;
	bool distinct = false;

	rig_foreach(port, rig->ports) {
		if (!takes_part(rig, loop, port))
			continue;
		effect = rig_worse(effect, explain_port(rig, port, findings));
		distinct |= first && !rig_same_physical_port(rig, first, port);
		if (!first)
			first = port;
		else if (!second)
			second = port;
	}
	return effect || distinct || !second ? effect
					     : rig_check_distinct(rig, first, second, findings);
}
