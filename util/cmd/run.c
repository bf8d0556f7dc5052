/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <strings.h>

#include "base/cli.h"
#include "cmd/commands.h"
#include "evidence/capture.h"
#include "evidence/collector.h"
#include "evidence/proof.h"
#include "launch/launch.h"
#include "model/units.h"
#include "observe/observe.h"
#include "qualify/calibration.h"
#include "report/report.h"
#include "store/files.h"

static bool paired, calibrating, unrecorded, pinned, counts_kernel;
static const char *capture_path, *ledger_path;
static uint64_t least_bytes;

static struct snapshot snap;
static struct loop loop;
static bool has_loop, loop_is_named;
static struct path path;
static struct findings findings;
static struct collector collector;
static struct job job;
static FILE *ledger_file;

/* Returns whether there were any. */
static bool print_new_findings(void)
{
	static size_t printed;
	size_t first = printed;

	report_print_findings_from(stderr, &findings, first);
	printed = findings.list.count;
	return printed > first;
}

static void report_faults(void)
{
	faults_check_running(&collector, has_loop ? &loop : NULL, &findings);
	print_new_findings();
}

/* A lone command can name its own loop, so only some options need one beforehand. */
static bool find_loop(void)
{
	bool needs_path = paired || calibrating || pinned;
	struct findings *if_needed = cli.ports || needs_path || capture_path ? &findings : NULL;

	loop_is_named = cli.ports;
	settle_ports(&snap, needs_path ? &findings : NULL);
	has_loop = cli.ports ? loop_from_text(&snap, cli.ports, &loop, if_needed)
			     : loop_implied(&snap, NULL, &loop, if_needed);
	if (has_loop && needs_path)
		default_path(&snap, cli.ports, cli_families(), &path, &findings);
	print_new_findings();
	return findings_worst(&findings) != EFFECT_REFUSES;
}

static void calibrate(void)
{
	struct paths loops = { { &path, 1 } };
	struct calibration calibration =
		calibration_run(&snap, &loops, (struct traffic_class){ 0 }, &findings);

	calibration_apply(&calibration, &collector);
	calibration_free(&calibration);
	print_new_findings();
}

static bool check_pinnable(void)
{
	program_check_pinnable(*job.command, &findings);
	if (job.server)
		program_check_pinnable(*job.server, &findings);
	return !print_new_findings();
}

/* Frees @members, which are all that the report has besides the proof. */
static int emit(const struct proof *proof, json_t *members, int status)
{
	json_t *report = proof_json(proof);

	json_object_update_new(members, origin_json());
	json_object_set_new(members, "findings", report_findings(&findings));
	if (!ledger_save(proof->ledger, &proof->question, members, ledger_file) && !status)
		status = CLI_CANNOT_TELL;
	json_object_update_new(report, members);
	return report_emit(report, status);
}

/* The first error from @first on that has a fix, else the first error. */
static const struct finding *first_error(size_t first)
{
	const struct finding *error = NULL;

	for (size_t i = first; i < findings.list.count; i++)
		if (findings.list.items[i].effect >= EFFECT_FAILS &&
		    (!error || (!error->fix && findings.list.items[i].fix)))
			error = &findings.list.items[i];
	return error;
}

static void find_cause(const struct proof *proof, struct attempt *attempt, size_t first)
{
	int status = attempt->status;

	report_faults();
	attempt->has_used_rdma = collector.has_used_rdma || !proof->verdict.complete;
	attempt->has_used_libfabric = collector.has_used_libfabric;
	if (!status && !verdict_status(&proof->verdict, least_bytes))
		return;
	if (status && !collector.told.list.count)
		attempt->is_misaddressed =
			failure_explain(&job, has_loop ? &loop : NULL, &findings);
	if (!status || !collector.told.list.count)
		advice_check_windows(proof, attempt, &findings);
	verdict_check_bytes(&proof->verdict, least_bytes, &findings);
	print_new_findings();

	/* This one has been printed already. */
	list_foreach(told, collector.told.list) {
		add_finding_as(&findings, EFFECT_FAILS, told->id, told->fix, "%s", told->message);
		told->fix = NULL;
	}
	/* An error from before the start explains a failure, but not a loop. */
	attempt->cause = first_error(status ? 0 : first);
}

static int conclude(struct attempt *attempt, size_t earlier_findings)
{
	json_t *members = json_pack("{s:i, s:o, s:b, s:o}", "status", attempt->status, "failures",
				    job_failures(&job), "timed_out", job.timed_out, "min_bytes",
				    report_count((struct count){ least_bytes, least_bytes }));
	struct question question = { 0 };
	FILE *text = cli.json ? NULL : stderr;
	struct proof proof;
	int status;

	question.interval = collector.interval;
	question.errors_from_ms = question.interval.from_ms;
	for (int side = 0; has_loop && side < 2; side++)
		question.port[side] = loop.end[side].port;
	if (loop_is_named)
		question_name_group(&question, &snap, cli.ports);
	proof = proof_judge(&collector.ledger, &question);
	find_cause(&proof, attempt, earlier_findings);
	json_object_set_new(members, "rdma_bytes", report_count(proof.verdict.rdma_bytes));

	if (text) {
		json_t *report = proof_json(&proof);

		proof_print(report, text);
		json_decref(report);
		failures_print(members, text);
	}
	if (job.capture)
		json_object_set_new(members, "capture", capture_finish(job.capture, text));
	json_object_set_new(members, "next_step", advice_give(&proof, attempt, text));
	status = emit(&proof, members,
		      attempt->status ? attempt->status
				      : verdict_status(&proof.verdict, least_bytes));
	proof_free(&proof);
	return status;
}

static int refuse(int status)
{
	struct proof nothing = { .verdict.reason = { "The command was not run." } };

	return emit(&nothing, json_object(), status);
}

static enum collector_mode collector_mode(void)
{
	if (pinned)
		return COLLECT_PINNING;
	return unrecorded ? COLLECT_POLLING : COLLECT_RECORDING;
}

/* Whether a program that binds no source would leave by side b, as after `up --steer`. */
static bool loop_is_steered(void)
{
	const struct link_addr *a = port_addr(&snap, loop.end[SIDE_A].port, FAMILY_IPV4),
			       *b = port_addr(&snap, loop.end[SIDE_B].port, FAMILY_IPV4);

	return a && b && route_flow_leaves_by(&snap, &(struct route_flow){ .to = a->ip }, b->link);
}

static bool is_set_to(const char *variable, const char *value)
{
	return !strcasecmp(get_setting(variable) ?: "", value);
}

static int run_on_loop(void)
{
	struct attempt attempt = { job.command,
				   pinned,
				   counts_kernel,
				   .is_steered = has_loop && loop_is_steered(),
				   .crosses_all_pairs =
					   is_set_to("FI_OFI_LOOPNIC_SAME_PORT", "cross"),
				   .has_windows_on_ucx = is_set_to("OMPI_MCA_osc", "ucx") };
	size_t earlier_findings;

	if (calibrating)
		calibrate();
	if (capture_path && !(job.capture = capture_start(&snap, &loop, capture_path)))
		return refuse(CLI_CANNOT_TELL);
	attempt.cannot_be_pinned = pinned && !check_pinnable();
	command_prepare_environment(&snap, pinned);
	job_init(&job);
	collector.counts_kernel = counts_kernel;
	collector_start(&collector, collector_mode());
	if (pinned && !collector.recorder) {
		collector_finish(&collector);
		return refuse(CLI_CANNOT_TELL);
	}
	earlier_findings = findings.list.count;
	attempt.status = job_run(&job);
	collector_finish(&collector);
	return conclude(&attempt, earlier_findings);
}

static int run_and_judge(char **arguments)
{
	int status;

	if (!*arguments)
		cli_usage_error("give the command to run, after --");
	if (pinned && unrecorded)
		cli_usage_error("--pin works by a preloaded library, which --no-record forbids");
	if (ledger_path)
		ledger_file = output_begin(output_prepare("--ledger", ledger_path));
	job.command = arguments;
	job.pair = paired ? &path : NULL;
	job.collector = &collector;
	job.after_poll = report_faults;
	job.group = supervisor_start();

	snap = observe_or_exit();
	collector_init(&collector, &snap);
	status = find_loop() ? run_on_loop() : refuse(CLI_FAULT);
	ledger_free(&collector.ledger);
	findings_free(&collector.told);
	findings_free(&findings);
	snapshot_free(&snap);
	words_free(job.server);
	return status;
}

static bool parse_server(const char *line)
{
	words_free(job.server);
	job.server = words_split(line);
	if (!job.server)
		cli_usage_error("--server: a quote is not closed");
	if (!*job.server)
		cli_usage_error("--server: give the server's command");
	return true;
}

static bool parse_least_bytes(const char *text)
{
	return units_parse_amount(text, &least_bytes);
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
	{ "min-bytes", "SIZE", "fail unless so much RDMA traffic crossed, both ways together",
	  .parse = parse_least_bytes, .takes = "a size such as 4096, 64k or 32MiB" },
	{ "timeout", "TIME", "end the command after so long, give the verdict, and exit 124",
	  .seconds = &job.limit_seconds },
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
