/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Why a connection or a probe got no answer. The cable is blamed only if nothing else explains it.
 */
#include "decide/path.h"

#include <string.h>

#include "decide/checks.h"

static const char *const families[] = { "inet", "ip", "ip6", "netdev" };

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

static struct rig_text chains_in_the_way(const struct rig *rig, const struct rig_firewall *firewall,
					 const struct passage *passage)
{
	struct rig_text names = { "" };

	rig_foreach(chain, firewall->chains)
		if (is_in_the_way(rig, chain, passage))
			rig_join(&names, ", ",
				 rig_format("%s %s %s", families[chain->family], chain->table,
					    chain->name)
					 .text);
	return names;
}

/* An accept ends one base chain only, so each needs its own. firewalld guards its table. */
static struct rig_fix *open_firewall(const struct rig *rig, const struct rig_firewall *firewall,
				     const struct passage *passage)
{
	struct rig_fix *fix = NULL;

	for (int i = 0; i < (passage->link[0] == passage->link[1] ? 1 : 2); i++) {
		const char *netdev = rig_link(rig, passage->link[i])->name;
		bool firewalld = false;

		rig_foreach(chain, firewall->chains) {
			if (!is_in_the_way(rig, chain, passage))
				continue;
			/* nft parses its arguments again, so the shell's quotes do not protect
			 * them. */
			if (rig_needs_quotes(chain->table) || rig_needs_quotes(chain->name) ||
			    rig_needs_quotes(netdev)) {
				rig_fix_free(fix);
				return NULL;
			}
			if (!strcmp(chain->table, "firewalld"))
				firewalld = true;
			else
				fix = rig_fix_then(
					fix, rig_fix_sudo("nft insert rule %s %s %s %s %s accept",
							  families[chain->family], chain->table,
							  chain->name,
							  chain->outgoing ? "oif" : "iif", netdev));
		}
		if (firewalld)
			fix = rig_fix_then(
				fix,
				rig_fix_sudo("firewall-cmd --zone=trusted --change-interface=%s",
					     netdev));
	}
	return fix;
}

enum rig_effect rig_check_netdev_chains(const struct rig *rig, const struct rig_firewall *firewall,
					int link, struct rig_findings *findings)
{
	struct passage passage = { { link, link }, AF_UNSPEC };
	struct rig_text chains = chains_in_the_way(rig, firewall, &passage);

	if (!*chains.text)
		return RIG_FINE;
	return rig_report_as(findings, RIG_FAILS, RIG_TRAFFIC_FILTER,
			     open_firewall(rig, firewall, &passage),
			     "nftables can drop the frames of %s, at: %s.",
			     rig_link(rig, link)->name, chains.text);
}

/* Root's probes are bare frames. If those are lost, the chains for IP are not the cause. */
static struct passage passage_of(const struct rig_path *path, enum rig_probe_result probes)
{
	return (struct passage){ { path->addr[0]->link, path->addr[1]->link },
				 probes == RIG_PROBES_LOST ? AF_UNSPEC : path->addr[0]->ip.family };
}

static const char *what_firewalls_see(const struct rig_port *port)
{
	if (rig_driver_of(port)->offloaded)
		return "neighbour discovery, which is all of a card's traffic that passes it";
	return rig_driver_of(port)->uses_host_tcp ? "their TCP connection" : "UDP port 4791";
}

/* Returns what is known in words, and sets @fix if there is one. */
static struct rig_text describe_cause(const struct rig *rig, const struct rig_path *path,
				      enum rig_probe_result probes,
				      const struct rig_firewall *firewall, struct rig_fix **fix)
{
	const struct rig_link *a = rig_link(rig, path->addr[0]->link),
			      *b = rig_link(rig, path->addr[1]->link);
	const char *cabled =
		probes == RIG_PROBES_ARRIVED ? "Small probes pass between the ports. " : "";
	const char *traffic = what_firewalls_see(path->port[0]);
	struct passage passage = passage_of(path, probes);
	struct rig_text chains = chains_in_the_way(rig, firewall, &passage);
	bool is_soft = !rig_driver_of(path->port[0])->offloaded ||
		       !rig_driver_of(path->port[1])->offloaded;
	const struct rig_ip *gateway = rig_gateway_to(rig, path->addr[0], path->addr[1]);
	bool may_be_firewall = is_soft || path->addr[0]->ip.family == AF_INET6;

	if (a->vlan != b->vlan && !gateway)
		return rig_format("%s%s and %s are on different VLANs.", cabled, a->name, b->name);
	if (*chains.text && (may_be_firewall || probes == RIG_PROBES_LOST)) {
		*fix = open_firewall(rig, firewall, &passage);
		return rig_format("%sThe firewall can drop %s, at: %s. The fix opens it on these "
				  "two netdevs.",
				  cabled, traffic, chains.text);
	}
	if (gateway)
		return rig_format(
			"The way leads through a router. Check both links, and that the gateways "
			"%s and %s pass the traffic on.",
			rig_ip_text(gateway).text,
			rig_ip_text(rig_gateway_to(rig, path->addr[1], path->addr[0])).text);
	if (probes == RIG_PROBES_LOST)
		return rig_format(
			"The ports do not hear each other, and nothing on this host is in "
			"the way. Check the cable." RIG_SEE_CABLING);
	if (!firewall->known && (may_be_firewall || !*cabled)) {
		*fix = rig_fix_sudo("fi_loopnic doctor --ports %s",
				    rig_ports_text(path->port[0], path->port[1]).text);
		return rig_format("%sA firewall may drop %s. As root, doctor can read its rules%s.",
				  cabled, traffic,
				  *cabled ? "" : ", and probe the cabling past it");
	}
	if (is_soft)
		return rig_format("%sNo chain of nftables is in the way. iptables-legacy and IPsec "
				  "were not checked.",
				  cabled);
	return rig_format("%sThe card's own traffic does not pass the host's firewall.", cabled);
}

enum rig_effect rig_check_new_firewall(const struct rig *rig, const struct rig_path *path,
				       const struct rig_firewall *firewall,
				       struct rig_findings *findings)
{
	struct passage passage = passage_of(path, RIG_PROBES_UNKNOWN);
	struct rig_text chains = chains_in_the_way(rig, firewall, &passage);

	if (!*chains.text)
		return RIG_FINE;
	return rig_report(findings, RIG_TRAFFIC_FILTER, open_firewall(rig, firewall, &passage),
			  "Since the start: the rules of nftables were changed. They can drop %s, "
			  "at: %s.",
			  what_firewalls_see(path->port[0]), chains.text);
}

enum rig_effect rig_explain_no_answer(const struct rig *rig, const struct rig_path *path,
				      enum rig_probe_result probes,
				      const struct rig_firewall *firewall, const char *failure,
				      struct rig_findings *findings)
{
	enum rig_effect effect = RIG_FINE;
	struct passage passage;
	struct rig_text cause;
	struct rig_fix *fix = NULL;

	/* None of this traffic passes the host's network stack. */
	if (!path->addr[0] || path->port[0]->transport == RIG_INFINIBAND)
		return rig_report(findings, RIG_NO_ANSWER, NULL,
				  "A connection from %s to %s did not work: %s. %s",
				  path->port[1]->name, path->port[0]->name, failure,
				  probes == RIG_PROBES_ARRIVED
					  ? "Small probes pass between the ports."
					  : "Check that these two ports are cabled "
					    "together." RIG_SEE_CABLING);
	passage = passage_of(path, probes);
	for (int i = 0; i < 2; i++)
		effect = rig_worse(effect, rig_check_traffic_filters(rig, path->addr[i]->link,
								     RIG_FAILS, findings));
	/* Such a filter may be harmless, so a firewall that could do it is named as well. */
	if (effect && !*chains_in_the_way(rig, firewall, &passage).text)
		return effect;

	cause = describe_cause(rig, path, probes, firewall, &fix);
	return rig_report(findings, RIG_NO_ANSWER, fix,
			  "A connection from %s on %s to %s on %s did not work: %s. %s",
			  rig_ip_text(&path->addr[1]->ip).text,
			  rig_port_text(rig, path->port[1]).text,
			  rig_ip_text(&path->addr[0]->ip).text,
			  rig_port_text(rig, path->port[0]).text, failure, cause.text);
}

static bool takes_part(const struct rig *rig, const char *group, const struct rig_port *port)
{
	return group ? rig_group_place(rig, group, port) >= 0 : !rig_port_is_uplink(rig, port);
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

enum rig_effect rig_explain_unpaired(const struct rig *rig, const char *group,
				     struct rig_findings *findings)
{
	const struct rig_port *first = NULL, *second = NULL;
	enum rig_effect effect = RIG_FINE;
	bool distinct = false;

	rig_foreach(port, rig->ports) {
		if (!takes_part(rig, group, port))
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
