/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* How connections get into a ledger, and a ledger into a file. */
#include <linux/tcp.h>

#include "evidence.h"
#include "base/cli.h"
#include "evidence/proof.h"
#include "evidence/sources.h"
#include "observe/observe.h"
#include "report/report.h"
#include "store/fields.h"
#include "store/files.h"

static const char *const drivers[] = { "rxe", "siw", "infiniband" };

START_TEST(connections_are_counted_exactly_in_flat_memory_and_looped_ones_listed_first)
{
	struct proof proof;
	json_t *report, *listed;

	begin_evidence(drivers[_i], 2);
	for (int n = 0; n < 10000; n++) {
		add_connection(RECORDED, OWN, 1, n == 9000, 1);
		if (n % 100 == 0)
			poll_once(NULL);
		ck_assert_uint_le(tracker.ends.count, 220);
	}
	EXPECT("partial");
	ck_assert_uint_eq(judge_evidence().connection_count, 10000);
	ck_assert_uint_eq(ledger.connections.count + ledger.folded.count, LISTED_CONNECTIONS + 2);

	proof = proof_judge(&ledger, &question);
	report = proof_json(&proof);
	listed = json_object_get(report, "connections");
	ck_assert_uint_eq(json_array_size(listed), LISTED_CONNECTIONS);
	ck_assert(json_is_false(json_object_get(json_array_get(listed, 0), "crossed")));
	ck_assert_str_eq(json_string_value(json_object_get(json_array_get(listed, 1), "from")),
			 port_at(1)->device);
	json_decref(report);
	proof_free(&proof);
	free_evidence();
}
END_TEST

static void add_qp(struct resources *resources, int port, uint32_t number, uint32_t remote_number)
{
	*cli_append(resources->qps) =
		(struct qp){ port_at(port), QP_ROLE_CONNECTED, number, remote_number, 1, OWN };
}

START_TEST(a_qp_that_both_sources_see_is_one_end_whichever_is_first)
{
	struct resources resources = { 0 };

	begin_evidence("rxe", 2);
	add_qp(&resources, 1, 16, 17);
	add_qp(&resources, 0, 17, 16);
	if (_i)
		poll_once(&resources);
	add_connection(RECORDED, OWN, 1, 0, 5);
	/* A dump can be older than the records of the closing, and the next can skip an entry. */
	poll_once(&resources);
	poll_once(NULL);
	poll_once(&resources);
	EXPECT("crossed");
	ck_assert(judge_evidence().complete);
	ck_assert_uint_eq(judge_evidence().connection_count, 1);
	resources_free(&resources);
	free_evidence();
}
END_TEST

START_TEST(numbers_alone_make_a_loop_only_when_no_other_port_fits)
{
	struct resources resources = { 0 };

	begin_evidence("rxe", 2);
	add_qp(&resources, 0, 17, 18);
	add_qp(&resources, 0, 18, 17);
	poll_once(&resources);
	if (_i) {
		add_qp(&resources, 1, 17, 18);
		add_qp(&resources, 1, 18, 17);
	}
	poll_once(&resources);
	for (int polls = 0; polls < 2; polls++)
		poll_once(NULL);
	ck_assert_uint_eq(tracker.ends.count, 0);
	if (_i)
		EXPECT_UNPROVEN("whether they carried payload");
	else
		EXPECT("looped");
	resources_free(&resources);
	free_evidence();
}
END_TEST

static void record_iwarp_end(enum record_kind kind, int port, const char *local, const char *remote)
{
	struct record record = record_at(kind, port);
	struct ip_addr own = ip_of(local), peer = ip_of(remote);

	ip_to_sockaddr(&own, 1, 0, &record.local);
	ip_to_sockaddr(&peer, 1, 0, &record.remote);
	tracker_record(&tracker, &record);
}

START_TEST(siw_on_two_devices_is_looped_if_its_socket_or_else_its_route_says_lo)
{
	struct tcp_socket socket = { { ip_of(ADDRESS_B), ntohs(1) },
				     { ip_of(ADDRESS_A), ntohs(1) },
				     true,
				     _i == 1 ? 65535 : 1500,
				     .bytes = 24 };

	begin_evidence("siw", 2);
	add_prepared_ipv4();
	record_iwarp_end(RECORD_CONNECTED, 1, ADDRESS_B, ADDRESS_A);
	record_iwarp_end(RECORD_CONNECTED, 0, ADDRESS_A, ADDRESS_B);
	for (int side = 0; _i && side < 2; side++) {
		tracker_socket(&tracker, &socket);
		socket.source.ip = ip_of(ADDRESS_A);
		socket.destination.ip = ip_of(ADDRESS_B);
	}
	EXPECT(_i == 2 ? "idle" : "looped");
	free_evidence();
}
END_TEST

START_TEST(a_twin_socket_or_repeated_fin_hides_no_payload_and_a_repeated_mpa_frame_is_none)
{
	struct tcp_info info = {
		.tcpi_data_segs_out = 2,
		.tcpi_data_segs_in = 2,
		.tcpi_total_retrans = 1,
		.tcpi_bytes_sent = _i ? 48 : 52,
		.tcpi_bytes_retrans = _i ? 24 : 0,
		.tcpi_bytes_received = _i ? 24 : 52,
	};

	begin_evidence("siw", 2);
	for (int port = 0; port < 2; port++) {
		const char *own = port ? "fe80::2" : "fe80::1",
			   *peer = port ? "fe80::1" : "fe80::2";
		struct tcp_socket socket = { { ip_of(own), ntohs(1) },
					     { ip_of(peer), ntohs(1) },
					     true };

		record_iwarp_end(RECORD_CONNECTED, port, own, peer);
		/* The twin that lost the race for the handshake comes first, and the real one stays
		 * open. */
		tracker_socket(&tracker, &socket);
		socket.closed = false;
		read_tcp_info(&info, sizeof(info), &socket);
		ck_assert_uint_eq(socket.new_data_segments, _i ? 1 : 2);
		tracker_socket(&tracker, &socket);
		count_packets(port, !port, 1, true);
	}
	EXPECT(_i ? "idle" : "crossed");
	free_evidence();
}
END_TEST

/* The second connection has the ports of the first, which went through lo. */
START_TEST(connections_between_the_same_tcp_ports_each_get_their_own_socket)
{
	static const char *const address[] = { "fe80::1", "fe80::2" };

	begin_evidence("siw", 2);
	for (int i = 0; i < 4; i++)
		record_iwarp_end(RECORD_CONNECTED, i % 2, address[i % 2], address[!(i % 2)]);
	if (_i)
		tracker_end_poll(&tracker);
	for (int i = 0; i < 4; i++)
		tracker_socket(&tracker,
			       &(struct tcp_socket){ { ip_of(address[i % 2]), ntohs(1) },
						     { ip_of(address[!(i % 2)]), ntohs(1) },
						     .closed = true,
						     .path_mtu = i < 2 ? 65535 : 1500,
						     .bytes = 124,
						     .new_bytes = 124,
						     .bytes_received = 125,
						     .data_segments_received = 2 });
	judge_evidence();
	ck_assert_uint_eq(ledger.connections.count, 2);
	for (int i = 0; i < 2; i++) {
		ck_assert_int_eq(ledger.connections.items[i].payload, PAYLOAD_ARRIVED);
		ck_assert_int_eq(ledger.connections.items[i].through_lo, !i);
	}
	free_evidence();
}
END_TEST

START_TEST(a_refused_iwarp_connection_is_none)
{
	begin_evidence("siw", 2);
	record_iwarp_end(RECORD_CALLING, 0, "fe80::1", "fe80::1");
	record_iwarp_end(RECORD_CONNECTED, 0, "fe80::1", "fe80::2");
	ck_assert_ptr_eq(tracker.calling, port_at(0));
	record_iwarp_end(RECORD_REFUSED, 0, "fe80::1", "fe80::2");
	record_iwarp_end(RECORD_WITHDRAWN, 0, "fe80::1", "fe80::2");
	ck_assert_ptr_null(tracker.calling);
	EXPECT("idle");
	ck_assert_uint_eq(judge_evidence().connection_count, 0);
	free_evidence();
}
END_TEST

START_TEST(an_abandoned_iwarp_request_is_no_connection_unless_it_looped_or_moved_data)
{
	enum { ABANDONED, TO_ITSELF, THROUGH_LO, SENT_DATA, RECEIVED_DATA, STILL_OPEN };
	struct ip_addr own = ip_of("fe80::1"),
		       peer = ip_of(_i == TO_ITSELF ? "fe80::1" : "fe80::2");
	struct tcp_socket socket = { { own, ntohs(1) },
				     { peer, ntohs(2) },
				     _i != STILL_OPEN,
				     _i == THROUGH_LO ? 65535 : 1500,
				     .bytes = 24,
				     .new_bytes = _i == SENT_DATA ? 25 : 24,
				     .data_segments_received = _i == RECEIVED_DATA ? 2 : 1 };
	struct record record;

	begin_evidence("siw", 2);
	record = record_at(RECORD_CONNECTED, 0);
	record.cm_role = CM_ROLE_CONNECTOR;
	ip_to_sockaddr(&own, 1, 0, &record.local);
	ip_to_sockaddr(&peer, 2, 0, &record.remote);
	tracker_record(&tracker, &record);
	tracker_socket(&tracker, &socket);
	ck_assert_uint_eq(judge_evidence().connection_count, _i != ABANDONED);
	free_evidence();
}
END_TEST

static json_t *judge_document(const json_t *document, struct text *error)
{
	struct question read_question;
	struct ledger read_ledger;
	struct snapshot read_snapshot;
	struct proof proof;
	json_t *report;

	if (!ledger_read(document, &read_snapshot, &read_ledger, &read_question, error))
		return NULL;
	proof = proof_judge(&read_ledger, &read_question);
	report = proof_json(&proof);
	proof_free(&proof);
	ledger_free(&read_ledger);
	snapshot_free(&read_snapshot);
	return report;
}

START_TEST(a_saved_ledger_gives_the_same_report)
{
	for (int seed = 0; seed < SEEDS / 10; seed++) {
		json_t *document, *before, *after;
		struct text error;
		struct proof proof;

		random_seed(seed);
		begin_evidence(drivers[random_below(ARRAY_SIZE(drivers))], 3);
		for (unsigned int steps = random_below(3); steps; steps--) {
			int from = (int)random_below(3), to = (int)random_below(3);
			enum way way = (enum way)random_below(3);

			add_connection(way, way && one_in(4) ? FOREIGN : OWN, from, to,
				       random_below(3));
		}
		*last_reading(0, ROLE_ERROR) = one_in(3);
		ledger.sources.records_lost = one_in(8);
		judge_evidence();
		proof = proof_judge(&ledger, &question);
		before = proof_json(&proof);
		document = ledger_write(&ledger, &question);
		after = judge_document(document, &error);
		ck_assert_msg(json_equal(before, after), "seed %d", seed);
		json_decref(before);
		json_decref(after);
		json_decref(document);
		proof_free(&proof);
		free_evidence();
	}
}
END_TEST

START_TEST(the_first_ledger_opens_and_a_damaged_one_is_refused)
{
	struct text error;
	json_t *document =
		fields_load(UNIT_DATA "/released/ledger-1.json", LEDGER_MAX_SIZE, &error);
	json_t *report = judge_document(document, &error);
	json_t *connection = json_array_get(json_object_get(document, "connections"), 0);

	ck_assert_str_eq(json_string_value(json_object_get(report, "verdict")), "partial");
	ck_assert_str_eq(json_string_value(json_object_get(report, "record")), "complete");
	json_object_set_new(connection, "to", json_integer(9));
	ck_assert(!judge_document(document, &error) &&
		  strstr(error.text, "a port that the snapshot lacks"));
	json_object_del(connection, "through_lo");
	ck_assert(!judge_document(document, &error) &&
		  strstr(error.text, "\"through_lo\" must be present"));
	json_decref(report);
	json_decref(document);
}
END_TEST

UNIT_GROUP(ledger)
{
	tcase_add_loop_test(
		tests, connections_are_counted_exactly_in_flat_memory_and_looped_ones_listed_first,
		0, ARRAY_SIZE(drivers));
	tcase_add_loop_test(tests, a_qp_that_both_sources_see_is_one_end_whichever_is_first, 0, 2);
	tcase_add_loop_test(tests, numbers_alone_make_a_loop_only_when_no_other_port_fits, 0, 2);
	tcase_add_loop_test(
		tests, siw_on_two_devices_is_looped_if_its_socket_or_else_its_route_says_lo, 0, 3);
	tcase_add_loop_test(
		tests,
		a_twin_socket_or_repeated_fin_hides_no_payload_and_a_repeated_mpa_frame_is_none, 0,
		2);
	tcase_add_loop_test(tests, connections_between_the_same_tcp_ports_each_get_their_own_socket,
			    0, 2);
	tcase_add_test(tests, a_refused_iwarp_connection_is_none);
	tcase_add_loop_test(
		tests, an_abandoned_iwarp_request_is_no_connection_unless_it_looped_or_moved_data,
		0, 6);
	tcase_add_test(tests, a_saved_ledger_gives_the_same_report);
	tcase_add_test(tests, the_first_ledger_opens_and_a_damaged_one_is_refused);
}
