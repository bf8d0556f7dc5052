/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "decide/checks.h"

#include <string.h>

#include "decide/loop.h"

struct interception {
	const struct rig_link *link, *by;
	const struct rig_port *port; /* set if the addresses above .by are to move down to .link */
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
	const struct rig_driver *driver = rig_driver_of(port);
	/* iWARP's sockets are tied to a netdev, and so to its VRF, by a link-local scope only. */
	bool works_in_vrf = !driver->uses_host_udp &&
			    (port->transport != RIG_IWARP || family == RIG_LINK_LOCAL);

	if (master && !(rig_link_is(master, "vrf") && works_in_vrf))
		return master;
	rig_foreach(upper, rig->links)
		if (upper->passthrough && upper->parent == index)
			return upper;

	if (!driver->own_netdev_only)
		return NULL;
	if (rig_link_root(rig, index) != rig_link_root(rig, port->link))
		return own_master && !rig_link_is(own_master, "vrf") ? own_master
								     : rig_link_root(rig, index);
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

/* The steps that free netdevs, and those that then make their devices anew. */
struct release {
	struct rig_fix *netdevs, *devices;
};

/* Without its address, the loop would only have another fault once the netdev is free. */
static struct rig_fix *move_addresses(const struct rig *rig, const struct interception *found)
{
	struct rig_fix *fix = NULL;

	rig_foreach(addr, rig->addrs) {
		const struct rig_link *upper = rig_link(rig, addr->link);
		struct rig_text text =
			rig_format("%s/%d", rig_ip_text(&addr->ip).text, addr->prefix);

		if (!found->port || upper == found->link || rig_link_is(found->by, "vrf") ||
		    rig_ip_family(&addr->ip) == RIG_LINK_LOCAL ||
		    rig_port_of_link(rig, addr->link) != found->port ||
		    (upper != found->by &&
		     rig_interceptor(rig, found->port, addr->link) != found->by))
			continue;
		if (!found->by->parent)
			fix = rig_fix_then(
				fix, rig_fix_sudo("ip addr del %s dev %s", text.text, upper->name));
		fix = rig_fix_then(
			fix, rig_fix_sudo("ip addr add %s dev %s", text.text, found->link->name));
	}
	return fix;
}

static void add_release(const struct rig *rig, struct release *release,
			const struct interception *found)
{
	const struct rig_port *port = rig_port_of_link(rig, found->link->index);
	struct rig_fix *step;

	if (found->by->parent)
		step = rig_fix_sudo("ip link delete %s", found->by->name);
	else if (rig_link_is(found->by, "openvswitch"))
		step = rig_fix_sudo("ovs-vsctl del-port %s", found->link->name);
	else
		step = rig_fix_sudo("ip link set %s nomaster", found->link->name);
	release->netdevs =
		rig_fix_then(release->netdevs, rig_fix_then(step, move_addresses(rig, found)));

	/* A netdev goes down when it leaves a bond or a VRF. */
	if ((id_of(found->by) == RIG_BOND || id_of(found->by) == RIG_VRF) &&
	    has_own_device(rig, found->link) && rig_driver_of(port)->dies_on_flap)
		release->devices = rig_fix_then(release->devices, rig_fix_renew(rig, port));
}

static struct rig_fix *fix_of(const struct release *release, struct rig_fix *then)
{
	return rig_fix_then(release->netdevs, rig_fix_then(release->devices, then));
}

/* The user may be logged in over the route that the fix would cut. */
static const char *caution(const struct rig *rig, const struct rig_link *link)
{
	const struct rig_port as_port = { .link = link->index };

	return rig_port_is_uplink(rig, &as_port)
		       ? " Take care: a default route goes that way, and the fix cuts it."
		       : "";
}

static void report_members(const struct rig *rig, const struct rig_link *bond, struct rig_fix *fix,
			   enum rig_effect effect, struct rig_findings *findings)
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
	rig_add_finding(findings, effect, RIG_BOND, fix,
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

static bool are_in_one_bond(const struct interception found[2])
{
	return found[0].by && found[0].by == found[1].by && rig_link_is_bond(found[0].by);
}

/* One finding for both netdevs, since the loop needs both. Its fix ends with @then. */
static void report(const struct rig *rig, const struct interception found[2], struct rig_fix *then,
		   enum rig_effect effect, struct rig_findings *findings)
{
	enum rig_finding_id id = RIG_BRIDGE;
	struct rig_text causes = { "" };
	struct release release = { 0 };
	const char *warning = "";

	for (int i = 0; i < 2; i++) {
		if (!found[i].by)
			continue;
		if (!*causes.text)
			id = id_of(found[i].by);
		if (!*warning)
			warning = caution(rig, found[i].by->parent ? found[i].by : found[i].link);
		add_release(rig, &release, &found[i]);
		rig_join(&causes, ", and ", describe(&found[i]).text);
	}
	if (are_in_one_bond(found))
		report_members(rig, found[0].by, fix_of(&release, then), effect, findings);
	else
		rig_add_finding(
			findings, effect, id, fix_of(&release, then), "%s. %s%s", causes.text,
			id == RIG_VRF ? "In a VRF, rxe receives nothing, and iWARP works by "
					"link-local addresses only."
				      : "That takes the frames as they arrive, so the loop's "
					"traffic does not reach the RDMA device.",
			warning);
}

/* It names netdevs, since a failed `up` deletes the soft devices that it has made. */
static struct rig_fix *then_up(const struct rig *rig, const struct rig_port *a,
			       const struct rig_port *b)
{
	if (!b)
		return NULL;
	return rig_fix_up(rig_netdevs_text(rig, a < b ? a : b, a < b ? b : a).text, NULL);
}

static const struct rig_link *netdev_under(const struct rig *rig, const struct rig_link *upper,
					   const struct rig_port *port)
{
	rig_foreach(link, rig->links)
		if (link->master == upper->index && rig_port_carries(rig, port, link->index))
			return link;
	return rig_link(rig, upper->parent ? upper->parent : port->link);
}

const struct rig_link *rig_freed_link(const struct rig *rig, const struct rig_port *port, int link)
{
	const struct rig_link *by = rig_interceptor(rig, port, link);

	return by ? netdev_under(rig, by, port) : rig_link(rig, link);
}

/* The effect is @least on a card, which may still get the frames. A soft device is refused. */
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
		slot->link = netdev_under(rig, slot->by, port[i]);
		slot->port = port[i];
		effect = rig_worse(effect,
				   !rig_driver_of(port[i])->offloaded || id_of(slot->by) == RIG_VRF
					   ? RIG_REFUSES
					   : least);
	}
	if (found[0].by == found[1].by)
		found[0].port = found[1].port = NULL;
	if (are_in_one_bond(found))
		effect = RIG_REFUSES;
	if (effect && findings)
		report(rig, found, then_up(rig, port[0], port[1]), effect, findings);
	return effect;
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
static struct rig_fix *then_devices(const struct rig *rig, const struct rig_link *master,
				    const char *ports, const struct rig_driver *soft)
{
	const struct rig_port *shared = rig_port_of_link(rig, master->index);

	if (!soft)
		soft = shared ? rig_driver_of(shared) : rig_default_soft_driver(rig);
	if (soft->module)
		return rig_fix_up(ports, soft);
	/* The card takes its bond's device apart in the background. */
	return rig_fix_then(rig_fix_run("sleep 5"), rig_fix_up(ports, NULL));
}

static bool needs_release(const struct rig *rig, const struct rig_link *link,
			  const struct rig_driver *soft)
{
	const struct rig_link *master = master_of(rig, link);

	return master && !has_own_device(rig, link) &&
	       (!rig_link_is(master, "vrf") ||
		(soft ? soft : rig_default_soft_driver(rig))->uses_host_udp);
}

static enum rig_effect check_named_members(const struct rig *rig,
					   const struct rig_loop_names *names,
					   const struct rig_driver *soft,
					   struct rig_findings *findings)
{
	struct interception found[2] = { 0 };
	const struct rig_link *master = NULL;

	for (int i = 0; i < 2; i++) {
		found[i].link = rig_link_named(rig, names->name[i]);
		found[i].by = master_of(rig, found[i].link);
		if (found[i].by && needs_release(rig, found[i].link, soft))
			master = found[i].by;
	}
	if (master && findings)
		report(rig, found, then_devices(rig, master, rig_names_text(names).text, soft),
		       RIG_REFUSES, findings);
	return master ? RIG_REFUSES : RIG_FINE;
}

enum rig_effect rig_check_members(const struct rig *rig, const struct rig_loop_names *names,
				  const struct rig_driver *soft, struct rig_findings *findings)
{
	struct interception found[2] = { 0 };
	size_t count = 0;

	if (names)
		return check_named_members(rig, names, soft, findings);
	rig_foreach(link, rig->links)
		if (count < 2 && !*link->kind && needs_release(rig, link, soft) &&
		    !*caution(rig, link))
			found[count++] = (struct interception){ link, master_of(rig, link) };
	if (found[0].by && findings)
		report(rig, found, then_devices(rig, found[0].by, NULL, soft), RIG_REFUSES,
		       findings);
	return count ? RIG_REFUSES : RIG_FINE;
}

enum rig_effect rig_report_bond(const struct rig *rig, const struct rig_port *port,
				enum rig_effect effect, struct rig_findings *findings)
{
	const struct rig_link *bond = rig_port_bond(rig, port);
	struct release release = { 0 };
	bool lacks_device = false;
	struct rig_fix *then;

	if (!findings)
		return effect;
	rig_foreach(link, rig->links) {
		if (link->master != bond->index)
			continue;
		add_release(rig, &release, &(struct interception){ link, bond });
		lacks_device |= !has_own_device(rig, link);
	}
	then = lacks_device ? then_devices(rig, bond, NULL, NULL) : rig_fix_up(NULL, NULL);
	report_members(rig, bond, fix_of(&release, then), effect, findings);
	return effect;
}
