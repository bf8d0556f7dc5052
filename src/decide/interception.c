/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "decide/checks.h"

#include <string.h>

#include "decide/loop.h"

/* More would not fit into a fix. */
#define MAX_RELEASED 4

struct interception {
	const struct rig_link *link, *by;
};

static const struct rig_link *master_of(const struct rig *rig, const struct rig_link *link)
{
	const struct rig_link *master = rig_link(rig, link->master);

	return master->index ? master : NULL;
}

static const struct rig_link *interceptor(const struct rig *rig, const struct rig_port *port,
					  int index, enum rig_family family)
{
	const struct rig_link *link = rig_link(rig, index), *master = master_of(rig, link);
	const struct rig_link *own_master = master_of(rig, rig_link(rig, port->link));
	/* iWARP's sockets are tied to a netdev, and so to its VRF, by a link-local scope only. */
	bool works_in_vrf = !rig_port_is_rxe(port) &&
			    (port->transport != RIG_IWARP || family == RIG_LINK_LOCAL);

	if (master && !(rig_link_is(master, "vrf") && works_in_vrf))
		return master;
	rig_foreach(upper, rig->links)
		if (upper->passthrough && upper->parent == index)
			return upper;

	/* rxe drops what reaches it by any netdev but its own, or a VLAN of that. */
	if (!rig_port_is_rxe(port))
		return NULL;
	if (rig_link_root(rig, index) == own_master)
		return own_master;
	return index == port->link || rig_link_is(link, "vlan") ? NULL : link;
}

const struct rig_link *rig_interceptor(const struct rig *rig, const struct rig_port *port, int link)
{
	return interceptor(rig, port, link, RIG_LINK_LOCAL);
}

static enum rig_finding_id id_of(const struct rig_link *by)
{
	if (by->parent)
		return RIG_MACVLAN;
	if (rig_link_is_bond(by))
		return RIG_BOND;
	return rig_link_is(by, "vrf") ? RIG_VRF : RIG_BRIDGE;
}

static bool has_own_device(const struct rig *rig, const struct rig_link *link)
{
	const struct rig_port *port = rig_port_of_link(rig, link->index);

	return port && port->link == link->index;
}

struct release {
	struct rig_text netdevs, devices;
};

static void add_release(const struct rig *rig, struct release *release,
			const struct interception *found)
{
	const struct rig_port *port = rig_port_of_link(rig, found->link->index);
	struct rig_text link = rig_quote(found->link->name), command;

	if (found->by->parent)
		command = rig_format("sudo ip link delete %s", rig_quote(found->by->name).text);
	else if (rig_link_is(found->by, "openvswitch"))
		command = rig_format("sudo ovs-vsctl del-port %s", link.text);
	else
		command = rig_format("sudo ip link set %s nomaster", link.text);
	rig_join(&release->netdevs, " && ", command.text);

	/* Leaving these two takes a netdev down, which rxe does not survive on Linux 6.12. */
	if ((id_of(found->by) == RIG_BOND || id_of(found->by) == RIG_VRF) &&
	    has_own_device(rig, found->link) && rig_port_is_rxe(port))
		rig_join(&release->devices, " && ", rig_fix_renew(rig, port).text);
}

/* Where the devices' part does not fit, `up` asks for it if it turns out to be needed. */
static struct rig_text fix_of(const struct release *release, const char *then)
{
	struct rig_text fix = release->netdevs;
	size_t length = strlen(fix.text) + strlen(release->devices.text) + strlen(then);

	if (*release->devices.text &&
	    length + sizeof(" &&  &&  --soft rxe --steer") < sizeof(fix.text))
		rig_join(&fix, " && ", release->devices.text);
	if (*then)
		rig_join(&fix, " && ", then);
	return fix;
}

/* Whoever pastes the fix may be logged in by that route. */
static const char *caution(const struct rig *rig, const struct rig_link *link)
{
	const struct rig_port as_port = { .link = link->index };

	return rig_port_is_uplink(rig, &as_port)
		       ? " Take care: a default route goes that way, and the fix cuts it."
		       : "";
}

static enum rig_effect report_members(const struct rig *rig, const struct rig_link *bond,
				      const char *fix, enum rig_effect effect,
				      struct rig_findings *findings)
{
	struct rig_text members = { "" }, mode = { "" };

	rig_foreach(link, rig->links)
		if (link->master == bond->index)
			rig_join(&members, ", ", link->name);
	rig_foreach(port, rig->ports) {
		if (rig_port_bond(rig, port) != bond || !*port->lag_port_select)
			continue;
		mode = rig_format(" Its port-select mode is %s%s.", port->lag_port_select,
				  strcmp(port->lag_port_select, "queue_affinity") != 0
					  ? ""
					  : ", which has been reported to send wrong source MACs "
					    "under rdma_cm; hash has been reported to cure that");
	}
	return rig_report_as(findings, effect, RIG_BOND, fix,
			     "The members of %s (%s) share its addresses, and the bond decides "
			     "which of them sends, so they cannot be a loop's two sides.%s%s",
			     bond->name, members.text, mode.text, caution(rig, bond));
}

static struct rig_text describe(const struct interception *found)
{
	if (found->by->parent)
		return rig_format("%s lies under the %s %s", found->link->name, found->by->kind,
				  found->by->name);
	return rig_format("%s is a member of the %s %s", found->link->name,
			  rig_link_is(found->by, "vrf") ? "VRF" : found->by->kind, found->by->name);
}

/* One finding, since the loop needs both netdevs back. @then follows their release. */
static enum rig_effect report(const struct rig *rig, const struct interception found[2],
			      const char *then, enum rig_effect effect,
			      struct rig_findings *findings)
{
	const struct interception *first = found[0].by ? &found[0] : &found[1];
	struct rig_text causes = { "" }, fix;
	struct release release = { 0 };
	const char *warning = "";

	if (!first->by)
		return RIG_FINE;
	for (int i = 0; i < 2; i++) {
		if (!found[i].by)
			continue;
		add_release(rig, &release, &found[i]);
		rig_join(&causes, ", and ", describe(&found[i]).text);
		warning = *warning
				  ? warning
				  : caution(rig, found[i].by->parent ? found[i].by : found[i].link);
	}
	fix = fix_of(&release, then);

	if (found[0].by == found[1].by && rig_link_is_bond(first->by))
		return report_members(rig, first->by, fix.text, RIG_REFUSES, findings);
	return rig_report_as(findings, effect, id_of(first->by), fix.text, "%s. %s%s", causes.text,
			     id_of(first->by) == RIG_VRF
				     ? "In a VRF, rxe receives nothing, and iWARP works by "
				       "link-local addresses only."
				     : "That takes the frames as they arrive, so the loop's "
				       "traffic does not reach the RDMA device.",
			     warning);
}

/* By netdevs, whose names outlast the soft devices that a failed `up` takes away again. */
static struct rig_text then_up(const struct rig *rig, const struct rig_port *a,
			       const struct rig_port *b)
{
	if (!b)
		return (struct rig_text){ "" };
	return rig_format("sudo fi_loopnic up --ports %s",
			  rig_quote(rig_format("%s,%s", rig_link(rig, (a < b ? a : b)->link)->name,
					       rig_link(rig, (a < b ? b : a)->link)->name)
					    .text)
				  .text);
}

/* On a card the effect is @least, since it may know better; elsewhere there is nothing to try. */
static enum rig_effect check_netdevs(const struct rig *rig, enum rig_effect least,
				     const struct rig_port *const port[2], const int link[2],
				     enum rig_family family, struct rig_findings *findings)
{
	/* In one order from both sides, so that one fault has one wording. */
	int first = port[1] && port[1] < port[0];
	struct interception found[2] = { 0 };
	enum rig_effect effect = RIG_FINE;

	for (int i = 0; i < 2; i++) {
		struct interception *slot = &found[i ^ first];

		slot->by = port[i] && link[i] ? interceptor(rig, port[i], link[i], family) : NULL;
		if (!slot->by)
			continue;
		slot->link = rig_link(rig, slot->by->parent ? slot->by->parent : link[i]);
		if (!slot->by->parent && slot->link->master != slot->by->index)
			slot->link = rig_link(rig, port[i]->link);
		effect = rig_worse(effect, rig_port_is_soft(port[i]) || id_of(slot->by) == RIG_VRF
						   ? RIG_REFUSES
						   : least);
	}
	return effect ? report(rig, found, then_up(rig, port[0], port[1]).text, effect, findings)
		      : RIG_FINE;
}

enum rig_effect rig_check_interception(const struct rig *rig, const struct rig_port *const port[2],
				       const int link[2], enum rig_family family,
				       struct rig_findings *findings)
{
	return check_netdevs(rig, RIG_FAILS, port, link, family, findings);
}

/* An address on a VLAN gets past the parent's master, and a card can use the master's own. */
static bool is_cut_off(const struct rig *rig, const struct rig_port *port)
{
	if (!port || !port->link || !rig_interceptor(rig, port, port->link))
		return false;
	rig_foreach(addr, rig->addrs)
		if (rig_port_of_link(rig, addr->link) == port &&
		    !rig_interceptor(rig, port, addr->link))
			return false;
	return true;
}

enum rig_effect rig_check_cut_off(const struct rig *rig, const struct rig_port *a,
				  const struct rig_port *b, struct rig_findings *findings)
{
	const struct rig_port *port[2] = { a, b };
	int link[2];

	if (!b && rig->ports.count == 2 && rig->ports.items[a == rig->ports.items].link)
		port[1] = &rig->ports.items[a == rig->ports.items];
	for (int i = 0; i < 2; i++)
		link[i] = port[i] && is_cut_off(rig, port[i]) ? port[i]->link : 0;
	if (!b && !link[0])
		return RIG_FINE;
	return check_netdevs(rig, RIG_REFUSES, port, link, RIG_LINK_LOCAL, findings);
}

/* What gives the members of @master devices of their own once they have left it. */
static struct rig_text then_devices(const struct rig *rig, const struct rig_link *master,
				    const char *soft)
{
	const struct rig_port *shared = rig_port_of_link(rig, master->index);

	/* The card takes its bond's device apart in the background. */
	if (!soft && shared && !rig_port_is_soft(shared))
		return rig_format("sleep 5 && sudo fi_loopnic up");
	if (!soft)
		soft = shared ? shared->driver : rig_soft_kind(rig);
	return rig_format("sudo fi_loopnic up --soft %s", soft);
}

static bool needs_release(const struct rig *rig, const struct rig_link *link, const char *soft)
{
	const struct rig_link *master = master_of(rig, link);

	return master && !has_own_device(rig, link) &&
	       (!rig_link_is(master, "vrf") || !strcmp(soft ? soft : rig_soft_kind(rig), "rxe"));
}

static enum rig_effect check_named_members(const struct rig *rig,
					   const struct rig_loop_names *names, const char *soft,
					   struct rig_findings *findings)
{
	struct interception found[2] = { 0 };
	struct rig_text then = { "" };

	for (int i = 0; i < 2; i++) {
		found[i].link = rig_link_named(rig, names->name[i]);
		found[i].by = master_of(rig, found[i].link);
		if (found[i].by && needs_release(rig, found[i].link, soft))
			then = then_devices(rig, found[i].by, soft);
	}
	if (!*then.text)
		return RIG_FINE;
	rig_join(&then, " --ports ", rig_names_argument(names).text);
	return report(rig, found, then.text, RIG_REFUSES, findings);
}

enum rig_effect rig_check_members(const struct rig *rig, const struct rig_loop_names *names,
				  const char *soft, struct rig_findings *findings)
{
	struct interception found[2] = { 0 };
	size_t count = 0;

	if (names)
		return check_named_members(rig, names, soft, findings);
	rig_foreach(link, rig->links)
		if (count < 2 && !*link->kind && needs_release(rig, link, soft) &&
		    !*caution(rig, link))
			found[count++] = (struct interception){ link, master_of(rig, link) };
	if (!count || !found[0].by)
		return RIG_FINE;
	return report(rig, found, then_devices(rig, found[0].by, soft).text, RIG_REFUSES, findings);
}

enum rig_effect rig_report_bond(const struct rig *rig, const struct rig_port *port,
				enum rig_effect effect, struct rig_findings *findings)
{
	const struct rig_link *bond = rig_port_bond(rig, port);
	struct rig_text then = { "sudo fi_loopnic up" };
	struct release release = { 0 };
	int released = 0;

	rig_foreach(link, rig->links) {
		if (link->master != bond->index || released++ >= MAX_RELEASED)
			continue;
		add_release(rig, &release, &(struct interception){ link, bond });
		if (!has_own_device(rig, link))
			then = then_devices(rig, bond, NULL);
	}
	return report_members(rig, bond, fix_of(&release, then.text).text, effect, findings);
}
