/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The netlink answers that only a card gives: its module's memory, and its PFC setting. */
#include <errno.h>
#include <netlink/genl/genl.h>
#include <stdlib.h>
#include <string.h>

#include "card/ethtool.h"

#include <linux/dcbnl.h>
#include <linux/ethtool_netlink.h>
#include <linux/rtnetlink.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
__typeof__(netlink_talk) __real_netlink_talk, __wrap_netlink_talk;
__typeof__(netlink_ask) __real_netlink_ask, __wrap_netlink_ask;

static int answer(struct nl_msg *request, struct nl_msg *reply, netlink_visit visit, void *context)
{
	int ret = visit(nlmsg_hdr(reply), context);

	nlmsg_free(request);
	nlmsg_free(reply);
	return ret;
}

/* A QSFP28 at 41.5 degrees, whose lanes receive 1, 0.5, 0.1 and 0 mW. */
int __wrap_netlink_talk(struct nl_sock *socket, struct nl_msg *request, netlink_visit visit,
			void *context)
{
	uint8_t memory[256] = { 0x11, [22] = 41, 128, [34] = 0x27, 0x10, 0x13, 0x88, 0x03, 0xe8 };
	struct nlmsghdr *header = request ? nlmsg_hdr(request) : NULL;
	struct nl_msg *reply;
	uint32_t offset;
	int ret;

	if (!header || header->nlmsg_type < GENL_START_ALLOC || header->nlmsg_type > GENL_MAX_ID ||
	    !genl_attribute(header, ETHTOOL_A_MODULE_EEPROM_I2C_ADDRESS) ||
	    genlmsg_hdr(header)->cmd != ETHTOOL_MSG_MODULE_EEPROM_GET)
		return __real_netlink_talk(socket, request, visit, context);

	/* The kernel checks the request and the user's rights before it finds that ethN has none.
	 */
	nlmsg_get(request);
	ret = __real_netlink_talk(socket, request, visit, context);
	offset = netlink_u32(genl_attribute(header, ETHTOOL_A_MODULE_EEPROM_OFFSET));
	if (ret != -EOPNOTSUPP) {
		nlmsg_free(request);
		return ret;
	}
	text_copy((char *)memory + 148, 17, "Example Optics  ");
	text_copy((char *)memory + 168, 17, "Q28-SR4         ");
	text_copy((char *)memory + 196, 17, "SN0017          ");
	reply = genl_request(&(struct genl){ 0 }, ETHTOOL_MSG_MODULE_EEPROM_GET_REPLY);
	nla_put(reply, ETHTOOL_A_MODULE_EEPROM_DATA, MODULE_HALF_PAGE, memory + offset);
	return answer(request, reply, visit, context);
}

/* LOOPNIC_CARD_PFC has the mask of the lossless priorities. */
int __wrap_netlink_ask(int protocol, struct nl_msg *request, netlink_visit visit, void *context)
{
	struct ieee_pfc pfc = { .pfc_en = (uint8_t)text_to_number(getenv("LOOPNIC_CARD_PFC"), 0) };
	struct nl_msg *reply;
	struct nlattr *ieee;

	if (protocol != NETLINK_ROUTE || !pfc.pfc_en ||
	    nlmsg_hdr(request)->nlmsg_type != RTM_GETDCB)
		return __real_netlink_ask(protocol, request, visit, context);
	reply = netlink_request(RTM_GETDCB, 0, &(struct dcbmsg){ 0 }, sizeof(struct dcbmsg));
	ieee = nla_nest_start(reply, DCB_ATTR_IEEE);
	nla_put(reply, DCB_ATTR_IEEE_PFC, sizeof(pfc), &pfc);
	nla_nest_end(reply, ieee);
	return answer(request, reply, visit, context);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
