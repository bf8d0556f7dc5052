/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "decide/choice.h"

#include "unit.h"

static struct path_request plain_request(void)
{
	return (struct path_request){
		.side = NO_SIDE,
		.rank_side = NO_SIDE,
		.families = FAMILY_ANY,
		.format_families = FAMILY_ANY,
	};
}

/* @outcome is "SOURCE DESTINATION", or the findings of a call that gets neither. */
static void expect_call(const char *source, const char *destination, bool is_bound,
			const char *outcome)
{
	struct path_request request = plain_request();
	struct pin_choice pin;

	request.side = SIDE_B;
	request.source.ip = source ? ip_of(source) : (struct ip_addr){ 0 };
	request.destination = destination ? (struct named_addr){ ip_of(destination) }
					  : (struct named_addr){ .localhost = true };
	findings_free(&findings);
	if (pin_call(&snap, &request, is_bound, &pin, &findings) > EFFECT_WARNS ||
	    pin.is_elsewhere) {
		ck_assert_str_eq(finding_names(), outcome);
		return;
	}
	struct text chosen = text_format("%s %s", ip_text(&pin.choice.path.addr[END_OWN]->ip).text,
					 ip_text(&pin.choice.path.addr[END_PEER]->ip).text);

	ck_assert_str_eq(chosen.text, outcome);
}

static void add_stock_ipv4(void)
{
	add_address(LINK(0), ADDRESS_A, 24);
	add_address(LINK(1), ADDRESS_B, 24);
}

START_TEST(addresses_that_cross_are_kept)
{
	add_ports("rxe", 2);
	add_prepared_ipv4();
	expect_call(NULL, NULL, false, ADDRESS_B " " ADDRESS_A);
	expect_call(NULL, "fe80::1", false, "fe80::2 fe80::1");
	expect_call(NULL, ADDRESS_B, false, ADDRESS_A " " ADDRESS_B);
	expect_call(ADDRESS_A, NULL, true, ADDRESS_A " " ADDRESS_B);
}
END_TEST

START_TEST(others_give_way_to_those_of_the_same_ports)
{
	add_ports("rxe", 2);
	add_stock_ipv4();
	expect_call(NULL, ADDRESS_A, false, "fe80::2 fe80::1");
	expect_call(ADDRESS_A, ADDRESS_B, false, "fe80::1 fe80::2");
	expect_call("fe80::2", ADDRESS_A, true, "fe80::2 fe80::1");
	expect_call(ADDRESS_B, ADDRESS_A, true, "accept-local");
}
END_TEST

START_TEST(a_loop_is_refused_and_another_host_is_left_alone)
{
	add_ports("rxe", 2);
	add_prepared_ipv4();
	add_address(add_link("uplink", "", 0)->index, "10.0.0.5", 24);
	expect_call(ADDRESS_A, ADDRESS_A, false, "same-port");
	expect_call("fe80::1", ADDRESS_A, true, "same-port");
	expect_call(NULL, "192.168.1.7", false, "not-on-loop");
	expect_call(NULL, "10.0.0.5", false, ADDRESS_B " " ADDRESS_A);
}
END_TEST

static void add_gid(const struct port *port, const struct ip_addr *value, int link, bool roce_v2)
{
	struct gid gid = { .value = *value, .link = link, .roce_v2 = roce_v2 };

	text_set(gid.port, port->name);
	list_foreach(other, snap.gids)
		gid.index += !strcmp(other->port, port->name);
	*list_append(snap.gids) = gid;
}

/* As the kernel fills them: one from the MAC, which here is no address, and then the addresses. */
static void fill_gid_tables(bool has_roce_v1)
{
	snap.gids.count = 0;
	list_foreach(port, snap.ports) {
		struct ip_addr first =
			ip_of(text_format("fe80::ff:%d", (int)(port - snap.ports.items)).text);

		add_gid(port, &first, port->link, !has_roce_v1);
		list_foreach(addr, snap.addrs)
			if (port_carries(&snap, port, addr->link))
				add_gid(port, &addr->ip, addr->link, true);
	}
}

static enum effect pin_one_vector(struct address_vector *vector, struct pin_choice *pin)
{
	struct path_request settings = plain_request();

	findings_free(&findings);
	return pin_vector(&snap, &settings, vector, pin, &findings);
}

/* From port 1. @outcome is "INDEX DESTINATION FINDINGS". */
static void expect_vector(int index, const char *destination, const char *outcome)
{
	struct address_vector vector = { port_at(1), index,
					 destination ? ip_of(destination) : (struct ip_addr){ 0 } };
	struct text chosen;
	struct pin_choice pin;

	pin_one_vector(&vector, &pin);
	chosen = text_format("%d %s %s", vector.source_index, ip_text(&vector.destination).text,
			     finding_names());
	ck_assert_str_eq(chosen.text, outcome);
}

START_TEST(a_gid_that_works_is_kept_and_another_is_replaced)
{
	add_ports("rxe", 2);
	add_stock_ipv4();
	fill_gid_tables(false);
	expect_vector(1, "fe80::1", "1 fe80::1 ");
	expect_vector(0, "fe80::ff:0", "1 fe80::1 address-replaced");
	expect_vector(2, ADDRESS_A, "1 fe80::1 address-replaced");
	expect_vector(9, NULL, "1 fe80::1 address-replaced");
	expect_vector(1, ADDRESS_B, "1 " ADDRESS_B " same-port");
	expect_vector(2, "192.168.1.7", "2 192.168.1.7 not-on-loop");
}
END_TEST

START_TEST(the_default_gid_of_roce_v1_needs_no_address)
{
	add_ports("mlx5_core", 2);
	fill_gid_tables(true);
	expect_vector(0, "fe80::ff:0", "0 fe80::ff:0 ");
}
END_TEST

static const struct gid *random_gid(void)
{
	return &snap.gids.items[random_below((unsigned int)snap.gids.count)];
}

static const struct port *port_of_gid(const struct gid *gid)
{
	list_foreach(port, snap.ports)
		if (!strcmp(port->name, gid->port))
			return port;
	ck_abort();
}

/* Returns whether it was let through. */
static bool check_random_vector(int seed)
{
	const struct gid *own, *peer;
	const struct path *path;
	struct address_vector vector;
	struct pin_choice pin;

	random_seed(seed);
	add_random_ports();
	fill_gid_tables(false);
	if (!snap.gids.count)
		return false;
	own = random_gid();
	peer = random_gid();
	vector = (struct address_vector){ port_of_gid(own), own->index, peer->value };
	if (pin_one_vector(&vector, &pin) == EFFECT_REFUSES)
		return false;
	path = &pin.choice.path;
	ck_assert_msg(!pin.is_elsewhere && path->port[END_OWN] == port_of_gid(own) &&
			      ip_equal(&vector.destination, &path->addr[END_PEER]->ip),
		      "seed %d: it is not the vector's path", seed);
	ck_assert_msg(!same_physical_port(&snap, path->port[END_OWN], path->port[END_PEER]) &&
			      check_path(&snap, path, NULL) < EFFECT_REFUSES,
		      "seed %d: it would loop", seed);
	return true;
}

START_TEST(a_vector_that_is_let_through_leaves_its_own_port_and_crosses)
{
	int crossings = 0;

	for (int seed = 0; seed < SEEDS; seed++)
		crossings += check_random_vector(seed);
	ck_assert_int_gt(crossings, SEEDS / 20);
}
END_TEST

UNIT_GROUP(pin)
{
	tcase_add_test(tests, addresses_that_cross_are_kept);
	tcase_add_test(tests, others_give_way_to_those_of_the_same_ports);
	tcase_add_test(tests, a_loop_is_refused_and_another_host_is_left_alone);
	tcase_add_test(tests, a_gid_that_works_is_kept_and_another_is_replaced);
	tcase_add_test(tests, the_default_gid_of_roce_v1_needs_no_address);
	tcase_add_test(tests, a_vector_that_is_let_through_leaves_its_own_port_and_crosses);
}
