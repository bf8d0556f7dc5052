/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Faults of ports, whatever addresses they have. */
#include "decide/loop.h"

#include <errno.h>
#include <string.h>

#include "decide/checks.h"

#define NO_LINK "%s has no link. Plug in the cable, and bring up the port at its other end."

enum effect report_unreadable(int error, struct findings *findings)
{
	if (error == -E2BIG)
		return add_finding(findings, FINDING_UNREADABLE_HOST, NULL,
				   "This host has more than %d RDMA ports, which is the limit.",
				   MAX_PORTS);
	return add_finding(findings, FINDING_UNREADABLE_HOST, NULL,
			   "The ports and routes cannot be read through netlink: %s.",
			   strerror(-error));
}

static enum effect report_no_roce(const struct port *port, struct findings *findings)
{
	struct text device = text_format(
		"%s/%s", strstr(port->bus_device, ".sf.") ? "auxiliary" : "pci", port->bus_device);

	if (port->switchdev)
		return add_finding(
			findings, FINDING_NO_ROCE,
			fix_sudo("devlink dev eswitch set %s mode legacy", device.text),
			"%s is in switchdev mode, where its own ports do no RoCE. Leaving that "
			"mode ends what the card's switch offloads.",
			port->device);
	return add_finding(findings, FINDING_NO_ROCE,
			   fix_then(fix_sudo("devlink dev param set %s name enable_roce value "
					     "true cmode driverinit",
					     device.text),
				    fix_sudo("devlink dev reload %s", device.text)),
			   "RoCE is switched off on %s, which is plain Ethernet for now.",
			   port->device);
}

static enum effect check_infiniband(const struct snapshot *snap, const struct port *port,
				    struct findings *findings)
{
	if (port->state == STATE_ACTIVE)
		return EFFECT_FINE;
	if (port->state == STATE_DOWN)
		return add_finding(findings, FINDING_PORT_DOWN, NULL, NO_LINK,
				   port_text(snap, port).text);
	/* Left to itself, opensm takes the host's first port. */
	return add_finding(
		findings, FINDING_NO_SUBNET_MANAGER,
		fix_then(fix_opensm(&snap->host),
			 fix_sudo("opensm --daemon --guid %s", *port->guid ? port->guid : NULL)),
		"%s has a link, but no subnet manager has activated it. One must "
		"run on one of the two cabled ports.",
		port_text(snap, port).text);
}

enum effect check_ipoib(const struct snapshot *snap, const struct port *port, enum effect effect,
			struct findings *findings)
{
	const struct link *link = link_by_index(snap, port->link);

	if (port->transport != TRANSPORT_INFINIBAND || (link->up && link->carrier))
		return EFFECT_FINE;
	if (!link->index && check_namespace(snap, port, NULL))
		return check_namespace(snap, port, findings);
	return add_finding_as(
		findings, effect, link->index ? FINDING_PORT_DOWN : FINDING_NO_ADDRESS,
		link->index ? fix_sudo("ip link set %s up", link->name)
			    : fix_sudo("modprobe ib_ipoib"),
		"%s has no IPoIB netdev%s. The provider and programs that use rdma_cm need "
		"one. fi_loopnic test and programs on plain verbs do not.",
		port->name, link->index ? " that is up" : "");
}

enum effect check_loop_ipoib(const struct snapshot *snap, const struct port *a,
			     const struct port *b, enum effect effect, struct findings *findings)
{
	enum effect first = check_ipoib(snap, a, effect, findings);

	return effect_worse(first, check_ipoib(snap, b, effect, findings));
}

bool needs_no_address(const struct snapshot *snap, const struct port *port)
{
	list_foreach(gid, snap->gids)
		if (!gid->index && !gid->roce_v2 && !strcmp(gid->port, port->name))
			return true;
	return port->transport == TRANSPORT_INFINIBAND;
}

static enum effect check_state(const struct snapshot *snap, const struct port *port,
			       struct findings *findings)
{
	const struct link *link = link_by_index(snap, port->link);
	enum effect effect;

	if (port->raw_ethernet)
		return report_no_roce(port, findings);
	if (port->transport == TRANSPORT_INFINIBAND)
		return check_infiniband(snap, port, findings);
	effect = check_namespace(snap, port, findings);
	if (effect)
		return effect;
	if (!link->up)
		return add_finding(findings, FINDING_PORT_DOWN,
				   fix_sudo("ip link set %s up", link->name), "%s is switched off.",
				   port_text(snap, port).text);
	/* Soft devices can go on showing an active port on a netdev that has lost its carrier. */
	if (port->state != STATE_ACTIVE || !link->carrier)
		return add_finding(findings, FINDING_PORT_DOWN, NULL, NO_LINK,
				   port_text(snap, port).text);
	return EFFECT_FINE;
}

enum effect check_port(const struct snapshot *snap, const struct port *port,
		       struct findings *findings)
{
	enum effect effect = check_state(snap, port, findings);

	return effect_worse(effect, check_cut_off(snap, port, NULL, findings));
}

enum effect check_distinct(const struct snapshot *snap, const struct port *a, const struct port *b,
			   struct findings *findings)
{
	const struct link *bond = port_bond(snap, a);

	if (bond && bond == port_bond(snap, b))
		return report_bond(snap, a, EFFECT_REFUSES, findings);
	if (same_physical_port(snap, a, b))
		return add_finding(
			findings, FINDING_SAME_PHYSICAL_PORT, NULL,
			"%s and %s are one physical port, which turns their traffic round "
			"inside the host. Choose ports at the two ends of a cable." SEE_CABLING,
			port_text(snap, a).text, port_text(snap, b).text);
	return EFFECT_FINE;
}

/* A soft device can be made anew as the other's kind. */
static struct fix *fix_transport(const struct snapshot *snap, const struct port *a,
				 const struct port *b)
{
	const struct port *soft = driver_of(b)->module ? b : a, *other = soft == b ? a : b;
	const struct driver *wanted = soft_driver_for(other->transport);

	if (!driver_of(soft)->module || !wanted)
		return NULL;
	return fix_then(fix_sudo("rdma link delete %s", soft->device),
			fix_up(netdevs_text(snap, a, b).text, wanted));
}

enum effect check_ports(const struct snapshot *snap, const struct port *a, const struct port *b,
			struct findings *findings)
{
	enum effect effect;

	/* In one order from both sides, so that one fault has one wording. */
	if (a > b) {
		const struct port *later = a;

		a = b;
		b = later;
	}
	effect = check_distinct(snap, a, b, findings);
	if (effect)
		return effect;

	effect = check_state(snap, a, findings);
	effect = effect_worse(effect, check_state(snap, b, findings));
	effect = effect_worse(effect, check_cut_off(snap, a, b, findings));
	if (a->transport == b->transport || a->raw_ethernet || b->raw_ethernet)
		return effect;
	return effect_worse(
		effect,
		add_finding(findings, FINDING_MIXED_TRANSPORT, fix_transport(snap, a, b),
			    "%s speaks %s and %s speaks %s. Both ports need the same.", a->name,
			    transport_name(a->transport), b->name, transport_name(b->transport)));
}
