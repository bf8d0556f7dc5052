/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A calibration, as text and as JSON. */
#ifndef REPORT_CALIBRATION_H
#define REPORT_CALIBRATION_H

#include <jansson.h>
#include <stdio.h>

#include "qualify/calibration.h"

/* The list of ports. */
json_t *calibration_json(const struct rig *rig, const struct calibration *calibration);
void calibration_print(const struct rig *rig, const struct calibration *calibration, FILE *out);

#endif
