/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <inttypes.h>
#include <signal.h>

#include "base/installation.h"
#include "base/origin.h"
#include "cmd/commands.h"
#include "host/probe.h"
#include "qualify/options.h"
#include "report/findings.h"
#include "report/json.h"
#include "report/suite.h"
#include "rig/decide/diagnose.h"
#include "rig/decide/host_checks.h"
#include "rig/decide/silence.h"

static struct suite suite;
static bool all_loops;
static const char *junit_path, *html_path, *ledger_path;

static void add_loop(const char *ports)
{
	struct rig_path path;

	if (rig_default_path(suite.rig, ports, cli_families(), &path, &suite.findings) ==
	    RIG_REFUSES)
		return;
	cli_append(suite.loops)->path = path;
	rig_check_device(suite.rig, path.port[0], &suite.findings);
	rig_check_device(suite.rig, path.port[1], &suite.findings);
}

static void add_probed_loops(const struct rig *rig)
{
	struct probe probe = { 0 };

	rig_foreach(port, rig->ports)
		if (!rig_port_is_uplink(rig, port))
			probe_add(&probe, port->link);
	probe_run(rig, &probe);
	rig_foreach(link, probe.links) {
		const struct rig_port *a = rig_port_of_link(rig, link->link);
		const struct rig_port *b = rig_port_of_link(rig, probe_partner(&probe, link));

		if (b && a < b)
			add_loop(rig_format("%s,%s", a->name, b->name).text);
	}
	probe_free(&probe);
	if (!suite.loops.count)
		rig_explain_unpaired(rig, NULL, &suite.findings);
}

static void choose_loops(const struct rig *rig)
{
	if (all_loops && !rig->recorded.count)
		add_probed_loops(rig);
	rig_foreach(names, rig->recorded)
		if (all_loops)
			add_loop(rig_format("%s,%s", names->name[0], names->name[1]).text);
	if (!suite.loops.count && !suite.findings.list.count)
		add_loop(cli.ports);
	if (suite.loops.count)
		rig_check_modules(rig, &suite.findings);
	if (!rig->host.provider_found && !*rig->host.provider_folder)
		rig_check_provider(&rig->host, &suite.findings);
}

static int64_t memory_to_lock(size_t size)
{
	int64_t total = 0;

	rig_foreach(loop, suite.loops)
		total += CONNECTION_REGIONS * (int64_t)size +
			 rig_endpoint_memlock(loop->path.port[0]) +
			 rig_endpoint_memlock(loop->path.port[1]);
	return total;
}

/* The default sweep loses the sizes that do not fit; those that were asked for never do. */
static void fit_memlock(int64_t limit, bool sizes_are_default)
{
	struct units_sizes *sizes = &suite.options.sizes;
	size_t largest = sizes->size[sizes->count - 1];
	int64_t needed = memory_to_lock(largest);
	bool fits;

	if (limit == RIG_UNLIMITED || needed <= limit)
		return;
	while (sizes_are_default && sizes->count > 1 &&
	       memory_to_lock(sizes->size[sizes->count - 1]) > limit)
		sizes->count--;
	fits = memory_to_lock(sizes->size[sizes->count - 1]) <= limit;
	rig_report_as(&suite.findings, fits ? RIG_WARNS : RIG_REFUSES, RIG_MEMLOCK,
		      rig_format("sudo prlimit --pid $$ --memlock=%" PRId64, needed).text,
		      "Locked memory is limited to %" PRId64
		      " KiB, and transfers of %s need ulimit -l %" PRId64 ".%s",
		      limit / 1024, units_size_text(largest).text, (needed + 1023) / 1024,
		      fits ? " The sizes that do not fit are left out." : "");
}

static void require_link_speeds(void)
{
	rig_foreach(loop, suite.loops)
		if (suite.options.bandwidth_is_percentage && loop_link_rate(loop) <= 0)
			cli_usage_error("--min-bandwidth: %s reports no link speed to take a "
					"percentage of; "
					"give a rate such as 10Gb/s",
					loop_name(loop).text);
}

static void on_interrupt(int signal)
{
	atomic_store(&suite.interrupted, true);
}

static bool write_report(FILE *file, const char *path, void (*write)(const struct suite *, FILE *))
{
	if (file)
		write(&suite, file);
	return !file || cli_close(file, path);
}

static int test(char **arguments)
{
	static const int statuses[] = {
		[SUITE_PASSED] = CLI_HOLDS,
		[SUITE_FAILED] = CLI_FAULT,
		[SUITE_UNDECIDED] = CLI_CANNOT_TELL,
	};
	/* A second signal ends the program at once. */
	struct sigaction interrupt = { .sa_handler = on_interrupt,
				       .sa_flags = SA_RESETHAND | SA_RESTART };
	FILE *junit = junit_path ? cli_create("--junit", junit_path) : NULL;
	FILE *html = html_path ? cli_create("--html", html_path) : NULL;
	FILE *ledger = ledger_path ? cli_create("--ledger", ledger_path) : NULL;
	bool sizes_are_default = !suite.options.sizes.count, written;
	static struct rig rig;
	json_t *origin, *report;
	int status;

	if (all_loops && cli.ports)
		cli_usage_error("--all and a named loop (--ports, FI_OFI_LOOPNIC_PORTS) exclude "
				"each other");
	sigaction(SIGINT, &interrupt, NULL);
	sigaction(SIGTERM, &interrupt, NULL);
	suite_complete_options(&suite.options);
	rig = observe_or_exit();
	suite.rig = &rig;
	suite.proof.verdict.reason = rig_format("Nothing was run.");

	choose_loops(&rig);
	fit_memlock(rig.host.memlock, sizes_are_default);
	require_link_speeds();
	report_print_findings(stderr, &suite.findings);
	if (rig_worst(&suite.findings) < RIG_FAILS) {
		size_t printed = suite.findings.list.count;

		provider_make_findable(&rig.host);
		connection_select_provider(PROVIDER_NAME);
		suite_run(&suite);
		report_print_findings_from(stderr, &suite.findings, printed);
	}
	suite_judge(&suite);

	if (cli.json_file != stdout)
		suite_print(&suite, stdout);
	written = write_report(junit, junit_path, suite_write_junit);
	written &= write_report(html, html_path, suite_write_html);
	origin = origin_json();
	json_object_set_new(origin, "findings", report_findings(&suite.findings));
	written &= proof_save(&suite.proof, origin, ledger);
	report = suite_json(&suite);
	json_object_update_new(report, origin);
	status = statuses[suite.outcome];
	status = report_emit(report, written || status ? status : CLI_CANNOT_TELL);
	fflush(stdout);
	suite_free(&suite);
	rig_free(&rig);
	return status;
}

static void option(int key, const char *value)
{
	if (key == 'a')
		all_loops = true;
	else if (key == 'j')
		junit_path = value;
	else if (key == 'w')
		html_path = value;
	else if (key == 'l')
		ledger_path = value;
	else
		suite_set_option(&suite.options, key, value);
}

const struct cli_command test_command = {
	.name = "test",
	.summary = "Qualify the loop: bandwidth, latency, integrity and errors",
	.help = "  --op LIST             write, read, send (all)\n"
		"  --direction LIST      a_to_b, b_to_a, both (all)\n"
		"  --size LIST           sizes and ranges, such as 4096, 4k or 64-1MiB "
		"(64,4k,64k,256k)\n"
		"  --duration TIME       burn in for so long, such as 30s, 10m or 2h\n"
		"  --min-bandwidth RATE  fail below it at the largest size: 90Gb/s, or 90% of the "
		"link\n"
		"  --max-latency TIME    fail if the 99th percentile at the smallest size is above "
		"it\n"
		"  --max-errors N        fail if the error counters rise by more (0)\n"
		"  --all                 every loop at once\n"
		"  --junit FILE          also write JUnit XML\n"
		"  --html FILE           also write a page with curves\n"
		"  --ledger FILE         also save the evidence, for fi_loopnic judge\n"
		"\nExample: fi_loopnic test --duration 10m --min-bandwidth 90% --html "
		"report.html\n",
	.options =
		(const struct option[]){
			{ "op", required_argument, NULL, SUITE_OP },
			{ "direction", required_argument, NULL, SUITE_DIRECTION },
			{ "size", required_argument, NULL, SUITE_SIZE },
			{ "duration", required_argument, NULL, SUITE_DURATION },
			{ "min-bandwidth", required_argument, NULL, SUITE_MIN_BANDWIDTH },
			{ "max-latency", required_argument, NULL, SUITE_MAX_LATENCY },
			{ "max-errors", required_argument, NULL, SUITE_MAX_ERRORS },
			{ "all", no_argument, NULL, 'a' },
			{ "junit", required_argument, NULL, 'j' },
			{ "html", required_argument, NULL, 'w' },
			{ "ledger", required_argument, NULL, 'l' },
			{ 0 } },
	.json_to_file = true,
	.option = option,
	.run = test,
};
