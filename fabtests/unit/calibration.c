/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The readings here are made up, from the drivers' sources; those of rxe and siw are as in the rig.
 */
#include "proof/calibration.h"

#include "unit.h"
#include "base/cli.h"

#define PAYLOAD 100e6

/* What a counter rises by, for each byte of payload, in each step but the idle one. */
#define SENT(n)                       \
	{                             \
		0, 0, 0, n, (n) / 100 \
	}
#define RECEIVED(n)                   \
	{                             \
		0, 0, 0, (n) / 100, n \
	}
#define ALL_SENT(n)                   \
	{                             \
		0, n, 0, n, (n) / 100 \
	}
#define ALL_RECEIVED(n)               \
	{                             \
		0, n, 0, (n) / 100, n \
	}
#define BYTES 1.08
#define WORDS (1.03 / 4)
#define PACKETS (1.0 / 1024)

struct made_up {
	enum counter_source source;
	const char *name;
	double share[CONTROL_STEPS];
};

static const struct made_up rxe[] = {
	{ SOURCE_ETHTOOL, "tx_queue_0_bytes", SENT(BYTES) },
	{ SOURCE_NETDEV, "tx_bytes", SENT(BYTES) },
	{ SOURCE_NETDEV, "rx_bytes", RECEIVED(BYTES) },
	{ SOURCE_NETDEV, "tx_packets", SENT(PACKETS) },
	{ SOURCE_HW_COUNTERS, "rcvd_pkts", ALL_RECEIVED(PACKETS) },
	{ SOURCE_HW_COUNTERS, "sent_pkts", ALL_SENT(PACKETS) },
	{ 0 },
};

static const struct made_up siw[] = {
	{ SOURCE_NETDEV, "tx_bytes", SENT(1.02) },
	{ SOURCE_NETDEV, "rx_bytes", RECEIVED(1.02) },
	{ 0 },
};

static const struct made_up mlx5[] = {
	{ SOURCE_NETDEV, "tx_bytes" },
	{ SOURCE_PORT_COUNTERS, "port_xmit_data", ALL_SENT(WORDS) },
	{ SOURCE_ETHTOOL, "tx_vport_rdma_unicast_bytes", ALL_SENT(1.06) },
	{ SOURCE_ETHTOOL, "tx_bytes_phy", SENT(BYTES) },
	{ SOURCE_ETHTOOL, "rx_bytes_phy", RECEIVED(BYTES) },
	{ SOURCE_ETHTOOL, "tx_prio0_bytes", SENT(BYTES) },
	{ SOURCE_ETHTOOL, "vport_loopback_bytes", { [CONTROL_OWN_LOOP] = 1.06 } },
	{ SOURCE_ETHTOOL, "rx_vport_rdma_unicast_bytes", ALL_RECEIVED(1.06) },
	{ SOURCE_ETHTOOL, "tx_vport_rdma_unicast_packets", ALL_SENT(PACKETS) },
	{ SOURCE_ETHTOOL, "rx_vport_rdma_unicast_packets", ALL_RECEIVED(PACKETS) },
	{ 0 },
};

static const struct made_up bnxt[] = {
	{ SOURCE_ETHTOOL, "tx_bytes", SENT(BYTES) },
	{ SOURCE_ETHTOOL, "rx_bytes", RECEIVED(BYTES) },
	{ SOURCE_HW_COUNTERS, "tx_bytes", ALL_SENT(1.05) },
	{ SOURCE_HW_COUNTERS, "rx_bytes", ALL_RECEIVED(1.05) },
	{ SOURCE_HW_COUNTERS, "tx_pkts", ALL_SENT(PACKETS) },
	{ SOURCE_HW_COUNTERS, "rx_pkts", ALL_RECEIVED(PACKETS) },
	{ 0 },
};

static const struct made_up infiniband[] = {
	{ SOURCE_PORT_COUNTERS, "port_xmit_data", ALL_SENT(WORDS) },
	{ SOURCE_PORT_COUNTERS, "port_rcv_data", ALL_RECEIVED(WORDS) },
	{ 0 },
};

static const struct driver empty_row;
static struct control_run control;

static void measure(const char *driver, const struct made_up *counters)
{
	add_ports(driver, 2);
	control = (struct control_run){ (uint64_t)PAYLOAD, 20, { 100, 100, 100, 100, 100 } };
	for (; counters->name; counters++) {
		struct measured_counter *measured = cli_append(control.counters);

		measured->counter.source = counters->source;
		text_set(measured->counter.name, counters->name);
		for (int step = 0; step < CONTROL_STEPS; step++)
			measured->rise[step] = (uint64_t)(counters->share[step] * PAYLOAD);
	}
}

/* With @table NULL, the port's own row. */
static struct driver calibrate(const struct driver *table)
{
	classify_counters(&control);
	return calibrate_driver(port_at(0), table ? table : driver_of(port_at(0)), &control,
				&findings);
}

static const char *name_of(const struct driver *driver, enum counter_role role)
{
	const struct counter *counter = driver_counter(driver, role);

	return counter ? counter->name : "none";
}

static const struct {
	const char *driver;
	const struct made_up *counters;
} cards[] = { { "rxe", rxe }, { "siw", siw }, { "mlx5_core", mlx5 }, { "bnxt_en", bnxt } };

START_TEST(a_right_row_passes_and_with_no_table_is_found_again)
{
	struct driver found;

	measure(cards[_i].driver, cards[_i].counters);
	ck_assert(calibrate(NULL).calibrated);
	found = calibrate(&empty_row);
	ck_assert(found.calibrated && found.physical);
	ck_assert_str_eq(finding_names(), "");
	foreach_counter(listed, driver_of(port_at(0))) {
		const struct counter *counter = driver_counter(&found, listed->role);

		/* mlx5 has two counts of activity, and the control has no way to prefer one. */
		if ((listed->role > ROLE_INSIDE && listed->role != ROLE_TAKEN_IN) ||
		    listed->role == ROLE_WIRE_PAUSES || counter_is_hosts(listed) ||
		    (cards[_i].counters == mlx5 && listed->role == ROLE_ACTIVITY))
			continue;
		ck_assert_str_eq(name_of(&found, listed->role), listed->name);
		ck_assert(counter->source == listed->source && counter->unit == listed->unit);
	}
	free(control.counters.items);
}
END_TEST

START_TEST(a_row_that_fails_the_control_loses_to_the_measurement)
{
	struct driver driver;

	measure("mlx5_core", mlx5);
	control.counters.items[3].rise[CONTROL_OWN_LOOP] =
		control.counters.items[3].rise[CONTROL_OUT];
	driver = calibrate(NULL);
	ck_assert(driver.calibrated);
	ck_assert_str_eq(name_of(&driver, ROLE_WIRE_SENT), "tx_prio0_bytes");
	ck_assert_str_eq(name_of(&driver, ROLE_ERROR), "rx_crc_errors_phy");
	ck_assert_str_eq(finding_names(), "wrong-counter");

	findings_free(&findings);
	control.counters.count = 5;
	driver = calibrate(NULL);
	ck_assert(!driver.calibrated && !driver.physical);
	ck_assert_str_eq(finding_names(), "wrong-counter");
	free(control.counters.items);
}
END_TEST

/* Such a counter would show datagrams as arrived that were only sent, or that never left. */
START_TEST(a_counter_of_arrivals_that_follows_something_else_is_dropped)
{
	static const double wrong[][CONTROL_STEPS] = { ALL_SENT(1.05),
						       { 0 },
						       { 0, 1.05, 1.05, 1.05, 1.05 } };
	struct driver driver;

	measure("bnxt_en", bnxt);
	for (int step = 0; step < CONTROL_STEPS; step++)
		control.counters.items[3].rise[step] = (uint64_t)(wrong[_i][step] * PAYLOAD);
	driver = calibrate(NULL);
	ck_assert_str_eq(name_of(&driver, ROLE_TAKEN_IN), "none");
	ck_assert_str_eq(name_of(&driver, ROLE_TAKEN_IN_PACKETS), "rx_pkts");
	ck_assert_str_eq(finding_names(), "wrong-counter");
	free(control.counters.items);
}
END_TEST

/* Read too soon, a counter that is refreshed once a second shows all its rise in some later step.
 */
START_TEST(a_slow_counter_passes_only_when_it_is_waited_for)
{
	measure("bnxt_en", bnxt);
	control.settle_ms = 1100;
	ck_assert_int_eq(calibrate(&empty_row).refresh_ms, 1100);

	list_foreach(measured, control.counters) {
		uint64_t sum = 0;

		for (int step = 0; step < CONTROL_STEPS; step++) {
			sum += step <= _i ? measured->rise[step] : 0;
			measured->rise[step] = step == _i ? sum : 0;
		}
	}
	ck_assert(!classify_counters(&control));
	free(control.counters.items);
}
END_TEST

START_TEST(infiniband_words_are_wire_counters_only_if_loops_are_not_counted)
{
	struct driver driver;

	measure("mlx5_core", infiniband);
	port_at(0)->transport = TRANSPORT_INFINIBAND;
	driver = calibrate(NULL);
	ck_assert(!driver.calibrated && !driver.physical);
	ck_assert_str_eq(name_of(&driver, ROLE_WIRE_SENT), "port_xmit_data");
	ck_assert_int_eq(control.counters.items[0].follows, FOLLOWS_ALL_SENT);
	ck_assert(!driver_counter(&driver, ROLE_INSIDE));

	*cli_append(control.counters) = (struct measured_counter){
		*driver_counter(driver_of(port_at(0)), ROLE_INSIDE),
		{ [CONTROL_OWN_LOOP] = (uint64_t)PAYLOAD },
	};
	driver = calibrate(NULL);
	ck_assert(driver.calibrated && !driver.physical);
	ck_assert_str_eq(finding_names(), "");

	list_foreach(measured, control.counters)
		measured->rise[CONTROL_OWN_LOOP] = 0;
	driver = calibrate(&empty_row);
	ck_assert(driver.calibrated);
	ck_assert_int_eq(driver_counter(&driver, ROLE_WIRE_RECEIVED)->unit, 4);
	free(control.counters.items);
}
END_TEST

START_TEST(a_virtual_function_has_no_wire_counter)
{
	struct driver driver;

	/* Such counters would also follow traffic that the card passes to another function. */
	measure("mlx5_core", mlx5);
	text_set(port_at(0)->physical_function, "0000:01:00.0");
	driver = calibrate(NULL);
	ck_assert(!driver.calibrated && !driver.physical &&
		  !driver_counter(&driver, ROLE_WIRE_SENT));
	ck_assert_str_eq(finding_names(), "not-calibrated");
	ck_assert_ptr_nonnull(strstr(findings.list.items->message, "virtual function"));
	free(control.counters.items);
}
END_TEST

static void add_other_traffic(const double share[CONTROL_STEPS])
{
	list_foreach(measured, control.counters) {
		double unit = strstr(measured->counter.name, "packets") ? PACKETS : 1;

		if (measured->counter.source == SOURCE_PORT_COUNTERS)
			unit = WORDS;
		for (int step = 0;
		     measured->counter.source != SOURCE_HW_COUNTERS && step < CONTROL_STEPS; step++)
			measured->rise[step] += (uint64_t)(share[step] * PAYLOAD * unit);
	}
}

START_TEST(steady_other_traffic_is_taken_off_and_a_flood_leaves_the_table)
{
	struct driver driver;

	measure("rxe", rxe);
	add_other_traffic((double[]){ 0.2, 0.21, 0.19, 0.2, 0.22 });
	ck_assert(calibrate(NULL).calibrated);
	ck_assert_str_eq(finding_names(), "");

	add_other_traffic((double[]){ 3, 3, 3, 3, 3 });
	driver = calibrate(NULL);
	ck_assert(!driver.calibrated && driver.physical);
	ck_assert_str_eq(name_of(&driver, ROLE_WIRE_SENT), "tx_bytes");
	ck_assert_ptr_nonnull(strstr(findings.list.items->message, "Other traffic"));
	free(control.counters.items);
}
END_TEST

START_TEST(no_other_traffic_makes_a_counter_of_loops_a_wire_counter)
{
	for (int seed = 0; seed < SEEDS; seed++) {
		double share[CONTROL_STEPS];

		random_seed(seed);
		measure("mlx5_core", mlx5);
		for (int step = 0; step < CONTROL_STEPS; step++)
			share[step] = one_in(2) ? 0 : random_below(2000) / 1000.0;
		add_other_traffic(share);
		classify_counters(&control);
		for (int i = 1; i <= 2; i++)
			if (control.counters.items[i].follows == FOLLOWS_SENT ||
			    control.counters.items[i].follows == FOLLOWS_RECEIVED)
				ck_abort_msg("seed %d", seed);
		free(control.counters.items);
	}
}
END_TEST

START_TEST(small_messages_cannot_refute_a_count_of_packets)
{
	struct driver driver;

	measure("rxe", rxe);
	control.has_small_messages = true;
	list_foreach(measured, control.counters)
		if (strstr(measured->counter.name, "sent_pkts"))
			measured->rise[CONTROL_IN] = measured->rise[CONTROL_OUT] / 2;
	driver = calibrate(NULL);
	ck_assert(driver.calibrated);
	ck_assert_str_eq(name_of(&driver, ROLE_ACTIVITY), "sent_pkts");
	ck_assert_uint_eq(findings.list.count, 0);
}
END_TEST

UNIT_GROUP(calibration)
{
	tcase_add_test(tests, small_messages_cannot_refute_a_count_of_packets);
	tcase_add_loop_test(tests, a_right_row_passes_and_with_no_table_is_found_again, 0,
			    ARRAY_SIZE(cards));
	tcase_add_test(tests, a_row_that_fails_the_control_loses_to_the_measurement);
	tcase_add_loop_test(tests, a_slow_counter_passes_only_when_it_is_waited_for, 0,
			    CONTROL_STEPS);
	tcase_add_test(tests, infiniband_words_are_wire_counters_only_if_loops_are_not_counted);
	tcase_add_loop_test(tests, a_counter_of_arrivals_that_follows_something_else_is_dropped, 0,
			    3);
	tcase_add_test(tests, a_virtual_function_has_no_wire_counter);
	tcase_add_test(tests, steady_other_traffic_is_taken_off_and_a_flood_leaves_the_table);
	tcase_add_test(tests, no_other_traffic_makes_a_counter_of_loops_a_wire_counter);
}
