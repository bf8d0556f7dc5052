/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <errno.h>
#include <string.h>

#include "evidence/sources.h"
#include "observe/netlink.h"

/* After the C library's headers, which these would clash with. */
#include <linux/inet_diag.h>
#include <linux/sock_diag.h>

#define SUBSCRIPTION_BYTES (4 << 20)
/* A host that closes sockets without pause must not hold the caller. */
#define MOST_AT_ONCE 4096
#define STATES_WITH_COUNTS (~((1U << TCP_TIME_WAIT) | (1U << TCP_LISTEN)))

static struct ip_endpoint read_endpoint(int family, const void *address, in_port_t port)
{
	union ip_sockaddr endpoint = { .in6 = { .sin6_family = (sa_family_t)family,
						.sin6_port = port } };

	if (family == AF_INET)
		memcpy(&endpoint.in.sin_addr, address, sizeof(struct in_addr));
	else
		memcpy(&endpoint.in6.sin6_addr, address, sizeof(struct in6_addr));
	return ip_endpoint_of(&endpoint);
}

static int add_socket(struct nlmsghdr *reply, void *sockets)
{
	const struct inet_diag_msg *message = nlmsg_data(reply);
	struct nlattr *attribute = nlmsg_find_attr(reply, sizeof(*message), INET_DIAG_INFO);
	struct tcp_socket *socket;

	if (!attribute)
		return 0;
	socket = list_append(((struct tcp_sockets *)sockets)->list);
	if (!socket)
		return -ENOMEM;
	*socket = (struct tcp_socket){
		.source = read_endpoint(message->idiag_family, message->id.idiag_src,
					message->id.idiag_sport),
		.destination = read_endpoint(message->idiag_family, message->id.idiag_dst,
					     message->id.idiag_dport),
		.closed = !(reply->nlmsg_flags & NLM_F_MULTI),
	};
	read_tcp_info(nla_data(attribute), (size_t)nla_len(attribute), socket);
	return 0;
}

int subscribe_to_sockets(struct nl_sock **subscription)
{
	int ret = netlink_open(NETLINK_SOCK_DIAG, subscription);

	if (ret)
		return ret;
	nl_socket_disable_seq_check(*subscription);
	nl_socket_set_buffer_size(*subscription, SUBSCRIPTION_BYTES, 0);
	if (!nl_socket_set_nonblocking(*subscription) &&
	    !nl_socket_add_memberships(*subscription, SKNLGRP_INET_TCP_DESTROY,
				       SKNLGRP_INET6_TCP_DESTROY, 0))
		return 0;
	nl_socket_free(*subscription);
	*subscription = NULL;
	return -EIO;
}

static int on_announcement(struct nl_msg *message, void *sockets)
{
	add_socket(nlmsg_hdr(message), sockets);
	return NL_OK;
}

void observe_closed_sockets(struct nl_sock *subscription, struct tcp_sockets *sockets)
{
	nl_socket_modify_cb(subscription, NL_CB_VALID, NL_CB_CUSTOM, on_announcement, sockets);
	for (int i = 0; i < MOST_AT_ONCE && nl_recvmsgs_default(subscription) != -NLE_AGAIN; i++)
		continue;
}

int observe_open_sockets(struct tcp_sockets *sockets)
{
	return netlink_dump_tcp(STATES_WITH_COUNTS, add_socket, sockets);
}
