/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "decide/checks.h"

#include <inttypes.h>
#include <string.h>

#define MIB (1024LL * 1024)

/* ofi_rxm registers a send and a receive pool, each of 1024 buffers with a header. */
#define RXM_POOL_BUFFERS 2048
#define RXM_BUFFER_HEADER 512
#define APPLICATION_MEMORY (16 * MIB)
/* A card's queues are locked memory too: about 832 KiB an endpoint on mlx5. */
#define OFFLOADED_ENDPOINT_MEMORY MIB
#define SOFT_ENDPOINT_MEMORY (16 * 1024LL)

#define FIX_PERMISSION rig_fix_sudo("chmod a+rw /dev/infiniband/uverbs* /dev/infiniband/rdma_cm")
#define MAKE_NODES                                                                  \
	"mkdir -p /dev/infiniband && for d in /sys/class/infiniband_verbs/uverbs* " \
	"/sys/class/misc/rdma_cm; do n=/dev/infiniband/${d##*/}; "                  \
	"[ -e $n ] || sudo mknod -m 666 $n c $(tr : ' ' <$d/dev); done"

static enum rig_effect report_missing_nodes(struct rig_findings *findings)
{
	return rig_report(findings, RIG_DEVICE_PERMISSION, rig_fix_sudo(MAKE_NODES),
			  "Nodes are missing from /dev/infiniband. A container that may not make "
			  "them needs them passed in: --device /dev/infiniband.");
}

enum rig_effect rig_check_modules(const struct rig *rig, struct rig_findings *findings)
{
	enum rig_effect effect = RIG_FINE;

	if (!rig->host.has_uverbs)
		effect =
			rig_report(findings, RIG_MODULE_MISSING, rig_fix_sudo("modprobe ib_uverbs"),
				   "The ib_uverbs module is not loaded, so no program can open an "
				   "RDMA device.");
	if (!rig->host.has_rdma_cm)
		effect = rig_report(findings, RIG_MODULE_MISSING, rig_fix_sudo("modprobe rdma_ucm"),
				    "The rdma_ucm module is not loaded, so no program can make an "
				    "rdma_cm connection.");
	if (rig->host.rdma_cm_denied && rig->host.nodes_missing)
		effect = report_missing_nodes(findings);
	else if (rig->host.rdma_cm_denied)
		effect = rig_report(
			findings, RIG_DEVICE_PERMISSION, FIX_PERMISSION,
			"This user cannot open /dev/infiniband/rdma_cm. rdma-core's udev "
			"rules normally allow it; a container needs the node passed in.");
	return effect;
}

void rig_check_provider(const struct rig_host *host, struct rig_findings *findings)
{
	if (host->provider_found)
		return;
	if (*host->provider_folder)
		rig_report_as(findings, RIG_WARNS, RIG_PROVIDER_NOT_FOUND,
			      rig_fix_export("FI_PROVIDER_PATH", host->provider_folder),
			      "libfabric does not look in %s, where the provider is. fi_loopnic "
			      "run finds "
			      "it by itself; other programs need FI_PROVIDER_PATH.",
			      host->provider_folder);
	else
		rig_report(
			findings, RIG_PROVIDER_NOT_FOUND, rig_fix_sudo("make install"),
			"libloopnic-fi.so is neither where libfabric looks nor where it was to be "
			"installed. Install it from the folder that it was built in.");
}

struct rig_fix *rig_fix_renew(const struct rig *rig, const struct rig_port *port)
{
	if (!rig_driver_of(port)->module)
		return rig_fix_sudo("devlink dev reload pci/%s", port->bus_device);
	return rig_fix_then(rig_fix_sudo("rdma link delete %s", port->device),
			    rig_fix_sudo("rdma link add %s type %s netdev %s", port->device,
					 port->driver, rig_link(rig, port->link)->name));
}

enum rig_effect rig_check_device(const struct rig *rig, const struct rig_port *port,
				 struct rig_findings *findings)
{
	if (port->access == RIG_ACCESS_DENIED && rig->host.nodes_missing)
		return report_missing_nodes(findings);
	if (port->access == RIG_ACCESS_DENIED)
		return rig_report(findings, RIG_DEVICE_PERMISSION, FIX_PERMISSION,
				  "This user cannot open the node of %s under /dev/infiniband. "
				  "rdma-core's udev rules normally allow it; a container needs the "
				  "node passed in.",
				  port->device);
	if (port->access == RIG_ACCESS_NO_DRIVER && rig->host.has_uverbs)
		return rig_report(
			findings, RIG_NO_USER_DRIVER, rig_fix_user_drivers(&rig->host),
			"The kernel has %s, but libibverbs cannot open it: its user-space "
			"driver for %s is missing, or is built for another kernel ABI.",
			port->device, *port->driver ? port->driver : "it");
	if (port->cm_dead)
		return rig_report(
			findings, RIG_CM_DEAD, rig_fix_renew(rig, port),
			"The QP that carries rdma_cm's messages on %s is in error, as "
			"after a link flap, so every connection hangs until the device is "
			"made anew.",
			port->name);
	if (port->transport == RIG_IWARP && *port->driver && rig_driver_of(port)->offloaded &&
	    !rig->host.iwpmd_running)
		return rig_report(findings, RIG_IWPMD, rig_fix_sudo("systemctl start iwpmd"),
				  "iwpmd is not running, so offloaded iWARP cannot reserve its TCP "
				  "ports from the host's own stack.");
	return RIG_FINE;
}

void rig_check_verbs(const struct rig *rig, const struct rig_port *const port[2],
		     struct rig_findings *findings)
{
	/* Only iWARP needs rdma_cm. */
	if (!rig->host.has_uverbs || port[0]->transport == RIG_IWARP)
		rig_check_modules(rig, findings);
	rig_check_device(rig, port[0], findings);
	rig_check_device(rig, port[1], findings);
}

enum rig_effect rig_check_default_gid(const struct rig *rig, const struct rig_port *port,
				      struct rig_findings *findings)
{
	const struct rig_link *link = rig_link(rig, port->link);
	const struct rig_gid *first = NULL, *working = NULL;
	struct rig_text advice = { "" };

	if (port->transport != RIG_ROCE || !link->up || !link->carrier || !link->ipv6 ||
	    link->master)
		return RIG_FINE;
	rig_foreach(gid, rig->gids) {
		const struct rig_addr *addr = rig_find_addr(rig, &gid->value, gid->link);

		if (strcmp(gid->port, port->name) != 0)
			continue;
		if (!gid->index)
			first = gid;
		if (addr && addr->link == gid->link && gid->roce_v2 &&
		    (!working || (rig_ip_family(&addr->ip) == RIG_LINK_LOCAL &&
				  rig_ip_family(&working->value) != RIG_LINK_LOCAL)))
			working = gid;
	}
	/* RoCE v1 takes the MAC from the GID itself, and asks for no address. */
	if (!first || !first->roce_v2 || rig_find_addr(rig, &first->value, link->index))
		return RIG_FINE;

	if (working)
		advice = rig_format(" GID index %d works.", working->index);
	return rig_report(
		findings, RIG_DEFAULT_GID,
		rig_fix_sudo("ip addr add %s/64 dev %s nodad", rig_ip_text(&first->value).text,
			     link->name),
		"GID 0 of %s is %s, made from the MAC, but %s lacks that address. "
		"Programs that use GID 0 fail, such as ibv_rc_pingpong -g 0 and libfabric's DGRAM "
		"endpoints. rdma_cm does not need it.%s",
		port->name, rig_ip_text(&first->value).text, link->name, advice.text);
}

enum rig_effect rig_check_listeners(const struct rig *rig, const char *device,
				    struct rig_findings *findings)
{
	enum rig_effect effect = RIG_FINE;

	rig_foreach(listener, rig->listeners) {
		if (strcmp(listener->device, device) != 0)
			continue;
		effect = rig_report_as(
			findings, RIG_WARNS, RIG_PORT_IN_USE, NULL,
			"%s (pid %d) listens on port %d of rdma_cm. Give a new server another port "
			"number, or its clients would reach this one.",
			listener->process.name, listener->process.pid, listener->ip_port);
	}
	return effect;
}

enum rig_effect rig_report_port_number(const struct rig_listener *holder, bool may_take_side_b,
				       struct rig_findings *findings)
{
	return rig_report_as(
		findings, RIG_FAILS, RIG_PORT_IN_USE,
		may_take_side_b ? rig_fix_export("FI_OFI_LOOPNIC_SIDE", "b") : NULL,
		"%s (pid %d) listens on port %d of rdma_cm, on %s. %s this program "
		"another port number.",
		holder->process.name, holder->process.pid, holder->ip_port, holder->device,
		may_take_side_b ? "If that is this program's peer, this end belongs on "
				  "side b. If it is not, give"
				: "Give");
}

void rig_report_late_port(const char *device, struct rig_findings *findings)
{
	rig_report(findings, RIG_LATE_PORT, NULL,
		   "%s is ready, but verbs does not offer it to this process. libfabric lists the "
		   "ports only once, and misses a port that comes up later. Start the program "
		   "again.",
		   device);
}

int64_t rig_endpoint_memlock(const struct rig_port *port)
{
	return rig_driver_of(port)->offloaded ? OFFLOADED_ENDPOINT_MEMORY : SOFT_ENDPOINT_MEMORY;
}

static int64_t rxm_pool_memory(const struct rig_host *host)
{
	return RXM_POOL_BUFFERS * ((int64_t)host->rxm_buffer_size + RXM_BUFFER_HEADER);
}

enum rig_effect rig_check_port_memlock(const struct rig_host *host, const struct rig_port *port,
				       enum rig_effect effect, struct rig_findings *findings)
{
	int64_t pools = rxm_pool_memory(host), each = rig_endpoint_memlock(port);

	if (!rig_driver_of(port)->offloaded)
		return rig_check_memlock(host, effect, findings);
	if (host->memlock == RIG_UNLIMITED || host->memlock >= pools + each)
		return RIG_FINE;
	return rig_report_as(findings, effect, RIG_MEMLOCK, rig_fix_memlock(RIG_UNLIMITED),
			     "Locked memory is limited to %" PRId64
			     " KiB. An RDM endpoint registers %" PRId64
			     " KiB of its own, and a card locks up to %" PRId64
			     " KiB more for each connection, so no fixed limit suits every job.",
			     host->memlock / 1024, pools / 1024, each / 1024);
}

enum rig_effect rig_check_memlock(const struct rig_host *host, enum rig_effect effect,
				  struct rig_findings *findings)
{
	int64_t pools = rxm_pool_memory(host);
	int64_t advised = 16 * MIB;

	if (host->memlock == RIG_UNLIMITED || host->memlock >= pools)
		return RIG_FINE;
	while (advised < pools + APPLICATION_MEMORY)
		advised *= 2;
	return rig_report_as(findings, effect, RIG_MEMLOCK, rig_fix_memlock(advised),
			     "Locked memory is limited to %" PRId64 " KiB. MSG endpoints work with "
			     "buffers that fit, but an RDM endpoint registers %" PRId64
			     " KiB of its own, and needs ulimit -l %" PRId64
			     ". On a card, add 1024 for each connection.",
			     host->memlock / 1024, pools / 1024, advised / 1024);
}

int64_t rig_fitting_universe(const struct rig_host *host, const struct rig_port *port)
{
	int64_t universe = 1;

	if (port->max_cqe <= 0 || host->rxm_queue_entries <= 0 ||
	    host->rxm_universe <= port->max_cqe / host->rxm_queue_entries)
		return host->rxm_universe;
	while (2 * universe <= port->max_cqe / host->rxm_queue_entries)
		universe *= 2;
	return universe;
}

enum rig_effect rig_check_cq_limit(const struct rig_host *host, const struct rig_port *port,
				   struct rig_findings *findings)
{
	int64_t universe = rig_fitting_universe(host, port);

	if (universe == host->rxm_universe)
		return RIG_FINE;
	return rig_report(findings, RIG_CQ_LIMIT,
			  rig_fix_export("FI_UNIVERSE_SIZE", rig_format("%" PRId64, universe).text),
			  "A program on verbs;ofi_rxm without ofi_loopnic cannot enable its "
			  "endpoints: ofi_rxm "
			  "asks for a completion queue of %" PRId64
			  " entries, and the device allows %d.",
			  (int64_t)host->rxm_universe * host->rxm_queue_entries, port->max_cqe);
}
