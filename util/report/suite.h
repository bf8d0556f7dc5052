/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A judged suite as JSON, and the forms that are drawn from that. */
#ifndef REPORT_SUITE_H
#define REPORT_SUITE_H

#include <jansson.h>
#include <stdio.h>

#include "qualify/suite.h"

/* All the report's members but its format. */
json_t *suite_json(const struct suite *suite);

void suite_print(const json_t *report, FILE *out);
void suite_write_junit(const json_t *report, FILE *out);

/* suite_text.c: parts that those two share. */
struct rig_text suite_bounds_text(const json_t *report);
/* A loop's verdict, wire bytes, packets, errors and error rate, a line each. */
void suite_print_evidence(const json_t *loop, FILE *out);

#endif
