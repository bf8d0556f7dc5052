/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What the counters say of the connections. Each check gives its doubt, or the empty text. */
#ifndef PROOF_COUNTER_CHECKS_H
#define PROOF_COUNTER_CHECKS_H

#include "proof/judge.h"

/* The command's connections between two ports, together. */
struct rig_crossing {
	const struct rig_port *port[2];
	uint64_t count, least_bytes, packets;
	bool payloads[RIG_PAYLOADS]; /* whether some connection has that */
};

/* What the command's connections show of one port. */
struct rig_port_use {
	const struct rig_port *partner; /* one that it has a crossing with, or NULL */
	int partners;
	bool sends_multicast;
};

struct rig_evidence {
	const struct rig_ledger *ledger;
	struct rig_interval interval;
	struct rig_port_use *uses; /* one for each of the rig's ports */
};

struct rig_port_use *rig_port_use(const struct rig_evidence *evidence, const struct rig_port *port);
/* The port that @port alone has crossings with, and that has none with another; or NULL. */
const struct rig_port *rig_sole_partner(const struct rig_evidence *evidence,
					const struct rig_port *port);

/* Whether the cable can have carried the crossing. */
struct rig_text rig_check_wire(const struct rig_evidence *evidence,
			       const struct rig_crossing *crossing);
/* Whether the ports' RDMA counters show that payload arrived, if nobody else moved them. */
bool rig_counters_show_arrival(const struct rig_evidence *evidence,
			       const struct rig_crossing *crossing);
/* Whether a counter shows a loop on @port. Loss and other traffic never look like one. */
struct rig_text rig_check_no_loop_shows(const struct rig_evidence *evidence,
					const struct rig_port *port);
/* Whether the counters rule out even one looped packet on @port. */
struct rig_text rig_check_nothing_looped(const struct rig_evidence *evidence,
					 const struct rig_port *port, bool partner_is_recorded);
/* Over the network, even if its QP had gone by then, as that of a peer that exits first has. */
bool rig_every_packet_arrived(const struct rig_evidence *evidence, const struct rig_port *port);
/* Whether @port can have had no RDMA traffic. */
struct rig_text rig_check_quiet(const struct rig_evidence *evidence, const struct rig_port *port);
/* Whether most of its RDMA traffic never left @port. */
bool rig_activity_stayed_inside(const struct rig_evidence *evidence, const struct rig_port *port);
/* What @from sent and its sole partner did not receive. */
struct rig_loss rig_count_loss(const struct rig_evidence *evidence, const struct rig_port *from);
/* What the ports with crossings sent and did not take in, if they count packets as @member does. */
struct rig_loss rig_count_group_loss(const struct rig_evidence *evidence,
				     const struct rig_port *member);
/* The RDMA bytes that the ports with crossings took in. @all is the sum of those crossings. */
uint64_t rig_count_rdma_bytes(const struct rig_evidence *evidence, const struct rig_crossing *all);

#endif
