/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "host/change.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/ether.h>
#include <rdma/rdma_netlink.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/cli.h"
#include "base/system.h"
#include "observe/netlink.h"
#include "observe/observe.h"

/* After the C library's headers, which these would clash with. */
#include <linux/fib_rules.h>
#include <linux/if.h>
#include <linux/rtnetlink.h>

#define MODPROBE_LIMIT_MS 30000
#define DELETE_LIMIT_MS 5000
/* A program that has just ended takes a moment to let go of its device. */
#define RELEASE_WAIT_MS 1000

static int tell_routing(struct nl_msg *request)
{
	return netlink_ask(NETLINK_ROUTE, request, NULL, NULL);
}

/* A request's buffer is a page, and holds these few attributes many times over. */
static void put_ip(struct nl_msg *request, int type, const struct ip_addr *ip)
{
	if (ip->family)
		nla_put(request, type, (int)ip_size(ip), ip->bytes);
}

static int set_link(int link, bool up)
{
	struct ifinfomsg header = { .ifi_index = link,
				    .ifi_flags = up ? IFF_UP : 0,
				    .ifi_change = IFF_UP };

	return tell_routing(netlink_request(RTM_NEWLINK, 0, &header, sizeof(header)));
}

static int set_address(int link, const struct ip_addr *ip, int prefix, bool add)
{
	struct ifaddrmsg header = {
		.ifa_family = (uint8_t)ip->family,
		.ifa_prefixlen = (uint8_t)prefix,
		.ifa_index = (uint32_t)link,
	};
	struct nl_msg *request = cli_need(netlink_request(add ? RTM_NEWADDR : RTM_DELADDR,
							  add ? NLM_F_CREATE | NLM_F_EXCL : 0,
							  &header, sizeof(header)));

	put_ip(request, IFA_LOCAL, ip);
	put_ip(request, IFA_ADDRESS, ip);
	return tell_routing(request);
}

/* A link that goes down loses its IPv6 addresses, so those that it had before are put back. */
static int take_link_down(const struct snapshot *snap, const struct change *change)
{
	int ret = set_link(change->link, false);

	list_foreach(addr, snap->addrs) {
		if (ret || addr->link != change->link ||
		    (ip_family(&addr->ip) != FAMILY_IPV6 && !ip_equal(&addr->ip, &change->to)))
			continue;
		ret = set_address(change->link, &addr->ip, addr->prefix, true);
		ret = ret == -EEXIST ? 0 : ret;
	}
	return ret;
}

static int undo_keeping_dependents(const struct snapshot *snap, const struct change *change)
{
	struct dependents dependents;
	int ret = dependents_save(change->link, &dependents);

	if (!ret)
		ret = change->kind == CHANGE_LINK_UP
			      ? take_link_down(snap, change)
			      : set_address(change->link, &change->to, change->prefix, false);
	dependents_restore(&dependents);
	return ret;
}

static int set_route(const struct change *change, bool add)
{
	struct rtmsg header = {
		.rtm_family = (uint8_t)change->to.family,
		.rtm_dst_len = (uint8_t)host_prefix(&change->to),
		.rtm_protocol = RTPROT_STATIC,
		.rtm_scope = change->to.family == AF_INET && !change->gateway.family
				     ? RT_SCOPE_LINK
				     : RT_SCOPE_UNIVERSE,
		.rtm_type = RTN_UNICAST,
	};
	struct nl_msg *request = cli_need(netlink_request(add ? RTM_NEWROUTE : RTM_DELROUTE,
							  add ? NLM_F_CREATE | NLM_F_EXCL : 0,
							  &header, sizeof(header)));

	put_ip(request, RTA_DST, &change->to);
	put_ip(request, RTA_GATEWAY, &change->gateway);
	if (add)
		put_ip(request, RTA_PREFSRC, &change->from);
	nla_put_u32(request, RTA_OIF, (uint32_t)change->link);
	nla_put_u32(request, RTA_TABLE, (uint32_t)change->table);
	return tell_routing(request);
}

/* With protocol kernel, since systemd-networkd deletes all other rules that it did not make. */
static int set_rule(const struct change *change, bool add)
{
	bool steers = change->kind == CHANGE_RULE;
	struct fib_rule_hdr header = {
		.family = (uint8_t)change->to.family,
		.dst_len = steers ? (uint8_t)host_prefix(&change->to) : 0,
		.src_len = (uint8_t)host_prefix(&change->from),
		.action = change->rejects ? FR_ACT_UNREACHABLE : FR_ACT_TO_TBL,
	};
	struct nl_msg *request = cli_need(netlink_request(
		add ? RTM_NEWRULE : RTM_DELRULE, add ? NLM_F_CREATE : 0, &header, sizeof(header)));

	nla_put_u32(request, FRA_PRIORITY, 0);
	nla_put_u32(request, FRA_TABLE, steers ? (uint32_t)change->table : RT_TABLE_LOCAL);
	if (add)
		nla_put_u8(request, FRA_PROTOCOL, RTPROT_KERNEL);
	if (steers) {
		put_ip(request, FRA_DST, &change->to);
		put_ip(request, FRA_SRC, &change->from);
		nla_put_string(request, change->by_oif ? FRA_OIFNAME : FRA_IIFNAME,
			       change->by_oif ? change->netdev : "lo");
	}
	return tell_routing(request);
}

static int set_neighbour(const struct change *change, bool add)
{
	struct ndmsg header = { .ndm_family = (uint8_t)change->to.family,
				.ndm_ifindex = change->link,
				.ndm_state = NUD_PERMANENT };
	struct nl_msg *request = cli_need(netlink_request(add ? RTM_NEWNEIGH : RTM_DELNEIGH,
							  add ? NLM_F_CREATE | NLM_F_REPLACE : 0,
							  &header, sizeof(header)));
	struct ether_addr mac;

	put_ip(request, NDA_DST, &change->to);
	if (ether_aton_r(change->name, &mac))
		nla_put(request, NDA_LLADDR, sizeof(mac), &mac);
	return tell_routing(request);
}

static int set_sysctl(const char *netdev, const char *name, int value)
{
	int fd = open(text_format("/proc/sys/net/ipv4/conf/%s/%s", netdev, name).text,
		      O_WRONLY | O_CLOEXEC);
	int ret = fd < 0 || dprintf(fd, "%d\n", value) < 0 ? -errno : 0;

	if (fd >= 0)
		close(fd);
	return ret;
}

static int add_device(const struct change *change)
{
	struct nl_msg *request = cli_need(netlink_rdma_request(RDMA_NLDEV_CMD_NEWLINK, 0, -1));

	nla_put_string(request, RDMA_NLDEV_ATTR_DEV_NAME, change->name);
	nla_put_string(request, RDMA_NLDEV_ATTR_LINK_TYPE, change->type);
	nla_put_string(request, RDMA_NLDEV_ATTR_NDEV_NAME, change->netdev);
	return netlink_ask(NETLINK_RDMA, request, NULL, NULL);
}

static bool is_in_use(const struct port *port)
{
	struct resource_totals totals = { 0 };
	bool in_use = false;

	observe_totals(&totals);
	list_foreach(total, totals.list)
		in_use |= total->device_index == port->device_index && total->contexts;
	free(totals.list.items);
	return in_use;
}

/* Deleting blocks, beyond the reach of signals, while any process has the device open. */
static int delete_device(const struct port *port)
{
	int64_t deadline = clock_now_ms() + RELEASE_WAIT_MS;
	int status;
	pid_t child;

	while (is_in_use(port)) {
		if (clock_now_ms() > deadline)
			return -EBUSY;
		clock_sleep_ms(50);
	}
	child = child_fork_detached();
	if (child < 0)
		return -errno;
	if (!child)
		_exit(-netlink_ask(
			NETLINK_RDMA,
			netlink_rdma_request(RDMA_NLDEV_CMD_DELLINK, 0, port->device_index), NULL,
			NULL));
	status = child_wait(child, DELETE_LIMIT_MS);
	return status < 0 ? -EBUSY : -status;
}

int apply_change(const struct change *change)
{
	int ret;

	switch (change->kind) {
	case CHANGE_LINK_UP:
		return set_link(change->link, true);
	case CHANGE_SOFT_DEVICE:
		return add_device(change);
	case CHANGE_ADDRESS:
		return set_address(change->link, &change->to, change->prefix, true);
	case CHANGE_SYSCTL:
		return set_sysctl(change->netdev, change->name, change->after);
	case CHANGE_ROUTE:
		return set_route(change, true);
	case CHANGE_RULE:
		return set_rule(change, true);
	case CHANGE_NEIGHBOUR:
		return set_neighbour(change, true);
	default:
		/* Add a copy, then delete the older rule, so that there is always one. */
		ret = set_rule(change, true);
		return ret ? ret : set_rule(change, false);
	}
}

int apply_undo(const struct snapshot *snap, const struct change *change)
{
	switch (change->kind) {
	case CHANGE_LINK_UP:
	case CHANGE_ADDRESS:
		return undo_keeping_dependents(snap, change);
	case CHANGE_SOFT_DEVICE:
		return delete_device(port_numbered(snap, change->name, 1));
	case CHANGE_SYSCTL:
		return set_sysctl(link_by_index(snap, change->link)->name, change->name,
				  change->before);
	case CHANGE_ROUTE:
		return set_route(change, false);
	case CHANGE_NEIGHBOUR:
		return set_neighbour(change, false);
	default:
		return set_rule(change, false);
	}
}

void apply_modules(const struct driver *soft)
{
	/* rxe needs crc32_generic, but does not list it as a dependency. */
	char *arguments[] = { "modprobe",	    "-qa", "ib_uverbs", "rdma_ucm", "crc32_generic",
			      (char *)soft->module, NULL };
	pid_t child = child_fork_detached();

	if (!child) {
		execv("/sbin/modprobe", arguments);
		execvp(arguments[0], arguments);
		_exit(1);
	}
	if (child > 0)
		child_wait(child, MODPROBE_LIMIT_MS);
}
