/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What else moves a port's counters: unlike cards, flushes, broadcasts and other processes. */
#include "evidence.h"

#include "base/cli.h"
#include "report/report.h"

static const char *const roce[] = { "rxe", "mlx5_core", "mlx4_core", "ice", "bnxt_en" };

static int status_with(uint64_t least_bytes)
{
	struct verdict verdict = judge_evidence();

	return verdict_status(&verdict, least_bytes);
}

START_TEST(unlike_cards_cross_with_no_loss_and_a_loop_on_one_still_shows)
{
	const char *pair[2] = { roce[_i / ARRAY_SIZE(roce)], roce[_i % ARRAY_SIZE(roce)] };

	begin_mixed_evidence(pair, 2);
	add_connection(RECORDED, OWN, 0, 1, 5000);
	add_connection(RECORDED, OWN, 1, 0, 5000);
	EXPECT("crossed");
	ck_assert(!judge_evidence().loss[0].count.value && !judge_evidence().loss[1].count.value);
	ck_assert_uint_le(judge_evidence().rdma_bytes.value, 10004ULL * PACKET_BYTES);

	/* Under as much chatter. mlx4 has no count of RDMA to compare with. */
	count_packets(0, 0, 1, true);
	*last_reading(0, ROLE_WIRE_PACKETS) += 1;
	*last_reading(0, ROLE_WIRE_SENT) += PACKET_BYTES;
	if (strcmp(pair[0], "mlx4_core") != 0 && strcmp(pair[1], "mlx4_core") != 0)
		EXPECT_UNPROVEN("show a loop");
	free_evidence();
}
END_TEST

/* As in the ledgers of earlier releases. irdma counts IP's bytes, and mlx5 those of the frame. */
START_TEST(unlike_counts_are_not_compared)
{
	begin_mixed_evidence((const char *[]){ "mlx5_core", roce[_i] }, 2);
	add_connection(RECORDED, OWN, 1, 0, 5000);
	for (int port = 0; port < 2; port++) {
		*last_reading(port, ROLE_ACTIVITY_PACKETS) = VALUE_UNKNOWN;
		*last_reading(port, ROLE_TAKEN_IN_PACKETS) = VALUE_UNKNOWN;
	}
	EXPECT("crossed");
	ck_assert_int_eq(judge_evidence().loss[1].count.known, !strcmp(roce[_i], "mlx5_core"));
	free_evidence();
}
END_TEST

static const struct {
	const char *driver;
	bool only_reads;
	uint32_t count, bytes;
	const char *verdict;
} own_qps[] = {
	{ "mlx5_core", true, 5000, 64, "crossed" }, { "mlx5_core", true, 20, 68, "partial" },
	{ "mlx5_core", false, 20, 1, "unproven" },  { "mlx5_core", false, 20, 4096, "partial" },
	{ "mlx5_core", false, 0, 0, "crossed" },    { "rxe", true, 20, 1, "crossed" },
	{ "rxe", true, 5000, 1, "unproven" },	    { "rxe", true, 20, 1025, "partial" },
	{ "rxe", false, 20, 65536, "partial" },	    { "mlx4_core", true, 20, 1, "unproven" },
	{ "mlx4_core", false, 20, 1, "partial" },   { "ice", true, 20, 1, "unproven" },
	{ "bnxt_en", true, 20, 1, "unproven" },
};

START_TEST(a_qp_connected_to_itself_is_a_flush_only_if_the_counters_show_small_reads)
{
	begin_evidence(own_qps[_i].driver, 2);
	add_connection(RECORDED, OWN, 1, 0, 100);
	add_own_qp(0, own_qps[_i].only_reads, own_qps[_i].count, own_qps[_i].bytes);
	EXPECT(own_qps[_i].verdict);
	/* An unrecorded QP could make up the difference. */
	entry_at(0)->qps_unseen = 1;
	ck_assert_int_ne(judge_evidence().kind, VERDICT_CROSSED);
	free_evidence();
}
END_TEST

START_TEST(flushes_on_both_ports_of_rxe_need_the_count_of_udp)
{
	begin_evidence("rxe", 2);
	add_connection(RECORDED, OWN, 1, 0, 100);
	for (int port = 0; port < 2; port++)
		add_own_qp(port, true, 10, _i ? 2048 : 1);
	EXPECT(_i ? "unproven" : "crossed");
	count_packets(0, 1, 5, false);
	EXPECT_UNPROVEN("only small reads");
	free_evidence();
}
END_TEST

START_TEST(a_flush_is_no_payload)
{
	begin_evidence(roce[_i], 2);
	add_connection(RECORDED, OWN, 1, 0, 0);
	add_own_qp(0, true, _i ? 500 : 0, 1);
	ck_assert_int_ne(judge_evidence().kind, VERDICT_CROSSED);
	ck_assert_int_ne(judge_evidence().kind, VERDICT_PARTIAL);
	free_evidence();
}
END_TEST

START_TEST(broadcasts_that_mlx5_loops_are_no_loop_and_rule_none_out)
{
	begin_evidence("mlx5_core", 2);
	add_connection(RECORDED, OWN, 1, 0, 100);
	*last_reading(0, ROLE_INSIDE) = *last_reading(0, ROLE_BROADCASTS) = 60;
	EXPECT("crossed");
	++*last_reading(0, ROLE_INSIDE);
	EXPECT_UNPROVEN("show a loop");
	--*last_reading(0, ROLE_INSIDE);
	entry_at(0)->has_hidden_qps = true;
	EXPECT_UNPROVEN("an unseen loop is not ruled out");
	free_evidence();
}
END_TEST

START_TEST(another_process_spoils_only_what_needs_it_to_be_absent)
{
	bool has_sequence_numbers;

	begin_evidence(roce[_i], 2);
	has_sequence_numbers = driver_of(port_at(0))->psns_move;
	add_connection(RECORDED, OWN, 1, 0, 100);
	add_connection(POLLED, FOREIGN, 1, 0, 5000);
	EXPECT(has_sequence_numbers ? "crossed" : "unproven");
	ck_assert_int_eq(status_with(1000000), CLI_CANNOT_TELL);
	ck_assert_int_eq(status_with(100), has_sequence_numbers ? CLI_HOLDS : CLI_CANNOT_TELL);
	/* `test` measures the whole port. */
	ledger.sources.engine = true;
	EXPECT("unproven");
	free_evidence();
}
END_TEST

START_TEST(min_bytes_counts_no_frame_that_may_be_anothers)
{
	bool counts_rdma = strcmp(roce[_i], "mlx4_core") != 0;

	begin_evidence(roce[_i], 2);
	add_connection(RECORDED, OWN, 1, 0, 100);
	ck_assert_int_eq(status_with(90000), counts_rdma ? CLI_HOLDS : CLI_CANNOT_TELL);
	ck_assert_int_eq(status_with(120000), CLI_FAULT);
	count_packets(1, 0, 19, false);
	ck_assert_int_eq(status_with(120000), counts_rdma ? CLI_FAULT : CLI_CANNOT_TELL);
	free_evidence();
}
END_TEST

START_TEST(counters_that_moved_as_they_were_read_neither_show_a_loop_nor_rule_one_out)
{
	begin_evidence("rxe", 2);
	add_connection(RECORDED, OWN, 1, 0, 100);
	list_foreach(series, entry_at(0)->series)
		if (series->counter.role == ROLE_ACTIVITY)
			series->readings.items[1].drift = 500;
	entry_at(0)->has_hidden_qps = true;
	EXPECT_UNPROVEN("never stood still");
	entry_at(0)->has_hidden_qps = false;
	*last_reading(0, ROLE_ACTIVITY) += 500;
	EXPECT("crossed");
	ck_assert(!judge_evidence().loss[0].count.known);
	free_evidence();
}
END_TEST

/* One packet loops on each port, under as much chatter, and another host sends two datagrams. */
START_TEST(datagrams_of_another_host_cannot_stand_in_for_looped_packets)
{
	enum { BY_AN_UPLINK, BY_THE_SWITCH, BY_A_THIRD_PORT };

	begin_evidence("rxe", 3);
	add_connection(POLLED, OWN, 1, 0, 100);
	for (int port = 0; port < 2; port++) {
		count_packets(port, port, 1, true);
		*last_reading(port, ROLE_WIRE_PACKETS) += 1;
	}
	for (int port = 0; port < 3; port++) {
		*last_reading(port, ROLE_ARRIVALS) += 2;
		*last_reading(port, ROLE_OTHER_NETDEVS) += _i == BY_AN_UPLINK ? 2 : 0;
	}
	*last_reading(_i == BY_A_THIRD_PORT ? 2 : 0, ROLE_WIRE_RECEIVED) +=
		_i == BY_AN_UPLINK ? 0 : 120;
	EXPECT_UNPROVEN("frames came from elsewhere");
	free_evidence();
}
END_TEST

START_TEST(a_qp_whose_fate_nobody_learnt_makes_the_record_sampled)
{
	struct record record;

	begin_evidence("mlx4_core", 2);
	add_connection(RECORDED, OWN, 1, 0, 100);
	record = record_at(RECORD_QP_MADE, 0);
	tracker_record(&tracker, &record);
	record.kind = RECORD_QP_KNOWN;
	if (_i)
		tracker_record(&tracker, &record);
	EXPECT(_i ? "crossed" : "unproven");
	free_evidence();
}
END_TEST

START_TEST(only_a_change_that_can_reach_a_connection_reroutes_it)
{
	const struct {
		struct route_change change;
		bool of_ipv4, of_link_local;
	} changes[] = {
		{ { 0 }, true, true },
		{ { LINK(1) }, true },
		{ { LINK(0) } },
		{ { 0, AF_INET }, true },
		{ { 0, AF_INET6 } },
		{ { 0, AF_INET, 32, ip_of(ADDRESS_A) }, true },
		{ { 0, AF_INET, 8, ip_of("10.0.0.0") } },
		{ { 0, AF_INET6, 64, ip_of("fe80::") } },
		{ { 0, AF_INET6, 128, ip_of("fe80::1") }, false, true },
	};
	struct open_end end = { .key.port = 1, .remote = ip_of(_i ? "fe80::1" : ADDRESS_A) };

	begin_evidence("siw", 2);
	for (size_t i = 0; i < ARRAY_SIZE(changes); i++)
		ck_assert_msg(change_reroutes(tracker.view, &changes[i].change, &end) ==
				      (_i ? changes[i].of_link_local : changes[i].of_ipv4),
			      "change %zu", i);
	/* Its socket has closed by then. */
	add_connection(RECORDED, OWN, 1, 0, 1);
	tracker_route_change(&tracker, &changes[0].change);
	EXPECT("crossed");
	free_evidence();
}
END_TEST

UNIT_GROUP(facts)
{
	tcase_add_loop_test(tests, unlike_cards_cross_with_no_loss_and_a_loop_on_one_still_shows, 0,
			    ARRAY_SIZE(roce) * ARRAY_SIZE(roce));
	tcase_add_loop_test(
		tests, a_qp_connected_to_itself_is_a_flush_only_if_the_counters_show_small_reads, 0,
		ARRAY_SIZE(own_qps));
	tcase_add_loop_test(tests, unlike_counts_are_not_compared, 0, ARRAY_SIZE(roce));
	tcase_add_loop_test(tests, flushes_on_both_ports_of_rxe_need_the_count_of_udp, 0, 2);
	tcase_add_loop_test(tests, a_flush_is_no_payload, 0, ARRAY_SIZE(roce));
	tcase_add_test(tests, broadcasts_that_mlx5_loops_are_no_loop_and_rule_none_out);
	tcase_add_loop_test(tests, another_process_spoils_only_what_needs_it_to_be_absent, 0,
			    ARRAY_SIZE(roce));
	tcase_add_loop_test(tests, min_bytes_counts_no_frame_that_may_be_anothers, 0,
			    ARRAY_SIZE(roce));
	tcase_add_test(tests,
		       counters_that_moved_as_they_were_read_neither_show_a_loop_nor_rule_one_out);
	tcase_add_loop_test(tests, datagrams_of_another_host_cannot_stand_in_for_looped_packets, 0,
			    3);
	tcase_add_loop_test(tests, a_qp_whose_fate_nobody_learnt_makes_the_record_sampled, 0, 2);
	tcase_add_loop_test(tests, only_a_change_that_can_reach_a_connection_reroutes_it, 0, 2);
}
