/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "launch/launch.h"

#include "unit.h"

static const struct {
	const char *line, *words;
} examples[] = {
	{ " rping\t-s  -C 10\r\n", "[rping][-s][-C][10]" },
	{ "a 'b c' \"d e\" f\\ g ''", "[a][b c][d e][f g][]" },
	{ "'it'\\''s' \"\\\"\\$\\n\" '\\'", "[it's][\"$\\n][\\]" },
	{ "-d {dev} $HOME $(id) * ~ a;b|c", "[-d][{dev}][$HOME][$(id)][*][~][a;b|c]" },
	{ "a \\\n b\\\nc \\", "[a][bc][\\]" },
	{ " ", "" },
	{ "a 'b", "unclosed" },
	{ "a \"b\\\"", "unclosed" },
};

START_TEST(a_line_is_split_as_by_a_shell_and_nothing_is_expanded)
{
	char **words = words_split(examples[_i].line);
	struct text joined = text_format("%s", words ? "" : "unclosed");

	for (char **word = words; word && *word; word++)
		joined = text_format("%s[%s]", joined.text, *word);
	words_free(words);
	ck_assert_str_eq(joined.text, examples[_i].words);
}
END_TEST

UNIT_GROUP(words)
{
	tcase_add_loop_test(tests, a_line_is_split_as_by_a_shell_and_nothing_is_expanded, 0,
			    ARRAY_SIZE(examples));
}
