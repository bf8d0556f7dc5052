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
#include "observe/observe.h"

#define LISTEN_LIMIT_S 60
#define SERVER_GRACE_S 10
#define TERMINATE_GRACE_MS 3000
/* Launchers such as mpirun end a moment before their helpers. */
#define SURVIVOR_GRACE_MS 2000
#define SHORT_WAIT_MS 20

void job_init(struct job *job)
{
	supervisor_signals(&job->handled);
	sigaddset(&job->handled, SIGCHLD);
	sigaddset(&job->handled, SUPERVISOR_ABANDONED);
	sigprocmask(SIG_BLOCK, &job->handled, &job->original_mask);
	sigdelset(&job->original_mask, SIGTTOU);
	descendants_begin();
}

static _Noreturn void execute(const struct job *job, enum rig_side side, char *const *arguments)
{
	if (job->pair) {
		/* Each end has a process group, so that all of its processes can be ended. */
		setpgid(0, 0);
		/* Outside the terminal's process group, reading it would stop the program. */
		dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
		rig_put_setting("FI_OFI_LOOPNIC_SIDE", side == RIG_SIDE_A ? "a" : "b");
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
static void start(struct job *job, enum rig_side side, char *const *arguments)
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
	job->process[side] = (struct process){ pid, pid > 0, pid > 0 ? 0 : STATUS_CANNOT_RUN };
}

static void send_signal(const struct job *job, const struct process *process, int signal)
{
	if (process->running)
		kill(job->pair ? -process->pid : process->pid, signal);
}

static void reap(struct job *job)
{
	int status;
	pid_t pid;

	while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
		for (struct process *process = job->process; process < job->process + 2;
		     process++) {
			if (process->pid != pid)
				continue;
			process->running = false;
			process->signal = WIFEXITED(status) ? 0 : WTERMSIG(status);
			process->status = process->signal ? STATUS_SIGNALLED + process->signal
							  : WEXITSTATUS(status);
			/* Children that a failed end leaves behind would keep its port in use. */
			if (job->pair && process->status)
				kill(-pid, SIGKILL);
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

static void keep_time(struct job *job)
{
	double late_ms = (double)(rig_now_ms() - job->started_ms) - job->limit_seconds * 1000;

	if (!job->limit_seconds || late_ms < 0 || (job->timed_out && late_ms < TERMINATE_GRACE_MS))
		return;
	for (struct process *process = job->process; process < job->process + 2; process++) {
		if (!process->running)
			continue;
		send_signal(job, process, process->is_terminated ? SIGKILL : SIGTERM);
		process->is_terminated = job->timed_out = job->signalled = true;
	}
}

/* One round of collecting evidence, passing signals on and reaping. It waits up to @limit_ms. */
static void supervise(struct job *job, int limit_ms)
{
	int pause_ms = collector_tend(job->collector);

	job->after_poll();
	if (job->capture) {
		capture_drain(job->capture);
		limit_ms = SHORT_WAIT_MS;
	}
	await_signal(job, MIN(pause_ms, limit_ms));
	reap(job);
	keep_time(job);
}

static bool await_end(struct job *job, const struct process *process, int64_t limit_ms)
{
	int64_t deadline = rig_now_ms() + limit_ms;

	while (process->running && rig_now_ms() < deadline)
		supervise(job, INT_MAX);
	return !process->running;
}

static void terminate(struct job *job, struct process *process)
{
	process->is_terminated |= process->running;
	send_signal(job, process, SIGTERM);
	if (await_end(job, process, TERMINATE_GRACE_MS))
		return;
	send_signal(job, process, SIGKILL);
	await_end(job, process, TERMINATE_GRACE_MS);
}

static void start_side(struct job *job, enum rig_side side, char **arguments)
{
	char **words = command_for_side(job->collector->ledger.rig, job->pair, side, arguments,
					!job->server);

	start(job, side, words);
	words_free(words);
}

static bool await_listener(struct job *job, const struct process *server)
{
	int64_t deadline = rig_now_ms() + LISTEN_LIMIT_S * 1000LL;

	while (server->running && !job->signalled && rig_now_ms() < deadline) {
		if (listener_exists(job->collector->ledger.rig))
			return true;
		supervise(job, SHORT_WAIT_MS);
	}
	if (!server->running)
		cli_warn("the server ended with status %d before it listened", server->status);
	else if (!job->signalled)
		cli_warn("the server did not listen within %d s", LISTEN_LIMIT_S);
	return false;
}

static int run_pair(struct job *job)
{
	struct process *server = &job->process[RIG_SIDE_A], *client = &job->process[RIG_SIDE_B];
	int status;

	start_side(job, RIG_SIDE_A, job->server ? job->server : job->command);
	if (!await_listener(job, server)) {
		status = server->running && !job->signalled ? CLI_FAULT : 0;
		terminate(job, server);
		return status ? status : server->status;
	}

	start_side(job, RIG_SIDE_B, job->command);
	while (client->running && !server->status)
		supervise(job, INT_MAX);
	status = server->status ? server->status : client->status;
	if (!status && await_end(job, server, SERVER_GRACE_S * 1000LL))
		return server->status;

	if (!status)
		cli_warn("the server was still running %d s after the client, and is ended",
			 SERVER_GRACE_S);
	terminate(job, client);
	terminate(job, server);
	return status;
}

static int run_alone(struct job *job)
{
	start(job, RIG_SIDE_A, job->command);
	while (job->process[RIG_SIDE_A].running)
		supervise(job, INT_MAX);
	return job->process[RIG_SIDE_A].status;
}

int job_run(struct job *job)
{
	struct rig_ledger *ledger = &job->collector->ledger;
	int64_t deadline;
	int status;

	job->started_ms = rig_now_ms();
	status = job->pair ? run_pair(job) : run_alone(job);
	deadline = rig_now_ms() + SURVIVOR_GRACE_MS;
	while ((ledger->left_running = descendants_survivor()).pid && rig_now_ms() < deadline)
		supervise(job, INT_MAX);
	if (job->signalled)
		descendants_kill();
	if (job->timed_out)
		ledger->left_running = descendants_survivor();
	return job->timed_out ? STATUS_TIMED_OUT : status;
}

/* An end that was terminated may already have been crashing, which is what made its peer fail. */
static bool has_failed(const struct process *process)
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
	static const char *const ends[] = { [RIG_SIDE_A] = "server", [RIG_SIDE_B] = "client" };
	json_t *failures = json_array();

	for (int side = 0; side < 2; side++) {
		const struct process *process = &job->process[side];

		if (has_failed(process))
			json_array_append_new(failures,
					      json_pack("{s:s, s:i, s:o}", "process",
							job->pair ? ends[side] : "command",
							"status", process->status, "signal",
							signal_json(process->signal)));
	}
	return failures;
}
