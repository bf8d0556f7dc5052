/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What the counters say of the connections. Each check gives its doubt, or the empty text. */
#ifndef PROOF_COUNTER_CHECKS_H
#define PROOF_COUNTER_CHECKS_H

#include "proof/ledger.h"

struct rig_evidence {
	const struct rig_ledger *ledger;
	struct rig_interval interval;
};

/* The command's connections between two ports, together. */
struct rig_crossing {
	const struct rig_port *port[2];
	uint64_t count, least_bytes, most_bytes;
	bool has_payload, has_unread_payload;
};

/* Whether the cable carried the crossing, and little else. */
struct rig_text rig_check_wire(const struct rig_evidence *evidence,
			       const struct rig_crossing *crossing);
/* Whether the two ports sent more RDMA traffic than setting those connections up explains. */
bool rig_activity_shows_payload(const struct rig_evidence *evidence,
				const struct rig_crossing *crossing);
/* Whether nothing at all looped on @port. @partner is where its connections led, or NULL. No
 * allowance enters this. */
struct rig_text rig_check_nothing_looped(const struct rig_evidence *evidence,
					 const struct rig_port *port,
					 const struct rig_port *partner);
/* Whether @port can have had no RDMA traffic. */
struct rig_text rig_check_quiet(const struct rig_evidence *evidence, const struct rig_port *port);
/* Whether most of its RDMA traffic never left @port. */
bool rig_activity_stayed_inside(const struct rig_evidence *evidence, const struct rig_port *port);

#endif
