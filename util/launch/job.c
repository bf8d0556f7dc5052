/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "launch/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/cli.h"
#include "evidence/capture.h"
#include "evidence/descendants.h"
#include "observe/observe.h"

#define READY_LIMIT_S 60
#define SERVER_GRACE_S 10
#define TERMINATE_GRACE_MS 3000
/* Launchers such as mpirun end a moment before their helpers. */
#define SURVIVOR_GRACE_MS 2000
#define SHORT_WAIT_MS 20

struct pids {
	LIST_OF(pid_t) list;
};

void job_init(struct job *job)
{
	supervisor_signals(&job->handled);
	sigaddset(&job->handled, SIGCHLD);
	sigaddset(&job->handled, SUPERVISOR_ABANDONED);
	sigprocmask(SIG_BLOCK, &job->handled, &job->original_mask);
	sigdelset(&job->original_mask, SIGTTOU);
	descendants_begin();
}

static _Noreturn void execute(const struct job *job, enum side side, char *const *arguments)
{
	if (job->pair) {
		/* Each end has a process group, as it would have in a shell of its own. */
		setpgid(0, 0);
		/* Outside the terminal's process group, reading it would stop the program. */
		dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
		put_setting("FI_OFI_LOOPNIC_SIDE", side == SIDE_A ? "a" : "b");
	} else if (job->group) {
		setpgid(0, job->group);
	}
	if (cli_json_takes_stdout())
		dup2(STDERR_FILENO, STDOUT_FILENO);
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	sigprocmask(SIG_SETMASK, &job->original_mask, NULL);

	execvp(arguments[0], arguments);
	int status = errno == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;

	cli_warn("cannot run %s: %s", arguments[0], strerror(errno));
	_exit(status);
}

/* A lone command takes the place of side a. */
static void start(struct job *job, enum side side, char *const *arguments)
{
	pid_t pid;

	fflush(NULL);
	pid = fork();
	if (!pid)
		execute(job, side, arguments);
	if (pid < 0)
		cli_warn("cannot start %s: %s", arguments[0], strerror(errno));
	else
		descendants_add(pid);
	if (pid > 0 && (job->pair || job->group))
		setpgid(pid, job->pair ? pid : job->group);
	job->process[side] = (struct job_process){ pid, pid > 0, pid > 0 ? 0 : STATUS_CANNOT_RUN };
}

static void send_signal(const struct job *job, const struct job_process *process, int signal)
{
	if (process->running)
		kill(job->pair ? -process->pid : process->pid, signal);
}

static bool list_if_own(int pid, void *pids)
{
	if (pid != getpid() && descendants_owner_of(pid) == OWNER_COMMAND)
		*cli_append(((struct pids *)pids)->list) = pid;
	return false;
}

/* All are listed first, so that what a process starts in order to clean up is spared. */
static void signal_all(const struct job *job, int signal)
{
	const struct job_process *process = job->process;
	struct pids pids = { 0 };

	find_process(list_if_own, &pids);
	/* /proc can hide these, as it does sudo. */
	for (int side = 0; side < 2; side++)
		if (process[side].running)
			kill(process[side].pid, signal);
	list_foreach(pid, pids.list)
		if (*pid != process[0].pid && *pid != process[1].pid)
			kill(*pid, signal);
	free(pids.list.items);
}

static void reap(struct job *job)
{
	int status;
	pid_t pid;

	while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
		for (struct job_process *process = job->process; process < job->process + 2;
		     process++) {
			if (process->pid != pid)
				continue;
			process->running = false;
			process->signal = WIFEXITED(status) ? 0 : WTERMSIG(status);
			process->status = process->signal ? STATUS_SIGNALLED + process->signal
							  : WEXITSTATUS(status);
		}
	}
}

static void await_signal(struct job *job, int limit_ms)
{
	struct timespec limit = { limit_ms / 1000, limit_ms % 1000 * 1000000L };
	siginfo_t info;
	int signal = sigtimedwait(&job->handled, &info, &limit);

	if (signal == SUPERVISOR_ABANDONED) {
		/* Nobody waits for a report, and one could overwrite that of the next run. */
		descendants_kill();
		collector_finish(job->collector);
		_exit(CLI_CANNOT_TELL);
	}
	if (signal <= 0 || signal == SIGCHLD)
		return;
	job->signalled |= signal != SIGUSR1 && signal != SIGUSR2;
	/* A terminal sends Ctrl-C to a lone command too, but not always its hang-up. */
	if (job->pair || !supervisor_is_from_terminal(&info) || signal == SIGHUP) {
		send_signal(job, &job->process[0], signal);
		send_signal(job, &job->process[1], signal);
	}
}

static bool is_running(const struct job *job)
{
	return job->process[0].running || job->process[1].running;
}

/* Once this is true, every wait for the command ends. */
static bool is_out_of_time(struct job *job)
{
	job->timed_out |= job->limit_seconds && is_running(job) &&
			  (double)(clock_now_ms() - job->started_ms) >= job->limit_seconds * 1000;
	return job->timed_out;
}

/* One round of collecting evidence, passing signals on and reaping. It waits up to @limit_ms. */
static void supervise(struct job *job, int limit_ms)
{
	int pause_ms = collector_step(job->collector);

	job->after_poll();
	if (job->capture) {
		capture_drain(job->capture);
		limit_ms = SHORT_WAIT_MS;
	}
	await_signal(job, MIN(pause_ms, limit_ms));
	reap(job);
}

/* Sends @signal, unless it is 0, in each round. Returns a process that is still there, if any. */
static struct process await_all(struct job *job, int limit_ms, int signal)
{
	int64_t deadline = clock_now_ms() + limit_ms;
	struct process survivor;

	while ((survivor = descendants_survivor()).pid && clock_now_ms() < deadline) {
		if (signal)
			signal_all(job, signal);
		supervise(job, INT_MAX);
	}
	return survivor;
}

/* Also those that have left their parent or their session. Returns one that cannot be ended. */
static struct process end_all(struct job *job)
{
	for (int side = 0; side < 2; side++)
		job->process[side].is_terminated = job->process[side].running;
	signal_all(job, SIGTERM);
	/* A stopped process does not act on that. */
	signal_all(job, SIGCONT);
	await_all(job, TERMINATE_GRACE_MS, 0);
	/* Again and again, since they can fork meanwhile. */
	return await_all(job, TERMINATE_GRACE_MS, SIGKILL);
}

static void start_side(struct job *job, enum side side, char **arguments)
{
	char **words = command_for_side(job->collector->ledger.snap, job->pair, side, arguments,
					!job->server);

	start(job, side, words);
	words_free(words);
}

static bool await_server(struct job *job, const struct job_process *server)
{
	int64_t deadline = clock_now_ms() + READY_LIMIT_S * 1000LL;
	struct server_watch watch = { 0 };

	while (server->running && !job->signalled && !is_out_of_time(job)) {
		if (server_is_ready(job->collector->ledger.snap, &watch))
			return true;
		if (clock_now_ms() > deadline) {
			cli_warn("the server neither listened nor waited with a QP within %d s",
				 READY_LIMIT_S);
			return false;
		}
		supervise(job, SHORT_WAIT_MS);
	}
	if (!server->running)
		cli_warn("the server ended with status %d before it listened", server->status);
	return false;
}

/* The status of the end that failed first. The caller ends what is still running. */
static int run_pair(struct job *job)
{
	struct job_process *server = &job->process[SIDE_A], *client = &job->process[SIDE_B];
	int64_t deadline;

	start_side(job, SIDE_A, job->server ? job->server : job->command);
	if (!await_server(job, server))
		return server->running && !job->signalled ? CLI_FAULT : server->status;

	start_side(job, SIDE_B, job->command);
	while (client->running && !server->status && !is_out_of_time(job))
		supervise(job, INT_MAX);
	if (server->status || client->status)
		return server->status ? server->status : client->status;

	deadline = clock_now_ms() + SERVER_GRACE_S * 1000LL;
	while (server->running && clock_now_ms() < deadline && !is_out_of_time(job))
		supervise(job, INT_MAX);
	if (server->running && !job->timed_out)
		cli_warn("the server was still running %d s after the client, and is ended",
			 SERVER_GRACE_S);
	return server->status;
}

static int run_alone(struct job *job)
{
	start(job, SIDE_A, job->command);
	while (job->process[SIDE_A].running && !is_out_of_time(job))
		supervise(job, INT_MAX);
	return job->process[SIDE_A].status;
}

int job_run(struct job *job)
{
	struct process *left_running = &job->collector->ledger.left_running;
	int status;

	job->started_ms = clock_now_ms();
	status = job->pair ? run_pair(job) : run_alone(job);
	if (is_running(job) || (job->pair && status)) {
		*left_running = end_all(job);
	} else {
		*left_running = await_all(job, SURVIVOR_GRACE_MS, 0);
		if (job->signalled)
			end_all(job);
	}
	if (job->timed_out)
		return STATUS_TIMED_OUT;
	/* A server that was told to end before it was ready has a status only now. */
	return !status && !job->process[SIDE_B].pid ? job->process[SIDE_A].status : status;
}

/* An end that was terminated may already have been crashing, which is what made its peer fail. */
static bool has_failed(const struct job_process *process)
{
	if (process->is_terminated)
		return process->signal && process->signal != SIGTERM && process->signal != SIGKILL;
	return process->status;
}

/* sigabbrev_np() came with glibc 2.32. These are the signals that end a process. */
static json_t *signal_json(int signal)
{
#define NAMED(name) [name] = #name
	static const char *const names[NSIG] = {
		NAMED(SIGHUP),	NAMED(SIGINT),	NAMED(SIGQUIT),	  NAMED(SIGILL),  NAMED(SIGTRAP),
		NAMED(SIGABRT), NAMED(SIGBUS),	NAMED(SIGFPE),	  NAMED(SIGKILL), NAMED(SIGUSR1),
		NAMED(SIGSEGV), NAMED(SIGUSR2), NAMED(SIGPIPE),	  NAMED(SIGALRM), NAMED(SIGTERM),
		NAMED(SIGXCPU), NAMED(SIGXFSZ), NAMED(SIGVTALRM), NAMED(SIGPROF), NAMED(SIGPOLL),
		NAMED(SIGPWR),	NAMED(SIGSYS),
	};

	if (!signal)
		return json_null();
	return names[signal] ? json_string(names[signal]) : json_sprintf("signal %d", signal);
}

json_t *job_failures(const struct job *job)
{
	static const char *const ends[] = { [SIDE_A] = "server", [SIDE_B] = "client" };
	json_t *failures = json_array();

	for (int side = 0; side < 2; side++) {
		const struct job_process *process = &job->process[side];

		if (has_failed(process))
			json_array_append_new(failures,
					      json_pack("{s:s, s:i, s:o}", "process",
							job->pair ? ends[side] : "command",
							"status", process->status, "signal",
							signal_json(process->signal)));
	}
	return failures;
}
