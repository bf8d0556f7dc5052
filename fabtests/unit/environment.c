/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "rig/decide/environment.h"

#include "unit.h"

START_TEST(a_provider_list_that_can_bypass_the_layer_is_a_bad_setting)
{
	add_ports("rxe", 2);
	rig_set(rig.environment.provider, "verbs;ofi_loopnic");
	ck_assert_int_eq(rig_check_environment(&rig, &findings), RIG_FINE);
	rig_set(rig.environment.provider, "verbs;ofi_loopnic,tcp");
	ck_assert_int_eq(rig_check_environment(&rig, &findings), RIG_FAILS);
	ck_assert_str_eq(finding_names(), "bad-setting");
}
END_TEST

void add_environment_tests(TCase *tests)
{
	tcase_add_test(tests, a_provider_list_that_can_bypass_the_layer_is_a_bad_setting);
}
