/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Why a port or its netdev is missing: another namespace has it, or no driver was attached. */
#include "decide/checks.h"

#include <string.h>

#include "decide/loop.h"

const struct rig_driver *rig_default_soft_driver(const struct rig *rig)
{
	const bool *loaded = rig->host.soft_module_loaded;

	rig_foreach(port, rig->ports)
		if (rig_driver_of(port)->module)
			return rig_driver_of(port);
	return rig_soft_driver(loaded[RIG_IWARP] && !loaded[RIG_ROCE] ? RIG_IWARP : RIG_ROCE);
}

/* `ip netns exec` mounts its own sysfs, so the mounts have to be the host's too. */
struct rig_fix *rig_fix_namespace(const struct rig_host *host)
{
	if (host->other_pidns)
		return rig_fix_run(
			"# start the container with --network host --device /dev/infiniband");
	return rig_fix_sudo("nsenter --target 1 --net --mount");
}

static struct rig_fix *fix_up(const struct rig_loop_names *names, const struct rig_driver *soft)
{
	return rig_fix_up(names ? rig_names_text(names).text : NULL, soft);
}

static size_t ports_without_netdev(const struct rig *rig)
{
	size_t count = 0;

	rig_foreach(port, rig->ports)
		count += !port->link;
	return count;
}

static enum rig_effect report_from_inside(const struct rig *rig, struct rig_findings *findings)
{
	struct rig_text devices = { "" }, netdevs = { "" }, state;

	rig_foreach(port, rig->ports)
		if (!port->link)
			rig_join(&devices, ", ", port->name);
	rig_foreach(link, rig->links)
		rig_join(&netdevs, ", ", link->name);

	if (*devices.text)
		state = rig_format("It shows the RDMA ports %.200s, but not their netdevs.",
				   devices.text);
	else if (*rig->host.hidden_devices)
		state = rig_format("RDMA is in exclusive mode, which hides %.200s from it.",
				   rig->host.hidden_devices);
	else
		state = rig_format(
			"RDMA is in exclusive mode, which hides the host's devices from it.");
	return rig_report(findings, RIG_OTHER_NETNS, rig_fix_namespace(&rig->host),
			  "This is not the host's network namespace. %s The netdevs here are: "
			  "%.200s. Work in the namespace that has the loop's ports.",
			  state.text, netdevs.text);
}

static struct rig_fix *move_back(const struct rig_moved_link *link)
{
	if (*link->netns)
		return rig_fix_sudo("ip netns exec %s ip link set %s netns $$", link->netns,
				    link->name);
	return rig_fix_sudo("nsenter --target %s --net ip link set %s netns $$",
			    rig_format("%d", link->process.pid).text, link->name);
}

static struct rig_text location(const struct rig_moved_link *link)
{
	if (*link->netns)
		return rig_format("%s is in the network namespace %s", link->name, link->netns);
	return rig_format("%s is in the network namespace of %s (pid %d)", link->name,
			  link->process.name, link->process.pid);
}

/* A card's device stays behind when its netdev moves, and a soft one is deleted. */
static bool belongs_to(const struct rig_moved_link *link, const struct rig_port *port)
{
	return !port->link && *link->bus_device && !strcmp(link->bus_device, port->bus_device);
}

static bool has_left_a_port(const struct rig *rig, const struct rig_moved_link *link)
{
	rig_foreach(port, rig->ports)
		if (belongs_to(link, port))
			return true;
	return false;
}

static bool is_wanted(const struct rig *rig, const struct rig_moved_link *link,
		      const struct rig_loop_names *names)
{
	/* If more than two netdevs have moved, that was on purpose, as for containers. */
	if (!names)
		return rig->moved_links.count <= 2;
	return !rig_link_named(rig, link->name)->index &&
	       (!strcmp(link->name, names->name[0]) || !strcmp(link->name, names->name[1]));
}

/* For the netdev of @port if that is given, else for those in @names, else for any. */
static enum rig_effect check_moved(const struct rig *rig, const struct rig_port *port,
				   const struct rig_loop_names *names,
				   struct rig_findings *findings)
{
	const struct rig_moved_link *moved[2] = { NULL };
	const struct rig_driver *soft = NULL;
	struct rig_text places = { "" };
	int count = 0;

	rig_foreach(link, rig->moved_links) {
		if (count == 2 || !(*link->netns || link->process.pid) ||
		    !(port ? belongs_to(link, port) : is_wanted(rig, link, names)))
			continue;
		moved[count++] = link;
		rig_join(&places, ", and ", location(link).text);
		if (!has_left_a_port(rig, link))
			soft = rig_default_soft_driver(rig);
	}
	if (!count)
		return RIG_FINE;
	return rig_report(findings, RIG_OTHER_NETNS,
			  rig_fix_then(rig_fix_then(move_back(moved[0]),
						    moved[1] ? move_back(moved[1]) : NULL),
				       fix_up(names, soft)),
			  "%s. Both ends of a loop have to be in one namespace, so move back what "
			  "is on the cable.",
			  places.text);
}

enum rig_effect rig_check_roce_port(const struct rig *rig, const struct rig_loop_names *names,
				    struct rig_findings *findings)
{
	const struct rig_process *holder = &rig->host.roce_port_holder;

	if (!rig->host.roce_port_taken)
		return RIG_FINE;
	if (holder->pid)
		return rig_report(
			findings, RIG_PORT_IN_USE,
			rig_fix_then(rig_fix_sudo("kill %s", rig_format("%d", holder->pid).text),
				     fix_up(names, rig_soft_driver(RIG_ROCE))),
			"%s (pid %d) has UDP port %d, and rxe cannot be loaded without it.",
			holder->name, holder->pid, RIG_ROCE_UDP_PORT);
	return rig_report(findings, RIG_PORT_IN_USE, fix_up(names, rig_soft_driver(RIG_IWARP)),
			  "Another user's process, or a tunnel in the kernel, has UDP port %d, and "
			  "rxe cannot be loaded without it. As root, doctor names the process. siw "
			  "does without that port.",
			  RIG_ROCE_UDP_PORT);
}

enum rig_effect rig_explain_missing_ports(const struct rig *rig, const struct rig_loop_names *names,
					  struct rig_findings *findings)
{
	const struct rig_host *host = &rig->host;
	enum rig_effect effect;

	if (host->other_netns)
		return host->exclusive_netns || ports_without_netdev(rig)
			       ? report_from_inside(rig, findings)
			       : RIG_FINE;
	if (*host->hidden_devices)
		return rig_report(findings, RIG_OTHER_NETNS, NULL,
				  "RDMA is in exclusive mode, and another network namespace has "
				  "%s. Both ends of a loop have to be in one. A device comes back "
				  "when its namespace is deleted.",
				  host->hidden_devices);
	effect = check_moved(rig, NULL, names, findings);
	return effect ? effect : rig_check_roce_port(rig, names, findings);
}

enum rig_effect rig_report_no_device(const struct rig *rig, struct rig_findings *findings)
{
	enum rig_effect effect = rig_explain_missing_ports(rig, NULL, findings);
	const struct rig_driver *soft = rig_default_soft_driver(rig);

	if (effect)
		return effect;
	if (rig->host.other_netns)
		return rig_report(findings, RIG_NO_RDMA_DEVICE, rig_fix_namespace(&rig->host),
				  "This host has no RDMA device. Load the NIC's RDMA driver, or "
				  "put soft devices on the cabled netdevs, from the host's network "
				  "namespace: this is another.");
	if (rig->host.lacks_soft_module[soft->transport]) {
		rig_report_soft_module(&rig->host, soft, NULL, findings);
		return rig_report(findings, RIG_NO_RDMA_DEVICE, NULL,
				  "This host has no RDMA device. Load the NIC's RDMA driver, or "
				  "install the module for soft devices.");
	}
	if (rig->host.soft_module_loaded[soft->transport])
		return rig_report(findings, RIG_NO_RDMA_DEVICE, rig_fix_up(NULL, soft),
				  "The %s module is loaded, but attached to no netdev, so there is "
				  "no RDMA device.",
				  soft->name);
	return rig_report(findings, RIG_NO_RDMA_DEVICE, rig_fix_up(NULL, soft),
			  "This host has no RDMA device. Load the NIC's RDMA driver, or put soft "
			  "devices on the cabled netdevs.");
}

enum rig_effect rig_check_any_port(const struct rig *rig, struct rig_findings *findings)
{
	if (!rig->ports.count)
		return rig_report_no_device(rig, findings);
	if (rig->host.other_netns && ports_without_netdev(rig) == rig->ports.count)
		return report_from_inside(rig, findings);
	return RIG_FINE;
}

enum rig_effect rig_check_namespace(const struct rig *rig, const struct rig_port *port,
				    struct rig_findings *findings)
{
	const struct rig_link *link = rig_link(rig, port->link);
	enum rig_effect effect;

	if (link->index && rig->host.other_netns && rig_driver_of(port)->uses_host_udp &&
	    !rig->host.rxe_listens)
		return rig_report_as(
			findings, RIG_FAILS, RIG_OTHER_NETNS, rig_fix_namespace(&rig->host),
			"This is not the host's network namespace, and this kernel's rxe "
			"sends and receives in that one only. Use netdevs that are there.");
	if (link->index)
		return RIG_FINE;
	if (rig->host.other_netns)
		return report_from_inside(rig, findings);
	effect = check_moved(rig, port, NULL, findings);
	if (effect)
		return effect;
	/* Such a port may never have had one. */
	if (port->transport == RIG_INFINIBAND)
		return RIG_FINE;
	return rig_report(findings, RIG_OTHER_NETNS, rig_fix_sudo("fi_loopnic doctor"),
			  "The netdev of %s is not in this network namespace. As root, doctor "
			  "finds the one that has it.",
			  port->name);
}
