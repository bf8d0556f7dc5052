/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Hearing of changes to the host's network, so that a snapshot need not be taken again. */
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "observe/observe.h"

/* After the C library's headers, which this would clash with. */
#include <linux/rtnetlink.h>

#define GROUP(name) (1U << (RTNLGRP_##name - 1))

/* Nothing is read from it, so it does without libnl, whose locks a forked child must not take. */
int rig_monitor_open(void)
{
	struct sockaddr_nl groups = {
		.nl_family = AF_NETLINK,
		.nl_groups = GROUP(LINK) | GROUP(NEIGH) | GROUP(IPV4_IFADDR) | GROUP(IPV4_ROUTE) |
			     GROUP(IPV4_RULE) | GROUP(IPV4_NETCONF) | GROUP(IPV6_IFADDR) |
			     GROUP(IPV6_ROUTE) | GROUP(IPV6_RULE) | GROUP(TC),
	};
	int monitor = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE);

	if (monitor >= 0 && bind(monitor, (struct sockaddr *)&groups, sizeof(groups)))
		rig_monitor_close(&monitor);
	return monitor;
}

bool rig_monitor_is_quiet(int monitor)
{
	struct pollfd news = { .fd = monitor, .events = POLLIN };

	return monitor >= 0 && !poll(&news, 1, 0);
}

void rig_monitor_close(int *monitor)
{
	if (*monitor >= 0)
		close(*monitor);
	*monitor = -1;
}
