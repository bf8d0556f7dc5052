/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/cli.h"
#include "base/system.h"
#include "cmd/commands.h"
#include "compare/compare.h"
#include "model/snapshot.h"
#include "report/report.h"
#include "store/fields.h"

#define DEFAULT_TOLERANCE_PERCENT 10
/* The most that fields_load() takes for each byte of its limit. */
#define MEMORY_PER_BYTE 12

static struct comparison comparison = { .tolerance_percent = DEFAULT_TOLERANCE_PERCENT };
static const char *baseline_path, *page_path;

/* All pairs of 256 ports make a report of nearly 1 GiB, so only the memory limits its size. */
static json_t *load_report(const char *path, struct text *error)
{
	static size_t limit;

	if (!limit) {
		size_t installed = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)getpagesize();
		size_t room = (size_t)memory_room().bytes;

		limit = MAX(REPORT_MAX_SIZE, MIN(installed, room) / MEMORY_PER_BYTE);
	}
	return fields_load(path, limit, error);
}

static bool is_same_file(const struct stat *file, const char *path)
{
	struct stat other;

	return path && !stat(path, &other) && other.st_dev == file->st_dev &&
	       other.st_ino == file->st_ino;
}

/* In "--html *.json", the first report would be taken for the page. */
static void protect_reports(const char *option, const char *path, char **paths)
{
	struct text error;
	struct stat file;
	json_t *document;
	bool is_report;

	if (stat(path, &file) || !S_ISREG(file.st_mode))
		return;
	document = load_report(path, &error);
	is_report = json_object_get(document, "results") || is_same_file(&file, baseline_path);
	json_decref(document);
	for (; *paths && !is_report; paths++)
		is_report = is_same_file(&file, *paths);
	if (is_report)
		cli_usage_error("%s would overwrite %s, which is a report or is to be read", option,
				path);
}

static bool add_report(const char *path, bool is_baseline)
{
	struct text error;
	json_t *document = load_report(path, &error);
	bool added = document && comparison_add(&comparison, document, path, is_baseline, &error);

	json_decref(document);
	if (added && is_baseline && !json_array_size(comparison.cases)) {
		error = text_format("it has no results");
		added = false;
	}
	if (!added) {
		json_t *name = text_json(path);

		comparison_add_unread(&comparison, path, error);
		cli_warn("cannot %s %s: %s", is_baseline ? "use the baseline" : "read the report",
			 json_string_value(name), error.text);
		json_decref(name);
	}
	return added;
}

static int report_comparison(struct output *page)
{
	static const int statuses[] = {
		[SUITE_PASSED] = CLI_HOLDS,
		[SUITE_FAILED] = CLI_FAULT,
		[SUITE_UNDECIDED] = CLI_CANNOT_TELL,
	};
	int status = statuses[comparison_judge(&comparison)];
	json_t *report = comparison.report;

	if (json_array_size(json_object_get(report, "unread")))
		status = CLI_USAGE;
	if (page) {
		FILE *out = output_begin(page);

		comparison_write_page(report, out);
		if (!cli_close(out, page_path) && !status)
			status = CLI_CANNOT_TELL;
	}
	json_object_update_new(report, origin_json());
	status = report_emit(json_incref(report), status);
	/* Last, so that a reader who closes the pipe costs no file. */
	if (!cli_json_takes_stdout())
		comparison_print(report, stdout);
	return status;
}

static int compare(char **paths)
{
	struct output *page = page_path ? output_prepare("--html", page_path) : NULL;
	int status = CLI_USAGE;

	if (!*paths)
		cli_usage_error(
			"give the reports to compare, as fi_loopnic test --json writes them");
	if (cli.ports && !parse_loop_names(cli.ports, strlen(cli.ports), &comparison.only_loop))
		cli_usage_error("--ports takes two ports here: the loop to compare");
	if (page)
		protect_reports("--html", page_path, paths);
	if (cli.json_output)
		protect_reports("--json", output_path(cli.json_output), paths);

	comparison_begin(&comparison);
	/* One host's broken file must not hide what the others say. */
	if (!baseline_path || add_report(baseline_path, true))
		for (; *paths; paths++)
			add_report(*paths, false);
	if (json_array_size(comparison.loops))
		status = report_comparison(page);
	comparison_free(&comparison);
	return status;
}

static bool parse_baseline(const char *path)
{
	if (baseline_path)
		cli_usage_error("--baseline is given twice");
	baseline_path = path;
	return true;
}

/* Unlike other percentages, it may be 0. */
static bool parse_tolerance(const char *text)
{
	char *end;
	double percent = strtod(text, &end);

	comparison.tolerance_percent = percent;
	return end != text && (size_t)(end - text) == strspn(text, "0123456789.") &&
	       percent <= 100 && (!*end || !strcmp(end + (*end == ' '), "%"));
}

static const struct cli_option options[] = {
	{ "baseline", "FILE", "compare them with this report, not with their median",
	  .parse = parse_baseline },
	{ "tolerance", "PERCENT", "how far a rate or a latency may fall short (10)",
	  .parse = parse_tolerance, .takes = "a percentage from 0 to 100, such as 5 or 2.5%" },
	{ "html", "FILE", "also write a page", .text = &page_path },
	{ 0 },
};

const struct cli_command compare_command = {
	.name = "compare",
	.summary = "Compare reports of test, and name the hosts to drain",
	.arguments = "FILE...",
	.options = options,
	.notes = "Each FILE is what test wrote with --json; - is standard input.\n"
		 "With --ports, which takes RDMA devices here, only that loop of each report "
		 "counts.",
	.example = "fi_loopnic compare --tolerance 5 --html fleet.html reports/*.json",
	.json_to_file = true,
	.ignores_ports_setting = true,
	.takes_files = true,
	.run = compare,
};
