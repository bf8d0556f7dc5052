/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Groups of ports: their rings, and which port is blamed. */
#include <stdlib.h>

#include "base/cli.h"
#include "host/groups.h"
#include "qualify/health.h"
#include "unit.h"

#define MOST_PORTS 16

START_TEST(a_ring_gives_each_port_two_partners_in_few_rounds)
{
	size_t size = (size_t)_i;
	unsigned int rounds[MAX_PORTS] = { 0 };

	for (size_t i = 0; i < size; i++) {
		struct ring_loop loop = group_ring_loop(size, i);

		ck_assert(loop.place[0] < loop.place[1] && loop.place[1] < size &&
			  loop.round < 2 + size % 2);
		for (int side = 0; side < 2; side++) {
			ck_assert(!(rounds[loop.place[side]] & 1U << loop.round));
			rounds[loop.place[side]] |= 1U << loop.round;
		}
	}
	for (size_t place = 0; place < size; place++)
		ck_assert_int_eq(__builtin_popcount(rounds[place]), 2);
}
END_TEST

START_TEST(the_saved_loops_give_back_the_groups_that_they_were_made_of)
{
	const struct group made[] = { { "e,b,c,a,d", 5 }, { "y,x", 2 } };
	struct groups groups;

	for (size_t n = 0; n < ARRAY_SIZE(made); n++)
		for (size_t i = 0; i < group_ring_size(&made[n]); i++)
			*cli_append(snap.saved_loops) = group_ring_names(&made[n], i);
	groups = groups_known(&snap, NULL);
	ck_assert_uint_eq(groups.list.count, ARRAY_SIZE(made));
	for (size_t n = 0; n < ARRAY_SIZE(made); n++)
		ck_assert_str_eq(groups.list.items[n].ports, made[n].ports);
	groups_free(&groups);
}
END_TEST

struct world {
	unsigned int faulty, seed;
	bool is_fitful; /* a faulty port passes half of its loops */
	struct meetings meetings;
};

static void meet(struct world *world, size_t a, size_t b)
{
	bool fails = world->faulty & (1U << a | 1U << b) &&
		     (!world->is_fitful || rand_r(&world->seed) % 2);

	meetings_set(&world->meetings, a, b, fails ? MET_FAILED : MET_PASSED);
}

/* Returns the number of rounds beyond the ring's. */
static int qualify(struct world *world, size_t size, enum health *health)
{
	size_t group[MOST_PORTS], partner[MOST_PORTS];
	int round = 0;

	world->meetings = meetings_new(size);
	for (size_t i = 0; i < size; i++) {
		meet(world, group_ring_loop(size, i).place[0], group_ring_loop(size, i).place[1]);
		group[i] = 1;
	}
	for (;; round++) {
		memset(health, 0, size * sizeof(*health));
		health_judge(&world->meetings, health);
		if (round == HEALTH_SETTLING_ROUNDS ||
		    !health_plan_round(&world->meetings, health, group, partner))
			break;
		for (size_t i = 0; i < size; i++)
			if (partner[i] > i)
				meet(world, i, partner[i]);
	}
	free(world->meetings.table);
	return round;
}

START_TEST(steady_faults_are_named_and_no_good_port_is_ever_bad)
{
	size_t size = (size_t)_i;
	enum health health[MOST_PORTS];

	for (unsigned int faulty = 0; faulty < 1U << size; faulty++) {
		size_t count = (size_t)__builtin_popcount(faulty);
		int rounds = qualify(&(struct world){ faulty }, size, health);

		ck_assert(count > 1 || rounds <= (int)count);
		for (size_t port = 0; port < size; port++) {
			bool is_faulty = faulty & 1U << port;

			ck_assert_int_ne(health[port], is_faulty ? HEALTH_GOOD : HEALTH_BAD);
			if (count <= 2 && size - count >= 2 && (size > 3 || !count))
				ck_assert_msg(health[port] ==
						      (is_faulty ? HEALTH_BAD : HEALTH_GOOD),
					      "faulty %#x: port %zu is %s", faulty, port,
					      health_names[health[port]]);
		}
	}
}
END_TEST

START_TEST(a_fitful_fault_never_makes_another_port_bad)
{
	enum health health[MOST_PORTS];

	for (unsigned int seed = 0; seed < 2000; seed++) {
		size_t size = 3 + seed % (MOST_PORTS - 2), faulty = seed / MOST_PORTS % size;

		qualify(&(struct world){ 1U << faulty, seed, true }, size, health);
		for (size_t port = 0; port < size; port++)
			ck_assert(port == faulty || health[port] != HEALTH_BAD);
	}
}
END_TEST

START_TEST(two_fitful_faults_never_make_a_sound_port_bad)
{
	enum health health[MOST_PORTS];
	unsigned int named = 0;

	for (unsigned int seed = 0; seed < 10000; seed++) {
		struct world world = { .seed = seed, .is_fitful = true };
		size_t size = 3 + seed % (MOST_PORTS - 2);

		while (__builtin_popcount(world.faulty) < 2)
			world.faulty |= 1U << (size_t)rand_r(&world.seed) % size;
		qualify(&world, size, health);
		for (size_t port = 0; port < size; port++) {
			if (health[port] == HEALTH_BAD && !(world.faulty & 1U << port))
				ck_abort_msg("seed %u: port %zu is bad", seed, port);
			named += health[port] == HEALTH_BAD;
		}
	}
	ck_assert_uint_gt(named, 1000);
}
END_TEST

START_TEST(losses_that_lie_in_different_ways_blame_nobody)
{
	struct meetings meetings = meetings_new(5);
	enum health health[5] = { 0 };

	meetings_set(&meetings, 1, 2, MET_PASSED);
	meetings_set(&meetings, 3, 4, MET_PASSED);
	meetings_set(&meetings, 0, 1, FAILED_IN_SENDING);
	meetings_set(&meetings, 2, 0, FAILED_IN_RECEIVING);
	meetings_set(&meetings, 0, 3, _i ? FAILED_IN_SENDING : FAILED_IN_RECEIVING);
	health_judge(&meetings, health);
	ck_assert_int_eq(health[0], _i ? HEALTH_BAD : HEALTH_SUSPECT);
	free(meetings.table);
}
END_TEST

UNIT_GROUP(groups)
{
	tcase_add_loop_test(tests, a_ring_gives_each_port_two_partners_in_few_rounds, 3, 10);
	tcase_add_test(tests, the_saved_loops_give_back_the_groups_that_they_were_made_of);
	tcase_add_loop_test(tests, steady_faults_are_named_and_no_good_port_is_ever_bad, 3, 11);
	tcase_add_test(tests, two_fitful_faults_never_make_a_sound_port_bad);
	tcase_add_loop_test(tests, losses_that_lie_in_different_ways_blame_nobody, 0, 2);
	tcase_add_test(tests, a_fitful_fault_never_makes_another_port_bad);
}
