/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Starting and supervising the user's command. */
#ifndef LAUNCH_LAUNCH_H
#define LAUNCH_LAUNCH_H

#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

#include "decide/path.h"
#include "evidence/capture.h"
#include "evidence/collector.h"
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
void command_prepare_environment(const struct snapshot *snap, bool is_pinned);

/*
 * The arguments for one side, with the placeholders filled in, for words_free(). With @needs_peer,
 * a client that has no {peer} gets localhost.
 */
char **command_for_side(const struct snapshot *snap, const struct path *path, enum side side,
			char *const *arguments, bool needs_peer);

/* Programs that take no preloaded library. */

/* Reports it if the program that @name finds on PATH is static or gains privileges. */
void program_check_pinnable(const char *name, struct findings *findings);

/*
 * A process that is killed cannot clean up, so `run` is two processes. The one that the user
 * started only passes signals on. Its child, the supervisor, does the work. If either is killed,
 * the other ends the command.
 */

/* The signal that the supervisor gets when the user's process has been killed. */
#define SUPERVISOR_ABANDONED SIGRTMIN

/* Returns only in the supervisor, with the process group that the user's process is in. */
pid_t supervisor_start(void);
/* The signals that are passed on to the command. */
void supervisor_signals(sigset_t *signals);
/* Whether a terminal sent the signal. The whole of the user's process group has then got it. */
bool supervisor_is_from_terminal(const siginfo_t *info);

/* Running the command, alone or as a server and its client, while the evidence is collected. */

#define STATUS_TIMED_OUT 124
#define STATUS_CANNOT_RUN 126
#define STATUS_NOT_FOUND 127
#define STATUS_SIGNALLED 128

struct job_process {
	pid_t pid;
	bool running;
	int status;	    /* as a shell gives it */
	int signal;	    /* that killed it, or 0 */
	bool is_terminated; /* by the supervisor, which no longer needed it */
};

struct job {
	/* The caller sets these. */
	char **command;
	char **server;		 /* if a pair's server has a command of its own */
	const struct path *pair; /* NULL for a lone command */
	pid_t group;		 /* from supervisor_start() */
	struct collector *collector;
	struct capture *capture; /* may be NULL */
	void (*after_poll)(void);
	double limit_seconds; /* 0 for none */

	struct job_process process[2];
	bool signalled; /* a signal that asks it to end was passed on */
	bool timed_out;
	int64_t started_ms;
	sigset_t handled, original_mask;
};

/* Call it in the supervisor, before the collector starts. */
void job_init(struct job *job);
/* Returns when the command has ended, with the status of the process that failed first. */
int job_run(struct job *job);
/* The report's list of the processes that failed or were killed. */
json_t *job_failures(const struct job *job);

/* Why the command hangs or has failed. */

/* Adds each finding once. @loop may be NULL. */
void faults_check_running(const struct collector *collector, const struct loop *loop,
			  struct findings *findings);
/*
 * For a command that has failed: reports its failed calls, and checks the ports and addresses that
 * it used. Returns whether a call failed on addresses that are not two good ends of a loop.
 */
bool failure_explain(const struct job *job, const struct loop *loop, struct findings *findings);

/* Seeing that a server is ready. RDMA programs meet by rdma_cm, over TCP, or through files. */

/* What the looks since @since_ms saw of the processes that have a QP. It begins as zeros. */
struct server_watch {
	int64_t since_ms;
	int looks, looks_asleep;
};

/* Whether a descendant of this process listens, or has made a QP and waits. Call it often. */
bool server_is_ready(const struct snapshot *snap, struct server_watch *watch);

#endif
