/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "rig/decide/verdict.h"

#include "base/cli.h"
#include "rig/observe/resource.h"
#include "unit.h"

enum { OWN = 100, FOREIGN = 200 };

static struct rig_history history;
static struct rig_resources resources;

static bool is_own(int pid)
{
	return pid == OWN;
}

static void begin(const char *driver, int ports)
{
	add_ports(driver, ports);
	add_prepared_ipv4();
	rig_history_init(&rig, &history);
	history.lo_bytes.known = true;
	for (int n = 0; n < ports; n++)
		for (int slot = 0; slot < RIG_ERRORS; slot++)
			history.ports[n].rise.slot[slot].known =
				rig_driver_of(port_at(n))->counter[slot].source;
}

static void end(void)
{
	rig_history_free(&history);
	rig_resources_free(&resources);
}

static void add_qp(int port, uint32_t number, uint32_t remote_number, int pid)
{
	*cli_append(resources.qps) =
		(struct rig_qp){ port_at(port), RIG_QP_CONNECTED, number, remote_number, pid };
}

static void add_cm_end(int from, const char *source, const char *destination, int pid)
{
	uint32_t number = 1000 + (uint32_t)resources.qps.count;

	add_qp(from, number, number ^ 1, pid);
	*cli_append(resources.cm_ids) =
		(struct rig_cm_id){ port_at(from),	false, true, number, ip_of(source),
				    ip_of(destination), 0,     pid };
}

static void connect_ports(int a, int b, int pid)
{
	struct rig_text ip_a = rig_format("fe80::%d", a + 1), ip_b = rig_format("fe80::%d", b + 1);

	add_cm_end(a, ip_a.text, ip_b.text, pid);
	add_cm_end(b, ip_b.text, ip_a.text, pid);
}

static uint64_t *count(int port, enum rig_counter_slot slot)
{
	return &history.ports[port].rise.slot[slot].value;
}

/* Packets of 1000 bytes. With @from and @to the same they stay inside the device. */
static void move(int from, int to, uint64_t packets, bool is_rdma)
{
	const struct rig_driver *driver = rig_driver_of(port_at(from));

	if (is_rdma && driver->counter[RIG_RDMA_TX].source)
		*count(from, RIG_RDMA_TX) +=
			packets * (driver->counter[RIG_WIRE_TX_PACKETS].source ? 1 : 1000);
	if (from == to)
		return;
	*count(from, RIG_WIRE_TX_PACKETS) += packets;
	*count(from, RIG_WIRE_TX) += 1000 * packets;
	*count(to, RIG_WIRE_RX) += 1000 * packets;
}

static void exchange(uint64_t packets)
{
	move(0, 1, packets, true);
	move(1, 0, packets, true);
}

static struct rig_verdict judge(void)
{
	rig_history_note(&rig, &resources, is_own, &history);
	return rig_judge(&rig, &history, NULL, false);
}

#define EXPECT(word) ck_assert_str_eq(rig_verdict_name(judge().kind), word)

static const struct {
	const char *name;
	bool physical;
} drivers[] = {
	{ "rxe", true },   { "siw", true },	 { "mlx5_core", true }, { "ice", false },
	{ "i40e", false }, { "bnxt_en", false }, { "cxgb4", false },
};

START_TEST(a_crossing_needs_connections_and_counters_that_agree)
{
	begin(drivers[_i].name, 2);
	EXPECT("idle");
	connect_ports(0, 1, OWN);
	EXPECT("unproven");
	exchange(5000);
	EXPECT("crossed");
	ck_assert_int_eq(judge().physical, drivers[_i].physical);
	ck_assert_uint_eq(judge().wire_bytes[0].value, 5000000);

	*count(1, RIG_WIRE_RX) -= 50000;
	EXPECT("unproven");
	*count(1, RIG_WIRE_RX) += 50000;
	history.ports[0].rise.slot[RIG_WIRE_TX].known = false;
	EXPECT("unproven");
	connect_ports(1, 1, OWN);
	EXPECT("partial");
	end();
}
END_TEST

START_TEST(missing_or_surplus_evidence_is_unproven)
{
	begin("rxe", 3);
	connect_ports(0, 1, OWN);
	exchange(5000);
	EXPECT("crossed");

	switch (_i) {
	case 0:
		connect_ports(0, 1, FOREIGN);
		break;
	case 1:
		move(0, 0, 1, true);
		break;
	case 2:
		move(0, 1, 500, false);
		break;
	case 3:
		move(2, 2, 10, true);
		break;
	case 4:
		add_qp(0, 7, 8, OWN);
		break;
	case 5:
		add_cm_end(0, ADDRESS_A, "192.0.2.1", OWN);
		break;
	case 6:
		rig_set(port_at(1)->physical_function, "0000:01:00.0");
		history.ports[1].rise = (struct rig_sample){ 0 };
		break;
	default:
		history.has_gaps = true;
	}
	EXPECT("unproven");
	end();
}
END_TEST

START_TEST(a_loop_is_remembered_after_its_connection_has_gone)
{
	begin("rxe", 2);
	add_qp(0, 17, 18, OWN);
	add_qp(0, 18, 17, OWN);
	EXPECT("looped");
	rig_resources_free(&resources);
	EXPECT("looped");
	ck_assert_uint_eq(history.connections.count, 0);
	end();
}
END_TEST

START_TEST(equal_qp_numbers_need_rdma_counters_to_decide)
{
	begin(_i ? "cxgb4" : "rxe", 2);
	add_qp(0, 17, 17, OWN);
	add_qp(1, 17, 17, OWN);
	exchange(5000);
	EXPECT(_i ? "unproven" : "crossed");
	end();
}
END_TEST

START_TEST(datagrams_need_rdma_counters_to_decide)
{
	begin(_i ? "cxgb4" : "mlx5_core", 2);
	connect_ports(0, 1, OWN);
	exchange(5000);
	*cli_append(resources.qps) = (struct rig_qp){ port_at(0), RIG_QP_DATAGRAM, 9, 0, OWN };
	EXPECT(_i ? "unproven" : "crossed");
	end();
}
END_TEST

START_TEST(watching_is_close_until_both_ends_of_a_connection_are_seen)
{
	begin(drivers[_i].name, 2);
	ck_assert_int_eq(rig_history_pause_ms(&history, 100, 0), 2);
	ck_assert_int_eq(rig_history_pause_ms(&history, 15000, 60000), 120);

	add_cm_end(0, "fe80::1", "fe80::2", OWN);
	for (int look = 0; look < 3; look++)
		judge();
	ck_assert_int_eq(rig_history_pause_ms(&history, 15000, 0), 15);

	add_cm_end(1, "fe80::2", "fe80::1", OWN);
	judge();
	ck_assert_int_eq(rig_history_pause_ms(&history, 15000, 0), 120);
	end();
}
END_TEST

START_TEST(pause_frames_are_not_other_traffic)
{
	begin("mlx5_core", 2);
	connect_ports(0, 1, OWN);
	exchange(100);
	move(1, 0, 64, false);
	EXPECT("unproven");
	*count(1, RIG_WIRE_TX_PAUSES) = 1000;
	EXPECT("crossed");
	end();
}
END_TEST

START_TEST(siw_through_lo_is_never_crossed)
{
	begin("siw", 2);
	connect_ports(0, 1, OWN);
	exchange(5000);
	history.lo_bytes.value = 5000000;
	EXPECT("unproven");
	add_cm_end(1, ADDRESS_B, ADDRESS_A, OWN);
	EXPECT("partial");
	end();
}
END_TEST

START_TEST(counters_have_units_and_can_be_reset_or_saturated)
{
	struct rig_sample before = { { { true, 100 }, { true, 100 }, [RIG_ERRORS] = { true, 5 } } };
	struct rig_sample after = {
		{ { true, 150 }, { true, UINT32_MAX }, [RIG_ERRORS] = { true, 2 } }
	};
	const struct rig_port port = { .transport = RIG_INFINIBAND, .driver = "mlx5_core" };
	struct rig_sample rise = rig_sample_rise(rig_driver_of(&port), &before, &after);

	ck_assert(!rig_driver_of(&port)->physical);
	ck_assert_uint_eq(rise.slot[RIG_WIRE_TX].value, 200);
	ck_assert(!rise.slot[RIG_WIRE_RX].known && !rise.slot[RIG_ERRORS].known &&
		  !rise.slot[RIG_RDMA_TX].known);

	after.slot[RIG_ERRORS].value = UINT16_MAX;
	ck_assert(!rig_sample_rise(rig_driver_of(&port), &after, &after).slot[RIG_ERRORS].known);
}
END_TEST

START_TEST(no_history_with_a_loop_or_without_wire_bytes_is_crossed)
{
	int crossings = 0;

	for (int seed = 0; seed < 5 * SEEDS; seed++) {
		bool has_loop = false;

		random_seed(seed);
		begin(drivers[random_below(ARRAY_SIZE(drivers))].name, 3);
		for (unsigned int steps = 1 + random_below(3); steps; steps--) {
			int a = (int)random_below(3), b = (int)random_below(3);
			int pid = one_in(8) ? FOREIGN : OWN;

			connect_ports(a, b, pid);
			has_loop |= a == b && pid == OWN;
			move(a, one_in(8) ? a : b, one_in(8) ? 0 : random_below(9000), !one_in(8));
			move(b, a, one_in(8) ? 0 : random_below(9000), true);
			if (one_in(2)) {
				judge();
				resources.cm_ids.count = 0;
				rig_foreach(qp, resources.qps)
					qp->role = RIG_QP_OTHER;
			}
		}
		if (judge().kind == RIG_CROSSED) {
			crossings++;
			ck_assert_msg(!has_loop && judge().wire_bytes[0].value &&
					      judge().wire_bytes[1].value,
				      "seed %d", seed);
		}
		end();
	}
	ck_assert_int_gt(crossings, SEEDS / 4);
}
END_TEST

void add_verdict_tests(TCase *tests)
{
	tcase_add_loop_test(tests, a_crossing_needs_connections_and_counters_that_agree, 0,
			    ARRAY_SIZE(drivers));
	tcase_add_loop_test(tests, missing_or_surplus_evidence_is_unproven, 0, 8);
	tcase_add_test(tests, a_loop_is_remembered_after_its_connection_has_gone);
	tcase_add_loop_test(tests, equal_qp_numbers_need_rdma_counters_to_decide, 0, 2);
	tcase_add_loop_test(tests, datagrams_need_rdma_counters_to_decide, 0, 2);
	tcase_add_loop_test(tests, watching_is_close_until_both_ends_of_a_connection_are_seen, 0,
			    2);
	tcase_add_test(tests, pause_frames_are_not_other_traffic);
	tcase_add_test(tests, siw_through_lo_is_never_crossed);
	tcase_add_test(tests, counters_have_units_and_can_be_reset_or_saturated);
	tcase_add_test(tests, no_history_with_a_loop_or_without_wire_bytes_is_crossed);
}
