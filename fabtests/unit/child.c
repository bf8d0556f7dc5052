/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "base/system.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "unit.h"

START_TEST(a_childs_status_is_read_though_sigchld_was_ignored)
{
	pid_t child;

	signal(SIGCHLD, SIG_IGN);
	child = child_fork_detached();
	if (!child)
		_exit(7);
	ck_assert_int_eq(child_wait(child, 60000), 7);
}
END_TEST

START_TEST(a_late_child_is_killed)
{
	pid_t child = child_fork_detached();
	int status;

	if (!child)
		_exit((int)sleep(60));
	ck_assert_int_eq(child_wait(child, 10), -1);
	ck_assert_int_eq(waitpid(child, &status, 0), child);
	ck_assert(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
}
END_TEST

UNIT_GROUP(child)
{
	tcase_add_test(tests, a_childs_status_is_read_though_sigchld_was_ignored);
	tcase_add_test(tests, a_late_child_is_killed);
}
