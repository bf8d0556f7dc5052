/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A process that is killed cannot clean up, so `run` is two. The one that the user started only
 * passes signals on. Its child, the keeper, does the work. Whichever outlives the other ends the
 * command.
 */
#ifndef LAUNCH_KEEPER_H
#define LAUNCH_KEEPER_H

#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

/* What the keeper gets when the user's process has been killed. */
#define KEEPER_ABANDONED SIGRTMIN

/* Returns in the keeper alone, and gives the process group that the user's process is in. */
pid_t keeper_start(void);
/* Those that are passed on. */
void keeper_signals(sigset_t *signals);
/* Whether a terminal sent it, and so to all of that process group. */
bool keeper_is_from_terminal(const siginfo_t *info);

#endif
