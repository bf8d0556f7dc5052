/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "card/ethtool.h"

#include <errno.h>
#include <linux/ethtool_netlink.h>
#include <string.h>

#include "base/cli.h"
#include "observe/observe.h"

/* ETHTOOL_A_LINKSTATE_EXT_DOWN_CNT, which headers from before Linux 6.2 lack. */
#define LINKSTATE_DOWN_COUNT (ETHTOOL_A_LINKSTATE_EXT_SUBSTATE + 1)

/* The attribute is an array: empty if the driver has no such count, else the total, then lanes. */
static struct count element(const struct nlattr *array, size_t index)
{
	struct count count = { array && (size_t)nla_len(array) / sizeof(uint64_t) > index };

	if (count.known)
		memcpy(&count.value, (const char *)nla_data(array) + index * sizeof(uint64_t),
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

int take_fec_reply(struct nlmsghdr *reply, void *context)
{
	const struct nlattr *all = genl_attribute(reply, ETHTOOL_A_FEC_STATS);
	const struct nlattr *blocks = netlink_nested(all, ETHTOOL_A_FEC_STAT_CORRECTED);
	const struct nlattr *bits = netlink_nested(all, ETHTOOL_A_FEC_STAT_CORR_BITS);
	struct link_counts *counts = context;

	counts->fec = fec_name(netlink_u32(genl_attribute(reply, ETHTOOL_A_FEC_ACTIVE)));
	counts->corrected = element(blocks, 0);
	counts->corrected_bits = element(bits, 0);
	counts->uncorrected = element(netlink_nested(all, ETHTOOL_A_FEC_STAT_UNCORR), 0);
	for (size_t lane = 0; lane < MAX_LANES; lane++)
		counts->lanes[lane] = element(element(bits, 1).known ? bits : blocks, 1 + lane);
	return 0;
}

int take_link_state_reply(struct nlmsghdr *reply, void *context)
{
	const struct nlattr *count = genl_attribute(reply, LINKSTATE_DOWN_COUNT);
	struct link_counts *counts = context;

	if (count)
		counts->flaps = (struct count){ true, netlink_u32(count) };
	return 0;
}

static struct nl_msg *request_for(const struct genl *genl, int command, int header_type,
				  const struct link *link, uint32_t flags)
{
	struct nl_msg *request = genl_request(genl, command);
	struct nlattr *header =
		request ? nla_nest_start(request, NLA_F_NESTED | header_type) : NULL;

	if (!header || nla_put_u32(request, ETHTOOL_A_HEADER_DEV_INDEX, (uint32_t)link->index) ||
	    nla_put_u32(request, ETHTOOL_A_HEADER_FLAGS, flags | ETHTOOL_FLAG_COMPACT_BITSETS) ||
	    nla_nest_end(request, header)) {
		nlmsg_free(request);
		return NULL;
	}
	return request;
}

void read_link_counts(const struct link *link, struct link_counts *counts)
{
	/* The card's own count replaces this where there is one: it sees briefer flaps. */
	int64_t downs = text_to_number(
		read_line("/sys/class/net/%s/carrier_down_count", link->name).text, -1);
	struct genl genl;

	*counts = (struct link_counts){ .is_read = true };
	if (downs >= 0)
		counts->flaps = (struct count){ true, (uint64_t)downs };
	if (!link->index || !genl_open(&genl, ETHTOOL_GENL_NAME, ETHTOOL_GENL_VERSION))
		return;
	/* A driver or kernel that refuses leaves those counts unknown. */
	netlink_talk(genl.socket,
		     request_for(&genl, ETHTOOL_MSG_FEC_GET, ETHTOOL_A_FEC_HEADER, link,
				 ETHTOOL_FLAG_STATS),
		     take_fec_reply, counts);
	netlink_talk(genl.socket,
		     request_for(&genl, ETHTOOL_MSG_LINKSTATE_GET, ETHTOOL_A_LINKSTATE_HEADER, link,
				 ETHTOOL_FLAG_STATS),
		     take_link_state_reply, counts);
	nl_socket_free(genl.socket);
}

struct count link_count(const struct link_counts *counts, const char *name)
{
	if (!strcmp(name, COUNTER_FLAPS))
		return counts->flaps;
	if (!strcmp(name, COUNTER_FEC_CORRECTED))
		return counts->corrected;
	if (!strcmp(name, COUNTER_FEC_CORRECTED_BITS))
		return counts->corrected_bits;
	if (!strcmp(name, COUNTER_FEC_UNCORRECTED))
		return counts->uncorrected;
	for (int lane = 0; lane < MAX_LANES; lane++)
		if (!strcmp(name, text_format(COUNTER_FEC_LANE "%d", lane).text))
			return counts->lanes[lane];
	return (struct count){ 0 };
}

struct module_source {
	struct genl genl;
	const struct link *link;
};

static int take_half_page(struct nlmsghdr *reply, void *data)
{
	const struct nlattr *found = genl_attribute(reply, ETHTOOL_A_MODULE_EEPROM_DATA);

	return nla_memcpy(data, found, MODULE_HALF_PAGE) == MODULE_HALF_PAGE ? 0 : -EPROTO;
}

static bool read_half_page(void *context, uint8_t address, uint8_t page, uint32_t offset,
			   uint8_t data[MODULE_HALF_PAGE])
{
	const struct module_source *source = context;
	struct nl_msg *request =
		cli_need(request_for(&source->genl, ETHTOOL_MSG_MODULE_EEPROM_GET,
				     ETHTOOL_A_MODULE_EEPROM_HEADER, source->link, 0));

	nla_put_u8(request, ETHTOOL_A_MODULE_EEPROM_I2C_ADDRESS, address);
	nla_put_u8(request, ETHTOOL_A_MODULE_EEPROM_PAGE, page);
	nla_put_u32(request, ETHTOOL_A_MODULE_EEPROM_OFFSET, offset);
	nla_put_u32(request, ETHTOOL_A_MODULE_EEPROM_LENGTH, MODULE_HALF_PAGE);
	return !netlink_talk(source->genl.socket, request, take_half_page, data);
}

struct module observe_module(const struct snapshot *snap, const struct port *port)
{
	struct module_source source = { .link = link_root(snap, port->link) };
	struct module module = { 0 };

	if (source.link->index &&
	    genl_open(&source.genl, ETHTOOL_GENL_NAME, ETHTOOL_GENL_VERSION)) {
		module = decode_module(read_half_page, &source);
		nl_socket_free(source.genl.socket);
	}
	return module;
}
