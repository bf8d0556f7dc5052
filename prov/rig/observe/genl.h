/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Requests to the kernel's generic netlink families. */
#ifndef RIG_GENL_H
#define RIG_GENL_H

#include "rig/observe/netlink.h"

struct rig_genl {
	struct nl_sock *socket;
	int family, version;
};

/* False if the kernel has no such family. Otherwise free the socket with nl_socket_free(). */
bool rig_genl_open(struct rig_genl *genl, const char *name, int version);
/* NULL when memory has run out. Send it with rig_nl_talk(). */
struct nl_msg *rig_genl_request(const struct rig_genl *genl, int command);
struct nlattr *rig_genl_attribute(struct nlmsghdr *reply, int type);

#endif
