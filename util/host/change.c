/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "host/change.h"

#include <inttypes.h>
#include <linux/rtnetlink.h>
#include <string.h>

#include "base/cli.h"

#define REMOVE(list, item)        \
	memmove(item, (item) + 1, \
		(size_t)((list).items + --(list).count - (item)) * sizeof(*(item)))

struct change change_on(enum change_kind kind, const struct rig_link *link)
{
	struct change change = { .kind = kind, .link = link->index };

	rig_set(change.netdev, link->name);
	return change;
}

static int count_addresses(const struct rig *rig, int link)
{
	int count = 0;

	rig_foreach(addr, rig->addrs)
		count += addr->link == link && rig_ip_family(&addr->ip) != RIG_LINK_LOCAL;
	return count;
}

struct change change_link_up(const struct rig *rig, const struct rig_link *link)
{
	struct change change = change_on(CHANGE_LINK_UP, link);

	change.before = count_addresses(rig, link->index);
	rig_foreach(addr, rig->addrs)
		if (addr->link == link->index && rig_ip_family(&addr->ip) == RIG_LINK_LOCAL)
			change.to = addr->ip;
	return change;
}

#define IP_COMMAND(change, pattern, ...) \
	rig_fix_run((change)->to.family == AF_INET6 ? "ip -6 " pattern : "ip " pattern, __VA_ARGS__)

/* ip refuses to add a rule that exists, so the move needs a stand-in of another protocol. */
static struct rig_fix *local_rule_command(const struct change *change, bool undo)
{
	static const char *const steps[][2] = {
		{ "add", "static" }, { "del", "kernel" }, { "add", "kernel" }, { "del", "static" }
	};
	struct rig_fix *command = NULL;

	for (size_t i = undo ? 1 : 0; i < (undo ? 2 : ARRAY_SIZE(steps)); i++)
		command = rig_fix_then(command,
				       IP_COMMAND(change, "rule %s pref 0 lookup local protocol %s",
						  steps[i][0], steps[i][1]));
	return command;
}

struct rig_fix *change_command(const struct change *change, bool undo)
{
	struct rig_text to = rig_ip_text(&change->to), source = rig_ip_text(&change->from);
	struct rig_text table = rig_format("%" PRId64, change->table);
	const char *verb = undo ? "del" : "add", *netdev = change->netdev;
	const char *from = change->from.family ? source.text : NULL;

	switch (change->kind) {
	case CHANGE_LINK_UP:
		return rig_fix_run("ip link set %s %s", netdev, undo ? "down" : "up");
	case CHANGE_SOFT_DEVICE:
		return undo ? rig_fix_run("rdma link delete %s", change->name)
			    : rig_fix_run("rdma link add %s type %s netdev %s", change->name,
					  change->type, netdev);
	case CHANGE_ADDRESS:
		return IP_COMMAND(change, "addr %s %s/%s dev %s", verb, to.text,
				  rig_format("%d", change->prefix).text, netdev);
	case CHANGE_SYSCTL:
		/* With slashes, since a VLAN's name holds a dot. */
		return rig_fix_run("sysctl -w net/ipv4/conf/%s/%s=%s", netdev, change->name,
				   rig_format("%d", undo ? change->before : change->after).text);
	case CHANGE_ROUTE:
		return IP_COMMAND(
			change, "route %s %s via %s dev %s proto static src %s table %s", verb,
			to.text, change->gateway.family ? rig_ip_text(&change->gateway).text : NULL,
			netdev, from, change->table == RT_TABLE_MAIN ? NULL : table.text);
	case CHANGE_RULE:
		if (change->by_oif)
			return IP_COMMAND(change,
					  "rule %s pref 0 oif %s to %s lookup %s protocol kernel",
					  verb, netdev, to.text, table.text);
		if (change->rejects)
			return IP_COMMAND(
				change,
				"rule %s pref 0 iif lo from %s to %s table %s unreachable "
				"protocol kernel",
				verb, from, to.text, table.text);
		return IP_COMMAND(change,
				  "rule %s pref 0 iif lo from %s to %s lookup %s protocol kernel",
				  verb, from, to.text, table.text);
	case CHANGE_NEIGHBOUR:
		return rig_fix_run("ip neigh %s %s lladdr %s dev %s", undo ? "del" : "replace",
				   to.text, change->name, netdev);
	default:
		return local_rule_command(change, undo);
	}
}

char *change_line(const struct change *change, bool undo)
{
	struct rig_fix *command = change_command(change, undo);
	char *line = rig_fix_line(command);

	rig_fix_free(command);
	return cli_need(line);
}

bool change_is_steering_rule(const struct rig_rule *rule)
{
	return !rule->priority && rule->action != RIG_RULE_GOTO &&
	       rule->target > CHANGE_TABLE_BASE &&
	       rule->target < CHANGE_TABLE_BASE + 2 * CHANGE_TABLE_RANGE;
}

bool change_is_local_rule(const struct rig_rule *rule)
{
	return !rule->priority && rule->action == RIG_RULE_LOOKUP &&
	       rule->target == RT_TABLE_LOCAL && !rule->from_prefix && !rule->to_prefix &&
	       !*rule->iif && !*rule->oif && !rule->invert && !rule->other_selectors;
}

static struct rig_addr *find_addr(const struct rig *rig, const struct change *change)
{
	rig_foreach(addr, rig->addrs)
		if (addr->link == change->link && rig_ip_equal(&addr->ip, &change->to) &&
		    addr->prefix == change->prefix)
			return addr;
	return NULL;
}

static struct rig_route *find_route(const struct rig *rig, const struct rig_route *like)
{
	rig_foreach(route, rig->routes)
		if (route->table == like->table && route->prefix == like->prefix &&
		    route->link == like->link && route->protocol == like->protocol &&
		    rig_ip_within(&like->to, &route->to, route->prefix))
			return route;
	return NULL;
}

static struct rig_route route_of(const struct change *change)
{
	return (struct rig_route){
		.to = change->to,
		.prefix = rig_host_prefix(&change->to),
		.table = change->table,
		.link = change->link,
		.source = change->from,
		.gateway = change->gateway,
		.protocol = RTPROT_STATIC,
	};
}

static enum rig_rule_action action_of(const struct change *change)
{
	return change->rejects ? RIG_RULE_REJECT : RIG_RULE_LOOKUP;
}

static struct rig_rule *find_rule(const struct rig *rig, const struct change *change)
{
	rig_foreach(rule, rig->rules)
		if (!rule->priority && rule->target == change->table &&
		    rule->action == action_of(change) && rig_ip_equal(&rule->to, &change->to) &&
		    rig_ip_equal(&rule->from, &change->from) &&
		    !strcmp(rule->oif, change->by_oif ? change->netdev : ""))
			return rule;
	return NULL;
}

/* The first "lookup local" rule that has at least @copies more behind it. */
static struct rig_rule *find_local_rule(const struct rig *rig, int family, int copies)
{
	struct rig_rule *first = NULL;

	rig_foreach(rule, rig->rules) {
		if (rule->family != family || !change_is_local_rule(rule))
			continue;
		first = first ? first : rule;
		if (!copies--)
			return first;
	}
	return NULL;
}

static struct rig_neighbour *find_neighbour(const struct rig *rig, const struct change *change)
{
	rig_foreach(entry, rig->neighbours)
		if (entry->permanent && entry->link == change->link &&
		    rig_ip_equal(&entry->ip, &change->to))
			return entry;
	return NULL;
}

static int *find_setting(const struct rig *rig, const struct change *change)
{
	rig_foreach(link, rig->links) {
		if (link->index != change->link)
			continue;
		if (!strcmp(change->name, "accept_local"))
			return &link->conf.accept_local;
		if (!strcmp(change->name, "arp_ignore"))
			return &link->conf.arp_ignore;
		return strcmp(change->name, "rp_filter") ? &link->conf.arp_filter
							 : &link->conf.rp_filter;
	}
	return NULL;
}

static enum change_state present_if(const void *found)
{
	return found ? CHANGE_IN_PLACE : CHANGE_ABSENT;
}

enum change_state change_state(const struct rig *rig, const struct change *change)
{
	const struct rig_port *port = rig_port_numbered(rig, change->name, 1);
	const int *setting = find_setting(rig, change);
	struct rig_route route = route_of(change);
	const struct rig_neighbour *entry;

	switch (change->kind) {
	case CHANGE_LINK_UP:
		if (!rig_link(rig, change->link)->up)
			return CHANGE_ABSENT;
		return count_addresses(rig, change->link) > change->before ? CHANGE_OVERTAKEN
									   : CHANGE_IN_PLACE;
	case CHANGE_SOFT_DEVICE:
		return port && port->link != change->link ? CHANGE_OVERTAKEN : present_if(port);
	case CHANGE_ADDRESS:
		return present_if(find_addr(rig, change));
	case CHANGE_SYSCTL:
		if (!setting || *setting == change->before)
			return CHANGE_ABSENT;
		return *setting == change->after ? CHANGE_IN_PLACE : CHANGE_OVERTAKEN;
	case CHANGE_ROUTE:
		return present_if(find_route(rig, &route));
	case CHANGE_RULE:
		return present_if(find_rule(rig, change));
	case CHANGE_NEIGHBOUR:
		entry = find_neighbour(rig, change);
		return entry && strcmp(entry->mac, change->name) != 0 ? CHANGE_OVERTAKEN
								      : present_if(entry);
	default:
		/* A finished move leaves nothing to undo; an interrupted one leaves a copy. */
		return present_if(find_local_rule(rig, change->to.family, 1));
	}
}

static void set_route(struct rig *rig, const struct rig_route *route, bool present)
{
	struct rig_route *found = find_route(rig, route);

	if (present && !found)
		*cli_append(rig->routes) = *route;
	else if (!present && found)
		REMOVE(rig->routes, found);
}

/* The routes that the kernel derives from an address. */
static void set_address_routes(struct rig *rig, struct rig_addr addr, bool exists, bool link_up)
{
	struct rig_route route = {
		.to = addr.ip,
		.prefix = addr.prefix,
		.table = RT_TABLE_MAIN,
		.link = addr.link,
		.protocol = RTPROT_KERNEL,
	};

	set_route(rig, &route, exists && link_up);
	route.prefix = rig_host_prefix(&addr.ip);
	route.table = RT_TABLE_LOCAL;
	route.type = RIG_ROUTE_LOCAL;
	set_route(rig, &route, exists && (link_up || addr.ip.family == AF_INET));
}

static void simulate_link(struct rig *rig, int index, bool up)
{
	rig_foreach(link, rig->links)
		if (link->index == index)
			link->up = link->carrier = up;
	rig_foreach(port, rig->ports)
		if (port->link == index)
			port->state = up ? RIG_PORT_ACTIVE : RIG_PORT_DOWN;
	rig_foreach(addr, rig->addrs)
		if (addr->link == index)
			set_address_routes(rig, *addr, true, up);
}

static void simulate_device(struct rig *rig, const struct change *change, bool undo)
{
	struct rig_port *port = (struct rig_port *)rig_port_numbered(rig, change->name, 1);

	if (undo) {
		REMOVE(rig->ports, port);
		return;
	}
	port = cli_append(rig->ports);
	rig_set(port->device, change->name);
	rig_set(port->driver, change->type);
	port->number = 1;
	port->link = change->link;
	port->transport = rig_driver_of(port)->transport;
	port->state = RIG_PORT_ACTIVE;
	rig_index(rig);
}

/* The kernel puts a new rule behind those of the same priority. */
static void insert_rule(struct rig *rig, struct rig_rule rule)
{
	size_t at = 0;

	for (size_t i = 0; i < rig->rules.count; i++)
		if (rig->rules.items[i].family == rule.family && !rig->rules.items[i].priority)
			at = i + 1;
	cli_append(rig->rules);
	memmove(&rig->rules.items[at + 1], &rig->rules.items[at],
		(rig->rules.count - 1 - at) * sizeof(rule));
	rig->rules.items[at] = rule;
}

static void simulate_rule(struct rig *rig, const struct change *change, bool undo)
{
	struct rig_rule *found = find_rule(rig, change);
	struct rig_rule rule = {
		.family = change->to.family,
		.action = action_of(change),
		.target = change->table,
		.from = change->from,
		.from_prefix = rig_host_prefix(&change->from),
		.to = change->to,
		.to_prefix = rig_host_prefix(&change->to),
		.protocol = RTPROT_KERNEL,
	};

	rig_set(rule.iif, change->by_oif ? "" : "lo");
	rig_set(rule.oif, change->by_oif ? change->netdev : "");
	if (!undo)
		insert_rule(rig, rule);
	else if (found)
		REMOVE(rig->rules, found);
}

static void simulate_neighbour(struct rig *rig, const struct change *change, bool undo)
{
	struct rig_neighbour *entry = find_neighbour(rig, change);

	if (!undo) {
		entry = cli_append(rig->neighbours);
		*entry = (struct rig_neighbour){ change->link, change->to, .permanent = true };
		rig_set(entry->mac, change->name);
	} else if (entry) {
		REMOVE(rig->neighbours, entry);
	}
}

void change_simulate(struct rig *rig, const struct change *change, bool undo)
{
	struct rig_addr addr = { change->link, change->to, change->prefix, false };
	struct rig_route route = route_of(change);
	struct rig_addr *found = find_addr(rig, change);
	int *setting = find_setting(rig, change);
	struct rig_rule *local;

	switch (change->kind) {
	case CHANGE_LINK_UP:
		simulate_link(rig, change->link, !undo);
		break;
	case CHANGE_SOFT_DEVICE:
		simulate_device(rig, change, undo);
		break;
	case CHANGE_ADDRESS:
		if (!undo)
			*cli_append(rig->addrs) = addr;
		else if (found)
			REMOVE(rig->addrs, found);
		set_address_routes(rig, addr, !undo, rig_link(rig, change->link)->up);
		break;
	case CHANGE_SYSCTL:
		if (setting)
			*setting = undo ? change->before : change->after;
		break;
	case CHANGE_ROUTE:
		set_route(rig, &route, !undo);
		break;
	case CHANGE_RULE:
		simulate_rule(rig, change, undo);
		break;
	case CHANGE_NEIGHBOUR:
		simulate_neighbour(rig, change, undo);
		break;
	default:
		local = find_local_rule(rig, change->to.family, 0);
		if (local && !undo)
			insert_rule(rig, *local);
		local = find_local_rule(rig, change->to.family, 1);
		if (local)
			REMOVE(rig->rules, local);
	}
}
