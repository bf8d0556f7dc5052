/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "decide/choice.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "decide/checks.h"
#include "decide/environment.h"

/* That are named for one loop. The recipe that makes them has two. */
#define MOST_ALIASES 8

static int add_path(struct rig_paths *paths, const struct rig_path *path)
{
	struct rig_path *slot = rig_append(paths->list);

	if (!slot)
		return -ENOMEM;
	*slot = *path;
	return 0;
}

int rig_loop_paths(const struct rig *rig, const struct rig_loop *loop, enum rig_family family,
		   struct rig_paths *paths)
{
	struct rig_path path = { .port = { loop->end[0].port, loop->end[1].port } };
	struct rig_addr_set a, b;
	size_t before = paths->list.count;

	rig_end_addresses(rig, &loop->end[0], family, &a);
	rig_end_addresses(rig, &loop->end[1], family, &b);
	for (size_t i = 0; i < a.count * b.count; i++) {
		path.addr[0] = a.addr[i / b.count];
		path.addr[1] = b.addr[i % b.count];
		if (rig_are_adjacent(rig, path.addr[0], path.addr[1]) && add_path(paths, &path))
			return -ENOMEM;
	}

	path.addr[0] = path.addr[1] = NULL;
	if (paths->list.count == before && rig_choose_addresses(rig, loop->end, family, &path))
		return add_path(paths, &path);
	return 0;
}

static struct rig_request plain_request(const char *ports, unsigned int families)
{
	return (struct rig_request){
		.ports = ports,
		.side = RIG_NO_SIDE,
		.rank_side = RIG_NO_SIDE,
		.families = families,
		.format_families = RIG_ANY_FAMILY,
	};
}

enum rig_effect rig_default_path(const struct rig *rig, const char *ports, unsigned int families,
				 struct rig_path *path, struct rig_findings *findings)
{
	struct rig_request request = plain_request(ports, families);
	struct rig_choice choice;
	enum rig_effect effect = rig_choose_for_verbs(rig, &request, &choice, findings);

	*path = choice.path;
	return effect;
}

static bool verbs_clamps_queues(const struct rig_environment *environment)
{
	return 100 * environment->libfabric_major + environment->libfabric_minor >= 207;
}

/* Returns the worst of the faults that keep any connection from being made. */
static enum rig_effect check_devices(const struct rig *rig, const struct rig_port *const port[2],
				     struct rig_findings *findings)
{
	enum rig_effect effect = rig_check_modules(rig, findings);

	for (int i = 0; i < 2; i++) {
		effect = rig_worse(effect, rig_check_device(rig, port[i], findings));
		effect = rig_worse(effect, rig_check_port_environment(rig, port[i], findings));
		rig_check_default_gid(rig, port[i], findings);
		if (!rig_read_provider_list(rig->environment.provider).mentions_layer &&
		    !verbs_clamps_queues(&rig->environment))
			rig_check_cq_limit(&rig->host, port[i], findings);
		rig_check_listeners(rig, port[i]->device, findings);
		if (rig_port_bond(rig, port[i]) && !rig_check_cut_off(rig, port[i], NULL, NULL))
			rig_report_bond(rig, port[i], RIG_WARNS, findings);
	}
	rig_check_flow_control(rig, port, findings);
	return effect;
}

static void say_what_works(struct rig_findings *findings, size_t first, enum rig_family family)
{
	for (size_t i = first; i < findings->list.count; i++) {
		char *message = findings->list.items[i].message;
		size_t used = strlen(message);

		snprintf(message + used, sizeof(findings->list.items[i].message) - used,
			 " The loop's %s addresses are fine: libfabric programs that connect to "
			 "localhost cross as things are.",
			 rig_family_name(family));
	}
}

/* Even one that cannot be used as things are. */
static const struct rig_addr *first_address(const struct rig *rig, const struct rig_port *port)
{
	rig_foreach(addr, rig->addrs)
		if (addr->ip.family == AF_INET && rig_port_of_link(rig, addr->link) == port)
			return addr;
	return NULL;
}

static struct rig_path first_ipv4_path(const struct rig *rig, const struct rig_port *const port[2])
{
	return (struct rig_path){ { port[0], port[1] },
				  { first_address(rig, port[0]), first_address(rig, port[1]) } };
}

/* Names the faults that would show next, once the ports' own are cured. */
static void look_past_ports(const struct rig *rig, const struct rig_port *const port[2],
			    struct rig_findings *findings)
{
	struct rig_path path = first_ipv4_path(rig, port);
	const struct rig_addr bare[2] = { { port[0]->link }, { port[1]->link } };

	if (rig_check_distinct(rig, port[0], port[1], NULL) || !port[0]->link || !port[1]->link) {
		rig_check_modules(rig, findings);
		return;
	}
	rig_check_ports(rig, port[0], port[1], findings);
	check_devices(rig, port, findings);
	rig_check_links(rig, &(struct rig_path){ { port[0], port[1] }, { &bare[0], &bare[1] } },
			findings);
	if (path.addr[0] && path.addr[1])
		rig_check_path(rig, &path, findings);
}

static void check_aliases(const struct rig *rig, const struct rig_loop *loop,
			  struct rig_findings *findings)
{
	int count = 0;

	rig_foreach(entry, rig->neighbours)
		if (count < MOST_ALIASES &&
		    rig_loop_side(loop, rig_alias_target(rig, entry)) != RIG_NO_SIDE) {
			rig_report_alias(rig, entry, RIG_FAILS, findings);
			count++;
		}
}

static int diagnose_loop(const struct rig *rig, const struct rig_loop *loop,
			 struct rig_paths *trials, struct rig_findings *findings)
{
	const struct rig_port *port[2] = { loop->end[0].port, loop->end[1].port };
	enum rig_effect effect = rig_check_ports(rig, port[0], port[1], findings);
	struct rig_paths paths = { 0 };
	struct rig_path best = { 0 }, stacked = first_ipv4_path(rig, port);
	size_t first;
	bool lacks_ipoib, works;
	int ret;

	if (effect == RIG_REFUSES) {
		look_past_ports(rig, port, findings);
		return 0;
	}
	effect = rig_worse(effect, check_devices(rig, port, findings));
	lacks_ipoib = rig_check_loop_ipoib(rig, port[0], port[1], RIG_WARNS, findings);
	if (lacks_ipoib || !rig_choose_addresses(rig, loop->end, RIG_ANY_FAMILY, &best)) {
		if (!lacks_ipoib)
			rig_report_no_address(rig, port[0], port[1], RIG_ANY_FAMILY, findings);
		works = effect <= RIG_WARNS && rig_goes_without_addresses(rig, port);
		return works ? add_path(trials, &(struct rig_path){ { port[0], port[1] } }) : 0;
	}
	effect = rig_worse(effect, rig_check_links(rig, &best, findings));
	works = !rig_check_path(rig, &best, findings) && effect <= RIG_WARNS;

	ret = rig_loop_paths(rig, loop, RIG_IPV4, &paths);
	if (!ret && !paths.list.count && stacked.addr[0] && stacked.addr[1] && !loop->end[0].link &&
	    !loop->end[1].link)
		ret = add_path(&paths, &stacked);
	if (!ret)
		ret = rig_loop_paths(rig, loop, RIG_IPV6, &paths);
	first = findings->list.count;
	rig_foreach(path, paths.list) {
		size_t own = findings->list.count;

		rig_check_path(rig, path, findings);
		/* Many hosts get global IPv6 addresses, and the cure changes the whole host. */
		for (; works && path->addr[0]->ip.family == AF_INET6 && own < findings->list.count;
		     own++)
			if (findings->list.items[own].id == RIG_LOCAL_ROUTE)
				findings->list.items[own].effect = RIG_WARNS;
	}
	if (works)
		say_what_works(findings, first, rig_ip_family(&best.addr[0]->ip));
	rig_foreach(path, paths.list)
		rig_check_links(rig, path, findings);
	free(paths.list.items);

	check_aliases(rig, loop, findings);
	return ret || !works ? ret : add_path(trials, &best);
}

static int diagnose_destination(const struct rig *rig, const char *ports,
				const struct rig_named *to, struct rig_paths *trials,
				struct rig_findings *findings)
{
	struct rig_request request = plain_request(ports, RIG_ANY_FAMILY);
	const struct rig_addr *addr = rig_find_addr(rig, &to->ip, to->scope);
	const struct rig_port *port = addr ? rig_port_of_link(rig, addr->link) : NULL;
	struct rig_choice choice;
	struct rig_loop loop;
	enum rig_effect effect;

	request.destination = *to;
	effect = rig_choose(rig, &request, &choice, findings);
	if (effect == RIG_REFUSES) {
		if (port && (ports ? rig_loop_from_text(rig, ports, &loop, NULL)
				   : rig_loop_implied(rig, port, &loop, NULL)))
			look_past_ports(
				rig,
				(const struct rig_port *[]){ loop.end[0].port, loop.end[1].port },
				findings);
		return 0;
	}
	effect = rig_worse(effect, check_devices(rig, choice.path.port, findings));
	return effect > RIG_WARNS ? 0 : add_path(trials, &choice.path);
}

static const struct rig_port *port_locking_most(const struct rig *rig)
{
	rig_foreach(port, rig->ports)
		if (rig_driver_of(port)->offloaded)
			return port;
	return rig->ports.items;
}

int rig_diagnose(const struct rig *rig, const char *ports, const struct rig_named *to,
		 struct rig_paths *trials, struct rig_findings *findings)
{
	struct rig_loop loop;
	int ret = 0;

	if (rig_check_any_port(rig, NULL)) {
		rig_check_any_port(rig, findings);
	} else if (to) {
		ret = diagnose_destination(rig, ports, to, trials, findings);
	} else if (!ports && rig->recorded.count) {
		for (size_t i = 0; !ret && i < rig->recorded.count; i++)
			if (rig_loop_recorded(rig, i, &loop, findings))
				ret = diagnose_loop(rig, &loop, trials, findings);
	} else if (ports ? rig_loop_from_text(rig, ports, &loop, findings)
			 : rig_loop_implied(rig, NULL, &loop, findings)) {
		ret = diagnose_loop(rig, &loop, trials, findings);
	} else if (!ports && rig->ports.count == 2 &&
		   !rig_port_is_uplink(rig, &rig->ports.items[0]) &&
		   !rig_port_is_uplink(rig, &rig->ports.items[1])) {
		look_past_ports(
			rig,
			(const struct rig_port *[]){ &rig->ports.items[0], &rig->ports.items[1] },
			findings);
	} else {
		rig_check_modules(rig, findings);
	}

	if (rig->ports.count)
		rig_check_port_memlock(&rig->host, port_locking_most(rig), RIG_WARNS, findings);
	rig_check_environment(rig, findings);
	rig_check_provider(&rig->host, findings);
	rig_findings_put_up_last(findings);
	return ret;
}
