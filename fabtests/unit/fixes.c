/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* How the command of a fix is built. */
#include "unit.h"
#include "base/cli.h"
#include "decide/environment.h"

/* The longest names that the kernel takes, of the character that grows most when it is quoted. */
START_TEST(a_fix_with_the_longest_names_is_whole)
{
	enum { MEMBERS = 8, NETDEV_LENGTH = 15, DEVICE_LENGTH = 63 };
	char quotes[DEVICE_LENGTH + 1] = "";
	size_t escaped = 0;
	const char *fix;
	int bond;

	memset(quotes, '\'', DEVICE_LENGTH);
	add_ports("rxe", MEMBERS);
	bond = add_link("bond0", "bond", 0)->index;
	for (int n = 0; n < MEMBERS; n++) {
		text_set(link_at(LINK(n))->name,
			 text_format("%.*s%d", NETDEV_LENGTH - 1, quotes, n).text);
		text_set(port_at(n)->device,
			 text_format("%.*s%d", DEVICE_LENGTH - 1, quotes, n).text);
		link_at(LINK(n))->master = bond;
	}
	report_bond(&snap, port_at(0), EFFECT_REFUSES, &findings);
	fix = fix_of(findings.list.items);
	for (const char *at = fix; (at = strstr(at, "'\\''")); at += 4)
		escaped++;
	/* Each netdev and each device is named twice. */
	ck_assert_int_eq(escaped, 2L * MEMBERS * (NETDEV_LENGTH - 1 + DEVICE_LENGTH - 1));
	ck_assert_str_eq(strrchr(fix, '7'), "7' && sudo fi_loopnic up");
}
END_TEST

START_TEST(up_adds_its_options_to_steps_and_not_to_text_that_looks_like_them)
{
	struct finding finding = { .fix = fix_then(fix_up("--soft,b", NULL),
						   fix_run("ls %s", "fi_loopnic up\n")) };

	fix_add_up_options(finding.fix, soft_driver_named("siw"), true);
	ck_assert_str_eq(fix_of(&finding),
			 "sudo fi_loopnic up --ports --soft,b --soft siw --steer && "
			 "ls 'fi_loopnic up'$'\\012'''");
	fix_free(finding.fix);
}
END_TEST

START_TEST(the_fix_for_an_old_libfabric_keeps_the_other_folders)
{
	static const struct {
		const char *path, *fix;
	} cases[] = {
		{ "", "export LD_LIBRARY_PATH=/new" },
		{ "/old:/cuda", "export LD_LIBRARY_PATH=/new:/old:/cuda" },
		{ "/newt", "export LD_LIBRARY_PATH=/new:/newt" },
		{ "/new", "" },
		{ "/new:/old", "" },
	};

	report_old_libfabric(1 << 16 | 22, 2 << 16, "/new", cases[_i].path, &findings);
	ck_assert_str_eq(fix_of(&findings.list.items[0]), cases[_i].fix);
	findings_free(&findings);
}
END_TEST

static struct fix *fix_that_must_not_be_built(void)
{
	ck_abort_msg("a fix was built for nobody");
	return NULL;
}

START_TEST(no_fix_is_built_if_only_the_effect_is_wanted)
{
	enum effect effect =
		add_finding(NULL, FINDING_RP_FILTER, fix_that_must_not_be_built(), "unused");

	ck_assert_int_eq(effect, EFFECT_FAILS);
}
END_TEST

START_TEST(a_text_that_is_too_long_keeps_its_end)
{
	struct text text = text_format("start %5000s, and the end.", "middle");

	ck_assert_uint_eq(strlen(text.text), sizeof(text.text) - 1);
	ck_assert(text_begins_with(text.text, "start ") && strstr(text.text, " ... "));
	ck_assert_str_eq(strstr(text.text, "middle"), "middle, and the end.");
}
END_TEST

UNIT_GROUP(fixes)
{
	tcase_add_test(tests, a_text_that_is_too_long_keeps_its_end);
	tcase_add_test(tests, a_fix_with_the_longest_names_is_whole);
	tcase_add_test(tests, up_adds_its_options_to_steps_and_not_to_text_that_looks_like_them);
	tcase_add_loop_test(tests, the_fix_for_an_old_libfabric_keeps_the_other_folders, 0, 5);
	tcase_add_test(tests, no_fix_is_built_if_only_the_effect_is_wanted);
}
