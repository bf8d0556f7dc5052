/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Watches the ports' counters and connections while this process or its descendants work. */
#ifndef EVIDENCE_WITNESS_H
#define EVIDENCE_WITNESS_H

#include <jansson.h>
#include <stdio.h>

#include "rig/decide/verdict.h"

struct risen_counter {
	const struct rig_port *port;
	const struct rig_counter *counter;
	uint64_t count;
};

struct witness {
	const struct rig *rig;
	struct rig_history history;
	struct rig_sample *start;
	struct rig_count lo_start;
	int64_t start_ms;
	bool is_listening; /* at the last look, a descendant had an rdma_cm listener */

	/* From witness_finish(). */
	struct rig_verdict verdict;
	RIG_LIST(struct risen_counter) errors;
	struct rig_text unreadable_errors; /* the error counters that were reset, or are full */
};

void witness_start(struct witness *witness, const struct rig *rig);
/* Returns the milliseconds to let pass before the next look. */
int witness_look(struct witness *witness);
/* @expected and @binding are as for rig_judge(). */
void witness_finish(struct witness *witness, const struct rig_loop *expected, bool binding);
void witness_free(struct witness *witness);

/* The members verdict, reason, evidence, a, b, wire_bytes and errors. */
json_t *witness_json(const struct witness *witness);
void witness_print(const struct witness *witness, FILE *out);

#endif
