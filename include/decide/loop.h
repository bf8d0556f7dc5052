/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Which two ports are the loop. */
#ifndef DECIDE_LOOP_H
#define DECIDE_LOOP_H

#include "model/drivers.h"
#include "model/finding.h"
#include "model/snapshot.h"

#define SEE_CABLING " \"fi_loopnic list --probe\" shows the cabling."

/* One end of a loop. If it was named by a VLAN or an address, only that is used. */
struct loop_end {
	const struct port *port;
	int link;
	const struct link_addr *addr;
};

struct loop {
	struct loop_end end[2];
	const char *origin; /* how it was chosen, in words */
};

static inline enum side opposite_side(enum side side)
{
	return side == SIDE_A ? SIDE_B : SIDE_A;
}

/* Finds the port that one item of "A,B" names. */
bool find_end(const struct snapshot *snap, const char *name, struct loop_end *end);

/* The place of @port in the group "A,B,C...", or -1. */
int group_place(const struct snapshot *snap, const char *group, const struct port *port);

/* These return false, and report why, if there is no such loop. @findings may be NULL. */
/* The group's loop that has the ports @named, of which either may be NULL. */
bool loop_in_group(const struct snapshot *snap, const char *group,
		   const struct port *const named[2], struct loop *loop, struct findings *findings);
/* The first two of @ports. */
bool loop_from_text(const struct snapshot *snap, const char *ports, struct loop *loop,
		    struct findings *findings);
bool loop_saved(const struct snapshot *snap, size_t index, struct loop *loop,
		struct findings *findings);
/* The loop for a request that sets no ports. @named is a port that it names, or NULL. */
bool loop_implied(const struct snapshot *snap, const struct port *named, struct loop *loop,
		  struct findings *findings);

/* For the loop of the only two ports, of which @busy has a connection with another host. */
enum effect report_in_service(const struct snapshot *snap, const struct loop *loop,
			      const struct port *busy, struct findings *findings);

enum side loop_side(const struct loop *loop, const struct port *port);

/* Whether plain verbs can reach the port by its LID, or by a default GID of RoCE v1. */
bool needs_no_address(const struct snapshot *snap, const struct port *port);

/* The faults of one port, and of two ports as a loop, whatever their addresses. */
enum effect check_port(const struct snapshot *snap, const struct port *port,
		       struct findings *findings);
enum effect check_ports(const struct snapshot *snap, const struct port *a, const struct port *b,
			struct findings *findings);
/* The netdev of an InfiniBand port, which plain verbs does without. Reports it with @effect. */
enum effect check_ipoib(const struct snapshot *snap, const struct port *port, enum effect effect,
			struct findings *findings);
enum effect check_loop_ipoib(const struct snapshot *snap, const struct port *a,
			     const struct port *b, enum effect effect, struct findings *findings);
enum effect check_flow_control(const struct snapshot *snap, const struct port *const port[2],
			       struct findings *findings);
enum effect check_distinct(const struct snapshot *snap, const struct port *a, const struct port *b,
			   struct findings *findings);
enum effect report_bond(const struct snapshot *snap, const struct port *port, enum effect effect,
			struct findings *findings);
/* @error is what observe_snapshot() returned. */
enum effect report_unreadable(int error, struct findings *findings);
enum effect report_no_device(const struct snapshot *snap, struct findings *findings);

#endif
