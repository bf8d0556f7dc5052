/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Whether a ledger proves a crossing. */
#ifndef PROOF_JUDGE_H
#define PROOF_JUDGE_H

#include "proof/ledger.h"

enum rig_verdict_kind { RIG_UNPROVEN, RIG_CROSSED, RIG_LOOPED, RIG_PARTIAL, RIG_IDLE };

struct rig_question {
	const struct rig_port *port[2]; /* the loop that is expected, or NULL */
	bool binding;			/* a crossing on any other loop proves nothing */
	struct rig_interval interval;
	int64_t errors_from_ms;	      /* error counters can be wanted from before the interval */
	bool in_group[RIG_MAX_PORTS]; /* by the rig's ports: more that were named, of which any two
					 may cross */
};

struct rig_loss {
	struct rig_count count;
	bool in_packets; /* else in bytes */
};

struct rig_verdict {
	enum rig_verdict_kind kind;
	struct rig_text reason;
	bool physical, calibrated;
	bool complete;			/* no connection can have been missed */
	const struct rig_port *port[2]; /* the loop that the wire bytes are of, or NULL */
	struct rig_count wire_bytes[2]; /* sent by each of those */
	struct rig_loss loss[2];	/* of what each sent; known only if it crossed */
	struct rig_loss group_loss;	/* the same, of all ports that have a crossing */
	struct rig_count
		rdma_bytes; /* that arrived, with their headers; known only if it crossed */
	uint64_t connection_count;
	bool never_looped[RIG_MAX_PORTS]; /* by the rig's ports: it crossed, and counters show that
					   */
};

struct rig_verdict rig_judge(const struct rig_ledger *ledger, const struct rig_question *question);
/* Whether it is only an address handle to its own port, which no datagram has used. */
bool rig_is_unused_handle(const struct rig_verdict *verdict,
			  const struct rig_connection *connection);
/* Makes the question about the ports "A,B,C...". */
void rig_question_name_group(struct rig_question *question, const struct rig *rig,
			     const char *group);
const char *rig_verdict_name(enum rig_verdict_kind kind);

#endif
