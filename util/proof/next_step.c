/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "proof/next_step.h"

#include <inttypes.h>
#include <string.h>

/* The last is a shell's. */
enum { STATUS_HOLDS, STATUS_FAULT, STATUS_CANNOT_TELL = 3, STATUS_NOT_FOUND = 127 };

static bool is_surely_short(const struct verdict *verdict, uint64_t least)
{
	return verdict->most_rdma_bytes.known && verdict->most_rdma_bytes.value < least;
}

void verdict_check_bytes(const struct verdict *verdict, uint64_t least, struct findings *findings)
{
	const struct count *bytes = &verdict->rdma_bytes;

	if (!bytes->known || bytes->value >= least)
		return;
	if (is_surely_short(verdict, least))
		add_finding(
			findings, FINDING_TOO_FEW_BYTES, NULL,
			"No more than %" PRIu64
			" bytes of RDMA crossed, and --min-bytes asks for %" PRIu64
			". The rest of the data may have gone another way, such as through shared "
			"memory.",
			verdict->most_rdma_bytes.value, least);
	else
		add_finding(
			findings, FINDING_UNKNOWN_BYTES, NULL,
			"--min-bytes asks for %" PRIu64 " bytes, and only %" PRIu64
			" are known to be the command's RDMA. The ports' counters cannot tell the "
			"rest from other traffic.",
			least, bytes->value);
}

int verdict_status(const struct verdict *verdict, uint64_t least_bytes)
{
	if (verdict->kind != VERDICT_CROSSED)
		return verdict->kind == VERDICT_UNPROVEN ? STATUS_CANNOT_TELL : STATUS_FAULT;
	if (verdict->rdma_bytes.value >= least_bytes)
		return STATUS_HOLDS;
	return is_surely_short(verdict, least_bytes) ? STATUS_FAULT : STATUS_CANNOT_TELL;
}

static bool kernel_had_connection(const struct ledger *ledger)
{
	list_foreach(port, ledger->ports)
		if (port->has_foreign_connection && port->foreign_pid == KERNEL_PID)
			return true;
	return false;
}

static bool has_crossed(const struct ledger *ledger, int pid)
{
	list_foreach(connection, ledger->connections)
		if ((connection->from.pid == pid || connection->to.pid == pid) &&
		    connection_locality(ledger->snap, connection) == LOCALITY_ACROSS)
			return true;
	return false;
}

static bool has_launcher(char *const *command)
{
	for (; *command; command++) {
		const char *slash = strrchr(*command, '/');

		if (strstr(*command, "mpirun") || strstr(*command, "mpiexec") ||
		    !strcmp(slash ? slash + 1 : *command, "srun"))
			return true;
	}
	return false;
}

/* Either a launcher is in the command, or two processes that looped have also crossed. */
static bool is_job_of_ranks(const struct ledger *ledger, char *const *command)
{
	if (has_launcher(command))
		return true;
	list_foreach(connection, ledger->connections)
		if (connection_locality(ledger->snap, connection) == LOCALITY_INSIDE &&
		    !connection->is_datagram && connection->from.pid != connection->to.pid &&
		    has_crossed(ledger, connection->from.pid) &&
		    has_crossed(ledger, connection->to.pid))
			return true;
	return false;
}

enum next_step next_step_for_windows(const struct verdict *verdict, const struct attempt *attempt)
{
	/* With all pairs, run has chosen the windows' way already. */
	if (attempt->crosses_all_pairs)
		return NEXT_NONE;
	/* UCX cannot make ranks on one port cross. */
	if (verdict->kind == VERDICT_PARTIAL && attempt->has_used_libfabric)
		return NEXT_CROSS_ALL_PAIRS;
	return attempt->has_windows_on_ucx ? NEXT_NONE : NEXT_WINDOWS_ON_UCX;
}

static enum next_step for_pinned(const struct verdict *verdict, const struct attempt *attempt)
{
	if ((attempt->cannot_be_pinned || !verdict->complete) && !attempt->is_steered)
		return NEXT_STEER_PROGRAM;
	if (verdict->kind != VERDICT_IDLE)
		return NEXT_NAME_TWO_PORTS;
	return attempt->status ? NEXT_NONE : NEXT_START_BOTH_ENDS;
}

enum next_step next_step_for(const struct ledger *ledger, const struct verdict *verdict,
			     const struct attempt *attempt)
{
	enum verdict_kind kind = verdict->kind;

	if (attempt->cause && attempt->cause->fix)
		return NEXT_CURE_CAUSE;
	if (attempt->is_misaddressed && !attempt->is_pinned)
		return NEXT_PIN;
	/* Pinning would only meet the same fault. */
	if (attempt->cause)
		return NEXT_NONE;
	if (kind == VERDICT_UNPROVEN && !attempt->counts_kernel && kernel_had_connection(ledger))
		return NEXT_COUNT_KERNEL;
	if (kind == VERDICT_CROSSED || (kind == VERDICT_UNPROVEN && !attempt->cannot_be_pinned))
		return NEXT_NONE;
	if (kind == VERDICT_IDLE && attempt->status == STATUS_NOT_FOUND)
		return NEXT_INSTALL;
	if (kind == VERDICT_PARTIAL && !attempt->crosses_all_pairs && attempt->has_used_libfabric &&
	    is_job_of_ranks(ledger, attempt->command))
		return NEXT_CROSS_ALL_PAIRS;
	if (attempt->counts_kernel)
		return attempt->is_steered ? NEXT_CONNECT_AGAIN : NEXT_STEER_KERNEL;
	if (attempt->is_pinned)
		return for_pinned(verdict, attempt);
	if (kind == VERDICT_IDLE && !attempt->has_used_rdma)
		return NEXT_USE_RDMA;
	/* Pinning cures what stays inside the host, and not a failure of unknown cause. */
	return kind == VERDICT_IDLE && attempt->status ? NEXT_NONE : NEXT_PIN;
}
