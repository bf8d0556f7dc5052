/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "unit.h"
#include "base/cli.h"
#include "model/units.h"
#include "report/report.h"
#include "store/files.h"

START_TEST(sizes_are_read_as_people_write_them)
{
	static const char *const four_kib[] = {
		"4096", "4k", "4K", "4KiB", "4kB", "4 KiB", "4096B"
	};
	static const char *const wrong[] = { "",   "0",	  "-4k", "4x", "k",	"1.5", "0x10",
					     "2G", "4kk", "4i",	 "4,", "8k-4k", "4k-", "1e3" };
	struct units_sizes sizes = { 0 };
	size_t size;

	for (size_t i = 0; i < ARRAY_SIZE(four_kib); i++)
		ck_assert_msg(units_parse_size(four_kib[i], &size) && size == 4096, "%s",
			      four_kib[i]);
	for (size_t i = 0; i < ARRAY_SIZE(wrong); i++)
		ck_assert_msg(!units_parse_sizes(wrong[i], &(struct units_sizes){ 0 }), "%s",
			      wrong[i]);

	ck_assert(units_parse_sizes("1MiB, 1k-3k,2048,1.5k..1.5k", &sizes));
	ck_assert_uint_eq(sizes.count, 5);
	ck_assert_mem_eq(sizes.size, ((size_t[]){ 1024, 1536, 2048, 3072, 1048576 }),
			 5 * sizeof(size_t));
}
END_TEST

START_TEST(rates_and_times_need_a_clear_unit)
{
	bool percentage;
	double value;

	ck_assert(units_parse_rate("100G", &value, &percentage) && value == 100e9 && !percentage);
	ck_assert(units_parse_rate("12.5GB/s", &value, &percentage) && value == 100e9);
	ck_assert(units_parse_rate("90%", &value, &percentage) && value == 90 && percentage);
	ck_assert(!units_parse_rate("100", &value, &percentage));
	ck_assert(!units_parse_rate("101%", &value, &percentage));

	ck_assert(units_parse_time("90", 1, &value) && value == 90);
	ck_assert(units_parse_time("1.5m", 1, &value) && value == 90);
	ck_assert(!units_parse_time("5", 0, &value));
	ck_assert(!units_parse_time("inf", 1, &value));
	ck_assert(!units_parse_time("999999d", 1, &value));
}
END_TEST

static int parse_record(const char *text)
{
	return parse_saved_loops(text, strlen(text), &snap);
}

START_TEST(the_saved_loops_are_read_whole_or_refused)
{
	ck_assert_int_eq(parse_record("loopnic-loops 1\nmlx5_0,mlx5_1\ncxgb4_0:1,cxgb4_0:2\n"), 0);
	ck_assert_uint_eq(snap.saved_loops.count, 2);
	ck_assert_str_eq(snap.saved_loops.items[1].name[1], "cxgb4_0:2");

	ck_assert_int_eq(parse_record(""), -EINVAL);
	ck_assert_int_eq(parse_record("loopnic-loops 12\na,b\n"), -EINVAL);
	ck_assert_int_eq(parse_record("loopnic-loops 1\nrxe0,rxe1"), -EINVAL);
	ck_assert_int_eq(parse_record("loopnic-loops 1\na,b,c\n"), -EINVAL);
}
END_TEST

START_TEST(names_that_are_not_text_are_made_so)
{
	char name[] = "a\xff\x1b\xc3\xa9\xc3";

	text_clean(name);
	ck_assert_str_eq(name, "a??\xc3\xa9?");
}
END_TEST

START_TEST(a_file_brings_no_control_characters)
{
	static const char text[] = "{\"format\": 1, \"\\u009b\": 1, \"list\": [{\"host\": "
				   "\"a\\u009b\\u202e\\u2066\\udb40\\udc41\\u00e9\\u4e2d\"}]}";
	int fd = memfd_create("report", 0);
	struct text error;
	json_t *document;

	ck_assert_int_eq(write(fd, text, strlen(text)), strlen(text));
	document = fields_load(text_format("/dev/fd/%d", fd).text, LEDGER_MAX_SIZE, &error);
	ck_assert_uint_eq(json_object_size(document), 2);
	ck_assert_str_eq(member_text(json_array_get(json_object_get(document, "list"), 0), "host"),
			 "a????????????\u00e9\u4e2d");
	json_decref(document);
	close(fd);
}
END_TEST

START_TEST(a_file_of_countless_small_values_is_refused_unparsed)
{
	static const char *const values[] = { "{},", "[],", "\"\",", "0,0" };
	size_t length = (size_t)31 << 20;
	char *text = cli_need(malloc(length));
	struct text error;

	for (size_t i = 0; i < length; i++)
		text[i] = values[_i][i % 3];
	ck_assert_ptr_null(fields_parse(text, length, LEDGER_MAX_SIZE, 1, &error));
	ck_assert_str_eq(error.text,
			 "it has so many values that reading it would take over 384 MiB");
	free(text);
}
END_TEST

/* With its own length as the limit, a snapshot stands for the largest one of its kind. */
START_TEST(a_snapshot_that_fills_its_limit_opens)
{
	struct text error;
	json_t *document;
	char *text;

	add_ports("rxe", 2);
	for (int i = 0; i < 2000; i++) {
		add_default_route(LINK(0));
		cli_append(snap.listeners);
	}
	document = snapshot_write(&snap);
	json_object_set_new(document, "format", json_integer(1));
	text = json_dumps(document, JSON_INDENT(2));
	json_decref(document);
	document = fields_parse(text, strlen(text), strlen(text), 1, &error);
	ck_assert_msg(document, "%s", error.text);
	json_decref(document);
	free(text);
}
END_TEST

UNIT_GROUP(parser)
{
	tcase_add_test(tests, a_file_brings_no_control_characters);
	tcase_add_loop_test(tests, a_file_of_countless_small_values_is_refused_unparsed, 0, 4);
	tcase_add_test(tests, a_snapshot_that_fills_its_limit_opens);
	tcase_add_test(tests, sizes_are_read_as_people_write_them);
	tcase_add_test(tests, rates_and_times_need_a_clear_unit);
	tcase_add_test(tests, the_saved_loops_are_read_whole_or_refused);
	tcase_add_test(tests, names_that_are_not_text_are_made_so);
}
