/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What the loops' results say of each port, and in which direction. No I/O. */
#include <stdlib.h>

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
	enum rig_verdict_kind verdict = loop->judged.proof.verdict.kind;

	return verdict == RIG_LOOPED || verdict == RIG_PARTIAL ||
	       (faults[FAULT_HOST_DROP] && !faults[FAULT_CABLE] && !loop_wrong_bytes(loop));
}

static enum meeting meeting_of(const struct suite_loop *loop)
{
	if (loop_is_refused(loop) || !loop->round || loop->judged.outcome == SUITE_UNDECIDED)
		return MET_UNDECIDED;
	if (loop->judged.outcome == SUITE_PASSED)
		return MET_PASSED;
	return is_hosts_fault(loop) ? MET_UNDECIDED : MET_FAILED;
}

struct meetings suite_meetings(const struct suite *suite)
{
	struct meetings meetings = meetings_new(suite->ports.count);

	rig_foreach(loop, suite->loops)
		if (loop->member[0] != loop->member[1])
			meetings_set(&meetings, loop->member[0], loop->member[1], meeting_of(loop));
	return meetings;
}

static void add_symptoms(const struct suite_loop *loop, int side, struct symptoms *symptoms)
{
	for (int way = SENT; way <= RECEIVED; way++) {
		symptoms->seen[way][LOST] |= loop->delivery.lost[side ^ way] > 0;
		symptoms->seen[way][DUPLICATED] |= loop->delivery.duplicated[side ^ way] > 0;
	}
	rig_foreach(test, loop->cases) {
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

static struct rig_text symptoms_text(const struct suite_port *port, const struct symptoms *symptoms)
{
	static const char *const words[SYMPTOMS] = { "lost", "duplicated", "damaged", "slow" };
	struct rig_text text = { "" };

	for (int way = SENT; way <= RECEIVED; way++) {
		struct rig_text seen = { "" };

		for (int symptom = 0; symptom < SYMPTOMS; symptom++)
			if (symptoms->seen[way][symptom])
				rig_join(&seen, " or ", words[symptom]);
		if (*seen.text)
			rig_join(&text, ", and ",
				 rig_format(way == SENT ? "what %s sends is %s"
							: "what is sent to %s is %s",
					    port->port->name, seen.text)
					 .text);
	}
	return text;
}

static void explain_port(const struct suite *suite, struct suite_port *port)
{
	struct symptoms symptoms = {
		.seen = { [SENT][LOST] = port->is_unheard, [RECEIVED][LOST] = port->is_deaf }
	};
	struct rig_text partners = { "" }, direction;

	rig_foreach(loop, suite->loops)
		for (int side = 0; side < 2; side++) {
			const struct suite_port *partner = &suite->ports.items[loop->member[!side]];

			if (&suite->ports.items[loop->member[side]] != port ||
			    meeting_of(loop) != MET_FAILED ||
			    (partner->health == HEALTH_BAD && port->health == HEALTH_BAD))
				continue;
			add_symptoms(loop, side, &symptoms);
			rig_join(&partners, ", ", partner->port->name);
		}
	direction = symptoms_text(port, &symptoms);
	port->reason =
		port->health == HEALTH_BAD
			? rig_format("Its link is at fault%s%s. It failed with %s, which passed "
				     "with others.",
				     *direction.text ? ": " : "", direction.text, partners.text)
			: rig_format("It failed with %s, and the test cannot tell which end is at "
				     "fault%s%s.",
				     partners.text, *direction.text ? ": " : "", direction.text);
}

void suite_judge_ports(struct suite *suite)
{
	struct meetings meetings = suite_meetings(suite);
	enum health *health = cli_need(calloc(suite->ports.count + 1, sizeof(*health)));

	health_judge(&meetings, health);
	rig_foreach(port, suite->ports)
		if (!port->is_settled)
			port->health = health[port - suite->ports.items];
	rig_foreach(port, suite->ports) {
		if (port->is_settled)
			continue;
		port->reason = rig_format(port->health == HEALTH_UNKNOWN
						  ? "None of its loops says anything of its link."
						  : "");
		if (port->health >= HEALTH_SUSPECT)
			explain_port(suite, port);
	}
	free(health);
	free(meetings.table);
}
