/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "model/snapshot.h"

#include <linux/rtnetlink.h>
#include <stdlib.h>
#include <string.h>

/* The kernel's own limit; it also ends the walk in a snapshot whose parents form a ring. */
#define MAX_STACK_DEPTH 8

void rig_free(struct rig *rig)
{
	free(rig->ports.items);
	free(rig->links.items);
	free(rig->addrs.items);
	free(rig->routes.items);
	free(rig->rules.items);
	free(rig->neighbours.items);
	free(rig->gids.items);
	free(rig->recorded.items);
	free(rig->qdiscs.items);
	free(rig->moved_links.items);
	free(rig->listeners.items);
	memset(rig, 0, sizeof(*rig));
}

static int compare_ports(const void *left, const void *right)
{
	const struct rig_port *a = left, *b = right;
	int order = strverscmp(a->device, b->device);

	return order ? order : (a->number > b->number) - (a->number < b->number);
}

static int compare_link_index(const void *index, const void *link)
{
	int a = *(const int *)index, b = ((const struct rig_link *)link)->index;

	return (a > b) - (a < b);
}

static int compare_links(const void *left, const void *right)
{
	return compare_link_index(&((const struct rig_link *)left)->index, right);
}

void rig_index(struct rig *rig)
{
	struct rig_port *ports = rig->ports.items;
	size_t count = rig->ports.count;

	if (rig->links.count)
		qsort(rig->links.items, rig->links.count, sizeof(struct rig_link), compare_links);
	if (count)
		qsort(ports, count, sizeof(*ports), compare_ports);

	for (size_t i = 0; i < count; i++) {
		const char *device = ports[i].device;
		bool several = (i > 0 && !strcmp(device, ports[i - 1].device)) ||
			       (i + 1 < count && !strcmp(device, ports[i + 1].device));

		rig_set(ports[i].name,
			several ? rig_format("%s:%d", device, ports[i].number).text : device);
	}
}

const char *rig_transport_name(enum rig_transport transport)
{
	static const char *const names[] = { "roce", "iwarp", "infiniband" };

	return (size_t)transport < ARRAY_SIZE(names) ? names[transport] : NULL;
}

const char *rig_state_name(enum rig_port_state state)
{
	static const char *const names[] = { "down", "init", "active" };

	return (size_t)state < ARRAY_SIZE(names) ? names[state] : NULL;
}

const struct rig_link *rig_link(const struct rig *rig, int index)
{
	static const struct rig_link none;
	const struct rig_link *link = NULL;

	if (index && rig->links.count)
		link = bsearch(&index, rig->links.items, rig->links.count, sizeof(*link),
			       compare_link_index);
	return link ? link : &none;
}

const struct rig_link *rig_link_named(const struct rig *rig, const char *name)
{
	rig_foreach(link, rig->links)
		if (!strcmp(link->name, name))
			return link;
	return rig_link(rig, 0);
}

const struct rig_link *rig_link_root(const struct rig *rig, int index)
{
	const struct rig_link *link = rig_link(rig, index);

	for (int depth = 0; link->parent && depth < MAX_STACK_DEPTH; depth++)
		link = rig_link(rig, link->parent);
	return link;
}

bool rig_has_mac(const struct rig *rig, const char *mac)
{
	rig_foreach(link, rig->links)
		if (!strcmp(link->mac, mac))
			return true;
	return false;
}

bool rig_link_is(const struct rig_link *link, const char *kind)
{
	return !strcmp(link->kind, kind);
}

bool rig_link_is_bond(const struct rig_link *link)
{
	return rig_link_is(link, "bond") || rig_link_is(link, "team");
}

int64_t rig_vrf_table(const struct rig *rig, int index)
{
	return rig_link(rig, rig_link(rig, index)->master)->vrf_table;
}

const struct rig_link *rig_port_bond(const struct rig *rig, const struct rig_port *port)
{
	const struct rig_link *link = rig_link_root(rig, port->link);

	if (link->master && !rig_link_is_bond(link))
		link = rig_link(rig, link->master);
	return rig_link_is_bond(link) ? link : NULL;
}

static bool has_members(const struct rig_link *link)
{
	return rig_link_is_bond(link) || rig_link_is(link, "bridge") ||
	       rig_link_is(link, "openvswitch");
}

/* How many netdevs lie between @link and the port's own, or -1 if it is not stacked on it. */
static int height_above(const struct rig *rig, const struct rig_port *port, int link, int depth)
{
	const struct rig_link *upper = rig_link(rig, link);
	int height = -1;

	if (!link || depth == MAX_STACK_DEPTH)
		return -1;
	if (link == port->link)
		return depth;
	if (!has_members(upper))
		return height_above(rig, port, upper->parent, depth + 1);
	rig_foreach(member, rig->links)
		if (height < 0 && member->master == link)
			height = height_above(rig, port, member->index, depth + 1);
	return height;
}

bool rig_port_carries(const struct rig *rig, const struct rig_port *port, int link)
{
	return height_above(rig, port, link, 0) >= 0;
}

const struct rig_port *rig_port_of_link(const struct rig *rig, int link)
{
	const struct rig_port *nearest = NULL;
	int least = MAX_STACK_DEPTH + 1;

	rig_foreach(port, rig->ports) {
		int height = height_above(rig, port, link, 0);

		if (height >= 0 && height < least) {
			nearest = port;
			least = height;
		}
	}
	return nearest;
}

const struct rig_port *rig_port_numbered(const struct rig *rig, const char *device, int number)
{
	rig_foreach(port, rig->ports)
		if (port->number == number && !strcmp(port->device, device))
			return port;
	return NULL;
}

/* Through any stack of VLANs, bonds and bridges. */
static bool rests_on(const struct rig *rig, const struct rig_link *upper, int lower, int depth)
{
	if (!upper->index || depth > MAX_STACK_DEPTH)
		return false;
	if (upper->index == lower || rests_on(rig, rig_link(rig, upper->parent), lower, depth + 1))
		return true;
	for (size_t i = 0; *upper->kind && i < rig->links.count; i++)
		if (rig->links.items[i].master == upper->index &&
		    rests_on(rig, &rig->links.items[i], lower, depth + 1))
			return true;
	return false;
}

bool rig_port_leads_device(const struct rig *rig, const struct rig_port *port)
{
	return port == rig->ports.items || port[-1].device_index != port->device_index;
}

/* A table that only a port's own address or netdev leads to is that port's rail. */
static bool serves_whole_host(const struct rig *rig, const struct rig_route *route)
{
	rig_foreach(rule, rig->rules)
		if (rule->family == route->to.family && rule->action == RIG_RULE_LOOKUP &&
		    route->table ==
			    (rule->by_vrf ? rig_vrf_table(rig, route->link) : rule->target) &&
		    (rule->invert || (!rule->from_prefix && !*rule->oif)))
			return true;
	return route->table == RT_TABLE_MAIN;
}

bool rig_port_is_uplink(const struct rig *rig, const struct rig_port *port)
{
	rig_foreach(route, rig->routes)
		if (!route->prefix && route->type == RIG_ROUTE_UNICAST &&
		    rests_on(rig, rig_link(rig, route->link), port->link, 0) &&
		    serves_whole_host(rig, route))
			return true;
	return false;
}

static const char *owning_function(const struct rig_port *port)
{
	return *port->physical_function ? port->physical_function : port->bus_device;
}

bool rig_same_physical_port(const struct rig *rig, const struct rig_port *a,
			    const struct rig_port *b)
{
	const struct rig_link *root_a = rig_link_root(rig, a->link);
	const struct rig_link *root_b = rig_link_root(rig, b->link);

	if (a == b || (root_a->index && root_a == root_b))
		return true;
	/* One function may have two real ports, so sharing one counts only with a VF. */
	if ((*a->physical_function || *b->physical_function) && a->number == b->number &&
	    !strcmp(owning_function(a), owning_function(b)))
		return true;
	if (*root_a->port_id && !strcmp(root_a->port_id, root_b->port_id))
		return true;
	return *root_a->switch_id && *root_a->switch_port &&
	       !strcmp(root_a->switch_id, root_b->switch_id) &&
	       !strcmp(root_a->switch_port, root_b->switch_port);
}

struct rig_text rig_port_text(const struct rig *rig, const struct rig_port *port)
{
	const struct rig_link *link = rig_link(rig, port->link);

	return link->index ? rig_format("%s (%s)", port->name, link->name)
			   : rig_format("%s", port->name);
}

const struct rig_addr *rig_find_addr(const struct rig *rig, const struct rig_ip *ip, int near)
{
	const struct rig_addr *found = NULL;
	int vlan = rig_link(rig, near)->vlan;

	rig_foreach(addr, rig->addrs) {
		if (!rig_ip_equal(&addr->ip, ip))
			continue;
		if (addr->link == near)
			return addr;
		if (!found || !rig_port_of_link(rig, found->link) ||
		    (rig_link(rig, found->link)->vlan != vlan &&
		     rig_link(rig, addr->link)->vlan == vlan && rig_port_of_link(rig, addr->link)))
			found = addr;
	}
	return found;
}

bool rig_has_only_roce_v1(const struct rig *rig, const struct rig_port *port)
{
	bool has_gids = false;

	rig_foreach(gid, rig->gids) {
		if (strcmp(gid->port, port->name) != 0)
			continue;
		if (gid->roce_v2)
			return false;
		has_gids = true;
	}
	return has_gids && port->transport == RIG_ROCE;
}

bool rig_misleads_roce_v1(const struct rig *rig, const struct rig_port *port,
			  const struct rig_addr *addr)
{
	const uint8_t *id = addr->ip.bytes + 8;

	/* As the kernel's rdma_get_ll_mac() reads it. */
	return rig_ip_family(&addr->ip) == RIG_LINK_LOCAL && rig_has_only_roce_v1(rig, port) &&
	       strcmp(rig_link(rig, addr->link)->mac,
		      rig_format("%02x:%02x:%02x:%02x:%02x:%02x", id[0] ^ 2, id[1], id[2], id[5],
				 id[6], id[7])
			      .text) != 0;
}

const struct rig_addr *rig_port_addr(const struct rig *rig, const struct rig_port *port,
				     unsigned int families)
{
	rig_foreach(addr, rig->addrs)
		if ((rig_ip_family(&addr->ip) & families) &&
		    rig_port_carries(rig, port, addr->link) &&
		    !rig_misleads_roce_v1(rig, port, addr))
			return addr;
	return NULL;
}

const struct rig_gid *rig_find_gid(const struct rig *rig, const struct rig_port *port,
				   const struct rig_addr *addr)
{
	const struct rig_gid *found = NULL;

	rig_foreach(gid, rig->gids)
		if (!strcmp(gid->port, port->name) && gid->link == addr->link &&
		    rig_ip_equal(&gid->value, &addr->ip) && !(found && found->roce_v2))
			found = gid;
	return found;
}
