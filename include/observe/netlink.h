/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Requests to the kernel, over libnl. */
#ifndef RIG_NETLINK_H
#define RIG_NETLINK_H

#include <netlink/attr.h>
#include <netlink/msg.h>
#include <netlink/netlink.h>

#include "model/base.h"
#include "model/ip.h"

/* Called for each reply; returns 0 or -errno. */
typedef int (*rig_nl_visit)(struct nlmsghdr *reply, void *context);

/* Returns 0 or -errno. Free the socket with nl_socket_free(). */
int rig_nl_open(int protocol, struct nl_sock **socket);
/* A request that begins with @header, or NULL. */
struct nl_msg *rig_nl_request(int type, int flags, const void *header, size_t size);
/* An RDMA netlink request; @device_index is left out if negative. */
struct nl_msg *rig_nl_rdma_request(int command, int flags, int device_index);
/* Asks for the device's node under /dev/infiniband, and its driver. */
struct nl_msg *rig_nl_chardev_request(int device_index);
/* Sends and frees @request, which may be NULL. Returns 0 or -errno; -EINTR asks for a retry. */
int rig_nl_talk(struct nl_sock *socket, struct nl_msg *request, rig_nl_visit visit, void *context);
/* The same, on a socket of its own. */
int rig_nl_ask(int protocol, struct nl_msg *request, rig_nl_visit visit, void *context);
/* Visits each TCP socket whose state has its bit in @states. The replies hold its tcp_info. */
int rig_nl_dump_tcp(uint32_t states, rig_nl_visit visit, void *context);

/* The attribute of @type within @parent, which may be NULL. */
struct nlattr *rig_nl_nested(const struct nlattr *parent, int type);
/* An attribute that is absent reads as zero, or as the empty string. */
uint32_t rig_nl_u32(const struct nlattr *attribute);
uint8_t rig_nl_u8(const struct nlattr *attribute);
struct rig_ip rig_nl_ip(int family, const struct nlattr *attribute);
#define rig_nl_text(array, attribute) rig_nl_copy_text(array, sizeof(array), attribute)
void rig_nl_copy_text(char *to, size_t size, const struct nlattr *attribute);

/* flow_control.c: fills a struct rig_flow_control from the reply to DCB_CMD_IEEE_GET. */
int rig_take_dcb_reply(struct nlmsghdr *reply, void *flow_control);

#endif
