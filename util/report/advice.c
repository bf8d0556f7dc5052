/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "report/report.h"

#include <stdlib.h>
#include <string.h>

#include "base/cli.h"
#include "launch/launch.h"

#define ALL_PAIRS "FI_OFI_LOOPNIC_SAME_PORT=cross"

struct advice {
	const char *why; /* NULL if there is no next step */
	char *command;	 /* a line for a shell, or NULL if no command is known to help */
};

static void print_failure(const char *process, const json_t *ending, FILE *out)
{
	const char *signal = member_text(ending, "signal");

	if (*signal)
		fprintf(out, "  The %s was %s by %s.\n", process,
			cli_paint(out, CLI_RED, "killed").text, signal);
	else
		fprintf(out, "  The %s %s with status %.0f.\n", process,
			cli_paint(out, CLI_RED, "failed").text, member_number(ending, "status"));
}

void failures_print(const json_t *report, FILE *out)
{
	member_foreach(failure, report, "failures")
		print_failure(member_text(failure, "process"), failure, out);
	if (member_is_true(report, "timed_out"))
		fprintf(out, "  The command %s, and was ended.\n",
			cli_paint(out, CLI_RED, "timed out").text);
	/* A server that never listened gives only a status, and so do older releases' ledgers. */
	else if (!json_array_size(json_object_get(report, "failures")) &&
		 member_number(report, "status") > 0)
		print_failure("command", report, out);
}

static bool is_no_record(const char *word)
{
	return strlen(word) > strlen("--") && !strncmp(word, "--no-record", strlen(word));
}

/* The same line, with @setting before it or @option after the subcommand. */
static struct advice again(const struct attempt *attempt, const char *setting, const char *option,
			   const char *why)
{
	bool drops_no_record = option && !strcmp(option, "--pin");
	RIG_LIST(const char *) words = { 0 };
	struct advice advice = { why };
	char *line;

	for (char *const *word = origin_arguments(); *word; word++) {
		drops_no_record &= *word != *attempt->command;
		if (!drops_no_record || !is_no_record(*word))
			*cli_append(words) = *word;
		if (option && word != origin_arguments() && !strcmp(*word, "run")) {
			*cli_append(words) = option;
			option = NULL;
		}
	}
	cli_append(words);
	line = text_command_line((char *const *)words.items);
	advice.command = cli_format("%s%s%s", setting ? setting : "", setting ? " " : "", line);
	free(line);
	free(words.items);
	return advice;
}

static struct advice other_command(const char *command, const char *why)
{
	return (struct advice){ why, cli_need(strdup(command)) };
}

static bool kernel_had_connection(const struct rig_ledger *ledger)
{
	rig_foreach(port, ledger->ports)
		if (port->has_foreign_connection && port->foreign_pid == RIG_KERNEL_PID)
			return true;
	return false;
}

static bool has_crossed(const struct rig_ledger *ledger, int pid)
{
	rig_foreach(connection, ledger->connections)
		if ((connection->from.pid == pid || connection->to.pid == pid) &&
		    rig_connection_course(ledger->rig, connection) == RIG_COURSE_ACROSS)
			return true;
	return false;
}

static bool has_launcher(char *const *command)
{
	for (; *command; command++)
		if (strstr(*command, "mpirun") || strstr(*command, "mpiexec") ||
		    !strcmp(basename(*command), "srun"))
			return true;
	return false;
}

/* Either a launcher is in the command, or two processes that looped have also crossed. */
static bool is_job_of_ranks(const struct rig_ledger *ledger, char *const *command)
{
	if (has_launcher(command))
		return true;
	rig_foreach(connection, ledger->connections)
		if (rig_connection_course(ledger->rig, connection) == RIG_COURSE_INSIDE &&
		    !connection->is_datagram && connection->from.pid != connection->to.pid &&
		    has_crossed(ledger, connection->from.pid) &&
		    has_crossed(ledger, connection->to.pid))
			return true;
	return false;
}

static struct advice for_pinned(const struct proof *proof, const struct attempt *attempt)
{
	if ((attempt->cannot_be_pinned || !proof->verdict.complete) && !attempt->is_steered)
		return other_command(
			"sudo fi_loopnic up --steer",
			"A static or setuid program cannot be pinned, nor one that "
			"loses LD_PRELOAD or uses RTLD_DEEPBIND. Give it {dev} and {gid}, or "
			"steer the host");
	if (proof->verdict.kind != RIG_IDLE)
		return (struct advice){ "Both ends were put on one port. Name none, or one on each "
					"side of the loop" };
	return (struct advice){ attempt->status ? NULL
						: "See that the command starts both of its "
						  "ends (--pair, --server)" };
}

void advice_check_windows(const struct proof *proof, const struct attempt *attempt,
			  struct rig_findings *findings)
{
	struct advice advice = { 0 };

	if (!proof->ledger->sources.shared_memory)
		return;
	/* UCX cannot make ranks on one port cross. With all pairs, run chooses the windows' way. */
	if (!attempt->crosses_all_pairs && proof->verdict.kind == RIG_PARTIAL &&
	    attempt->has_used_libfabric)
		advice = again(attempt, ALL_PAIRS, NULL, NULL);
	else if (!attempt->crosses_all_pairs && !attempt->has_windows_on_ucx)
		advice = again(attempt, "OMPI_MCA_osc=ucx", attempt->is_pinned ? NULL : "--pin",
			       NULL);
	rig_report(
		findings, RIG_SHARED_MEMORY,
		advice.command ? rig_fix_printed(advice.command) : NULL,
		"Open MPI made a window in shared memory, so MPI_Put and its like do not use the "
		"cable. A window of MPI_Win_allocate_shared can be nowhere else.");
	free(advice.command);
}

/* Pinning would only meet the same fault. */
static struct advice for_cause(const struct rig_finding *cause)
{
	char *fix = report_fix(cause);

	return (struct advice){ *fix ? "Cure the error above, and run the command again" : NULL,
				fix };
}

static struct advice advice_for(const struct proof *proof, const struct attempt *attempt)
{
	enum rig_verdict_kind kind = proof->verdict.kind;

	if (attempt->is_misaddressed && !attempt->is_pinned &&
	    !(attempt->cause && attempt->cause->fix))
		return again(attempt, NULL, "--pin", "Pin the command to the loop");
	if (attempt->cause)
		return for_cause(attempt->cause);
	if (kind == RIG_UNPROVEN && !attempt->counts_kernel && kernel_had_connection(proof->ledger))
		return again(attempt, NULL, "--kernel",
			     "If the command works through the kernel, as on NVMe over Fabrics, "
			     "count its connections");
	if (kind == RIG_CROSSED || (kind == RIG_UNPROVEN && !attempt->cannot_be_pinned))
		return (struct advice){ 0 };
	if (kind == RIG_IDLE && attempt->status == STATUS_NOT_FOUND)
		return (struct advice){ "A program was not found. Install it, or give its path" };
	if (kind == RIG_PARTIAL && !attempt->crosses_all_pairs && attempt->has_used_libfabric &&
	    is_job_of_ranks(proof->ledger, attempt->command))
		return again(attempt, ALL_PAIRS, NULL,
			     "Ranks share a port. This setting makes every pair cross");
	if (attempt->counts_kernel && attempt->is_steered)
		return (struct advice){
			"The host is steered. Connect again, to an IPv4 address of the loop"
		};
	if (attempt->counts_kernel)
		return other_command("sudo fi_loopnic up --steer",
				     "The kernel's connections cannot be pinned. Steer the host, "
				     "and connect again");
	if (attempt->is_pinned)
		return for_pinned(proof, attempt);
	if (kind == RIG_IDLE && !attempt->has_used_rdma)
		return (struct advice){
			"The command opened no RDMA device. See that it uses RDMA"
		};
	/* Pinning cures what stays inside the host, and no failure that it has not been seen to
	 * cause. */
	if (kind == RIG_IDLE && attempt->status)
		return (struct advice){ 0 };
	return again(attempt, NULL, "--pin", "Pin the command to the loop");
}

json_t *advice_give(const struct proof *proof, const struct attempt *attempt, FILE *out)
{
	struct advice advice = advice_for(proof, attempt);
	json_t *command = advice.why && advice.command ? text_json(advice.command) : json_null();

	if (out && json_is_string(command))
		fprintf(out, "next: %s:\n  %s\n", advice.why, json_string_value(command));
	else if (out && advice.why)
		fprintf(out, "next: %s.\n", advice.why);
	free(advice.command);
	return command;
}
