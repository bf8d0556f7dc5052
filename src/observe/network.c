/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Netdevs, addresses, routes, rules and neighbours, from rtnetlink. */
#include <errno.h>
#include <netinet/in.h>
#include <string.h>

#include "observe/netlink.h"
#include "observe/observe.h"

/* After the C library's headers, which these would clash with. */
#include <linux/fib_rules.h>
#include <linux/if.h>
#include <linux/if_ether.h>
#include <linux/ip.h>
#include <linux/ipv6.h>
#include <linux/rtnetlink.h>

static bool is_ip(int family)
{
	return family == AF_INET || family == AF_INET6;
}

static void put_hex(char *to, size_t size, const struct nlattr *attribute)
{
	static const char digits[] = "0123456789abcdef";
	const uint8_t *bytes = attribute ? nla_data(attribute) : NULL;

	for (size_t i = 0; bytes && i < (size_t)nla_len(attribute) && 3 * i + 3 <= size; i++) {
		if (i)
			*to++ = ':';
		*to++ = digits[bytes[i] >> 4];
		*to++ = digits[bytes[i] & 0xf];
	}
	*to = '\0';
}

/* A netdev's sysctls come as one array of numbers. */
static int conf_value(const struct nlattr *conf, size_t index)
{
	int value = 0;

	if (conf && (index + 1) * sizeof(value) <= (size_t)nla_len(conf))
		memcpy(&value, (char *)nla_data(conf) + index * sizeof(value), sizeof(value));
	return value;
}

static void read_link_conf(struct link *link, const struct nlattr *families)
{
	struct nlattr *ipv4 = netlink_nested(netlink_nested(families, AF_INET), IFLA_INET_CONF);
	struct nlattr *ipv6 = netlink_nested(netlink_nested(families, AF_INET6), IFLA_INET6_CONF);

	link->conf.accept_local = conf_value(ipv4, IPV4_DEVCONF_ACCEPT_LOCAL - 1);
	link->conf.rp_filter = conf_value(ipv4, IPV4_DEVCONF_RP_FILTER - 1);
	link->conf.arp_filter = conf_value(ipv4, IPV4_DEVCONF_ARPFILTER - 1);
	link->conf.arp_ignore = conf_value(ipv4, IPV4_DEVCONF_ARP_IGNORE - 1);
	link->ipv6 = ipv6 && !conf_value(ipv6, DEVCONF_DISABLE_IPV6);
}

/* IFLA_LINK is also a veth's peer and a tunnel's way out, and those are no parents. */
static bool is_stacked(const char *kind)
{
	static const char *const kinds[] = { "vlan", "macvlan", "macvtap", "ipvlan", "ipoib" };

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (!strcmp(kind, kinds[i]))
			return true;
	return false;
}

static void read_kind_data(struct link *link, const struct nlattr *data)
{
	struct nlattr *vlan = link_is(link, "vlan") ? netlink_nested(data, IFLA_VLAN_ID) : NULL;

	if (vlan)
		link->vlan = nla_get_u16(vlan);
	if (link_is(link, "vrf"))
		link->vrf_table = netlink_u32(netlink_nested(data, IFLA_VRF_TABLE));
	if (link_is(link, "macvlan") || link_is(link, "macvtap"))
		link->passthrough = netlink_u32(netlink_nested(data, IFLA_MACVLAN_MODE)) ==
				    MACVLAN_MODE_PASSTHRU;
}

static int add_link(struct nlmsghdr *reply, void *context)
{
	struct link *link = list_append(((struct snapshot *)context)->links);
	const struct ifinfomsg *header = nlmsg_data(reply);
	struct nlattr *at[IFLA_MAX + 1];
	int xdp;

	if (!link)
		return -ENOMEM;
	if (nlmsg_parse(reply, sizeof(*header), at, IFLA_MAX, NULL))
		return -EPROTO;

	link->index = header->ifi_index;
	link->up = header->ifi_flags & IFF_UP;
	link->carrier = header->ifi_flags & IFF_LOWER_UP;
	link->no_arp = header->ifi_flags & IFF_NOARP;
	link->mtu = (int)netlink_u32(at[IFLA_MTU]);
	link->master = (int)netlink_u32(at[IFLA_MASTER]);
	netlink_text(link->name, at[IFLA_IFNAME]);
	netlink_text(link->kind, netlink_nested(at[IFLA_LINKINFO], IFLA_INFO_KIND));
	netlink_text(link->switch_port, at[IFLA_PHYS_PORT_NAME]);
	put_hex(link->mac, sizeof(link->mac), at[IFLA_ADDRESS]);
	put_hex(link->switch_id, sizeof(link->switch_id), at[IFLA_PHYS_SWITCH_ID]);
	/* A shorter id numbers the ports of one card, and another card has the same. */
	if (at[IFLA_PHYS_PORT_ID] && nla_len(at[IFLA_PHYS_PORT_ID]) >= ETH_ALEN)
		put_hex(link->port_id, sizeof(link->port_id), at[IFLA_PHYS_PORT_ID]);
	read_link_conf(link, at[IFLA_AF_SPEC]);
	xdp = netlink_u8(netlink_nested(at[IFLA_XDP], IFLA_XDP_ATTACHED));
	link->xdp = xdp < XDP_MODE_SEVERAL ? xdp : XDP_MODE_SEVERAL;

	if (is_stacked(link->kind) && !at[IFLA_LINK_NETNSID] &&
	    (int)netlink_u32(at[IFLA_LINK]) != link->index)
		link->parent = (int)netlink_u32(at[IFLA_LINK]);
	read_kind_data(link, netlink_nested(at[IFLA_LINKINFO], IFLA_INFO_DATA));
	return 0;
}

static int add_addr(struct nlmsghdr *reply, void *context)
{
	const struct ifaddrmsg *header = nlmsg_data(reply);
	struct nlattr *at[IFA_MAX + 1];
	struct link_addr *addr;

	if (!is_ip(header->ifa_family))
		return 0;
	if (nlmsg_parse(reply, sizeof(*header), at, IFA_MAX, NULL))
		return -EPROTO;
	addr = list_append(((struct snapshot *)context)->addrs);
	if (!addr)
		return -ENOMEM;

	addr->link = (int)header->ifa_index;
	addr->ip = netlink_ip(header->ifa_family, at[IFA_LOCAL] ? at[IFA_LOCAL] : at[IFA_ADDRESS]);
	addr->prefix = header->ifa_prefixlen;
	addr->tentative = header->ifa_flags & (IFA_F_TENTATIVE | IFA_F_DADFAILED);
	addr->duplicate = header->ifa_flags & IFA_F_DADFAILED;
	return 0;
}

static enum route_type route_type(int type)
{
	switch (type) {
	case RTN_UNICAST:
		return ROUTE_UNICAST;
	case RTN_LOCAL:
		return ROUTE_LOCAL;
	case RTN_THROW:
		return ROUTE_THROW;
	default:
		return ROUTE_REJECT;
	}
}

static int add_hop(struct snapshot *snap, const struct route *route, int link)
{
	struct route *hop = list_append(snap->routes);

	if (!hop)
		return -ENOMEM;
	*hop = *route;
	hop->link = link;
	return 0;
}

static int add_route(struct nlmsghdr *reply, void *context)
{
	const struct rtmsg *header = nlmsg_data(reply);
	struct nlattr *at[RTA_MAX + 1];
	struct route route;
	struct rtnexthop *hop;
	int left, ret = 0;

	if (!is_ip(header->rtm_family) || (header->rtm_flags & RTM_F_CLONED) ||
	    header->rtm_type == RTN_BROADCAST || header->rtm_type == RTN_MULTICAST)
		return 0;
	if (nlmsg_parse(reply, sizeof(*header), at, RTA_MAX, NULL))
		return -EPROTO;

	route = (struct route){
		.to = netlink_ip(header->rtm_family, at[RTA_DST]),
		.prefix = header->rtm_dst_len,
		.table = at[RTA_TABLE] ? nla_get_u32(at[RTA_TABLE]) : header->rtm_table,
		.metric = netlink_u32(at[RTA_PRIORITY]),
		.type = route_type(header->rtm_type),
		.source = netlink_ip(header->rtm_family, at[RTA_PREFSRC]),
		.gateway = netlink_ip(header->rtm_family, at[RTA_GATEWAY]),
		.protocol = header->rtm_protocol,
	};
	route.to.family = header->rtm_family;
	if (!at[RTA_MULTIPATH])
		return add_hop(context, &route, (int)netlink_u32(at[RTA_OIF]));

	hop = nla_data(at[RTA_MULTIPATH]);
	for (left = nla_len(at[RTA_MULTIPATH]); !ret && RTNH_OK(hop, left); hop = RTNH_NEXT(hop)) {
		route.gateway =
			netlink_ip(header->rtm_family,
				   nla_find((struct nlattr *)RTNH_DATA(hop),
					    hop->rtnh_len - (int)sizeof(*hop), RTA_GATEWAY));
		ret = add_hop(context, &route, hop->rtnh_ifindex);
		left -= RTNH_ALIGN(hop->rtnh_len);
	}
	return ret;
}

static enum rule_action rule_action(int action)
{
	switch (action) {
	case FR_ACT_TO_TBL:
		return RULE_LOOKUP;
	case FR_ACT_GOTO:
		return RULE_GOTO;
	case FR_ACT_NOP:
		return RULE_NOP;
	default:
		return RULE_REJECT;
	}
}

static int add_rule(struct nlmsghdr *reply, void *context)
{
	const struct fib_rule_hdr *header = nlmsg_data(reply);
	struct nlattr *at[FRA_MAX + 1];
	struct rule *rule;

	if (!is_ip(header->family))
		return 0;
	if (nlmsg_parse(reply, sizeof(*header), at, FRA_MAX, NULL))
		return -EPROTO;
	rule = list_append(((struct snapshot *)context)->rules);
	if (!rule)
		return -ENOMEM;

	rule->family = header->family;
	rule->priority = netlink_u32(at[FRA_PRIORITY]);
	rule->action = rule_action(header->action);
	rule->target = netlink_u32(at[rule->action == RULE_GOTO ? FRA_GOTO : FRA_TABLE]);
	rule->from = netlink_ip(header->family, at[FRA_SRC]);
	rule->from_prefix = header->src_len;
	rule->to = netlink_ip(header->family, at[FRA_DST]);
	rule->to_prefix = header->dst_len;
	netlink_text(rule->iif, at[FRA_IIFNAME]);
	netlink_text(rule->oif, at[FRA_OIFNAME]);
	if (at[FRA_SUPPRESS_PREFIXLEN])
		rule->shortest_prefix = (int)(nla_get_u32(at[FRA_SUPPRESS_PREFIXLEN]) + 1);
	rule->invert = header->flags & FIB_RULE_INVERT;
	rule->by_vrf = netlink_u8(at[FRA_L3MDEV]);
	rule->other_selectors = header->tos || at[FRA_FWMARK] || at[FRA_TUN_ID] ||
				at[FRA_UID_RANGE] || at[FRA_IP_PROTO] || at[FRA_SPORT_RANGE] ||
				at[FRA_DPORT_RANGE];
	rule->protocol = netlink_u8(at[FRA_PROTOCOL]);
	return 0;
}

static int add_neighbour(struct nlmsghdr *reply, void *context)
{
	const struct ndmsg *header = nlmsg_data(reply);
	struct nlattr *at[NDA_MAX + 1];
	struct neighbour *entry;

	if (!is_ip(header->ndm_family) || (header->ndm_state & NUD_NOARP))
		return 0;
	if (nlmsg_parse(reply, sizeof(*header), at, NDA_MAX, NULL))
		return -EPROTO;
	if (!at[NDA_LLADDR] || !at[NDA_DST])
		return 0;
	entry = list_append(((struct snapshot *)context)->neighbours);
	if (!entry)
		return -ENOMEM;

	entry->link = header->ndm_ifindex;
	entry->ip = netlink_ip(header->ndm_family, at[NDA_DST]);
	entry->permanent = header->ndm_state & NUD_PERMANENT;
	put_hex(entry->mac, sizeof(entry->mac), at[NDA_LLADDR]);
	return 0;
}

static struct nl_msg *dump_request(int type, size_t header_size)
{
	static const struct ifinfomsg any_family;
	struct nl_msg *request = netlink_request(type, NLM_F_DUMP, &any_family, header_size);

	if (request && type == RTM_GETLINK &&
	    nla_put_u32(request, IFLA_EXT_MASK, RTEXT_FILTER_SKIP_STATS)) {
		nlmsg_free(request);
		return NULL;
	}
	return request;
}

int observe_network(struct snapshot *snap)
{
	static const struct {
		int type;
		size_t header_size;
		netlink_visit add;
	} dumps[] = {
		{ RTM_GETLINK, sizeof(struct ifinfomsg), add_link },
		{ RTM_GETADDR, sizeof(struct ifaddrmsg), add_addr },
		{ RTM_GETROUTE, sizeof(struct rtmsg), add_route },
		{ RTM_GETRULE, sizeof(struct fib_rule_hdr), add_rule },
		{ RTM_GETNEIGH, sizeof(struct ndmsg), add_neighbour },
	};
	struct nl_sock *socket;
	int ret = netlink_open(NETLINK_ROUTE, &socket);

	for (size_t i = 0; !ret && i < ARRAY_SIZE(dumps); i++) {
		ret = netlink_talk(socket, dump_request(dumps[i].type, dumps[i].header_size),
				   dumps[i].add, snap);
		if (ret == -EOPNOTSUPP && dumps[i].type == RTM_GETRULE)
			ret = 0;
	}
	nl_socket_free(socket);
	return ret;
}
