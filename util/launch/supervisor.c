/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "launch/launch.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/cli.h"
#include "evidence/descendants.h"

enum { FROM_PROCESS, FROM_TERMINAL };

void supervisor_signals(sigset_t *signals)
{
	static const int passed_on[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2 };

	sigemptyset(signals);
	for (size_t i = 0; i < ARRAY_SIZE(passed_on); i++)
		sigaddset(signals, passed_on[i]);
}

bool supervisor_is_from_terminal(const siginfo_t *info)
{
	return info->si_code == SI_QUEUE && info->si_value.sival_int == FROM_TERMINAL;
}

static _Noreturn void die_by(int number)
{
	sigset_t only;

	descendants_kill();
	sigemptyset(&only);
	sigaddset(&only, number);
	signal(number, SIG_DFL);
	sigprocmask(SIG_UNBLOCK, &only, NULL);
	raise(number);
	_exit(CLI_CANNOT_TELL);
}

/* Ends by _exit(): exit() would also flush the report files, which the supervisor writes. */
static _Noreturn void relay_signals(pid_t supervisor, const sigset_t *signals)
{
	siginfo_t info;
	int status;

	descendants_add(supervisor);
	while (waitpid(supervisor, &status, WNOHANG) != supervisor)
		if (sigwaitinfo(signals, &info) > 0 && info.si_signo != SIGCHLD)
			sigqueue(supervisor, info.si_signo,
				 (union sigval){ info.si_code == SI_KERNEL ? FROM_TERMINAL
									   : FROM_PROCESS });
	if (WIFSIGNALED(status))
		die_by(WTERMSIG(status));
	_exit(WEXITSTATUS(status));
}

pid_t supervisor_start(void)
{
	pid_t starter = getpid(), group = getpgrp(), supervisor;
	sigset_t signals, original;

	supervisor_signals(&signals);
	sigaddset(&signals, SIGCHLD);
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &signals, &original);
	descendants_begin();
	fflush(NULL);
	supervisor = fork();
	if (supervisor < 0) {
		cli_warn("cannot start a process: %s", strerror(errno));
		exit(CLI_CANNOT_TELL);
	}
	if (supervisor)
		relay_signals(supervisor, &signals);

	/*
	 * With its own group and name, it survives a kill by either. If the user's group is outside
	 * this PID namespace, the command could not join it again, so the supervisor stays in it.
	 */
	if (group)
		setpgid(0, 0);
	prctl(PR_SET_NAME, "loopnic-keeper");
	prctl(PR_SET_PDEATHSIG, SUPERVISOR_ABANDONED);
	if (getppid() != starter)
		_exit(CLI_CANNOT_TELL);
	/* It writes to the terminal from a background group, which must not stop it. */
	sigaddset(&original, SIGTTOU);
	sigprocmask(SIG_SETMASK, &original, NULL);
	return group;
}
