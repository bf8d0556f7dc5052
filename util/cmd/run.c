/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <stdlib.h>

#include "cmd/commands.h"
#include "evidence/capture.h"
#include "evidence/witness.h"
#include "launch/command.h"
#include "launch/job.h"
#include "launch/tcp_listener.h"
#include "report/findings.h"
#include "report/json.h"
#include "rig/decide/diagnose.h"
#include "rig/observe/clock.h"

#define LISTEN_LIMIT_S 60
#define SERVER_GRACE_S 10
#define TERMINATE_GRACE_MS 3000

enum { SERVER = RIG_SIDE_A, CLIENT = RIG_SIDE_B };

struct run {
	struct rig rig;
	struct rig_loop loop;
	bool has_loop;
	struct rig_path path;
	struct rig_findings findings;
	struct witness witness;
	struct capture *capture;
	struct job job;
};

static bool paired;
static const char *capture_path;

static void watch_a_moment(struct run *run)
{
	int pause_ms = witness_look(&run->witness);

	if (run->capture)
		capture_drain(run->capture);
	job_wait(&run->job, pause_ms);
}

static bool watch_until_it_ends(struct run *run, int index, int64_t limit_ms)
{
	int64_t deadline = rig_now_ms() + limit_ms;

	while (run->job.process[index].running && rig_now_ms() < deadline)
		watch_a_moment(run);
	return !run->job.process[index].running;
}

static void end_process(struct run *run, int index)
{
	job_signal(&run->job, index, SIGTERM);
	if (watch_until_it_ends(run, index, TERMINATE_GRACE_MS))
		return;
	job_signal(&run->job, index, SIGKILL);
	watch_until_it_ends(run, index, TERMINATE_GRACE_MS);
}

static void start_side(struct run *run, enum rig_side side, char **arguments)
{
	char **words = command_for_side(&run->rig, &run->path, side, arguments);

	job_start(&run->job, side, words, side == RIG_SIDE_A ? "a" : "b");
	command_free(words);
}

static bool await_listener(struct run *run)
{
	int64_t deadline = rig_now_ms() + LISTEN_LIMIT_S * 1000LL;

	while (run->job.process[SERVER].running && !run->job.signalled && rig_now_ms() < deadline) {
		if (run->witness.is_listening || tcp_listener_exists())
			return true;
		watch_a_moment(run);
	}
	if (!run->job.process[SERVER].running)
		cli_warn("the server ended with status %d before it listened",
			 run->job.process[SERVER].status);
	else if (!run->job.signalled)
		cli_warn("the server did not listen within %d s", LISTEN_LIMIT_S);
	return false;
}

/* Returns the status of the end that failed first. */
static int run_pair(struct run *run, char **arguments)
{
	const struct process *server = &run->job.process[SERVER],
			     *client = &run->job.process[CLIENT];
	int status;

	start_side(run, RIG_SIDE_A, arguments);
	if (!await_listener(run)) {
		status = server->running && !run->job.signalled ? CLI_FAULT : 0;
		end_process(run, SERVER);
		return status ? status : server->status;
	}

	start_side(run, RIG_SIDE_B, arguments);
	while (client->running && !server->status)
		watch_a_moment(run);
	status = server->status ? server->status : client->status;
	if (!status && watch_until_it_ends(run, SERVER, SERVER_GRACE_S * 1000LL))
		return server->status;

	if (!status)
		cli_warn("the server was still running %d s after the client, and is ended",
			 SERVER_GRACE_S);
	end_process(run, CLIENT);
	end_process(run, SERVER);
	return status;
}

static int run_alone(struct run *run, char **arguments)
{
	job_start(&run->job, 0, arguments, NULL);
	while (run->job.process[0].running)
		watch_a_moment(run);
	return run->job.process[0].status;
}

/* A lone command can name its own loop, so only a pair and a capture need one beforehand. */
static bool find_loop(struct run *run)
{
	struct rig_findings *findings = cli.ports || paired || capture_path ? &run->findings : NULL;

	run->has_loop = cli.ports ? rig_loop_from_text(&run->rig, cli.ports, &run->loop, findings)
				  : rig_loop_implied(&run->rig, NULL, &run->loop, findings);
	if (run->has_loop && paired)
		rig_default_path(&run->rig, cli.ports, cli_families(), &run->path, findings);
	report_print_findings(stderr, &run->findings);
	return rig_worst(&run->findings) != RIG_REFUSES;
}

static int conclude(struct run *run, int command_status)
{
	static const int statuses[] = {
		[RIG_CROSSED] = CLI_HOLDS,	  [RIG_LOOPED] = CLI_FAULT,
		[RIG_PARTIAL] = CLI_FAULT,	  [RIG_IDLE] = CLI_FAULT,
		[RIG_UNPROVEN] = CLI_CANNOT_TELL,
	};
	json_t *report;

	witness_finish(&run->witness, run->has_loop ? &run->loop : NULL, cli.ports);
	report = witness_json(&run->witness);
	json_object_set_new(report, "status", json_integer(command_status));
	json_object_set_new(report, "findings", report_findings(&run->findings));
	if (!cli.json)
		witness_print(&run->witness, stderr);
	if (run->capture)
		json_object_set_new(report, "capture",
				    capture_finish(run->capture, cli.json ? NULL : stderr));
	return report_emit(report,
			   command_status ? command_status : statuses[run->witness.verdict.kind]);
}

static int refuse(const struct run *run, int status)
{
	struct witness nothing = { .rig = &run->rig, .verdict.kind = RIG_UNPROVEN };
	json_t *report;

	nothing.verdict.reason = rig_format("The command was not run.");
	report = witness_json(&nothing);
	json_object_set_new(report, "findings", report_findings(&run->findings));
	return report_emit(report, status);
}

static int run_watched(char **arguments)
{
	struct run run = { 0 };
	int status;

	if (!*arguments)
		cli_usage_error("give the command to run, after --");
	run.rig = observe_or_exit();
	if (!find_loop(&run)) {
		status = refuse(&run, CLI_FAULT);
	} else if (capture_path &&
		   !(run.capture = capture_start(&run.rig, &run.loop, capture_path))) {
		status = refuse(&run, CLI_CANNOT_TELL);
	} else {
		command_prepare_environment(&run.rig);
		witness_start(&run.witness, &run.rig);
		job_init(&run.job, paired);
		status = conclude(&run,
				  paired ? run_pair(&run, arguments) : run_alone(&run, arguments));
		witness_free(&run.witness);
	}
	rig_findings_free(&run.findings);
	rig_free(&run.rig);
	return status;
}

static void option(int key, const char *value)
{
	if (key == 'p')
		paired = true;
	else
		capture_path = value;
}

const struct cli_command run_command = {
	.name = "run",
	.summary = "Run a command with the provider selected, and say whether its traffic crossed",
	.arguments = "-- COMMAND [ARG]...",
	.help = "  --pair                run it as a server on side a, then as its client on side "
		"b,\n"
		"                        with localhost appended. {dev}, {gid} and {addr} become "
		"the\n"
		"                        side's own; {peer} is the server's address, in place of "
		"localhost\n"
		"  --capture FILE        write a pcap, and check the frames' source MACs (needs "
		"root)\n"
		"\nVerdicts: crossed (exit 0); looped, partial, idle (1); unproven (3).\n"
		"A command that fails passes its own status on.\n"
		"\nExample: fi_loopnic run --pair -- ib_write_bw -d {dev} -x {gid}\n",
	.options = (const struct option[]){ { "pair", no_argument, NULL, 'p' },
					    { "capture", required_argument, NULL, 'c' },
					    { 0 } },
	.json_to_file = true,
	.option = option,
	.run = run_watched,
};
