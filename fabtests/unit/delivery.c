/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What the counts of packets say was lost, duplicated or never sent. */
#include "unit.h"
#include "qualify/delivery.h"

static struct delivery deliver(enum delivery_unit unit, uint64_t frames, uint64_t received)
{
	struct delivery_meter meter = { .start = { unit, { 50, 50 }, { 70, 70 }, { { true, 90 } } },
					.spare_duplicates = { unit == DELIVERY_SEGMENTS } };
	struct delivery_counts finish = {
		unit, { 1050, 50 }, { 70 + received, 70 }, { { true, 90 + frames } }
	};

	return delivery_take(&meter, &finish, true);
}

START_TEST(packets_are_accounted_for)
{
	struct delivery whole = deliver(DELIVERY_PACKETS, 1002, 1000);

	ck_assert(delivery_is_whole(&whole));
	ck_assert_uint_eq(deliver(DELIVERY_PACKETS, 1002, 999).lost[0], 1);
	ck_assert_uint_eq(deliver(DELIVERY_PACKETS, 1000, 1001).duplicated[0], 1);
	ck_assert_uint_eq(deliver(DELIVERY_PACKETS, 982, 980).never_left[0], 20);
	ck_assert_uint_eq(deliver(DELIVERY_PACKETS, 982, 980).lost[0], 0);
	ck_assert_uint_eq(deliver(DELIVERY_PACKETS, 980, 900).lost[0], 80);
	ck_assert_uint_eq(deliver(DELIVERY_SEGMENTS, 1000, 1001).duplicated[0], 0);
	ck_assert_uint_eq(deliver(DELIVERY_SEGMENTS, 1000, 1002).duplicated[0], 2);
	ck_assert_int_eq(deliver(DELIVERY_BYTES, 1000, 1000).unit, DELIVERY_BYTES);
	ck_assert_int_eq(deliver(DELIVERY_BYTES, 1000, 996).unit, DELIVERY_UNKNOWN);
	ck_assert_int_eq(deliver(DELIVERY_PACKETS, 1000, (uint64_t)-1).unit, DELIVERY_UNKNOWN);
}
END_TEST

static struct delivery take(struct delivery_meter *meter, uint64_t sent, uint64_t received,
			    bool is_settled)
{
	return delivery_take(meter,
			     &(struct delivery_counts){ meter->start.unit, { sent }, { received } },
			     is_settled);
}

START_TEST(a_later_duplicate_does_not_cancel_a_loss)
{
	struct delivery_meter meter = { .start.unit = DELIVERY_PACKETS };
	struct delivery delivery;

	take(&meter, 1000, 980, true);
	delivery = take(&meter, 2000, 2000, true);
	ck_assert(delivery.lost[0] == 20 && delivery.duplicated[0] == 20);
	ck_assert(delivery.sent[0] == 2000 && delivery.received[0] == 2000);
}
END_TEST

START_TEST(packets_that_were_not_waited_for_can_still_arrive)
{
	struct delivery_meter meter = { .start.unit = DELIVERY_PACKETS };
	struct delivery delivery = take(&meter, 1000, 980, false);

	ck_assert_uint_eq(delivery.lost[0], 20);
	delivery = take(&meter, 2000, 2000, true);
	ck_assert(delivery_is_whole(&delivery));
}
END_TEST

START_TEST(a_sockets_spare_duplicate_is_spent_once)
{
	struct delivery_meter meter = { .start.unit = DELIVERY_SEGMENTS,
					.spare_duplicates = { 1 } };

	ck_assert_uint_eq(take(&meter, 1000, 1001, true).duplicated[0], 0);
	ck_assert_uint_eq(take(&meter, 2000, 2002, true).duplicated[0], 1);
}
END_TEST

START_TEST(bytes_that_differed_once_prove_nothing)
{
	struct delivery_meter meter = { .start.unit = DELIVERY_BYTES };
	struct delivery_counts later = { DELIVERY_BYTES, { 2000 }, { 1980 } };

	take(&meter, 1000, 980, true);
	ck_assert_int_eq(delivery_take(&meter, &later, true).unit, DELIVERY_UNKNOWN);
}
END_TEST

START_TEST(the_counts_show_a_loop_inside_one_port)
{
	struct delivery_meter meter = { .start = { DELIVERY_PACKETS, .frames = { { true } } } };
	/* a looped 7 packets; or the cable lost 7 of a's, and duplicated 7 of b's. */
	struct delivery_counts counts = {
		DELIVERY_PACKETS, { 1007, 100 }, { 1000, 107 }, { { true, _i ? 1000 : 1007 } }
	};

	ck_assert(delivery_take(&meter, &counts, true).is_shared == _i);
}
END_TEST

UNIT_GROUP(delivery)
{
	tcase_add_test(tests, packets_are_accounted_for);
	tcase_add_test(tests, a_later_duplicate_does_not_cancel_a_loss);
	tcase_add_test(tests, packets_that_were_not_waited_for_can_still_arrive);
	tcase_add_test(tests, a_sockets_spare_duplicate_is_spent_once);
	tcase_add_test(tests, bytes_that_differed_once_prove_nothing);
	tcase_add_loop_test(tests, the_counts_show_a_loop_inside_one_port, 0, 2);
}
