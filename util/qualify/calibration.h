/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Calibration: known traffic, with all counters read. */
#ifndef QUALIFY_CALIBRATION_H
#define QUALIFY_CALIBRATION_H

#include "decide/choice.h"
#include "decide/path.h"
#include "evidence/collector.h"
#include "proof/calibration.h"
#include "qualify/delivery.h"

/* The control is a known amount of traffic: inside each port, then across in each direction. */

/* How the control's own traffic fared on the cable. */
struct control_traffic {
	struct delivery delivery;
	uint64_t wrong_bytes;
	double bps; /* of its last burst */
};

/*
 * @controls is for the path's two ports, and has their counters' names. Returns why it could not
 * run, or the empty text.
 */
struct text control_run(const struct snapshot *snap, const struct path *path,
			struct traffic_class class, struct control_run controls[2],
			struct control_traffic *traffic);

/* Calibration: runs the control on each loop, and gives the rows to read its ports by. */

struct calibrated_port {
	const struct port *port;
	struct control_run control;
	struct driver driver; /* the table's, if the control could not run */
};

struct calibration {
	LIST_OF(struct calibrated_port) ports; /* two for each loop */
	LIST_OF(struct control_traffic) loops;
	bool has_run; /* on every loop */
	bool passed;  /* on every port */
};

struct calibration calibration_run(const struct snapshot *snap, const struct paths *loops,
				   struct traffic_class class, struct findings *findings);
/* To a collector that has not started. */
void calibration_apply(const struct calibration *calibration, struct collector *collector);
void calibration_free(struct calibration *calibration);

#endif
