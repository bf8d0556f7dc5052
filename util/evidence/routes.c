/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Changes of the host's routes, rules and links. An open TCP connection follows them at once. */
#include "evidence/sources.h"

#include <stdlib.h>

#include "base/cli.h"
#include "observe/netlink.h"

/* After the C library's headers, which these would clash with. */
#include <linux/if.h>
#include <linux/rtnetlink.h>

#define SUBSCRIPTION_BYTES (1 << 20)
#define MOST_AT_ONCE 4096

static int on_change(struct nl_msg *message, void *argument)
{
	struct nlmsghdr *header = nlmsg_hdr(message);
	struct route_watch *watch = argument;
	const struct ifinfomsg *link = nlmsg_data(header);
	/* A rule begins as a route does, and has its destination in the same attribute. */
	const struct rtmsg *route = nlmsg_data(header);

	if (header->nlmsg_type != RTM_NEWLINK && header->nlmsg_type != RTM_DELLINK)
		*cli_append(watch->changes) = (struct route_change){
			.to = netlink_ip(route->rtm_family,
					 nlmsg_find_attr(header, sizeof(*route), RTA_DST)),
			.family = route->rtm_family,
			.prefix = route->rtm_dst_len,
		};
	else if (header->nlmsg_type == RTM_DELLINK || !(link->ifi_flags & IFF_LOWER_UP))
		cli_append(watch->changes)->link = link->ifi_index;
	return NL_OK;
}

void routes_watch(struct route_watch *watch)
{
	watch->is_wanted = true;
	if (netlink_open(NETLINK_ROUTE, &watch->socket))
		return;
	nl_socket_disable_seq_check(watch->socket);
	nl_socket_set_buffer_size(watch->socket, SUBSCRIPTION_BYTES, 0);
	nl_socket_modify_cb(watch->socket, NL_CB_VALID, NL_CB_CUSTOM, on_change, watch);
	if (nl_socket_set_nonblocking(watch->socket) ||
	    nl_socket_add_memberships(watch->socket, RTNLGRP_LINK, RTNLGRP_IPV4_ROUTE,
				      RTNLGRP_IPV4_RULE, RTNLGRP_IPV6_ROUTE, RTNLGRP_IPV6_RULE,
				      0)) {
		nl_socket_free(watch->socket);
		watch->socket = NULL;
	}
}

void routes_read(struct route_watch *watch)
{
	int ret = 0;

	watch->changes.count = 0;
	for (int i = 0; watch->socket && i < MOST_AT_ONCE && !ret; i++)
		ret = nl_recvmsgs_default(watch->socket);
	/* Some news was lost, or could not be had, so anything may have changed. */
	if (watch->is_wanted && ret != -NLE_AGAIN)
		cli_append(watch->changes);
}

void routes_finish(struct route_watch *watch)
{
	nl_socket_free(watch->socket);
	free(watch->changes.items);
}
