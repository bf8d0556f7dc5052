/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The programs that listen by rdma_cm, and on which ports. */
#include <errno.h>
#include <rdma/rdma_netlink.h>

#include "rig/observe/netlink.h"
#include "rig/observe/observe.h"

/* RDMA netlink reports it, and only the kernel's own headers define it. */
#define CM_STATE_LISTEN 8

static int add_listeners(struct nlmsghdr *reply, void *context)
{
	struct nlattr *table = nlmsg_find_attr(reply, 0, RDMA_NLDEV_ATTR_RES_CM_ID), *entry;
	struct rig *rig = context;
	int left;

	if (!table)
		return 0;
	nla_for_each_nested(entry, table, left) {
		int pid = (int)rig_nl_u32(rig_nl_nested(entry, RDMA_NLDEV_ATTR_RES_PID));
		union rig_sockaddr source = { .in6 = { 0 } };
		struct rig_listener *listener;

		if (!pid ||
		    rig_nl_u8(rig_nl_nested(entry, RDMA_NLDEV_ATTR_RES_STATE)) != CM_STATE_LISTEN)
			continue;
		listener = rig_append(rig->listeners);
		if (!listener)
			return -ENOMEM;
		nla_memcpy(&source, rig_nl_nested(entry, RDMA_NLDEV_ATTR_RES_SRC_ADDR),
			   sizeof(source));
		rig_nl_text(listener->device, nlmsg_find_attr(reply, 0, RDMA_NLDEV_ATTR_DEV_NAME));
		/* The port has one place in both families. */
		listener->ip_port = ntohs(source.in.sin_port);
		listener->process = rig_process_of(pid);
	}
	return 0;
}

int rig_observe_listeners(struct rig *rig)
{
	rig->listeners.count = 0;
	rig_foreach(port, rig->ports) {
		if (port > rig->ports.items && port[-1].device_index == port->device_index)
			continue;
		if (rig_nl_ask(NETLINK_RDMA,
			       rig_nl_rdma_request(RDMA_NLDEV_CMD_RES_CM_ID_GET, NLM_F_DUMP,
						   port->device_index),
			       add_listeners, rig) == -ENOMEM)
			return -ENOMEM;
	}
	return 0;
}
