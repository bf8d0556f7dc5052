/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What only a diagnosis needs: drivers, GIDs, permissions and limits. */
#include <errno.h>
#include <fcntl.h>
#include <infiniband/verbs.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "model/drivers.h"
#include "observe/observe.h"

#define RDMA_CM_NODE "/dev/infiniband/rdma_cm"
#define NETWORK_MANAGER_STATES "/run/NetworkManager/devices"

/* ofi_rxm's defaults, as fi_rxm(7) gives them. */
#define RXM_UNIVERSE 1024
#define RXM_QUEUE_SIZE 128
#define RXM_BUFFER_SIZE 16384

static bool is_denied(const char *node)
{
	return faccessat(AT_FDCWD, node, R_OK | W_OK, AT_EACCESS) != 0;
}

static void observe_driver(const struct snapshot *snap, struct port *port)
{
	/* By the netdev's driver for hardware, since that one owns the port's counters. */
	if (!driver_of(port)->module && port->link)
		text_set(port->driver, read_link("/sys/class/net/%s/device/driver",
						 link_root(snap, port->link)->name)
					       .text);
	if (!*port->driver)
		text_set(port->driver,
			 read_link("/sys/class/infiniband/%s/device/driver", port->device).text);
}

/* A virtual machine does not see the physical function, so only the device's id tells. */
static bool has_virtual_function_id(const char *folder)
{
	static const char mellanox[] =
		"0x1002 0x1004 0x1012 0x1014 0x1016 0x1018 0x101a 0x101c 0x101e";

	return !strcmp(read_line("%s/vendor", folder).text, "0x15b3") &&
	       strstr(mellanox, read_line("%s/device", folder).text);
}

static void observe_sysfs(const struct snapshot *snap, struct port *port)
{
	const char *netdev = link_by_index(snap, port->link)->name;
	struct text bus = text_format("/sys/bus/pci/devices/%s", port->bus_device);
	struct text pcie_speed = read_line("%s/current_link_speed", bus.text);
	struct text mode;
	int64_t speed;

	text_set(port->firmware, read_line("/sys/class/infiniband/%s/fw_ver", port->device).text);
	if (!*port->physical_function && has_virtual_function_id(bus.text))
		text_set(port->physical_function, port->bus_device);
	port->numa_node = (int)text_to_number(read_line("%s/numa_node", bus.text).text, -1);
	if (strtod(pcie_speed.text, NULL) > 0)
		text_set(port->pcie_link,
			 text_format("%gGT/s x%.3s", strtod(pcie_speed.text, NULL),
				     read_line("%s/current_link_width", bus.text).text)
				 .text);

	/* A soft device makes up a rate where its netdev reports none. */
	speed = text_to_number(read_line("/sys/class/net/%s/speed", netdev).text, 0);
	if (speed <= 0 && !driver_of(port)->module)
		speed = (int64_t)(1000 * strtod(read_line("/sys/class/infiniband/%s/ports/%d/rate",
							  port->device, port->number)
							.text,
						NULL));
	port->speed_mbps = speed > 0 ? (int)speed : 0;

	if (!port_bond(snap, port))
		return;
	mode = read_line("/sys/class/net/%s/compat/devlink/lag_port_select_mode", netdev);
	if (!*mode.text)
		mode = read_line("/sys/kernel/debug/mlx5/%s/lag/port_sel_mode", port->bus_device);
	text_set(port->lag_port_select, mode.text);
}

/* By index where the kernel gives one, since a device can be made anew under its old name. */
static bool is_device_of(struct ibv_device *device, const struct port *port)
{
	int index = ibv_get_device_index(device);

	return index < 0 ? !strcmp(ibv_get_device_name(device), port->device)
			 : index == port->device_index;
}

struct ibv_context *open_device(const struct port *port, struct ibv_device **devices)
{
	struct ibv_device **list = devices ? devices : ibv_get_device_list(NULL);
	struct ibv_context *context = NULL;

	for (size_t i = 0; list && list[i] && !context; i++)
		if (is_device_of(list[i], port))
			context = ibv_open_device(list[i]);
	if (list != devices)
		ibv_free_device_list(list);
	return context;
}

static void observe_verbs(struct port *port, struct ibv_device **devices)
{
	struct ibv_context *context = open_device(port, devices);
	struct ibv_device_attr attr;

	if (!context && port->access == ACCESS_OK)
		port->access = ACCESS_NO_DRIVER;
	if (!context)
		return;
	if (!ibv_query_device(context, &attr))
		port->max_cqe = attr.max_cqe;
	ibv_close_device(context);
}

/* Its state files outlive NetworkManager itself. */
void observe_managers(struct snapshot *snap)
{
	list_foreach(link, snap->links) {
		char state[4096] = "";

		link->network_manager =
			port_of_link(snap, link->index) &&
			read_file(text_format(NETWORK_MANAGER_STATES "/%d", link->index).text,
				  state, sizeof(state)) > 0 &&
			strstr(state, "\nmanaged=true") && program_is_running("NetworkManager");
	}
}

static int setting(const char *name, int otherwise)
{
	const char *text = get_setting(name);
	/* As libfabric reads it: in any of C's bases. */
	long value = text ? strtol(text, NULL, 0) : 0;

	return value > 0 && value <= INT32_MAX / 2 ? (int)value : otherwise;
}

void observe_limits(struct host *host)
{
	struct rlimit limit;

	host->memlock = UNLIMITED;
	if (!getrlimit(RLIMIT_MEMLOCK, &limit) && limit.rlim_cur <= INT64_MAX &&
	    !is_capable(CAP_IPC_LOCK))
		host->memlock = (int64_t)limit.rlim_cur;

	host->rxm_universe = setting("FI_UNIVERSE_SIZE", RXM_UNIVERSE);
	host->rxm_queue_entries = setting("FI_OFI_RXM_MSG_TX_SIZE", RXM_QUEUE_SIZE) +
				  setting("FI_OFI_RXM_MSG_RX_SIZE", RXM_QUEUE_SIZE);
	host->rxm_buffer_size = setting("FI_OFI_RXM_BUFFER_SIZE", RXM_BUFFER_SIZE);
}

static void observe_host(struct snapshot *snap)
{
	struct host *host = &snap->host;

	observe_packages(host);
	host->has_uverbs = !access("/sys/class/infiniband_verbs/abi_version", F_OK);
	host->has_rdma_cm = !access("/sys/class/misc/rdma_cm", F_OK);
	host->rdma_cm_denied = host->has_rdma_cm && is_denied(RDMA_CM_NODE);
	host->nodes_missing |= host->has_rdma_cm && access(RDMA_CM_NODE, F_OK) && errno == ENOENT;
	list_foreach(port, snap->ports)
		if (port->transport == TRANSPORT_IWARP && driver_of(port)->offloaded &&
		    !host->iwpmd_running)
			host->iwpmd_running = program_is_running("iwpmd");
	host->firewall_generation = read_firewall_generation();
	observe_limits(host);
}

int observe_details(struct snapshot *snap)
{
	struct ibv_device **devices = snap->ports.count ? ibv_get_device_list(NULL) : NULL;
	int ret = observe_gids(snap);

	list_foreach(port, snap->ports) {
		observe_driver(snap, port);
		observe_sysfs(snap, port);
		observe_verbs(port, devices);
		observe_flow_control(snap, port);
	}
	if (devices)
		ibv_free_device_list(devices);
	observe_host(snap);
	observe_managers(snap);
	observe_environment(&snap->environment);
	if (!ret)
		ret = observe_missing_ports(snap);
	return ret ? ret : observe_cm(snap);
}
