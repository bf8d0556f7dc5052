/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The queues, threads and buffers that a loop gets, and the limits on them. */
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "unit.h"
#include "base/cli.h"
#include "decide/checks.h"
#include "qualify/suite.h"

#define MIB ((int64_t)1 << 20)

static struct suite suite;

static const struct engine_shape *fit(const char *driver, int speed_mbps, size_t cpus, int64_t room)
{
	struct suite_loop *loop = cli_append(suite.loops);

	add_ports(driver, 2);
	port_at(0)->speed_mbps = port_at(1)->speed_mbps = speed_mbps;
	loop->path = (struct path){ .port = { port_at(0), port_at(1) } };
	suite.snap = &snap;
	suite_complete_options(&suite.options);
	suite_fit_load(&suite, cpus, (struct memory_room){ room, "ulimit -v" });
	return &loop->shape;
}

static void end(void)
{
	suite_free(&suite);
	suite = (struct suite){ 0 };
}

START_TEST(the_default_load_follows_the_port_and_the_cpus)
{
	static const struct {
		const char *driver;
		int speed_mbps;
		size_t cpus, threads, queues;
	} cases[] = {
		{ "mlx5_core", 400000, 64, 8, 16 }, { "mlx5_core", 400000, 4, 2, 4 },
		{ "mlx5_core", 25000, 64, 1, 2 },   { "mlx5_core", 0, 64, 2, 4 },
		{ "mlx5_core", 100000, 1, 1, 2 },   { "rxe", 100000, 64, 1, 1 },
	};
	const struct engine_shape *shape;

	snap.host.memlock = UNLIMITED;
	shape = fit(cases[_i].driver, cases[_i].speed_mbps, cases[_i].cpus, 4096 * MIB);
	ck_assert_uint_eq(shape->threads, cases[_i].threads);
	ck_assert_uint_eq(shape->queues, cases[_i].queues);
	ck_assert_uint_eq(suite.findings.list.count, 0);
	end();
}
END_TEST

START_TEST(a_size_that_memory_cannot_hold_is_refused)
{
	snap.host.memlock = UNLIMITED;
	units_parse_sizes("4k,1G", &suite.options.sizes);
	fit("rxe", 0, 2, 3000 * MIB);
	ck_assert_str_eq(
		suite.refusal.text,
		"transfers of 1 GiB need 4132 MiB of memory, and ulimit -v leaves 3000 MiB");
	end();
}
END_TEST

START_TEST(what_was_asked_for_is_run_within_the_limits_or_refused)
{
	const struct engine_shape *shape;
	size_t queues, threads, size;
	int64_t room;

	random_seed(_i);
	queues = suite.options.queues = one_in(2) ? 0 : 1 + random_below(1U << random_below(11));
	threads = suite.options.threads =
		one_in(2) ? 0 : 1 + random_below(queues ? queues : 256) % 256;
	size = one_in(2) ? 0 : (size_t)1 << random_below(31);
	suite.options.sizes = (struct units_sizes){ { size }, size > 0 };
	snap.host.memlock = one_in(3) ? UNLIMITED : (int64_t)65536 << random_below(16);
	room = 16 * MIB << random_below(12);
	shape = fit(one_in(2) ? "rxe" : "mlx5_core", 400000, 1 + random_below(64), room);

	ck_assert(!size || suite_largest_size(&suite.options) == size);
	ck_assert(!queues || shape->queues == queues);
	ck_assert(!threads || shape->threads == threads);
	ck_assert(shape->threads >= 1 && shape->threads <= shape->queues);
	ck_assert_uint_ge(shape->region, suite_largest_size(&suite.options));
	if (!*suite.refusal.text) {
		ck_assert_int_lt(engine_buffer_bytes(shape) + engine_other_bytes(shape), room);
		ck_assert(snap.host.memlock == UNLIMITED ||
			  engine_buffer_bytes(shape) + 2 * (int64_t)shape->queues *
							       endpoint_memlock(port_at(0)) <=
				  snap.host.memlock);
	}
	end();
}
END_TEST

START_TEST(a_control_groups_limit_is_found_above_the_process)
{
	static const char *const files[][2] = {
		{ "job/memory.max", "1000\n" },
		{ "job/memory.current", "700\n" },
		{ "job/memory.stat", "anon 500\ninactive_file 200\n" },
		{ "job/step/memory.max", "max\n" },
	};
	char mount[] = "/tmp/loopnic-cgroup-XXXXXX", member[] = "1:cpu:/other\n0::/job/step\n";
	char outsider[] = "0::/\nnonsense";
	int64_t room;

	ck_assert_ptr_nonnull(mkdtemp(mount));
	mkdir(text_format("%s/job", mount).text, 0700);
	mkdir(text_format("%s/job/step", mount).text, 0700);
	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		FILE *file = fopen(text_format("%s/%s", mount, files[i][0]).text, "w");

		ck_assert(file && fputs(files[i][1], file) >= 0 && !fclose(file));
	}
	room = memory_room_in_cgroups(mount, member);
	ck_assert_int_eq(memory_room_in_cgroups(mount, outsider), INT64_MAX);
	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		unlink(text_format("%s/%s", mount, files[i][0]).text);
	rmdir(text_format("%s/job/step", mount).text);
	rmdir(text_format("%s/job", mount).text);
	rmdir(mount);
	ck_assert_int_eq(room, 500);
}
END_TEST

UNIT_GROUP(load)
{
	tcase_add_loop_test(tests, the_default_load_follows_the_port_and_the_cpus, 0, 6);
	tcase_add_test(tests, a_size_that_memory_cannot_hold_is_refused);
	tcase_add_loop_test(tests, what_was_asked_for_is_run_within_the_limits_or_refused, 0,
			    SEEDS / 4);
	tcase_add_test(tests, a_control_groups_limit_is_found_above_the_process);
}
