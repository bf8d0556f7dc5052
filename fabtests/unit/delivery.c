/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What the counts of packets say was lost, duplicated or never sent. */
#include "evidence.h"
#include "qualify/delivery.h"

static void count(int port, enum counter_role role, int64_t rise)
{
	list_foreach(series, entry_at(port)->series) {
		if (series->counter.role == role) {
			series->readings.items[1].value = rise;
			return;
		}
	}
}

/* Port 0 has sent 1,000 packets. */
static struct delivery deliver(int64_t frames, int64_t received)
{
	struct packet_count way[2];

	for (int in_packets = 0; in_packets < 2; in_packets++) {
		count(0, in_packets ? ROLE_ACTIVITY_PACKETS : ROLE_ACTIVITY, 1000);
		count(1, in_packets ? ROLE_TAKEN_IN_PACKETS : ROLE_TAKEN_IN, received);
	}
	count(0, ROLE_WIRE_PACKETS, frames);
	for (int side = 0; side < 2; side++)
		way[side] = count_wire_packets(&ledger, question.interval, port_at(side),
					       port_at(!side));
	return delivery_of(DELIVERY_PACKETS, way);
}

START_TEST(packets_are_accounted_for)
{
	struct delivery whole;

	begin_evidence("rxe", 2);
	whole = deliver(1002, 1000);
	ck_assert(delivery_is_whole(&whole));
	ck_assert_uint_eq(deliver(1002, 999).lost[0], 1);
	ck_assert_uint_eq(deliver(1000, 1001).duplicated[0], 1);
	ck_assert_uint_eq(deliver(982, 980).never_left[0], 20);
	ck_assert_uint_eq(deliver(982, 980).lost[0], 0);
	ck_assert_uint_eq(deliver(980, 900).lost[0], 80);
	ck_assert_int_eq(deliver(1000, VALUE_UNKNOWN).unit, DELIVERY_UNKNOWN);
	free_evidence();
}
END_TEST

static const struct {
	const char *drivers[2];
	bool counts_packets;
} pairs[] = {
	{ { "mlx5_core", "mlx5_core" }, true }, { { "ice", "ice" }, true },
	{ { "bnxt_en", "i40e" }, true },	{ { "mlx5_core", "mlx4_core" } },
	{ { "infiniband", "infiniband" } },
};

START_TEST(a_card_that_counts_packets_shows_one_that_is_lost)
{
	begin_mixed_evidence(pairs[_i].drivers, 2);
	ck_assert_int_eq(deliver(0, 999).unit,
			 pairs[_i].counts_packets ? DELIVERY_PACKETS : DELIVERY_UNKNOWN);
	ck_assert_uint_eq(deliver(0, 999).lost[0], pairs[_i].counts_packets);
	free_evidence();
}
END_TEST

static struct delivery take(struct delivery_meter *meter, uint64_t sent, uint64_t received,
			    bool is_settled)
{
	struct delivery interval = delivery_of(
		meter->unit, (struct packet_count[]){ { true, sent, received }, { true } });

	delivery_take(meter, &interval, is_settled);
	return interval;
}

START_TEST(a_later_duplicate_does_not_cancel_a_loss)
{
	struct delivery_meter meter = { .unit = DELIVERY_PACKETS };
	struct delivery delivery;

	take(&meter, 1000, 980, true);
	delivery = take(&meter, 1000, 1020, true);
	ck_assert(delivery.lost[0] == 20 && delivery.duplicated[0] == 20);
	ck_assert(delivery.sent[0] == 2000 && delivery.received[0] == 2000);
}
END_TEST

START_TEST(packets_that_were_not_waited_for_can_still_arrive)
{
	struct delivery_meter meter = { .unit = DELIVERY_PACKETS };
	struct delivery delivery = take(&meter, 1000, 980, false);

	ck_assert_uint_eq(delivery.lost[0], 20);
	delivery = take(&meter, 2000, 2000, true);
	ck_assert(delivery_is_whole(&delivery) && delivery.sent[0] == 2000);
}
END_TEST

START_TEST(a_sockets_spare_duplicate_is_spent_once)
{
	struct delivery_meter meter = { .unit = DELIVERY_SEGMENTS, .spare_duplicates = { 1 } };

	ck_assert_uint_eq(take(&meter, 1000, 1001, true).duplicated[0], 0);
	ck_assert_uint_eq(take(&meter, 1000, 1001, true).duplicated[0], 1);
}
END_TEST

START_TEST(an_interval_that_was_not_counted_spoils_the_whole)
{
	struct delivery_meter meter = { .unit = DELIVERY_PACKETS };
	struct delivery uncounted = delivery_of(meter.unit, (struct packet_count[2]){ 0 });

	delivery_take(&meter, &uncounted, true);
	ck_assert_int_eq(take(&meter, 1000, 1000, true).unit, DELIVERY_UNKNOWN);
}
END_TEST

START_TEST(the_counts_show_a_loop_inside_one_port)
{
	struct delivery_meter meter = { .unit = DELIVERY_PACKETS };
	/* a looped 7 packets; or the cable lost 7 of a's, and duplicated 7 of b's. */
	struct delivery interval =
		delivery_of(meter.unit, (struct packet_count[]){ { true, 1007, 1000, _i ? 7 : 0 },
								 { true, 100, 107 } });

	delivery_take(&meter, &interval, true);
	ck_assert(interval.is_shared == _i);
}
END_TEST

UNIT_GROUP(delivery)
{
	tcase_add_test(tests, packets_are_accounted_for);
	tcase_add_loop_test(tests, a_card_that_counts_packets_shows_one_that_is_lost, 0,
			    ARRAY_SIZE(pairs));
	tcase_add_test(tests, a_later_duplicate_does_not_cancel_a_loss);
	tcase_add_test(tests, packets_that_were_not_waited_for_can_still_arrive);
	tcase_add_test(tests, a_sockets_spare_duplicate_is_spent_once);
	tcase_add_test(tests, an_interval_that_was_not_counted_spoils_the_whole);
	tcase_add_loop_test(tests, the_counts_show_a_loop_inside_one_port, 0, 2);
}
