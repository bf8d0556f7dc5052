/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "card/ethtool.h"

#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>

bool genl_open(struct genl *genl, const char *name, int version)
{
	if (netlink_open(NETLINK_GENERIC, &genl->socket))
		return false;
	genl->family = genl_ctrl_resolve(genl->socket, name);
	genl->version = version;
	if (genl->family < 0)
		nl_socket_free(genl->socket);
	return genl->family >= 0;
}

struct nl_msg *genl_request(const struct genl *genl, int command)
{
	struct nl_msg *request = nlmsg_alloc();

	if (request && !genlmsg_put(request, NL_AUTO_PORT, NL_AUTO_SEQ, genl->family, 0, 0,
				    (uint8_t)command, (uint8_t)genl->version)) {
		nlmsg_free(request);
		return NULL;
	}
	return request;
}

struct nlattr *genl_attribute(struct nlmsghdr *reply, int type)
{
	return nlmsg_find_attr(reply, GENL_HDRLEN, type);
}
