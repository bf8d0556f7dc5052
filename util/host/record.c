/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * What up adds to the record. No port ever leaves it here, since test --all would then pass a host
 * on which that port is dead. No I/O.
 */
#include <stdlib.h>
#include <string.h>

#include "base/cli.h"
#include "host/groups.h"

static bool is_same_port(const struct rig *rig, const char *a, const char *b)
{
	struct rig_end end[2];

	return !strcmp(a, b) || (rig_find_end(rig, a, &end[0]) && rig_find_end(rig, b, &end[1]) &&
				 end[0].port == end[1].port);
}

/* The name that the port has in @list, or NULL. */
static const char *name_in(const struct rig *rig, const struct loop_list *list, const char *name)
{
	rig_foreach(names, list->loops)
		for (int side = 0; side < 2; side++)
			if (is_same_port(rig, names->name[side], name))
				return names->name[side];
	return NULL;
}

static bool has_both_ports(const struct rig *rig, const struct loop_list *list,
			   const struct rig_loop_names *names)
{
	return name_in(rig, list, names->name[0]) && name_in(rig, list, names->name[1]);
}

static bool is_listed(const struct loop_list *list, const struct rig_loop_names *names)
{
	rig_foreach(known, list->loops)
		if (!strcmp(rig_names_text(known).text, rig_names_text(names).text))
			return true;
	return false;
}

/* Loops are joined into groups by their names, so a port keeps one name. */
static void add(const struct rig *rig, struct loop_list *list, struct rig_loop_names names)
{
	for (int side = 0; side < 2; side++) {
		const char *known = name_in(rig, list, names.name[side]);

		if (known)
			rig_set(names.name[side], known);
	}
	if (!is_listed(list, &names))
		*cli_append(list->loops) = names;
}

/* Their cabling is unknown. They are paired in their order, and a last one joins a neighbour. */
static void add_absent(const struct rig *rig, struct loop_list *list, const char *named)
{
	size_t size = rig_group_size(named);

	for (size_t place = 0; place < size; place++) {
		struct rig_loop_names names = rig_group_pair(named, place ? place - 1 : 1, place);

		if (name_in(rig, list, names.name[1]))
			continue;
		for (size_t later = size - 1; later > place; later--) {
			struct rig_loop_names pair = rig_group_pair(named, place, later);

			if (!name_in(rig, list, pair.name[1]) &&
			    !is_same_port(rig, pair.name[0], pair.name[1]))
				names = pair;
		}
		add(rig, list, names);
	}
}

/* Whether a loop that this run of up has not tried still looks usable. */
static bool stands_aside(const struct rig *rig, const struct rig_loop_names *names,
			 const struct loop_list *found)
{
	struct rig_end end;

	for (int side = 0; side < 2; side++)
		if (name_in(rig, found, names->name[side]) ||
		    !rig_find_end(rig, names->name[side], &end) ||
		    end.port->state != RIG_PORT_ACTIVE)
			return false;
	return true;
}

void record_merge(struct rig *rig, const struct loop_list *found, bool is_verified,
		  const char *named)
{
	const struct loop_list old = { { rig->recorded.items, rig->recorded.count } };
	struct loop_list merged = { 0 };

	/* The first loop is the default one, so the loops that work lead, in their old order. */
	rig_foreach(names, old.loops)
		if (!is_verified || is_listed(found, names) ||
		    (named && stands_aside(rig, names, found)))
			add(rig, &merged, *names);
	rig_foreach(names, found->loops)
		if (is_verified || !has_both_ports(rig, &old, names))
			add(rig, &merged, *names);
	rig_foreach(names, old.loops)
		if (!has_both_ports(rig, found, names))
			add(rig, &merged, *names);
	if (named)
		add_absent(rig, &merged, named);

	free(old.loops.items);
	rig->recorded.items = merged.loops.items;
	rig->recorded.count = merged.loops.count;
}
