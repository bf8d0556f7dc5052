/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "unit.h"

#define LOCALHOST "localhost"

/* A request, and the "DEVICE SOURCE [PEER]" or the finding that it gets. */
struct example {
	const char *source, *destination, *device, *ports;
	char side, rank;
	unsigned int families;
	bool listens, has_twin;
	enum rig_same_port same_port;
	const char *outcome;
};

static struct rig_named named(const char *text)
{
	if (!text)
		return (struct rig_named){ 0 };
	return strcmp(text, LOCALHOST) ? (struct rig_named){ .ip = ip_of(text) }
				       : (struct rig_named){ .localhost = true };
}

static struct rig_request request_of(const struct example *example)
{
	return (struct rig_request){
		.source = named(example->source),
		.destination = named(example->destination),
		.device = example->device,
		.ports = example->ports,
		.side = example->side ? example->side - 'a' : RIG_NO_SIDE,
		.rank_side = example->rank ? example->rank - 'a' : RIG_NO_SIDE,
		.families = example->families ? example->families : RIG_ANY_FAMILY,
		.format_families = RIG_ANY_FAMILY,
		.may_be_wildcard = example->listens,
		.has_twin = example->has_twin,
		.same_port = example->same_port,
	};
}

static void expect(struct example example)
{
	struct rig_request request = request_of(&example);
	struct rig_choice choice;
	struct rig_text outcome;

	rig_findings_free(&findings);
	if (rig_choose(&rig, &request, &choice, &findings) == RIG_REFUSES) {
		ck_assert_str_eq(finding_names(), example.outcome);
		return;
	}
	outcome = rig_format("%s %s", choice.path.port[RIG_OWN]->name,
			     rig_ip_text(choice.wildcard.family ? &choice.wildcard
								: &choice.path.addr[RIG_OWN]->ip)
				     .text);
	if (example.destination)
		rig_join(&outcome, " ", rig_ip_text(&choice.path.addr[RIG_PEER]->ip).text);
	ck_assert_str_eq(outcome.text, example.outcome);
}

#define EXPECT(result, ...) expect((struct example){ .outcome = result, __VA_ARGS__ })
#define A_ALONE "rxe0 " ADDRESS_A
#define B_ALONE "rxe1 " ADDRESS_B
#define A_TO_B A_ALONE " " ADDRESS_B
#define B_TO_A B_ALONE " " ADDRESS_A

START_TEST(side_follows_the_order_of_the_manual)
{
	add_ports("rxe", 2);
	add_prepared_ipv4();

	EXPECT(A_ALONE);
	EXPECT(B_ALONE, .rank = 'b');
	EXPECT(A_ALONE, .rank = 'b', .side = 'a');
	EXPECT(A_TO_B, .destination = ADDRESS_B, .rank = 'b');
	EXPECT(B_ALONE, .source = ADDRESS_B, .rank = 'a');
	EXPECT(B_ALONE, .device = "rxe1");
	EXPECT("side-conflict", .source = ADDRESS_B, .side = 'a');
	EXPECT("side-conflict", .source = ADDRESS_B, .device = "rxe0");
	EXPECT("same-port", .destination = ADDRESS_A, .side = 'a');
	EXPECT("same-port", .destination = ADDRESS_A, .device = "rxe0");
}
END_TEST

START_TEST(only_an_end_with_a_twin_joins_its_destination)
{
	add_ports("rxe", 2);
	add_prepared_ipv4();

	EXPECT(A_ALONE " " ADDRESS_A, .destination = ADDRESS_A, .side = 'a', .has_twin = true,
	       .same_port = RIG_SAME_PORT_ALLOW);
	EXPECT(B_TO_A, .destination = ADDRESS_A, .rank = 'a', .has_twin = true);
	EXPECT("same-port", .destination = ADDRESS_A, .side = 'a',
	       .same_port = RIG_SAME_PORT_ALLOW);
	EXPECT("same-port", .source = ADDRESS_A, .destination = ADDRESS_A,
	       .same_port = RIG_SAME_PORT_CROSS);
}
END_TEST

START_TEST(localhost_means_the_listener)
{
	add_ports("rxe", 2);
	add_prepared_ipv4();

	EXPECT(B_TO_A, .destination = LOCALHOST);
	EXPECT(B_TO_A, .destination = LOCALHOST, .rank = 'a');
	EXPECT(A_TO_B, .destination = LOCALHOST, .side = 'a');
	EXPECT(A_TO_B, .destination = LOCALHOST, .source = ADDRESS_A);
	EXPECT("loopback-source", .source = LOCALHOST);
	EXPECT(B_ALONE, .source = LOCALHOST, .side = 'b');
}
END_TEST

START_TEST(only_an_unnamed_listener_is_a_wildcard)
{
	add_ports("rxe", 2);
	add_prepared_ipv4();

	EXPECT("rxe0 ::", .listens = true);
	EXPECT("rxe0 0.0.0.0", .listens = true, .families = RIG_IPV4);
	EXPECT(B_ALONE, .listens = true, .side = 'b');
	EXPECT(A_ALONE, .listens = true, .device = "rxe0");
	rig.host.bind_v6_only = true;
	EXPECT(A_ALONE, .listens = true);
}
END_TEST

START_TEST(loop_follows_the_order_of_the_manual)
{
	add_ports("rxe", 4);
	add_prepared_ipv4();

	EXPECT("ambiguous-loop", .destination = ADDRESS_A);
	EXPECT(A_ALONE, .source = ADDRESS_A);
	EXPECT(A_ALONE, .device = "rxe0");
	EXPECT(B_TO_A, .source = ADDRESS_B, .destination = ADDRESS_A);

	record_loop("rxe3", "rxe2");
	EXPECT("rxe3 fe80::4");
	EXPECT("not-on-loop", .destination = ADDRESS_A);
	record_loop("rxe0", "rxe1");
	EXPECT(B_TO_A, .destination = ADDRESS_A);

	EXPECT("rxe2 fe80::3", .ports = " eth2 ,\t" ADDRESS_B);
	EXPECT("not-on-loop", .ports = "rxe2,rxe3", .source = ADDRESS_B, .destination = ADDRESS_A);
	rig_set(rig.recorded.items[0].name[1], "rxe9");
	EXPECT("unknown-port");
	rig.host.record_unreadable = true;
	EXPECT("bad-record");
}
END_TEST

START_TEST(names_match_exactly_and_sort_naturally)
{
	add_port("rxe10", "rxe");
	add_port("rxe9", "rxe");

	EXPECT("rxe9 fe80::2");
	EXPECT("rxe10 fe80::1", .ports = "rxe10:1,rxe9");
	EXPECT("unknown-port", .ports = "rxe1,rxe9");
	EXPECT("unknown-port", .ports = "rxe10:2,rxe9");
	EXPECT("unknown-port", .ports = "rxe10");
	EXPECT("unknown-port", .device = "rxe1");
	EXPECT("same-port", .ports = "rxe9,eth1");
}
END_TEST

START_TEST(uplinks_and_dead_ports_are_passed_over)
{
	add_ports("rxe", 3);
	add_default_route(add_link("eth0.5", "vlan", LINK(0))->index);
	EXPECT("rxe1 fe80::2");
	EXPECT("rxe0 fe80::1", .ports = "rxe0,rxe1");

	port_at(2)->state = RIG_PORT_DOWN;
	EXPECT("port-down");

	port_at(2)->state = RIG_PORT_ACTIVE;
	add_default_route(add_link("bond0", "bond", 0)->index);
	link_at(LINK(2))->master = (int)rig.links.count;
	EXPECT("uplink");
}
END_TEST

START_TEST(an_uplink_is_seen_through_a_bridge_on_a_vlan)
{
	int bridge;

	add_ports("rxe", 4);
	bridge = add_link("br0", "bridge", 0)->index;
	add_link("eth0.100", "vlan", LINK(0))->master = bridge;
	add_default_route(bridge);
	link_at(LINK(1))->carrier = false;
	EXPECT("rxe2 fe80::3");
}
END_TEST

START_TEST(a_domain_of_two_ports_names_its_end_of_the_loop)
{
	add_port("first", "mlx5_core");
	add_port("second", "mlx4_core");
	add_port("second", "mlx4_core");
	port_at(2)->number = 2;
	rig_index(&rig);

	EXPECT("second:2 fe80::3", .ports = "first,second:2", .device = "second");
	EXPECT("side-conflict", .ports = "first,second:2", .device = "second", .side = 'a');
	EXPECT("second:1 fe80::2", .ports = "second:1,second:2", .device = "second");
}
END_TEST

START_TEST(a_named_address_is_never_swapped)
{
	add_ports("rxe", 2);
	add_address(LINK(0), ADDRESS_A, 24);
	add_address(LINK(1), ADDRESS_B, 24);

	EXPECT("rxe1 fe80::2 fe80::1", .destination = LOCALHOST);
	ck_assert_str_eq(finding_names(), "");
	EXPECT(B_TO_A, .destination = ADDRESS_A, .families = RIG_LINK_LOCAL);
	ck_assert_str_eq(finding_names(), "accept-local");
	EXPECT("no-address", .families = RIG_IPV6);
	EXPECT("accept-local", .source = "fe80::2", .destination = ADDRESS_A);
	rig.host.all.accept_local = 1;
	EXPECT("no-address", .source = "fe80::2", .destination = ADDRESS_A);
	ck_assert_str_eq(fix_of(&findings.list.items[0]), "export FI_OFI_LOOPNIC_FAMILY=ipv4");
}
END_TEST

static struct rig_named random_name(void)
{
	if (one_in(2))
		return (struct rig_named){ .localhost = one_in(3) };
	return (struct rig_named){
		.ip = rig.addrs.items[random_below((unsigned int)rig.addrs.count)].ip
	};
}

START_TEST(any_choice_is_repeatable_and_spans_two_physical_ports)
{
	int crossings = 0;

	for (int seed = 0; seed < 5 * SEEDS; seed++) {
		struct rig_request request = request_of(&(struct example){ 0 });
		struct rig_choice first, again;
		const struct rig_port *const *port = first.path.port;
		enum rig_effect effect;

		random_seed(seed);
		add_random_ports();
		request.source = random_name();
		request.destination = random_name();
		request.side = one_in(3) ? (int)random_below(2) : RIG_NO_SIDE;
		request.ports = one_in(3) ? "eth1,eth0" : NULL;

		effect = rig_choose(&rig, &request, &first, &findings);
		ck_assert_msg(effect == rig_choose(&rig, &request, &again, NULL), "seed %d", seed);
		ck_assert_msg(effect == rig_worst(&findings), "seed %d: an effect with no finding",
			      seed);
		if (effect == RIG_REFUSES)
			continue;
		ck_assert_msg(!memcmp(&first.path, &again.path, sizeof(first.path)), "seed %d",
			      seed);
		if (!request.destination.localhost && !request.destination.ip.family)
			continue;
		crossings++;
		ck_assert_msg(port[RIG_OWN] != port[RIG_PEER] &&
				      !(*port[RIG_OWN]->physical_function &&
					*port[RIG_PEER]->physical_function) &&
				      first.path.addr[RIG_OWN]->link == port[RIG_OWN]->link &&
				      first.path.addr[RIG_PEER]->link == port[RIG_PEER]->link,
			      "seed %d: both ends are on one port", seed);
	}
	ck_assert_int_gt(crossings, SEEDS / 4);
}
END_TEST

START_TEST(both_sides_agree_on_the_addresses)
{
	for (int seed = 0; seed < SEEDS; seed++) {
		struct rig_request server = request_of(&(struct example){ .ports = "eth1,eth0" });
		struct rig_request client = server;
		struct rig_choice a, b;

		random_seed(seed);
		add_random_ports();
		client.destination.localhost = true;
		if (rig_choose(&rig, &server, &a, NULL) == RIG_REFUSES)
			continue;
		ck_assert_msg(rig_choose(&rig, &client, &b, NULL) != RIG_REFUSES &&
				      b.path.addr[RIG_PEER] == a.path.addr[RIG_OWN],
			      "seed %d", seed);
	}
}
END_TEST

UNIT_GROUP(choice)
{
	tcase_add_test(tests, side_follows_the_order_of_the_manual);
	tcase_add_test(tests, only_an_end_with_a_twin_joins_its_destination);
	tcase_add_test(tests, localhost_means_the_listener);
	tcase_add_test(tests, only_an_unnamed_listener_is_a_wildcard);
	tcase_add_test(tests, loop_follows_the_order_of_the_manual);
	tcase_add_test(tests, names_match_exactly_and_sort_naturally);
	tcase_add_test(tests, uplinks_and_dead_ports_are_passed_over);
	tcase_add_test(tests, an_uplink_is_seen_through_a_bridge_on_a_vlan);
	tcase_add_test(tests, a_domain_of_two_ports_names_its_end_of_the_loop);
	tcase_add_test(tests, a_named_address_is_never_swapped);
	tcase_add_test(tests, any_choice_is_repeatable_and_spans_two_physical_ports);
	tcase_add_test(tests, both_sides_agree_on_the_addresses);
}
