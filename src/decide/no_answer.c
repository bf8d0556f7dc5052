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

static bool is_in_the_way(const struct snapshot *snap, const struct chain *chain,
			  const struct passage *passage)
{
	if (chain->family != CHAIN_NETDEV)
		return passage->family &&
		       chain->family != (passage->family == AF_INET ? CHAIN_IP6 : CHAIN_IP);
	for (int i = 0; i < 2; i++)
		if (!strcmp(chain->netdev, link_by_index(snap, passage->link[i])->name) ||
		    !strcmp(chain->netdev, link_root(snap, passage->link[i])->name))
			return true;
	return !*chain->netdev;
}

static struct text chains_in_the_way(const struct snapshot *snap, const struct firewall *firewall,
				     const struct passage *passage)
{
	struct text names = { "" };

	list_foreach(chain, firewall->chains)
		if (is_in_the_way(snap, chain, passage))
			text_join(&names, ", ",
				  text_format("%s %s %s", families[chain->family], chain->table,
					      chain->name)
					  .text);
	return names;
}

/* An accept ends one base chain only, so each needs its own. firewalld guards its table. */
static struct fix *open_firewall(const struct snapshot *snap, const struct firewall *firewall,
				 const struct passage *passage)
{
	struct fix *fix = NULL;

	for (int i = 0; i < (passage->link[0] == passage->link[1] ? 1 : 2); i++) {
		const char *netdev = link_by_index(snap, passage->link[i])->name;
		bool firewalld = false;

		list_foreach(chain, firewall->chains) {
			if (!is_in_the_way(snap, chain, passage))
				continue;
			/* nft parses its arguments again, so the shell's quotes do not protect
			 * them. */
			if (needs_quotes(chain->table) || needs_quotes(chain->name) ||
			    needs_quotes(netdev)) {
				fix_free(fix);
				return NULL;
			}
			if (!strcmp(chain->table, "firewalld"))
				firewalld = true;
			else
				fix = fix_then(fix,
					       fix_sudo("nft insert rule %s %s %s %s %s accept",
							families[chain->family], chain->table,
							chain->name,
							chain->outgoing ? "oif" : "iif", netdev));
		}
		if (firewalld)
			fix = fix_then(fix,
				       fix_sudo("firewall-cmd --zone=trusted --change-interface=%s",
						netdev));
	}
	return fix;
}

enum effect check_netdev_chains(const struct snapshot *snap, const struct firewall *firewall,
				int link, struct findings *findings)
{
	struct passage passage = { { link, link }, AF_UNSPEC };
	struct text chains = chains_in_the_way(snap, firewall, &passage);

	if (!*chains.text)
		return EFFECT_FINE;
	return add_finding_as(findings, EFFECT_FAILS, FINDING_TRAFFIC_FILTER,
			      open_firewall(snap, firewall, &passage),
			      "nftables can drop the frames of %s, at: %s.",
			      link_by_index(snap, link)->name, chains.text);
}

/* Root's probes are bare frames. If those are lost, the chains for IP are not the cause. */
static struct passage passage_of(const struct path *path, enum probe_result probes)
{
	return (struct passage){ { path->addr[0]->link, path->addr[1]->link },
				 probes == PROBES_LOST ? AF_UNSPEC : path->addr[0]->ip.family };
}

static const char *what_firewalls_see(const struct port *port)
{
	if (driver_of(port)->offloaded)
		return "neighbour discovery, which is all of a card's traffic that passes it";
	return driver_of(port)->uses_host_tcp ? "their TCP connection" : "UDP port 4791";
}

/* Returns what is known in words, and sets @fix if there is one. */
static struct text describe_cause(const struct snapshot *snap, const struct path *path,
				  enum probe_result probes, const struct firewall *firewall,
				  struct fix **fix)
{
	const struct link *a = link_by_index(snap, path->addr[0]->link),
			  *b = link_by_index(snap, path->addr[1]->link);
	const char *cabled =
		probes == PROBES_ARRIVED ? "Small probes pass between the ports. " : "";
	const char *traffic = what_firewalls_see(path->port[0]);
	struct passage passage = passage_of(path, probes);
	struct text chains = chains_in_the_way(snap, firewall, &passage);
	bool is_soft = !driver_of(path->port[0])->offloaded || !driver_of(path->port[1])->offloaded;
	const struct ip_addr *gateway = gateway_to(snap, path->addr[0], path->addr[1]);
	bool may_be_firewall = is_soft || path->addr[0]->ip.family == AF_INET6;

	if (a->vlan != b->vlan && !gateway)
		return text_format("%s%s and %s are on different VLANs.", cabled, a->name, b->name);
	if (*chains.text && (may_be_firewall || probes == PROBES_LOST)) {
		*fix = open_firewall(snap, firewall, &passage);
		return text_format("%sThe firewall can drop %s, at: %s. The fix opens it on these "
				   "two netdevs.",
				   cabled, traffic, chains.text);
	}
	if (gateway)
		return text_format(
			"The way leads through a router. Check both links, and that the gateways "
			"%s and %s pass the traffic on.",
			ip_text(gateway).text,
			ip_text(gateway_to(snap, path->addr[1], path->addr[0])).text);
	if (probes == PROBES_LOST)
		return text_format(
			"The ports do not hear each other, and nothing on this host is in "
			"the way. Check the cable." SEE_CABLING);
	if (!firewall->known && (may_be_firewall || !*cabled)) {
		*fix = fix_sudo("fi_loopnic doctor --ports %s",
				ports_text(path->port[0], path->port[1]).text);
		return text_format(
			"%sA firewall may drop %s. As root, doctor can read its rules%s.", cabled,
			traffic, *cabled ? "" : ", and probe the cabling past it");
	}
	if (is_soft)
		return text_format(
			"%sNo chain of nftables is in the way. iptables-legacy and IPsec "
			"were not checked.",
			cabled);
	return text_format("%sThe card's own traffic does not pass the host's firewall.", cabled);
}

enum effect check_new_firewall(const struct snapshot *snap, const struct path *path,
			       const struct firewall *firewall, struct findings *findings)
{
	struct passage passage = passage_of(path, PROBES_UNKNOWN);
	struct text chains = chains_in_the_way(snap, firewall, &passage);

	if (!*chains.text)
		return EFFECT_FINE;
	return add_finding(findings, FINDING_TRAFFIC_FILTER,
			   open_firewall(snap, firewall, &passage),
			   "Since the start: the rules of nftables were changed. They can drop %s, "
			   "at: %s.",
			   what_firewalls_see(path->port[0]), chains.text);
}

enum effect explain_no_answer(const struct snapshot *snap, const struct path *path,
			      enum probe_result probes, const struct firewall *firewall,
			      const char *failure, struct findings *findings)
{
	enum effect effect = EFFECT_FINE;
	struct passage passage;
	struct text cause;
	struct fix *fix = NULL;

	/* None of this traffic passes the host's network stack. */
	if (!path->addr[0] || path->port[0]->transport == TRANSPORT_INFINIBAND)
		return add_finding(findings, FINDING_NO_ANSWER, NULL,
				   "A connection from %s to %s did not work: %s. %s",
				   path->port[1]->name, path->port[0]->name, failure,
				   probes == PROBES_ARRIVED
					   ? "Small probes pass between the ports."
					   : "Check that these two ports are cabled "
					     "together." SEE_CABLING);
	passage = passage_of(path, probes);
	for (int i = 0; i < 2; i++)
		effect = effect_worse(effect, check_traffic_filters(snap, path->addr[i]->link,
								    EFFECT_FAILS, findings));
	/* Such a filter may be harmless, so a firewall that could do it is named as well. */
	if (effect && !*chains_in_the_way(snap, firewall, &passage).text)
		return effect;

	cause = describe_cause(snap, path, probes, firewall, &fix);
	return add_finding(findings, FINDING_NO_ANSWER, fix,
			   "A connection from %s on %s to %s on %s did not work: %s. %s",
			   ip_text(&path->addr[1]->ip).text, port_text(snap, path->port[1]).text,
			   ip_text(&path->addr[0]->ip).text, port_text(snap, path->port[0]).text,
			   failure, cause.text);
}

static bool takes_part(const struct snapshot *snap, const char *group, const struct port *port)
{
	return group ? group_place(snap, group, port) >= 0 : !port_is_uplink(snap, port);
}

static enum effect explain_port(const struct snapshot *snap, const struct port *port,
				struct findings *findings)
{
	const struct port *alone[2] = { port };
	const int link[2] = { port->link };
	enum effect effect;

	if (port_bond(snap, port))
		return report_bond(snap, port, EFFECT_REFUSES, findings);
	effect = check_port(snap, port, findings);
	if (!effect)
		effect = check_interception(snap, alone, link, FAMILY_LINK_LOCAL, findings);
	return effect ? effect : check_traffic_filters(snap, port->link, EFFECT_FAILS, findings);
}

enum effect explain_unpaired(const struct snapshot *snap, const char *group,
			     struct findings *findings)
{
	const struct port *first = NULL, *second = NULL;
	enum effect effect = EFFECT_FINE;
	bool distinct = false;

	list_foreach(port, snap->ports) {
		if (!takes_part(snap, group, port))
			continue;
		effect = effect_worse(effect, explain_port(snap, port, findings));
		distinct |= first && !same_physical_port(snap, first, port);
		if (!first)
			first = port;
		else if (!second)
			second = port;
	}
	return effect || distinct || !second ? effect
					     : check_distinct(snap, first, second, findings);
}
