/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What the tool needs of the system: child processes, memory, and its own files. */
#ifndef BASE_SYSTEM_H
#define BASE_SYSTEM_H

#include <sys/types.h>

#include "model/base.h"
#include "model/snapshot.h"

/* Child processes for work that may block inside the kernel, where no signal reaches it. */

/* fork(), but the child holds none of the parent's files, so that no pipe or lock waits for it. */
pid_t child_fork_detached(void);
/* The child's exit status; or -1, having killed it, if it has none within @limit_ms. */
int child_wait(pid_t child, int limit_ms);
/*
 * Calls @run for each of the @items, which are in memory from child_share(), in threads of one
 * child, which first calls @prepare, if any, with them. Returns false if the child did not start,
 * or died before @limit_ms.
 */
bool child_run_threads(void (*prepare)(void *items), void *(*run)(void *item), void *items,
		       size_t count, size_t size, int limit_ms);

/* Zeroed memory that is shared with later children. */
void *child_share(size_t size);
void child_unshare(void *memory, size_t size);

/* How much more memory this process can use without being refused or killed. */

struct memory_room {
	int64_t bytes;
	const char *limit; /* what sets it, such as "ulimit -v" */
};

struct memory_room memory_room(void);
/* What the control groups in @membership, a text as in /proc/self/cgroup, leave; or INT64_MAX. */
int64_t memory_room_in_cgroups(const char *mount, char *membership);

/* Where this copy's libraries are, and making libfabric use its provider. */

#define PROVIDER_NAME "verbs;ofi_loopnic"
#define RECORDER_FILE "libloopnic-preload.so"
#define PIN_FILE "libloopnic-pin.so"

void provider_observe(struct host *host);
/* Puts the provider's folder into FI_PROVIDER_PATH, unless libfabric would take this copy as it is.
 */
void provider_make_findable(const struct host *host);
/* The path of RECORDER_FILE or PIN_FILE, which the caller frees, or NULL. */
char *installation_preloaded(const char *file);

#endif
