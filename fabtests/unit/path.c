/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <linux/rtnetlink.h>

#include "unit.h"
#include "base/cli.h"
#include "decide/path.h"

static const char *diagnosis(void)
{
	struct paths trials = { 0 };

	findings_free(&findings);
	ck_assert_int_eq(diagnose_host(&snap, NULL, NULL, &trials, &findings), 0);
	free(trials.list.items);
	return finding_names();
}

START_TEST(settings_combine_with_all_as_in_the_kernel)
{
	add_ports("rxe", 2);
	add_address(LINK(0), ADDRESS_A, 24);
	add_address(LINK(1), ADDRESS_B, 24);
	ck_assert_str_eq(diagnosis(), "accept-local");
	snap.host.all.accept_local = 1;
	ck_assert_str_eq(diagnosis(), "");

	snap.host.all.rp_filter = 1;
	link_at(LINK(0))->conf.rp_filter = 2;
	ck_assert_str_eq(diagnosis(), "rp-filter");
	link_at(LINK(1))->conf.rp_filter = 2;
	snap.host.all.arp_filter = 1;
	ck_assert_str_eq(diagnosis(), "arp-filter");
}
END_TEST

START_TEST(what_would_loop_is_refused_and_what_would_fail_is_tried)
{
	struct neighbour *entry;

	add_ports("rxe", 2);
	add_prepared_ipv4();
	entry = cli_append(snap.neighbours);
	*entry = (struct neighbour){ LINK(1), ip_of(ADDRESS_A), "02:00:00:00:00:77", true };
	ck_assert_str_eq(diagnosis(), "wrong-neighbour");
	ck_assert_int_eq(findings_worst(&findings), EFFECT_FAILS);

	text_set(entry->mac, link_at(LINK(1))->mac);
	ck_assert_str_eq(diagnosis(), "wrong-neighbour");
	ck_assert_int_eq(findings_worst(&findings), EFFECT_REFUSES);

	snap.neighbours.count = 0;
	text_set(link_at(LINK(0))->mac, link_at(LINK(1))->mac);
	ck_assert_str_eq(diagnosis(), "same-mac");
}
END_TEST

START_TEST(an_address_on_both_ports_stays_on_one)
{
	add_ports("rxe", 2);
	add_prepared_ipv4();
	add_address(LINK(1), ADDRESS_A, 24);
	diagnosis();
	ck_assert_ptr_nonnull(strstr(finding_names(), "same-port"));
}
END_TEST

START_TEST(ports_of_different_kinds_are_no_loop)
{
	add_port("rxe0", "rxe");
	add_port("siw0", "siw");
	ck_assert_str_eq(diagnosis(), "mixed-transport");
	port_at(1)->link = 0;
	ck_assert_str_eq(diagnosis(), "other-netns");
}
END_TEST

START_TEST(rules_are_followed_in_order)
{
	struct route_flow flow = { .from = ip_of(ADDRESS_B), .to = ip_of(ADDRESS_A) };
	struct rule *first = &snap.rules.items[0];

	add_ports("siw", 2);
	add_prepared_ipv4();
	ck_assert_int_eq(route_lookup(&snap, &flow)->type, ROUTE_LOCAL);
	flow.out_link = LINK(1);
	ck_assert(route_flow_leaves_by(&snap, &flow, LINK(1)));

	/* A selector that cannot be modelled must not hide a way through lo. */
	flow.out_link = 0;
	first->other_selectors = true;
	ck_assert_int_eq(route_lookup(&snap, &flow)->type, ROUTE_LOCAL);

	*first = (struct rule){ AF_INET, 0, RULE_REJECT, .iif = "lo" };
	ck_assert_ptr_null(route_lookup(&snap, &flow));
	flow.incoming = true;
	ck_assert_int_eq(route_lookup(&snap, &flow)->table, RT_TABLE_MAIN);
}
END_TEST

START_TEST(fixes_quote_names_for_the_shell)
{
	add_ports("rxe", 2);
	text_set(link_at(LINK(1))->name, "a';b");
	link_at(LINK(1))->up = false;
	ck_assert_str_eq(diagnosis(), "port-down");
	ck_assert_str_eq(fix_of(&findings.list.items[0]), "sudo ip link set 'a'\\'';b' up");
}
END_TEST

START_TEST(a_master_is_named_by_its_kind)
{
	static const char *const masters[][2] = { { "team", "bond" },
						  { "openvswitch", "bridge" },
						  { "vrf", "vrf" } };
	int master;

	add_ports("rxe", 2);
	master = add_link("upper", masters[_i][0], 0)->index;
	link_at(LINK(0))->master = master;
	add_address(master, "fe80::9", 64);
	ck_assert_str_eq(diagnosis(), masters[_i][1]);
	ck_assert_ptr_null(strstr(findings.list.items[0].message, "default route"));

	add_default_route(master);
	record_loop("rxe0", "rxe1");
	diagnosis();
	ck_assert_ptr_nonnull(strstr(findings.list.items[0].message, "default route"));
}
END_TEST

START_TEST(a_vlan_gets_past_the_bridge_of_its_parent)
{
	int bridge;

	add_ports("rxe", 2);
	bridge = add_link("br0", "bridge", 0)->index;
	link_at(LINK(0))->master = bridge;
	for (int n = 0; n < 2; n++) {
		struct link *vlan = add_link(text_format("eth%d.7", n).text, "vlan", LINK(n));

		vlan->vlan = 7;
		add_address(vlan->index, text_format("fe80::7%d", n).text, 64);
	}
	ck_assert_str_eq(diagnosis(), "");
}
END_TEST

START_TEST(a_filter_warns_only_where_the_traffic_passes_it)
{
	add_ports(_i ? "mlx5_core" : "rxe", 2);
	*cli_append(snap.qdiscs) = (struct qdisc){ LINK(0), "netem", 0x10002 };
	ck_assert_str_eq(diagnosis(), _i ? "" : "traffic-filter");
	ck_assert_int_le(findings_worst(&findings), EFFECT_WARNS);

	snap.qdiscs.items->drops_all = true;
	ck_assert_str_eq(diagnosis(), "traffic-filter");
	ck_assert_int_eq(findings_worst(&findings), EFFECT_FAILS);
	ck_assert_str_eq(fix_of(&findings.list.items[0]), "sudo tc qdisc del dev eth0 parent 1:2");
}
END_TEST

START_TEST(an_address_that_failed_detection_is_not_waited_for)
{
	add_ports("rxe", 2);
	snap.addrs.items->tentative = true;
	ck_assert_str_eq(diagnosis(), "no-address");
	snap.addrs.items->duplicate = true;
	ck_assert_str_eq(diagnosis(), "duplicate-address");
}
END_TEST

UNIT_GROUP(path)
{
	tcase_add_test(tests, settings_combine_with_all_as_in_the_kernel);
	tcase_add_test(tests, what_would_loop_is_refused_and_what_would_fail_is_tried);
	tcase_add_test(tests, an_address_on_both_ports_stays_on_one);
	tcase_add_test(tests, ports_of_different_kinds_are_no_loop);
	tcase_add_test(tests, rules_are_followed_in_order);
	tcase_add_test(tests, fixes_quote_names_for_the_shell);
	tcase_add_loop_test(tests, a_master_is_named_by_its_kind, 0, 3);
	tcase_add_test(tests, a_vlan_gets_past_the_bridge_of_its_parent);
	tcase_add_loop_test(tests, a_filter_warns_only_where_the_traffic_passes_it, 0, 2);
	tcase_add_test(tests, an_address_that_failed_detection_is_not_waited_for);
}
