/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Whether a ledger proves a crossing. */
#ifndef PROOF_JUDGE_H
#define PROOF_JUDGE_H

#include "proof/facts.h"

#define VERDICT_CONDITIONS 13

enum verdict_kind {
	VERDICT_UNPROVEN,
	VERDICT_CROSSED,
	VERDICT_LOOPED,
	VERDICT_PARTIAL,
	VERDICT_IDLE
};

struct question {
	const struct port *port[2]; /* the loop that is expected, or NULL */
	bool binding;		    /* a crossing on any other loop proves nothing */
	struct interval interval;
	int64_t errors_from_ms;	  /* error counters can be wanted from before the interval */
	bool in_group[MAX_PORTS]; /* by the snapshot's ports: more that were named, of which any two
					 may cross */
};

struct verdict {
	enum verdict_kind kind;
	struct text reason;
	bool holds[VERDICT_CONDITIONS];
	bool physical, calibrated;
	bool complete;		    /* no connection can have been missed */
	const struct port *port[2]; /* the loop that the wire bytes are of, or NULL */
	struct count wire_bytes[2]; /* sent by each of those */
	/* These are known only if it crossed. */
	struct loss loss[2], group_loss;	  /* of what each of those sent, and of all ports */
	struct count rdma_bytes, most_rdma_bytes; /* of the command, with their headers */
	uint64_t connection_count;
	/* By the snapshot's ports. */
	bool never_looped[MAX_PORTS];
	uint8_t flush[MAX_PORTS]; /* an enum flush_fact */
};

/* What a connection that stays on one port amounts to. */
enum local_kind { LOCAL_LOOP, LOCAL_UNUSED_HANDLE, LOCAL_FLUSH, LOCAL_MAYBE_FLUSH };

struct verdict judge_ledger(const struct ledger *ledger, const struct question *question);
enum local_kind local_kind_of(const struct verdict *verdict, const struct connection *connection);
/* Makes the question about the ports "A,B,C...". */
void question_name_group(struct question *question, const struct snapshot *snap, const char *group);
const char *verdict_name(enum verdict_kind kind);
const char *condition_name(size_t index);

#endif
