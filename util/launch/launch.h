/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Starting and supervising the user's command. */
#ifndef LAUNCH_LAUNCH_H
#define LAUNCH_LAUNCH_H

#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

#include "decide/path.h"
#include "model/finding.h"
#include "model/snapshot.h"

/* A command that was given as one argument. */

/*
 * Splits @line at blanks, with a shell's quotes and backslashes, and expands nothing. Returns the
 * words and a NULL, or NULL if a quote is not closed.
 */
char **words_split(const char *line);
void words_free(char **words);

/* The user's command: its environment, and its arguments on each side of a pair. */

/* Selects the provider for all children. Whatever the user has set is kept. */
void command_prepare_environment(const struct rig *rig, bool is_pinned);

/*
 * The arguments for one side, with the placeholders filled in, for words_free(). With @needs_peer,
 * a client that has no {peer} gets localhost.
 */
char **command_for_side(const struct rig *rig, const struct rig_path *path, enum rig_side side,
			char *const *arguments, bool needs_peer);

/* Programs that take no preloaded library. */

/* Reports it if the program that @name finds on PATH is static or gains privileges. */
void program_check_pinnable(const char *name, struct rig_findings *findings);

/*
 * A process that is killed cannot clean up, so `run` is two. The one that the user started only
 * passes signals on. Its child, the keeper, does the work. Whichever outlives the other ends the
 * command.
 */

/* What the keeper gets when the user's process has been killed. */
#define KEEPER_ABANDONED SIGRTMIN

/* Returns in the keeper alone, and gives the process group that the user's process is in. */
pid_t keeper_start(void);
/* Those that are passed on. */
void keeper_signals(sigset_t *signals);
/* Whether a terminal sent it, and so to all of that process group. */
bool keeper_is_from_terminal(const siginfo_t *info);

/* The processes that `run` starts, and the signals that it passes on to them. */

#define STATUS_CANNOT_RUN 126
#define STATUS_NOT_FOUND 127
#define STATUS_SIGNALLED 128

struct process {
	pid_t pid;
	bool running;
	int status; /* as a shell gives it */
};

struct job {
	struct process process[2];
	bool is_pair; /* each end then has a process group, so that all of it can be ended */
	pid_t group;  /* of a lone command */
	bool signalled;
	bool is_abandoned; /* the user's process has been killed */
	sigset_t handled, original_mask;
};

/* In the keeper. @group is what keeper_start() returned. */
void job_init(struct job *job, bool is_pair, pid_t group);
/* @side_name, unless NULL, becomes FI_OFI_LOOPNIC_SIDE. */
void job_start(struct job *job, int index, char *const *arguments, const char *side_name);
/* Waits for at most @limit_ms, passes a signal on, and notes which processes have ended. */
void job_wait(struct job *job, int limit_ms);
void job_signal(const struct job *job, int index, int signal);

/* Seeing that a server is ready. Many RDMA programs meet over TCP first. */

/* Whether a descendant of this process listens, by rdma_cm or by TCP. It does not connect. */
bool listener_exists(const struct rig *rig);

#endif
