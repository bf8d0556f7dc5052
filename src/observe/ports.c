/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* RDMA ports, from RDMA netlink, which also shows those that have no user driver. */
#include <errno.h>
#include <fcntl.h>
#include <infiniband/verbs.h>
#include <limits.h>
#include <rdma/rdma_netlink.h>
#include <stdlib.h>
#include <string.h>

#include "model/drivers.h"
#include "observe/netlink.h"
#include "observe/observe.h"

/* The end of an IPoIB hardware address is the port's GUID: 8 bytes, written xx:xx:... */
#define GUID_BYTES 8

struct device {
	int index;
	bool iwarp, raw_ethernet, several_ports;
	const char *soft_driver;
	int open_error; /* of its node under /dev/infiniband */
	char name[NAME_SIZE];
};

struct port_dump {
	struct snapshot *snap;
	LIST_OF(struct device) devices;
	const struct device *device;
};

static int add_device(struct nlmsghdr *reply, void *context)
{
	struct port_dump *dump = context;
	struct nlattr *at[RDMA_NLDEV_ATTR_MAX];
	struct device *device;

	if (nlmsg_parse(reply, 0, at, RDMA_NLDEV_ATTR_MAX - 1, NULL))
		return -EPROTO;
	device = list_append(dump->devices);
	if (!device)
		return -ENOMEM;
	device->index = (int)netlink_u32(at[RDMA_NLDEV_ATTR_DEV_INDEX]);
	device->iwarp = netlink_u8(at[RDMA_NLDEV_ATTR_DEV_NODE_TYPE]) == IBV_NODE_RNIC;
	/* Kernels too old to give the protocol do not give DIM either. */
	device->raw_ethernet = netlink_u8(at[RDMA_NLDEV_ATTR_DEV_NODE_TYPE]) == IBV_NODE_CA &&
			       at[RDMA_NLDEV_ATTR_DEV_DIM] && !at[RDMA_NLDEV_ATTR_DEV_PROTOCOL];
	device->several_ports = netlink_u32(at[RDMA_NLDEV_ATTR_PORT_INDEX]) > 1;
	netlink_text(device->name, at[RDMA_NLDEV_ATTR_DEV_NAME]);
	return 0;
}

/* A control group can forbid a node whose mode allows it, so only opening it tells. */
static int try_node(const struct nlattr *attribute)
{
	char name[NAME_SIZE];
	int fd;

	netlink_text(name, attribute);
	fd = open(text_format("/dev/infiniband/%s", name).text, O_RDWR | O_CLOEXEC | O_NONBLOCK);
	if (fd < 0)
		return errno == EACCES || errno == EPERM || errno == ENOENT ? errno : 0;
	close(fd);
	return 0;
}

static int read_node(struct nlmsghdr *reply, void *context)
{
	struct device *device = context;
	uint32_t id = netlink_u32(nlmsg_find_attr(reply, 0, RDMA_NLDEV_ATTR_UVERBS_DRIVER_ID));

	for (enum transport i = TRANSPORT_ROCE; i <= TRANSPORT_IWARP; i++)
		if (soft_driver_for(i)->uverbs_id == id)
			device->soft_driver = soft_driver_for(i)->name;
	device->open_error = try_node(nlmsg_find_attr(reply, 0, RDMA_NLDEV_ATTR_CHARDEV_NAME));
	return 0;
}

/* Sets the port's GUID, and returns the IPoIB netdev that has it, or 0. */
static int identify_infiniband(const struct snapshot *snap, struct port *port)
{
	struct text gid =
		read_line("/sys/class/infiniband/%s/ports/%d/gids/0", port->device, port->number);
	struct text guid = { "" }, number = { "0x" };
	struct ip_addr value;

	if (!ip_parse(gid.text, &value))
		return 0;
	for (size_t i = sizeof(value.bytes) - GUID_BYTES; i < sizeof(value.bytes); i++) {
		text_join(&guid, ":", text_format("%02x", value.bytes[i]).text);
		text_join(&number, "", text_format("%02x", value.bytes[i]).text);
	}
	text_set(port->guid, number.text);

	list_foreach(link, snap->links) {
		size_t length = strlen(link->mac), tail = strlen(guid.text);

		if (!link->parent && length > tail && !strcmp(link->mac + length - tail, guid.text))
			return link->index;
	}
	return 0;
}

static enum port_state port_state(int state)
{
	if (state == IBV_PORT_ACTIVE || state == IBV_PORT_ACTIVE_DEFER)
		return STATE_ACTIVE;
	return state == IBV_PORT_INIT || state == IBV_PORT_ARMED ? STATE_INIT : STATE_DOWN;
}

static int add_port(struct nlmsghdr *reply, void *context)
{
	const struct port_dump *dump = context;
	struct nlattr *at[RDMA_NLDEV_ATTR_MAX];
	struct port *port;

	if (nlmsg_parse(reply, 0, at, RDMA_NLDEV_ATTR_MAX - 1, NULL))
		return -EPROTO;
	/* A card in switchdev mode has a port for each function that it could ever have. */
	if (netlink_u32(at[RDMA_NLDEV_ATTR_PORT_INDEX]) > 1 && !at[RDMA_NLDEV_ATTR_LID] &&
	    !at[RDMA_NLDEV_ATTR_NDEV_INDEX] &&
	    port_state(netlink_u8(at[RDMA_NLDEV_ATTR_PORT_STATE])) == STATE_DOWN)
		return 0;
	if (dump->snap->ports.count == MAX_PORTS)
		return -E2BIG;
	port = list_append(dump->snap->ports);
	if (!port)
		return -ENOMEM;

	text_set(port->device, dump->device->name);
	port->device_index = dump->device->index;
	port->number = (int)netlink_u32(at[RDMA_NLDEV_ATTR_PORT_INDEX]);
	port->state = port_state(netlink_u8(at[RDMA_NLDEV_ATTR_PORT_STATE]));
	port->link = (int)netlink_u32(at[RDMA_NLDEV_ATTR_NDEV_INDEX]);
	port->numa_node = -1;
	port->access = dump->device->open_error ? ACCESS_DENIED : ACCESS_OK;
	dump->snap->host.nodes_missing |= dump->device->open_error == ENOENT;
	port->raw_ethernet = dump->device->raw_ethernet;
	port->switchdev = port->raw_ethernet && dump->device->several_ports;
	if (dump->device->soft_driver)
		text_set(port->driver, dump->device->soft_driver);
	if (at[RDMA_NLDEV_ATTR_LID])
		port->transport = TRANSPORT_INFINIBAND;
	else
		port->transport = dump->device->iwarp ? TRANSPORT_IWARP : TRANSPORT_ROCE;
	if (port->transport == TRANSPORT_INFINIBAND) {
		int ipoib = identify_infiniband(dump->snap, port);

		port->link = port->link ? port->link : ipoib;
	}
	return 0;
}

/* Through the netdev where there is one, since a soft device has no bus of its own. */
static void find_bus_device(const struct snapshot *snap, struct port *port)
{
	struct text folder =
		port->link ? text_format("/sys/class/net/%s", link_root(snap, port->link)->name)
			   : text_format("/sys/class/infiniband/%s", port->device);
	char parent[PATH_MAX];

	text_set(port->bus_device, read_link("%s/device", folder.text).text);
	/* A subfunction has no physfn; it lies in its function's folder. */
	if (strstr(port->bus_device, ".sf.") &&
	    realpath(text_format("%s/device/..", folder.text).text, parent))
		text_set(port->physical_function, strrchr(parent, '/') + 1);
	else if (*port->bus_device)
		text_set(port->physical_function, read_link("%s/device/physfn", folder.text).text);
}

int observe_ports(struct snapshot *snap)
{
	struct port_dump dump = { .snap = snap };
	struct nl_sock *socket;
	int ret = netlink_open(NETLINK_RDMA, &socket);

	/* Without ib_core there is no such protocol, and no port. */
	if (ret)
		return ret == -EPROTONOSUPPORT ? 0 : ret;

	ret = netlink_talk(socket, netlink_rdma_request(RDMA_NLDEV_CMD_GET, NLM_F_DUMP, -1),
			   add_device, &dump);
	for (size_t i = 0; !ret && i < dump.devices.count; i++) {
		dump.device = &dump.devices.items[i];
		/* Any other failure means that no program can open it, which the details show. */
		ret = netlink_talk(socket, netlink_chardev_request(dump.device->index), read_node,
				   &dump.devices.items[i]);
		if (ret == -ENOMEM)
			break;
		ret = netlink_talk(socket,
				   netlink_rdma_request(RDMA_NLDEV_CMD_PORT_GET, NLM_F_DUMP,
							dump.device->index),
				   add_port, &dump);
		if (ret == -EINVAL) /* the device has just gone */
			ret = -EINTR;
	}
	free(dump.devices.items);
	nl_socket_free(socket);

	snapshot_index(snap);
	list_foreach(port, snap->ports)
		find_bus_device(snap, port);
	return ret;
}
