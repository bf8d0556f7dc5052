/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "host/change.h"

#include <stdlib.h>

#include "base/cli.h"

/* After the C library's headers, which this would clash with. */
#include <linux/rtnetlink.h>

/* The kernel takes what it has dumped as a request to make the same again. */
static struct nlmsghdr *keep(struct dependents *dependents, struct nlmsghdr *entry)
{
	struct nl_msg *request = cli_need(nlmsg_convert(entry));
	struct nlmsghdr *header = nlmsg_hdr(request);

	header->nlmsg_flags = NLM_F_CREATE;
	header->nlmsg_seq = NL_AUTO_SEQ;
	header->nlmsg_pid = NL_AUTO_PORT;
	*cli_append(dependents->requests) = request;
	return header;
}

static int keep_route(struct nlmsghdr *reply, void *context)
{
	const struct rtmsg *route = nlmsg_data(reply);
	struct dependents *dependents = context;

	/* The other flags are states, which a request must not carry. */
	if (route->rtm_protocol != RTPROT_KERNEL &&
	    (int)netlink_u32(nlmsg_find_attr(reply, sizeof(*route), RTA_OIF)) == dependents->link)
		((struct rtmsg *)nlmsg_data(keep(dependents, reply)))->rtm_flags &= RTNH_F_ONLINK;
	return 0;
}

static int keep_neighbour(struct nlmsghdr *reply, void *context)
{
	const struct ndmsg *neighbour = nlmsg_data(reply);
	struct dependents *dependents = context;

	if (neighbour->ndm_ifindex == dependents->link && (neighbour->ndm_state & NUD_PERMANENT))
		keep(dependents, reply);
	return 0;
}

int dependents_save(int link, struct dependents *dependents)
{
	const struct rtmsg routes = { .rtm_family = AF_INET };
	const struct ndmsg neighbours = { 0 };
	int ret;

	*dependents = (struct dependents){ .link = link };
	ret = netlink_ask(NETLINK_ROUTE,
			  netlink_request(RTM_GETROUTE, NLM_F_DUMP, &routes, sizeof(routes)),
			  keep_route, dependents);
	if (ret)
		return ret;
	return netlink_ask(
		NETLINK_ROUTE,
		netlink_request(RTM_GETNEIGH, NLM_F_DUMP, &neighbours, sizeof(neighbours)),
		keep_neighbour, dependents);
}

/* Backwards, since a dump lists a default route before the route to its gateway. */
void dependents_restore(struct dependents *dependents)
{
	for (size_t i = dependents->requests.count; i--;)
		netlink_ask(NETLINK_ROUTE, dependents->requests.items[i], NULL, NULL);
	free(dependents->requests.items);
}
