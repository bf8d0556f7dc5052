/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What each port's counters show. Zeroed facts show nothing. */
#ifndef PROOF_FACTS_H
#define PROOF_FACTS_H

#include "proof/ledger.h"

/* What the command's connections show of one port. */
struct rig_port_use {
	const struct rig_port *partner; /* one that it has connections with, or NULL */
	bool has_more_partners;
	uint64_t connections, least_bytes, packets; /* with its partners, both ways together */
	bool payloads[RIG_PAYLOADS];		    /* whether some of those have that */
	bool sends_multicast, has_own_handle;
	/* Of its QPs that are connected to themselves. A sequence number is one packet of data. */
	uint64_t own_psns, flush_bytes; /* the second is what flushes would take at most */
};

enum rig_wire_fact { RIG_WIRE_UNKNOWN, RIG_WIRE_CARRIED, RIG_WIRE_SHORT };
enum rig_loop_fact { RIG_LOOP_UNKNOWN, RIG_LOOP_SEEN, RIG_LOOP_RULED_OUT };
enum rig_flush_fact { RIG_FLUSH_UNKNOWN, RIG_FLUSH_SMALL, RIG_FLUSH_BULK };

struct rig_loss {
	struct rig_count count;
	bool in_packets; /* else in bytes */
};

struct rig_port_facts {
	struct rig_port_use use;

	enum rig_wire_fact wire;
	enum rig_loop_fact loop;	    /* of any process, apart from the command's flushes */
	struct rig_text wire_why, loop_why; /* empty if it was carried, or is ruled out */
	enum rig_flush_fact flush;
	bool shows_arrival;	  /* of the command's payload, here */
	bool sent_rdma, is_quiet; /* neither, if that cannot be told */
	bool stayed_inside;	  /* most of its RDMA never left it */
	struct rig_count wire_sent;
	struct rig_loss loss;		/* of what it sent to its only partner */
	struct rig_loss group_loss;	/* of what all ports with partners sent */
	double least_bytes, most_bytes; /* its share of the command's RDMA that crossed */
};

static inline bool rig_may_have_payload(const struct rig_port_use *use)
{
	return use->payloads[RIG_PAYLOAD_UNKNOWN] || use->payloads[RIG_PAYLOAD_SENT];
}

/* NAN is not known, and less than nothing is nothing. */
struct rig_count rig_count_of(double value);
/* @facts has an entry for each of the rig's ports, with its .use. False if memory ran out. */
bool rig_find_facts(const struct rig_ledger *ledger, struct rig_interval interval,
		    struct rig_port_facts *facts);

/* RDMA's packets from one port to another, where those two talk to no third. */
struct rig_passage {
	bool is_known;
	uint64_t sent, received;
	uint64_t never_left; /* of those that were sent: the host dropped them */
};

/* Whether that needs the counters in @role. */
static inline bool rig_counts_passage(enum rig_counter_role role)
{
	return role == RIG_ACTIVITY || role == RIG_TAKEN_IN || role == RIG_ACTIVITY_PACKETS ||
	       role == RIG_TAKEN_IN_PACKETS || role == RIG_WIRE_PACKETS;
}

struct rig_passage rig_find_passage(const struct rig_ledger *ledger, struct rig_interval interval,
				    const struct rig_port *from, const struct rig_port *to);

#endif
