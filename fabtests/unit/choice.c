/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "unit.h"

#define LOCALHOST "localhost"

/* A request, and the "DEVICE SOURCE [PEER]" or the finding that it gets. */
struct example {
	const char *source, *destination, *device, *ports;
	char side, rank;
	unsigned int families;
	bool listens, has_twin;
	enum same_port_policy same_port;
	const char *outcome;
};

static struct named_addr named(const char *text)
{
	if (!text)
		return (struct named_addr){ 0 };
	return strcmp(text, LOCALHOST) ? (struct named_addr){ .ip = ip_of(text) }
				       : (struct named_addr){ .localhost = true };
}

static struct path_request request_of(const struct example *example)
{
	return (struct path_request){
		.source = named(example->source),
		.destination = named(example->destination),
		.device = example->device,
		.ports = example->ports,
		.side = example->side ? example->side - 'a' : NO_SIDE,
		.rank_side = example->rank ? example->rank - 'a' : NO_SIDE,
		.families = example->families ? example->families : FAMILY_ANY,
		.format_families = FAMILY_ANY,
		.may_be_wildcard = example->listens,
		.has_twin = example->has_twin,
		.same_port = example->same_port,
	};
}

static void expect(struct example example)
{
	struct path_request request = request_of(&example);
	struct path_choice choice;
	struct text outcome;

	findings_free(&findings);
	if (choose_path(&snap, &request, &choice, &findings) == EFFECT_REFUSES) {
		ck_assert_str_eq(finding_names(), example.outcome);
		return;
	}
	outcome = text_format(
		"%s %s", choice.path.port[END_OWN]->name,
		ip_text(choice.wildcard.family ? &choice.wildcard : &choice.path.addr[END_OWN]->ip)
			.text);
	if (example.destination)
		text_join(&outcome, " ", ip_text(&choice.path.addr[END_PEER]->ip).text);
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
	       .same_port = SAME_PORT_ALLOW);
	EXPECT(B_TO_A, .destination = ADDRESS_A, .rank = 'a', .has_twin = true);
	EXPECT("same-port", .destination = ADDRESS_A, .side = 'a', .same_port = SAME_PORT_ALLOW);
	EXPECT("same-port", .source = ADDRESS_A, .destination = ADDRESS_A,
	       .same_port = SAME_PORT_CROSS);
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
	EXPECT("rxe0 0.0.0.0", .listens = true, .families = FAMILY_IPV4);
	EXPECT(B_ALONE, .listens = true, .side = 'b');
	EXPECT(A_ALONE, .listens = true, .device = "rxe0");
	snap.host.bind_v6_only = true;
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
	text_set(snap.saved_loops.items[0].name[1], "rxe9");
	EXPECT("unknown-port");
	snap.host.saved_loops_unreadable = true;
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

	port_at(2)->state = STATE_DOWN;
	EXPECT("port-down");

	port_at(2)->state = STATE_ACTIVE;
	add_default_route(add_link("bond0", "bond", 0)->index);
	link_at(LINK(2))->master = (int)snap.links.count;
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
	snapshot_index(&snap);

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
	EXPECT(B_TO_A, .destination = ADDRESS_A, .families = FAMILY_LINK_LOCAL);
	ck_assert_str_eq(finding_names(), "accept-local");
	EXPECT("no-address", .families = FAMILY_IPV6);
	EXPECT("accept-local", .source = "fe80::2", .destination = ADDRESS_A);
	snap.host.all.accept_local = 1;
	EXPECT("no-address", .source = "fe80::2", .destination = ADDRESS_A);
	ck_assert_str_eq(fix_of(&findings.list.items[0]), "export FI_OFI_LOOPNIC_FAMILY=ipv4");
}
END_TEST

static struct named_addr random_name(void)
{
	if (one_in(2))
		return (struct named_addr){ .localhost = one_in(3) };
	return (struct named_addr){
		.ip = snap.addrs.items[random_below((unsigned int)snap.addrs.count)].ip
	};
}

START_TEST(any_choice_is_repeatable_and_spans_two_physical_ports)
{
	int crossings = 0;

	for (int seed = 0; seed < 5 * SEEDS; seed++) {
		struct path_request request = request_of(&(struct example){ 0 });
		struct path_choice first, again;
		const struct port *const *port = first.path.port;
		enum effect effect;

		random_seed(seed);
		add_random_ports();
		request.source = random_name();
		request.destination = random_name();
		request.side = one_in(3) ? (int)random_below(2) : NO_SIDE;
		request.ports = one_in(3) ? "eth1,eth0" : NULL;

		effect = choose_path(&snap, &request, &first, &findings);
		ck_assert_msg(effect == choose_path(&snap, &request, &again, NULL), "seed %d",
			      seed);
		ck_assert_msg(effect == findings_worst(&findings),
			      "seed %d: an effect with no finding", seed);
		if (effect == EFFECT_REFUSES)
			continue;
		ck_assert_msg(!memcmp(&first.path, &again.path, sizeof(first.path)), "seed %d",
			      seed);
		if (!request.destination.localhost && !request.destination.ip.family)
			continue;
		crossings++;
		ck_assert_msg(port[END_OWN] != port[END_PEER] &&
				      !(*port[END_OWN]->physical_function &&
					*port[END_PEER]->physical_function) &&
				      first.path.addr[END_OWN]->link == port[END_OWN]->link &&
				      first.path.addr[END_PEER]->link == port[END_PEER]->link,
			      "seed %d: both ends are on one port", seed);
	}
	ck_assert_int_gt(crossings, SEEDS / 4);
}
END_TEST

START_TEST(both_sides_agree_on_the_addresses)
{
	for (int seed = 0; seed < SEEDS; seed++) {
		struct path_request server = request_of(&(struct example){ .ports = "eth1,eth0" });
		struct path_request client = server;
		struct path_choice a, b;

		random_seed(seed);
		add_random_ports();
		client.destination.localhost = true;
		if (choose_path(&snap, &server, &a, NULL) == EFFECT_REFUSES)
			continue;
		ck_assert_msg(choose_path(&snap, &client, &b, NULL) != EFFECT_REFUSES &&
				      b.path.addr[END_PEER] == a.path.addr[END_OWN],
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
