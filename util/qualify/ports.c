/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What the loops' results say of each port, and in which direction. No I/O. */
#include <stdlib.h>
#include <string.h>

#include "base/cli.h"
#include "qualify/suite.h"

enum { SENT, RECEIVED };
enum symptom { LOST, DUPLICATED, DAMAGED, SLOW, SYMPTOMS };

struct symptoms {
	bool seen[2][SYMPTOMS];
};

/* A host that drops packets or turns them round fails a loop, and says nothing of its links. */
static bool is_hosts_fault(const struct suite_loop *loop)
{
	const uint64_t *faults = loop->judged.faults.count;
	enum verdict_kind verdict = loop->judged.proof.verdict.kind;

	return *loop->host_change.text || verdict == VERDICT_LOOPED || verdict == VERDICT_PARTIAL ||
	       (faults[FAULT_HOST_DROP] && !faults[FAULT_CABLE] && !loop_wrong_bytes(loop));
}

static void add_symptoms(const struct suite_loop *loop, int side, struct symptoms *symptoms)
{
	for (int way = SENT; way <= RECEIVED; way++) {
		symptoms->seen[way][LOST] |= loop->delivery.lost[side ^ way] > 0;
		symptoms->seen[way][DUPLICATED] |= loop->delivery.duplicated[side ^ way] > 0;
	}
	list_foreach(test, loop->cases) {
		int way = (test->direction == B_TO_A) ^ side;

		if (test->direction == BOTH_WAYS || !*test->failure.text || *test->breakdown.text)
			continue;
		symptoms->seen[way][DAMAGED] |=
			test->checks.wrong_bytes > test->checks.wrong_fences;
		symptoms->seen[!way][DAMAGED] |= test->checks.wrong_fences > 0;
		if (!test->checks.wrong_bytes && test->shows_rate &&
		    suite_bounds_rate(&loop->suite->options) && delivery_is_whole(&loop->delivery))
			symptoms->seen[way][SLOW] = true;
	}
}

/* Ports that never reached each other have not failed together. */
static bool have_reached(const struct suite_loop *loop)
{
	const struct suite_port *ports = loop->suite->ports.items;

	return loop->delivery.received[0] || loop->delivery.received[1] ||
	       (ports[loop->member[0]].reaches_its_group &&
		ports[loop->member[1]].reaches_its_group);
}

/* As side a saw it. */
static enum meeting meeting_of(const struct suite_loop *loop)
{
	struct symptoms symptoms = { 0 };
	enum meeting ways = NOT_MET;

	if (loop_is_refused(loop) || !loop->round || loop->judged.outcome == SUITE_UNDECIDED)
		return MET_UNDECIDED;
	if (loop->judged.outcome == SUITE_PASSED)
		return MET_PASSED;
	if (is_hosts_fault(loop) || !have_reached(loop))
		return MET_UNDECIDED;
	add_symptoms(loop, SIDE_A, &symptoms);
	if (memchr(symptoms.seen[SENT], true, SYMPTOMS))
		ways |= FAILED_IN_SENDING;
	if (memchr(symptoms.seen[RECEIVED], true, SYMPTOMS))
		ways |= FAILED_IN_RECEIVING;
	return ways ?: MET_FAILED;
}

struct meetings suite_meetings(const struct suite *suite)
{
	struct meetings meetings = meetings_new(suite->ports.count);

	list_foreach(loop, suite->loops)
		if (loop->member[0] != loop->member[1])
			meetings_set(&meetings, loop->member[0], loop->member[1], meeting_of(loop));
	return meetings;
}

static struct text symptoms_text(const struct suite_port *port, const struct symptoms *symptoms)
{
	static const char *const words[SYMPTOMS] = { "lost", "duplicated", "damaged", "slow" };
	struct text text = { "" };

	for (int way = SENT; way <= RECEIVED; way++) {
		struct text seen = { "" };

		for (int symptom = 0; symptom < SYMPTOMS; symptom++)
			if (symptoms->seen[way][symptom])
				text_join(&seen, " or ", words[symptom]);
		if (*seen.text)
			text_join(&text, ", and ",
				  text_format(way == SENT ? "what %s sends is %s"
							  : "what is sent to %s is %s",
					      port->port->name, seen.text)
					  .text);
	}
	return text;
}

static struct text explain_failures(const struct suite *suite, const struct suite_port *port)
{
	struct text partners = { "" }, direction;
	struct symptoms symptoms = { 0 };

	list_foreach(loop, suite->loops) {
		enum side side = loop_side_of(loop, port);
		const struct suite_port *partner = &suite->ports.items[loop->member[!side]];

		if (side == NO_SIDE || !(meeting_of(loop) & MET_FAILED) ||
		    (partner->health == HEALTH_BAD && port->health == HEALTH_BAD))
			continue;
		add_symptoms(loop, side, &symptoms);
		text_join(&partners, ", ", partner->port->name);
	}
	direction = symptoms_text(port, &symptoms);
	return text_format(port->health == HEALTH_BAD ? "Its link is at fault%2$s%3$s. It failed "
							"with %1$s, which passed with others."
						      : "It failed with %1$s, and the test cannot "
							"tell which end is at fault%2$s%3$s.",
			   partners.text, *direction.text ? ": " : "", direction.text);
}

/* Its first check with that result, or NULL. `tested` says best why a port was left out. */
static const struct check *first_check(const struct suite_port *port, enum check_result result)
{
	if (port->checks[CHECK_TESTED].result == result && *port->left_out.text)
		return &port->checks[CHECK_TESTED];
	for (enum check_id id = 0; id < FIRST_LOOP_CHECK; id++)
		if (port->checks[id].result == result)
			return &port->checks[id];
	return NULL;
}

void suite_judge_ports(struct suite *suite)
{
	struct meetings meetings = suite_meetings(suite);
	enum health *health = cli_need(calloc(suite->ports.count + 1, sizeof(*health)));

	list_foreach(port, suite->ports)
		if (port->outcome == SUITE_FAILED && !port->may_end_a_cable)
			health[port - suite->ports.items] = HEALTH_BAD;
	health_judge(&meetings, health);
	list_foreach(port, suite->ports) {
		port->health = health[port - suite->ports.items];
		if (port->outcome == SUITE_FAILED && port->may_end_a_cable)
			port->health = HEALTH_SUSPECT;
		if (port->outcome == SUITE_UNDECIDED && port->health == HEALTH_GOOD)
			port->health = HEALTH_UNKNOWN;
	}
	list_foreach(port, suite->ports) {
		const struct check *own = first_check(port, CHECK_FAIL);

		if (!own && port->health == HEALTH_UNKNOWN)
			own = first_check(port, CHECK_UNKNOWN);
		if (own)
			port->reason = own->reason;
		else if (port->health >= HEALTH_SUSPECT)
			port->reason = explain_failures(suite, port);
		else
			port->reason =
				text_format(port->health == HEALTH_UNKNOWN
						    ? "None of its loops says anything of its link."
						    : "");
	}
	free(health);
	free(meetings.table);
}
