/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Which ports a command may use, and which of them reach each other. */
#ifndef HOST_GROUPS_H
#define HOST_GROUPS_H

#include "decide/loop.h"
#include "host/probe.h"

/* By name, since up reads the rig again after each change. */
struct group {
	char *ports; /* "A,B,C..." */
	size_t size;
	const char *origin;
};

struct groups {
	RIG_LIST(struct group) list;
};

struct group *groups_add(struct groups *groups, const char *origin);
void group_append(struct group *group, const char *name);
/* The group @named, without its repeats; or if that is NULL, those of the record. */
struct groups groups_known(const struct rig *rig, const char *named);
/* The ports keep their order and their names, if they are in one of the @known groups. */
struct groups groups_probed(const struct rig *rig, const struct probe *probe,
			    const struct groups *known);
struct group *groups_find(const struct rig *rig, const struct groups *groups,
			  const struct rig_port *port);
void groups_free(struct groups *groups);

bool group_has_name(const struct group *group, const char *name);
struct rig_text group_name(const struct group *group, size_t place);
/* NULL if no port has that name. */
const struct rig_port *group_port(const struct rig *rig, const struct group *group, size_t place);

/* A group's ring joins each port to its two neighbours in the list. Two ports make one loop. */
size_t group_ring_size(const struct group *group);
/* The loops come in rounds, in which no port is used twice: two rounds, or three for an odd size.
 */
struct ring_loop {
	size_t place[2], round;
};
struct ring_loop group_ring_loop(size_t size, size_t index);
struct rig_loop_names group_ring_names(const struct group *group, size_t index);

/* record.c */

struct loop_list {
	RIG_LIST(struct rig_loop_names) loops;
};

/* Adds the loops that were @found to rig->recorded, and the rest of @named, which may be NULL. */
void record_merge(struct rig *rig, const struct loop_list *found, bool is_verified,
		  const char *named);

/* spared.c */

#define PORT_IS_DENIED "this process cannot open its device"
/* Why the port is not to be used, as in "it is not recorded"; or NULL. */
const char *port_spared_because(const struct rig *rig, const struct groups *known,
				const struct rig_port *port);
/* Probes all the other ports. Returns what probe_run() does. */
bool probe_ports_not_spared(const struct rig *rig, const struct groups *known, struct probe *probe);
/* Reports a port of the loop that has an RDMA connection with another host. */
enum rig_effect check_loop_is_free(const struct rig *rig, const struct rig_loop *loop,
				   struct rig_findings *findings);

#endif
