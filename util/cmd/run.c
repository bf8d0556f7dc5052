/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <limits.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/cli.h"
#include "cmd/commands.h"
#include "evidence/evidence.h"
#include "launch/launch.h"
#include "observe/observe.h"
#include "qualify/calibration.h"
#include "report/report.h"

#define LISTEN_LIMIT_S 60
#define SERVER_GRACE_S 10
#define TERMINATE_GRACE_MS 3000
/* Launchers such as mpirun end a moment before their helpers. */
#define SURVIVOR_GRACE_MS 2000
#define ANSWER_LIMIT_S 7
#define SHORT_WAIT_MS 20

enum { SERVER = RIG_SIDE_A, CLIENT = RIG_SIDE_B };

struct run {
	struct rig rig;
	struct rig_loop loop;
	bool has_loop;
	struct rig_path path;
	struct rig_findings findings;
	struct collector collector;
	struct capture *capture;
	struct job job;
	pid_t group;
	struct attempt attempt;
	FILE *ledger_file;
	bool has_reported_silence;
};

static bool paired, calibrating, unrecorded, pinned, counts_kernel;
static char **server_words;
static const char *capture_path, *ledger_path;

/* RDM connects on the data path, where the provider has no code to say this. */
static void report_silence(struct run *run)
{
	const struct rig_tracker *tracker = &run->collector.tracker;
	size_t printed = run->findings.list.count;

	if (run->has_reported_silence || !tracker->calling ||
	    tracker->now_ms - tracker->calling_since_ms < ANSWER_LIMIT_S * 1000LL)
		return;
	run->has_reported_silence = true;
	rig_report_as(&run->findings, RIG_WARNS, RIG_NO_ANSWER, "fi_loopnic doctor",
		      "A connection from %s has had no answer for %d s. Unless its peer is merely "
		      "busy, something drops the traffic, such as a firewall.",
		      rig_port_text(&run->rig, tracker->calling).text, ANSWER_LIMIT_S);
	report_print_findings_from(stderr, &run->findings, printed);
}

static void attend(struct run *run, int limit_ms)
{
	int pause_ms = collector_tend(&run->collector);

	report_silence(run);
	if (run->capture) {
		capture_drain(run->capture);
		limit_ms = SHORT_WAIT_MS;
	}
	job_wait(&run->job, MIN(pause_ms, limit_ms));
	/* Nobody waits for a report, and one could overwrite that of the next run. */
	if (run->job.is_abandoned) {
		descendants_kill();
		collector_finish(&run->collector);
		_exit(CLI_CANNOT_TELL);
	}
}

static bool await_end(struct run *run, int index, int64_t limit_ms)
{
	int64_t deadline = rig_now_ms() + limit_ms;

	while (run->job.process[index].running && rig_now_ms() < deadline)
		attend(run, INT_MAX);
	return !run->job.process[index].running;
}

static void end_process(struct run *run, int index)
{
	job_signal(&run->job, index, SIGTERM);
	if (await_end(run, index, TERMINATE_GRACE_MS))
		return;
	job_signal(&run->job, index, SIGKILL);
	await_end(run, index, TERMINATE_GRACE_MS);
}

static void start_side(struct run *run, enum rig_side side, char **arguments)
{
	char **words = command_for_side(&run->rig, &run->path, side, arguments, !server_words);

	job_start(&run->job, side, words, side == RIG_SIDE_A ? "a" : "b");
	words_free(words);
}

static bool await_listener(struct run *run)
{
	int64_t deadline = rig_now_ms() + LISTEN_LIMIT_S * 1000LL;

	while (run->job.process[SERVER].running && !run->job.signalled && rig_now_ms() < deadline) {
		if (listener_exists(&run->rig))
			return true;
		attend(run, SHORT_WAIT_MS);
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

	start_side(run, RIG_SIDE_A, server_words ? server_words : arguments);
	if (!await_listener(run)) {
		status = server->running && !run->job.signalled ? CLI_FAULT : 0;
		end_process(run, SERVER);
		return status ? status : server->status;
	}

	start_side(run, RIG_SIDE_B, arguments);
	while (client->running && !server->status)
		attend(run, INT_MAX);
	status = server->status ? server->status : client->status;
	if (!status && await_end(run, SERVER, SERVER_GRACE_S * 1000LL))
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
		attend(run, INT_MAX);
	return run->job.process[0].status;
}

static void await_survivors(struct run *run)
{
	struct rig_ledger *ledger = &run->collector.ledger;
	int64_t deadline = rig_now_ms() + SURVIVOR_GRACE_MS;

	while ((ledger->left_running = descendants_survivor()).pid && rig_now_ms() < deadline)
		attend(run, INT_MAX);
}

/* A lone command can name its own loop, so only some options need one beforehand. */
static bool find_loop(struct run *run)
{
	bool needs_path = paired || calibrating || pinned;
	struct rig_findings *findings =
		cli.ports || needs_path || capture_path ? &run->findings : NULL;

	run->has_loop = cli.ports ? rig_loop_from_text(&run->rig, cli.ports, &run->loop, findings)
				  : rig_loop_implied(&run->rig, NULL, &run->loop, findings);
	if (run->has_loop && needs_path)
		rig_default_path(&run->rig, cli.ports, cli_families(), &run->path, findings);
	report_print_findings(stderr, &run->findings);
	return rig_worst(&run->findings) != RIG_REFUSES;
}

static void calibrate(struct run *run)
{
	struct rig_paths loops = { { &run->path, 1 } };
	size_t printed = run->findings.list.count;
	struct calibration calibration = calibration_run(&run->rig, &loops, &run->findings);

	calibration_apply(&calibration, &run->collector);
	calibration_free(&calibration);
	report_print_findings_from(stderr, &run->findings, printed);
}

/* Frees @members, which are all that the report has besides the proof. */
static int emit(struct run *run, const struct proof *proof, json_t *members, int status)
{
	json_t *report = proof_json(proof);

	json_object_update_new(members, origin_json());
	json_object_set_new(members, "findings", report_findings(&run->findings));
	if (!proof_save(proof, members, run->ledger_file) && !status)
		status = CLI_CANNOT_TELL;
	json_object_update_new(report, members);
	return report_emit(report, status);
}

static void advise(const struct run *run, const struct proof *proof, json_t *members)
{
	struct advice advice = advice_for(proof, &run->attempt);

	json_object_set_new(members, "next_step",
			    advice.why ? text_json(advice.command) : json_null());
	if (advice.why && !cli.json) {
		text_clean(advice.command);
		fprintf(stderr, "next: %s:\n  %s\n", advice.why, advice.command);
	}
	free(advice.command);
}

static int conclude(struct run *run, int command_status)
{
	json_t *members = json_pack("{s:i}", "status", command_status);
	struct rig_question question = { .binding = cli.ports };
	struct proof proof;
	int status;

	await_survivors(run);
	if (run->job.signalled)
		descendants_kill();
	collector_finish(&run->collector);
	question.interval = run->collector.interval;
	question.errors_from_ms = question.interval.from_ms;
	for (int side = 0; run->has_loop && side < 2; side++)
		question.port[side] = run->loop.end[side].port;
	proof = proof_judge(&run->collector.ledger, &question);

	if (!cli.json)
		proof_print(&proof, stderr);
	if (run->capture)
		json_object_set_new(members, "capture",
				    capture_finish(run->capture, cli.json ? NULL : stderr));
	run->attempt.status = command_status;
	advise(run, &proof, members);
	status = emit(run, &proof, members, command_status ? command_status : proof_status(&proof));
	proof_free(&proof);
	return status;
}

static int refuse(struct run *run, int status)
{
	struct proof nothing = { .verdict.reason = { "The command was not run." } };

	return emit(run, &nothing, json_object(), status);
}

static void check_pinnable(struct run *run, char **arguments)
{
	size_t printed = run->findings.list.count;

	program_check_pinnable(*arguments, &run->findings);
	if (server_words)
		program_check_pinnable(*server_words, &run->findings);
	run->attempt.cannot_be_pinned = run->findings.list.count > printed;
	report_print_findings_from(stderr, &run->findings, printed);
}

static enum collector_mode collector_mode(void)
{
	if (pinned)
		return COLLECT_PINNING;
	return unrecorded ? COLLECT_POLLING : COLLECT_RECORDING;
}

static int run_on_loop(struct run *run, char **arguments)
{
	if (calibrating)
		calibrate(run);
	if (capture_path && !(run->capture = capture_start(&run->rig, &run->loop, capture_path)))
		return refuse(run, CLI_CANNOT_TELL);
	if (pinned)
		check_pinnable(run, arguments);
	command_prepare_environment(&run->rig, pinned);
	job_init(&run->job, paired, run->group);
	run->collector.counts_kernel = counts_kernel;
	collector_start(&run->collector, collector_mode());
	if (pinned && !run->collector.recorder) {
		collector_finish(&run->collector);
		return refuse(run, CLI_CANNOT_TELL);
	}
	return conclude(run, paired ? run_pair(run, arguments) : run_alone(run, arguments));
}

static int run_and_judge(char **arguments)
{
	struct run run = { .attempt = { origin_arguments(), arguments, pinned, counts_kernel } };
	int status;

	if (!*arguments)
		cli_usage_error("give the command to run, after --");
	if (pinned && unrecorded)
		cli_usage_error("--pin works by a preloaded library, which --no-record forbids");
	if (ledger_path)
		run.ledger_file = output_begin(output_prepare("--ledger", ledger_path));
	run.group = keeper_start();
	run.rig = observe_or_exit();
	collector_init(&run.collector, &run.rig);
	status = find_loop(&run) ? run_on_loop(&run, arguments) : refuse(&run, CLI_FAULT);
	rig_ledger_free(&run.collector.ledger);
	rig_findings_free(&run.findings);
	rig_free(&run.rig);
	words_free(server_words);
	return status;
}

static bool parse_server(const char *line)
{
	words_free(server_words);
	server_words = words_split(line);
	if (!server_words)
		cli_usage_error("--server: a quote is not closed");
	if (!*server_words)
		cli_usage_error("--server: give the server's command");
	return true;
}

static const struct cli_option options[] = {
	{ "pin", NULL, "make programs outside libfabric cross too", .flag = &pinned },
	{ "pair", NULL,
	  "run it as a server on side a, then as its client on side b,\n"
	  "with localhost appended. {dev}, {port}, {gid} and {addr} become\n"
	  "the side's own; {peer} is the server's address, in place of localhost",
	  .flag = &paired },
	{ "server", "'WORDS'", "as --pair, with another command on side a; nothing is appended",
	  .flag = &paired, .parse = parse_server },
	{ "kernel", NULL, "count the kernel's connections as the command's",
	  .flag = &counts_kernel },
	{ "capture", "FILE", "write a pcap, and check the frames' source MACs (needs root)",
	  .text = &capture_path },
	{ "calibrate", NULL, "first find out which counters show the wire on this host",
	  .flag = &calibrating },
	{ "no-record", NULL, "preload nothing, and only poll for connections",
	  .flag = &unrecorded },
	{ "ledger", "FILE", "save the evidence, for fi_loopnic judge", .text = &ledger_path },
	{ 0 },
};

const struct cli_command run_command = {
	.name = "run",
	.summary = "Run a command with the provider selected, and say whether its traffic crossed",
	.arguments = "-- COMMAND [ARG]...",
	.options = options,
	.notes = "Verdicts: crossed (exit 0); looped, partial, idle (1); unproven (3).\n"
		 "A command that fails passes its own status on.",
	.example = "fi_loopnic run --pin --pair -- ib_write_bw\n"
		   "         fi_loopnic run --pin --server 'rping -s -C 10' -- rping -c -C 10 -a "
		   "localhost",
	.json_to_file = true,
	.run = run_and_judge,
};
