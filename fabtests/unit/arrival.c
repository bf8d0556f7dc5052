/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The rule of evidence: payload must have arrived, and no loop may show. */
#include "evidence.h"

#define UNICAST "fe80::2"
#define MULTICAST "ff0e::1"

static void record(enum record_kind kind, int port, uint32_t qp, uint32_t sent)
{
	struct record made = record_at(kind, port);

	made.qp_number = qp;
	made.has_counts = true;
	made.sent = sent;
	tracker_record(&tracker, &made);
}

static void make_address_handle(int port, const char *destination)
{
	struct record made = record_at(RECORD_ADDRESS_HANDLE, port);
	struct ip_addr ip = ip_of(destination);

	ip_to_sockaddr(&ip, 0, 0, &made.remote);
	tracker_record(&tracker, &made);
}

static void send_datagrams(int port, const char *destination, uint32_t count)
{
	record(RECORD_DATAGRAM_QP, port, 30, 0);
	make_address_handle(port, destination);
	record(RECORD_CLOSED, port, 30, count);
	count_packets(port, !port, count, true);
}

static void lose(int receiver, int packets)
{
	*last_reading(receiver, ROLE_TAKEN_IN) -= packets;
	for (int port = 0; port < 2; port++)
		*last_reading(port, ROLE_ARRIVALS) -= packets;
}

static void add_chatter(void)
{
	count_packets(0, 1, 500, false);
	count_packets(1, 0, 500, false);
}

START_TEST(datagrams_are_crossed_only_if_some_arrived)
{
	begin_evidence("rxe", 2);
	ledger.sources.counts_cm_requests = true;
	send_datagrams(0, UNICAST, 2);
	add_chatter();
	EXPECT("crossed");
	lose(1, 1);
	EXPECT("crossed");
	ck_assert_uint_eq(judge_evidence().loss[0].count.value, 1);
	/* What arrived may then be rdma_cm's own. */
	ledger.sources.cm_requests = 1;
	EXPECT_UNPROVEN("nothing shows that the payload");
	ledger.sources.cm_requests = 0;
	lose(1, 1);
	EXPECT_UNPROVEN("nothing shows that the payload");
	free_evidence();
}
END_TEST

START_TEST(a_handle_to_the_own_port_is_a_loop_unless_counters_rule_that_out)
{
	begin_evidence("rxe", 2);
	ledger.sources.counts_cm_requests = true;
	make_address_handle(0, "fe80::1");
	send_datagrams(0, UNICAST, 20);
	EXPECT("crossed");
	ck_assert_uint_eq(judge_evidence().connection_count, 1);
	/* One arrives after its QP has gone. */
	--*last_reading(1, ROLE_TAKEN_IN);
	EXPECT("crossed");
	if (_i)
		lose(1, 1);
	else
		count_packets(0, 0, 1, true);
	EXPECT("partial");
	free_evidence();
}
END_TEST

START_TEST(other_datagrams_cannot_stand_in_for_looped_ones)
{
	enum { COUNTED, SOCKETS_UNREAD, THIRD_PORT_UNREAD };

	begin_evidence("rxe", 3);
	ledger.sources.counts_cm_requests = true;
	send_datagrams(0, UNICAST, 20);
	for (int port = 0; port < 2; port++) {
		make_address_handle(port, port ? "fe80::2" : "fe80::1");
		count_packets(port, port, 1, true);
		count_packets(port, !port, 1, false);
	}
	for (int port = 0; port < 3 && _i != COUNTED; port++)
		*last_reading(port, ROLE_OTHER_UDP) = _i == SOCKETS_UNREAD ? -1 : 0;
	if (_i == THIRD_PORT_UNREAD)
		*last_reading(2, ROLE_ACTIVITY) = -1;
	EXPECT("partial");
	free_evidence();
}
END_TEST

START_TEST(a_handle_without_a_qp_shows_that_one_was_not_recorded)
{
	begin_evidence("rxe", 2);
	make_address_handle(0, UNICAST);
	count_packets(0, 1, 1, true);
	EXPECT("unproven");
	ck_assert(!judge_evidence().complete);
	free_evidence();
}
END_TEST

START_TEST(multicast_leads_to_the_ports_that_joined)
{
	enum { ACROSS, OWN_PORT_TOO, NOBODY, BOTH_SEND };

	begin_evidence("rxe", 2);
	record(RECORD_JOINED, 0, 30, 0);
	if (_i == OWN_PORT_TOO)
		record(RECORD_DATAGRAM_QP, 0, 31, 0);
	if (_i != NOBODY)
		record(RECORD_JOINED, 1, 30, 0);
	send_datagrams(0, MULTICAST, 5);
	if (_i == BOTH_SEND)
		send_datagrams(1, MULTICAST, 5);
	add_chatter();
	EXPECT(_i == ACROSS ? "crossed" : _i == OWN_PORT_TOO ? "partial" : "unproven");
	free_evidence();
}
END_TEST

START_TEST(a_loop_that_the_counters_show_overrides_a_complete_record)
{
	begin_evidence(_i ? "rxe" : "mlx5_core", 2);
	add_connection(RECORDED, OWN, 0, 1, 100);
	add_chatter();
	EXPECT("crossed");
	count_packets(0, 0, 1, true);
	ck_assert(judge_evidence().complete);
	EXPECT_UNPROVEN("show a loop that was not recorded");
	free_evidence();
}
END_TEST

START_TEST(qps_that_no_source_saw_must_be_ruled_out)
{
	begin_evidence("rxe", 2);
	add_connection(RECORDED, OWN, 0, 1, 100);
	add_chatter();
	entry_at(0)->qps_unseen = 1;
	ck_assert(!judge_evidence().complete);
	EXPECT("crossed");
	/* Equal loops on the two ports, under chatter, move no counter out of line. */
	entry_at(1)->qps_unseen = 1;
	count_packets(0, 0, 1, true);
	count_packets(1, 1, 1, true);
	EXPECT_UNPROVEN("an unseen loop is not ruled out");
	free_evidence();
}
END_TEST

START_TEST(loss_and_duplicates_cost_a_recorded_run_nothing)
{
	begin_evidence("rxe", 2);
	add_connection(RECORDED, OWN, 0, 1, 1000);
	count_packets(0, 1, 100, true);
	lose(1, _i ? 100 : -100);
	*last_reading(1, ROLE_WIRE_RECEIVED) -= (int64_t)(_i ? 100 : -100) * PACKET_BYTES;
	EXPECT("crossed");
	ck_assert_uint_eq(judge_evidence().loss[0].count.value, _i ? 100 : 0);
	ck_assert(judge_evidence().loss[1].count.known && !judge_evidence().loss[1].count.value);
	free_evidence();
}
END_TEST

UNIT_GROUP(arrival)
{
	tcase_add_test(tests, datagrams_are_crossed_only_if_some_arrived);
	tcase_add_loop_test(tests, a_handle_to_the_own_port_is_a_loop_unless_counters_rule_that_out,
			    0, 2);
	tcase_add_loop_test(tests, other_datagrams_cannot_stand_in_for_looped_ones, 0, 3);
	tcase_add_test(tests, a_handle_without_a_qp_shows_that_one_was_not_recorded);
	tcase_add_loop_test(tests, multicast_leads_to_the_ports_that_joined, 0, 4);
	tcase_add_loop_test(tests, a_loop_that_the_counters_show_overrides_a_complete_record, 0, 2);
	tcase_add_test(tests, qps_that_no_source_saw_must_be_ruled_out);
	tcase_add_loop_test(tests, loss_and_duplicates_cost_a_recorded_run_nothing, 0, 2);
}
