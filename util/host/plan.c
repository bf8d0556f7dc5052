/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "host/work.h"

#include <linux/rtnetlink.h>
#include <net/ethernet.h>
#include <stdlib.h>
#include <string.h>

#include "base/cli.h"
#include "decide/checks.h"
#include "decide/choice.h"
#include "decide/path.h"

#define GROUP_MOST_PORTS 254
#define MOST_PROBED_SUBNETS 32

/* Addresses by value, since simulated changes move the snapshot's own. */
struct pair {
	struct link_addr addr[2];
	struct ip_addr gateway[2];
	bool iwarp, crosses, needs_static_arp[2];
};

static void add(struct plan *plan, const struct change *change)
{
	*cli_append(plan->changes.list) = *change;
	change_simulate(plan->snap, change, false);
}

static void add_if_absent(struct plan *plan, const struct change *change)
{
	if (change_state(plan->snap, change) == CHANGE_ABSENT)
		add(plan, change);
}

/* The netdev that the name at @place gives addresses to; 0 for InfiniBand without IPoIB. */
static int link_at(const struct snapshot *snap, const struct group *group, size_t place)
{
	struct loop_end end;

	return find_end(snap, group_name(group, place).text, &end) && !end.link ? end.port->link
										: end.link;
}

static void warn_of_manager(struct plan *plan, const struct group *group)
{
	struct text managed = { "" };
	struct fix *fix = NULL;

	for (size_t place = 0; plan->findings && place < group->size; place++) {
		const struct link *netdev =
			link_by_index(plan->snap, link_at(plan->snap, group, place));

		if (!netdev->network_manager)
			continue;
		text_join(&managed, " and ", netdev->name);
		fix = fix_then(fix, fix_sudo("nmcli device set %s managed no", netdev->name));
	}
	if (fix)
		add_finding(plan->findings, FINDING_NETWORK_MANAGER,
			    fix_then(fix, fix_up(group->ports, NULL)),
			    "NetworkManager manages %s, and may remove the address that up adds.",
			    managed.text);
}

/* Returns false if the loop cannot be prepared. Sets @lacks_addresses if it has none for IPv4. */
static bool check_loop(struct plan *plan, const struct loop_names *names, bool *lacks_addresses)
{
	struct path path = { 0 };
	struct loop loop;
	int link[2];

	if (!loop_from_text(plan->snap, names_text(names).text, &loop, plan->findings) ||
	    check_ports(plan->snap, loop.end[0].port, loop.end[1].port, plan->findings))
		return false;
	/* InfiniBand without IPoIB has nothing to prepare. */
	if (!loop.end[0].port->link || !loop.end[1].port->link)
		return true;
	*lacks_addresses |= !choose_addresses(plan->snap, loop.end, FAMILY_IPV4, &path) &&
			    !ports_are_routed(plan->snap, loop.end[0].port, loop.end[1].port);
	for (int side = 0; side < 2; side++) {
		const struct loop_end *end = &loop.end[side];

		link[side] = end->link ? end->link : end->port->link;
		if (path.addr[side])
			link[side] = path.addr[side]->link;
	}
	return !check_interception(plan->snap, path.port, link, FAMILY_IPV4, plan->findings);
}

/* Sets @claims to the group's addresses in @subnet, and returns whether no other host has one. */
static bool try_subnet(const struct plan *plan, const struct group *group,
		       const struct link_addr *subnet, struct address_claims *claims)
{
	claims->list.count = 0;
	for (size_t place = 0; place < group->size; place++) {
		struct link_addr addr = *subnet;

		addr.link = link_at(plan->snap, group, place);
		addr.ip.bytes[3] += 1 + place;
		if (addr.link)
			cli_append(claims->list)->addr = addr;
	}
	return !plan->find_holders || !plan->find_holders(plan->snap, claims);
}

static bool give_addresses(struct plan *plan, const struct group *group)
{
	struct subnet_search search =
		subnets_begin(plan->snap, group_port(plan->snap, group, 0), group->size);
	struct address_claims claims = { 0 };
	bool is_free = false;
	int tries = 0;

	for (; !is_free && tries < MOST_PROBED_SUBNETS && group->size <= GROUP_MOST_PORTS &&
	       subnets_next(plan->snap, &search);
	     tries++)
		is_free = try_subnet(plan, group, &search.subnet, &claims);
	if (is_free)
		warn_of_manager(plan, group);
	else
		add_finding(plan->findings, tries ? FINDING_ADDRESS_IN_USE : FINDING_NO_ADDRESS,
			    NULL, "No free IPv4 range was found for %s%s. Give each an address.",
			    group->ports,
			    tries ? ": other hosts answer in all that were tried" : "");
	for (size_t i = 0; is_free && i < claims.list.count; i++) {
		const struct link_addr *addr = &claims.list.items[i].addr;
		struct change change =
			change_on(CHANGE_ADDRESS, link_by_index(plan->snap, addr->link));

		change.to = addr->ip;
		change.prefix = addr->prefix;
		add(plan, &change);
	}
	free(claims.list.items);
	return is_free;
}

static void set_conf(struct plan *plan, int link, const char *name, int before, int after)
{
	struct change change = change_on(CHANGE_SYSCTL, link_by_index(plan->snap, link));

	text_set(change.name, name);
	change.before = before;
	change.after = after;
	add(plan, &change);
}

/* The greater of the netdev's value and that of "all" holds, so the cure may be a higher one. */
static void answer_arp(struct plan *plan, const struct link_addr *own, const struct link_addr *peer)
{
	int all = plan->snap->host.all.arp_ignore;

	if (ignores_arp(plan->snap, own, peer) && all != ARP_IGNORE_ALL)
		set_conf(plan, own->link, "arp_ignore",
			 link_by_index(plan->snap, own->link)->conf.arp_ignore,
			 all == ARP_IGNORE_OTHER_SUBNETS ? ARP_IGNORE_HOST_SCOPE
							 : ARP_IGNORE_OTHER_NETDEVS);
}

/* On a switch every port hears each request, and would answer for the others' addresses too. */
static void answer_only_own_arp(struct plan *plan, const struct link_addr *own,
				const struct link_addr *peer)
{
	if (own->ip.family == AF_INET && !gateway_to(plan->snap, own, peer) &&
	    !effective_conf(plan->snap, link_by_index(plan->snap, own->link)).arp_ignore)
		set_conf(plan, own->link, "arp_ignore", 0, ARP_IGNORE_OTHER_NETDEVS);
}

static struct change host_route(const struct snapshot *snap, const struct link_addr *own,
				const struct link_addr *peer)
{
	struct change route = change_on(CHANGE_ROUTE, link_by_index(snap, own->link));
	int64_t vrf_table = link_vrf_table(snap, own->link);

	route.to = peer->ip;
	route.table = vrf_table ? vrf_table : RT_TABLE_MAIN;
	return route;
}

/* Whether someone's rule, or their own route to the peer, leaves no room for a host route. */
static bool is_blocked(struct snapshot *snap, const struct link_addr *own,
		       const struct link_addr *peer)
{
	struct change route = host_route(snap, own, peer);
	bool blocked;

	if (has_route_back(snap, own, peer))
		return false;
	list_foreach(other, snap->routes)
		if (other->table == route.table && other->prefix == host_prefix(&peer->ip) &&
		    ip_equal(&other->to, &peer->ip))
			return true;
	change_simulate(snap, &route, false);
	blocked = !has_route_back(snap, own, peer);
	change_simulate(snap, &route, true);
	return blocked;
}

static void open_filters(struct plan *plan, const struct link_addr *own,
			 const struct link_addr *peer)
{
	const struct link *link = link_by_index(plan->snap, own->link);
	struct ipv4_conf conf = effective_conf(plan->snap, link);
	struct change route = host_route(plan->snap, own, peer);

	if (!conf.accept_local)
		set_conf(plan, own->link, "accept_local", 0, 1);
	if (conf.rp_filter == RP_FILTER_STRICT)
		set_conf(plan, own->link, "rp_filter", link->conf.rp_filter, RP_FILTER_LOOSE);
	if (conf.arp_filter)
		set_conf(plan, own->link, "arp_filter", link->conf.arp_filter, 0);

	if (!has_route_back(plan->snap, own, peer))
		add_if_absent(plan, &route);
}

/* A rule with neither iif nor oif would catch the arriving packet too, and send it out again. */
static struct change steering_rule(const struct snapshot *snap, const struct pair *pair, int end,
				   bool unpinned)
{
	const struct link_addr *own = &pair->addr[end];
	struct change rule = change_on(CHANGE_RULE, link_by_index(snap, own->link));

	rule.to = pair->addr[!end].ip;
	rule.table = CHANGE_TABLE_BASE + own->link % CHANGE_TABLE_RANGE;
	if (unpinned)
		rule.table += CHANGE_TABLE_RANGE;
	else
		rule.from = own->ip;
	return rule;
}

/*
 * The kernel deletes the route when its netdev goes down, and may skip it while there is no
 * carrier. The look-up must then end here, since the next rule would lead to lo.
 */
static void fail_closed(struct plan *plan, struct change rule, const struct ip_addr *own)
{
	rule.rejects = true;
	/*
	 * IPv4 also skips the route for a flow that is tied to another netdev, such as that from
	 * the peer's port to itself. So only this port's flows end, and those with no source yet.
	 */
	if (!rule.from.family && own->family == AF_INET) {
		rule.from.family = AF_INET;
		add_if_absent(plan, &rule);
		rule.from = *own;
	}
	add_if_absent(plan, &rule);
}

static void add_static_arp(struct plan *plan, const struct pair *pair, int end)
{
	struct change entry =
		change_on(CHANGE_NEIGHBOUR, link_by_index(plan->snap, pair->addr[end].link));

	entry.to = pair->addr[!end].ip;
	text_set(entry.name, link_by_index(plan->snap, pair->addr[!end].link)->mac);
	if (!pair->gateway[end].family && strlen(entry.name) == 3 * ETH_ALEN - 1)
		add_if_absent(plan, &entry);
}

static void add_steering(struct plan *plan, const struct pair *pair, int end, bool unpinned)
{
	const struct link_addr *own = &pair->addr[end];
	struct change rule = steering_rule(plan->snap, pair, end, unpinned), route = rule;

	route.kind = CHANGE_ROUTE;
	route.from = own->ip;
	route.gateway = pair->gateway[end];
	add_if_absent(plan, &route);
	add_if_absent(plan, &rule);
	fail_closed(plan, rule, &own->ip);
	/* With the rule, any netdev of this host on the same switch would answer for the peer. */
	if (own->ip.family == AF_INET)
		add_static_arp(plan, pair, end);

	rule.from = (struct ip_addr){ 0 };
	rule.by_oif = true;
	if (own->ip.family == AF_INET6 || !has_route_back(plan->snap, own, &pair->addr[!end]))
		add_if_absent(plan, &rule);
}

/* An earlier run's rule that has lost its route would reject the flow ahead of any new rule. */
static void mend_steering(struct plan *plan, const struct pair *pair, int end)
{
	for (int unpinned = 0; unpinned < 2; unpinned++) {
		struct change rule = steering_rule(plan->snap, pair, end, unpinned);

		if (change_state(plan->snap, &rule) == CHANGE_IN_PLACE)
			add_steering(plan, pair, end, unpinned);
	}
}

static bool steers_unpinned(const struct snapshot *snap, const struct pair *pair)
{
	for (int end = 0; end < 2; end++) {
		struct route_flow flow = { .to = pair->addr[!end].ip };

		if (!route_flow_leaves_by(snap, &flow, pair->addr[end].link))
			return false;
	}
	return true;
}

/* On a switch, a rule with no source would send every port's traffic by one of them. */
static void plan_pair(struct plan *plan, const struct pair *pair, bool on_a_switch)
{
	bool needs_rules = plan->steer || pair->iwarp || pair->addr[0].ip.family == AF_INET6 ||
			   plan->snap->host.all.arp_filter ||
			   is_blocked(plan->snap, &pair->addr[0], &pair->addr[1]) ||
			   is_blocked(plan->snap, &pair->addr[1], &pair->addr[0]);

	for (int end = 0; end < 2; end++) {
		mend_steering(plan, pair, end);
		if (pair->needs_static_arp[end])
			add_static_arp(plan, pair, end);
	}
	if (pair->crosses && (!plan->steer || steers_unpinned(plan->snap, pair)))
		return;
	for (int end = 0; end < 2; end++) {
		answer_arp(plan, &pair->addr[end], &pair->addr[!end]);
		if (needs_rules)
			add_steering(plan, pair, end, plan->steer && !on_a_switch);
		else if (!addrs_are_steered(plan->snap, &pair->addr[end], &pair->addr[!end]))
			open_filters(plan, &pair->addr[end], &pair->addr[!end]);
	}
}

static struct pair pair_of(const struct snapshot *snap, const struct path *path)
{
	struct pair pair = {
		.addr = { *path->addr[0], *path->addr[1] },
		.iwarp = path->port[0]->transport == TRANSPORT_IWARP,
		.crosses = !check_path(snap, path, NULL),
	};

	for (int end = 0; end < 2; end++) {
		const struct ip_addr *gateway = gateway_to(snap, path->addr[end], path->addr[!end]);

		if (gateway)
			pair.gateway[end] = *gateway;
		pair.needs_static_arp[end] = path->port[end]->transport == TRANSPORT_ROCE &&
					     driver_of(path->port[end])->needs_static_arp;
	}
	return pair;
}

static bool has_steering_rule(const struct snapshot *snap, const struct ip_addr *to)
{
	list_foreach(rule, snap->rules)
		if (change_is_steering_rule(rule) && ip_equal(&rule->to, to))
			return true;
	return false;
}

/* Global IPv6 needs a change to the whole host, and many hosts get such addresses by themselves. */
void plan_paths(const struct snapshot *snap, const struct loop *loop, bool steer,
		struct paths *paths)
{
	bool needs_ipv6 = ports_are_routed(snap, loop->end[0].port, loop->end[1].port);
	size_t first = paths->list.count;
	struct paths global = { 0 };

	if (loop_paths(snap, loop, FAMILY_IPV4, paths) ||
	    loop_paths(snap, loop, FAMILY_IPV6, &global))
		cli_need(NULL);
	for (size_t i = first; i < paths->list.count; i++)
		if (gateway_to(snap, paths->list.items[i].addr[0], paths->list.items[i].addr[1]))
			needs_ipv6 = false;
	list_foreach(path, global.list)
		if (steer || needs_ipv6 || has_steering_rule(snap, &path->addr[0]->ip))
			*cli_append(paths->list) = *path;
	free(global.list.items);
}

struct pairs {
	LIST_OF(struct pair) list;
};

static struct pairs pairs_of(const struct plan *plan, const struct group *group, size_t a, size_t b)
{
	struct loop_names names = group_pair(group->ports, a, b);
	struct paths paths = { 0 };
	struct pairs pairs = { 0 };
	struct loop loop;

	if (loop_from_text(plan->snap, names_text(&names).text, &loop, NULL))
		plan_paths(plan->snap, &loop, plan->steer, &paths);
	list_foreach(path, paths.list)
		*cli_append(pairs.list) = pair_of(plan->snap, path);
	free(paths.list.items);
	return pairs;
}

static void plan_loop(struct plan *plan, const struct group *group, size_t a, size_t b)
{
	struct pairs pairs = pairs_of(plan, group, a, b);
	bool on_a_switch = group->size > 2;

	list_foreach(pair, pairs.list) {
		for (int end = 0; on_a_switch && end < 2; end++)
			answer_only_own_arp(plan, &pair->addr[end], &pair->addr[!end]);
		plan_pair(plan, pair, on_a_switch);
	}
	free(pairs.list.items);
}

/* After the rules for each source: a program that binds none gets the port's neighbour in the list.
 */
static void steer_to(struct plan *plan, const struct group *group, size_t place)
{
	struct pairs pairs =
		pairs_of(plan, group, (place ^ 1) < group->size ? place ^ 1 : place - 1, place);

	list_foreach(pair, pairs.list)
		add_steering(plan, pair, 0, true);
	free(pairs.list.items);
}

bool plan_group(struct plan *plan, const struct group *group)
{
	bool lacks_addresses = false;

	for (size_t i = 0; i < group_ring_size(group); i++) {
		struct loop_names names = group_ring_names(group, i);

		if (!check_loop(plan, &names, &lacks_addresses))
			return false;
	}
	if (lacks_addresses && !give_addresses(plan, group))
		return false;
	/* Programs may join any two of the ports. */
	for (size_t a = 0; a < group->size; a++)
		for (size_t b = a + 1; b < group->size; b++)
			plan_loop(plan, group, a, b);
	for (size_t place = 0; plan->steer && group->size > 2 && place < group->size; place++)
		steer_to(plan, group, place);
	return true;
}

/*
 * The steering rules and the moved rule all have priority 0, where the order is that of their
 * making. So no other rule, even a later one, can come ahead of "lookup local".
 */
static bool move_local_rule(struct plan *plan, int family)
{
	struct change move = { .kind = CHANGE_LOCAL_RULE, .to.family = family };
	int local_rules = 0, shadowing = 0;
	bool foreign = false;

	list_foreach(rule, plan->snap->rules) {
		if (rule->family != family || rule->priority)
			continue;
		if (change_is_local_rule(rule))
			local_rules++;
		else if (change_is_steering_rule(rule))
			shadowing = local_rules;
		else if (local_rules)
			foreign = true;
	}
	if (shadowing && foreign) {
		add_finding(plan->findings, FINDING_CHANGE_FAILED, NULL,
			    "Another rule has priority 0, and would come ahead of a moved \"lookup "
			    "local\". Give it a later priority.");
		return false;
	}
	/* An interrupted move leaves a second copy, which has to move too. */
	for (int i = 0; i < shadowing; i++)
		add(plan, &move);
	return true;
}

/* A new rule comes behind the old ones, so one for any source would hide it. */
static bool check_order(const struct plan *plan)
{
	list_foreach(change, plan->changes.list) {
		if (change->kind != CHANGE_RULE || change->rejects || !change->from.family)
			continue;
		list_foreach(rule, plan->snap->rules) {
			if (!change_is_steering_rule(rule) || *rule->oif ||
			    !ip_equal(&rule->to, &change->to))
				continue;
			if (ip_equal(&rule->from, &change->from))
				break;
			if (rule->from_prefix || rule->target == change->table + CHANGE_TABLE_RANGE)
				continue;
			add_finding(
				plan->findings, FINDING_CHANGE_FAILED, NULL,
				"An earlier up --steer sends all traffic for %s by one port. Run "
				"down before you add ports to its group.",
				ip_text(&change->to).text);
			return false;
		}
	}
	return true;
}

bool plan_finish(struct plan *plan)
{
	return check_order(plan) && move_local_rule(plan, AF_INET) &&
	       move_local_rule(plan, AF_INET6);
}
