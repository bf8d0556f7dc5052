/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "qualify/health.h"

#include <stdlib.h>

#include "base/cli.h"

const char *const health_names[HEALTHS] = { "unknown", "good", "suspect", "bad" };

struct meetings meetings_new(size_t count)
{
	return (struct meetings){ count, cli_need(calloc(count * count + 1, 1)) };
}

void meetings_set(struct meetings *meetings, size_t a, size_t b, enum meeting meeting)
{
	bool is_one_way = meeting == FAILED_IN_SENDING || meeting == FAILED_IN_RECEIVING;

	meetings->table[a * meetings->count + b] = meeting;
	meetings->table[b * meetings->count + a] = is_one_way ? meeting ^ MET_FAILED : meeting;
}

enum meeting meetings_get(const struct meetings *meetings, size_t a, size_t b)
{
	return meetings->table[a * meetings->count + b];
}

static bool has_had(const struct meetings *meetings, size_t port, enum meeting meeting)
{
	for (size_t other = 0; other < meetings->count; other++)
		if (meetings_get(meetings, port, other) & meeting)
			return true;
	return false;
}

/*
 * Both of a sound port's partners may have a fault that comes and goes, so it takes a third. And
 * two of the three must have passed with others, or they may all have a steady fault.
 */
static bool is_bad_in(const struct meetings *meetings, size_t port, enum meeting way)
{
	size_t partners = 0, sound_partners = 0;

	for (size_t other = 0; other < meetings->count; other++) {
		if (!(meetings_get(meetings, port, other) & way))
			continue;
		partners++;
		sound_partners += has_had(meetings, other, MET_PASSED);
	}
	return partners >= 3 && sound_partners >= 2;
}

static bool has_unexplained_failure(const struct meetings *meetings, const enum health *health,
				    size_t port)
{
	for (size_t other = 0; other < meetings->count; other++)
		if ((meetings_get(meetings, port, other) & MET_FAILED) &&
		    health[other] != HEALTH_BAD)
			return true;
	return false;
}

void health_judge(const struct meetings *meetings, enum health *health)
{
	for (size_t port = 0; port < meetings->count; port++)
		health[port] = health[port] == HEALTH_BAD ||
					       is_bad_in(meetings, port, FAILED_IN_SENDING) ||
					       is_bad_in(meetings, port, FAILED_IN_RECEIVING)
				       ? HEALTH_BAD
				       : HEALTH_UNKNOWN;
	for (size_t port = 0; port < meetings->count; port++) {
		bool has_passed = has_had(meetings, port, MET_PASSED);

		if (health[port] == HEALTH_BAD)
			continue;
		if (has_passed && !has_unexplained_failure(meetings, health, port))
			health[port] = HEALTH_GOOD;
		else if (has_had(meetings, port, MET_FAILED))
			health[port] = HEALTH_SUSPECT;
	}
}

struct round_plan {
	const struct meetings *meetings;
	const enum health *health;
	const size_t *group;
	size_t *partner;
};

/* The free port that is most likely to be sound, or @port itself. */
static size_t best_partner(const struct round_plan *plan, size_t port)
{
	size_t best = port;
	int best_trust = -1;

	for (size_t other = 0; other < plan->meetings->count; other++) {
		int trust;

		if (other == port || plan->partner[other] != other ||
		    plan->group[other] != plan->group[port] || plan->health[other] == HEALTH_BAD ||
		    meetings_get(plan->meetings, port, other) != NOT_MET)
			continue;
		trust = has_had(plan->meetings, other, MET_PASSED) +
			(plan->health[other] == HEALTH_GOOD);
		if (trust > best_trust) {
			best = other;
			best_trust = trust;
		}
	}
	return best;
}

static bool pair_suspects(const struct round_plan *plan, bool that_have_passed)
{
	bool any = false;

	for (size_t port = 0; port < plan->meetings->count; port++) {
		if (plan->health[port] != HEALTH_SUSPECT || !plan->group[port] ||
		    plan->partner[port] != port ||
		    has_had(plan->meetings, port, MET_PASSED) != that_have_passed)
			continue;
		plan->partner[port] = best_partner(plan, port);
		plan->partner[plan->partner[port]] = port;
		any |= plan->partner[port] != port;
	}
	return any;
}

bool health_plan_round(const struct meetings *meetings, const enum health *health,
		       const size_t *group, size_t *partner)
{
	const struct round_plan plan = { meetings, health, group, partner };

	for (size_t port = 0; port < meetings->count; port++)
		partner[port] = port;
	/* Once those that never passed are settled, their partners mostly are too. */
	return pair_suspects(&plan, false) || pair_suspects(&plan, true);
}
