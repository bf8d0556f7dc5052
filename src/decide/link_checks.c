/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Faults of the netdevs under a path, whatever its family. */
#include <linux/pkt_sched.h>
#include <string.h>

#include "decide/checks.h"
#include "decide/path.h"

static struct fix *remove_qdisc(const struct link *link, const struct qdisc *qdisc)
{
	uint32_t parent = (uint32_t)qdisc->parent;

	if (parent == TC_H_ROOT || parent == TC_H_CLSACT)
		return fix_sudo("tc qdisc del dev %s %s", link->name,
				parent == TC_H_ROOT ? "root" : qdisc->kind);
	return fix_sudo("tc qdisc del dev %s parent %s", link->name,
			text_format("%x:%x", TC_H_MAJ(parent) >> 16, TC_H_MIN(parent)).text);
}

/* Deleting the root qdisc deletes those below it too. */
static bool goes_with_root(const struct snapshot *snap, const struct qdisc *qdisc)
{
	list_foreach(root, snap->qdiscs)
		if (root->link == qdisc->link && root->parent == TC_H_ROOT && root != qdisc)
			return qdisc->parent != TC_H_CLSACT;
	return false;
}

static struct fix *remove_filters(const struct snapshot *snap, const struct link *link)
{
	static const char *const modes[] = {
		[XDP_MODE_DRIVER] = "xdpdrv",
		[XDP_MODE_GENERIC] = "xdpgeneric",
		[XDP_MODE_OFFLOAD] = "xdpoffload",
	};
	struct fix *fix = NULL;

	list_foreach(qdisc, snap->qdiscs)
		if (qdisc->link == link->index && !goes_with_root(snap, qdisc))
			fix = fix_then(fix, remove_qdisc(link, qdisc));
	for (size_t mode = XDP_MODE_DRIVER; mode < ARRAY_SIZE(modes); mode++)
		if (link->xdp == mode || link->xdp == XDP_MODE_SEVERAL)
			fix = fix_then(fix,
				       fix_sudo("ip link set %s %s off", link->name, modes[mode]));
	return fix;
}

static enum effect check_netdev(const struct snapshot *snap, const struct link *link,
				enum effect effect, struct findings *findings)
{
	struct text found = { "" };
	bool drops_all = false;

	list_foreach(qdisc, snap->qdiscs) {
		if (qdisc->link != link->index)
			continue;
		drops_all |= qdisc->drops_all;
		text_join(&found, " and ",
			  text_format(qdisc->has_filters ? "tc filters on its %s qdisc"
							 : "a %s qdisc",
				      qdisc->kind)
				  .text);
	}
	if (link->xdp)
		text_join(&found, " and ", "an XDP program");
	effect = drops_all ? EFFECT_FAILS : effect;
	if (!*found.text || !effect)
		return EFFECT_FINE;
	return add_finding_as(findings, effect, FINDING_TRAFFIC_FILTER, remove_filters(snap, link),
			      "%s has %s, %s.", link->name, found.text,
			      drops_all ? "and so drops all that it should send"
					: "which can drop or delay the loop's frames");
}

enum effect check_traffic_filters(const struct snapshot *snap, int link, enum effect effect,
				  struct findings *findings)
{
	const struct link *own = link_by_index(snap, link), *root = link_root(snap, link);
	enum effect worst = check_netdev(snap, own, effect, findings);

	return root == own ? worst
			   : effect_worse(worst, check_netdev(snap, root, effect, findings));
}

struct fix *fix_mtu(const struct snapshot *snap, int index, int mtu)
{
	const struct link *link = link_by_index(snap, index), *root = link_root(snap, index);
	struct text bytes = text_format("%d", mtu);

	/* No VLAN can have more than the netdev under it. */
	return fix_then(root != link && root->mtu < mtu
				? fix_sudo("ip link set %s mtu %s", root->name, bytes.text)
				: NULL,
			fix_sudo("ip link set %s mtu %s", link->name, bytes.text));
}

static enum effect check_alike(const struct snapshot *snap, const struct path *path,
			       struct findings *findings)
{
	int first = path->port[1] < path->port[0];
	const struct link *a = freed_link(snap, path->port[first], path->addr[first]->link);
	const struct link *b = freed_link(snap, path->port[!first], path->addr[!first]->link);
	const struct link *larger = a->mtu > b->mtu ? a : b, *smaller = larger == a ? b : a;
	const struct link *changed = smaller->mtu < LEAST_IPV6_MTU ? smaller : larger;
	const struct link *kept = changed == a ? b : a;
	enum effect effect = EFFECT_FINE;

	if (*a->mac && !strcmp(a->mac, b->mac))
		effect = add_finding(
			findings, FINDING_SAME_MAC,
			fix_sudo("ip link set %s address %s", b->name,
				 text_format("02:6c:6f:6f:70:%02x", b->index & 0xff).text),
			"%s and %s both have the MAC %s, and a device turns frames for its "
			"own MAC round.",
			a->name, b->name, a->mac);
	if (a->mtu == b->mtu)
		return effect;
	return effect_worse(effect,
			    add_finding(findings, FINDING_MTU_MISMATCH,
					fix_mtu(snap, changed->index, kept->mtu),
					"%s has MTU %d and %s has %d, so large transfers can hang.",
					a->name, a->mtu, b->name, b->mtu));
}

enum effect check_links(const struct snapshot *snap, const struct path *path,
			struct findings *findings)
{
	enum effect effect = check_alike(snap, path, findings);

	/* Of a card's traffic, only the resolving of addresses passes the host's filters. */
	for (int i = 0; i < 2; i++) {
		enum effect least =
			driver_of(path->port[i])->offloaded ? EFFECT_FINE : EFFECT_WARNS;

		effect = effect_worse(
			effect, check_traffic_filters(snap, path->addr[i]->link, least, findings));
	}
	return effect;
}

static struct text flow_control_text(const struct flow_control *control)
{
	struct text priorities = { "" };

	for (int priority = 0; priority < 8; priority++)
		if (control->lossless_priorities & 1 << priority)
			text_join(&priorities, ",", text_format("%d", priority).text);
	if (*priorities.text)
		return text_format("PFC for priority %s", priorities.text);
	if (control->receives_pauses == control->sends_pauses)
		return text_format(control->sends_pauses ? "pauses" : "no flow control");
	return text_format("pauses for %s only", control->sends_pauses ? "tx" : "rx");
}

static bool pauses_both_ways(const struct flow_control *control)
{
	return control->receives_pauses && control->sends_pauses && !control->lossless_priorities;
}

enum effect check_flow_control(const struct snapshot *snap, const struct port *const port[2],
			       struct findings *findings)
{
	const struct flow_control *a = &port[0]->flow_control, *b = &port[1]->flow_control;
	const char *name[2] = { link_root(snap, port[0]->link)->name,
				link_root(snap, port[1]->link)->name };
	bool has_pfc = a->lossless_priorities || b->lossless_priorities;

	if (!a->is_known || !b->is_known || (pauses_both_ways(a) && pauses_both_ways(b)) ||
	    (has_pfc && a->lossless_priorities == b->lossless_priorities))
		return EFFECT_FINE;
	/* Which priorities are meant to be lossless is for the user to say. */
	return add_finding(
		findings, FINDING_FLOW_CONTROL,
		has_pfc ? NULL
			: fix_then(fix_sudo("ethtool -A %s rx on tx on", name[0]),
				   fix_sudo("ethtool -A %s rx on tx on", name[1])),
		"%s has %s, and %s has %s. Unless both ports have the same flow control, "
		"RoCE can lose packets or slow down on a healthy cable.",
		name[0], flow_control_text(a).text, name[1], flow_control_text(b).text);
}
