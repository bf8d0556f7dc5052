/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "launch/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/cli.h"
#include "evidence/evidence.h"

void job_init(struct job *job, bool is_pair, pid_t group)
{
	*job = (struct job){ .is_pair = is_pair, .group = group };
	keeper_signals(&job->handled);
	sigaddset(&job->handled, SIGCHLD);
	sigaddset(&job->handled, KEEPER_ABANDONED);
	sigprocmask(SIG_BLOCK, &job->handled, &job->original_mask);
	sigdelset(&job->original_mask, SIGTTOU);
	descendants_begin();
}

static _Noreturn void become(const struct job *job, char *const *arguments, const char *side_name)
{
	if (job->is_pair) {
		/* Outside the terminal's process group, reading it would stop the program. */
		setpgid(0, 0);
		dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
		setenv("FI_OFI_LOOPNIC_SIDE", side_name, 1);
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

void job_start(struct job *job, int index, char *const *arguments, const char *side_name)
{
	pid_t pid;

	fflush(NULL);
	pid = fork();
	if (!pid)
		become(job, arguments, side_name);
	if (pid < 0)
		cli_warn("cannot start %s: %s", arguments[0], strerror(errno));
	else
		descendants_add(pid);
	if (pid > 0 && (job->is_pair || job->group))
		setpgid(pid, job->is_pair ? pid : job->group);
	job->process[index] = (struct process){ pid, pid > 0, pid > 0 ? 0 : STATUS_CANNOT_RUN };
}

void job_signal(const struct job *job, int index, int signal)
{
	const struct process *process = &job->process[index];

	if (process->running)
		kill(job->is_pair ? -process->pid : process->pid, signal);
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
			process->status = WIFEXITED(status) ? WEXITSTATUS(status)
							    : STATUS_SIGNALLED + WTERMSIG(status);
			/* What an end of a pair leaves behind would hold its port. */
			if (job->is_pair && process->status)
				kill(-pid, SIGKILL);
		}
	}
}

void job_wait(struct job *job, int limit_ms)
{
	struct timespec limit = { limit_ms / 1000, limit_ms % 1000 * 1000000L };
	siginfo_t info;
	int signal = sigtimedwait(&job->handled, &info, &limit);

	if (signal == KEEPER_ABANDONED) {
		job->is_abandoned = true;
	} else if (signal > 0 && signal != SIGCHLD) {
		job->signalled |= signal != SIGUSR1 && signal != SIGUSR2;
		/* A terminal's keys reach a lone command by themselves; its hang-up may not. */
		if (job->is_pair || !keeper_is_from_terminal(&info) || signal == SIGHUP) {
			job_signal(job, 0, signal);
			job_signal(job, 1, signal);
		}
	}
	reap(job);
}
