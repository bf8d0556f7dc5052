/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/cli.h"
#include "base/system.h"
#include "cmd/commands.h"
#include "observe/observe.h"
#include "qualify/bounds.h"
#include "qualify/suite.h"
#include "qualify/watch.h"
#include "report/page.h"
#include "report/report.h"
#include "store/fields.h"
#include "store/files.h"

#define LAST_WAIT_S 10
/* How long it waits for another test, without --timeout. */
#define TURN_WAIT_MS (10L * 60 * 1000)
#define OUT_OF_TIME "It ran out of time, at --timeout %g s."

struct report_file {
	const char *option;
	void (*write)(const json_t *report, FILE *out);
	const char *path;
	struct output *output;
};

enum { JSON_FILE, JUNIT_FILE, HTML_FILE, PROMETHEUS_FILE, REPORT_FILES };

static struct report_file files[REPORT_FILES] = {
	[JSON_FILE] = { "--json", report_write },
	[JUNIT_FILE] = { "--junit", suite_write_junit },
	[HTML_FILE] = { "--html", page_write_test },
	[PROMETHEUS_FILE] = { "--prometheus", suite_write_prometheus },
};
static struct suite suite = { .options.class = { SUITE_NO_CLASS, SUITE_NO_CLASS },
			      .lock = PTHREAD_MUTEX_INITIALIZER };
static atomic_bool files_are_safe;
/* Held while reports are written, and for good by the thread that writes the last ones. */
static pthread_mutex_t reporting = PTHREAD_MUTEX_INITIALIZER;
static json_t *latest_report;
static volatile sig_atomic_t has_failed;
static bool all_loops, is_quiet, has_answered;
static double timeout;
static const char *ledger_path;

static void on_signal(int signal)
{
	if (!atomic_exchange(&suite.stop, true) && atomic_load(&files_are_safe))
		alarm(LAST_WAIT_S);
}

static void give_up(int signal)
{
	_exit(has_failed ? CLI_FAULT : CLI_CANNOT_TELL);
}

/* A write to a pipe can block for ever, so from here on a signal also starts a deadline. */
static void limit_last_wait(void)
{
	signal(SIGALRM, give_up);
	atomic_store(&files_are_safe, true);
	if (atomic_load(&suite.stop))
		alarm(LAST_WAIT_S);
}

/* Even a second signal only stops the traffic, so that the reports are still written. */
static void catch_signals(void)
{
	struct sigaction stop = { .sa_handler = on_signal, .sa_flags = SA_RESTART }, before;

	sigaction(SIGINT, &stop, NULL);
	sigaction(SIGTERM, &stop, NULL);
	/* nohup ignores it. */
	if (!sigaction(SIGHUP, NULL, &before) && before.sa_handler != SIG_IGN)
		sigaction(SIGHUP, &stop, NULL);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
}

static json_t *make_report(struct suite *of)
{
	json_t *report = json_pack("{s:i}", "format", DOCUMENT_FORMAT);

	pthread_mutex_lock(&of->lock);
	suite_judge(of);
	json_object_update_new(report, suite_json(of));
	pthread_mutex_unlock(&of->lock);
	return report;
}

/* For a test that ends before it knows its ports. */
static json_t *make_empty_report(struct text reason)
{
	static const struct snapshot no_host;
	struct suite empty = { &no_host,
			       suite.options,
			       .why_stopped = reason,
			       .lock = PTHREAD_MUTEX_INITIALIZER,
			       .is_interrupted = true,
			       .is_finished = true };
	json_t *report;

	suite_choose_class(&empty);
	report = make_report(&empty);
	suite_forget_judgement(&empty);
	return report;
}

static bool write_file(const struct report_file *file, bool replaceable)
{
	FILE *out;

	if (!file->output || output_is_replaceable(file->output) != replaceable)
		return true;
	out = output_begin(file->output);
	file->write(latest_report, out);
	return cli_close(out, output_path(file->output));
}

static bool write_files(bool replaceable)
{
	bool written = true;

	for (const struct report_file *file = files; file < files + REPORT_FILES; file++)
		written &= write_file(file, replaceable);
	return written;
}

/* Takes the lock for reporting, which the caller may release. */
static void set_latest(json_t *report)
{
	pthread_mutex_lock(&reporting);
	json_decref(latest_report);
	latest_report = report;
	has_failed = member_outcome(report) == SUITE_FAILED;
}

static void save_so_far(void)
{
	set_latest(make_report(&suite));
	/* The metrics keep the last result until there is a new one, or each run would raise
	 * alerts. */
	for (const struct report_file *file = files; file < files + PROMETHEUS_FILE; file++)
		write_file(file, true);
	pthread_mutex_unlock(&reporting);
}

static bool save_ledger(struct output *output, const json_t *report)
{
	json_t *members = origin_json();
	bool written;

	json_object_set(members, "findings", json_object_get(report, "findings"));
	json_object_set(members, "labels", json_object_get(report, "labels"));
	written = ledger_save(suite.proof.ledger, &suite.proof.question, members,
			      output ? output_begin(output) : NULL);
	json_decref(members);
	return written;
}

static void print_cannot_tell(const char *reason)
{
	json_t *report = json_pack("{s:[o]}", "reasons", text_json(reason));

	suite_print_line(report, stdout);
	json_decref(report);
}

static void explain_early_exit(const char *messages)
{
	if (!has_answered)
		print_cannot_tell(messages);
}

/* Writes the latest report in every form, and returns the exit status. */
static int conclude(struct output *ledger)
{
	bool has_passed = member_outcome(latest_report) == SUITE_PASSED;
	bool written = write_files(true);

	if (ledger)
		written &= save_ledger(ledger, latest_report);
	limit_last_wait();
	written &= write_files(false);
	if (is_quiet && has_passed && !written)
		print_cannot_tell("The ports passed, but a report file could not be written.");
	else if (is_quiet)
		suite_print_line(latest_report, stdout);
	else if (cli_json_takes_stdout())
		report_write(latest_report, stdout);
	else
		suite_print(latest_report, stdout);
	fflush(stdout);
	has_answered = true;
	if (has_failed)
		return CLI_FAULT;
	return has_passed && written ? CLI_HOLDS : CLI_CANNOT_TELL;
}

/* The test has not stopped when it was told to, so its last saved report is the answer. */
static int answer_at_deadline(void)
{
	pthread_mutex_lock(&reporting);
	json_array_insert_new(json_object_get(latest_report, "reasons"), 0,
			      json_sprintf(OUT_OF_TIME, timeout));
	return conclude(NULL);
}

static void plan(void)
{
	bool all = all_loops || suite.options.all_pairs || cli.ports;
	size_t cpus = CPU_SETSIZE;

	if (!all)
		settle_ports(suite.snap, NULL);
	suite_choose_ports(&suite, cli.ports, all);
	suite_choose_class(&suite);
	suite_plan_rounds(&suite);
	if (cli.ports || !all)
		suite_note_left_out(&suite);
	list_foreach(loop, suite.loops) {
		for (int side = 0; side < 2 && !loop_is_refused(loop); side++) {
			cpu_set_t near = engine_cpus_near(loop->path.port[side]);

			cpus = MIN(cpus, (size_t)CPU_COUNT(&near));
		}
	}
	if (!*suite.refusal.text)
		suite_fit_load(&suite, cpus, memory_room());

	list_foreach(loop, suite.loops) {
		struct text lack = bounds_lack(&suite.options, loop);
		struct text warning = bounds_beyond_reach(&suite.options, loop);

		if (*lack.text && !loop_is_refused(loop))
			cli_usage_error("%s", lack.text);
		if (*warning.text)
			*cli_append(suite.notes) = warning;
	}
}

static void measure(void)
{
	size_t printed;

	plan();
	report_print_findings(stderr, &suite.findings);
	printed = suite.findings.list.count;
	/* The text report has the notes too, but a burn-in prints that hours later. */
	list_foreach(note, suite.notes)
		if (suite_burns_in(&suite.options) || cli_json_takes_stdout())
			cli_warn("%s", note->text);

	suite_run(&suite, save_so_far);
	report_print_findings_from(stderr, &suite.findings, printed);
	if (suite.is_interrupted && watch_has_timed_out())
		suite.why_stopped = text_format(OUT_OF_TIME, timeout);
}

static void prepare_files(void)
{
	mode_t mask = umask(0);

	files[JSON_FILE].output = cli.json_output;
	for (struct report_file *file = files; file < files + REPORT_FILES; file++) {
		/* node_exporter runs as a user of its own. */
		umask(file == &files[PROMETHEUS_FILE] ? mask & ~(S_IRGRP | S_IROTH) : mask);
		if (file->path)
			file->output = output_prepare(file->option, file->path);
	}
	umask(mask);
}

static void start_timeout(void)
{
	latest_report = make_empty_report(text_format("There are no results yet."));
	watch_deadline(timeout, &suite.stop, answer_at_deadline);
	/* The answer itself can block, on a pipe or on a file system that hangs. */
	signal(SIGALRM, give_up);
	alarm((unsigned int)MIN(timeout + LAST_WAIT_S, INT_MAX));
}

static int test(char **arguments)
{
	struct output *ledger;
	static struct snapshot snap;
	int status;

	suite_complete_options(&suite.options);
	if (is_quiet && cli_json_takes_stdout())
		cli_usage_error("--quiet and --json both take standard output; use --json=FILE");
	prepare_files();
	ledger = ledger_path ? output_prepare("--ledger", ledger_path) : NULL;
	catch_signals();
	if (is_quiet)
		watch_hold_messages(explain_early_exit);
	if (timeout > 0)
		start_timeout();

	suite_wait_for_turn(&suite, cli.ports,
			    timeout > 0 ? INT64_MAX : clock_now_ms() + TURN_WAIT_MS);
	if (*suite.why_stopped.text) {
		set_latest(make_empty_report(suite.why_stopped));
		return conclude(NULL);
	}
	snap = observe_or_exit();
	suite.snap = &snap;
	measure();
	set_latest(make_report(&suite));
	status = conclude(ledger);
	suite_free(&suite);
	snapshot_free(&snap);
	return status;
}

static bool parse_operations(const char *list)
{
	return suite_choose_operations(&suite.options, list);
}

static bool parse_directions(const char *list)
{
	return suite_choose_directions(&suite.options, list);
}

static bool parse_waivers(const char *list)
{
	return suite_waive_checks(&suite.options, list);
}

static bool parse_sizes(const char *list)
{
	return units_parse_sizes(list, &suite.options.sizes);
}

static bool parse_verify(const char *text)
{
	suite.options.verify = strcmp(text, verify_names[VERIFY_ALL]) ? VERIFY_SAMPLE : VERIFY_ALL;
	return !strcmp(text, verify_names[suite.options.verify]);
}

static bool parse_bandwidth(const char *text)
{
	return units_parse_rate(text, &suite.options.min_bandwidth,
				&suite.options.bandwidth_is_percentage);
}

static bool parse_latency(const char *text)
{
	return units_parse_time(text, 0, &suite.options.max_latency);
}

static bool parse_errors(const char *text)
{
	suite.options.max_errors = (uint64_t)text_to_number(text, -1);
	return text_to_number(text, -1) >= 0;
}

static bool parse_ber(const char *text)
{
	char *end;

	suite.options.max_ber = strtod(text, &end);
	return !*end && suite.options.max_ber >= 1e-20 && suite.options.max_ber < 1;
}

static bool parse_pairs(const char *text)
{
	suite.options.all_pairs = !strcmp(text, "all");
	return suite.options.all_pairs || !strcmp(text, "ring");
}

static bool parse_label(const char *text)
{
	return suite_add_label(&suite.options, text);
}

static const struct cli_option options[] = {
	{ "op", "LIST", "write, read, send (all); also fetch_add, compare_swap",
	  .parse = parse_operations,
	  .takes = "write, read, send, fetch_add, compare_swap, a list of them, or all for the "
		   "first three",
	  .choices = "write read send fetch_add compare_swap" },
	{ "direction", "LIST", "a_to_b, b_to_a, both (all)", .parse = parse_directions,
	  .takes = "a_to_b, b_to_a, both, a list of them, or all",
	  .choices = "a_to_b b_to_a both" },
	{ "size", "LIST", "sizes and ranges, such as 4096, 4k or 64-1MiB (" SUITE_DEFAULT_SIZES ")",
	  .parse = parse_sizes,
	  .takes = "up to 64 sizes from 1 byte to 1GiB, such as 4096, 4k, 4K or 1MiB, in a list "
		   "(64,4k) or a range that doubles (4k-1MiB)" },
	{ "queues", "N", "connections, up to 1024 (enough to fill the port)",
	  .count = &suite.options.queues, .least = 1, .most = ENGINE_MAX_QUEUES },
	{ "threads", "N", "workers for each side, up to 256 (the same)",
	  .count = &suite.options.threads, .least = 1, .most = ENGINE_MAX_THREADS },
	{ "tclass", "N",
	  "the traffic class, 0 to 255: four times the DSCP, plus ECN (the lossless one, else 0)",
	  .count = &suite.options.class.tclass, .most = 255 },
	{ "sl", "N", "the service level, 0 to 15; on RoCE the VLAN priority (the same)",
	  .count = &suite.options.class.sl, .most = 15 },
	{ "verify", "sample|all", "all checks every byte moved (all)", .parse = parse_verify,
	  .takes = "sample or all", .choices = "sample all" },
	{ "duration", "TIME", "burn in for so long, such as 30s, 10m or 2h",
	  .seconds = &suite.options.duration },
	{ "min-bandwidth", "RATE", "fail below it at the largest size: 90Gb/s, or 90% of the link",
	  .parse = parse_bandwidth,
	  .takes = "a rate such as 90G, 90Gb/s or 11GB/s, or a percentage of the link's speed such "
		   "as 90%" },
	{ "min-efficiency", "PERCENT", "the same, of what link, MTU and PCIe allow",
	  .percent = &suite.options.min_efficiency },
	{ "max-latency", "TIME", "fail if the 99th percentile at the smallest size is above it",
	  .parse = parse_latency, .takes = "a time with its unit, such as 800ns, 5us or 2ms" },
	{ "max-errors", "N", "fail above so many lost packets and counted errors (0)",
	  .parse = parse_errors, .takes = "a whole number such as 0 or 10" },
	{ "max-ber", "RATE", "run until the bit error rate is shown to be below it, such as 1e-12",
	  .parse = parse_ber, .takes = "a rate from 1e-20 up to 1, such as 1e-12" },
	{ "waive", "LIST", "checks that are to decide nothing, such as speed",
	  .parse = parse_waivers,
	  .takes = "link, speed, tested, delivery, errors, bounds, or a list of them; never "
		   "crossing or payload",
	  .choices = "link speed tested delivery errors bounds" },
	{ "label", "KEY=VALUE", "put it into every report; may be repeated", .parse = parse_label,
	  .takes = "a key, = and a value, such as cable=A17" },
	{ "all", NULL, "every port, and name those at fault", .flag = &all_loops },
	{ "pairs", "ring|all", "on a switch: two partners for each port, or all (ring)",
	  .parse = parse_pairs, .takes = "ring or all", .choices = "ring all" },
	{ "timeout", "TIME", "end by then, with the results so far", .seconds = &timeout },
	{ "quiet", NULL, "print one line: the result, and the ports at fault", .flag = &is_quiet },
	{ "junit", "FILE", "also write JUnit XML", .text = &files[JUNIT_FILE].path },
	{ "html", "FILE", "also write a page with curves", .text = &files[HTML_FILE].path },
	{ "prometheus", "FILE", "also write metrics, for node_exporter's textfile collector",
	  .text = &files[PROMETHEUS_FILE].path },
	{ "ledger", "FILE", "also save the evidence, for fi_loopnic judge", .text = &ledger_path },
	{ 0 },
};

const struct cli_command test_command = {
	.name = "test",
	.summary = "Qualify the loop: bandwidth, latency, integrity and errors",
	.options = options,
	.example = "fi_loopnic test --duration 10m --min-efficiency 90% --html report.html",
	.json_to_file = true,
	.run = test,
};
