/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Counting the protection domains that anyone makes. No QP can send without one. */
#ifndef RIG_DOMAIN_MARKS_H
#define RIG_DOMAIN_MARKS_H

#include "rig/observe/resource.h"

/*
 * Makes a protection domain on each device, and gives its serial number, or -1, for each port.
 * Two such marks show how many domains came between them.
 */
void rig_mark_domains(const struct rig *rig, int64_t *serials);

#endif
