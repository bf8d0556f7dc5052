/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The parts that the JSON documents share. */
#ifndef REPORT_JSON_H
#define REPORT_JSON_H

#include <jansson.h>

#include "rig/counters.h"
#include "rig/finding.h"

#define REPORT_FORMAT 1

/* Text that any reader takes: what is not UTF-8, and control characters, become '?'. */
void report_clean(char *text);
json_t *report_text(const char *text);
/* These give null for what is not known. */
json_t *report_text_or_null(const char *text);
json_t *report_count(struct rig_count count);
json_t *report_port(const struct rig *rig, const struct rig_port *port);

const char *report_severity(const struct rig_finding *finding);
json_t *report_findings(const struct rig_findings *findings);

/* Writes @members as the document, if asked for, and frees them. Returns the exit status. */
int report_emit(json_t *members, int status);

#endif
