/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "qualify/suite.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/cli.h"
#include "qualify/calibration.h"
#include "rig/observe/clock.h"
#include "rig/observe/counters.h"

#define CONNECT_LIMIT_MS 5000
#define QUICK_BURST_S 0.12
#define LONGEST_BURST_S 1.0
/* Latency gets this part of the time that bandwidth gets. */
#define LATENCY_SHARE 0.25
/* Counters that lag by more than this cannot be pinned on one burst. */
#define FRESH_COUNTER_MS 50
#define SMALLEST_REGION ((size_t)256 << 10)
#define PROGRESS_EVERY_MS 250

static void add_cases(struct suite_loop *loop, const struct suite_options *options)
{
	for (int operation = 0; operation < OPERATIONS; operation++) {
		for (int direction = 0; direction < DIRECTIONS; direction++) {
			if (!options->operation[operation] || !options->direction[direction])
				continue;
			for (size_t i = 0; i < options->sizes.count; i++) {
				struct suite_case *test = cli_append(loop->cases);

				test->operation = operation;
				test->direction = direction;
				test->size = options->sizes.size[i];
				test->wire_bytes.known = true;
			}
		}
	}
}

static void read_wire(const struct suite_loop *loop, struct rig_counter_value sent[2])
{
	for (int side = 0; side < 2; side++) {
		const struct rig_counter *counter =
			rig_driver_counter(&loop->drivers[side], RIG_WIRE_SENT);

		sent[side] = (struct rig_counter_value){ 0 };
		if (!counter || loop->drivers[side].refresh_ms > FRESH_COUNTER_MS)
			continue;
		sent[side].counter = *counter;
		rig_read_counters(loop->suite->rig, loop->path.port[side], &sent[side], 1);
	}
}

static void add_wire_bytes(const struct suite_loop *loop, const struct rig_counter_value before[2],
			   struct suite_case *test)
{
	struct rig_counter_value after[2];

	read_wire(loop, after);
	for (int side = 0; side < 2; side++) {
		struct rig_count sent = rig_counter_rise(&after[side].counter, before[side].count,
							 after[side].count);

		if (test->direction != BOTH_WAYS && (int)test->direction != side)
			continue;
		test->wire_bytes.known &= sent.known;
		test->wire_bytes.value += sent.value;
	}
}

static bool note_result(struct suite_loop *loop, struct suite_case *test,
			const struct burst_result *result)
{
	test->checked_bytes += result->checked_bytes;
	test->wrong_bytes += result->wrong_bytes;
	if (*result->failure.text)
		loop->failure =
			rig_format("In %.60s, %.200s", case_name(test).text, result->failure.text);
	return !*result->failure.text;
}

static bool measure(struct suite_loop *loop, struct suite_case *test, double seconds)
{
	struct burst burst = { test->operation, test->direction, test->size, seconds,
			       .stop = &loop->suite->interrupted };
	struct rig_counter_value before[2];
	struct burst_result result;

	read_wire(loop, before);
	result = burst_run(&loop->connection, &burst);
	if (!note_result(loop, test, &result))
		return false;
	add_wire_bytes(loop, before, test);
	test->operations += result.operations;
	test->seconds += result.seconds;

	burst.seconds *= LATENCY_SHARE;
	burst.latency = &test->latency;
	result = burst_run(&loop->connection, &burst);
	return note_result(loop, test, &result);
}

static double burst_seconds(const struct suite_loop *loop)
{
	double share =
		loop->suite->options.duration / (double)loop->cases.count / (1 + LATENCY_SHARE);

	if (share < QUICK_BURST_S)
		return QUICK_BURST_S;
	return share > LONGEST_BURST_S ? LONGEST_BURST_S : share;
}

/* A burn-in goes round the cases until its time is up, and through all of them at least once. */
static void *run_loop(void *argument)
{
	struct suite_loop *loop = argument;
	struct suite *suite = loop->suite;
	int64_t deadline = rig_now_ms() + (int64_t)(suite->options.duration * 1000);

	for (size_t i = 0, next = 0; i < loop->cases.count || rig_now_ms() < deadline; i++) {
		if (atomic_load(&suite->interrupted) || atomic_load(&suite->broken))
			break;
		if (!measure(loop, &loop->cases.items[next], burst_seconds(loop)))
			atomic_store(&suite->broken, true);
		next = next + 1 < loop->cases.count ? next + 1 : 0;
		atomic_fetch_add(&suite->bursts_done, 1);
	}
	return NULL;
}

static void show_progress(struct suite *suite, double seconds)
{
	size_t total = suite->loops.count * suite->loops.items[0].cases.count;
	double share = suite->options.duration > 0
			       ? seconds / suite->options.duration
			       : (double)atomic_load(&suite->bursts_done) / (double)total;

	fprintf(stderr, "\rtesting: %3.0f%%, %.0f s\033[K", share < 1 ? 100 * share : 100, seconds);
}

static void await_loop(struct suite *suite, const struct suite_loop *loop, int64_t start_ms)
{
	bool on_terminal = isatty(STDERR_FILENO);
	int64_t shown_ms = 0;

	while (pthread_tryjoin_np(loop->thread, NULL)) {
		rig_sleep_ms(collector_tend(&suite->collector));
		if (on_terminal && rig_now_ms() - shown_ms >= PROGRESS_EVERY_MS) {
			shown_ms = rig_now_ms();
			show_progress(suite, (double)(shown_ms - start_ms) / 1000);
		}
	}
	suite->seconds = (double)(rig_now_ms() - start_ms) / 1000;
	if (on_terminal)
		fputs("\r\033[K", stderr);
}

static bool connect_loop(struct suite_loop *loop)
{
	const struct units_sizes *sizes = &loop->suite->options.sizes;
	size_t largest = sizes->size[sizes->count - 1];
	bool is_limited = loop->suite->rig->host.memlock != RIG_UNLIMITED;
	size_t region = is_limited || largest > SMALLEST_REGION ? largest : SMALLEST_REGION;

	if (connection_open(&loop->connection, &loop->path, region, CONNECT_LIMIT_MS))
		return true;
	loop->failure = rig_format("No connection: %.200s. Run fi_loopnic doctor",
				   connection_failure(&loop->connection).text);
	return false;
}

static void calibrate(struct suite *suite)
{
	struct rig_paths paths = { 0 };
	struct calibration calibration;

	rig_foreach(loop, suite->loops)
		*cli_append(paths.list) = loop->path;
	calibration = calibration_run(suite->rig, &paths, &suite->findings);
	calibration_apply(&calibration, &suite->collector);
	for (size_t i = 0; i < calibration.ports.count; i++)
		suite->loops.items[i / 2].drivers[i % 2] = calibration.ports.items[i].driver;
	calibration_free(&calibration);
	free(paths.list.items);
}

static void book_payload(struct suite *suite, const struct suite_loop *loop)
{
	rig_foreach(test, loop->cases)
		for (int side = 0; side < 2; side++)
			rig_ledger_port(&suite->collector.ledger, loop->path.port[side])
				->engine_bytes += (int64_t)(test->operations * test->size);
}

void suite_run(struct suite *suite)
{
	const struct rig_path *first = &suite->loops.items[0].path;
	struct rig_question question = { { first->port[0], first->port[1] },
					 suite->loops.count == 1 };
	int64_t start_ms;

	/* A packet that the cable loses during the control is an error of the cable too. */
	collector_init(&suite->collector, suite->rig);
	question.errors_from_ms = collector_read_counters(&suite->collector);
	calibrate(suite);
	collector_start(&suite->collector, COLLECT_ENGINE);
	rig_foreach(loop, suite->loops) {
		loop->suite = suite;
		add_cases(loop, &suite->options);
		connect_loop(loop);
	}
	collector_look(&suite->collector);

	start_ms = rig_now_ms();
	rig_foreach(loop, suite->loops)
		if (loop->connection.failed_step == NULL &&
		    pthread_create(&loop->thread, NULL, run_loop, loop))
			cli_need(NULL);
	rig_foreach(loop, suite->loops)
		if (loop->connection.failed_step == NULL)
			await_loop(suite, loop, start_ms);

	collector_finish(&suite->collector);
	rig_foreach(loop, suite->loops)
		book_payload(suite, loop);
	question.interval = suite->collector.interval;
	suite->proof = proof_judge(&suite->collector.ledger, &question);
}

void suite_free(struct suite *suite)
{
	rig_foreach(loop, suite->loops) {
		connection_close(&loop->connection);
		free(loop->cases.items);
	}
	free(suite->loops.items);
	free(suite->reasons.items);
	rig_findings_free(&suite->findings);
	proof_free(&suite->proof);
	rig_ledger_free(&suite->collector.ledger);
}
