/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What each port's counters show. Zeroed facts show nothing. */
#ifndef PROOF_FACTS_H
#define PROOF_FACTS_H

#include "proof/ledger.h"

/* What the command's connections show of one port. */
struct port_use {
	const struct port *partner; /* one that it has connections with, or NULL */
	bool has_more_partners;
	uint64_t connections, least_bytes, packets; /* with its partners, both ways together */
	bool payloads[PAYLOAD_KINDS];		    /* whether some of those have that */
	bool sends_multicast, has_own_handle;
	/* Of its QPs that are connected to themselves. A sequence number is one packet of data. */
	uint64_t own_psns, flush_bytes; /* the second is what flushes would take at most */
};

enum wire_fact { WIRE_UNKNOWN, WIRE_CARRIED, WIRE_SHORT };
enum loop_fact { LOOP_UNKNOWN, LOOP_SEEN, LOOP_RULED_OUT };
enum flush_fact { FLUSH_UNKNOWN, FLUSH_SMALL, FLUSH_BULK };

struct loss {
	struct count count;
	bool in_packets; /* else in bytes */
};

struct port_facts {
	struct port_use use;

	enum wire_fact wire;
	enum loop_fact loop;		/* of any process, apart from the command's flushes */
	struct text wire_why, loop_why; /* empty if it was carried, or is ruled out */
	enum flush_fact flush;
	bool shows_arrival;	  /* of the command's payload, here */
	bool sent_rdma, is_quiet; /* neither, if that cannot be told */
	bool stayed_inside;	  /* most of its RDMA never left it */
	struct count wire_sent;
	struct loss loss;		/* of what it sent to its only partner */
	struct loss group_loss;		/* of what all ports with partners sent */
	double least_bytes, most_bytes; /* its share of the command's RDMA that crossed */
};

static inline bool may_have_payload(const struct port_use *use)
{
	return use->payloads[PAYLOAD_UNKNOWN] || use->payloads[PAYLOAD_SENT];
}

/* NAN is not known, and less than nothing is nothing. */
struct count count_from_real(double value);
/* @facts has an entry for each of the snapshot's ports, with its .use. False if memory ran out. */
bool find_port_facts(const struct ledger *ledger, struct interval interval,
		     struct port_facts *facts);

/* RDMA's packets from one port to another, where those two talk to no third. */
struct packet_count {
	bool is_known;
	uint64_t sent, received;
	uint64_t never_left; /* of those that were sent: the host dropped them */
};

/* Whether that needs the counters in @role. */
static inline bool role_counts_packets(enum counter_role role)
{
	return role == ROLE_ACTIVITY || role == ROLE_TAKEN_IN || role == ROLE_ACTIVITY_PACKETS ||
	       role == ROLE_TAKEN_IN_PACKETS || role == ROLE_WIRE_PACKETS;
}

struct packet_count count_wire_packets(const struct ledger *ledger, struct interval interval,
				       const struct port *from, const struct port *to);

#endif
