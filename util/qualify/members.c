/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Which ports are expected to work, and which of them reach each other. */
#include <stdlib.h>

#include "base/cli.h"
#include "decide/choice.h"
#include "host/groups.h"
#include "host/work.h"
#include "qualify/suite.h"

static struct suite_port *add_port(struct suite *suite, struct text name, const struct port *port,
				   bool is_named)
{
	struct suite_port *added = cli_append(suite->ports);

	*added = (struct suite_port){ name, port, .is_named = is_named };
	added->has_no_link = port && port->state == STATE_DOWN &&
			     (!port->link || link_by_index(suite->snap, port->link)->up);
	return added;
}

/* In a pair, a port that cannot work has its loop refused, which gives the findings. */
static void add_pair(struct suite *suite, const struct group *group)
{
	size_t number = suite->ports.count + 1;

	for (size_t place = 0; place < 2; place++) {
		struct suite_port *port = add_port(suite, group_name(group, place),
						   group_port(suite->snap, group, place), true);

		port->group = number;
		port->may_end_a_cable = port->reaches_its_group = true;
	}
}

static void leave_out_if_unusable(struct suite *suite, struct suite_port *port)
{
	struct findings findings = { 0 };

	if (!port->port)
		port->left_out = text_format("There is no such RDMA port.");
	else if (check_port(suite->snap, port->port, &findings))
		port->left_out =
			text_format(port->has_no_link ? "It has no link." : "It cannot be used.");
	suite_adopt_findings(suite, &findings);
}

static const struct probe_link *link_of(const struct probe *probe, const struct suite_port *port)
{
	return port->port && !*port->left_out.text ? probe_find(probe, probe_key(port->port))
						   : NULL;
}

/* Of a port that is in no group. That it hears nobody means something only if others do. */
static void take_silence(const struct probe *probe, struct suite_port *port)
{
	const struct probe_link *link = link_of(probe, port);
	bool is_heard = false, do_probes_pass = false;

	list_foreach(other, probe->links) {
		is_heard |= link && probe_hears(other, link);
		do_probes_pass |= other->heard.count > 0;
	}
	if (!link || link->group || link->skipped || !do_probes_pass)
		return;
	port->is_unheard = link->sent && !is_heard;
	port->is_deaf = !link->heard.count;
}

static void merge_groups(struct suite *suite, size_t from, size_t into)
{
	list_foreach(port, suite->ports)
		if (port->group == from)
			port->group = into;
}

static size_t group_size(const struct suite *suite, size_t group)
{
	size_t size = 0;

	list_foreach(port, suite->ports)
		size += group && port->group == group;
	return size;
}

/* Gives the ports from @first on their groups. A link that works one way joins two ports too. */
static void group_by_probes(struct suite *suite, size_t first, const struct probe *probe)
{
	struct suite_port *ports = suite->ports.items;

	for (size_t i = first; i < suite->ports.count; i++) {
		const struct probe_link *link = link_of(probe, &ports[i]);

		ports[i].group = *ports[i].left_out.text ? 0 : i + 1;
		take_silence(probe, &ports[i]);
		for (size_t j = first; link && j < i; j++) {
			const struct probe_link *other = link_of(probe, &ports[j]);

			if (other && ((link->group && link->group == other->group) ||
				      probe_hears(link, other) || probe_hears(other, link)))
				merge_groups(suite, ports[i].group, ports[j].group);
		}
	}
	for (size_t i = first; i < suite->ports.count; i++)
		ports[i].reaches_its_group = group_size(suite, ports[i].group) > 1;
}

/*
 * Named ports that reach no other are still tried, since probes can be filtered: with each other,
 * or else in the largest group. Unless there is a switch, two such ports may be one dead cable.
 */
static void place_strays(struct suite *suite, size_t first)
{
	struct suite_port *ports = suite->ports.items;
	size_t strays = 0, stray_group = 0, largest = 0;

	for (size_t i = first; i < suite->ports.count; i++) {
		strays += !ports[i].reaches_its_group;
		if (ports[i].reaches_its_group &&
		    group_size(suite, ports[i].group) > group_size(suite, largest))
			largest = ports[i].group;
	}
	for (size_t i = first; i < suite->ports.count; i++) {
		ports[i].may_end_a_cable = ports[i].reaches_its_group
						   ? group_size(suite, ports[i].group) == 2
						   : strays > 1 && group_size(suite, largest) < 3;
		if (ports[i].group && !ports[i].reaches_its_group)
			stray_group = ports[i].group = stray_group ?: ports[i].group;
	}
	if (group_size(suite, stray_group) != 1)
		return;
	if (!largest) {
		ports[stray_group - 1].lacks_partner = true;
		ports[stray_group - 1].left_out = text_format("None of its partners can be used.");
	}
	merge_groups(suite, stray_group, largest);
}

static void add_named(struct suite *suite, const struct group *group)
{
	size_t first = suite->ports.count;
	struct probe probe = { 0 };

	if (group->size == 2) {
		add_pair(suite, group);
		return;
	}
	for (size_t place = 0; place < group->size; place++) {
		struct suite_port *port = add_port(suite, group_name(group, place),
						   group_port(suite->snap, group, place), true);

		leave_out_if_unusable(suite, port);
		if (!*port->left_out.text)
			probe_add(&probe, probe_key(port->port));
	}
	probe_run(suite->snap, &probe);
	group_by_probes(suite, first, &probe);
	place_strays(suite, first);
	probe_free(&probe);
}

/* Why nobody would expect the port to work, or NULL. */
static const char *why_not_expected(const struct snapshot *snap, const struct port *port,
				    const struct probe_link *link)
{
	if (port_is_uplink(snap, port))
		return "it carries the host's default route";
	if (port->access == ACCESS_DENIED)
		return PORT_IS_DENIED;
	if (link && link->skipped)
		return "it shares its physical port with another";
	if (link && link->group)
		return NULL;
	if (port->link && !link_by_index(snap, port->link)->up)
		return "it is switched off";
	if (port_bond(snap, port))
		return "it is a member of a bond";
	if (port->raw_ethernet)
		return "it speaks no RDMA";
	return *port->physical_function ? "it is a virtual function" : NULL;
}

/* A pulled cable looks like a port that never had one, so such a port is unknown, and not bad. */
static void leave_out_lone_ports(struct suite *suite, size_t first, const struct probe *probe)
{
	struct suite_port *ports = suite->ports.items;
	struct text others = { "" };

	list_foreach(port, suite->ports)
		if (port->is_named || port->reaches_its_group)
			text_join(&others, ",", port->name.text);
	for (struct suite_port *port = ports + first; port < ports + suite->ports.count; port++) {
		const char *why = first ? "up has not saved it" : "it hears no other port";

		port->may_end_a_cable = group_size(suite, port->group) == 2;
		if (port->reaches_its_group)
			continue;
		if (port->has_no_link)
			why = "it has no link";
		else if (!link_of(probe, port))
			why = "another RDMA connection uses it";
		*cli_append(suite->untested) = (struct untested_port){ port->port, why, true };
		port->left_out =
			text_format("It was not tested, since %s. To leave it out, give --ports %s",
				    why, others.text);
		port->group = 0;
	}
}

/* The ports that nobody has named, beside those that are @saved. */
static void add_expected(struct suite *suite, const struct groups *saved)
{
	static const struct groups none;
	const struct snapshot *snap = suite->snap;
	size_t first = suite->ports.count;
	struct findings findings = { 0 };
	struct probe probe = { 0 };
	bool has_group = first, has_probed = false;

	list_foreach(port, snap->ports) {
		const struct probe_link *link;
		const char *why;

		if (groups_find(snap, saved, port))
			continue;
		if (!has_probed)
			probe_ports_not_spared(snap, &none, &probe);
		has_probed = true;
		link = probe_find(&probe, probe_key(port));
		why = why_not_expected(snap, port, link);
		if (why)
			*cli_append(suite->untested) = (struct untested_port){ port, why };
		else
			add_port(suite,
				 text_format("%s", link && link->vlan
							   ? link_by_index(snap, link->vlan)->name
							   : port->name),
				 port, false);
	}
	group_by_probes(suite, first, &probe);
	list_foreach(port, suite->ports)
		has_group |= port->reaches_its_group;
	if (has_group) {
		leave_out_lone_ports(suite, first, &probe);
	} else {
		suite->ports.count = suite->untested.count = 0;
		explain_unpaired(snap, NULL, &findings);
		suite->refusal = suite_adopt_findings(suite, &findings);
	}
	probe_free(&probe);
}

static void add_default_loop(struct suite *suite)
{
	struct findings findings = { 0 };
	struct groups groups = { 0 };
	struct loop_names names = { 0 };
	struct loop loop;
	struct path path;

	if (!loop_implied(suite->snap, NULL, &loop, NULL)) {
		default_path(suite->snap, NULL, FAMILY_ANY, &path, &findings);
	} else if (suite->snap->saved_loops.count) {
		names = *suite->snap->saved_loops.items;
	} else if (!check_loop_is_free(suite->snap, &loop, &findings)) {
		text_set(names.name[0], loop.end[0].port->name);
		text_set(names.name[1], loop.end[1].port->name);
	}
	if (findings.list.count) {
		suite->refusal = suite_adopt_findings(suite, &findings);
		return;
	}
	groups = groups_known(suite->snap, names_text(&names).text);
	add_pair(suite, groups.list.items);
	groups_free(&groups);
}

void suite_choose_ports(struct suite *suite, const char *ports, bool all)
{
	struct groups groups =
		all || ports ? groups_known(suite->snap, ports) : (struct groups){ 0 };

	list_foreach(group, groups.list)
		(all ? add_named : add_pair)(suite, group);
	if (all && !ports && (!groups.list.count || journal_is_probed()))
		add_expected(suite, &groups);
	if (!suite->ports.count && !*suite->refusal.text)
		add_default_loop(suite);
	groups_free(&groups);
}

void suite_probe_again(struct suite *suite)
{
	struct probe probe = { .hurried = true };

	list_foreach(port, suite->ports)
		if (port->group && port->port)
			probe_add(&probe, probe_key(port->port));
	probe_run(suite->snap, &probe);
	list_foreach(port, suite->ports)
		take_silence(&probe, port);
	probe_free(&probe);
}
