/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Faults of ports, whatever addresses they have. */
#include "rig/decide/loop.h"

#include <errno.h>
#include <string.h>

enum rig_effect rig_report_unreadable(int error, struct rig_findings *findings)
{
	if (error == -E2BIG)
		return rig_report(findings, RIG_UNREADABLE_RIG, "rdma link show",
				  "This host has more than %d RDMA ports, which is the limit.",
				  RIG_MAX_PORTS);
	return rig_report(findings, RIG_UNREADABLE_RIG, "rdma link show",
			  "The ports and routes cannot be read through netlink: %s.",
			  strerror(-error));
}

enum rig_effect rig_report_no_device(const struct rig *rig, struct rig_findings *findings)
{
	const char *soft = rig->host.siw_loaded && !rig->host.rxe_loaded ? "siw" : "rxe";
	struct rig_text fix = rig_format("sudo fi_loopnic up --soft %s", soft);

	if (rig->host.rxe_loaded || rig->host.siw_loaded)
		return rig_report(findings, RIG_NO_RDMA_DEVICE, fix.text,
				  "The %s module is loaded, but attached to no netdev, so there is "
				  "no RDMA device.",
				  soft);
	return rig_report(findings, RIG_NO_RDMA_DEVICE, fix.text,
			  "This host has no RDMA device. Load the NIC's RDMA driver, or put soft "
			  "devices on the cabled netdevs.");
}

enum rig_effect rig_report_bond(const struct rig *rig, const struct rig_port *port,
				enum rig_effect effect, struct rig_findings *findings)
{
	const struct rig_link *bond = rig_port_bond(rig, port);
	struct rig_text members = { "" }, fix = { "" }, mode = { "" };

	rig_foreach(link, rig->links) {
		if (link->master != bond->index)
			continue;
		rig_join(&members, ", ", link->name);
		rig_join(&fix, " && ",
			 rig_format("sudo ip link set %s nomaster up", rig_quote(link->name).text)
				 .text);
	}
	/* The kernel takes a member down as it leaves, after the request has brought it up. */
	rig_join(&fix, " && ", "sudo fi_loopnic up");

	if (!strcmp(port->lag_port_select, "queue_affinity"))
		mode = rig_format(
			" Its port-select mode is queue_affinity, which has been reported "
			"to send wrong source MACs under rdma_cm; hash has been reported "
			"to cure that.");
	else if (*port->lag_port_select)
		mode = rig_format(" Its port-select mode is %s.", port->lag_port_select);

	return rig_report_as(findings, effect, RIG_BOND, fix.text,
			     "The members of %s (%s) share its addresses, and the bond decides "
			     "which of them sends, so they cannot be a loop's two sides.%s",
			     bond->name, members.text, mode.text);
}

enum rig_effect rig_check_port(const struct rig *rig, const struct rig_port *port,
			       struct rig_findings *findings)
{
	const struct rig_link *link = rig_link(rig, port->link);

	if (port->state == RIG_PORT_INIT && port->transport == RIG_INFINIBAND)
		return rig_report(findings, RIG_NO_SUBNET_MANAGER, "sudo opensm --daemon",
				  "%s has a link, but no subnet manager has activated it. One must "
				  "run on one of the two cabled ports (opensm --guid).",
				  rig_port_text(rig, port).text);
	if (!link->index && port->transport == RIG_INFINIBAND)
		return rig_report(findings, RIG_NO_ADDRESS, "sudo modprobe ib_ipoib",
				  "%s has no IPoIB netdev, and rdma_cm needs its addresses.",
				  port->name);
	if (!link->index)
		return rig_report(findings, RIG_OTHER_NETNS, "ip netns list",
				  "The netdev of %s is in another network namespace. Move it back: "
				  "the loop needs no namespaces.",
				  port->name);
	if (!link->up)
		return rig_report(
			findings, RIG_PORT_IS_DOWN,
			rig_format("sudo ip link set %s up", rig_quote(link->name).text).text,
			"%s is switched off.", rig_port_text(rig, port).text);
	/* Soft devices can go on showing an active port on a netdev that has lost its carrier. */
	if (port->state != RIG_PORT_ACTIVE || !link->carrier)
		return rig_report(findings, RIG_PORT_IS_DOWN,
				  rig_format("ip link show %s", rig_quote(link->name).text).text,
				  "%s has no link. Plug in the cable, and bring up the port at its "
				  "other end.",
				  rig_port_text(rig, port).text);
	return RIG_FINE;
}

enum rig_effect rig_check_distinct(const struct rig *rig, const struct rig_port *a,
				   const struct rig_port *b, struct rig_findings *findings)
{
	const struct rig_link *bond = rig_port_bond(rig, a);

	if (bond && bond == rig_port_bond(rig, b))
		return rig_report_bond(rig, a, RIG_REFUSES, findings);
	if (rig_same_physical_port(rig, a, b))
		return rig_report(
			findings, RIG_SAME_PHYSICAL_PORT, "fi_loopnic list --probe",
			"%s and %s are one physical port, which turns their traffic round "
			"inside the host. Choose ports at the two ends of a cable.",
			rig_port_text(rig, a).text, rig_port_text(rig, b).text);
	return RIG_FINE;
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

	effect = rig_check_port(rig, a, findings);
	effect = rig_worse(effect, rig_check_port(rig, b, findings));
	if (!effect && a->transport != b->transport)
		effect = rig_report(findings, RIG_MIXED_TRANSPORT, "fi_loopnic list",
				    "%s speaks %s and %s speaks %s. Both ports need the same.",
				    a->name, rig_transport_name(a->transport), b->name,
				    rig_transport_name(b->transport));
	return effect;
}
