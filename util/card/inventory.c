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

static struct rig_pcie read_pcie(const char *folder, const char *which)
{
	int64_t width = rig_number(rig_read_line("%s/%s_link_width", folder, which).text, 0);

	return (struct rig_pcie){
		strtod(rig_read_line("%s/%s_link_speed", folder, which).text, NULL),
		width <= MOST_PCIE_LANES ? (int)width : 0,
	};
}

static void keep_narrower(struct rig_pcie *narrowest, struct rig_pcie link)
{
	if (!narrowest->width || rig_pcie_bps(link) < rig_pcie_bps(*narrowest))
		*narrowest = link;
}

/* What both @folder and its parent support. It carries nothing if that is not known. */
static struct rig_pcie read_both_ends(const char *folder)
{
	struct rig_pcie lower = read_pcie(folder, "max"), upper = read_pcie(folder, "../max");

	/* QEMU's root port claims 32 lanes, whatever slot the card is really in. */
	if (upper.width == MOST_PCIE_LANES)
		upper.width = 0;
	return (struct rig_pcie){ MIN(lower.gigatransfers, upper.gigatransfers),
				  MIN(lower.width, upper.width) };
}

static void read_vpd(const char *folder, struct rig_card *card)
{
	FILE *file = fopen(rig_format("%s/vpd", folder).text, "re");
	uint8_t data[VPD_BYTES];
	size_t size;

	if (!file)
		return;
	setvbuf(file, NULL, _IONBF, 0);
	size = fread(data, 1, sizeof(data), file);
	fclose(file);
	rig_set(card->serial, rig_vpd_value(data, size, "SN").text);
	rig_set(card->board, rig_vpd_value(data, size, "PN").text);
}

void rig_observe_pci(const char *folder, struct rig_card *card)
{
	struct rig_pcie supported = { 0 };
	char path[PATH_MAX], *cut;

	if (!realpath(folder, path))
		return;
	read_vpd(folder, card);
	card->pcie_capable = read_pcie(path, "max");
	/* Functions differ after the last dot. */
	rig_set(card->slot, strrchr(path, '/') + 1);
	card->slot[strcspn(card->slot, ".")] = '\0';

	/*
	 * Behind a switch, which some cards have on board, the card's own link looks fine. Every
	 * second folder upward is the lower end of a link, and its parent is the upper end.
	 */
	for (int level = 0; (cut = strrchr(path, '/')); *cut = '\0', level++) {
		struct rig_pcie link = read_pcie(path, "current");

		if (rig_pcie_bps(link) <= 0)
			break;
		keep_narrower(&card->pcie, link);
		if (level % 2 == 0)
			supported = read_both_ends(path);
		keep_narrower(&card->pcie_healthy, rig_pcie_bps(supported) > 0 ? supported : link);
	}
}

static int take_serial(struct nlmsghdr *reply, void *context)
{
	struct nlattr *board = rig_genl_attribute(reply, DEVLINK_ATTR_INFO_BOARD_SERIAL_NUMBER);
	struct rig_card *card = context;

	rig_nl_text(card->serial,
		    board ? board : rig_genl_attribute(reply, DEVLINK_ATTR_INFO_SERIAL_NUMBER));
	return 0;
}

static void ask_devlink(const char *function, struct rig_card *card)
{
	struct nl_msg *request;
	struct rig_genl genl;

	if (!rig_genl_open(&genl, DEVLINK_GENL_NAME, DEVLINK_GENL_VERSION))
		return;
	request = rig_genl_request(&genl, DEVLINK_CMD_INFO_GET);
	if (request && !nla_put_string(request, DEVLINK_ATTR_BUS_NAME, "pci") &&
	    !nla_put_string(request, DEVLINK_ATTR_DEV_NAME, function))
		rig_nl_talk(genl.socket, request, take_serial, card);
	else
		nlmsg_free(request);
	nl_socket_free(genl.socket);
}

static int read_rdma_mtu(const struct rig_port *port)
{
	struct ibv_context *context = rig_open_device(port, NULL);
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
static struct rig_text read_node_guid(const struct rig_port *port)
{
	struct rig_text groups = rig_read_line("/sys/class/infiniband/%s/node_guid", port->device);
	struct rig_text guid = { "" };

	for (char *rest = groups.text; rest && *rest;)
		rig_join(&guid, "", strsep(&rest, ":"));
	return *guid.text ? rig_format("0x%s", guid.text) : guid;
}

struct rig_card rig_observe_card(const struct rig *rig, const struct rig_port *port, int link)
{
	const char *function =
		*port->physical_function ? port->physical_function : port->bus_device;
	const struct rig_link *netdev = rig_link(rig, link ? link : port->link);
	struct rig_text board = rig_read_line("/sys/class/infiniband/%s/board_id", port->device);
	struct rig_card card = { .transport = port->transport,
				 .link_bps = 1e6 * port->speed_mbps,
				 .mtu = netdev->mtu,
				 .vlan = rig_link_is(netdev, "vlan") };
	struct rig_link_counts counts;

	rig_set(card.guid, *port->guid ? port->guid : read_node_guid(port).text);
	/* Only drivers from outside the kernel's tree have a version of their own. */
	rig_set(card.driver_version, rig_read_line("/sys/module/%s/version", port->driver).text);
	if (*function)
		rig_observe_pci(rig_format("/sys/bus/pci/devices/%s", function).text, &card);
	if (*function && !*card.serial)
		ask_devlink(function, &card);
	if (*board.text)
		rig_set(card.board, board.text);

	if (port->transport != RIG_IWARP)
		card.rdma_mtu = read_rdma_mtu(port);
	if (port->transport == RIG_INFINIBAND)
		rig_take_infiniband_rate(rig_read_line("/sys/class/infiniband/%s/ports/%d/rate",
						       port->device, port->number)
						 .text,
					 &card);
	/* A port with no link shows some width too. */
	if (port->state == RIG_PORT_DOWN)
		card.least_lanes = 0;
	rig_read_link_counts(rig_link_root(rig, port->link), &counts);
	card.module = rig_observe_module(rig, port);
	rig_set(card.fec, counts.fec ? counts.fec : "");
	return card;
}
