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

#define FIX_PERMISSION fix_sudo("chmod a+rw /dev/infiniband/uverbs* /dev/infiniband/rdma_cm")
#define MAKE_NODES                                                                  \
	"mkdir -p /dev/infiniband && for d in /sys/class/infiniband_verbs/uverbs* " \
	"/sys/class/misc/rdma_cm; do n=/dev/infiniband/${d##*/}; "                  \
	"[ -e $n ] || sudo mknod -m 666 $n c $(tr : ' ' <$d/dev); done"

static enum effect report_missing_nodes(struct findings *findings)
{
	return add_finding(findings, FINDING_DEVICE_PERMISSION, fix_sudo(MAKE_NODES),
			   "Nodes are missing from /dev/infiniband. A container that may not make "
			   "them needs them passed in: --device /dev/infiniband.");
}

enum effect check_modules(const struct snapshot *snap, struct findings *findings)
{
	enum effect effect = EFFECT_FINE;

	if (!snap->host.has_uverbs)
		effect = add_finding(
			findings, FINDING_MODULE_MISSING, fix_sudo("modprobe ib_uverbs"),
			"The ib_uverbs module is not loaded, so no program can open an "
			"RDMA device.");
	if (!snap->host.has_rdma_cm)
		effect =
			add_finding(findings, FINDING_MODULE_MISSING, fix_sudo("modprobe rdma_ucm"),
				    "The rdma_ucm module is not loaded, so no program can make an "
				    "rdma_cm connection.");
	if (snap->host.rdma_cm_denied && snap->host.nodes_missing)
		effect = report_missing_nodes(findings);
	else if (snap->host.rdma_cm_denied)
		effect = add_finding(
			findings, FINDING_DEVICE_PERMISSION, FIX_PERMISSION,
			"This user cannot open /dev/infiniband/rdma_cm. rdma-core's udev "
			"rules normally allow it; a container needs the node passed in.");
	return effect;
}

void check_provider(const struct host *host, struct findings *findings)
{
	if (host->provider_found)
		return;
	if (*host->provider_folder)
		add_finding_as(findings, EFFECT_WARNS, FINDING_PROVIDER_NOT_FOUND,
			       fix_export("FI_PROVIDER_PATH", host->provider_folder),
			       "libfabric does not look in %s, where the provider is. fi_loopnic "
			       "run finds "
			       "it by itself; other programs need FI_PROVIDER_PATH.",
			       host->provider_folder);
	else
		add_finding(
			findings, FINDING_PROVIDER_NOT_FOUND, fix_sudo("make install"),
			"libloopnic-fi.so is neither where libfabric looks nor where it was to be "
			"installed. Install it from the folder that it was built in.");
}

struct fix *fix_renew(const struct snapshot *snap, const struct port *port)
{
	if (!driver_of(port)->module)
		return fix_sudo("devlink dev reload pci/%s", port->bus_device);
	return fix_then(fix_sudo("rdma link delete %s", port->device),
			fix_sudo("rdma link add %s type %s netdev %s", port->device, port->driver,
				 link_by_index(snap, port->link)->name));
}

enum effect check_device(const struct snapshot *snap, const struct port *port,
			 struct findings *findings)
{
	if (port->access == ACCESS_DENIED && snap->host.nodes_missing)
		return report_missing_nodes(findings);
	if (port->access == ACCESS_DENIED)
		return add_finding(
			findings, FINDING_DEVICE_PERMISSION, FIX_PERMISSION,
			"This user cannot open the node of %s under /dev/infiniband. "
			"rdma-core's udev rules normally allow it; a container needs the "
			"node passed in.",
			port->device);
	if (port->access == ACCESS_NO_DRIVER && snap->host.has_uverbs)
		return add_finding(
			findings, FINDING_NO_USER_DRIVER, fix_user_drivers(&snap->host),
			"The kernel has %s, but libibverbs cannot open it: its user-space "
			"driver for %s is missing, or is built for another kernel ABI.",
			port->device, *port->driver ? port->driver : "it");
	if (port->cm_dead)
		return add_finding(
			findings, FINDING_CM_DEAD, fix_renew(snap, port),
			"The QP that carries rdma_cm's messages on %s is in error, as "
			"after a link flap, so every connection hangs until the device is "
			"made anew.",
			port->name);
	if (port->transport == TRANSPORT_IWARP && *port->driver && driver_of(port)->offloaded &&
	    !snap->host.iwpmd_running)
		return add_finding(
			findings, FINDING_IWPMD, fix_sudo("systemctl start iwpmd"),
			"iwpmd is not running, so offloaded iWARP cannot reserve its TCP "
			"ports from the host's own stack.");
	return EFFECT_FINE;
}

void check_verbs(const struct snapshot *snap, const struct port *const port[2],
		 struct findings *findings)
{
	/* Only iWARP needs rdma_cm. */
	if (!snap->host.has_uverbs || port[0]->transport == TRANSPORT_IWARP)
		check_modules(snap, findings);
	check_device(snap, port[0], findings);
	check_device(snap, port[1], findings);
}

enum effect check_default_gid(const struct snapshot *snap, const struct port *port,
			      struct findings *findings)
{
	const struct link *link = link_by_index(snap, port->link);
	const struct gid *first = NULL, *working = NULL;
	struct text advice = { "" };

	if (port->transport != TRANSPORT_ROCE || !link->up || !link->carrier || !link->ipv6 ||
	    link->master)
		return EFFECT_FINE;
	list_foreach(gid, snap->gids) {
		const struct link_addr *addr = find_addr(snap, &gid->value, gid->link);

		if (strcmp(gid->port, port->name) != 0)
			continue;
		if (!gid->index)
			first = gid;
		if (addr && addr->link == gid->link && gid->roce_v2 &&
		    (!working || (ip_family(&addr->ip) == FAMILY_LINK_LOCAL &&
				  ip_family(&working->value) != FAMILY_LINK_LOCAL)))
			working = gid;
	}
	/* RoCE v1 takes the MAC from the GID itself, and asks for no address. */
	if (!first || !first->roce_v2 || find_addr(snap, &first->value, link->index))
		return EFFECT_FINE;

	if (working)
		advice = text_format(" GID index %d works.", working->index);
	return add_finding(
		findings, FINDING_DEFAULT_GID,
		fix_sudo("ip addr add %s/64 dev %s nodad", ip_text(&first->value).text, link->name),
		"GID 0 of %s is %s, made from the MAC, but %s lacks that address. "
		"Programs that use GID 0 fail, such as ibv_rc_pingpong -g 0 and libfabric's DGRAM "
		"endpoints. rdma_cm does not need it.%s",
		port->name, ip_text(&first->value).text, link->name, advice.text);
}

enum effect check_listeners(const struct snapshot *snap, const char *device,
			    struct findings *findings)
{
	enum effect effect = EFFECT_FINE;

	list_foreach(listener, snap->listeners) {
		if (strcmp(listener->device, device) != 0)
			continue;
		effect = add_finding_as(
			findings, EFFECT_WARNS, FINDING_PORT_IN_USE, NULL,
			"%s (pid %d) listens on port %d of rdma_cm. Give a new server another port "
			"number, or its clients would reach this one.",
			listener->process.name, listener->process.pid, listener->ip_port);
	}
	return effect;
}

enum effect report_port_number(const struct listener *holder, bool may_take_side_b,
			       struct findings *findings)
{
	return add_finding_as(
		findings, EFFECT_FAILS, FINDING_PORT_IN_USE,
		may_take_side_b ? fix_export("FI_OFI_LOOPNIC_SIDE", "b") : NULL,
		"%s (pid %d) listens on port %d of rdma_cm, on %s. %s this program "
		"another port number.",
		holder->process.name, holder->process.pid, holder->ip_port, holder->device,
		may_take_side_b ? "If that is this program's peer, this end belongs on "
				  "side b. If it is not, give"
				: "Give");
}

void report_late_port(const char *device, struct findings *findings)
{
	add_finding(findings, FINDING_LATE_PORT, NULL,
		    "%s is ready, but verbs does not offer it to this process. libfabric lists the "
		    "ports only once, and misses a port that comes up later. Start the program "
		    "again.",
		    device);
}

int64_t endpoint_memlock(const struct port *port)
{
	return driver_of(port)->offloaded ? OFFLOADED_ENDPOINT_MEMORY : SOFT_ENDPOINT_MEMORY;
}

static int64_t rxm_pool_memory(const struct host *host)
{
	return RXM_POOL_BUFFERS * ((int64_t)host->rxm_buffer_size + RXM_BUFFER_HEADER);
}

enum effect check_port_memlock(const struct host *host, const struct port *port, enum effect effect,
			       struct findings *findings)
{
	int64_t pools = rxm_pool_memory(host), each = endpoint_memlock(port);

	if (!driver_of(port)->offloaded)
		return check_memlock(host, effect, findings);
	if (host->memlock == UNLIMITED || host->memlock >= pools + each)
		return EFFECT_FINE;
	return add_finding_as(findings, effect, FINDING_MEMLOCK, fix_memlock(UNLIMITED),
			      "Locked memory is limited to %" PRId64
			      " KiB. An RDM endpoint registers %" PRId64
			      " KiB of its own, and a card locks up to %" PRId64
			      " KiB more for each connection, so no fixed limit suits every job.",
			      host->memlock / 1024, pools / 1024, each / 1024);
}

enum effect check_memlock(const struct host *host, enum effect effect, struct findings *findings)
{
	int64_t pools = rxm_pool_memory(host);
	int64_t advised = 16 * MIB;

	if (host->memlock == UNLIMITED || host->memlock >= pools)
		return EFFECT_FINE;
	while (advised < pools + APPLICATION_MEMORY)
		advised *= 2;
	return add_finding_as(findings, effect, FINDING_MEMLOCK, fix_memlock(advised),
			      "Locked memory is limited to %" PRId64
			      " KiB. MSG endpoints work with "
			      "buffers that fit, but an RDM endpoint registers %" PRId64
			      " KiB of its own, and needs ulimit -l %" PRId64
			      ". On a card, add 1024 for each connection.",
			      host->memlock / 1024, pools / 1024, advised / 1024);
}

int64_t fitting_universe(const struct host *host, const struct port *port)
{
	int64_t universe = 1;

	if (port->max_cqe <= 0 || host->rxm_queue_entries <= 0 ||
	    host->rxm_universe <= port->max_cqe / host->rxm_queue_entries)
		return host->rxm_universe;
	while (2 * universe <= port->max_cqe / host->rxm_queue_entries)
		universe *= 2;
	return universe;
}

enum effect check_cq_limit(const struct host *host, const struct port *port,
			   struct findings *findings)
{
	int64_t universe = fitting_universe(host, port);

	if (universe == host->rxm_universe)
		return EFFECT_FINE;
	return add_finding(findings, FINDING_CQ_LIMIT,
			   fix_export("FI_UNIVERSE_SIZE", text_format("%" PRId64, universe).text),
			   "A program on verbs;ofi_rxm without ofi_loopnic cannot enable its "
			   "endpoints: ofi_rxm "
			   "asks for a completion queue of %" PRId64
			   " entries, and the device allows %d.",
			   (int64_t)host->rxm_universe * host->rxm_queue_entries, port->max_cqe);
}
