/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "decide/path.h"

#include <linux/rtnetlink.h>
#include <string.h>

static bool is_better(const struct route *route, const struct route *best, int out_link)
{
	if (!best || route->prefix != best->prefix)
		return !best || route->prefix > best->prefix;
	if (out_link && route->type != ROUTE_REJECT && best->type != ROUTE_REJECT &&
	    (route->link == out_link) != (best->link == out_link))
		return route->link == out_link;
	return route->metric < best->metric;
}

static const struct route *lookup_table(const struct snapshot *snap, int64_t table,
					const struct route_flow *flow)
{
	/* IPv4 skips routes of other netdevs, local ones too. Global IPv6 only prefers its own. */
	bool strict = flow->out_link && ip_family(&flow->to) != FAMILY_IPV6;
	const struct route *best = NULL;

	list_foreach(route, snap->routes) {
		if (route->table != table || route->to.family != flow->to.family ||
		    !ip_within(&flow->to, &route->to, route->prefix))
			continue;
		if (strict && route->link != flow->out_link && route->type <= ROUTE_LOCAL)
			continue;
		if (is_better(route, best, flow->out_link))
			best = route;
	}
	return best && best->type != ROUTE_THROW ? best : NULL;
}

static bool rule_matches(const struct snapshot *snap, const struct rule *rule,
			 const struct route_flow *flow)
{
	/* To IPv4's rules, a flow with no source yet is from 0.0.0.0. */
	struct ip_addr from = flow->to.family == AF_INET && !flow->from.family
				      ? (struct ip_addr){ AF_INET }
				      : flow->from;
	bool match = ip_within(&from, &rule->from, rule->from_prefix) &&
		     ip_within(&flow->to, &rule->to, rule->to_prefix) &&
		     (!*rule->iif || (!flow->incoming && !strcmp(rule->iif, "lo"))) &&
		     (!*rule->oif || !strcmp(rule->oif, link_by_index(snap, flow->out_link)->name));

	/* A selector that is not modelled is taken to match only if that would mean a loop. */
	if (rule->other_selectors && rule->target != RT_TABLE_LOCAL)
		match = false;
	return match != rule->invert;
}

static const struct route *follow_rules(const struct snapshot *snap, const struct route_flow *flow,
					const struct rule **rejecting)
{
	int64_t vrf_table = link_vrf_table(snap, flow->out_link ? flow->out_link : flow->vrf_link);
	const struct route *route;
	int64_t resume_at = 0;
	bool has_rules = false;

	list_foreach(rule, snap->rules) {
		if (rule->family != flow->to.family)
			continue;
		has_rules = true;
		if (rule->priority < resume_at || !rule_matches(snap, rule, flow) ||
		    (rule->by_vrf && !vrf_table))
			continue;
		if (rule->action == RULE_REJECT) {
			*rejecting = rule;
			return NULL;
		}
		if (rule->action == RULE_GOTO)
			resume_at = rule->target;
		if (rule->action != RULE_LOOKUP)
			continue;
		route = lookup_table(snap, rule->by_vrf ? vrf_table : rule->target, flow);
		if (route && route->prefix >= rule->shortest_prefix)
			return route;
	}
	if (has_rules)
		return NULL;

	/* A kernel without policy routing has these two tables only. */
	route = lookup_table(snap, RT_TABLE_LOCAL, flow);
	return route ? route : lookup_table(snap, RT_TABLE_MAIN, flow);
}

const struct route *route_lookup(const struct snapshot *snap, const struct route_flow *flow)
{
	const struct rule *rejecting;

	return follow_rules(snap, flow, &rejecting);
}

const struct rule *rejecting_rule(const struct snapshot *snap, const struct route_flow *flow)
{
	const struct rule *rejecting = NULL;

	follow_rules(snap, flow, &rejecting);
	return rejecting;
}

bool steering_is_lost(const struct snapshot *snap, const struct link_addr *from,
		      const struct link_addr *to)
{
	struct route_flow flow = { .from = from->ip, .to = to->ip, .vrf_link = from->link };
	const struct rule *rule = rejecting_rule(snap, &flow);

	/* Only up gives a table to a rule that rejects. */
	return rule && !rule->priority && rule->target;
}

bool route_flow_leaves_by(const struct snapshot *snap, const struct route_flow *flow, int link)
{
	const struct route *route = route_lookup(snap, flow);

	return route && route->type == ROUTE_UNICAST && route->link == link;
}
