/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The parts that the JSON documents share. */
#ifndef REPORT_JSON_H
#define REPORT_JSON_H

#include <jansson.h>

#include "rig/model/counters.h"

/* These give null for what is not known. */
json_t *report_count(struct rig_count count);
json_t *report_port(const struct rig *rig, const struct rig_port *port);

/* Writes @members as the document, if asked for, and frees them. Returns the exit status. */
int report_emit(json_t *members, int status);

#endif
