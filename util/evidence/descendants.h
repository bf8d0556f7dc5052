/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Which processes are the command's. */
#ifndef EVIDENCE_DESCENDANTS_H
#define EVIDENCE_DESCENDANTS_H

#include <sys/types.h>

#include "proof/tracker.h"

/* Call it before the first child starts. From then on, orphans become this process's children. */
void descendants_begin(void);
void descendants_add(pid_t child);
/* The command is this process, the children that were added, and all that descend from those. */
enum owner descendants_owner_of(int thread);
/* A child that may be the command's and is not reaped; its pid is 0 for none, -1 if hidden. */
struct process descendants_survivor(void);
/* Whether this run is part of another run's command. */
bool descendants_is_inside_run(void);
/* Kills and reaps all of the command's processes that this user may signal. */
void descendants_kill(void);

#endif
