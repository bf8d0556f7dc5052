/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Programs that take no preloaded library. */
#ifndef LAUNCH_PROGRAM_H
#define LAUNCH_PROGRAM_H

#include "rig/model/finding.h"

/* Reports it if the program that @name finds on PATH is static or gains privileges. */
void program_check_pinnable(const char *name, struct rig_findings *findings);

#endif
