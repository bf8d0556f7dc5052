/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Calibrates, connects and runs each round's loops, each in a thread, and collects the evidence. */
#include "qualify/suite.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

#include "base/cli.h"
#include "host/probe.h"
#include "observe/observe.h"
#include "qualify/calibration.h"

#define CONNECT_LIMIT_MS 5000
#define TICK_MS 250
#define SAVE_EVERY_MS 10000

/*
 * The row that an earlier round calibrated for that end of @path, or NULL. Other traffic can
 * mislead a calibration, and a driver can have a counter for each family of addresses.
 */
static const struct driver *calibrated_driver(const struct suite *suite, const struct path *path,
					      int end)
{
	list_foreach(loop, suite->loops)
		for (int side = 0; side < 2; side++)
			if (loop->drivers[side].calibrated && !loop->control.delivery.is_shared &&
			    loop->path.port[side] == path->port[end] &&
			    loop->path.addr[side] == path->addr[end])
				return &loop->drivers[side];
	return NULL;
}

/* A port's counters mean the same with every partner. False if a port is not calibrated yet. */
static bool reuse_calibration(struct suite *suite, struct suite_round *round, size_t number)
{
	foreach_runnable(loop, suite, number)
		if (!calibrated_driver(suite, &loop->path, 0) ||
		    !calibrated_driver(suite, &loop->path, 1))
			return false;
	foreach_runnable(loop, suite, number) {
		for (int side = 0; side < 2; side++) {
			loop->drivers[side] = *calibrated_driver(suite, &loop->path, side);
			collector_use_driver(&round->collector, loop->path.port[side],
					     &loop->drivers[side]);
		}
	}
	return true;
}

static void calibrate(struct suite *suite, struct suite_round *round, size_t number)
{
	struct paths paths = { 0 };
	struct calibration calibration;
	size_t next = 0;

	foreach_runnable(loop, suite, number)
		*cli_append(paths.list) = loop->path;
	calibration = calibration_run(suite->snap, &paths, suite->options.class, &suite->findings);
	calibration_apply(&calibration, &round->collector);
	foreach_runnable(loop, suite, number) {
		loop->drivers[0] = calibration.ports.items[2 * next].driver;
		loop->drivers[1] = calibration.ports.items[2 * next + 1].driver;
		loop->control = calibration.loops.items[next++];
	}
	calibration_free(&calibration);
	free(paths.list.items);
}

/* Polling finds iWARP's connections by their rdma_cm ids. */
static void describe_queues(struct suite_round *round, const struct engine *engine)
{
	for (size_t i = 0; engine->transport != TRANSPORT_IWARP && i < 2 * engine->shape.queues;
	     i++) {
		struct record record = connect_describe(engine, i % 2 ? SIDE_B : SIDE_A, i / 2);

		collector_record(&round->collector, &record);
	}
}

static void connect_loop(struct suite *suite, struct suite_loop *loop)
{
	if (engine_open(&loop->engine, suite->snap, &loop->path, loop->shape, CONNECT_LIMIT_MS,
			&suite->stop)) {
		describe_queues(loop->round, &loop->engine);
		delivery_open(&loop->meter, suite->snap, &loop->path, loop->drivers, &loop->engine);
		loop->meter.closed = loop->control.delivery;
		delivery_start(&loop->meter);
	} else if (!atomic_load(&suite->stop)) {
		loop->breakdown = text_format(
			"No connection: %s.%s", engine_failure(&loop->engine).text,
			loop->engine.error == EMSGSIZE ? "" : " Run fi_loopnic doctor.");
	}
}

static struct text duration_text(double seconds)
{
	if (seconds < 120)
		return text_format("%.0f s", MAX(seconds, 1));
	if (seconds < 2 * 3600)
		return text_format("%.0f minutes", seconds / 60);
	return seconds < 48 * 3600 ? text_format("%.0f hours", seconds / 3600)
				   : text_format("%.0f days", seconds / (24 * 3600));
}

static void forecast(struct suite *suite)
{
	double seconds = 0;

	suite->expected_seconds = suite->options.duration;
	if (suite->options.max_ber <= 0)
		return;
	foreach_runnable(loop, suite, 0)
		seconds = MAX(seconds, loop_expected_seconds(loop) * (double)suite->planned_rounds);
	suite->expected_seconds = MAX(seconds, suite->options.duration);
	cli_warn("--max-ber %g needs %.2e checked bits on each loop, which takes %s %s",
		 suite->options.max_ber, error_rate_bits_needed(&suite->options, 0),
		 seconds > 0 ? "about" : "a time that is",
		 seconds > 0 ? duration_text(seconds).text : "not known");
}

static void start_loop(struct suite_loop *loop)
{
	int error = pthread_create(&loop->thread, NULL, loop_run_cases, loop);

	loop->is_running = !error;
	if (error)
		loop->breakdown = text_format("No thread could be started: %s.", strerror(error));
}

static void show_progress(struct suite *suite)
{
	size_t each = 1;
	double share;

	list_foreach(loop, suite->loops)
		each = MAX(each, loop->cases.count);
	share = suite->expected_seconds > 0 ? suite->seconds / suite->expected_seconds
					    : (double)atomic_load(&suite->cases_done) /
						      (double)(each * suite->loops.count);
	fprintf(stderr, "\rtesting: %3.0f%%, %.0f s\033[K", 100 * MIN(share, 1), suite->seconds);
}

/* False if a loop is still running after a tick. */
static bool join_loops(struct suite *suite)
{
	struct timespec deadline;

	clock_gettime(CLOCK_REALTIME, &deadline);
	deadline.tv_nsec += TICK_MS * 1000000L;
	deadline.tv_sec += deadline.tv_nsec / 1000000000;
	deadline.tv_nsec %= 1000000000;
	list_foreach(loop, suite->loops) {
		if (loop->is_running && pthread_timedjoin_np(loop->thread, NULL, &deadline))
			return false;
		loop->is_running = false;
	}
	return true;
}

static void run_loops(struct suite *suite, struct suite_round *round, void (*save)(void))
{
	bool on_terminal = isatty(STDERR_FILENO);
	double seconds_before = suite->seconds;
	int64_t saved_ms, ended_ms;

	collector_poll(&round->collector);
	round->start_ms = saved_ms = ended_ms = clock_now_ms();
	list_foreach(loop, suite->loops)
		if (loop->round == round && loop->meter.engine)
			start_loop(loop);
	while (!join_loops(suite)) {
		suite->seconds = seconds_before + (double)(clock_now_ms() - round->start_ms) / 1000;
		pthread_mutex_lock(&suite->lock);
		collector_step(&round->collector);
		pthread_mutex_unlock(&suite->lock);
		if (clock_now_ms() - saved_ms >= SAVE_EVERY_MS) {
			save();
			saved_ms = clock_now_ms();
		}
		if (on_terminal)
			show_progress(suite);
	}
	if (on_terminal)
		fputs("\r\033[K", stderr);
	list_foreach(loop, suite->loops)
		ended_ms = MAX(ended_ms, loop->ended_ms);
	suite->seconds = seconds_before + (double)(ended_ms - round->start_ms) / 1000;
}

static void add_payload_to_ledger(const struct suite_loop *loop)
{
	list_foreach(test, loop->cases)
		for (int side = 0; side < 2; side++)
			ledger_port(&loop->round->collector.ledger, loop->path.port[side])
				->engine_bytes += (int64_t)test->moved_bytes;
}

static void announce_round(const struct suite *suite, size_t number)
{
	size_t loops = 0;

	foreach_runnable(loop, suite, number)
		loops++;
	if (number < suite->planned_rounds)
		fprintf(stderr, "round %zu of %zu", number + 1, suite->planned_rounds);
	else
		fprintf(stderr, "round %zu, to find the port at fault", number + 1);
	fprintf(stderr, ": %zu loop%s\n", loops, loops == 1 ? "" : "s");
}

static void run_round(struct suite *suite, size_t number, void (*save)(void))
{
	struct suite_round *round = cli_need(calloc(1, sizeof(*round)));

	*cli_append(suite->rounds) = round;
	if (suite->ports.count > 2)
		announce_round(suite, number);
	/* A packet that the cable loses during the control is an error of the cable too. */
	collector_init(&round->collector, suite->snap);
	round->error_interval.from_ms = collector_read_counters(&round->collector);
	if (!reuse_calibration(suite, round, number))
		calibrate(suite, round, number);
	if (!number)
		forecast(suite);
	collector_start(&round->collector, COLLECT_ENGINE);
	round->error_interval.to_ms = round->collector.interval.from_ms;
	foreach_runnable(loop, suite, number) {
		loop->round = round;
		loop_add_cases(loop);
		loop->delivery = loop->control.delivery;
		connect_loop(suite, loop);
	}
	run_loops(suite, round, save);
	round->is_interrupted = atomic_load(&suite->stop);

	collector_finish(&round->collector);
	round->error_interval.to_ms = round->collector.interval.to_ms;
	foreach_runnable(loop, suite, number) {
		add_payload_to_ledger(loop);
		delivery_close(&loop->meter);
		engine_close(&loop->engine);
	}
	round->is_finished = true;
}

static bool has_runnable_loop(const struct suite *suite, size_t number)
{
	foreach_runnable(loop, suite, number)
		return true;
	return false;
}

static bool has_breakdown(const struct suite *suite, size_t number)
{
	foreach_runnable(loop, suite, number)
		if (loop_has_broken_down(loop))
			return true;
	return false;
}

static void look_for_changes(struct suite *suite, size_t number)
{
	struct recheck recheck = recheck_begin(suite->snap);

	foreach_runnable(loop, suite, number) {
		struct findings changes = { 0 };

		if (loop_has_broken_down(loop))
			recheck_path(&recheck, &loop->path, false, &changes);
		/* A link that is lost is the link's fault, and its own check says so. */
		list_foreach(change, changes.list)
			if (change->id != FINDING_PORT_DOWN && change->id != FINDING_CM_DEAD &&
			    !*loop->host_change.text)
				text_set(loop->host_change.text, change->message);
		suite_adopt_findings(suite, &changes);
	}
	recheck_end(&recheck);
}

void suite_run(struct suite *suite, void (*save)(void))
{
	for (size_t number = 0; number < suite->planned_rounds + HEALTH_SETTLING_ROUNDS; number++) {
		if (*suite->refusal.text || atomic_load(&suite->stop) ||
		    (number >= suite->planned_rounds && !suite_plan_settling_round(suite, number)))
			break;
		suite_shape_round(suite, number);
		if (has_runnable_loop(suite, number))
			run_round(suite, number, save);
		if (has_breakdown(suite, number) && !atomic_load(&suite->stop)) {
			look_for_changes(suite, number);
			suite_probe_again(suite);
		}
		if (number + 1 < suite->planned_rounds)
			save();
	}
	suite->is_interrupted = atomic_load(&suite->stop);
	suite->is_finished = true;
}

void suite_free(struct suite *suite)
{
	suite_forget_judgement(suite);
	list_foreach(loop, suite->loops)
		free(loop->cases.items);
	list_foreach(round, suite->rounds) {
		ledger_free(&(*round)->collector.ledger);
		free(*round);
	}
	free(suite->rounds.items);
	free(suite->ports.items);
	free(suite->untested.items);
	free(suite->loops.items);
	free(suite->left_out.items);
	free(suite->notes.items);
	json_decref(suite->options.labels);
	findings_free(&suite->findings);
}
