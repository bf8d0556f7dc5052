/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A ledger that has been judged: what each report of run, test and judge is drawn from. */
#ifndef EVIDENCE_PROOF_H
#define EVIDENCE_PROOF_H

#include "rig/decide/judge.h"

struct risen_counter {
	const struct rig_port *port;
	const struct rig_counter *counter;
	uint64_t count;
};

struct proof {
	const struct rig_ledger *ledger; /* NULL if nothing was run */
	struct rig_question question;
	struct rig_verdict verdict;
	RIG_LIST(struct risen_counter) errors;
	struct rig_text unreadable_errors; /* the error counters that were reset, or are full */
};

struct proof proof_judge(const struct rig_ledger *ledger, const struct rig_question *question);
void proof_free(struct proof *proof);

#endif
