/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Faults of the netdevs under a path, whatever its family. */
#include <linux/pkt_sched.h>
#include <string.h>

#include "decide/checks.h"
#include "decide/path.h"

static struct rig_fix *remove_qdisc(const struct rig_link *link, const struct rig_qdisc *qdisc)
{
	uint32_t parent = (uint32_t)qdisc->parent;

	if (parent == TC_H_ROOT || parent == TC_H_CLSACT)
		return rig_fix_sudo("tc qdisc del dev %s %s", link->name,
				    parent == TC_H_ROOT ? "root" : qdisc->kind);
	return rig_fix_sudo("tc qdisc del dev %s parent %s", link->name,
			    rig_format("%x:%x", TC_H_MAJ(parent) >> 16, TC_H_MIN(parent)).text);
}

/* Deleting the root qdisc deletes those below it too. */
static bool goes_with_root(const struct rig *rig, const struct rig_qdisc *qdisc)
{
	rig_foreach(root, rig->qdiscs)
		if (root->link == qdisc->link && root->parent == TC_H_ROOT && root != qdisc)
			return qdisc->parent != TC_H_CLSACT;
	return false;
}

static struct rig_fix *remove_filters(const struct rig *rig, const struct rig_link *link)
{
	static const char *const modes[] = {
		[RIG_XDP_DRIVER] = "xdpdrv",
		[RIG_XDP_GENERIC] = "xdpgeneric",
		[RIG_XDP_OFFLOAD] = "xdpoffload",
	};
	struct rig_fix *fix = NULL;

	rig_foreach(qdisc, rig->qdiscs)
		if (qdisc->link == link->index && !goes_with_root(rig, qdisc))
			fix = rig_fix_then(fix, remove_qdisc(link, qdisc));
	for (size_t mode = RIG_XDP_DRIVER; mode < ARRAY_SIZE(modes); mode++)
		if (link->xdp == mode || link->xdp == RIG_XDP_SEVERAL)
			fix = rig_fix_then(fix, rig_fix_sudo("ip link set %s %s off", link->name,
							     modes[mode]));
	return fix;
}

static enum rig_effect check_netdev(const struct rig *rig, const struct rig_link *link,
				    enum rig_effect effect, struct rig_findings *findings)
{
	struct rig_text found = { "" };
	bool drops_all = false;

	rig_foreach(qdisc, rig->qdiscs) {
		if (qdisc->link != link->index)
			continue;
		drops_all |= qdisc->drops_all;
		rig_join(
			&found, " and ",
			rig_format(qdisc->has_filters ? "tc filters on its %s qdisc" : "a %s qdisc",
				   qdisc->kind)
				.text);
	}
	if (link->xdp)
		rig_join(&found, " and ", "an XDP program");
	effect = drops_all ? RIG_FAILS : effect;
	if (!*found.text || !effect)
		return RIG_FINE;
	return rig_report_as(findings, effect, RIG_TRAFFIC_FILTER, remove_filters(rig, link),
			     "%s has %s, %s.", link->name, found.text,
			     drops_all ? "and so drops all that it should send"
				       : "which can drop or delay the loop's frames");
}

enum rig_effect rig_check_traffic_filters(const struct rig *rig, int link, enum rig_effect effect,
					  struct rig_findings *findings)
{
	const struct rig_link *own = rig_link(rig, link), *root = rig_link_root(rig, link);
	enum rig_effect worst = check_netdev(rig, own, effect, findings);

	return root == own ? worst : rig_worse(worst, check_netdev(rig, root, effect, findings));
}

struct rig_fix *rig_fix_mtu(const struct rig *rig, int index, int mtu)
{
	const struct rig_link *link = rig_link(rig, index), *root = rig_link_root(rig, index);
	struct rig_text bytes = rig_format("%d", mtu);

	/* No VLAN can have more than the netdev under it. */
	return rig_fix_then(root != link && root->mtu < mtu
				    ? rig_fix_sudo("ip link set %s mtu %s", root->name, bytes.text)
				    : NULL,
			    rig_fix_sudo("ip link set %s mtu %s", link->name, bytes.text));
}

static enum rig_effect check_alike(const struct rig *rig, const struct rig_path *path,
				   struct rig_findings *findings)
{
	int first = path->port[1] < path->port[0];
	const struct rig_link *a = rig_freed_link(rig, path->port[first], path->addr[first]->link);
	const struct rig_link *b =
		rig_freed_link(rig, path->port[!first], path->addr[!first]->link);
	const struct rig_link *larger = a->mtu > b->mtu ? a : b, *smaller = larger == a ? b : a;
	const struct rig_link *changed = smaller->mtu < RIG_LEAST_IPV6_MTU ? smaller : larger;
	const struct rig_link *kept = changed == a ? b : a;
	enum rig_effect effect = RIG_FINE;

	if (*a->mac && !strcmp(a->mac, b->mac))
		effect = rig_report(
			findings, RIG_SAME_MAC,
			rig_fix_sudo("ip link set %s address %s", b->name,
				     rig_format("02:6c:6f:6f:70:%02x", b->index & 0xff).text),
			"%s and %s both have the MAC %s, and a device turns frames for its "
			"own MAC round.",
			a->name, b->name, a->mac);
	if (a->mtu == b->mtu)
		return effect;
	return rig_worse(effect,
			 rig_report(findings, RIG_MTU_MISMATCH,
				    rig_fix_mtu(rig, changed->index, kept->mtu),
				    "%s has MTU %d and %s has %d, so large transfers can hang.",
				    a->name, a->mtu, b->name, b->mtu));
}

enum rig_effect rig_check_links(const struct rig *rig, const struct rig_path *path,
				struct rig_findings *findings)
{
	enum rig_effect effect = check_alike(rig, path, findings);

	/* Of a card's traffic, only the resolving of addresses passes the host's filters. */
	for (int i = 0; i < 2; i++) {
		enum rig_effect least =
			rig_driver_of(path->port[i])->offloaded ? RIG_FINE : RIG_WARNS;

		effect = rig_worse(effect, rig_check_traffic_filters(rig, path->addr[i]->link,
								     least, findings));
	}
	return effect;
}

static struct rig_text flow_control_text(const struct rig_flow_control *control)
{
	struct rig_text priorities = { "" };

	for (int priority = 0; priority < 8; priority++)
		if (control->lossless_priorities & 1 << priority)
			rig_join(&priorities, ",", rig_format("%d", priority).text);
	if (*priorities.text)
		return rig_format("PFC for priority %.20s", priorities.text);
	if (control->receives_pauses == control->sends_pauses)
		return rig_format(control->sends_pauses ? "pauses" : "no flow control");
	return rig_format("pauses for %s only", control->sends_pauses ? "tx" : "rx");
}

static bool pauses_both_ways(const struct rig_flow_control *control)
{
	return control->receives_pauses && control->sends_pauses && !control->lossless_priorities;
}

enum rig_effect rig_check_flow_control(const struct rig *rig, const struct rig_port *const port[2],
				       struct rig_findings *findings)
{
	const struct rig_flow_control *a = &port[0]->flow_control, *b = &port[1]->flow_control;
	const char *name[2] = { rig_link_root(rig, port[0]->link)->name,
				rig_link_root(rig, port[1]->link)->name };
	bool has_pfc = a->lossless_priorities || b->lossless_priorities;

	if (!a->is_known || !b->is_known || (pauses_both_ways(a) && pauses_both_ways(b)) ||
	    (has_pfc && a->lossless_priorities == b->lossless_priorities))
		return RIG_FINE;
	/* Which priorities are meant to be lossless is for the user to say. */
	return rig_report(
		findings, RIG_FLOW_CONTROL,
		has_pfc ? NULL
			: rig_fix_then(rig_fix_sudo("ethtool -A %s rx on tx on", name[0]),
				       rig_fix_sudo("ethtool -A %s rx on tx on", name[1])),
		"%s has %s, and %s has %s. Unless both ports have the same flow control, "
		"RoCE can lose packets or slow down on a healthy cable.",
		name[0], flow_control_text(a).text, name[1], flow_control_text(b).text);
}
