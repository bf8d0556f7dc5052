/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "host/change.h"

#include <inttypes.h>
#include <linux/rtnetlink.h>
#include <string.h>

#include "base/cli.h"

#define REMOVE(list, item)        \
	memmove(item, (item) + 1, \
		(size_t)((list).items + --(list).count - (item)) * sizeof(*(item)))

struct change change_on(enum change_kind kind, const struct link *link)
{
	struct change change = { .kind = kind, .link = link->index };

	text_set(change.netdev, link->name);
	return change;
}

static int count_addresses(const struct snapshot *snap, int link)
{
	int count = 0;

	list_foreach(addr, snap->addrs)
		count += addr->link == link && ip_family(&addr->ip) != FAMILY_LINK_LOCAL;
	return count;
}

struct change change_link_up(const struct snapshot *snap, const struct link *link)
{
	struct change change = change_on(CHANGE_LINK_UP, link);

	change.before = count_addresses(snap, link->index);
	list_foreach(addr, snap->addrs)
		if (addr->link == link->index && ip_family(&addr->ip) == FAMILY_LINK_LOCAL)
			change.to = addr->ip;
	return change;
}

#define IP_COMMAND(change, pattern, ...) \
	fix_run((change)->to.family == AF_INET6 ? "ip -6 " pattern : "ip " pattern, __VA_ARGS__)

/* ip refuses to add a rule that exists, so the move needs a stand-in of another protocol. */
static struct fix *local_rule_command(const struct change *change, bool undo)
{
	static const char *const steps[][2] = {
		{ "add", "static" }, { "del", "kernel" }, { "add", "kernel" }, { "del", "static" }
	};
	struct fix *command = NULL;

	for (size_t i = undo ? 1 : 0; i < (undo ? 2 : ARRAY_SIZE(steps)); i++)
		command = fix_then(command,
				   IP_COMMAND(change, "rule %s pref 0 lookup local protocol %s",
					      steps[i][0], steps[i][1]));
	return command;
}

struct fix *change_command(const struct change *change, bool undo)
{
	struct text to = ip_text(&change->to), source = ip_text(&change->from);
	struct text table = text_format("%" PRId64, change->table);
	const char *verb = undo ? "del" : "add", *netdev = change->netdev;
	const char *from = change->from.family ? source.text : NULL;

	switch (change->kind) {
	case CHANGE_LINK_UP:
		return fix_run("ip link set %s %s", netdev, undo ? "down" : "up");
	case CHANGE_SOFT_DEVICE:
		return undo ? fix_run("rdma link delete %s", change->name)
			    : fix_run("rdma link add %s type %s netdev %s", change->name,
				      change->type, netdev);
	case CHANGE_ADDRESS:
		return IP_COMMAND(change, "addr %s %s/%s dev %s", verb, to.text,
				  text_format("%d", change->prefix).text, netdev);
	case CHANGE_SYSCTL:
		/* With slashes, since a VLAN's name holds a dot. */
		return fix_run("sysctl -w net/ipv4/conf/%s/%s=%s", netdev, change->name,
			       text_format("%d", undo ? change->before : change->after).text);
	case CHANGE_ROUTE:
		return IP_COMMAND(change, "route %s %s via %s dev %s proto static src %s table %s",
				  verb, to.text,
				  change->gateway.family ? ip_text(&change->gateway).text : NULL,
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
		return fix_run("ip neigh %s %s lladdr %s dev %s", undo ? "del" : "replace", to.text,
			       change->name, netdev);
	default:
		return local_rule_command(change, undo);
	}
}

char *change_line(const struct change *change, bool undo)
{
	struct fix *command = change_command(change, undo);
	char *line = fix_line(command);

	fix_free(command);
	return cli_need(line);
}

bool change_is_steering_rule(const struct rule *rule)
{
	return !rule->priority && rule->action != RULE_GOTO && rule->target > CHANGE_TABLE_BASE &&
	       rule->target < CHANGE_TABLE_BASE + 2 * CHANGE_TABLE_RANGE;
}

bool change_is_local_rule(const struct rule *rule)
{
	return !rule->priority && rule->action == RULE_LOOKUP && rule->target == RT_TABLE_LOCAL &&
	       !rule->from_prefix && !rule->to_prefix && !*rule->iif && !*rule->oif &&
	       !rule->invert && !rule->other_selectors;
}

static struct link_addr *find_changed_addr(const struct snapshot *snap, const struct change *change)
{
	list_foreach(addr, snap->addrs)
		if (addr->link == change->link && ip_equal(&addr->ip, &change->to) &&
		    addr->prefix == change->prefix)
			return addr;
	return NULL;
}

static struct route *find_route(const struct snapshot *snap, const struct route *like)
{
	list_foreach(route, snap->routes)
		if (route->table == like->table && route->prefix == like->prefix &&
		    route->link == like->link && route->protocol == like->protocol &&
		    ip_within(&like->to, &route->to, route->prefix))
			return route;
	return NULL;
}

static struct route route_of(const struct change *change)
{
	return (struct route){
		.to = change->to,
		.prefix = host_prefix(&change->to),
		.table = change->table,
		.link = change->link,
		.source = change->from,
		.gateway = change->gateway,
		.protocol = RTPROT_STATIC,
	};
}

static enum rule_action action_of(const struct change *change)
{
	return change->rejects ? RULE_REJECT : RULE_LOOKUP;
}

static struct rule *find_rule(const struct snapshot *snap, const struct change *change)
{
	list_foreach(rule, snap->rules)
		if (!rule->priority && rule->target == change->table &&
		    rule->action == action_of(change) && ip_equal(&rule->to, &change->to) &&
		    ip_equal(&rule->from, &change->from) &&
		    !strcmp(rule->oif, change->by_oif ? change->netdev : ""))
			return rule;
	return NULL;
}

/* The first "lookup local" rule that has at least @copies more behind it. */
static struct rule *find_local_rule(const struct snapshot *snap, int family, int copies)
{
	struct rule *first = NULL;

	list_foreach(rule, snap->rules) {
		if (rule->family != family || !change_is_local_rule(rule))
			continue;
		first = first ? first : rule;
		if (!copies--)
			return first;
	}
	return NULL;
}

static struct neighbour *find_neighbour(const struct snapshot *snap, const struct change *change)
{
	list_foreach(entry, snap->neighbours)
		if (entry->permanent && entry->link == change->link &&
		    ip_equal(&entry->ip, &change->to))
			return entry;
	return NULL;
}

static int *find_setting(const struct snapshot *snap, const struct change *change)
{
	list_foreach(link, snap->links) {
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

enum change_state change_state(const struct snapshot *snap, const struct change *change)
{
	const struct port *port = port_numbered(snap, change->name, 1);
	const int *setting = find_setting(snap, change);
	struct route route = route_of(change);
	const struct neighbour *entry;

	switch (change->kind) {
	case CHANGE_LINK_UP:
		if (!link_by_index(snap, change->link)->up)
			return CHANGE_ABSENT;
		return count_addresses(snap, change->link) > change->before ? CHANGE_OVERTAKEN
									    : CHANGE_IN_PLACE;
	case CHANGE_SOFT_DEVICE:
		return port && port->link != change->link ? CHANGE_OVERTAKEN : present_if(port);
	case CHANGE_ADDRESS:
		return present_if(find_changed_addr(snap, change));
	case CHANGE_SYSCTL:
		if (!setting || *setting == change->before)
			return CHANGE_ABSENT;
		return *setting == change->after ? CHANGE_IN_PLACE : CHANGE_OVERTAKEN;
	case CHANGE_ROUTE:
		return present_if(find_route(snap, &route));
	case CHANGE_RULE:
		return present_if(find_rule(snap, change));
	case CHANGE_NEIGHBOUR:
		entry = find_neighbour(snap, change);
		return entry && strcmp(entry->mac, change->name) != 0 ? CHANGE_OVERTAKEN
								      : present_if(entry);
	default:
		/* A finished move leaves nothing to undo; an interrupted one leaves a copy. */
		return present_if(find_local_rule(snap, change->to.family, 1));
	}
}

static void set_route(struct snapshot *snap, const struct route *route, bool present)
{
	struct route *found = find_route(snap, route);

	if (present && !found)
		*cli_append(snap->routes) = *route;
	else if (!present && found)
		REMOVE(snap->routes, found);
}

/* The routes that the kernel derives from an address. */
static void set_address_routes(struct snapshot *snap, struct link_addr addr, bool exists,
			       bool link_up)
{
	struct route route = {
		.to = addr.ip,
		.prefix = addr.prefix,
		.table = RT_TABLE_MAIN,
		.link = addr.link,
		.protocol = RTPROT_KERNEL,
	};

	set_route(snap, &route, exists && link_up);
	route.prefix = host_prefix(&addr.ip);
	route.table = RT_TABLE_LOCAL;
	route.type = ROUTE_LOCAL;
	set_route(snap, &route, exists && (link_up || addr.ip.family == AF_INET));
}

static void simulate_link(struct snapshot *snap, int index, bool up)
{
	list_foreach(link, snap->links)
		if (link->index == index)
			link->up = link->carrier = up;
	list_foreach(port, snap->ports)
		if (port->link == index)
			port->state = up ? STATE_ACTIVE : STATE_DOWN;
	list_foreach(addr, snap->addrs)
		if (addr->link == index)
			set_address_routes(snap, *addr, true, up);
}

static void simulate_device(struct snapshot *snap, const struct change *change, bool undo)
{
	struct port *port = (struct port *)port_numbered(snap, change->name, 1);

	if (undo) {
		REMOVE(snap->ports, port);
		return;
	}
	port = cli_append(snap->ports);
	text_set(port->device, change->name);
	text_set(port->driver, change->type);
	port->number = 1;
	port->link = change->link;
	port->transport = driver_of(port)->transport;
	port->state = STATE_ACTIVE;
	snapshot_index(snap);
}

/* The kernel puts a new rule behind those of the same priority. */
static void insert_rule(struct snapshot *snap, struct rule rule)
{
	size_t at = 0;

	for (size_t i = 0; i < snap->rules.count; i++)
		if (snap->rules.items[i].family == rule.family && !snap->rules.items[i].priority)
			at = i + 1;
	cli_append(snap->rules);
	memmove(&snap->rules.items[at + 1], &snap->rules.items[at],
		(snap->rules.count - 1 - at) * sizeof(rule));
	snap->rules.items[at] = rule;
}

static void simulate_rule(struct snapshot *snap, const struct change *change, bool undo)
{
	struct rule *found = find_rule(snap, change);
	struct rule rule = {
		.family = change->to.family,
		.action = action_of(change),
		.target = change->table,
		.from = change->from,
		.from_prefix = host_prefix(&change->from),
		.to = change->to,
		.to_prefix = host_prefix(&change->to),
		.protocol = RTPROT_KERNEL,
	};

	text_set(rule.iif, change->by_oif ? "" : "lo");
	text_set(rule.oif, change->by_oif ? change->netdev : "");
	if (!undo)
		insert_rule(snap, rule);
	else if (found)
		REMOVE(snap->rules, found);
}

static void simulate_neighbour(struct snapshot *snap, const struct change *change, bool undo)
{
	struct neighbour *entry = find_neighbour(snap, change);

	if (!undo) {
		entry = cli_append(snap->neighbours);
		*entry = (struct neighbour){ change->link, change->to, .permanent = true };
		text_set(entry->mac, change->name);
	} else if (entry) {
		REMOVE(snap->neighbours, entry);
	}
}

void change_simulate(struct snapshot *snap, const struct change *change, bool undo)
{
	struct link_addr addr = { change->link, change->to, change->prefix, false };
	struct route route = route_of(change);
	struct link_addr *found = find_changed_addr(snap, change);
	int *setting = find_setting(snap, change);
	struct rule *local;

	switch (change->kind) {
	case CHANGE_LINK_UP:
		simulate_link(snap, change->link, !undo);
		break;
	case CHANGE_SOFT_DEVICE:
		simulate_device(snap, change, undo);
		break;
	case CHANGE_ADDRESS:
		if (!undo)
			*cli_append(snap->addrs) = addr;
		else if (found)
			REMOVE(snap->addrs, found);
		set_address_routes(snap, addr, !undo, link_by_index(snap, change->link)->up);
		break;
	case CHANGE_SYSCTL:
		if (setting)
			*setting = undo ? change->before : change->after;
		break;
	case CHANGE_ROUTE:
		set_route(snap, &route, !undo);
		break;
	case CHANGE_RULE:
		simulate_rule(snap, change, undo);
		break;
	case CHANGE_NEIGHBOUR:
		simulate_neighbour(snap, change, undo);
		break;
	default:
		local = find_local_rule(snap, change->to.family, 0);
		if (local && !undo)
			insert_rule(snap, *local);
		local = find_local_rule(snap, change->to.family, 1);
		if (local)
			REMOVE(snap->rules, local);
	}
}
