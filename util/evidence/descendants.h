/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Which processes are the command's. */
#ifndef EVIDENCE_DESCENDANTS_H
#define EVIDENCE_DESCENDANTS_H

#include <stdbool.h>
#include <sys/types.h>

/* Call it before the first child is started. */
void descendants_begin(void);
void descendants_add(pid_t child);
/* Whether @pid is a thread of this process, of a child that was added, or of a descendant. */
bool descendants_include(int pid);

#endif
