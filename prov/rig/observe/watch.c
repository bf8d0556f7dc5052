/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Hearing of changes to the host's network, so that a snapshot need not be taken again. */
#include <poll.h>

#include "rig/netlink.h"
#include "rig/observe.h"

/* After the C library's headers, which this would clash with. */
#include <linux/rtnetlink.h>

int rig_watch_open(struct nl_sock **watch)
{
	int ret = rig_nl_open(NETLINK_ROUTE, watch);

	if (!ret &&
	    nl_socket_add_memberships(*watch, RTNLGRP_LINK, RTNLGRP_NEIGH, RTNLGRP_IPV4_IFADDR,
				      RTNLGRP_IPV4_ROUTE, RTNLGRP_IPV4_RULE, RTNLGRP_IPV4_NETCONF,
				      RTNLGRP_IPV6_IFADDR, RTNLGRP_IPV6_ROUTE, RTNLGRP_IPV6_RULE,
				      RTNLGRP_NONE))
		rig_watch_close(watch);
	return ret;
}

bool rig_watch_is_quiet(const struct nl_sock *watch)
{
	struct pollfd news = { .fd = watch ? nl_socket_get_fd(watch) : -1, .events = POLLIN };

	return watch && !poll(&news, 1, 0);
}

void rig_watch_close(struct nl_sock **watch)
{
	nl_socket_free(*watch);
	*watch = NULL;
}
