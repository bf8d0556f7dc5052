/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Findings, as text and as JSON. */
#ifndef REPORT_FINDINGS_H
#define REPORT_FINDINGS_H

#include <jansson.h>
#include <stdio.h>

#include "rig/model/finding.h"

/* Errors first. */
void report_print_findings(FILE *out, const struct rig_findings *findings);
void report_print_findings_from(FILE *out, const struct rig_findings *findings, size_t first);
json_t *report_findings(const struct rig_findings *findings);

#endif
