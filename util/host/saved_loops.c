/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * What up adds to the list of saved loops. No port ever leaves it here, since test --all would then
 * pass a host on which that port is dead. No I/O.
 */
#include <stdlib.h>
#include <string.h>

#include "base/cli.h"
#include "host/groups.h"

static bool is_same_port(const struct snapshot *snap, const char *a, const char *b)
{
	struct loop_end end[2];

	return !strcmp(a, b) || (find_end(snap, a, &end[0]) && find_end(snap, b, &end[1]) &&
				 end[0].port == end[1].port);
}

/* The name that the port has in @list, or NULL. */
static const char *name_in(const struct snapshot *snap, const struct loop_list *list,
			   const char *name)
{
	list_foreach(names, list->loops)
		for (int side = 0; side < 2; side++)
			if (is_same_port(snap, names->name[side], name))
				return names->name[side];
	return NULL;
}

static bool has_both_ports(const struct snapshot *snap, const struct loop_list *list,
			   const struct loop_names *names)
{
	return name_in(snap, list, names->name[0]) && name_in(snap, list, names->name[1]);
}

static bool is_listed(const struct loop_list *list, const struct loop_names *names)
{
	list_foreach(known, list->loops)
		if (!strcmp(names_text(known).text, names_text(names).text))
			return true;
	return false;
}

/* Loops are joined into groups by their names, so a port keeps one name. */
static void add(const struct snapshot *snap, struct loop_list *list, struct loop_names names)
{
	for (int side = 0; side < 2; side++) {
		const char *known = name_in(snap, list, names.name[side]);

		if (known)
			text_set(names.name[side], known);
	}
	if (!is_listed(list, &names))
		*cli_append(list->loops) = names;
}

/* Their cabling is unknown. They are paired in their order, and a last one joins a neighbour. */
static void add_absent(const struct snapshot *snap, struct loop_list *list, const char *named)
{
	size_t size = group_name_count(named);

	for (size_t place = 0; place < size; place++) {
		struct loop_names names = group_pair(named, place ? place - 1 : 1, place);

		if (name_in(snap, list, names.name[1]))
			continue;
		for (size_t later = size - 1; later > place; later--) {
			struct loop_names pair = group_pair(named, place, later);

			if (!name_in(snap, list, pair.name[1]) &&
			    !is_same_port(snap, pair.name[0], pair.name[1]))
				names = pair;
		}
		add(snap, list, names);
	}
}

/* Whether a loop that this run of up has not tried still looks usable. */
static bool stands_aside(const struct snapshot *snap, const struct loop_names *names,
			 const struct loop_list *found)
{
	struct loop_end end;

	for (int side = 0; side < 2; side++)
		if (name_in(snap, found, names->name[side]) ||
		    !find_end(snap, names->name[side], &end) || end.port->state != STATE_ACTIVE)
			return false;
	return true;
}

void saved_loops_merge(struct snapshot *snap, const struct loop_list *found, bool is_verified,
		       const char *named)
{
	const struct loop_list old = { { snap->saved_loops.items, snap->saved_loops.count } };
	struct loop_list merged = { 0 };

	/* The first loop is the default one, so the loops that work lead, in their old order. */
	list_foreach(names, old.loops)
		if (!is_verified || is_listed(found, names) ||
		    (named && stands_aside(snap, names, found)))
			add(snap, &merged, *names);
	list_foreach(names, found->loops)
		if (is_verified || !has_both_ports(snap, &old, names))
			add(snap, &merged, *names);
	list_foreach(names, old.loops)
		if (!has_both_ports(snap, found, names))
			add(snap, &merged, *names);
	if (named)
		add_absent(snap, &merged, named);

	free(old.loops.items);
	snap->saved_loops.items = merged.loops.items;
	snap->saved_loops.count = merged.loops.count;
}
