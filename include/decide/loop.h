/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Which two ports are the loop. */
#ifndef RIG_LOOP_H
#define RIG_LOOP_H

#include "model/drivers.h"
#include "model/finding.h"
#include "model/snapshot.h"

#define RIG_SEE_CABLING " \"fi_loopnic list --probe\" shows the cabling."

/* One end of a loop. If it was named by a VLAN or an address, only that is used. */
struct rig_end {
	const struct rig_port *port;
	int link;
	const struct rig_addr *addr;
};

struct rig_loop {
	struct rig_end end[2];
	const char *origin; /* how it was chosen, in words */
};

static inline enum rig_side rig_opposite(enum rig_side side)
{
	return side == RIG_SIDE_A ? RIG_SIDE_B : RIG_SIDE_A;
}

/* Finds the port that one item of "A,B" names. */
bool rig_find_end(const struct rig *rig, const char *name, struct rig_end *end);

/* The place of @port in the group "A,B,C...", or -1. */
int rig_group_place(const struct rig *rig, const char *group, const struct rig_port *port);

/* These return false, and report why, if there is no such loop. @findings may be NULL. */
/* The group's loop that has the ports @named, of which either may be NULL. */
bool rig_loop_in_group(const struct rig *rig, const char *group,
		       const struct rig_port *const named[2], struct rig_loop *loop,
		       struct rig_findings *findings);
/* The first two of @ports. */
bool rig_loop_from_text(const struct rig *rig, const char *ports, struct rig_loop *loop,
			struct rig_findings *findings);
bool rig_loop_recorded(const struct rig *rig, size_t index, struct rig_loop *loop,
		       struct rig_findings *findings);
/* The loop for a request that sets no ports. @named is a port that it names, or NULL. */
bool rig_loop_implied(const struct rig *rig, const struct rig_port *named, struct rig_loop *loop,
		      struct rig_findings *findings);

/* For the loop of the only two ports, of which @busy has a connection with another host. */
enum rig_effect rig_report_in_service(const struct rig *rig, const struct rig_loop *loop,
				      const struct rig_port *busy, struct rig_findings *findings);

enum rig_side rig_loop_side(const struct rig_loop *loop, const struct rig_port *port);

/* Whether plain verbs can reach the port by its LID, or by a default GID of RoCE v1. */
bool rig_needs_no_address(const struct rig *rig, const struct rig_port *port);

/* The faults of one port, and of two ports as a loop, whatever their addresses. */
enum rig_effect rig_check_port(const struct rig *rig, const struct rig_port *port,
			       struct rig_findings *findings);
enum rig_effect rig_check_ports(const struct rig *rig, const struct rig_port *a,
				const struct rig_port *b, struct rig_findings *findings);
/* The netdev of an InfiniBand port, which plain verbs does without. Reports it with @effect. */
enum rig_effect rig_check_ipoib(const struct rig *rig, const struct rig_port *port,
				enum rig_effect effect, struct rig_findings *findings);
enum rig_effect rig_check_loop_ipoib(const struct rig *rig, const struct rig_port *a,
				     const struct rig_port *b, enum rig_effect effect,
				     struct rig_findings *findings);
enum rig_effect rig_check_flow_control(const struct rig *rig, const struct rig_port *const port[2],
				       struct rig_findings *findings);
enum rig_effect rig_check_distinct(const struct rig *rig, const struct rig_port *a,
				   const struct rig_port *b, struct rig_findings *findings);
enum rig_effect rig_report_bond(const struct rig *rig, const struct rig_port *port,
				enum rig_effect effect, struct rig_findings *findings);
/* @error is what rig_observe() returned. */
enum rig_effect rig_report_unreadable(int error, struct rig_findings *findings);
enum rig_effect rig_report_no_device(const struct rig *rig, struct rig_findings *findings);

#endif
