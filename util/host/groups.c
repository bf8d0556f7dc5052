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

struct text group_name(const struct group *group, size_t place)
{
	struct loop_names names = group_pair(group->ports, place, place);

	return text_format("%s", names.name[0]);
}

static const struct port *port_named(const struct snapshot *snap, const char *name)
{
	struct loop_end end;

	return find_end(snap, name, &end) ? end.port : NULL;
}

const struct port *group_port(const struct snapshot *snap, const struct group *group, size_t place)
{
	return port_named(snap, group_name(group, place).text);
}

bool group_has_name(const struct group *group, const char *name)
{
	for (size_t place = 0; place < group->size; place++)
		if (!strcmp(group_name(group, place).text, name))
			return true;
	return false;
}

/* A repeat among the first two stays, so that the loop's checks report it. */
static void add_named(const struct snapshot *snap, const char *named, struct groups *groups)
{
	const struct group given = { (char *)named, group_name_count(named) };
	struct group *group = groups_add(groups, "named");

	for (size_t place = 0; place < given.size; place++)
		if (place < 2 ||
		    group_place(snap, group->ports, group_port(snap, &given, place)) < 0)
			group_append(group, group_name(&given, place).text);
}

/* The list of saved loops has only loops. Those that share a port are one group. */
static void add_saved(const struct snapshot *snap, const struct loop_names *first,
		      struct groups *groups)
{
	struct group *group = groups_add(groups, "recorded"), reached = { 0 };

	group_append(&reached, first->name[SIDE_A]);
	for (size_t place = 0; place < reached.size; place++) {
		struct text name = group_name(&reached, place);

		list_foreach(names, snap->saved_loops)
			for (int side = 0; side < 2; side++)
				if (!strcmp(names->name[side], name.text) &&
				    !group_has_name(&reached, names->name[!side]))
					group_append(&reached, names->name[!side]);
	}
	group_append(group, first->name[SIDE_A]);
	group_append(group, first->name[SIDE_B]);
	list_foreach(names, snap->saved_loops)
		for (int side = 0; side < 2; side++)
			if (group_has_name(&reached, names->name[side]) &&
			    !group_has_name(group, names->name[side]))
				group_append(group, names->name[side]);
	free(reached.ports);
}

struct groups groups_known(const struct snapshot *snap, const char *named)
{
	struct groups groups = { 0 };

	if (named) {
		add_named(snap, named, &groups);
		return groups;
	}
	list_foreach(names, snap->saved_loops) {
		bool is_new = true;

		list_foreach(group, groups.list)
			is_new &= !group_has_name(group, names->name[SIDE_A]);
		if (is_new)
			add_saved(snap, names, &groups);
	}
	return groups;
}

struct group *groups_find(const struct snapshot *snap, const struct groups *groups,
			  const struct port *port)
{
	list_foreach(group, groups->list)
		if (group_place(snap, group->ports, port) >= 0)
			return group;
	return NULL;
}

static const struct probe_link *link_of(const struct snapshot *snap, const struct probe *probe,
					const struct port *port)
{
	const struct probe_link *link = port ? probe_find(probe, probe_key(port)) : NULL;

	return link && link->group && probe_port(snap, link->link) == port ? link : NULL;
}

static void add_member(const struct snapshot *snap, const struct probe_link *link, const char *name,
		       struct group *group)
{
	bool names_a_vlan = link_named(snap, name)->vlan;

	group_append(group,
		     link->vlan && !names_a_vlan ? link_by_index(snap, link->vlan)->name : name);
	if (link->heard.count)
		group->origin = "probed";
}

static void add_probed(const struct snapshot *snap, const struct probe *probe, int label,
		       const struct group *known, struct group *group)
{
	list_foreach(link, probe->links)
		if (known && link->group == label &&
		    group_place(snap, known->ports, probe_port(snap, link->link)) < 0)
			known = NULL;

	for (size_t i = 0; i < (known ? known->size : snap->ports.count); i++) {
		const struct port *port =
			known ? group_port(snap, known, i) : &snap->ports.items[i];
		const struct probe_link *link = link_of(snap, probe, port);

		if (link && link->group == label)
			add_member(snap, link, known ? group_name(known, i).text : port->name,
				   group);
	}
}

struct groups groups_probed(const struct snapshot *snap, const struct probe *probe,
			    const struct groups *known)
{
	struct groups groups = { 0 };

	list_foreach(port, snap->ports) {
		const struct probe_link *link = link_of(snap, probe, port);

		if (link && !groups_find(snap, &groups, port))
			add_probed(snap, probe, link->group, groups_find(snap, known, port),
				   groups_add(&groups, "routed"));
	}
	return groups;
}

void groups_free(struct groups *groups)
{
	list_foreach(group, groups->list)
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

struct loop_names group_ring_names(const struct group *group, size_t index)
{
	struct ring_loop loop = group_ring_loop(group->size, index);

	return group_pair(group->ports, loop.place[0], loop.place[1]);
}
