/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "cmd/commands.h"
#include "decide/loop.h"
#include "report/report.h"
#include "store/fields.h"
#include "store/files.h"

#define MOST_STATUS 255

static bool name_loop(const struct snapshot *snap, struct question *question)
{
	struct findings findings = { 0 };
	struct loop loop;
	bool exists = loop_from_text(snap, cli.ports, &loop, &findings);

	for (int side = 0; exists && side < 2; side++)
		question->port[side] = loop.end[side].port;
	question_name_group(question, snap, cli.ports);
	report_print_findings(stderr, &findings);
	findings_free(&findings);
	return exists;
}

/* @saved is what the run reported besides its proof. It cannot overrule the judge. */
static int report_proof(const struct proof *proof, json_t *saved)
{
	json_int_t status = json_integer_value(json_object_get(saved, "status"));
	uint64_t least_bytes = (uint64_t)json_integer_value(json_object_get(saved, "min_bytes"));
	struct findings findings = { 0 };
	json_t *report = proof_json(proof);

	if (status < 0 || status > MOST_STATUS)
		status = CLI_FAULT;
	json_object_set_new(report, "status", json_integer(status));
	json_object_set_new(report, "rdma_bytes", report_count(proof->verdict.rdma_bytes));
	json_object_update_missing(report, saved);
	if (!cli.json) {
		proof_print(report, stdout);
		failures_print(report, stdout);
		verdict_check_bytes(&proof->verdict, least_bytes, &findings);
		report_print_findings(stdout, &findings);
		findings_free(&findings);
	}
	return report_emit(report,
			   status ? (int)status : verdict_status(&proof->verdict, least_bytes));
}

static int judge(char **arguments)
{
	struct question question;
	struct ledger ledger;
	struct text error;
	int status = CLI_USAGE;
	json_t *document;
	struct snapshot snap;

	if (!arguments[0] || arguments[1])
		cli_usage_error("give one ledger to judge");
	document = fields_load(arguments[0], LEDGER_MAX_SIZE, &error);
	if (!document || !ledger_read(document, &snap, &ledger, &question, &error)) {
		cli_warn("cannot read the ledger %s: %s", arguments[0], error.text);
		json_decref(document);
		return status;
	}
	if (!cli.ports || name_loop(&snap, &question)) {
		struct proof proof = proof_judge(&ledger, &question);

		status = report_proof(&proof, json_object_get(document, "report"));
		proof_free(&proof);
	}
	json_decref(document);
	ledger_free(&ledger);
	snapshot_free(&snap);
	return status;
}

const struct cli_command judge_command = {
	.name = "judge",
	.summary = "Give the verdict from a saved ledger, on any machine",
	.arguments = "FILE",
	.notes = "FILE is what run or test wrote with --ledger; - is standard input.\n"
		 "The exit status is that of run.",
	.example = "fi_loopnic judge evidence.json",
	.json_to_file = true,
	.ignores_ports_setting = true,
	.takes_files = true,
	.run = judge,
};
