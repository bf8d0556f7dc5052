/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "decide/checks.h"

#include <string.h>

#include "decide/loop.h"

struct interception {
	const struct link *link, *by;
	const struct port *port; /* set if the addresses above .by are to move down to .link */
};

static const struct link *master_of(const struct snapshot *snap, const struct link *link)
{
	const struct link *master = link_by_index(snap, link->master);

	return master->index ? master : NULL;
}

static const struct link *interceptor(const struct snapshot *snap, const struct port *port,
				      int index, enum ip_family family)
{
	const struct link *link = link_by_index(snap, index), *master = master_of(snap, link);
	const struct link *own_master = master_of(snap, link_by_index(snap, port->link));
	const struct driver *driver = driver_of(port);
	/* iWARP's sockets are tied to a netdev, and so to its VRF, by a link-local scope only. */
	bool works_in_vrf = !driver->uses_host_udp &&
			    (port->transport != TRANSPORT_IWARP || family == FAMILY_LINK_LOCAL);

	if (master && !(link_is(master, "vrf") && works_in_vrf))
		return master;
	list_foreach(upper, snap->links)
		if (upper->passthrough && upper->parent == index)
			return upper;

	if (!driver->own_netdev_only)
		return NULL;
	if (link_root(snap, index) != link_root(snap, port->link))
		return own_master && !link_is(own_master, "vrf") ? own_master
								 : link_root(snap, index);
	return index == port->link || link_is(link, "vlan") ? NULL : link;
}

const struct link *find_interceptor(const struct snapshot *snap, const struct port *port, int link)
{
	return interceptor(snap, port, link, FAMILY_LINK_LOCAL);
}

static enum finding_id id_of(const struct link *by)
{
	if (by->parent)
		return FINDING_MACVLAN;
	if (link_is_bond(by))
		return FINDING_BOND;
	return link_is(by, "vrf") ? FINDING_VRF : FINDING_BRIDGE;
}

static bool has_own_device(const struct snapshot *snap, const struct link *link)
{
	const struct port *port = port_of_link(snap, link->index);

	return port && port->link == link->index;
}

/* The steps that free netdevs, and those that then make their devices anew. */
struct release {
	struct fix *netdevs, *devices;
};

/* Without its address, the loop would only have another fault once the netdev is free. */
static struct fix *move_addresses(const struct snapshot *snap, const struct interception *found)
{
	struct fix *fix = NULL;

	list_foreach(addr, snap->addrs) {
		const struct link *upper = link_by_index(snap, addr->link);
		struct text text = text_format("%s/%d", ip_text(&addr->ip).text, addr->prefix);

		if (!found->port || upper == found->link || link_is(found->by, "vrf") ||
		    ip_family(&addr->ip) == FAMILY_LINK_LOCAL ||
		    port_of_link(snap, addr->link) != found->port ||
		    (upper != found->by &&
		     find_interceptor(snap, found->port, addr->link) != found->by))
			continue;
		if (!found->by->parent)
			fix = fix_then(fix,
				       fix_sudo("ip addr del %s dev %s", text.text, upper->name));
		fix = fix_then(fix,
			       fix_sudo("ip addr add %s dev %s", text.text, found->link->name));
	}
	return fix;
}

static void add_release(const struct snapshot *snap, struct release *release,
			const struct interception *found)
{
	const struct port *port = port_of_link(snap, found->link->index);
	struct fix *step;

	if (found->by->parent)
		step = fix_sudo("ip link delete %s", found->by->name);
	else if (link_is(found->by, "openvswitch"))
		step = fix_sudo("ovs-vsctl del-port %s", found->link->name);
	else
		step = fix_sudo("ip link set %s nomaster", found->link->name);
	release->netdevs = fix_then(release->netdevs, fix_then(step, move_addresses(snap, found)));

	/* A netdev goes down when it leaves a bond or a VRF. */
	if ((id_of(found->by) == FINDING_BOND || id_of(found->by) == FINDING_VRF) &&
	    has_own_device(snap, found->link) && driver_of(port)->dies_on_flap)
		release->devices = fix_then(release->devices, fix_renew(snap, port));
}

static struct fix *fix_of(const struct release *release, struct fix *then)
{
	return fix_then(release->netdevs, fix_then(release->devices, then));
}

/* The user may be logged in over the route that the fix would cut. */
static const char *caution(const struct snapshot *snap, const struct link *link)
{
	const struct port as_port = { .link = link->index };

	return port_is_uplink(snap, &as_port)
		       ? " Take care: a default route goes that way, and the fix cuts it."
		       : "";
}

static void report_members(const struct snapshot *snap, const struct link *bond, struct fix *fix,
			   enum effect effect, struct findings *findings)
{
	struct text members = { "" }, mode = { "" };

	list_foreach(link, snap->links)
		if (link->master == bond->index)
			text_join(&members, ", ", link->name);
	list_foreach(port, snap->ports) {
		if (port_bond(snap, port) != bond || !*port->lag_port_select)
			continue;
		mode = text_format(" Its port-select mode is %s%s.", port->lag_port_select,
				   strcmp(port->lag_port_select, "queue_affinity") != 0
					   ? ""
					   : ", which has been reported to send wrong source MACs "
					     "under rdma_cm; hash has been reported to cure that");
	}
	findings_append(findings, effect, FINDING_BOND, fix,
			"The members of %s (%s) share its addresses, and the bond decides "
			"which of them sends, so they cannot be a loop's two sides.%s%s",
			bond->name, members.text, mode.text, caution(snap, bond));
}

static struct text describe(const struct interception *found)
{
	if (found->by->parent)
		return text_format("%s lies under the %s %s", found->link->name, found->by->kind,
				   found->by->name);
	return text_format("%s is a member of the %s %s", found->link->name,
			   link_is(found->by, "vrf") ? "VRF" : found->by->kind, found->by->name);
}

static bool are_in_one_bond(const struct interception found[2])
{
	return found[0].by && found[0].by == found[1].by && link_is_bond(found[0].by);
}

/* One finding for both netdevs, since the loop needs both. Its fix ends with @then. */
static void report(const struct snapshot *snap, const struct interception found[2],
		   struct fix *then, enum effect effect, struct findings *findings)
{
	enum finding_id id = FINDING_BRIDGE;
	struct text causes = { "" };
	struct release release = { 0 };
	const char *warning = "";

	for (int i = 0; i < 2; i++) {
		if (!found[i].by)
			continue;
		if (!*causes.text)
			id = id_of(found[i].by);
		if (!*warning)
			warning = caution(snap, found[i].by->parent ? found[i].by : found[i].link);
		add_release(snap, &release, &found[i]);
		text_join(&causes, ", and ", describe(&found[i]).text);
	}
	if (are_in_one_bond(found))
		report_members(snap, found[0].by, fix_of(&release, then), effect, findings);
	else
		findings_append(
			findings, effect, id, fix_of(&release, then), "%s. %s%s", causes.text,
			id == FINDING_VRF ? "In a VRF, rxe receives nothing, and iWARP works by "
					    "link-local addresses only."
					  : "That takes the frames as they arrive, so the loop's "
					    "traffic does not reach the RDMA device.",
			warning);
}

/* It names netdevs, since a failed `up` deletes the soft devices that it has made. */
static struct fix *then_up(const struct snapshot *snap, const struct port *a, const struct port *b)
{
	if (!b)
		return NULL;
	return fix_up(netdevs_text(snap, a < b ? a : b, a < b ? b : a).text, NULL);
}

static const struct link *netdev_under(const struct snapshot *snap, const struct link *upper,
				       const struct port *port)
{
	list_foreach(link, snap->links)
		if (link->master == upper->index && port_carries(snap, port, link->index))
			return link;
	return link_by_index(snap, upper->parent ? upper->parent : port->link);
}

const struct link *freed_link(const struct snapshot *snap, const struct port *port, int link)
{
	const struct link *by = find_interceptor(snap, port, link);

	return by ? netdev_under(snap, by, port) : link_by_index(snap, link);
}

/* The effect is @least on a card, which may still get the frames. A soft device is refused. */
static enum effect check_netdevs(const struct snapshot *snap, enum effect least,
				 const struct port *const port[2], const int link[2],
				 enum ip_family family, struct findings *findings)
{
	/* In one order from both sides, so that one fault has one wording. */
	int first = port[1] && port[1] < port[0];
	struct interception found[2] = { 0 };
	enum effect effect = EFFECT_FINE;

	for (int i = 0; i < 2; i++) {
		struct interception *slot = &found[i ^ first];

		slot->by = port[i] && link[i] ? interceptor(snap, port[i], link[i], family) : NULL;
		if (!slot->by)
			continue;
		slot->link = netdev_under(snap, slot->by, port[i]);
		slot->port = port[i];
		effect = effect_worse(effect, !driver_of(port[i])->offloaded ||
							      id_of(slot->by) == FINDING_VRF
						      ? EFFECT_REFUSES
						      : least);
	}
	if (found[0].by == found[1].by)
		found[0].port = found[1].port = NULL;
	if (are_in_one_bond(found))
		effect = EFFECT_REFUSES;
	if (effect && findings)
		report(snap, found, then_up(snap, port[0], port[1]), effect, findings);
	return effect;
}

enum effect check_interception(const struct snapshot *snap, const struct port *const port[2],
			       const int link[2], enum ip_family family, struct findings *findings)
{
	return check_netdevs(snap, EFFECT_FAILS, port, link, family, findings);
}

/* An address on a VLAN gets past the parent's master, and a card can use the master's own. */
static bool is_cut_off(const struct snapshot *snap, const struct port *port)
{
	if (!port || !port->link || !find_interceptor(snap, port, port->link))
		return false;
	list_foreach(addr, snap->addrs)
		if (port_of_link(snap, addr->link) == port &&
		    !find_interceptor(snap, port, addr->link))
			return false;
	return true;
}

enum effect check_cut_off(const struct snapshot *snap, const struct port *a, const struct port *b,
			  struct findings *findings)
{
	const struct port *port[2] = { a, b };
	int link[2];

	if (!b && snap->ports.count == 2 && snap->ports.items[a == snap->ports.items].link)
		port[1] = &snap->ports.items[a == snap->ports.items];
	for (int i = 0; i < 2; i++)
		link[i] = port[i] && is_cut_off(snap, port[i]) ? port[i]->link : 0;
	if (!b && !link[0])
		return EFFECT_FINE;
	return check_netdevs(snap, EFFECT_REFUSES, port, link, FAMILY_LINK_LOCAL, findings);
}

/* What gives the members of @master devices of their own once they have left it. */
static struct fix *then_devices(const struct snapshot *snap, const struct link *master,
				const char *ports, const struct driver *soft)
{
	const struct port *shared = port_of_link(snap, master->index);

	if (!soft)
		soft = shared ? driver_of(shared) : default_soft_driver(snap);
	if (soft->module)
		return fix_up(ports, soft);
	/* The card takes its bond's device apart in the background. */
	return fix_then(fix_run("sleep 5"), fix_up(ports, NULL));
}

static bool needs_release(const struct snapshot *snap, const struct link *link,
			  const struct driver *soft)
{
	const struct link *master = master_of(snap, link);

	return master && !has_own_device(snap, link) &&
	       (!link_is(master, "vrf") ||
		(soft ? soft : default_soft_driver(snap))->uses_host_udp);
}

static enum effect check_named_members(const struct snapshot *snap, const struct loop_names *names,
				       const struct driver *soft, struct findings *findings)
{
	struct interception found[2] = { 0 };
	const struct link *master = NULL;

	for (int i = 0; i < 2; i++) {
		found[i].link = link_named(snap, names->name[i]);
		found[i].by = master_of(snap, found[i].link);
		if (found[i].by && needs_release(snap, found[i].link, soft))
			master = found[i].by;
	}
	if (master && findings)
		report(snap, found, then_devices(snap, master, names_text(names).text, soft),
		       EFFECT_REFUSES, findings);
	return master ? EFFECT_REFUSES : EFFECT_FINE;
}

enum effect check_members(const struct snapshot *snap, const struct loop_names *names,
			  const struct driver *soft, struct findings *findings)
{
	struct interception found[2] = { 0 };
	size_t count = 0;

	if (names)
		return check_named_members(snap, names, soft, findings);
	list_foreach(link, snap->links)
		if (count < 2 && !*link->kind && needs_release(snap, link, soft) &&
		    !*caution(snap, link))
			found[count++] = (struct interception){ link, master_of(snap, link) };
	if (found[0].by && findings)
		report(snap, found, then_devices(snap, found[0].by, NULL, soft), EFFECT_REFUSES,
		       findings);
	return count ? EFFECT_REFUSES : EFFECT_FINE;
}

enum effect report_bond(const struct snapshot *snap, const struct port *port, enum effect effect,
			struct findings *findings)
{
	const struct link *bond = port_bond(snap, port);
	struct release release = { 0 };
	bool lacks_device = false;
	struct fix *then;

	if (!findings)
		return effect;
	list_foreach(link, snap->links) {
		if (link->master != bond->index)
			continue;
		add_release(snap, &release, &(struct interception){ link, bond });
		lacks_device |= !has_own_device(snap, link);
	}
	then = lacks_device ? then_devices(snap, bond, NULL, NULL) : fix_up(NULL, NULL);
	report_members(snap, bond, fix_of(&release, then), effect, findings);
	return effect;
}
