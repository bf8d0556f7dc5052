/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "host/work.h"

#include "unit.h"
#include "base/cli.h"
#include "observe/observe.h"
#include "store/files.h"

static bool make_plan(struct plan *plan, bool steer)
{
	*plan = (struct plan){ .snap = &snap, .steer = steer, .findings = &findings };
	return plan_group(plan, &(struct group){ "eth0,eth1", 2 }) && plan_finish(plan);
}

static void assert_paths_cross(int seed, bool steer)
{
	struct paths paths = { 0 };
	struct loop loop;

	ck_assert(loop_from_text(&snap, "eth0,eth1", &loop, NULL));
	plan_paths(&snap, &loop, steer, &paths);
	ck_assert_msg(paths.list.count && paths.list.items->addr[0]->ip.family == AF_INET,
		      "seed %d: no IPv4 path", seed);
	list_foreach(path, paths.list)
		ck_assert_msg(!check_path(&snap, path, &findings), "seed %d: %s", seed,
			      finding_names());
	free(paths.list.items);
}

/* By way of the journal's text, as down gets them. */
static void undo_all(const struct changes *changes)
{
	char *text = journal_format(changes);
	struct changes read = { 0 };
	struct text error;

	ck_assert(journal_parse(text, strlen(text), &read, &error));
	for (size_t i = read.list.count; i--;)
		if (change_state(&snap, &read.list.items[i]) == CHANGE_IN_PLACE)
			change_simulate(&snap, &read.list.items[i], true);
	free(read.list.items);
	free(text);
}

START_TEST(up_cures_once_and_down_is_its_inverse)
{
	int planned = 0;

	for (int seed = 0; seed < SEEDS; seed++) {
		struct plan plan, second;
		json_t *before, *after;
		bool steer;

		random_seed(seed);
		add_random_ports();
		steer = one_in(3);
		before = snapshot_write(&snap);
		if (make_plan(&plan, steer)) {
			planned++;
			assert_paths_cross(seed, steer);
			ck_assert_msg(make_plan(&second, steer) && !second.changes.list.count,
				      "seed %d: a second up changes more", seed);
		}
		list_foreach(change, plan.changes.list)
			ck_assert_msg(change->link <= LINK(1),
				      "seed %d: another interface was touched", seed);

		undo_all(&plan.changes);
		after = snapshot_write(&snap);
		ck_assert_msg(json_equal(before, after), "seed %d: down left a difference", seed);
		json_decref(before);
		json_decref(after);
		free(plan.changes.list.items);
	}
	ck_assert_int_gt(planned, SEEDS / 2);
}
END_TEST

START_TEST(the_local_rule_moves_only_where_it_must)
{
	struct plan plan;

	add_ports(_i == 1 ? "siw" : "rxe", 2);
	add_address(LINK(0), ADDRESS_A, 24);
	add_address(LINK(1), "192.168.2.200", 24);
	snap.host.all.rp_filter = 1;
	snap.host.all.arp_filter = _i == 2;

	ck_assert(make_plan(&plan, _i == 3));
	ck_assert_int_eq(plan.changes.list.items[plan.changes.list.count - 1].kind ==
				 CHANGE_LOCAL_RULE,
			 _i > 0);
	free(plan.changes.list.items);
}
END_TEST

/* As the kernel does when the netdev goes down. */
static void lose_routes_of_up(int link)
{
	size_t kept = 0;

	list_foreach(route, snap.routes)
		if (route->link != link || route->table < CHANGE_TABLE_BASE)
			snap.routes.items[kept++] = *route;
	ck_assert_uint_lt(kept, snap.routes.count);
	snap.routes.count = kept;
}

START_TEST(a_lost_route_rejects_until_any_up_mends_it)
{
	bool steer = _i & 1, steer_again = _i & 2, is_ipv6 = _i & 4;
	const char *a = is_ipv6 ? "fd00::a" : ADDRESS_A, *b = is_ipv6 ? "fd00::b" : ADDRESS_B;
	struct route_flow bound = { ip_of(a), ip_of(b) }, unbound = { .to = bound.to };
	struct path path;
	struct plan plan;

	add_ports("siw", 2);
	add_address(LINK(0), a, 24);
	add_address(LINK(1), b, 24);
	/* Only --steer prepares IPv6. */
	steer |= is_ipv6;
	ck_assert(make_plan(&plan, steer));
	free(plan.changes.list.items);

	lose_routes_of_up(LINK(0));
	ck_assert_ptr_null(route_lookup(&snap, &bound));
	ck_assert_int_eq(!route_lookup(&snap, &unbound), steer);
	path = (struct path){ .port = { port_at(0), port_at(1) },
			      .addr = { find_addr(&snap, &bound.from, 0),
					find_addr(&snap, &bound.to, 0) } };
	ck_assert_int_eq(check_path(&snap, &path, &findings), EFFECT_FAILS);
	ck_assert_str_eq(finding_names(), "blocked-route");

	ck_assert(make_plan(&plan, steer_again));
	free(plan.changes.list.items);
	ck_assert(route_flow_leaves_by(&snap, &bound, LINK(0)));
	ck_assert_int_eq(route_flow_leaves_by(&snap, &unbound, LINK(0)), steer || steer_again);
}
END_TEST

/* UCX and NCCL connect a port to itself. */
START_TEST(a_steered_port_still_reaches_itself)
{
	struct route_flow flow = { ip_of(ADDRESS_B), ip_of(ADDRESS_B), LINK(1) };
	const struct route *route;
	struct plan plan;

	add_ports("rxe", 2);
	add_prepared_ipv4();
	ck_assert(make_plan(&plan, true));
	route = route_lookup(&snap, &flow);
	ck_assert(route && route->type == ROUTE_LOCAL);
	free(plan.changes.list.items);
}
END_TEST

/* A card has no trouble with a VRF, but its routes are in that one's table. */
START_TEST(a_card_in_a_vrf_gets_its_routes_there)
{
	struct plan plan;

	add_ports("mlx5_core", 2);
	for (int n = 0; n < 2; n++) {
		struct link *vrf = add_link(n ? "red" : "blue", "vrf", 0);

		vrf->vrf_table = 10 + LINK(n);
		link_at(LINK(n))->master = vrf->index;
	}
	add_address(LINK(0), ADDRESS_A, 24);
	add_address(LINK(1), "192.168.2.200", 24);
	list_foreach(route, snap.routes)
		route->table = 10 + route->link;
	list_foreach(rule, snap.rules)
		rule->by_vrf = rule->priority;

	ck_assert(make_plan(&plan, false));
	assert_paths_cross(0, true);
	ck_assert_uint_eq(plan.changes.list.count, 4);
	list_foreach(change, plan.changes.list)
		ck_assert(change->kind == CHANGE_SYSCTL || change->table == 10 + change->link);
	free(plan.changes.list.items);
}
END_TEST

START_TEST(the_local_rule_never_moves_behind_a_foreign_one)
{
	struct plan plan;

	add_ports("siw", 2);
	snap.rules.items[1].priority = 0;
	ck_assert(!make_plan(&plan, false));
	ck_assert_str_eq(finding_names(), "change-failed");
	free(plan.changes.list.items);
}
END_TEST

START_TEST(a_twin_from_a_move_that_was_cut_short_moves_too)
{
	struct plan plan;

	add_ports("siw", 2);
	cli_append(snap.rules);
	memmove(&snap.rules.items[1], &snap.rules.items[0],
		(snap.rules.count - 1) * sizeof(struct rule));
	ck_assert(make_plan(&plan, false));
	assert_paths_cross(0, true);
	free(plan.changes.list.items);
}
END_TEST

START_TEST(what_each_release_stored_opens_whole)
{
	struct changes changes = { 0 };
	struct route_flow flow = { ip_of("fd00::a"), ip_of("fd00::b") };
	struct text error;
	struct plan plan;
	char text[8192];
	ssize_t length = read_file(UNIT_DATA "/released/journal-1.json", text, sizeof(text));

	snapshot_free(&snap);
	ck_assert_msg(snapshot_load(UNIT_DATA "/released/snapshot-1.json", &snap, &error), "%s",
		      error.text);
	ck_assert(length > 0 && journal_parse(text, (size_t)length, &changes, &error));
	ck_assert_uint_eq(snap.saved_loops.count, 1);
	assert_paths_cross(0, true);

	/* The snapshot was taken just after the journal's changes. */
	ck_assert_uint_ge(changes.list.count, 10);
	list_foreach(change, changes.list)
		if (change->kind != CHANGE_LOCAL_RULE && change->kind != CHANGE_LINK_UP)
			ck_assert_int_eq(change_state(&snap, change), CHANGE_IN_PLACE);

	/* Today's up makes those rules fail closed, and down takes back the work of both. */
	ck_assert(make_plan(&plan, false));
	lose_routes_of_up(LINK(0));
	ck_assert_ptr_null(route_lookup(&snap, &flow));
	undo_all(&plan.changes);
	undo_all(&changes);
	list_foreach(rule, snap.rules)
		ck_assert(!change_is_steering_rule(rule));
	free(plan.changes.list.items);
	free(changes.list.items);
}
END_TEST

START_TEST(global_ipv6_alone_changes_nothing_for_the_whole_host)
{
	struct paths trials = { 0 };
	struct plan plan;

	add_ports("rxe", 2);
	add_address(LINK(0), "fd00::a", 64);
	add_address(LINK(1), "fd00::b", 64);
	ck_assert(make_plan(&plan, false));
	list_foreach(change, plan.changes.list)
		ck_assert(change->kind == CHANGE_ADDRESS || change->kind == CHANGE_SYSCTL);
	diagnose_host(&snap, NULL, NULL, &trials, &findings);
	ck_assert_str_eq(finding_names(), "local-route");
	ck_assert_int_eq(findings_worst(&findings), EFFECT_WARNS);
	free(plan.changes.list.items);
	free(trials.list.items);
}
END_TEST

static bool plan_ports(int count, bool steer)
{
	struct plan plan = { .snap = &snap, .steer = steer, .findings = &findings };
	struct group group = { 0 };
	bool planned;

	for (int n = 0; n < count; n++)
		group_append(&group, link_by_index(&snap, LINK(n))->name);
	planned = plan_group(&plan, &group) && plan_finish(&plan);
	free(plan.changes.list.items);
	free(group.ports);
	return planned;
}

START_TEST(a_steered_group_sends_from_each_port_and_to_each_port)
{
	int count = 3 + _i / 2;

	add_ports(_i % 2 ? "siw" : "rxe", count);
	ck_assert(plan_ports(count, true));
	list_foreach(to, snap.ports) {
		struct path path = { { to }, { port_addr(&snap, to, FAMILY_IPV4) } };
		const struct route *unbound =
			route_lookup(&snap, &(struct route_flow){ .to = path.addr[0]->ip });

		ck_assert(unbound->type == ROUTE_UNICAST && unbound->link != to->link);
		for (path.port[1] = snap.ports.items; path.port[1] < to; path.port[1]++) {
			path.addr[1] = port_addr(&snap, path.port[1], FAMILY_IPV4);
			ck_assert_msg(!check_path(&snap, &path, &findings), "%s", finding_names());
			ck_assert(addrs_are_steered(&snap, path.addr[0], path.addr[1]));
			ck_assert(addrs_are_steered(&snap, path.addr[1], path.addr[0]));
		}
	}
}
END_TEST

START_TEST(a_steered_pair_does_not_grow_into_a_group)
{
	add_ports("rxe", 3);
	for (int n = 0; n < 3; n++)
		add_address(LINK(n), text_format("10.0.0.%d", n + 1).text, 24);
	ck_assert(plan_ports(2, true));
	ck_assert(!plan_ports(3, true));
	ck_assert_str_eq(finding_names(), "change-failed");
}
END_TEST

/* 200 hosts of 8 ports draw from 8,192 subnets, so about 2.4 pairs begin with the same one. */
START_TEST(hosts_begin_with_different_subnets)
{
	struct ip_addr firsts[200], benchmarks = ip_of("198.18.0.0");
	int clashes = 0;

	add_ports("rxe", 1);
	for (size_t host = 0; host < ARRAY_SIZE(firsts); host++) {
		struct subnet_search search;

		text_set(link_at(LINK(0))->mac,
			 text_format("b8:3f:d2:00:%02zx:%02zx", host / 32, 8 * (host % 32)).text);
		search = subnets_begin(&snap, port_at(0), 8);
		ck_assert(subnets_next(&snap, &search));
		ck_assert(ip_within(&search.subnet.ip, &benchmarks, 15));
		ck_assert_int_eq(search.subnet.prefix, 28);
		firsts[host] = search.subnet.ip;
		for (size_t other = 0; other < host; other++)
			clashes += ip_equal(&firsts[other], &firsts[host]);
	}
	ck_assert_int_le(clashes, 10);
}
END_TEST

static bool all_are_held(const struct snapshot *unused, struct address_claims *claims)
{
	return true;
}

START_TEST(no_address_is_taken_that_another_host_answers_for)
{
	struct plan plan = { .snap = &snap, .findings = &findings, .find_holders = all_are_held };

	add_ports("rxe", 2);
	ck_assert(!plan_group(&plan, &(struct group){ "eth0,eth1", 2 }));
	ck_assert_str_eq(finding_names(), "address-in-use");
	ck_assert_uint_eq(plan.changes.list.count, 0);
}
END_TEST

START_TEST(only_cards_that_look_macs_up_themselves_get_static_arp)
{
	static const char *const drivers[] = { "mlx4_core", "vmxnet3", "mlx5_core", "rxe" };
	struct plan plan;

	add_ports(drivers[_i], 2);
	add_prepared_ipv4();
	ck_assert(make_plan(&plan, false));
	ck_assert_uint_eq(snap.neighbours.count, _i < 2 ? 2 : 0);
	assert_paths_cross(0, false);
	undo_all(&plan.changes);
	ck_assert_uint_eq(snap.neighbours.count, 0);
	free(plan.changes.list.items);
}
END_TEST

UNIT_GROUP(plan)
{
	tcase_add_test(tests, global_ipv6_alone_changes_nothing_for_the_whole_host);
	tcase_add_loop_test(tests, a_steered_group_sends_from_each_port_and_to_each_port, 0, 8);
	tcase_add_test(tests, a_steered_pair_does_not_grow_into_a_group);
	tcase_add_test(tests, hosts_begin_with_different_subnets);
	tcase_add_test(tests, no_address_is_taken_that_another_host_answers_for);
	tcase_add_loop_test(tests, only_cards_that_look_macs_up_themselves_get_static_arp, 0, 4);
	tcase_add_test(tests, a_twin_from_a_move_that_was_cut_short_moves_too);
	tcase_add_test(tests, what_each_release_stored_opens_whole);
	tcase_add_test(tests, up_cures_once_and_down_is_its_inverse);
	tcase_add_loop_test(tests, the_local_rule_moves_only_where_it_must, 0, 4);
	tcase_add_loop_test(tests, a_lost_route_rejects_until_any_up_mends_it, 0, 8);
	tcase_add_test(tests, a_steered_port_still_reaches_itself);
	tcase_add_test(tests, a_card_in_a_vrf_gets_its_routes_there);
	tcase_add_test(tests, the_local_rule_never_moves_behind_a_foreign_one);
}
