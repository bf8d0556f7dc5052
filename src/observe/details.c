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

static void observe_driver(const struct rig *rig, struct rig_port *port)
{
	/* By the netdev's driver for hardware, since that one owns the port's counters. */
	if (!rig_driver_of(port)->module && port->link)
		rig_set(port->driver, rig_read_link("/sys/class/net/%s/device/driver",
						    rig_link_root(rig, port->link)->name)
					      .text);
	if (!*port->driver)
		rig_set(port->driver,
			rig_read_link("/sys/class/infiniband/%s/device/driver", port->device).text);
}

/* A virtual machine does not see the physical function, so only the device's id tells. */
static bool has_virtual_function_id(const char *folder)
{
	static const char mellanox[] =
		"0x1002 0x1004 0x1012 0x1014 0x1016 0x1018 0x101a 0x101c 0x101e";

	return !strcmp(rig_read_line("%s/vendor", folder).text, "0x15b3") &&
	       strstr(mellanox, rig_read_line("%s/device", folder).text);
}

static void observe_sysfs(const struct rig *rig, struct rig_port *port)
{
	const char *netdev = rig_link(rig, port->link)->name;
	struct rig_text bus = rig_format("/sys/bus/pci/devices/%s", port->bus_device);
	struct rig_text pcie_speed = rig_read_line("%s/current_link_speed", bus.text);
	struct rig_text mode;
	int64_t speed;

	rig_set(port->firmware,
		rig_read_line("/sys/class/infiniband/%s/fw_ver", port->device).text);
	if (!*port->physical_function && has_virtual_function_id(bus.text))
		rig_set(port->physical_function, port->bus_device);
	port->numa_node = (int)rig_number(rig_read_line("%s/numa_node", bus.text).text, -1);
	if (strtod(pcie_speed.text, NULL) > 0)
		rig_set(port->pcie_link,
			rig_format("%gGT/s x%.3s", strtod(pcie_speed.text, NULL),
				   rig_read_line("%s/current_link_width", bus.text).text)
				.text);

	/* A soft device makes up a rate where its netdev reports none. */
	speed = rig_number(rig_read_line("/sys/class/net/%s/speed", netdev).text, 0);
	if (speed <= 0 && !rig_driver_of(port)->module)
		speed = (int64_t)(1000 *
				  strtod(rig_read_line("/sys/class/infiniband/%s/ports/%d/rate",
						       port->device, port->number)
						 .text,
					 NULL));
	port->speed_mbps = speed > 0 ? (int)speed : 0;

	if (!rig_port_bond(rig, port))
		return;
	mode = rig_read_line("/sys/class/net/%s/compat/devlink/lag_port_select_mode", netdev);
	if (!*mode.text)
		mode = rig_read_line("/sys/kernel/debug/mlx5/%s/lag/port_sel_mode",
				     port->bus_device);
	rig_set(port->lag_port_select, mode.text);
}

/* By index where the kernel gives one, since a device can be made anew under its old name. */
static bool is_device_of(struct ibv_device *device, const struct rig_port *port)
{
	int index = ibv_get_device_index(device);

	return index < 0 ? !strcmp(ibv_get_device_name(device), port->device)
			 : index == port->device_index;
}

struct ibv_context *rig_open_device(const struct rig_port *port, struct ibv_device **devices)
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

static void observe_verbs(struct rig_port *port, struct ibv_device **devices)
{
	struct ibv_context *context = rig_open_device(port, devices);
	struct ibv_device_attr attr;

	if (!context && port->access == RIG_ACCESS_OK)
		port->access = RIG_ACCESS_NO_DRIVER;
	if (!context)
		return;
	if (!ibv_query_device(context, &attr))
		port->max_cqe = attr.max_cqe;
	ibv_close_device(context);
}

/* Its state files outlive NetworkManager itself. */
void rig_observe_managers(struct rig *rig)
{
	rig_foreach(link, rig->links) {
		char state[4096] = "";

		link->network_manager =
			rig_port_of_link(rig, link->index) &&
			rig_read_file(rig_format(NETWORK_MANAGER_STATES "/%d", link->index).text,
				      state, sizeof(state)) > 0 &&
			strstr(state, "\nmanaged=true") && rig_is_running("NetworkManager");
	}
}

static int setting(const char *name, int otherwise)
{
	const char *text = rig_get_setting(name);
	/* As libfabric reads it: in any of C's bases. */
	long value = text ? strtol(text, NULL, 0) : 0;

	return value > 0 && value <= INT32_MAX / 2 ? (int)value : otherwise;
}

void rig_observe_limits(struct rig_host *host)
{
	struct rlimit limit;

	host->memlock = RIG_UNLIMITED;
	if (!getrlimit(RLIMIT_MEMLOCK, &limit) && limit.rlim_cur <= INT64_MAX &&
	    !rig_is_capable(CAP_IPC_LOCK))
		host->memlock = (int64_t)limit.rlim_cur;

	host->rxm_universe = setting("FI_UNIVERSE_SIZE", RXM_UNIVERSE);
	host->rxm_queue_entries = setting("FI_OFI_RXM_MSG_TX_SIZE", RXM_QUEUE_SIZE) +
				  setting("FI_OFI_RXM_MSG_RX_SIZE", RXM_QUEUE_SIZE);
	host->rxm_buffer_size = setting("FI_OFI_RXM_BUFFER_SIZE", RXM_BUFFER_SIZE);
}

static void observe_host(struct rig *rig)
{
	struct rig_host *host = &rig->host;

	rig_observe_packages(host);
	host->has_uverbs = !access("/sys/class/infiniband_verbs/abi_version", F_OK);
	host->has_rdma_cm = !access("/sys/class/misc/rdma_cm", F_OK);
	host->rdma_cm_denied = host->has_rdma_cm && is_denied(RDMA_CM_NODE);
	host->nodes_missing |= host->has_rdma_cm && access(RDMA_CM_NODE, F_OK) && errno == ENOENT;
	rig_foreach(port, rig->ports)
		if (port->transport == RIG_IWARP && rig_driver_of(port)->offloaded &&
		    !host->iwpmd_running)
			host->iwpmd_running = rig_is_running("iwpmd");
	host->firewall_generation = rig_read_firewall_generation();
	rig_observe_limits(host);
}

int rig_observe_details(struct rig *rig)
{
	struct ibv_device **devices = rig->ports.count ? ibv_get_device_list(NULL) : NULL;
	int ret = rig_observe_gids(rig);

	rig_foreach(port, rig->ports) {
		observe_driver(rig, port);
		observe_sysfs(rig, port);
		observe_verbs(port, devices);
		rig_observe_flow_control(rig, port);
	}
	if (devices)
		ibv_free_device_list(devices);
	observe_host(rig);
	rig_observe_managers(rig);
	rig_observe_environment(&rig->environment);
	if (!ret)
		ret = rig_observe_missing_ports(rig);
	return ret ? ret : rig_observe_cm(rig);
}
