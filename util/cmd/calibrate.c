/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "base/cli.h"
#include "cmd/commands.h"
#include "decide/checks.h"
#include "report/report.h"

static int calibrate(char **arguments)
{
	struct snapshot snap = observe_or_exit();
	struct calibration calibration = { 0 };
	struct findings findings = { 0 };
	json_t *report = origin_json();
	struct path path;
	int status;

	if (settle_ports(&snap, &findings) &&
	    default_path(&snap, cli.ports, cli_families(), &path, &findings) != EFFECT_REFUSES)
		check_verbs(&snap, path.port, &findings);
	if (findings_worst(&findings) < EFFECT_FAILS)
		calibration = calibration_run(&snap, &(struct paths){ { &path, 1 } },
					      (struct traffic_class){ 0 }, &findings);
	/* This is usual on InfiniBand, so the other commands do not report it. */
	if (calibration.has_run && !calibration.passed && !findings.list.count)
		add_finding(
			&findings, FINDING_NOT_CALIBRATED, NULL,
			"The ports' counters include looped traffic, and none counts the loops "
			"alone. Recorded runs and tests can still cross, with indirect evidence.");

	json_object_set_new(report, "kernel", text_json(snap.host.kernel));
	json_object_set_new(report, "calibrated", json_boolean(calibration.passed));
	json_object_set_new(report, "ports", calibration_json(&snap, &calibration));
	json_object_set_new(report, "findings", report_findings(&findings));
	if (!cli.json) {
		calibration_print(report, stdout);
		report_print_findings(stdout, &findings);
	}
	status = calibration.has_run ? CLI_CANNOT_TELL : CLI_FAULT;
	status = report_emit(report, calibration.passed ? CLI_HOLDS : status);
	calibration_free(&calibration);
	findings_free(&findings);
	snapshot_free(&snap);
	return status;
}

const struct cli_command calibrate_command = {
	.name = "calibrate",
	.summary = "Find out which counters show the wire, by looping and crossing on purpose",
	.notes = "It needs no root. Its JSON is all that we need to add a driver.",
	.example = "fi_loopnic calibrate --json > calibration.json",
	.run = calibrate,
};
