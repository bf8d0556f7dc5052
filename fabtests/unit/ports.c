/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What only a card's ports have: flow control, virtual functions, no need of an address, and more.
 */
#include "unit.h"
#include "base/cli.h"
#include "host/groups.h"
#include "observe/netlink.h"

#include <linux/dcbnl.h>
#include <linux/rtnetlink.h>

static void add_infiniband(bool has_ipoib)
{
	add_ports("mlx5_core", 2);
	list_foreach(port, snap.ports) {
		port->transport = TRANSPORT_INFINIBAND;
		link_at(port->link)->up = link_at(port->link)->carrier = false;
		port->link = has_ipoib ? port->link : 0;
	}
	snap.addrs.count = 0;
}

START_TEST(only_the_provider_needs_ipoib)
{
	struct path_request request = { .side = NO_SIDE,
					.rank_side = SIDE_B,
					.families = FAMILY_ANY,
					.format_families = FAMILY_ANY };
	struct paths trials = { 0 };
	struct path_choice choice;

	add_infiniband(_i);
	ck_assert_int_eq(choose_for_verbs(&snap, &request, &choice, &findings), EFFECT_FINE);
	ck_assert(choice.path.port[END_OWN] == &snap.ports.items[1] && !choice.path.addr[END_OWN]);
	ck_assert_str_eq(finding_names(), "");

	ck_assert(!diagnose_host(&snap, NULL, NULL, &trials, &findings) && trials.list.count == 1);
	ck_assert_int_eq(findings_worst(&findings), EFFECT_WARNS);
	free(trials.list.items);

	ck_assert_int_eq(choose_path(&snap, &request, &choice, &findings), EFFECT_REFUSES);
	ck_assert_str_eq(finding_names(), _i ? "port-down port-down" : "no-address no-address");
	ck_assert_str_eq(fix_of(findings.list.items),
			 _i ? "sudo ip link set eth0 up" : "sudo modprobe ib_ipoib");
}
END_TEST

START_TEST(roce_v1_serves_for_want_of_an_address)
{
	struct address_vector vector = { .destination = ip_of("fe80::b") };
	struct path path;
	struct pin_choice pin;

	add_ports("mlx5_core", 2);
	for (int n = 0; n < 2; n++) {
		struct gid *gid = cli_append(snap.gids);

		*gid = (struct gid){ "", 0, ip_of(n ? "fe80::b" : "fe80::a"), LINK(n), _i };
		text_set(gid->port, port_at(n)->name);
	}
	ck_assert(!default_path(&snap, NULL, FAMILY_ANY, &path, NULL));
	ck_assert(!path.addr[0] == !_i);

	snap.addrs.count = 0;
	vector.port = port_at(0);
	ck_assert_int_eq(default_path(&snap, NULL, FAMILY_ANY, &path, NULL),
			 _i ? EFFECT_REFUSES : EFFECT_FINE);
	ck_assert_int_eq(pin_vector(&snap, &(struct path_request){ .families = FAMILY_ANY },
				    &vector, &pin, NULL),
			 _i ? EFFECT_REFUSES : EFFECT_FINE);
}
END_TEST

/* The ports' MACs end in 02 and 03, and their netdevs have fe80::1 and fe80::2. */
static const char *const made_from_mac[] = { "fe80::ff:fe00:2", "fe80::ff:fe00:3" };

START_TEST(roce_v1_gets_no_link_local_address_that_lacks_its_mac)
{
	struct path_request request = { .side = NO_SIDE,
					.rank_side = NO_SIDE,
					.families = FAMILY_LINK_LOCAL,
					.format_families = FAMILY_ANY };
	struct paths trials = { 0 };
	struct path_choice choice;
	struct path path;

	add_ports("vmw_pvrdma", 2);
	for (int n = 0; n < 4; n++) {
		struct ip_addr value = n < 2 ? ip_of(made_from_mac[n]) : snap.addrs.items[n - 2].ip;
		struct gid *gid = cli_append(snap.gids);

		*gid = (struct gid){ "", n / 2, value, LINK(n % 2) };
		text_set(gid->port, port_at(n % 2)->name);
	}

	/* test and doctor take the default GIDs. */
	ck_assert(!default_path(&snap, NULL, FAMILY_ANY, &path, NULL) && !path.addr[0]);
	ck_assert(!diagnose_host(&snap, NULL, NULL, &trials, &findings));
	ck_assert(trials.list.count == 1 && !trials.list.items->addr[0]);
	free(trials.list.items);
	findings_free(&findings);

	/* The provider needs an address, and says which. */
	ck_assert_int_eq(choose_path(&snap, &request, &choice, &findings), EFFECT_REFUSES);
	ck_assert_str_eq(fix_of(findings.list.items),
			 "sudo ip addr add fe80::ff:fe00:2/64 dev eth0 nodad && "
			 "sudo ip addr add fe80::ff:fe00:3/64 dev eth1 nodad");
	for (int n = 0; n < 2; n++)
		add_address(LINK(n), made_from_mac[n], 64);
	ck_assert_int_eq(choose_path(&snap, &request, &choice, NULL), EFFECT_FINE);
	for (int n = 0; n < 2; n++)
		ck_assert_str_eq(ip_text(&choice.path.addr[n]->ip).text, made_from_mac[n]);

	request.destination = (struct named_addr){ ip_of("fe80::1") };
	ck_assert_int_eq(choose_path(&snap, &request, &choice, NULL), EFFECT_REFUSES);
}
END_TEST

START_TEST(a_program_on_the_wrong_port_of_one_device_is_told_the_option)
{
	struct address_vector vector = { .program = "ib_write_bw" };

	add_port("mlx4_0", "mlx4_core");
	add_port("mlx4_1", "mlx4_core");
	text_set(port_at(1)->device, "mlx4_0");
	port_at(1)->number = 2;
	snapshot_index(&snap);
	vector.port = port_at(0);
	ck_assert_int_eq(report_own_port(&snap, &vector, SAME_PORT_ALLOW, &findings), EFFECT_FINE);
	report_own_port(&snap, &vector, SAME_PORT_REFUSE, &findings);
	ck_assert_str_eq(finding_names(), "same-port");
	ck_assert_str_eq(fix_of(findings.list.items),
			 "fi_loopnic run --pin --pair -- ib_write_bw -i {port}");
}
END_TEST

static const struct {
	struct flow_control a, b;
	const char *words;
} controls[] = {
	{ { true, true, true }, { true, true, true } },
	{ { true, false, false, 8 }, { true, false, false, 8 } },
	{ { false }, { true } },
	{ { true }, { true }, "eth0 has no flow control, and eth1 has no flow control" },
	{ { true, true, true },
	  { true, true },
	  "eth0 has pauses, and eth1 has pauses for rx only" },
	{ { true, false, false, 24 }, { true, true, true }, "eth0 has PFC for priority 3,4, and" },
};

START_TEST(flow_control_must_be_on_and_alike)
{
	add_ports("ice", 2);
	port_at(0)->flow_control = controls[_i].a;
	port_at(1)->flow_control = controls[_i].b;
	check_flow_control(&snap, (const struct port *[]){ port_at(0), port_at(1) }, &findings);
	ck_assert_str_eq(finding_names(), controls[_i].words ? "flow-control" : "");
	if (controls[_i].words)
		ck_assert_ptr_nonnull(strstr(findings.list.items->message, controls[_i].words));
}
END_TEST

/* mlx5 lists every DSCP once it trusts them, by default with the priority DSCP / 8. */
#define DSCP(dscp, priority)                              \
	{                                                 \
		IEEE_8021QAZ_APP_SEL_DSCP, priority, dscp \
	}

static const struct {
	uint8_t pfc;
	bool lists_all;
	struct dcb_app app;
	size_t tclass, sl; /* both 0 for none */
} classes[] = {
	{ 0 },
	{ 0, true },
	{ 1 << 0 | 1 << 3 },
	{ 1 << 0 | 1 << 3, true },
	{ 1 << 3, false, { 0 }, 0, 3 },
	{ 1 << 3, false, { IEEE_8021QAZ_APP_SEL_DGRAM, 3, 40 }, 0, 3 },
	{ 1 << 3, false, DSCP(64, 3), 0, 3 },
	{ 1 << 3, true, { 0 }, 104, 3 },
	{ 1 << 4 | 1 << 6, true, { 0 }, 128, 4 },
	{ 1 << 3, false, DSCP(40, 3), 160, 3 },
	{ 1 << 3, false, DSCP(48, 6) },
	{ 1 << 3, true, DSCP(0, 3) },
	{ 1 << 0, true, DSCP(0, 1), 4, 0 },
};

START_TEST(the_lossless_class_follows_pfc_and_the_trust_state)
{
	struct nl_msg *reply =
		netlink_request(RTM_GETDCB, 0, &(struct dcbmsg){ 0 }, sizeof(struct dcbmsg));
	struct nlattr *ieee = nla_nest_start(reply, DCB_ATTR_IEEE), *table;
	struct ieee_pfc pfc = { .pfc_en = classes[_i].pfc };
	struct port port = { 0 };
	size_t tclass = 0, sl = 0;

	nla_put(reply, DCB_ATTR_IEEE_PFC, sizeof(pfc), &pfc);
	table = nla_nest_start(reply, DCB_ATTR_IEEE_APP_TABLE);
	for (uint8_t dscp = 0; classes[_i].lists_all && dscp < DSCP_VALUES; dscp++) {
		struct dcb_app app = DSCP(dscp, dscp / 8);

		nla_put(reply, DCB_ATTR_IEEE_APP, sizeof(app), &app);
	}
	nla_put(reply, DCB_ATTR_IEEE_APP, sizeof(struct dcb_app), &classes[_i].app);
	nla_nest_end(reply, table);
	nla_nest_end(reply, ieee);
	take_dcb_reply(nlmsg_hdr(reply), &port.flow_control);
	nlmsg_free(reply);

	ck_assert(lossless_class(&port, &tclass, &sl) == (classes[_i].tclass || classes[_i].sl));
	ck_assert_uint_eq(tclass, classes[_i].tclass);
	ck_assert_uint_eq(sl, classes[_i].sl);
}
END_TEST

/* Loops are divided by spaces. The ports nic0 to nic5 exist, and nicN has the netdev ethN. */
static const struct {
	const char *old, *found;
	bool is_verified;
	const char *named, *saved;
} merges[] = {
	{ "", "nic1,nic2", true, "nic0,nic1,nic2", "nic1,nic2 nic1,nic0" },
	{ "", "nic2,nic3", true, "nic0,nic1,nic2,nic3,gone,nic5", "nic2,nic3 nic0,nic1 gone,nic5" },
	{ "", "", false, "gone,lost,gone", "gone,lost" },
	{ "", "nic0,nic2 nic1,nic3", false, "nic0,nic1,nic2,nic3", "nic0,nic2 nic1,nic3" },
	/* A cable dies, and then comes back. */
	{ "nic0,nic1 nic2,nic3", "nic2,nic3", true, NULL, "nic2,nic3 nic0,nic1" },
	{ "nic2,nic3 nic0,nic1", "nic0,nic1 nic2,nic3", true, NULL, "nic2,nic3 nic0,nic1" },
	{ "nic0,nic1 nic2,nic3", "nic0,nic2 nic1,nic3", true, NULL, "nic0,nic2 nic1,nic3" },
	{ "eth0,gone", "nic0,nic1", true, "nic0,nic1", "nic0,nic1 nic0,gone" },
	{ "nic0,nic1", "nic2,nic3", true, "nic2,nic3", "nic0,nic1 nic2,nic3" },
	{ "nic0,gone", "nic2,nic3", true, "nic2,nic3", "nic2,nic3 nic0,gone" },
	{ "nic0,nic1", "nic2,nic3", false, "nic2,nic3", "nic0,nic1 nic2,nic3" },
};

static struct loop_list loops_of(const char *text)
{
	struct text copy = text_format("%s", text);
	struct loop_list list = { 0 };

	for (char *rest = copy.text; rest && *rest;)
		*cli_append(list.loops) = group_pair(strsep(&rest, " "), 0, 1);
	return list;
}

START_TEST(the_saved_loops_keep_every_port_and_begin_with_a_loop_that_works)
{
	struct loop_list old = loops_of(merges[_i].old), found = loops_of(merges[_i].found);
	struct text saved = { "" };

	add_ports("nic", 6);
	list_foreach(names, old.loops)
		record_loop(names->name[0], names->name[1]);
	saved_loops_merge(&snap, &found, merges[_i].is_verified, merges[_i].named);
	list_foreach(names, snap.saved_loops)
		text_join(&saved, " ", names_text(names).text);
	ck_assert_str_eq(saved.text, merges[_i].saved);
	free(old.loops.items);
	free(found.loops.items);
}
END_TEST

START_TEST(a_driver_keeps_its_traits_on_a_virtual_function)
{
	static const char *const names[] = {
		"rxe", "siw", "mlx5_core", "mlx4_core", "bnxt_en", ""
	};
	struct port port = { 0 };
	const struct driver *whole, *part;

	text_set(port.driver, names[_i]);
	whole = driver_of(&port);
	text_set(port.physical_function, "0000:01:00.0");
	part = driver_of(&port);
	ck_assert_str_eq(part->name, names[_i]);
	ck_assert(part->offloaded == (_i >= 2) && whole->offloaded == part->offloaded);
	ck_assert(part->psns_move == whole->psns_move && part->uses_host_tcp == (_i == 1));
	ck_assert(!part->physical && !part->counters[0].role);
}
END_TEST

UNIT_GROUP(ports)
{
	tcase_add_loop_test(tests, only_the_provider_needs_ipoib, 0, 2);
	tcase_add_loop_test(tests, roce_v1_serves_for_want_of_an_address, 0, 2);
	tcase_add_test(tests, roce_v1_gets_no_link_local_address_that_lacks_its_mac);
	tcase_add_test(tests, a_program_on_the_wrong_port_of_one_device_is_told_the_option);
	tcase_add_loop_test(tests, flow_control_must_be_on_and_alike, 0, ARRAY_SIZE(controls));
	tcase_add_loop_test(tests, the_lossless_class_follows_pfc_and_the_trust_state, 0,
			    ARRAY_SIZE(classes));
	tcase_add_loop_test(tests, the_saved_loops_keep_every_port_and_begin_with_a_loop_that_works,
			    0, ARRAY_SIZE(merges));
	tcase_add_loop_test(tests, a_driver_keeps_its_traits_on_a_virtual_function, 0, 6);
}
