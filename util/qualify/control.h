/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The control: a known amount inside each port, then across in each direction, with all counters
 * read. */
#ifndef QUALIFY_CONTROL_H
#define QUALIFY_CONTROL_H

#include "qualify/delivery.h"
#include "rig/decide/calibration.h"
#include "rig/decide/path.h"

/* How its own traffic fared on the cable. */
struct control_traffic {
	struct delivery delivery;
	uint64_t wrong_bytes;
};

/*
 * @controls is for the path's two ports, and has their counters' names. Returns why it could not
 * run, or the empty text.
 */
struct rig_text control_run(const struct rig *rig, const struct rig_path *path,
			    struct rig_control controls[2], struct control_traffic *traffic);

#endif
