/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Why a port or its netdev is missing: another namespace has it, or no driver was attached. */
#include "decide/checks.h"

#include <string.h>

#include "decide/loop.h"

const struct driver *default_soft_driver(const struct snapshot *snap)
{
	const bool *loaded = snap->host.soft_module_loaded;

	list_foreach(port, snap->ports)
		if (driver_of(port)->module)
			return driver_of(port);
	return soft_driver_for(loaded[TRANSPORT_IWARP] && !loaded[TRANSPORT_ROCE] ? TRANSPORT_IWARP
										  : TRANSPORT_ROCE);
}

/* `ip netns exec` mounts its own sysfs, so the mounts have to be the host's too. */
struct fix *fix_namespace(const struct host *host)
{
	if (host->other_pidns)
		return fix_run(
			"# start the container with --network host --device /dev/infiniband");
	return fix_sudo("nsenter --target 1 --net --mount");
}

static struct fix *fix_up_for(const struct loop_names *names, const struct driver *soft)
{
	return fix_up(names ? names_text(names).text : NULL, soft);
}

static size_t ports_without_netdev(const struct snapshot *snap)
{
	size_t count = 0;

	list_foreach(port, snap->ports)
		count += !port->link;
	return count;
}

static enum effect report_from_inside(const struct snapshot *snap, struct findings *findings)
{
	struct text devices = { "" }, netdevs = { "" }, state;

	list_foreach(port, snap->ports)
		if (!port->link)
			text_join(&devices, ", ", port->name);
	list_foreach(link, snap->links)
		text_join(&netdevs, ", ", link->name);

	if (*devices.text)
		state = text_format("It shows the RDMA ports %s, but not their netdevs.",
				    devices.text);
	else if (*snap->host.hidden_devices)
		state = text_format("RDMA is in exclusive mode, which hides %s from it.",
				    snap->host.hidden_devices);
	else
		state = text_format(
			"RDMA is in exclusive mode, which hides the host's devices from it.");
	return add_finding(findings, FINDING_OTHER_NETNS, fix_namespace(&snap->host),
			   "This is not the host's network namespace. %s The netdevs here are: "
			   "%s. Work in the namespace that has the loop's ports.",
			   state.text, netdevs.text);
}

static struct fix *move_back(const struct moved_link *link)
{
	if (*link->netns)
		return fix_sudo("ip netns exec %s ip link set %s netns $$", link->netns,
				link->name);
	return fix_sudo("nsenter --target %s --net ip link set %s netns $$",
			text_format("%d", link->process.pid).text, link->name);
}

static struct text location(const struct moved_link *link)
{
	if (*link->netns)
		return text_format("%s is in the network namespace %s", link->name, link->netns);
	return text_format("%s is in the network namespace of %s (pid %d)", link->name,
			   link->process.name, link->process.pid);
}

/* A card's device stays behind when its netdev moves, and a soft one is deleted. */
static bool belongs_to(const struct moved_link *link, const struct port *port)
{
	return !port->link && *link->bus_device && !strcmp(link->bus_device, port->bus_device);
}

static bool has_left_a_port(const struct snapshot *snap, const struct moved_link *link)
{
	list_foreach(port, snap->ports)
		if (belongs_to(link, port))
			return true;
	return false;
}

static bool is_wanted(const struct snapshot *snap, const struct moved_link *link,
		      const struct loop_names *names)
{
	/* If more than two netdevs have moved, that was on purpose, as for containers. */
	if (!names)
		return snap->moved_links.count <= 2;
	return !link_named(snap, link->name)->index &&
	       (!strcmp(link->name, names->name[0]) || !strcmp(link->name, names->name[1]));
}

/* For the netdev of @port if that is given, else for those in @names, else for any. */
static enum effect check_moved(const struct snapshot *snap, const struct port *port,
			       const struct loop_names *names, struct findings *findings)
{
	const struct moved_link *moved[2] = { NULL };
	const struct driver *soft = NULL;
	struct text places = { "" };
	int count = 0;

	list_foreach(link, snap->moved_links) {
		if (count == 2 || !(*link->netns || link->process.pid) ||
		    !(port ? belongs_to(link, port) : is_wanted(snap, link, names)))
			continue;
		moved[count++] = link;
		text_join(&places, ", and ", location(link).text);
		if (!has_left_a_port(snap, link))
			soft = default_soft_driver(snap);
	}
	if (!count)
		return EFFECT_FINE;
	return add_finding(
		findings, FINDING_OTHER_NETNS,
		fix_then(fix_then(move_back(moved[0]), moved[1] ? move_back(moved[1]) : NULL),
			 fix_up_for(names, soft)),
		"%s. Both ends of a loop have to be in one namespace, so move back what "
		"is on the cable.",
		places.text);
}

enum effect check_roce_port(const struct snapshot *snap, const struct loop_names *names,
			    struct findings *findings)
{
	const struct process *holder = &snap->host.roce_port_holder;

	if (!snap->host.roce_port_taken)
		return EFFECT_FINE;
	if (holder->pid)
		return add_finding(
			findings, FINDING_PORT_IN_USE,
			fix_then(fix_sudo("kill %s", text_format("%d", holder->pid).text),
				 fix_up_for(names, soft_driver_for(TRANSPORT_ROCE))),
			"%s (pid %d) has UDP port %d, and rxe cannot be loaded without it.",
			holder->name, holder->pid, ROCE_UDP_PORT);
	return add_finding(
		findings, FINDING_PORT_IN_USE, fix_up_for(names, soft_driver_for(TRANSPORT_IWARP)),
		"Another user's process, or a tunnel in the kernel, has UDP port %d, and "
		"rxe cannot be loaded without it. As root, doctor names the process. siw "
		"does without that port.",
		ROCE_UDP_PORT);
}

enum effect explain_missing_ports(const struct snapshot *snap, const struct loop_names *names,
				  struct findings *findings)
{
	const struct host *host = &snap->host;
	enum effect effect;

	if (host->other_netns)
		return host->exclusive_netns || ports_without_netdev(snap)
			       ? report_from_inside(snap, findings)
			       : EFFECT_FINE;
	if (*host->hidden_devices)
		return add_finding(findings, FINDING_OTHER_NETNS, NULL,
				   "RDMA is in exclusive mode, and another network namespace has "
				   "%s. Both ends of a loop have to be in one. A device comes back "
				   "when its namespace is deleted.",
				   host->hidden_devices);
	effect = check_moved(snap, NULL, names, findings);
	return effect ? effect : check_roce_port(snap, names, findings);
}

enum effect report_no_device(const struct snapshot *snap, struct findings *findings)
{
	enum effect effect = explain_missing_ports(snap, NULL, findings);
	const struct driver *soft = default_soft_driver(snap);

	if (effect)
		return effect;
	if (snap->host.other_netns)
		return add_finding(
			findings, FINDING_NO_RDMA_DEVICE, fix_namespace(&snap->host),
			"This host has no RDMA device. Load the NIC's RDMA driver, or "
			"put soft devices on the cabled netdevs, from the host's network "
			"namespace: this is another.");
	if (snap->host.lacks_soft_module[soft->transport]) {
		report_soft_module(&snap->host, soft, NULL, findings);
		return add_finding(findings, FINDING_NO_RDMA_DEVICE, NULL,
				   "This host has no RDMA device. Load the NIC's RDMA driver, or "
				   "install the module for soft devices.");
	}
	if (snap->host.soft_module_loaded[soft->transport])
		return add_finding(
			findings, FINDING_NO_RDMA_DEVICE, fix_up(NULL, soft),
			"The %s module is loaded, but attached to no netdev, so there is "
			"no RDMA device.",
			soft->name);
	return add_finding(findings, FINDING_NO_RDMA_DEVICE, fix_up(NULL, soft),
			   "This host has no RDMA device. Load the NIC's RDMA driver, or put soft "
			   "devices on the cabled netdevs.");
}

enum effect check_any_port(const struct snapshot *snap, struct findings *findings)
{
	if (!snap->ports.count)
		return report_no_device(snap, findings);
	if (snap->host.other_netns && ports_without_netdev(snap) == snap->ports.count)
		return report_from_inside(snap, findings);
	return EFFECT_FINE;
}

enum effect check_namespace(const struct snapshot *snap, const struct port *port,
			    struct findings *findings)
{
	const struct link *link = link_by_index(snap, port->link);
	enum effect effect;

	if (link->index && snap->host.other_netns && driver_of(port)->uses_host_udp &&
	    !snap->host.rxe_listens)
		return add_finding_as(
			findings, EFFECT_FAILS, FINDING_OTHER_NETNS, fix_namespace(&snap->host),
			"This is not the host's network namespace, and this kernel's rxe "
			"sends and receives in that one only. Use netdevs that are there.");
	if (link->index)
		return EFFECT_FINE;
	if (snap->host.other_netns)
		return report_from_inside(snap, findings);
	effect = check_moved(snap, port, NULL, findings);
	if (effect)
		return effect;
	/* Such a port may never have had one. */
	if (port->transport == TRANSPORT_INFINIBAND)
		return EFFECT_FINE;
	return add_finding(findings, FINDING_OTHER_NETNS, fix_sudo("fi_loopnic doctor"),
			   "The netdev of %s is not in this network namespace. As root, doctor "
			   "finds the one that has it.",
			   port->name);
}
