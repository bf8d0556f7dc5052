/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "card/card.h"

#include <infiniband/verbs.h>
#include <limits.h>
#include <linux/devlink.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "card/ethtool.h"
#include "observe/observe.h"

/* The fields that are read-only come first, and a card gives its data slowly. */
#define VPD_BYTES 1024
#define MOST_PCIE_LANES 32

static struct pcie read_pcie(const char *folder, const char *which)
{
	int64_t width = text_to_number(read_line("%s/%s_link_width", folder, which).text, 0);

	return (struct pcie){
		strtod(read_line("%s/%s_link_speed", folder, which).text, NULL),
		width <= MOST_PCIE_LANES ? (int)width : 0,
	};
}

static void keep_narrower(struct pcie *narrowest, struct pcie link)
{
	if (!narrowest->width || pcie_bps(link) < pcie_bps(*narrowest))
		*narrowest = link;
}

/* What both @folder and its parent support. It carries nothing if that is not known. */
static struct pcie read_both_ends(const char *folder)
{
	struct pcie lower = read_pcie(folder, "max"), upper = read_pcie(folder, "../max");

	/* QEMU's root port claims 32 lanes, whatever slot the card is really in. */
	if (upper.width == MOST_PCIE_LANES)
		upper.width = 0;
	return (struct pcie){ MIN(lower.gigatransfers, upper.gigatransfers),
			      MIN(lower.width, upper.width) };
}

static void read_vpd(const char *folder, struct card_info *card)
{
	FILE *file = fopen(text_format("%s/vpd", folder).text, "re");
	uint8_t data[VPD_BYTES];
	size_t size;

	if (!file)
		return;
	setvbuf(file, NULL, _IONBF, 0);
	size = fread(data, 1, sizeof(data), file);
	fclose(file);
	text_set(card->serial, vpd_value(data, size, "SN").text);
	text_set(card->board, vpd_value(data, size, "PN").text);
}

void observe_pci(const char *folder, struct card_info *card)
{
	struct pcie supported = { 0 };
	char path[PATH_MAX], *cut;

	if (!realpath(folder, path))
		return;
	read_vpd(folder, card);
	card->pcie_capable = read_pcie(path, "max");
	/* Functions differ after the last dot. */
	text_set(card->slot, strrchr(path, '/') + 1);
	card->slot[strcspn(card->slot, ".")] = '\0';

	/*
	 * Behind a switch, which some cards have on board, the card's own link looks fine. Every
	 * second folder upward is the lower end of a link, and its parent is the upper end.
	 */
	for (int level = 0; (cut = strrchr(path, '/')); *cut = '\0', level++) {
		struct pcie link = read_pcie(path, "current");

		if (pcie_bps(link) <= 0)
			break;
		keep_narrower(&card->pcie, link);
		if (level % 2 == 0)
			supported = read_both_ends(path);
		keep_narrower(&card->pcie_healthy, pcie_bps(supported) > 0 ? supported : link);
	}
}

static int take_serial(struct nlmsghdr *reply, void *context)
{
	struct nlattr *board = genl_attribute(reply, DEVLINK_ATTR_INFO_BOARD_SERIAL_NUMBER);
	struct card_info *card = context;

	netlink_text(card->serial,
		     board ? board : genl_attribute(reply, DEVLINK_ATTR_INFO_SERIAL_NUMBER));
	return 0;
}

static void ask_devlink(const char *function, struct card_info *card)
{
	struct nl_msg *request;
	struct genl genl;

	if (!genl_open(&genl, DEVLINK_GENL_NAME, DEVLINK_GENL_VERSION))
		return;
	request = genl_request(&genl, DEVLINK_CMD_INFO_GET);
	if (request && !nla_put_string(request, DEVLINK_ATTR_BUS_NAME, "pci") &&
	    !nla_put_string(request, DEVLINK_ATTR_DEV_NAME, function))
		netlink_talk(genl.socket, request, take_serial, card);
	else
		nlmsg_free(request);
	nl_socket_free(genl.socket);
}

static int read_rdma_mtu(const struct port *port)
{
	struct ibv_context *context = open_device(port, NULL);
	struct ibv_port_attr attr;
	int mtu = 0;

	if (!context)
		return 0;
	if (!ibv_query_port(context, (uint8_t)port->number, &attr))
		mtu = 256 << (attr.active_mtu - IBV_MTU_256);
	ibv_close_device(context);
	return mtu;
}

/* sysfs has it in four groups. */
static struct text read_node_guid(const struct port *port)
{
	struct text groups = read_line("/sys/class/infiniband/%s/node_guid", port->device);
	struct text guid = { "" };

	for (char *rest = groups.text; rest && *rest;)
		text_join(&guid, "", strsep(&rest, ":"));
	return *guid.text ? text_format("0x%s", guid.text) : guid;
}

struct card_info observe_card(const struct snapshot *snap, const struct port *port, int link)
{
	const char *function =
		*port->physical_function ? port->physical_function : port->bus_device;
	const struct link *netdev = link_by_index(snap, link ? link : port->link);
	struct text board = read_line("/sys/class/infiniband/%s/board_id", port->device);
	struct card_info card = { .transport = port->transport,
				  .link_bps = 1e6 * port->speed_mbps,
				  .mtu = netdev->mtu,
				  .vlan = link_is(netdev, "vlan") };
	struct link_counts counts;

	text_set(card.guid, *port->guid ? port->guid : read_node_guid(port).text);
	/* Only drivers from outside the kernel's tree have a version of their own. */
	text_set(card.driver_version, read_line("/sys/module/%s/version", port->driver).text);
	if (*function)
		observe_pci(text_format("/sys/bus/pci/devices/%s", function).text, &card);
	if (*function && !*card.serial)
		ask_devlink(function, &card);
	if (*board.text)
		text_set(card.board, board.text);

	if (port->transport != TRANSPORT_IWARP)
		card.rdma_mtu = read_rdma_mtu(port);
	if (port->transport == TRANSPORT_INFINIBAND)
		take_infiniband_rate(read_line("/sys/class/infiniband/%s/ports/%d/rate",
					       port->device, port->number)
					     .text,
				     &card);
	/* A port with no link shows some width too. */
	if (port->state == STATE_DOWN)
		card.least_lanes = 0;
	read_link_counts(link_root(snap, port->link), &counts);
	card.module = observe_module(snap, port);
	text_set(card.fec, counts.fec ? counts.fec : "");
	return card;
}
