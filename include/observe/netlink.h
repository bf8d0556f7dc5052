/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Requests to the kernel, over libnl. */
#ifndef OBSERVE_NETLINK_H
#define OBSERVE_NETLINK_H

#include <netlink/attr.h>
#include <netlink/msg.h>
#include <netlink/netlink.h>

#include "model/base.h"
#include "model/ip.h"

/* Called for each reply; returns 0 or -errno. */
typedef int (*netlink_visit)(struct nlmsghdr *reply, void *context);

/* Returns 0 or -errno. Free the socket with nl_socket_free(). */
int netlink_open(int protocol, struct nl_sock **socket);
/* A request that begins with @header, or NULL. */
struct nl_msg *netlink_request(int type, int flags, const void *header, size_t size);
/* An RDMA netlink request; @device_index is left out if negative. */
struct nl_msg *netlink_rdma_request(int command, int flags, int device_index);
/* Asks for the device's node under /dev/infiniband, and its driver. */
struct nl_msg *netlink_chardev_request(int device_index);
/* Sends and frees @request, which may be NULL. Returns 0 or -errno; -EINTR asks for a retry. */
int netlink_talk(struct nl_sock *socket, struct nl_msg *request, netlink_visit visit,
		 void *context);
/* The same, on a socket of its own. */
int netlink_ask(int protocol, struct nl_msg *request, netlink_visit visit, void *context);
/* Visits each TCP socket whose state has its bit in @states. The replies hold its tcp_info. */
int netlink_dump_tcp(uint32_t states, netlink_visit visit, void *context);

/* The attribute of @type within @parent, which may be NULL. */
struct nlattr *netlink_nested(const struct nlattr *parent, int type);
/* An attribute that is absent reads as zero, or as the empty string. */
uint32_t netlink_u32(const struct nlattr *attribute);
uint8_t netlink_u8(const struct nlattr *attribute);
struct ip_addr netlink_ip(int family, const struct nlattr *attribute);
#define netlink_text(array, attribute) netlink_copy_text(array, sizeof(array), attribute)
void netlink_copy_text(char *to, size_t size, const struct nlattr *attribute);

/* flow_control.c: fills a struct flow_control from the reply to DCB_CMD_IEEE_GET. */
int take_dcb_reply(struct nlmsghdr *reply, void *flow_control);

#endif
