/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "card/ethtool.h"

#include <linux/ethtool_netlink.h>
#include <string.h>

#include "observe/observe.h"

/* ETHTOOL_A_LINKSTATE_EXT_DOWN_CNT, which headers from before Linux 6.2 lack. */
#define LINKSTATE_DOWN_COUNT (ETHTOOL_A_LINKSTATE_EXT_SUBSTATE + 1)

/* The attribute is an array: empty if the driver has no such count, else the total, then lanes. */
static struct rig_count element(const struct nlattr *array, size_t index)
{
	struct rig_count count = { array && (size_t)nla_len(array) / sizeof(uint64_t) > index };

	if (count.known)
		memcpy(&count.value, (const uint64_t *)nla_data(array) + index,
		       sizeof(count.value));
	return count;
}

static const char *fec_name(uint32_t link_mode)
{
	switch (link_mode) {
	case ETHTOOL_LINK_MODE_FEC_NONE_BIT:
		return "off";
	case ETHTOOL_LINK_MODE_FEC_RS_BIT:
		return "rs";
	case ETHTOOL_LINK_MODE_FEC_BASER_BIT:
		return "baser";
	case ETHTOOL_LINK_MODE_FEC_LLRS_BIT:
		return "llrs";
	default:
		return NULL;
	}
}

int rig_take_fec_reply(struct nlmsghdr *reply, void *context)
{
	const struct nlattr *all = rig_genl_attribute(reply, ETHTOOL_A_FEC_STATS);
	const struct nlattr *blocks = rig_nl_nested(all, ETHTOOL_A_FEC_STAT_CORRECTED);
	const struct nlattr *bits = rig_nl_nested(all, ETHTOOL_A_FEC_STAT_CORR_BITS);
	struct rig_link_counts *counts = context;

	counts->fec = fec_name(rig_nl_u32(rig_genl_attribute(reply, ETHTOOL_A_FEC_ACTIVE)));
	counts->corrected = element(blocks, 0);
	counts->corrected_bits = element(bits, 0);
	counts->uncorrected = element(rig_nl_nested(all, ETHTOOL_A_FEC_STAT_UNCORR), 0);
	for (size_t lane = 0; lane < RIG_MAX_LANES; lane++)
		counts->lanes[lane] = element(element(bits, 1).known ? bits : blocks, 1 + lane);
	return 0;
}

int rig_take_link_state_reply(struct nlmsghdr *reply, void *context)
{
	const struct nlattr *count = rig_genl_attribute(reply, LINKSTATE_DOWN_COUNT);
	struct rig_link_counts *counts = context;

	if (count)
		counts->flaps = (struct rig_count){ true, rig_nl_u32(count) };
	return 0;
}

static struct nl_msg *statistics_request(const struct rig_genl *genl, int command, int header_type,
					 const struct rig_link *link)
{
	struct nl_msg *request = rig_genl_request(genl, command);
	struct nlattr *header =
		request ? nla_nest_start(request, NLA_F_NESTED | header_type) : NULL;

	if (!header || nla_put_u32(request, ETHTOOL_A_HEADER_DEV_INDEX, (uint32_t)link->index) ||
	    nla_put_u32(request, ETHTOOL_A_HEADER_FLAGS,
			ETHTOOL_FLAG_STATS | ETHTOOL_FLAG_COMPACT_BITSETS) ||
	    nla_nest_end(request, header)) {
		nlmsg_free(request);
		return NULL;
	}
	return request;
}

void rig_read_link_counts(const struct rig_link *link, struct rig_link_counts *counts)
{
	/* The card's own count replaces this where there is one: it sees briefer flaps. */
	int64_t downs = rig_number(
		rig_read_line("/sys/class/net/%s/carrier_down_count", link->name).text, -1);
	struct rig_genl genl;

	*counts = (struct rig_link_counts){ .is_read = true };
	if (downs >= 0)
		counts->flaps = (struct rig_count){ true, (uint64_t)downs };
	if (!link->index || !rig_genl_open(&genl, ETHTOOL_GENL_NAME, ETHTOOL_GENL_VERSION))
		return;
	/* A driver or kernel that refuses leaves those counts unknown. */
	rig_nl_talk(genl.socket,
		    statistics_request(&genl, ETHTOOL_MSG_FEC_GET, ETHTOOL_A_FEC_HEADER, link),
		    rig_take_fec_reply, counts);
	rig_nl_talk(genl.socket,
		    statistics_request(&genl, ETHTOOL_MSG_LINKSTATE_GET, ETHTOOL_A_LINKSTATE_HEADER,
				       link),
		    rig_take_link_state_reply, counts);
	nl_socket_free(genl.socket);
}

struct rig_count rig_link_count(const struct rig_link_counts *counts, const char *name)
{
	if (!strcmp(name, RIG_FLAPS))
		return counts->flaps;
	if (!strcmp(name, RIG_FEC_CORRECTED))
		return counts->corrected;
	if (!strcmp(name, RIG_FEC_CORRECTED_BITS))
		return counts->corrected_bits;
	if (!strcmp(name, RIG_FEC_UNCORRECTED))
		return counts->uncorrected;
	for (int lane = 0; lane < RIG_MAX_LANES; lane++)
		if (!strcmp(name, rig_format(RIG_FEC_LANE "%d", lane).text))
			return counts->lanes[lane];
	return (struct rig_count){ 0 };
}
