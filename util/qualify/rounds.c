/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Which ports meet in which round. In a round, a port has one partner. */
#include <stdlib.h>
#include <sys/param.h>

#include "base/cli.h"
#include "host/groups.h"
#include "qualify/suite.h"

/* The places in the suite of a group's ports that work. */
struct members {
	LIST_OF(size_t) list;
};

static void plan_loop(struct suite *suite, const struct members *members, size_t a, size_t b,
		      size_t round)
{
	suite_add_loop(suite, members->list.items[a], members->list.items[b], round);
	suite->planned_rounds = MAX(suite->planned_rounds, round + 1);
}

/* As in a tournament: the sum of two places gives their round, and an even last one takes the gap.
 */
static void plan_all_pairs(struct suite *suite, const struct members *members)
{
	size_t size = members->list.count, rounds = size - 1 + size % 2;

	for (size_t a = 0; a < size; a++)
		for (size_t b = a + 1; b < size; b++)
			plan_loop(suite, members, a, b, (a + (b == rounds ? a : b)) % rounds);
}

static void plan_ring(struct suite *suite, const struct members *members)
{
	size_t size = members->list.count;

	for (size_t i = 0; i < group_ring_size(&(struct group){ .size = size }); i++) {
		struct ring_loop loop = group_ring_loop(size, i);

		plan_loop(suite, members, loop.place[0], loop.place[1], loop.round);
	}
}

void suite_plan_rounds(struct suite *suite)
{
	for (size_t group = 1; group <= suite->ports.count; group++) {
		struct members members = { 0 };

		for (size_t i = 0; i < suite->ports.count; i++)
			if (suite->ports.items[i].group == group)
				*cli_append(members.list) = i;
		if (members.list.count > 1)
			(suite->options.all_pairs ? plan_all_pairs : plan_ring)(suite, &members);
		free(members.list.items);
	}
}

bool suite_plan_settling_round(struct suite *suite, size_t round)
{
	size_t count = suite->ports.count;
	size_t *group = cli_need(calloc(2 * count + 1, sizeof(*group))), *partner = group + count;
	enum health *health = cli_need(calloc(count + 1, sizeof(*health)));
	struct meetings meetings;
	bool is_planned;

	suite_judge(suite);
	meetings = suite_meetings(suite);
	for (size_t i = 0; i < count; i++) {
		group[i] = suite->ports.items[i].group;
		health[i] = suite->ports.items[i].health;
	}
	is_planned = health_plan_round(&meetings, health, group, partner);
	/* The judgements point into the list of loops, which is about to move. */
	suite_forget_judgement(suite);
	for (size_t i = 0; i < count; i++)
		if (partner[i] > i)
			suite_add_loop(suite, i, partner[i], round);
	free(meetings.table);
	free(health);
	free(group);
	return is_planned;
}
