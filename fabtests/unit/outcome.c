/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* PASS or FAIL for each of two loops, from evidence that is made of data. */
#include "evidence.h"
#include "base/cli.h"
#include "qualify/bounds.h"
#include "report/page.h"
#include "report/report.h"

#define PACKETS 1000
#define MESSAGE_BYTES 65536

static struct suite suite;
static struct suite_round *evidence;
static json_t *report;

static struct suite_loop *loop_at(int n)
{
	return &suite.loops.items[n];
}

/* Each loop has 100 Gb/s ports, and has moved 90 Gb/s each way. */
static void begin(const char *driver)
{
	begin_evidence(driver, 4);
	ledger.sources.engine = true;
	suite = (struct suite){ &snap,
				{ .sizes = { { MESSAGE_BYTES }, 1 }, .verify = VERIFY_SAMPLE },
				.is_finished = true };
	suite.options.direction[BOTH_WAYS] = suite.options.operation[OP_WRITE] = true;
	*cli_append(suite.rounds) = evidence = cli_need(malloc(sizeof(*evidence)));
	*evidence =
		(struct suite_round){ .error_interval = question.interval, .is_finished = true };
	for (int n = 0; n < 4; n++)
		*cli_append(suite.ports) = (struct suite_port){ .port = port_at(n),
								.is_named = true,
								.group = 1 + (size_t)n / 2,
								.reaches_its_group = true,
								.may_end_a_cable = true };
	for (int n = 0; n < 4; n += 2) {
		struct suite_loop *loop = cli_append(suite.loops);

		loop->suite = &suite;
		loop->round = evidence;
		loop->name = text_format("loop%d", n / 2);
		for (int side = 0; side < 2; side++) {
			port_at(n + side)->speed_mbps = 100000;
			loop->member[side] = (size_t)n + (size_t)side;
			loop->path.port[side] = port_at(n + side);
			loop->path.addr[side] =
				&snap.addrs.items[snap.addrs.count - 4 + (size_t)n + (size_t)side];
			loop->cards[side] = (struct card_info){ .transport = TRANSPORT_ROCE,
								.link_bps = 100e9,
								.mtu = 1500,
								.rdma_mtu = 1024 };
		}
		add_connection(RECORDED, OWN, n, n + 1, PACKETS);
		loop->delivery = (struct delivery){ DELIVERY_PACKETS, { PACKETS }, { PACKETS } };
		loop_add_cases(loop);
		loop->cases.items->has_run = true;
		loop->cases.items->messages = 1000;
		loop->cases.items->seconds = 8.0 * MESSAGE_BYTES * 1000 / 180e9;
		loop->cases.items->checks.checked_bytes = MESSAGE_BYTES;
	}
}

static void raise_counter(int port, const char *name, int64_t rise)
{
	list_foreach(series, entry_at(port)->series) {
		if (!strcmp(series->counter.name, name)) {
			series->readings.items[1].value += rise;
			return;
		}
	}
	ck_abort_msg("no counter %s", name);
}

static const json_t *item(const char *list, size_t index)
{
	return json_array_get(json_object_get(report, list), index);
}

static bool form_says(void (*write)(const json_t *report, FILE *out), const char *word)
{
	static char text[1 << 16];
	FILE *out = fmemopen(text, sizeof(text), "w");

	write(report, out);
	fclose(out);
	return strstr(text, word);
}

static const char *checked_by(void)
{
	return member_text(json_object_get(report, "bit_error_rate_basis"), "checked_by");
}

/* The first loop is sound in every test. Returns the reasons of the second. */
static struct text expect(enum suite_outcome outcome)
{
	struct text reasons = { "" };

	judge_evidence();
	evidence->collector.ledger = ledger;
	suite_judge(&suite);
	report = suite_json(&suite);
	member_foreach(reason, item("loops", 1), "reasons")
		text_join(&reasons, " ", json_string_value(reason));
	ck_assert_msg(suite.outcome == outcome, "outcome %d: %s", suite.outcome, reasons.text);
	ck_assert(form_says(suite_print, "FAIL") == (outcome == SUITE_FAILED));
	ck_assert(form_says(suite_print, "CROSSING") && form_says(page_write_test, "CROSSING") &&
		  form_says(suite_write_junit, "crossing: pass"));
	ck_assert(form_says(page_write_test, "FAIL") == (outcome == SUITE_FAILED));
	ck_assert(form_says(suite_write_junit, "<failure") == (outcome == SUITE_FAILED));
	ck_assert(outcome == SUITE_FAILED ||
		  form_says(suite_write_junit, "<error") == (outcome == SUITE_UNDECIDED));
	ck_assert(form_says(suite_print, "\nCANNOT TELL\n") == (outcome == SUITE_UNDECIDED));
	ck_assert(member_is_true(item("loops", 0), "passed"));
	ck_assert(member_is_true(item("results", 0), "passed"));
	ck_assert_int_eq(suite_worse(member_outcome(item("loops", 1)),
				     suite_worse(member_outcome(item("ports", 2)),
						 member_outcome(item("ports", 3)))),
			 outcome);
	ck_assert(json_equal(
		json_object_get(report, "a"),
		json_object_get(item("loops", outcome != SUITE_PASSED &&
						      member_outcome(item("loops", 1)) == outcome),
				"a")));
	return reasons;
}

static void end(void)
{
	json_decref(report);
	report = NULL;
	evidence->collector.ledger = (struct ledger){ 0 };
	suite_free(&suite);
	free_evidence();
}

static void assert_says(struct text reasons, const char *words)
{
	ck_assert_msg(strstr(reasons.text, words), "%s", reasons.text);
}

START_TEST(late_packets_pass_and_are_shown)
{
	begin("rxe");
	raise_counter(3, "out_of_seq_request", 7);
	expect(SUITE_PASSED);
	ck_assert_double_eq(member_number(item("loops", 1), "retries"), 7);
	ck_assert(member_is_true(item("errors", 0), "benign"));
	ck_assert_str_eq(checked_by(), "payload comparison");
	ck_assert_double_eq_tol(member_number(item("loops", 1), "bit_error_rate_bound"),
				2.996 / (8 * MESSAGE_BYTES), 1e-9);
	end();
}
END_TEST

START_TEST(one_lost_packet_fails_its_own_loop)
{
	struct text reasons;

	begin("rxe");
	raise_counter(3, "out_of_seq_request", 7);
	loop_at(1)->delivery.lost[0] = 1;
	suite.options.max_errors = (uint64_t)_i;
	reasons = expect(_i ? SUITE_PASSED : SUITE_FAILED);
	if (!_i) {
		assert_says(reasons, "Packets lost: 1 ");
		assert_says(reasons, "rxe3 out_of_seq_request");
	}
	ck_assert(member_is_true(item("results", 1), "passed") == _i);
	ck_assert(!member_is_true(item("errors", 0), "benign"));
	ck_assert_str_eq(checked_by(), "packet counts");
	ck_assert_double_gt(member_number(item("loops", 1), "bit_error_rate_bound"),
			    member_number(item("loops", 0), "bit_error_rate_bound"));
	end();
}
END_TEST

START_TEST(each_counter_fails_under_its_own_name)
{
	static const struct {
		const char *counter, *reason;
		bool is_of_bits;
	} cases[] = {
		{ "rx_crc_errors_phy", "Cable errors: 2 (mlx5_core2 rx_crc_errors_phy).", true },
		{ COUNTER_FEC_UNCORRECTED, "Cable errors: 2 ", true },
		{ COUNTER_FLAPS, "Cable errors: 2 ", true },
		{ "rx_discards_phy", "Drops by congestion: 2 " },
		{ "outbound_pci_buffer_overflow", "Drops in the host: 2 " },
		{ "packet_seq_err", "Retries, with no count to tell late from lost: 2 ", true },
		{ "rx_icrc_encapsulated", "Cable errors: 2 ", true },
		{ "local_ack_timeout_err", "ACKs that timed out: 2 ", true },
		{ COUNTER_FEC_CORRECTED },
		{ "rx_pause_ctrl_phy" },
	};
	struct text reasons;

	begin("mlx5_core");
	loop_at(1)->delivery = (struct delivery){ 0 };
	raise_counter(2, cases[_i].counter, 2);
	reasons = expect(cases[_i].reason ? SUITE_FAILED : SUITE_PASSED);
	ck_assert_uint_eq(json_array_size(json_object_get(item("loops", 1), "reasons")),
			  !!cases[_i].reason);
	assert_says(reasons, cases[_i].reason ? cases[_i].reason : "");
	ck_assert_uint_eq(error_rate_errors(&loop_at(1)->judged.error_rate),
			  cases[_i].is_of_bits ? 2 : 0);
	ck_assert_str_eq(checked_by(),
			 cases[_i].is_of_bits ? "error counters" : "payload comparison");
	end();
}
END_TEST

/* The counters that one event raises. A damaged packet arrives at port 3, and port 2 resends it. */
static const struct {
	const char *driver, *on_both[3], *on_receiver[6], *on_sender[3];
} events[] = {
	{ "rxe", { COUNTER_FLAPS, "link_downed" } },
	{ "siw", { COUNTER_FLAPS } },
	{ "mlx5_core", { COUNTER_FLAPS, "link_down_events_phy" } },
	{ "infiniband", { "link_error_recovery", "link_downed" } },
	{ "mlx5_core",
	  { 0 },
	  { "rx_crc_errors_phy", "rx_symbol_err_phy", "rx_pcs_symbol_err_phy",
	    COUNTER_FEC_UNCORRECTED, "out_of_sequence" },
	  { "packet_seq_err", "roce_adp_retrans" } },
	{ "mlx5_core", { 0 }, { "out_of_sequence" }, { "packet_seq_err" } },
	{ "mlx4_core", { 0 }, { "rx_errors", "rx_crc_errors", "rq_num_oos" }, { "sq_num_oos" } },
	{ "ice", { 0 }, { "rx_errors", "rx_crc_errors" }, { "RetransSegs" } },
	{ "i40e", { 0 }, { "rx_errors", "rx_crc_errors" } },
	{ "bnxt_en", { 0 }, { "rx_crc_errors", "rx_pcs_symbol_err" } },
	{ "cxgb4", { 0 }, { "rx_errors", "rx_crc_errors" } },
	{ "cxgb4", { 0 }, { "rx_bg2_frames_dropped" } },
	{ "infiniband", { 0 }, { "symbol_error", "port_rcv_errors" } },
};

static void raise_counters(int port, const char *const *names)
{
	for (; *names; names++)
		raise_counter(port, *names, 1);
}

static struct faults faults_of(int loop)
{
	judge_evidence();
	return faults_count(&ledger, loop_at(loop)->path.port, question.interval,
			    &loop_at(loop)->delivery);
}

START_TEST(one_event_counts_once)
{
	struct faults faults;

	begin(events[_i].driver);
	loop_at(1)->delivery = (struct delivery){ 0 };
	raise_counters(2, events[_i].on_both);
	raise_counters(3, events[_i].on_both);
	raise_counters(2, events[_i].on_sender);
	raise_counters(3, events[_i].on_receiver);
	faults = faults_of(1);
	ck_assert_uint_eq(faults_total(&faults), 1);
	end();
}
END_TEST

START_TEST(a_flap_and_the_damage_at_each_port_add_up)
{
	begin("ice");
	raise_counter(2, "rx_errors", 2);
	raise_counter(3, "rx_crc_errors", 3);
	raise_counter(3, COUNTER_FLAPS, 1);
	ck_assert_uint_eq(faults_of(1).count[FAULT_CABLE], 6);
	end();
}
END_TEST

START_TEST(beside_other_traffic_only_the_cables_own_faults_fail)
{
	begin("rxe");
	loop_at(1)->delivery.is_shared = true;
	loop_at(1)->delivery.lost[0] = loop_at(1)->delivery.duplicated[1] = 20;
	raise_counter(2, "rx_errors", _i == 1);
	loop_at(1)->cases.items->checks.wrong_bytes = _i == 2;
	text_set(loop_at(1)->cases.items->breakdown.text, _i == 3 ? "a stall" : "");
	assert_says(expect(_i ? SUITE_FAILED : SUITE_UNDECIDED),
		    (const char *[]){ "decide nothing", "Cable errors: 1 ", "were wrong",
				      "a stall" }[_i]);
	ck_assert(!form_says(suite_print, "Packets duplicated"));
	ck_assert(!member_is_number(report, "bit_error_rate_bound"));
	end();
}
END_TEST

START_TEST(packets_that_never_left_are_the_hosts_unless_the_link_fell)
{
	begin("rxe");
	loop_at(1)->delivery.never_left[1] = 9;
	raise_counter(3, COUNTER_FLAPS, _i);
	expect(SUITE_FAILED);
	ck_assert_uint_eq(loop_at(1)->judged.faults.count[_i ? FAULT_LOST : FAULT_HOST_DROP], 9);
	end();
}
END_TEST

START_TEST(the_hosts_tcp_counters_fail_only_the_loop_that_resent)
{
	begin("siw");
	for (int port = 0; port < 4; port++)
		raise_counter(port, "InCsumErrors", 1);
	loop_at(1)->delivery.has_resent = true;
	for (int n = 0; n < 2; n++) {
		struct faults faults = faults_of(n);

		ck_assert_uint_eq(faults_total(&faults), (uint64_t)n);
	}
	end();
}
END_TEST

START_TEST(what_was_not_shown_never_passes)
{
	static const char *const words[] = { "port-down",  "Not every case", "pulled",
					     "were wrong", "calibration",    "unproven",
					     "were reset" };
	static const enum suite_outcome outcomes[] = { SUITE_FAILED,   SUITE_UNDECIDED,
						       SUITE_FAILED,   SUITE_FAILED,
						       SUITE_FAILED,   SUITE_UNDECIDED,
						       SUITE_UNDECIDED };
	struct text reasons;
	struct suite_case *test;

	begin("rxe");
	test = loop_at(1)->cases.items;
	text_set(loop_at(1)->refusal.text, _i == 0 ? "port-down" : "");
	test->messages *= _i != 1;
	text_set(test->breakdown.text, _i == 2 ? "the cable may be pulled" : "");
	test->checks.wrong_bytes = _i == 3;
	loop_at(1)->control.wrong_bytes = _i == 4;
	entry_at(2)->has_foreign_connection = _i == 5;
	raise_counter(2, "rx_errors", _i == 6 ? VALUE_UNKNOWN : 0);
	reasons = expect(outcomes[_i]);
	assert_says(reasons, words[_i]);
	end();
}
END_TEST

static void take_evidence_away(enum check_id id)
{
	switch (id) {
	case CHECK_LINK:
		list_foreach(series, entry_at(2)->series)
			if (series->counter.counts_flaps)
				series->readings.items[0].value = VALUE_UNKNOWN;
		break;
	case CHECK_SPEED:
		suite.ports.items[2].has_no_link = true;
		suite.ports.items[2].is_named = false;
		suite.options.is_waived[CHECK_LINK] = true;
		break;
	case CHECK_TESTED:
		suite.ports.items[2].left_out = text_format("It was busy.");
		suite.ports.items[2].is_named = false;
		break;
	case CHECK_CROSSING:
		raise_counter(2, "tx_bytes_phy", INT32_MIN);
		break;
	case CHECK_DELIVERY:
		loop_at(1)->delivery = (struct delivery){ 0 };
		list_foreach(series, entry_at(3)->series)
			if (series->counter.error_class == CLASS_RETRY)
				series->readings.items[0].value = VALUE_UNKNOWN;
		break;
	case CHECK_PAYLOAD:
		loop_at(1)->cases.items->checks.checked_bytes = 0;
		break;
	case CHECK_ERRORS:
		raise_counter(2, "rx_discards_phy", VALUE_UNKNOWN);
		break;
	default:
		suite.options.max_latency = 1;
		loop_at(0)->cases.items->shows_latency = false;
	}
}

static void break_check(enum check_id id)
{
	switch (id) {
	case CHECK_LINK:
		raise_counter(2, COUNTER_FLAPS, 1);
		suite.options.is_waived[CHECK_ERRORS] = true;
		break;
	case CHECK_SPEED:
		list_foreach(port, suite.ports)
			port->group = 1;
		loop_at(1)->cards[0].link_bps = 99e9;
		break;
	case CHECK_TESTED:
		suite.ports.items[2].left_out = text_format("It cannot be used.");
		break;
	case CHECK_CROSSING:
		loop_at(1)->cases.items->seconds /= 2;
		break;
	case CHECK_DELIVERY:
		loop_at(1)->delivery.lost[0] = 1;
		break;
	case CHECK_PAYLOAD:
		loop_at(1)->cases.items->checks.wrong_bytes = 1;
		break;
	case CHECK_ERRORS:
		/* With every packet accounted for. */
		raise_counter(2, "local_ack_timeout_err", 20);
		break;
	default:
		suite.options.min_bandwidth = 80e9;
		loop_at(1)->cases.items->seconds *= 2;
	}
}

/* No other check of the second loop and its first port objects. */
static void assert_only(enum check_id id, const char *result)
{
	bool is_listed = false;

	for (int of_port = 0; of_port < 2; of_port++) {
		member_foreach(check, of_port ? item("ports", 2) : item("loops", 1), "checks") {
			bool is_it = !strcmp(member_text(check, "id"), check_ids[id]);

			is_listed |= is_it;
			ck_assert_msg(is_it ? !strcmp(member_text(check, "result"), result)
					    : !!strstr("pass waived", member_text(check, "result")),
				      "%s: %s", member_text(check, "id"),
				      member_text(check, "reason"));
			ck_assert(!is_it || *member_text(check, "reason"));
		}
	}
	ck_assert(is_listed);
}

START_TEST(a_check_without_its_evidence_cannot_tell)
{
	begin("mlx5_core");
	take_evidence_away(_i);
	expect(SUITE_UNDECIDED);
	assert_only(_i, "unknown");
	end();
}
END_TEST

START_TEST(a_broken_check_fails)
{
	begin("mlx5_core");
	break_check(_i);
	expect(SUITE_FAILED);
	assert_only(_i, "fail");
	end();
}
END_TEST

START_TEST(a_waived_check_decides_nothing_and_is_shown)
{
	begin("mlx5_core");
	break_check(_i);
	if (suite_waive_checks(&suite.options, check_ids[_i])) {
		expect(SUITE_PASSED);
		assert_only(_i, "waived");
		ck_assert(form_says(suite_print, "waived") &&
			  form_says(page_write_test, "waived") &&
			  form_says(suite_write_junit, "waived"));
	} else {
		ck_assert(_i == CHECK_CROSSING || _i == CHECK_PAYLOAD);
	}
	end();
}
END_TEST

START_TEST(irdmas_retransmissions_say_nothing_of_roce)
{
	begin("ice");
	loop_at(1)->delivery = (struct delivery){ 0 };
	assert_says(expect(SUITE_UNDECIDED), "a loss would not show");
	end();
}
END_TEST

START_TEST(a_suite_without_loops_fails)
{
	suite = (struct suite){ &snap };
	suite_judge(&suite);
	ck_assert_int_eq(suite.outcome, SUITE_FAILED);
	suite_free(&suite);
}
END_TEST

/* With IPv6 and an MTU of 1500 the ceiling is 90.9% of the link. */
START_TEST(rate_bounds_know_the_ceiling)
{
	struct suite_loop *loop;

	begin("mlx5_core");
	loop = loop_at(1);
	loop->cases.items->seconds *= 90 / 89.0;
	suite.options.min_efficiency = 98.5;
	assert_says(expect(SUITE_FAILED), "97.9% of the ceiling of 90.9 Gb/s");

	suite.options = (struct suite_options){ .sizes = suite.options.sizes,
						.min_bandwidth = 88,
						.bandwidth_is_percentage = true };
	ck_assert_str_eq(bounds_judge(&suite.options, loop, loop->cases.items).text, "");
	ck_assert_str_eq(bounds_beyond_reach(&suite.options, loop).text, "");
	suite.options.min_bandwidth = 95;
	assert_says(bounds_judge(&suite.options, loop, loop->cases.items),
		    "which is above the ceiling");
	assert_says(bounds_beyond_reach(&suite.options, loop),
		    "95 Gb/s is above the ceiling of 90.9 Gb/s");
	end();
}
END_TEST

/* The first is what one damaged packet raised on a ConnectX-2; the others are drivers' names. */
static const struct {
	const char *driver, *counters[3];
	enum fault fault;
} readings[] = {
	{ "infiniband",
	  { "port_rcv_remote_physical_errors", "rq_num_oos", "sq_num_oos" },
	  FAULT_CABLE },
	{ "infiniband", { "local_link_integrity_errors" }, FAULT_CABLE },
	{ "infiniband", { "excessive_buffer_overrun_errors" }, FAULT_CONGESTION },
	{ "infiniband", { "out_of_sequence", "packet_seq_err" }, FAULT_UNEXPLAINED_RETRIES },
	{ "mlx4_core", { "rx_errors", "rq_num_oos", "sq_num_oos" }, FAULT_CABLE },
	{ "bnxt_en", { "to_retransmits" }, FAULT_TIMEOUT },
	{ "bnxt_en", { "local_ack_timeout_err" }, FAULT_TIMEOUT },
	{ "i40e", { "port.rx_dropped" }, FAULT_CONGESTION },
};

START_TEST(one_damaged_packet_fails_a_card_once)
{
	begin(readings[_i].driver);
	loop_at(1)->delivery = (struct delivery){ 0 };
	for (size_t i = 0; i < 3 && readings[_i].counters[i]; i++)
		raise_counter(3, readings[_i].counters[i], 1);
	expect(SUITE_FAILED);
	ck_assert_uint_eq(faults_total(&loop_at(1)->judged.faults), 1);
	ck_assert_uint_eq(loop_at(1)->judged.faults.count[readings[_i].fault], 1);
	end();
}
END_TEST

START_TEST(max_ber_is_reached_out_of_reach_or_not_yet_shown)
{
	static const struct {
		double bits;
		uint64_t lost;
		enum suite_outcome outcome;
	} runs[] = {
		{ 3.0e9, 0, SUITE_PASSED },    { 2.9e9, 0, SUITE_UNDECIDED },
		{ 4.0e9, 1, SUITE_UNDECIDED }, { 5.0e9, 1, SUITE_PASSED },
		{ 5.0e9, 30, SUITE_FAILED },
	};

	begin("rxe");
	suite.options.max_ber = 1e-9;
	suite.options.max_errors = 100;
	loop_at(0)->cases.items->checks.checked_bytes = (uint64_t)1e9;
	loop_at(1)->cases.items->checks.checked_bytes = (uint64_t)(runs[_i].bits / 8);
	loop_at(1)->delivery.lost[0] = runs[_i].lost;
	expect(runs[_i].outcome);
	end();
}
END_TEST

START_TEST(a_much_slower_direction_gets_a_note_and_fails_nothing)
{
	struct suite_case forth;

	begin("mlx5_core");
	forth = *loop_at(1)->cases.items;
	forth.direction = A_TO_B;
	forth.seconds *= 2;
	*cli_append(loop_at(1)->cases) = forth;
	forth.direction = B_TO_A;
	forth.seconds *= _i ? 47.0 / 7 : 1.1;
	*cli_append(loop_at(1)->cases) = forth;
	expect(SUITE_PASSED);
	ck_assert(form_says(suite_print, "note: loop1: b_to_a is much slower than a_to_b") == _i);
	end();
}
END_TEST

UNIT_GROUP(outcome)
{
	tcase_add_loop_test(tests, one_damaged_packet_fails_a_card_once, 0, ARRAY_SIZE(readings));
	tcase_add_loop_test(tests, max_ber_is_reached_out_of_reach_or_not_yet_shown, 0, 5);
	tcase_add_loop_test(tests, a_much_slower_direction_gets_a_note_and_fails_nothing, 0, 2);
	tcase_add_loop_test(tests, one_event_counts_once, 0, ARRAY_SIZE(events));
	tcase_add_test(tests, a_flap_and_the_damage_at_each_port_add_up);
	tcase_add_loop_test(tests, beside_other_traffic_only_the_cables_own_faults_fail, 0, 4);
	tcase_add_test(tests, late_packets_pass_and_are_shown);
	tcase_add_loop_test(tests, one_lost_packet_fails_its_own_loop, 0, 2);
	tcase_add_loop_test(tests, each_counter_fails_under_its_own_name, 0, 10);
	tcase_add_loop_test(tests, packets_that_never_left_are_the_hosts_unless_the_link_fell, 0,
			    2);
	tcase_add_test(tests, the_hosts_tcp_counters_fail_only_the_loop_that_resent);
	tcase_add_loop_test(tests, what_was_not_shown_never_passes, 0, 7);
	tcase_add_loop_test(tests, a_check_without_its_evidence_cannot_tell, 0, CHECKS);
	tcase_add_loop_test(tests, a_broken_check_fails, 0, CHECKS);
	tcase_add_loop_test(tests, a_waived_check_decides_nothing_and_is_shown, 0, CHECKS);
	tcase_add_test(tests, irdmas_retransmissions_say_nothing_of_roce);
	tcase_add_test(tests, a_suite_without_loops_fails);
	tcase_add_test(tests, rate_bounds_know_the_ceiling);
}
