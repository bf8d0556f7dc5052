/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Which ports meet in which round. In a round, a port has one partner. */
#include <stdlib.h>
#include <sys/param.h>

#include "base/cli.h"
#include "decide/choice.h"
#include "host/groups.h"
#include "qualify/suite.h"

/* The places in the suite of a group's ports that work. */
struct members {
	RIG_LIST(size_t) list;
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

static bool has_no_link(const struct rig *rig, const struct rig_port *port)
{
	return port && port->state == RIG_PORT_DOWN &&
	       (!port->link || rig_link(rig, port->link)->up);
}

/* On a switch, a port that cannot work is left out of the rounds. In a pair, its loop is refused.
 */
static bool admit(struct suite *suite, struct suite_port *port, size_t group_size)
{
	struct rig_findings findings = { 0 };

	if (has_no_link(suite->rig, port->port)) {
		port->is_settled = true;
		port->health = group_size > 2 ? HEALTH_BAD : HEALTH_SUSPECT;
		port->reason = rig_format("It has no link.");
	}
	if (group_size == 2 || (port->port && !rig_check_port(suite->rig, port->port, &findings)))
		return true;
	if (!port->is_settled)
		port->reason = port->port ? rig_format("It cannot be used.")
					  : rig_format("There is no such RDMA port.");
	suite_adopt_findings(suite, &findings);
	port->is_settled = true;
	port->group = 0;
	return false;
}

static void plan_group(struct suite *suite, const struct group *group)
{
	size_t number = suite->ports.count + 1;
	struct members members = { 0 };

	for (size_t place = 0; place < group->size; place++) {
		struct suite_port *port = cli_append(suite->ports);

		*port = (struct suite_port){ group_name(group, place),
					     group_port(suite->rig, group, place), number };
		if (admit(suite, port, group->size))
			*cli_append(members.list) = suite->ports.count - 1;
	}
	suite->has_group |= group->size > 2;
	if (members.list.count > 1 && suite->options.all_pairs)
		plan_all_pairs(suite, &members);
	else if (members.list.count > 1)
		plan_ring(suite, &members);
	free(members.list.items);
}

/* A port whose link works one way is on that switch, and is to be named as bad. */
static bool join_one_way(const struct rig *rig, const struct probe *probe,
			 const struct probe_link *link, struct groups *groups)
{
	rig_foreach(other, probe->links) {
		struct group *group =
			other->group && (probe_hears(link, other) || probe_hears(other, link))
				? groups_find(rig, groups, probe_port(rig, other->link))
				: NULL;

		if (group) {
			group_append(group, probe_port(rig, link->link)->name);
			return true;
		}
	}
	return false;
}

/* A pulled cable looks like a port that never had one, so such ports fail nothing. */
static struct groups find_groups(struct suite *suite)
{
	static const struct groups none;
	const struct rig *rig = suite->rig;
	struct rig_findings findings = { 0 };
	struct probe probe = { 0 };
	struct groups groups;

	probe_ports_not_spared(rig, &none, &probe);
	groups = groups_probed(rig, &probe, &none);
	rig_foreach(port, rig->ports) {
		const struct probe_link *link = probe_find(&probe, probe_key(port));
		const char *reason =
			link ? "it hears no other port" : port_spared_because(rig, &none, port);

		if (link && link->skipped)
			reason = "it shares its physical port with another";
		if (groups.list.count && reason &&
		    !(link && (link->group || join_one_way(rig, &probe, link, &groups))))
			*cli_append(suite->untested) = (struct untested_port){ port, reason };
	}
	probe_free(&probe);
	if (!groups.list.count) {
		rig_explain_unpaired(rig, NULL, &findings);
		suite->refusal = suite_adopt_findings(suite, &findings);
	}
	return groups;
}

static void plan_default_loop(struct suite *suite, const char *ports)
{
	struct rig_findings findings = { 0 };
	struct groups groups = { 0 };
	struct rig_loop_names names = { 0 };
	struct rig_loop loop;
	struct rig_path path;

	if (ports) {
		names = rig_group_pair(ports, 0, 1);
	} else if (!rig_loop_implied(suite->rig, NULL, &loop, NULL)) {
		rig_default_path(suite->rig, NULL, RIG_ANY_FAMILY, &path, &findings);
	} else if (suite->rig->recorded.count) {
		names = *suite->rig->recorded.items;
	} else if (!check_loop_is_free(suite->rig, &loop, &findings)) {
		rig_set(names.name[0], loop.end[0].port->name);
		rig_set(names.name[1], loop.end[1].port->name);
	}
	if (findings.list.count) {
		suite->refusal = suite_adopt_findings(suite, &findings);
		return;
	}
	groups = groups_known(suite->rig, rig_names_text(&names).text);
	plan_group(suite, groups.list.items);
	groups_free(&groups);
}

void suite_choose_loops(struct suite *suite, const char *ports, bool all)
{
	struct groups groups = all ? groups_known(suite->rig, ports) : (struct groups){ 0 };

	if (all && !groups.list.count)
		groups = find_groups(suite);
	rig_foreach(group, groups.list)
		plan_group(suite, group);
	if (!groups.list.count && !*suite->refusal.text)
		plan_default_loop(suite, ports);
	if (ports || !all)
		suite_note_left_out(suite);
	groups_free(&groups);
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

/* A loop that never connects has no counts to give a direction, and probes do. */
void suite_probe_bad_ports(struct suite *suite)
{
	struct probe probe = { .hurried = true };
	bool any = false;

	suite_judge(suite);
	rig_foreach(port, suite->ports) {
		if (port->group && port->port)
			probe_add(&probe, probe_key(port->port));
		any |= port->group && port->health == HEALTH_BAD;
	}
	if (any)
		probe_run(suite->rig, &probe);
	rig_foreach(port, suite->ports) {
		const struct probe_link *link = any && port->group && port->port
							? probe_find(&probe, probe_key(port->port))
							: NULL;
		bool is_heard = false;

		rig_foreach(other, probe.links)
			is_heard |= link && probe_hears(other, link);
		port->is_unheard = link && link->sent && link->heard.count && !is_heard;
		port->is_deaf = link && !link->heard.count && is_heard;
	}
	probe_free(&probe);
}
