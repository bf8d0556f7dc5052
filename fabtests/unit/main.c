/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "unit.h"

static Suite *suite;

TCase *unit_group(const char *name)
{
	TCase *tests = tcase_create(name);

	if (!suite)
		suite = suite_create("loopnic");
	tcase_add_checked_fixture(tests, snapshot_setup, snapshot_teardown);
	tcase_set_timeout(tests, 120);
	suite_add_tcase(suite, tests);
	return tests;
}

int main(void)
{
	SRunner *runner = srunner_create(suite);
	int failed;

	srunner_set_tap(runner, "-");
	srunner_run_all(runner, CK_SILENT);
	failed = srunner_ntests_failed(runner);
	srunner_free(runner);
	return failed != 0;
}
