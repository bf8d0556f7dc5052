/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What tc has put in the way of the ports' frames. */
#include <errno.h>
#include <string.h>

#include "observe/netlink.h"
#include "observe/observe.h"

/* After the C library's headers, which these would clash with. */
#include <linux/pkt_sched.h>
#include <linux/rtnetlink.h>

static int take_filter(struct nlmsghdr *reply, void *found)
{
	*(bool *)found = true;
	return 0;
}

/* On a socket of its own, since the other is in the middle of a dump. */
static bool has_filters(int link, uint32_t parent)
{
	struct tcmsg header = { .tcm_ifindex = link, .tcm_parent = parent };
	bool found = false;

	netlink_ask(NETLINK_ROUTE,
		    netlink_request(RTM_GETTFILTER, NLM_F_DUMP, &header, sizeof(header)),
		    take_filter, &found);
	return found;
}

static bool impairs(const char *kind)
{
	static const char *const kinds[] = { "netem", "tbf", "plug", "blackhole" };

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (!strcmp(kind, kinds[i]))
			return true;
	return false;
}

static int add_qdisc(struct nlmsghdr *reply, void *context)
{
	const struct tcmsg *header = nlmsg_data(reply);
	struct qdisc qdisc = { .link = header->tcm_ifindex, .parent = header->tcm_parent }, *slot;
	struct tc_netem_qopt netem = { 0 };
	struct snapshot *snap = context;

	/* Those that the kernel attaches by itself have no handle. */
	if (!header->tcm_handle || !port_of_link(snap, qdisc.link))
		return 0;
	netlink_text(qdisc.kind, nlmsg_find_attr(reply, sizeof(*header), TCA_KIND));
	if (!strcmp(qdisc.kind, "netem"))
		nla_memcpy(&netem, nlmsg_find_attr(reply, sizeof(*header), TCA_OPTIONS),
			   sizeof(netem));
	qdisc.drops_all = netem.loss == UINT32_MAX || !strcmp(qdisc.kind, "blackhole");
	if (header->tcm_parent == TC_H_CLSACT)
		qdisc.has_filters =
			has_filters(qdisc.link, TC_H_MAKE(TC_H_CLSACT, TC_H_MIN_INGRESS)) ||
			has_filters(qdisc.link, TC_H_MAKE(TC_H_CLSACT, TC_H_MIN_EGRESS));
	else
		qdisc.has_filters = has_filters(qdisc.link, header->tcm_handle);
	if (!qdisc.has_filters && !impairs(qdisc.kind))
		return 0;

	slot = list_append(snap->qdiscs);
	if (!slot)
		return -ENOMEM;
	*slot = qdisc;
	return 0;
}

int observe_qdiscs(struct snapshot *snap)
{
	static const struct tcmsg all;
	int ret;

	if (!snap->ports.count)
		return 0;
	ret = netlink_ask(NETLINK_ROUTE,
			  netlink_request(RTM_GETQDISC, NLM_F_DUMP, &all, sizeof(all)), add_qdisc,
			  snap);
	/* A kernel can be built without tc. */
	return ret == -EOPNOTSUPP ? 0 : ret;
}
