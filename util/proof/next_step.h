/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What follows from a verdict: run's exit status, and the next step. No I/O. */
#ifndef PROOF_NEXT_STEP_H
#define PROOF_NEXT_STEP_H

#include "model/finding.h"
#include "proof/judge.h"

/* run's exit status, unless the command has failed. */
int verdict_status(const struct verdict *verdict, uint64_t least_bytes);
void verdict_check_bytes(const struct verdict *verdict, uint64_t least, struct findings *findings);

/* How the command was run, and what was seen of it besides the ledger. */
struct attempt {
	char *const *command;
	bool is_pinned, counts_kernel;
	bool cannot_be_pinned;
	bool is_steered, crosses_all_pairs, has_windows_on_ucx; /* these are in force already */
	bool has_used_rdma, has_used_libfabric;
	bool is_misaddressed; /* a call failed on addresses that pinning would replace */
	int status;
	const struct finding *cause; /* an error that explains the outcome, or NULL */
};

enum next_step {
	NEXT_NONE,
	NEXT_CURE_CAUSE,
	NEXT_PIN,
	NEXT_COUNT_KERNEL,
	NEXT_CROSS_ALL_PAIRS,
	NEXT_WINDOWS_ON_UCX,
	NEXT_STEER_PROGRAM,
	NEXT_STEER_KERNEL,
	NEXT_CONNECT_AGAIN,
	NEXT_NAME_TWO_PORTS,
	NEXT_START_BOTH_ENDS,
	NEXT_INSTALL,
	NEXT_USE_RDMA,
	NEXT_STEPS,
};

enum next_step next_step_for(const struct ledger *ledger, const struct verdict *verdict,
			     const struct attempt *attempt);
/* For a command that made an MPI window in shared memory. */
enum next_step next_step_for_windows(const struct verdict *verdict, const struct attempt *attempt);

#endif
