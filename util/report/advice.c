/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* How the command ended, and its next step in words. */
#include "report/report.h"

#include <stdlib.h>
#include <string.h>

#include "base/cli.h"

#define STEER "sudo fi_loopnic up --steer"

/* A step is the same line with a setting or an option, or another command, or only words. */
static const struct step_words {
	const char *why, *setting, *option, *command;
} steps[NEXT_STEPS] = {
	[NEXT_CURE_CAUSE] = { "Cure the error above, and run the command again" },
	[NEXT_PIN] = { "Pin the command to the loop", .option = "--pin" },
	[NEXT_COUNT_KERNEL] = { "If the command works through the kernel, as on NVMe over Fabrics, "
				"count its connections",
				.option = "--kernel" },
	[NEXT_CROSS_ALL_PAIRS] = { "Ranks share a port. This setting makes every pair cross",
				   "FI_OFI_LOOPNIC_SAME_PORT=cross" },
	[NEXT_WINDOWS_ON_UCX] = { NULL, "OMPI_MCA_osc=ucx", "--pin" },
	[NEXT_STEER_PROGRAM] = { "A static or setuid program cannot be pinned, nor one that loses "
				 "LD_PRELOAD or uses RTLD_DEEPBIND. Give it {dev} and {gid}, or "
				 "steer the host",
				 .command = STEER },
	[NEXT_STEER_KERNEL] = { "The kernel's connections cannot be pinned. Steer the host, and "
				"connect again",
				.command = STEER },
	[NEXT_CONNECT_AGAIN] = { "The host is steered. Connect again, to an IPv4 address of the "
				 "loop" },
	[NEXT_NAME_TWO_PORTS] = { "Both ends were put on one port. Name none, or one on each side "
				  "of the loop" },
	[NEXT_START_BOTH_ENDS] = { "See that the command starts both of its ends (--pair, "
				   "--server)" },
	[NEXT_INSTALL] = { "A program was not found. Install it, or give its path" },
	[NEXT_USE_RDMA] = { "The command opened no RDMA device. See that it uses RDMA" },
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
	/* A server that never listened gives only a status. */
	else if (!json_array_size(json_object_get(report, "failures")) &&
		 member_number(report, "status") > 0)
		print_failure("command", report, out);
}

static bool is_no_record(const char *word)
{
	return strlen(word) > strlen("--") && text_begins_with("--no-record", word);
}

/* The same line, with @setting before it and @option after the subcommand. Either may be NULL. */
static char *same_line_with(const struct attempt *attempt, const char *setting, const char *option)
{
	bool drops_no_record = option && !strcmp(option, "--pin");
	LIST_OF(const char *) words = { 0 };
	char *line, *whole;

	if (drops_no_record && attempt->is_pinned)
		option = NULL;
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
	whole = cli_format("%s%s%s", setting ? setting : "", setting ? " " : "", line);
	free(line);
	free(words.items);
	return whole;
}

/* A line for a shell, or the empty text. The caller frees it. */
static char *command_of(enum next_step step, const struct attempt *attempt)
{
	const struct step_words *words = &steps[step];

	if (step == NEXT_CURE_CAUSE)
		return report_fix(attempt->cause);
	if (words->setting || words->option)
		return same_line_with(attempt, words->setting, words->option);
	return cli_format("%s", words->command ? words->command : "");
}

void advice_check_windows(const struct proof *proof, const struct attempt *attempt,
			  struct findings *findings)
{
	char *command;

	if (!proof->ledger->sources.shared_memory)
		return;
	command = command_of(next_step_for_windows(&proof->verdict, attempt), attempt);
	add_finding(
		findings, FINDING_SHARED_MEMORY, *command ? fix_printed(command) : NULL,
		"Open MPI made a window in shared memory, so MPI_Put and its like do not use the "
		"cable. A window of MPI_Win_allocate_shared can be nowhere else.");
	free(command);
}

json_t *advice_give(const struct proof *proof, const struct attempt *attempt, FILE *out)
{
	enum next_step step = next_step_for(proof->ledger, &proof->verdict, attempt);
	char *line = command_of(step, attempt);
	json_t *command = text_json_or_null(line);

	if (out && *line)
		fprintf(out, "next: %s:\n  %s\n", steps[step].why, json_string_value(command));
	else if (out && step != NEXT_NONE && step != NEXT_CURE_CAUSE)
		fprintf(out, "next: %s.\n", steps[step].why);
	free(line);
	return command;
}
