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

static int add_path(struct paths *paths, const struct path *path)
{
	struct path *slot = list_append(paths->list);

	if (!slot)
		return -ENOMEM;
	*slot = *path;
	return 0;
}

int loop_paths(const struct snapshot *snap, const struct loop *loop, enum ip_family family,
	       struct paths *paths)
{
	struct path path = { .port = { loop->end[0].port, loop->end[1].port } };
	struct addr_set a, b;
	size_t before = paths->list.count;

	end_addresses(snap, &loop->end[0], family, &a);
	end_addresses(snap, &loop->end[1], family, &b);
	for (size_t i = 0; i < a.count * b.count; i++) {
		path.addr[0] = a.addr[i / b.count];
		path.addr[1] = b.addr[i % b.count];
		if (are_adjacent(snap, path.addr[0], path.addr[1]) && add_path(paths, &path))
			return -ENOMEM;
	}

	path.addr[0] = path.addr[1] = NULL;
	if (paths->list.count == before && choose_addresses(snap, loop->end, family, &path))
		return add_path(paths, &path);
	return 0;
}

static struct path_request plain_request(const char *ports, unsigned int families)
{
	return (struct path_request){
		.ports = ports,
		.side = NO_SIDE,
		.rank_side = NO_SIDE,
		.families = families,
		.format_families = FAMILY_ANY,
	};
}

enum effect default_path(const struct snapshot *snap, const char *ports, unsigned int families,
			 struct path *path, struct findings *findings)
{
	struct path_request request = plain_request(ports, families);
	struct path_choice choice;
	enum effect effect = choose_for_verbs(snap, &request, &choice, findings);

	*path = choice.path;
	return effect;
}

static bool verbs_clamps_queues(const struct environment *environment)
{
	return 100 * environment->libfabric_major + environment->libfabric_minor >= 207;
}

/* Returns the worst of the faults that keep any connection from being made. */
static enum effect check_devices(const struct snapshot *snap, const struct port *const port[2],
				 struct findings *findings)
{
	enum effect effect = check_modules(snap, findings);

	for (int i = 0; i < 2; i++) {
		effect = effect_worse(effect, check_device(snap, port[i], findings));
		effect = effect_worse(effect, check_port_environment(snap, port[i], findings));
		check_default_gid(snap, port[i], findings);
		if (!read_provider_list(snap->environment.provider).mentions_layer &&
		    !verbs_clamps_queues(&snap->environment))
			check_cq_limit(&snap->host, port[i], findings);
		check_listeners(snap, port[i]->device, findings);
		if (port_bond(snap, port[i]) && !check_cut_off(snap, port[i], NULL, NULL))
			report_bond(snap, port[i], EFFECT_WARNS, findings);
	}
	check_flow_control(snap, port, findings);
	return effect;
}

static void say_what_works(struct findings *findings, size_t first, enum ip_family family)
{
	for (size_t i = first; i < findings->list.count; i++) {
		char *message = findings->list.items[i].message;
		size_t used = strlen(message);

		snprintf(message + used, sizeof(findings->list.items[i].message) - used,
			 " The loop's %s addresses are fine: libfabric programs that connect to "
			 "localhost cross as things are.",
			 family_name(family));
	}
}

/* Even one that cannot be used as things are. */
static const struct link_addr *first_address(const struct snapshot *snap, const struct port *port)
{
	list_foreach(addr, snap->addrs)
		if (addr->ip.family == AF_INET && port_of_link(snap, addr->link) == port)
			return addr;
	return NULL;
}

static struct path first_ipv4_path(const struct snapshot *snap, const struct port *const port[2])
{
	return (struct path){ { port[0], port[1] },
			      { first_address(snap, port[0]), first_address(snap, port[1]) } };
}

/* Names the faults that would show next, once the ports' own are cured. */
static void look_past_ports(const struct snapshot *snap, const struct port *const port[2],
			    struct findings *findings)
{
	struct path path = first_ipv4_path(snap, port);
	const struct link_addr bare[2] = { { port[0]->link }, { port[1]->link } };

	if (check_distinct(snap, port[0], port[1], NULL) || !port[0]->link || !port[1]->link) {
		check_modules(snap, findings);
		return;
	}
	check_ports(snap, port[0], port[1], findings);
	check_devices(snap, port, findings);
	check_links(snap, &(struct path){ { port[0], port[1] }, { &bare[0], &bare[1] } }, findings);
	if (path.addr[0] && path.addr[1])
		check_path(snap, &path, findings);
}

static void check_aliases(const struct snapshot *snap, const struct loop *loop,
			  struct findings *findings)
{
	int count = 0;

	list_foreach(entry, snap->neighbours)
		if (count < MOST_ALIASES && loop_side(loop, alias_target(snap, entry)) != NO_SIDE) {
			report_alias(snap, entry, EFFECT_FAILS, findings);
			count++;
		}
}

static int diagnose_loop(const struct snapshot *snap, const struct loop *loop, struct paths *trials,
			 struct findings *findings)
{
	const struct port *port[2] = { loop->end[0].port, loop->end[1].port };
	enum effect effect = check_ports(snap, port[0], port[1], findings);
	struct paths paths = { 0 };
	struct path best = { 0 }, stacked = first_ipv4_path(snap, port);
	size_t first;
	bool lacks_ipoib, works;
	int ret;

	if (effect == EFFECT_REFUSES) {
		look_past_ports(snap, port, findings);
		return 0;
	}
	effect = effect_worse(effect, check_devices(snap, port, findings));
	lacks_ipoib = check_loop_ipoib(snap, port[0], port[1], EFFECT_WARNS, findings);
	if (lacks_ipoib || !choose_addresses(snap, loop->end, FAMILY_ANY, &best)) {
		if (!lacks_ipoib)
			report_no_address(snap, port[0], port[1], FAMILY_ANY, findings);
		works = effect <= EFFECT_WARNS && goes_without_addresses(snap, port);
		return works ? add_path(trials, &(struct path){ { port[0], port[1] } }) : 0;
	}
	effect = effect_worse(effect, check_links(snap, &best, findings));
	works = !check_path(snap, &best, findings) && effect <= EFFECT_WARNS;

	ret = loop_paths(snap, loop, FAMILY_IPV4, &paths);
	if (!ret && !paths.list.count && stacked.addr[0] && stacked.addr[1] && !loop->end[0].link &&
	    !loop->end[1].link)
		ret = add_path(&paths, &stacked);
	if (!ret)
		ret = loop_paths(snap, loop, FAMILY_IPV6, &paths);
	first = findings->list.count;
	list_foreach(path, paths.list) {
		size_t own = findings->list.count;

		check_path(snap, path, findings);
		/* Many hosts get global IPv6 addresses, and the cure changes the whole host. */
		for (; works && path->addr[0]->ip.family == AF_INET6 && own < findings->list.count;
		     own++)
			if (findings->list.items[own].id == FINDING_LOCAL_ROUTE)
				findings->list.items[own].effect = EFFECT_WARNS;
	}
	if (works)
		say_what_works(findings, first, ip_family(&best.addr[0]->ip));
	list_foreach(path, paths.list)
		check_links(snap, path, findings);
	free(paths.list.items);

	check_aliases(snap, loop, findings);
	return ret || !works ? ret : add_path(trials, &best);
}

static int diagnose_destination(const struct snapshot *snap, const char *ports,
				const struct named_addr *to, struct paths *trials,
				struct findings *findings)
{
	struct path_request request = plain_request(ports, FAMILY_ANY);
	const struct link_addr *addr = find_addr(snap, &to->ip, to->scope);
	const struct port *port = addr ? port_of_link(snap, addr->link) : NULL;
	struct path_choice choice;
	struct loop loop;
	enum effect effect;

	request.destination = *to;
	effect = choose_path(snap, &request, &choice, findings);
	if (effect == EFFECT_REFUSES) {
		if (port && (ports ? loop_from_text(snap, ports, &loop, NULL)
				   : loop_implied(snap, port, &loop, NULL)))
			look_past_ports(
				snap, (const struct port *[]){ loop.end[0].port, loop.end[1].port },
				findings);
		return 0;
	}
	effect = effect_worse(effect, check_devices(snap, choice.path.port, findings));
	return effect > EFFECT_WARNS ? 0 : add_path(trials, &choice.path);
}

static const struct port *port_locking_most(const struct snapshot *snap)
{
	list_foreach(port, snap->ports)
		if (driver_of(port)->offloaded)
			return port;
	return snap->ports.items;
}

int diagnose_host(const struct snapshot *snap, const char *ports, const struct named_addr *to,
		  struct paths *trials, struct findings *findings)
{
	struct loop loop;
	int ret = 0;

	if (check_any_port(snap, NULL)) {
		check_any_port(snap, findings);
	} else if (to) {
		ret = diagnose_destination(snap, ports, to, trials, findings);
	} else if (!ports && snap->saved_loops.count) {
		for (size_t i = 0; !ret && i < snap->saved_loops.count; i++)
			if (loop_saved(snap, i, &loop, findings))
				ret = diagnose_loop(snap, &loop, trials, findings);
	} else if (ports ? loop_from_text(snap, ports, &loop, findings)
			 : loop_implied(snap, NULL, &loop, findings)) {
		ret = diagnose_loop(snap, &loop, trials, findings);
	} else if (!ports && snap->ports.count == 2 &&
		   !port_is_uplink(snap, &snap->ports.items[0]) &&
		   !port_is_uplink(snap, &snap->ports.items[1])) {
		look_past_ports(
			snap,
			(const struct port *[]){ &snap->ports.items[0], &snap->ports.items[1] },
			findings);
	} else {
		check_modules(snap, findings);
	}

	if (snap->ports.count)
		check_port_memlock(&snap->host, port_locking_most(snap), EFFECT_WARNS, findings);
	check_environment(snap, findings);
	check_provider(&snap->host, findings);
	findings_put_up_last(findings);
	return ret;
}
