/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The subcommands, and what they share. */
#ifndef CMD_COMMANDS_H
#define CMD_COMMANDS_H

#include "base/cli.h"
#include "host/work.h"

extern const struct cli_command list_command, doctor_command, snapshot_command, up_command,
	down_command, run_command, test_command, calibrate_command, judge_command, compare_command;

/* The snapshot with details. Ends the program if it cannot be read. */
struct snapshot observe_or_exit(void);
/*
 * For a command that needs a loop. Where nothing says which ports those are, it probes, and sets
 * cli.ports if it finds just one group. Returns false, having added a finding, if a port is in use.
 */
bool settle_ports(const struct snapshot *snap, struct findings *findings);
/* Begins up or down. Returns false, having added a finding. */
bool begin_work(struct work *work, bool dry_run);
/* Ends up or down: prints the findings, writes @members, and returns the exit status. */
int conclude_work(struct work *work, json_t *members, bool succeeded);

#endif
