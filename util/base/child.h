/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Child processes for work that may block inside the kernel, where no signal reaches it. */
#ifndef BASE_CHILD_H
#define BASE_CHILD_H

#include <sys/types.h>

#define CHILD_KEPT_FD 3

/*
 * fork(), but the child holds none of the parent's files, so that no pipe or lock waits for it.
 * @kept, unless it is negative, becomes its CHILD_KEPT_FD.
 */
pid_t child_fork_detached(int kept);
/* The child's exit status; or -1, having killed it, if it has none within @limit_ms. */
int child_wait(pid_t child, int limit_ms);

#endif
