/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Whether a ledger proves a crossing. */
#ifndef PROOF_JUDGE_H
#define PROOF_JUDGE_H

#include "proof/facts.h"

#define RIG_CONDITIONS 13

enum rig_verdict_kind { RIG_UNPROVEN, RIG_CROSSED, RIG_LOOPED, RIG_PARTIAL, RIG_IDLE };

struct rig_question {
	const struct rig_port *port[2]; /* the loop that is expected, or NULL */
	bool binding;			/* a crossing on any other loop proves nothing */
	struct rig_interval interval;
	int64_t errors_from_ms;	      /* error counters can be wanted from before the interval */
	bool in_group[RIG_MAX_PORTS]; /* by the rig's ports: more that were named, of which any two
					 may cross */
};

struct rig_verdict {
	enum rig_verdict_kind kind;
	struct rig_text reason;
	bool holds[RIG_CONDITIONS];
	bool physical, calibrated;
	bool complete;			/* no connection can have been missed */
	const struct rig_port *port[2]; /* the loop that the wire bytes are of, or NULL */
	struct rig_count wire_bytes[2]; /* sent by each of those */
	/* These are known only if it crossed. */
	struct rig_loss loss[2], group_loss; /* of what each of those sent, and of all ports */
	struct rig_count rdma_bytes, most_rdma_bytes; /* of the command, with their headers */
	uint64_t connection_count;
	/* By the rig's ports. */
	bool never_looped[RIG_MAX_PORTS];
	uint8_t flush[RIG_MAX_PORTS]; /* an enum rig_flush_fact */
};

/* What a connection that stays on one port amounts to. */
enum rig_standing { RIG_IS_LOOP, RIG_IS_UNUSED_HANDLE, RIG_IS_FLUSH, RIG_MAY_BE_FLUSH };

struct rig_verdict rig_judge(const struct rig_ledger *ledger, const struct rig_question *question);
enum rig_standing rig_standing_of(const struct rig_verdict *verdict,
				  const struct rig_connection *connection);
/* Makes the question about the ports "A,B,C...". */
void rig_question_name_group(struct rig_question *question, const struct rig *rig,
			     const char *group);
const char *rig_verdict_name(enum rig_verdict_kind kind);
const char *rig_condition_name(size_t index);

#endif
