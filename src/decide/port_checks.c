/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Faults of ports, whatever addresses they have. */
#include "decide/loop.h"

#include <errno.h>
#include <string.h>

#include "decide/checks.h"

#define NO_LINK "%s has no link. Plug in the cable, and bring up the port at its other end."

enum rig_effect rig_report_unreadable(int error, struct rig_findings *findings)
{
	if (error == -E2BIG)
		return rig_report(findings, RIG_UNREADABLE_RIG, NULL,
				  "This host has more than %d RDMA ports, which is the limit.",
				  RIG_MAX_PORTS);
	return rig_report(findings, RIG_UNREADABLE_RIG, NULL,
			  "The ports and routes cannot be read through netlink: %s.",
			  strerror(-error));
}

static enum rig_effect report_no_roce(const struct rig_port *port, struct rig_findings *findings)
{
	struct rig_text device = rig_format(
		"%s/%s", strstr(port->bus_device, ".sf.") ? "auxiliary" : "pci", port->bus_device);

	if (port->switchdev)
		return rig_report(
			findings, RIG_NO_ROCE,
			rig_fix_sudo("devlink dev eswitch set %s mode legacy", device.text),
			"%s is in switchdev mode, where its own ports do no RoCE. Leaving that "
			"mode ends what the card's switch offloads.",
			port->device);
	return rig_report(
		findings, RIG_NO_ROCE,
		rig_fix_then(rig_fix_sudo("devlink dev param set %s name enable_roce value "
					  "true cmode driverinit",
					  device.text),
			     rig_fix_sudo("devlink dev reload %s", device.text)),
		"RoCE is switched off on %s, which is plain Ethernet for now.", port->device);
}

static enum rig_effect check_infiniband(const struct rig *rig, const struct rig_port *port,
					struct rig_findings *findings)
{
	if (port->state == RIG_PORT_ACTIVE)
		return RIG_FINE;
	if (port->state == RIG_PORT_DOWN)
		return rig_report(findings, RIG_PORT_IS_DOWN, NULL, NO_LINK,
				  rig_port_text(rig, port).text);
	/* Left to itself, opensm takes the host's first port. */
	return rig_report(findings, RIG_NO_SUBNET_MANAGER,
			  rig_fix_then(rig_fix_opensm(&rig->host),
				       rig_fix_sudo("opensm --daemon --guid %s",
						    *port->guid ? port->guid : NULL)),
			  "%s has a link, but no subnet manager has activated it. One must "
			  "run on one of the two cabled ports.",
			  rig_port_text(rig, port).text);
}

enum rig_effect rig_check_ipoib(const struct rig *rig, const struct rig_port *port,
				enum rig_effect effect, struct rig_findings *findings)
{
	const struct rig_link *link = rig_link(rig, port->link);

	if (port->transport != RIG_INFINIBAND || (link->up && link->carrier))
		return RIG_FINE;
	if (!link->index && rig_check_namespace(rig, port, NULL))
		return rig_check_namespace(rig, port, findings);
	return rig_report_as(
		findings, effect, link->index ? RIG_PORT_IS_DOWN : RIG_NO_ADDRESS,
		link->index ? rig_fix_sudo("ip link set %s up", link->name)
			    : rig_fix_sudo("modprobe ib_ipoib"),
		"%s has no IPoIB netdev%s. The provider and programs that use rdma_cm need "
		"one. fi_loopnic test and programs on plain verbs do not.",
		port->name, link->index ? " that is up" : "");
}

enum rig_effect rig_check_loop_ipoib(const struct rig *rig, const struct rig_port *a,
				     const struct rig_port *b, enum rig_effect effect,
				     struct rig_findings *findings)
{
	enum rig_effect first = rig_check_ipoib(rig, a, effect, findings);

	return rig_worse(first, rig_check_ipoib(rig, b, effect, findings));
}

bool rig_needs_no_address(const struct rig *rig, const struct rig_port *port)
{
	rig_foreach(gid, rig->gids)
		if (!gid->index && !gid->roce_v2 && !strcmp(gid->port, port->name))
			return true;
	return port->transport == RIG_INFINIBAND;
}

static enum rig_effect check_state(const struct rig *rig, const struct rig_port *port,
				   struct rig_findings *findings)
{
	const struct rig_link *link = rig_link(rig, port->link);
	enum rig_effect effect;

	if (port->raw_ethernet)
		return report_no_roce(port, findings);
	if (port->transport == RIG_INFINIBAND)
		return check_infiniband(rig, port, findings);
	effect = rig_check_namespace(rig, port, findings);
	if (effect)
		return effect;
	if (!link->up)
		return rig_report(findings, RIG_PORT_IS_DOWN,
				  rig_fix_sudo("ip link set %s up", link->name),
				  "%s is switched off.", rig_port_text(rig, port).text);
	/* Soft devices can go on showing an active port on a netdev that has lost its carrier. */
	if (port->state != RIG_PORT_ACTIVE || !link->carrier)
		return rig_report(findings, RIG_PORT_IS_DOWN, NULL, NO_LINK,
				  rig_port_text(rig, port).text);
	return RIG_FINE;
}

enum rig_effect rig_check_port(const struct rig *rig, const struct rig_port *port,
			       struct rig_findings *findings)
{
	enum rig_effect effect = check_state(rig, port, findings);

	return rig_worse(effect, rig_check_cut_off(rig, port, NULL, findings));
}

enum rig_effect rig_check_distinct(const struct rig *rig, const struct rig_port *a,
				   const struct rig_port *b, struct rig_findings *findings)
{
	const struct rig_link *bond = rig_port_bond(rig, a);

	if (bond && bond == rig_port_bond(rig, b))
		return rig_report_bond(rig, a, RIG_REFUSES, findings);
	if (rig_same_physical_port(rig, a, b))
		return rig_report(
			findings, RIG_SAME_PHYSICAL_PORT, NULL,
			"%s and %s are one physical port, which turns their traffic round "
			"inside the host. Choose ports at the two ends of a cable." RIG_SEE_CABLING,
			rig_port_text(rig, a).text, rig_port_text(rig, b).text);
	return RIG_FINE;
}

/* A soft device can be made anew as the other's kind. */
static struct rig_fix *fix_transport(const struct rig *rig, const struct rig_port *a,
				     const struct rig_port *b)
{
	const struct rig_port *soft = rig_driver_of(b)->module ? b : a, *other = soft == b ? a : b;
	const struct rig_driver *wanted = rig_soft_driver(other->transport);

	if (!rig_driver_of(soft)->module || !wanted)
		return NULL;
	return rig_fix_then(rig_fix_sudo("rdma link delete %s", soft->device),
			    rig_fix_up(rig_netdevs_text(rig, a, b).text, wanted));
}

enum rig_effect rig_check_ports(const struct rig *rig, const struct rig_port *a,
				const struct rig_port *b, struct rig_findings *findings)
{
	enum rig_effect effect;

	/* In one order from both sides, so that one fault has one wording. */
	if (a > b) {
		const struct rig_port *later = a;

		a = b;
		b = later;
	}
	effect = rig_check_distinct(rig, a, b, findings);
	if (effect)
		return effect;

	effect = check_state(rig, a, findings);
	effect = rig_worse(effect, check_state(rig, b, findings));
	effect = rig_worse(effect, rig_check_cut_off(rig, a, b, findings));
	if (a->transport == b->transport || a->raw_ethernet || b->raw_ethernet)
		return effect;
	return rig_worse(effect,
			 rig_report(findings, RIG_MIXED_TRANSPORT, fix_transport(rig, a, b),
				    "%s speaks %s and %s speaks %s. Both ports need the same.",
				    a->name, rig_transport_name(a->transport), b->name,
				    rig_transport_name(b->transport)));
}
