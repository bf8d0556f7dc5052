/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "host/groups.h"

#include <stdlib.h>
#include <string.h>

#include "base/cli.h"

struct group *groups_add(struct groups *groups, const char *origin)
{
	struct group *group = cli_append(groups->list);

	group->origin = origin;
	return group;
}

void group_append(struct group *group, const char *name)
{
	char *ports =
		group->size ? cli_format("%s,%s", group->ports, name) : cli_format("%s", name);

	free(group->ports);
	group->ports = ports;
	group->size++;
}

struct rig_text group_name(const struct group *group, size_t place)
{
	struct rig_loop_names names = rig_group_pair(group->ports, place, place);

	return rig_format("%s", names.name[0]);
}

static const struct rig_port *port_named(const struct rig *rig, const char *name)
{
	struct rig_end end;

	return rig_find_end(rig, name, &end) ? end.port : NULL;
}

const struct rig_port *group_port(const struct rig *rig, const struct group *group, size_t place)
{
	return port_named(rig, group_name(group, place).text);
}

bool group_has_name(const struct group *group, const char *name)
{
	for (size_t place = 0; place < group->size; place++)
		if (!strcmp(group_name(group, place).text, name))
			return true;
	return false;
}

/* A repeat among the first two stays, so that the loop's checks report it. */
static void add_named(const struct rig *rig, const char *named, struct groups *groups)
{
	const struct group given = { (char *)named, rig_group_size(named) };
	struct group *group = groups_add(groups, "named");

	for (size_t place = 0; place < given.size; place++)
		if (place < 2 ||
		    rig_group_place(rig, group->ports, group_port(rig, &given, place)) < 0)
			group_append(group, group_name(&given, place).text);
}

/* The record has only loops. Those that share a port are one group. */
static void add_recorded(const struct rig *rig, const struct rig_loop_names *first,
			 struct groups *groups)
{
	struct group *group = groups_add(groups, "recorded"), reached = { 0 };

	group_append(&reached, first->name[RIG_SIDE_A]);
	for (size_t place = 0; place < reached.size; place++) {
		struct rig_text name = group_name(&reached, place);

		rig_foreach(names, rig->recorded)
			for (int side = 0; side < 2; side++)
				if (!strcmp(names->name[side], name.text) &&
				    !group_has_name(&reached, names->name[!side]))
					group_append(&reached, names->name[!side]);
	}
	group_append(group, first->name[RIG_SIDE_A]);
	group_append(group, first->name[RIG_SIDE_B]);
	rig_foreach(names, rig->recorded)
		for (int side = 0; side < 2; side++)
			if (group_has_name(&reached, names->name[side]) &&
			    !group_has_name(group, names->name[side]))
				group_append(group, names->name[side]);
	free(reached.ports);
}

struct groups groups_known(const struct rig *rig, const char *named)
{
	struct groups groups = { 0 };

	if (named) {
		add_named(rig, named, &groups);
		return groups;
	}
	rig_foreach(names, rig->recorded) {
		bool is_new = true;

		rig_foreach(group, groups.list)
			is_new &= !group_has_name(group, names->name[RIG_SIDE_A]);
		if (is_new)
			add_recorded(rig, names, &groups);
	}
	return groups;
}

struct group *groups_find(const struct rig *rig, const struct groups *groups,
			  const struct rig_port *port)
{
	rig_foreach(group, groups->list)
		if (rig_group_place(rig, group->ports, port) >= 0)
			return group;
	return NULL;
}

static const struct probe_link *link_of(const struct rig *rig, const struct probe *probe,
					const struct rig_port *port)
{
	const struct probe_link *link = port ? probe_find(probe, probe_key(port)) : NULL;

	return link && link->group && probe_port(rig, link->link) == port ? link : NULL;
}

static void add_member(const struct rig *rig, const struct probe_link *link, const char *name,
		       struct group *group)
{
	bool names_a_vlan = rig_link_named(rig, name)->vlan;

	group_append(group, link->vlan && !names_a_vlan ? rig_link(rig, link->vlan)->name : name);
	if (link->heard.count)
		group->origin = "probed";
}

static void add_probed(const struct rig *rig, const struct probe *probe, int label,
		       const struct group *known, struct group *group)
{
	rig_foreach(link, probe->links)
		if (known && link->group == label &&
		    rig_group_place(rig, known->ports, probe_port(rig, link->link)) < 0)
			known = NULL;

	for (size_t i = 0; i < (known ? known->size : rig->ports.count); i++) {
		const struct rig_port *port =
			known ? group_port(rig, known, i) : &rig->ports.items[i];
		const struct probe_link *link = link_of(rig, probe, port);

		if (link && link->group == label)
			add_member(rig, link, known ? group_name(known, i).text : port->name,
				   group);
	}
}

struct groups groups_probed(const struct rig *rig, const struct probe *probe,
			    const struct groups *known)
{
	struct groups groups = { 0 };

	rig_foreach(port, rig->ports) {
		const struct probe_link *link = link_of(rig, probe, port);

		if (link && !groups_find(rig, &groups, port))
			add_probed(rig, probe, link->group, groups_find(rig, known, port),
				   groups_add(&groups, "routed"));
	}
	return groups;
}

void groups_free(struct groups *groups)
{
	rig_foreach(group, groups->list)
		free(group->ports);
	free(groups->list.items);
	*groups = (struct groups){ 0 };
}

size_t group_ring_size(const struct group *group)
{
	return group->size > 2 ? group->size : 1;
}

struct ring_loop group_ring_loop(size_t size, size_t index)
{
	size_t round = index / (size / 2),
	       first = round < 2 ? 2 * (index % (size / 2)) + round : size - 1;

	if (first == size - 1)
		return (struct ring_loop){ { 0, first }, round };
	return (struct ring_loop){ { first, first + 1 }, round };
}

struct rig_loop_names group_ring_names(const struct group *group, size_t index)
{
	struct ring_loop loop = group_ring_loop(group->size, index);

	return rig_group_pair(group->ports, loop.place[0], loop.place[1]);
}
