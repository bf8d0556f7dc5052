/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "launch/launch.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/cli.h"
#include "evidence/evidence.h"

enum { FROM_PROCESS, FROM_TERMINAL };

void keeper_signals(sigset_t *signals)
{
	static const int passed_on[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2 };

	sigemptyset(signals);
	for (size_t i = 0; i < ARRAY_SIZE(passed_on); i++)
		sigaddset(signals, passed_on[i]);
}

bool keeper_is_from_terminal(const siginfo_t *info)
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

/* By _exit(), since the reports' files are the keeper's. */
static _Noreturn void stand_by(pid_t keeper, const sigset_t *signals)
{
	siginfo_t info;
	int status;

	descendants_add(keeper);
	while (waitpid(keeper, &status, WNOHANG) != keeper)
		if (sigwaitinfo(signals, &info) > 0 && info.si_signo != SIGCHLD)
			sigqueue(keeper, info.si_signo,
				 (union sigval){ info.si_code == SI_KERNEL ? FROM_TERMINAL
									   : FROM_PROCESS });
	if (WIFSIGNALED(status))
		die_by(WTERMSIG(status));
	_exit(WEXITSTATUS(status));
}

pid_t keeper_start(void)
{
	pid_t starter = getpid(), group = getpgrp(), keeper;
	sigset_t signals, original;

	keeper_signals(&signals);
	sigaddset(&signals, SIGCHLD);
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &signals, &original);
	descendants_begin();
	fflush(NULL);
	keeper = fork();
	if (keeper < 0) {
		cli_warn("cannot start a process: %s", strerror(errno));
		exit(CLI_CANNOT_TELL);
	}
	if (keeper)
		stand_by(keeper, &signals);

	/* Out of reach of a kill by group or by name. A group outside this PID namespace has no
	 * number. */
	if (group)
		setpgid(0, 0);
	prctl(PR_SET_NAME, "loopnic-keeper");
	prctl(PR_SET_PDEATHSIG, KEEPER_ABANDONED);
	if (getppid() != starter)
		_exit(CLI_CANNOT_TELL);
	/* It has left the terminal's foreground, and still writes there. */
	sigaddset(&original, SIGTTOU);
	sigprocmask(SIG_SETMASK, &original, NULL);
	return group;
}
