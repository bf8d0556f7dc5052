/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "base/cli.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "unit.h"
#include "observe/observe.h"

static void put(struct output *output, const char *text)
{
	FILE *out = output_begin(output);

	fputs(text, out);
	ck_assert_int_eq(fclose(out), 0);
}

START_TEST(a_file_is_replaced_whole_or_not_at_all)
{
	char folder[] = "/tmp/loopnic-output-XXXXXX";
	struct text link, file;
	struct rlimit before, tiny;
	struct output *output;
	struct stat status;
	FILE *out;
	int closed;

	ck_assert_ptr_nonnull(mkdtemp(folder));
	link = text_format("%s/latest", folder);
	file = text_format("%s/report", folder);
	ck_assert_int_eq(symlink("report", link.text), 0);
	output = output_prepare("--json", link.text);
	ck_assert_int_ne(stat(file.text, &status), 0);
	put(output, "old\n");

	out = output_begin(output);
	fputs("new\n", out);
	fflush(out);
	ck_assert_str_eq(read_line("%s", file.text).text, "old");
	ck_assert_int_eq(fclose(out), 0);
	ck_assert_str_eq(read_line("%s", file.text).text, "new");

	/* As on a full disk. */
	signal(SIGXFSZ, SIG_IGN);
	getrlimit(RLIMIT_FSIZE, &before);
	tiny = (struct rlimit){ 2, before.rlim_max };
	out = output_begin(output);
	fputs("cut short\n", out);
	setrlimit(RLIMIT_FSIZE, &tiny);
	closed = fclose(out);
	setrlimit(RLIMIT_FSIZE, &before);
	ck_assert_int_eq(closed, EOF);
	ck_assert_str_eq(read_line("%s", file.text).text, "new");

	ck_assert(!lstat(link.text, &status) && S_ISLNK(status.st_mode));
	ck_assert(!unlink(link.text) && !unlink(file.text) && !rmdir(folder));
}
END_TEST

START_TEST(a_pipe_is_written_as_it_is)
{
	struct output *output;
	char text[8] = "";
	int ends[2];

	ck_assert_int_eq(pipe(ends), 0);
	output = output_prepare("--junit", text_format("/dev/fd/%d", ends[1]).text);
	ck_assert(!output_is_replaceable(output));
	put(output, "whole");
	ck_assert_int_eq(read(ends[0], text, sizeof(text) - 1), 5);
	ck_assert_str_eq(text, "whole");
	close(ends[0]);
	close(ends[1]);
}
END_TEST

UNIT_GROUP(output)
{
	tcase_add_test(tests, a_file_is_replaced_whole_or_not_at_all);
	tcase_add_test(tests, a_pipe_is_written_as_it_is);
}
