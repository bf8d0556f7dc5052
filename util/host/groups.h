/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Which ports a command may use, and which of them reach each other. */
#ifndef HOST_GROUPS_H
#define HOST_GROUPS_H

#include "decide/loop.h"
#include "host/probe.h"

/* By name, since up reads the snapshot again after each change. */
struct group {
	char *ports; /* "A,B,C..." */
	size_t size;
	const char *origin;
};

struct groups {
	LIST_OF(struct group) list;
};

struct group *groups_add(struct groups *groups, const char *origin);
void group_append(struct group *group, const char *name);
/* The group @named, without its repeats; or if that is NULL, those of the list of saved loops. */
struct groups groups_known(const struct snapshot *snap, const char *named);
/* The ports keep their order and their names, if they are in one of the @known groups. */
struct groups groups_probed(const struct snapshot *snap, const struct probe *probe,
			    const struct groups *known);
struct group *groups_find(const struct snapshot *snap, const struct groups *groups,
			  const struct port *port);
void groups_free(struct groups *groups);

bool group_has_name(const struct group *group, const char *name);
struct text group_name(const struct group *group, size_t place);
/* NULL if no port has that name. */
const struct port *group_port(const struct snapshot *snap, const struct group *group, size_t place);

/* A group's ring joins each port to its two neighbours in the list. Two ports make one loop. */
size_t group_ring_size(const struct group *group);
/* The loops come in rounds, in which no port is used twice: two rounds, or three for an odd size.
 */
struct ring_loop {
	size_t place[2], round;
};
struct ring_loop group_ring_loop(size_t size, size_t index);
struct loop_names group_ring_names(const struct group *group, size_t index);

/* saved_loops.c */

struct loop_list {
	LIST_OF(struct loop_names) loops;
};

/* Adds the loops that were @found to snap->saved, and the rest of @named, which may be NULL. */
void saved_loops_merge(struct snapshot *snap, const struct loop_list *found, bool is_verified,
		       const char *named);

/* spared.c */

#define PORT_IS_DENIED "this process cannot open its device"
/* Why the port is not to be used, as in "it is not saved"; or NULL. */
const char *port_spared_because(const struct snapshot *snap, const struct groups *known,
				const struct port *port);
/* Probes all the other ports. Returns what probe_run() does. */
bool probe_ports_not_spared(const struct snapshot *snap, const struct groups *known,
			    struct probe *probe);
/* Reports a port of the loop that has an RDMA connection with another host. */
enum effect check_loop_is_free(const struct snapshot *snap, const struct loop *loop,
			       struct findings *findings);

#endif
