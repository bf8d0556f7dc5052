/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "evidence.h"
#include "base/cli.h"

static const struct {
	const char *name;
	bool physical;
	bool shows_loops; /* by a counter, so that it can do without the recorder */
} drivers[] = {
	{ "rxe", true, true },
	{ "siw", true, true },
	{ "mlx5_core", true, true },
	{ "mlx4_core" },
	{ "ice" },
	{ "i40e" },
	{ "bnxt_en" },
	{ "infiniband", .shows_loops = true },
};

/* Where only counters show payload, it must be more than rdma_cm's own packets could be. */
static uint32_t least_packets(void)
{
	for (int port = 0; port < 2; port++)
		if (!driver_of(port_at(port))->psns_move &&
		    !driver_of(port_at(port))->uses_host_tcp)
			return 50;
	return 1;
}

START_TEST(one_recorded_packet_is_a_crossing_and_set_up_alone_is_not)
{
	begin_evidence(drivers[_i].name, 2);
	EXPECT("idle");
	ck_assert(judge_evidence().complete);
	free_evidence();

	random_seed(0);
	begin_evidence(drivers[_i].name, 2);
	add_connection(RECORDED, OWN, 1, 0, 0);
	count_packets(1, 0, 5000, false);
	EXPECT(least_packets() == 1 ? "idle" : "unproven");
	free_evidence();

	random_seed(0);
	begin_evidence(drivers[_i].name, 2);
	add_connection(RECORDED, OWN, 1, 0, least_packets());
	EXPECT("crossed");
	ck_assert(judge_evidence().complete);
	ck_assert_int_eq(judge_evidence().physical, drivers[_i].physical);
	ck_assert_uint_eq(judge_evidence().wire_bytes[1].value,
			  (least_packets() + 1ULL) * PACKET_BYTES);
	free_evidence();
}
END_TEST

START_TEST(one_looped_connection_of_any_size_is_named)
{
	begin_evidence(drivers[_i].name, 2);
	add_connection(RECORDED, OWN, 1, 0, 5000000);
	add_connection(RECORDED, OWN, 1, 1, 0);
	EXPECT("partial");
	ck_assert_ptr_nonnull(strstr(judge_evidence().reason.text,
				     text_format("pid %d on %s", OWN, port_at(1)->name).text));
	free_evidence();
}
END_TEST

START_TEST(polling_proves_a_crossing_only_where_a_counter_rules_loops_out)
{
	begin_evidence(drivers[_i].name, 2);
	add_connection(POLLED, OWN, 1, 0, 5000);
	ck_assert(!judge_evidence().complete);
	if (drivers[_i].shows_loops)
		EXPECT("crossed");
	else
		EXPECT_UNPROVEN("no counter of that port shows loops");

	/* One unseen packet on each port, under as much chatter. */
	for (int port = 0; port < 2; port++) {
		count_packets(port, port, 1, true);
		*last_reading(port, ROLE_WIRE_PACKETS) += 1;
		*last_reading(port, ROLE_WIRE_SENT) += PACKET_BYTES;
	}
	EXPECT_UNPROVEN("an unseen loop is not ruled out");
	free_evidence();
}
END_TEST

START_TEST(missing_or_surplus_evidence_is_unproven)
{
	static const char *const reasons[] = {
		"The kernel had a connection",
		"and only",
		"came over the network",
		"the cable carried only 4000",
		"has no counters",
		"left a process running",
		"added or renamed",
		"not the named loop",
		"Not all on rxe2",
		"on another host",
		"RDMA counters of rxe0 are missing",
	};
	struct record record;

	begin_evidence("rxe", 3);
	add_connection(RECORDED, OWN, 0, 1, 5000);
	switch (_i) {
	case 0:
		add_connection(POLLED, KERNEL_PID, 0, 1, 0);
		count_packets(0, 1, 1, false);
		break;
	case 1:
		count_packets(0, 0, 1, true);
		break;
	case 2:
		count_packets(0, 0, 1, true);
		*last_reading(0, ROLE_WIRE_PACKETS) += 500;
		break;
	case 3:
		*last_reading(1, ROLE_WIRE_RECEIVED) = 3000;
		break;
	case 4:
		*last_reading(0, ROLE_WIRE_SENT) = VALUE_UNKNOWN;
		break;
	case 5:
		ledger.left_running.pid = OWN;
		break;
	case 6:
		record = (struct record){ RECORD_PD, .device = "new0" };
		tracker_record(&tracker, &record);
		break;
	case 7:
		question = (struct question){ { port_at(0), port_at(2) }, true, question.interval };
		break;
	case 8:
		entry_at(2)->pds_made = 1;
		count_packets(2, 2, 1, true);
		break;
	case 9:
		record = record_at(RECORD_CONNECTED, 0);
		record.remote.in6 =
			(struct sockaddr_in6){ AF_INET6, .sin6_addr.s6_addr = { 0x20, 0x01 } };
		tracker_record(&tracker, &record);
		break;
	default:
		*last_reading(0, ROLE_ACTIVITY) = VALUE_UNKNOWN;
	}
	EXPECT_UNPROVEN(reasons[_i]);
	free_evidence();
}
END_TEST

START_TEST(hidden_qps_and_lost_records_leave_the_proof_to_the_counters)
{
	struct record hidden;

	begin_evidence("mlx5_core", 2);
	add_connection(RECORDED, OWN, 0, 1, 5000);
	hidden = record_at(RECORD_HIDDEN, 0);
	if (_i == 0)
		tracker_record(&tracker, &hidden);
	ledger.sources.records_lost = _i == 1;
	entry_at(0)->pds_made += _i == 2 ? 1 : _i == 3 ? -1 : 0;

	EXPECT("crossed");
	ck_assert(!judge_evidence().complete);
	*last_reading(0, ROLE_INSIDE) = 1;
	EXPECT_UNPROVEN("vport_loopback_bytes rose by 1");
	*last_reading(0, ROLE_INSIDE) = VALUE_UNKNOWN;
	EXPECT_UNPROVEN("no counter of that port shows loops");
	free_evidence();
}
END_TEST

/* A poll can fall after one QP of a loop has connected, and before the other has. */
START_TEST(a_connection_with_one_polled_end_is_unproven_and_says_so)
{
	struct resources resources = { 0 };

	begin_evidence(_i ? "mlx5_core" : "rxe", 2);
	add_connection(RECORDED, OWN, 1, 0, 5000);
	*cli_append(resources.qps) = (struct qp){ port_at(0), QP_ROLE_CONNECTED, 30, 31, 1, OWN };
	poll_once(&resources);
	EXPECT_UNPROVEN("was not seen");
	free(resources.qps.items);
	free_evidence();
}
END_TEST

START_TEST(an_unseen_brief_connection_is_not_idle)
{
	begin_evidence(drivers[_i].name, 2);
	entry_at(0)->pds_made = entry_at(1)->pds_made = 1;
	count_packets(1, 0, 1, true);
	count_packets(0, 1, 1, true);
	EXPECT_UNPROVEN("too brief to see");
	free_evidence();
}
END_TEST

START_TEST(offloaded_iwarp_needs_a_count_of_its_payload)
{
	begin_evidence("cxgb4", 2);
	add_connection(RECORDED, OWN, 0, 1, 5000);
	EXPECT_UNPROVEN("whether they carried payload could not be read");
	ledger.sources.engine = true;
	entry_at(0)->engine_bytes = entry_at(1)->engine_bytes = 4000000;
	EXPECT("crossed");
	entry_at(0)->engine_bytes = entry_at(1)->engine_bytes = 6000000;
	EXPECT_UNPROVEN("moved at least 6000000 bytes");
	free_evidence();
}
END_TEST

START_TEST(ipoib_and_management_packets_are_no_other_traffic)
{
	struct resources resources = { 0 };

	begin_evidence("infiniband", 2);
	for (int port = 0; port < 2; port++)
		*cli_append(resources.qps) =
			(struct qp){ port_at(port), QP_ROLE_CONNECTED, 7, 7, 1, KERNEL_PID, !_i };
	poll_once(&resources);
	add_connection(RECORDED, OWN, 0, 1, 1);
	count_packets(0, 1, 300, false);
	count_packets(1, 0, 300, false);
	*last_reading(0, ROLE_INSIDE) = VALUE_UNKNOWN;
	if (_i)
		EXPECT_UNPROVEN("The kernel had a connection");
	else
		EXPECT("crossed");
	free(resources.qps.items);
	free_evidence();
}
END_TEST

/* A subnet manager's queries loop inside its own port. */
START_TEST(on_infiniband_a_loop_shows_beyond_the_managers_queries)
{
	bool has_loop_counter = _i % 2, is_large = _i / 2;

	begin_evidence("infiniband", 2);
	add_connection(RECORDED, OWN, 0, 1, 100);
	for (enum counter_role role = ROLE_WIRE_SENT; role <= ROLE_WIRE_RECEIVED; role++)
		*last_reading(0, role) += (is_large ? 100 : 2) * PACKET_BYTES / 4;
	*last_reading(0, ROLE_INSIDE) =
		has_loop_counter ? (is_large ? 100 : 2) * PACKET_BYTES : VALUE_UNKNOWN;
	if (is_large)
		EXPECT_UNPROVEN("show a loop that was not recorded");
	else
		EXPECT("crossed");
	free_evidence();
}
END_TEST

/* The virtual functions of one port share its LID, and each has port counters of its own. */
START_TEST(two_ports_with_one_lid_are_one_port)
{
	begin_evidence("infiniband", 2);
	tracker.view.lids = (const int[]){ 7, 7 };
	for (int port = 0; port < 2; port++) {
		struct record record = record_at(RECORD_CONNECTED, port);

		record.remote_lid = 7;
		record.qp_number = 20 + (uint32_t)port;
		record.remote_qp_number = 21 - (uint32_t)port;
		tracker_record(&tracker, &record);
	}
	count_packets(0, 1, 100, true);
	EXPECT("looped");
	free_evidence();
}
END_TEST

START_TEST(pause_frames_are_not_other_traffic)
{
	begin_evidence("mlx5_core", 2);
	add_connection(RECORDED, OWN, 0, 1, 100);
	count_packets(1, 0, 64, false);
	EXPECT("crossed");
	/* Without a counter of loops, other traffic could hide one. */
	*last_reading(1, ROLE_INSIDE) = VALUE_UNKNOWN;
	EXPECT_UNPROVEN("Other traffic");
	*last_reading(1, ROLE_WIRE_PAUSES) = 1000;
	EXPECT("crossed");
	free_evidence();
}
END_TEST

START_TEST(a_function_is_never_physical_and_two_of_one_port_are_never_a_loop)
{
	begin_evidence("mlx5_core", 2);
	add_connection(RECORDED, OWN, 0, 1, 100);
	entry_at(0)->calibrated = entry_at(1)->calibrated = true;
	text_set(port_at(0)->physical_function, "0000:01:00.0");
	EXPECT("crossed");
	ck_assert(judge_evidence().calibrated && !judge_evidence().physical);
	text_set(port_at(1)->physical_function, "0000:01:00.0");
	EXPECT("looped");
	free_evidence();
}
END_TEST

START_TEST(a_verdict_is_of_its_interval_and_zero_is_unproven)
{
	begin_evidence("rxe", 2);
	add_connection(RECORDED, OWN, 0, 1, 100);
	tracker.now_ms = 2000;
	add_connection(RECORDED, OWN, 0, 0, 0);
	*last_reading(0, ROLE_ACTIVITY) -= 2;
	*last_reading(0, ROLE_TAKEN_IN) -= 2;
	EXPECT("crossed");
	question.interval.to_ms = 2000;
	EXPECT("partial");
	ck_assert_str_eq(verdict_name((struct verdict){ 0 }.kind), "unproven");
	free_evidence();
}
END_TEST

START_TEST(counters_have_units_and_can_be_reset_or_saturated)
{
	const struct port port = { .transport = TRANSPORT_INFINIBAND, .driver = "mlx5_core" };
	const struct counter *words = driver_counter(driver_of(&port), ROLE_WIRE_SENT);
	struct count before = { true, 100 };

	ck_assert(!driver_of(&port)->physical);
	ck_assert_uint_eq(counter_rise(words, before, (struct count){ true, 150 }).value, 200);
	ck_assert(!counter_rise(words, before, (struct count){ true, UINT32_MAX }).known);
	ck_assert(!counter_rise(words, before, (struct count){ true, 2 }).known);
	ck_assert(!counter_rise(words, before, (struct count){ false, 150 }).known);
}
END_TEST

/* Any two drivers of RoCE can share a cable. */
static void begin_random_drivers(void)
{
	const char *names[3];

	for (size_t n = 0; n < ARRAY_SIZE(names); n++) {
		names[n] = drivers[random_below(ARRAY_SIZE(drivers))].name;
		if (n && (!strcmp(names[0], "siw") || !strcmp(names[0], "infiniband") ||
			  !strcmp(names[n], "siw") || !strcmp(names[n], "infiniband")))
			names[n] = names[0];
	}
	begin_mixed_evidence(names, ARRAY_SIZE(names));
}

/* Returns whether a verdict of crossed would be true. */
static bool add_random_traffic(bool *is_honest, bool *has_recorded_loop)
{
	bool has_payload = false, has_loop = false;

	for (unsigned int steps = 1 + random_below(4); steps; steps--) {
		int from = (int)random_below(2), to = one_in(5) ? from : !from,
		    pid = one_in(10) ? FOREIGN : OWN;
		enum way way =
			pid == OWN && !one_in(4) ? RECORDED : (enum way)(POLLED + random_below(2));
		uint32_t packets = one_in(4) ? 0 : 1 + random_below(one_in(2) ? 3 : 9000);

		if (one_in(10)) {
			count_packets(from, to, packets, false);
			*is_honest &= ledger_counter(&ledger, port_at(from), ROLE_ARRIVALS) ||
				      driver_of(port_at(0))->uses_host_tcp;
			continue;
		}
		if (one_in(12) && port_at(0)->transport != TRANSPORT_IWARP) {
			uint32_t bytes =
				one_in(2) ? 1 + random_below(64) : 1025 + random_below(9000);
			bool only_reads = one_in(2);

			add_own_qp(from, only_reads, 1 + random_below(3), bytes);
			has_loop |= bytes > 64 || !only_reads;
			*is_honest = false;
			continue;
		}
		if (way != RECORDED && one_in(2)) {
			/* Too brief for polling. */
			entry_at(from)->pds_made++;
			entry_at(to)->pds_made++;
			count_packets(from, to, packets + 1, true);
			count_packets(to, from, 1, true);
		} else {
			add_connection(way, pid, from, to, packets);
		}
		has_payload |= pid == OWN && from != to && packets;
		has_loop |= pid == OWN && from == to;
		*has_recorded_loop |= way == RECORDED && from == to;
		*is_honest &= way == RECORDED && (!packets || packets >= least_packets());
	}
	return has_payload && !has_loop;
}

START_TEST(no_random_run_is_falsely_crossed_and_each_honest_one_is_crossed)
{
	int crossings = 0, sampled_crossings = 0;

	for (int seed = 0; seed < 5 * SEEDS; seed++) {
		bool is_honest = true, has_recorded_loop = false, may_cross;
		struct verdict verdict;

		random_seed(seed);
		begin_random_drivers();
		may_cross = add_random_traffic(&is_honest, &has_recorded_loop);
		verdict = judge_evidence();
		if ((verdict.kind == VERDICT_CROSSED ? !may_cross : may_cross && is_honest) ||
		    (has_recorded_loop && verdict.kind != VERDICT_LOOPED &&
		     verdict.kind != VERDICT_PARTIAL))
			ck_abort_msg("seed %d, %s and %s: %s", seed, port_at(0)->name,
				     port_at(1)->name, verdict.reason.text);
		crossings += verdict.kind == VERDICT_CROSSED;
		sampled_crossings += verdict.kind == VERDICT_CROSSED && !verdict.complete;
		free_evidence();
	}
	ck_assert_int_gt(crossings, SEEDS);
	ck_assert_int_gt(sampled_crossings, SEEDS / 10);
}
END_TEST

UNIT_GROUP(judge)
{
	tcase_add_loop_test(tests, on_infiniband_a_loop_shows_beyond_the_managers_queries, 0, 4);
	tcase_add_test(tests, two_ports_with_one_lid_are_one_port);
	tcase_add_loop_test(tests, one_recorded_packet_is_a_crossing_and_set_up_alone_is_not, 0,
			    ARRAY_SIZE(drivers));
	tcase_add_loop_test(tests, one_looped_connection_of_any_size_is_named, 0,
			    ARRAY_SIZE(drivers));
	tcase_add_loop_test(tests, polling_proves_a_crossing_only_where_a_counter_rules_loops_out,
			    0, ARRAY_SIZE(drivers));
	tcase_add_loop_test(tests, missing_or_surplus_evidence_is_unproven, 0, 11);
	tcase_add_loop_test(tests, hidden_qps_and_lost_records_leave_the_proof_to_the_counters, 0,
			    4);
	tcase_add_loop_test(tests, a_connection_with_one_polled_end_is_unproven_and_says_so, 0, 2);
	tcase_add_loop_test(tests, an_unseen_brief_connection_is_not_idle, 0, ARRAY_SIZE(drivers));
	tcase_add_test(tests, offloaded_iwarp_needs_a_count_of_its_payload);
	tcase_add_loop_test(tests, ipoib_and_management_packets_are_no_other_traffic, 0, 2);
	tcase_add_test(tests, pause_frames_are_not_other_traffic);
	tcase_add_test(tests, a_function_is_never_physical_and_two_of_one_port_are_never_a_loop);
	tcase_add_test(tests, a_verdict_is_of_its_interval_and_zero_is_unproven);
	tcase_add_test(tests, counters_have_units_and_can_be_reset_or_saturated);
	tcase_add_test(tests, no_random_run_is_falsely_crossed_and_each_honest_one_is_crossed);
}
