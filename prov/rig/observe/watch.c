/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Hearing of changes to the host's network, so that a snapshot need not be taken again. */
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "rig/observe.h"

/* After the C library's headers, which this would clash with. */
#include <linux/rtnetlink.h>

#define GROUP(name) (1U << (RTNLGRP_##name - 1))

/* Nothing is read from it, so it does without libnl, whose locks a forked child must not take. */
int rig_watch_open(void)
{
	struct sockaddr_nl groups = {
		.nl_family = AF_NETLINK,
		.nl_groups = GROUP(LINK) | GROUP(NEIGH) | GROUP(IPV4_IFADDR) | GROUP(IPV4_ROUTE) |
			     GROUP(IPV4_RULE) | GROUP(IPV4_NETCONF) | GROUP(IPV6_IFADDR) |
			     GROUP(IPV6_ROUTE) | GROUP(IPV6_RULE),
	};
	int watch = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE);

	if (watch >= 0 && bind(watch, (struct sockaddr *)&groups, sizeof(groups)))
		rig_watch_close(&watch);
	return watch;
}

bool rig_watch_is_quiet(int watch)
{
	struct pollfd news = { .fd = watch, .events = POLLIN };

	return watch >= 0 && !poll(&news, 1, 0);
}

void rig_watch_close(int *watch)
{
	if (*watch >= 0)
		close(*watch);
	*watch = -1;
}
