/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "unit.h"

int main(void)
{
	static const struct {
		const char *name;
		void (*add)(TCase *tests);
	} groups[] = {
		{ "choice", add_choice_tests },
		{ "path", add_path_tests },
		{ "snapshot", add_snapshot_tests },
		{ "judge", add_judge_tests },
		{ "ledger", add_ledger_tests },
		{ "calibration", add_calibration_tests },
		{ "plan", add_plan_tests },
		{ "parser", add_parser_tests },
		{ "environment", add_environment_tests },
		{ "measure", add_measure_tests },
	};
	Suite *suite = suite_create("loopnic");
	SRunner *runner = srunner_create(suite);
	int failed;

	for (size_t i = 0; i < ARRAY_SIZE(groups); i++) {
		TCase *tests = tcase_create(groups[i].name);

		tcase_add_checked_fixture(tests, rig_setup, rig_teardown);
		tcase_set_timeout(tests, 120);
		groups[i].add(tests);
		suite_add_tcase(suite, tests);
	}
	srunner_set_tap(runner, "-");
	srunner_run_all(runner, CK_SILENT);
	failed = srunner_ntests_failed(runner);
	srunner_free(runner);
	return failed != 0;
}
