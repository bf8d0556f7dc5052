/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The processes that `run` starts, and the signals that it passes on to them. */
#ifndef LAUNCH_JOB_H
#define LAUNCH_JOB_H

#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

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

#endif
