/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "decide/path.h"

#include <linux/rtnetlink.h>
#include <string.h>

static bool is_better(const struct rig_route *route, const struct rig_route *best, int out_link)
{
	if (!best || route->prefix != best->prefix)
		return !best || route->prefix > best->prefix;
	if (out_link && route->type != RIG_ROUTE_REJECT && best->type != RIG_ROUTE_REJECT &&
	    (route->link == out_link) != (best->link == out_link))
		return route->link == out_link;
	return route->metric < best->metric;
}

static const struct rig_route *lookup_table(const struct rig *rig, int64_t table,
					    const struct rig_flow *flow)
{
	/* IPv4 skips routes of other netdevs, local ones too. Global IPv6 only prefers its own. */
	bool strict = flow->out_link && rig_ip_family(&flow->to) != RIG_IPV6;
	const struct rig_route *best = NULL;

	rig_foreach(route, rig->routes) {
		if (route->table != table || route->to.family != flow->to.family ||
		    !rig_ip_within(&flow->to, &route->to, route->prefix))
			continue;
		if (strict && route->link != flow->out_link && route->type <= RIG_ROUTE_LOCAL)
			continue;
		if (is_better(route, best, flow->out_link))
			best = route;
	}
	return best && best->type != RIG_ROUTE_THROW ? best : NULL;
}

static bool rule_matches(const struct rig *rig, const struct rig_rule *rule,
			 const struct rig_flow *flow)
{
	/* To IPv4's rules, a flow with no source yet is from 0.0.0.0. */
	struct rig_ip from = flow->to.family == AF_INET && !flow->from.family
				     ? (struct rig_ip){ AF_INET }
				     : flow->from;
	bool match = rig_ip_within(&from, &rule->from, rule->from_prefix) &&
		     rig_ip_within(&flow->to, &rule->to, rule->to_prefix) &&
		     (!*rule->iif || (!flow->incoming && !strcmp(rule->iif, "lo"))) &&
		     (!*rule->oif || !strcmp(rule->oif, rig_link(rig, flow->out_link)->name));

	/* A selector that is not modelled is taken to match only if that would mean a loop. */
	if (rule->other_selectors && rule->target != RT_TABLE_LOCAL)
		match = false;
	return match != rule->invert;
}

static const struct rig_route *follow_rules(const struct rig *rig, const struct rig_flow *flow,
					    const struct rig_rule **rejecting)
{
	int64_t vrf_table = rig_vrf_table(rig, flow->out_link ? flow->out_link : flow->vrf_link);
	const struct rig_route *route;
	int64_t resume_at = 0;
	bool has_rules = false;

	rig_foreach(rule, rig->rules) {
		if (rule->family != flow->to.family)
			continue;
		has_rules = true;
		if (rule->priority < resume_at || !rule_matches(rig, rule, flow) ||
		    (rule->by_vrf && !vrf_table))
			continue;
		if (rule->action == RIG_RULE_REJECT) {
			*rejecting = rule;
			return NULL;
		}
		if (rule->action == RIG_RULE_GOTO)
			resume_at = rule->target;
		if (rule->action != RIG_RULE_LOOKUP)
			continue;
		route = lookup_table(rig, rule->by_vrf ? vrf_table : rule->target, flow);
		if (route && route->prefix >= rule->shortest_prefix)
			return route;
	}
	if (has_rules)
		return NULL;

	/* A kernel without policy routing has these two tables only. */
	route = lookup_table(rig, RT_TABLE_LOCAL, flow);
	return route ? route : lookup_table(rig, RT_TABLE_MAIN, flow);
}

const struct rig_route *rig_route_lookup(const struct rig *rig, const struct rig_flow *flow)
{
	const struct rig_rule *rejecting;

	return follow_rules(rig, flow, &rejecting);
}

const struct rig_rule *rig_rejecting_rule(const struct rig *rig, const struct rig_flow *flow)
{
	const struct rig_rule *rejecting = NULL;

	follow_rules(rig, flow, &rejecting);
	return rejecting;
}

bool rig_steering_is_lost(const struct rig *rig, const struct rig_addr *from,
			  const struct rig_addr *to)
{
	struct rig_flow flow = { .from = from->ip, .to = to->ip, .vrf_link = from->link };
	const struct rig_rule *rule = rig_rejecting_rule(rig, &flow);

	/* Only up gives a table to a rule that rejects. */
	return rule && !rule->priority && rule->target;
}

bool rig_flow_leaves_by(const struct rig *rig, const struct rig_flow *flow, int link)
{
	const struct rig_route *route = rig_route_lookup(rig, flow);

	return route && route->type == RIG_ROUTE_UNICAST && route->link == link;
}
