/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "model/snapshot.h"

#include <linux/rtnetlink.h>
#include <stdlib.h>
#include <string.h>

/* The kernel's own limit; it also ends the walk in a snapshot whose parents form a ring. */
#define MAX_STACK_DEPTH 8

void snapshot_free(struct snapshot *snap)
{
	free(snap->ports.items);
	free(snap->links.items);
	free(snap->addrs.items);
	free(snap->routes.items);
	free(snap->rules.items);
	free(snap->neighbours.items);
	free(snap->gids.items);
	free(snap->saved_loops.items);
	free(snap->qdiscs.items);
	free(snap->moved_links.items);
	free(snap->listeners.items);
	memset(snap, 0, sizeof(*snap));
}

static int compare_ports(const void *left, const void *right)
{
	const struct port *a = left, *b = right;
	int order = strverscmp(a->device, b->device);

	return order ? order : (a->number > b->number) - (a->number < b->number);
}

static int compare_link_index(const void *index, const void *link)
{
	int a = *(const int *)index, b = ((const struct link *)link)->index;

	return (a > b) - (a < b);
}

static int compare_links(const void *left, const void *right)
{
	return compare_link_index(&((const struct link *)left)->index, right);
}

void snapshot_index(struct snapshot *snap)
{
	struct port *ports = snap->ports.items;
	size_t count = snap->ports.count;

	if (snap->links.count)
		qsort(snap->links.items, snap->links.count, sizeof(struct link), compare_links);
	if (count)
		qsort(ports, count, sizeof(*ports), compare_ports);

	for (size_t i = 0; i < count; i++) {
		const char *device = ports[i].device;
		bool several = (i > 0 && !strcmp(device, ports[i - 1].device)) ||
			       (i + 1 < count && !strcmp(device, ports[i + 1].device));

		text_set(ports[i].name,
			 several ? text_format("%s:%d", device, ports[i].number).text : device);
	}
}

const char *transport_name(enum transport transport)
{
	static const char *const names[] = { "roce", "iwarp", "infiniband" };

	return (size_t)transport < ARRAY_SIZE(names) ? names[transport] : NULL;
}

const char *port_state_name(enum port_state state)
{
	static const char *const names[] = { "down", "init", "active" };

	return (size_t)state < ARRAY_SIZE(names) ? names[state] : NULL;
}

const struct link *link_by_index(const struct snapshot *snap, int index)
{
	static const struct link none;
	const struct link *link = NULL;

	if (index && snap->links.count)
		link = bsearch(&index, snap->links.items, snap->links.count, sizeof(*link),
			       compare_link_index);
	return link ? link : &none;
}

const struct link *link_named(const struct snapshot *snap, const char *name)
{
	list_foreach(link, snap->links)
		if (!strcmp(link->name, name))
			return link;
	return link_by_index(snap, 0);
}

const struct link *link_root(const struct snapshot *snap, int index)
{
	const struct link *link = link_by_index(snap, index);

	for (int depth = 0; link->parent && depth < MAX_STACK_DEPTH; depth++)
		link = link_by_index(snap, link->parent);
	return link;
}

bool has_mac(const struct snapshot *snap, const char *mac)
{
	list_foreach(link, snap->links)
		if (!strcmp(link->mac, mac))
			return true;
	return false;
}

bool link_is(const struct link *link, const char *kind)
{
	return !strcmp(link->kind, kind);
}

bool link_is_bond(const struct link *link)
{
	return link_is(link, "bond") || link_is(link, "team");
}

int64_t link_vrf_table(const struct snapshot *snap, int index)
{
	return link_by_index(snap, link_by_index(snap, index)->master)->vrf_table;
}

const struct link *port_bond(const struct snapshot *snap, const struct port *port)
{
	const struct link *link = link_root(snap, port->link);

	if (link->master && !link_is_bond(link))
		link = link_by_index(snap, link->master);
	return link_is_bond(link) ? link : NULL;
}

static bool has_members(const struct link *link)
{
	return link_is_bond(link) || link_is(link, "bridge") || link_is(link, "openvswitch");
}

/* How many netdevs lie between @link and the port's own, or -1 if it is not stacked on it. */
static int height_above(const struct snapshot *snap, const struct port *port, int link, int depth)
{
	const struct link *upper = link_by_index(snap, link);
	int height = -1;

	if (!link || depth == MAX_STACK_DEPTH)
		return -1;
	if (link == port->link)
		return depth;
	if (!has_members(upper))
		return height_above(snap, port, upper->parent, depth + 1);
	list_foreach(member, snap->links)
		if (height < 0 && member->master == link)
			height = height_above(snap, port, member->index, depth + 1);
	return height;
}

bool port_carries(const struct snapshot *snap, const struct port *port, int link)
{
	return height_above(snap, port, link, 0) >= 0;
}

const struct port *port_of_link(const struct snapshot *snap, int link)
{
	const struct port *nearest = NULL;
	int least = MAX_STACK_DEPTH + 1;

	list_foreach(port, snap->ports) {
		int height = height_above(snap, port, link, 0);

		if (height >= 0 && height < least) {
			nearest = port;
			least = height;
		}
	}
	return nearest;
}

const struct port *port_numbered(const struct snapshot *snap, const char *device, int number)
{
	list_foreach(port, snap->ports)
		if (port->number == number && !strcmp(port->device, device))
			return port;
	return NULL;
}

/* Through any stack of VLANs, bonds and bridges. */
static bool rests_on(const struct snapshot *snap, const struct link *upper, int lower, int depth)
{
	if (!upper->index || depth > MAX_STACK_DEPTH)
		return false;
	if (upper->index == lower ||
	    rests_on(snap, link_by_index(snap, upper->parent), lower, depth + 1))
		return true;
	for (size_t i = 0; *upper->kind && i < snap->links.count; i++)
		if (snap->links.items[i].master == upper->index &&
		    rests_on(snap, &snap->links.items[i], lower, depth + 1))
			return true;
	return false;
}

bool port_leads_device(const struct snapshot *snap, const struct port *port)
{
	return port == snap->ports.items || port[-1].device_index != port->device_index;
}

/* A table that only a port's own address or netdev leads to is that port's rail. */
static bool serves_whole_host(const struct snapshot *snap, const struct route *route)
{
	list_foreach(rule, snap->rules)
		if (rule->family == route->to.family && rule->action == RULE_LOOKUP &&
		    route->table ==
			    (rule->by_vrf ? link_vrf_table(snap, route->link) : rule->target) &&
		    (rule->invert || (!rule->from_prefix && !*rule->oif)))
			return true;
	return route->table == RT_TABLE_MAIN;
}

bool port_is_uplink(const struct snapshot *snap, const struct port *port)
{
	list_foreach(route, snap->routes)
		if (!route->prefix && route->type == ROUTE_UNICAST &&
		    rests_on(snap, link_by_index(snap, route->link), port->link, 0) &&
		    serves_whole_host(snap, route))
			return true;
	return false;
}

static const char *owning_function(const struct port *port)
{
	return *port->physical_function ? port->physical_function : port->bus_device;
}

bool same_physical_port(const struct snapshot *snap, const struct port *a, const struct port *b)
{
	const struct link *root_a = link_root(snap, a->link);
	const struct link *root_b = link_root(snap, b->link);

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

struct text port_text(const struct snapshot *snap, const struct port *port)
{
	const struct link *link = link_by_index(snap, port->link);

	return link->index ? text_format("%s (%s)", port->name, link->name)
			   : text_format("%s", port->name);
}

const struct link_addr *find_addr(const struct snapshot *snap, const struct ip_addr *ip, int near)
{
	const struct link_addr *found = NULL;
	int vlan = link_by_index(snap, near)->vlan;

	list_foreach(addr, snap->addrs) {
		if (!ip_equal(&addr->ip, ip))
			continue;
		if (addr->link == near)
			return addr;
		if (!found || !port_of_link(snap, found->link) ||
		    (link_by_index(snap, found->link)->vlan != vlan &&
		     link_by_index(snap, addr->link)->vlan == vlan &&
		     port_of_link(snap, addr->link)))
			found = addr;
	}
	return found;
}

bool has_only_roce_v1(const struct snapshot *snap, const struct port *port)
{
	bool has_gids = false;

	list_foreach(gid, snap->gids) {
		if (strcmp(gid->port, port->name) != 0)
			continue;
		if (gid->roce_v2)
			return false;
		has_gids = true;
	}
	return has_gids && port->transport == TRANSPORT_ROCE;
}

bool misleads_roce_v1(const struct snapshot *snap, const struct port *port,
		      const struct link_addr *addr)
{
	const uint8_t *id = addr->ip.bytes + 8;

	/* As the kernel's rdma_get_ll_mac() reads it. */
	return ip_family(&addr->ip) == FAMILY_LINK_LOCAL && has_only_roce_v1(snap, port) &&
	       strcmp(link_by_index(snap, addr->link)->mac,
		      text_format("%02x:%02x:%02x:%02x:%02x:%02x", id[0] ^ 2, id[1], id[2], id[5],
				  id[6], id[7])
			      .text) != 0;
}

const struct link_addr *port_addr(const struct snapshot *snap, const struct port *port,
				  unsigned int families)
{
	list_foreach(addr, snap->addrs)
		if ((ip_family(&addr->ip) & families) && port_carries(snap, port, addr->link) &&
		    !misleads_roce_v1(snap, port, addr))
			return addr;
	return NULL;
}

const struct gid *find_gid(const struct snapshot *snap, const struct port *port,
			   const struct link_addr *addr)
{
	const struct gid *found = NULL;

	list_foreach(gid, snap->gids)
		if (!strcmp(gid->port, port->name) && gid->link == addr->link &&
		    ip_equal(&gid->value, &addr->ip) && !(found && found->roce_v2))
			found = gid;
	return found;
}
