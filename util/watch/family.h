/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Which processes are the command's. */
#ifndef WATCH_FAMILY_H
#define WATCH_FAMILY_H

#include <stdbool.h>
#include <sys/types.h>

/* Call it before the first child is started. */
void family_begin(void);
void family_add(pid_t child);
/* Whether @pid is a thread of this process, of a child that was added, or of a descendant. */
bool family_includes(int pid);

#endif
