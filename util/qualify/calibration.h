/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Calibration: runs the control on each loop, and gives the rows to read its ports by. */
#ifndef QUALIFY_CALIBRATION_H
#define QUALIFY_CALIBRATION_H

#include "evidence/collector.h"
#include "qualify/control.h"
#include "rig/decide/diagnose.h"

struct calibrated_port {
	const struct rig_port *port;
	struct rig_control control;
	struct rig_driver driver; /* the table's, if the control could not run */
};

struct calibration {
	RIG_LIST(struct calibrated_port) ports; /* two for each loop */
	RIG_LIST(struct control_traffic) loops;
	bool has_run; /* on every loop */
	bool passed;  /* on every port */
};

struct calibration calibration_run(const struct rig *rig, const struct rig_paths *loops,
				   struct rig_findings *findings);
/* To a collector that has not started. */
void calibration_apply(const struct calibration *calibration, struct collector *collector);
void calibration_free(struct calibration *calibration);

#endif
