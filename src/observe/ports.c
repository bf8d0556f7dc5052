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
	char name[RIG_NAME_SIZE];
};

struct port_dump {
	struct rig *rig;
	RIG_LIST(struct device) devices;
	const struct device *device;
};

static int add_device(struct nlmsghdr *reply, void *context)
{
	struct port_dump *dump = context;
	struct nlattr *at[RDMA_NLDEV_ATTR_MAX];
	struct device *device;

	if (nlmsg_parse(reply, 0, at, RDMA_NLDEV_ATTR_MAX - 1, NULL))
		return -EPROTO;
	device = rig_append(dump->devices);
	if (!device)
		return -ENOMEM;
	device->index = (int)rig_nl_u32(at[RDMA_NLDEV_ATTR_DEV_INDEX]);
	device->iwarp = rig_nl_u8(at[RDMA_NLDEV_ATTR_DEV_NODE_TYPE]) == IBV_NODE_RNIC;
	/* Kernels too old to give the protocol do not give DIM either. */
	device->raw_ethernet = rig_nl_u8(at[RDMA_NLDEV_ATTR_DEV_NODE_TYPE]) == IBV_NODE_CA &&
			       at[RDMA_NLDEV_ATTR_DEV_DIM] && !at[RDMA_NLDEV_ATTR_DEV_PROTOCOL];
	device->several_ports = rig_nl_u32(at[RDMA_NLDEV_ATTR_PORT_INDEX]) > 1;
	rig_nl_text(device->name, at[RDMA_NLDEV_ATTR_DEV_NAME]);
	return 0;
}

/* A control group can forbid a node whose mode allows it, so only opening it tells. */
static int try_node(const struct nlattr *attribute)
{
	char name[RIG_NAME_SIZE];
	int fd;

	rig_nl_text(name, attribute);
	fd = open(rig_format("/dev/infiniband/%s", name).text, O_RDWR | O_CLOEXEC | O_NONBLOCK);
	if (fd < 0)
		return errno == EACCES || errno == EPERM || errno == ENOENT ? errno : 0;
	close(fd);
	return 0;
}

static int read_node(struct nlmsghdr *reply, void *context)
{
	struct device *device = context;
	uint32_t id = rig_nl_u32(nlmsg_find_attr(reply, 0, RDMA_NLDEV_ATTR_UVERBS_DRIVER_ID));

	for (enum rig_transport i = RIG_ROCE; i <= RIG_IWARP; i++)
		if (rig_soft_driver(i)->uverbs_id == id)
			device->soft_driver = rig_soft_driver(i)->name;
	device->open_error = try_node(nlmsg_find_attr(reply, 0, RDMA_NLDEV_ATTR_CHARDEV_NAME));
	return 0;
}

/* Sets the port's GUID, and returns the IPoIB netdev that has it, or 0. */
static int identify_infiniband(const struct rig *rig, struct rig_port *port)
{
	struct rig_text gid = rig_read_line("/sys/class/infiniband/%s/ports/%d/gids/0",
					    port->device, port->number);
	struct rig_text guid = { "" }, number = { "0x" };
	struct rig_ip value;

	if (!rig_ip_parse(gid.text, &value))
		return 0;
	for (size_t i = sizeof(value.bytes) - GUID_BYTES; i < sizeof(value.bytes); i++) {
		rig_join(&guid, ":", rig_format("%02x", value.bytes[i]).text);
		rig_join(&number, "", rig_format("%02x", value.bytes[i]).text);
	}
	rig_set(port->guid, number.text);

	rig_foreach(link, rig->links) {
		size_t length = strlen(link->mac), tail = strlen(guid.text);

		if (!link->parent && length > tail && !strcmp(link->mac + length - tail, guid.text))
			return link->index;
	}
	return 0;
}

static enum rig_port_state port_state(int state)
{
	if (state == IBV_PORT_ACTIVE || state == IBV_PORT_ACTIVE_DEFER)
		return RIG_PORT_ACTIVE;
	return state == IBV_PORT_INIT || state == IBV_PORT_ARMED ? RIG_PORT_INIT : RIG_PORT_DOWN;
}

static int add_port(struct nlmsghdr *reply, void *context)
{
	const struct port_dump *dump = context;
	struct nlattr *at[RDMA_NLDEV_ATTR_MAX];
	struct rig_port *port;

	if (nlmsg_parse(reply, 0, at, RDMA_NLDEV_ATTR_MAX - 1, NULL))
		return -EPROTO;
	/* A card in switchdev mode has a port for each function that it could ever have. */
	if (rig_nl_u32(at[RDMA_NLDEV_ATTR_PORT_INDEX]) > 1 && !at[RDMA_NLDEV_ATTR_LID] &&
	    !at[RDMA_NLDEV_ATTR_NDEV_INDEX] &&
	    port_state(rig_nl_u8(at[RDMA_NLDEV_ATTR_PORT_STATE])) == RIG_PORT_DOWN)
		return 0;
	if (dump->rig->ports.count == RIG_MAX_PORTS)
		return -E2BIG;
	port = rig_append(dump->rig->ports);
	if (!port)
		return -ENOMEM;

	rig_set(port->device, dump->device->name);
	port->device_index = dump->device->index;
	port->number = (int)rig_nl_u32(at[RDMA_NLDEV_ATTR_PORT_INDEX]);
	port->state = port_state(rig_nl_u8(at[RDMA_NLDEV_ATTR_PORT_STATE]));
	port->link = (int)rig_nl_u32(at[RDMA_NLDEV_ATTR_NDEV_INDEX]);
	port->numa_node = -1;
	port->access = dump->device->open_error ? RIG_ACCESS_DENIED : RIG_ACCESS_OK;
	dump->rig->host.nodes_missing |= dump->device->open_error == ENOENT;
	port->raw_ethernet = dump->device->raw_ethernet;
	port->switchdev = port->raw_ethernet && dump->device->several_ports;
	if (dump->device->soft_driver)
		rig_set(port->driver, dump->device->soft_driver);
	if (at[RDMA_NLDEV_ATTR_LID])
		port->transport = RIG_INFINIBAND;
	else
		port->transport = dump->device->iwarp ? RIG_IWARP : RIG_ROCE;
	if (port->transport == RIG_INFINIBAND) {
		int ipoib = identify_infiniband(dump->rig, port);

		port->link = port->link ? port->link : ipoib;
	}
	return 0;
}

/* Through the netdev where there is one, since a soft device has no bus of its own. */
static void find_bus_device(const struct rig *rig, struct rig_port *port)
{
	struct rig_text folder =
		port->link ? rig_format("/sys/class/net/%s", rig_link_root(rig, port->link)->name)
			   : rig_format("/sys/class/infiniband/%s", port->device);
	char parent[PATH_MAX];

	rig_set(port->bus_device, rig_read_link("%s/device", folder.text).text);
	/* A subfunction has no physfn; it lies in its function's folder. */
	if (strstr(port->bus_device, ".sf.") &&
	    realpath(rig_format("%s/device/..", folder.text).text, parent))
		rig_set(port->physical_function, strrchr(parent, '/') + 1);
	else if (*port->bus_device)
		rig_set(port->physical_function,
			rig_read_link("%s/device/physfn", folder.text).text);
}

int rig_observe_ports(struct rig *rig)
{
	struct port_dump dump = { .rig = rig };
	struct nl_sock *socket;
	int ret = rig_nl_open(NETLINK_RDMA, &socket);

	/* Without ib_core there is no such protocol, and no port. */
	if (ret)
		return ret == -EPROTONOSUPPORT ? 0 : ret;

	ret = rig_nl_talk(socket, rig_nl_rdma_request(RDMA_NLDEV_CMD_GET, NLM_F_DUMP, -1),
			  add_device, &dump);
	for (size_t i = 0; !ret && i < dump.devices.count; i++) {
		dump.device = &dump.devices.items[i];
		/* Any other failure means that no program can open it, which the details show. */
		ret = rig_nl_talk(socket, rig_nl_chardev_request(dump.device->index), read_node,
				  &dump.devices.items[i]);
		if (ret == -ENOMEM)
			break;
		ret = rig_nl_talk(socket,
				  rig_nl_rdma_request(RDMA_NLDEV_CMD_PORT_GET, NLM_F_DUMP,
						      dump.device->index),
				  add_port, &dump);
		if (ret == -EINVAL) /* the device has just gone */
			ret = -EINTR;
	}
	free(dump.devices.items);
	nl_socket_free(socket);

	rig_index(rig);
	rig_foreach(port, rig->ports)
		find_bus_device(rig, port);
	return ret;
}
