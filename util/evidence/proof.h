/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A ledger that has been judged: what each report of run, test and judge is drawn from. */
#ifndef EVIDENCE_PROOF_H
#define EVIDENCE_PROOF_H

#include "proof/judge.h"

struct risen_counter {
	const struct port *port;
	const struct counter *counter;
	uint64_t count;
};

struct proof {
	const struct ledger *ledger; /* NULL if nothing was run */
	struct question question;
	struct verdict verdict;
	LIST_OF(struct risen_counter) errors;
	struct text unreadable_errors; /* the error counters that were reset, or are full */
};

struct proof proof_judge(const struct ledger *ledger, const struct question *question);
void proof_free(struct proof *proof);

#endif
