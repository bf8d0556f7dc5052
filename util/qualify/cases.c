/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A loop's cases, and its thread, which goes round them. */
#include <math.h>
#include <sys/param.h>

#include "base/cli.h"
#include "card/card.h"
#include "observe/observe.h"
#include "qualify/suite.h"

/* The time for one turn of a case. */
#define QUICK_TURN_S 0.15
#define SHORTEST_TURN_S 0.02
#define LONGEST_TURN_S 1.25
#define LATENCY_SHARE 0.2
/* Up to this size a case takes enough samples for a median, however short its turn. */
#define CARD_MEDIAN_UP_TO_BYTES ((size_t)1 << 20)
#define SOFT_MEDIAN_UP_TO_BYTES ((size_t)256 << 10)

/* Counters that lag by more than this cannot be attributed to one burst. */
#define FRESH_COUNTER_MS 50
#define SURVEY_EVERY_MS 1000

struct turn {
	struct suite_loop *loop;
	struct suite_case *test;
	bool is_abandoned;
};

double case_payload_rate(const struct suite_case *test)
{
	return test->seconds > 0 ? 8 * (double)test->messages * (double)test->size / test->seconds
				 : 0;
}

double case_wire_rate(const struct suite_case *test)
{
	return test->wire_bytes.known && test->seconds > 0
		       ? 8 * (double)test->wire_bytes.value / test->seconds
		       : -1;
}

double case_latency(const struct suite_case *test, double percent)
{
	if (test->latency.count < stats_samples_for(percent))
		return -1;
	return (double)histogram_percentile(&test->latency, percent) / 1e9;
}

struct text case_name(const struct suite_case *test)
{
	return text_format("%s %s %s", operations[test->operation].name,
			   direction_names[test->direction], units_size_text(test->size).text);
}

static void add_sizes(struct suite_loop *loop, enum operation operation, enum direction direction)
{
	const struct units_sizes *sizes = &loop->suite->options.sizes;
	bool is_atomic = operations[operation].is_atomic;

	for (size_t i = 0; i < (is_atomic ? 1 : sizes->count); i++)
		*cli_append(loop->cases) = (struct suite_case){
			operation,
			direction,
			is_atomic ? ATOMIC_BYTES : sizes->size[i],
			.shows_rate = !is_atomic && i + 1 == sizes->count,
			.shows_latency = !i,
			.wire_bytes.known = true,
		};
}

void loop_add_cases(struct suite_loop *loop)
{
	const struct suite_options *options = &loop->suite->options;

	for (int operation = 0; operation < OPERATIONS; operation++)
		for (int direction = 0; direction < DIRECTIONS; direction++)
			if (options->operation[operation] && options->direction[direction])
				add_sizes(loop, operation, direction);
}

static int refresh_ms(const struct suite_loop *loop)
{
	return MAX(loop->drivers[0].refresh_ms, loop->drivers[1].refresh_ms);
}

static bool has_fresh_counters(const struct suite_loop *loop)
{
	return refresh_ms(loop) <= FRESH_COUNTER_MS;
}

/* The bytes sent by the ports that send the case's data. */
static struct count read_wire(const struct suite_loop *loop, enum direction direction)
{
	struct count sum = { .known = has_fresh_counters(loop) };

	for (int side = 0; side < 2 && sum.known; side++) {
		struct count bytes;

		if (direction != BOTH_WAYS && (int)direction != side)
			continue;
		bytes = read_role(loop->suite->snap, loop->path.port[side], &loop->drivers[side],
				  ROLE_WIRE_SENT);
		sum = (struct count){ bytes.known, sum.value + bytes.value };
	}
	return sum;
}

/* The largest size, or else the atomics. The timeline follows them, and --max-ber repeats them. */
static bool is_fastest(const struct suite_loop *loop, const struct suite_case *test)
{
	return test->shows_rate || operations[loop->cases.items[0].operation].is_atomic;
}

static void add_rate(struct suite_loop *loop, struct suite_case *test,
		     const struct burst_result *result)
{
	double bits = 8 * (double)result->messages * (double)test->size;

	test->messages += result->messages;
	test->seconds += result->seconds;
	if (suite_burns_in(&loop->suite->options) && result->seconds > 0 && is_fastest(loop, test))
		timeline_add_burst(&loop->timeline,
				   (double)(clock_now_ms() - loop->round->start_ms) / 1000,
				   test->direction == BOTH_WAYS ? bits / 2 : bits, result->seconds);
}

static void read_delivery(struct suite_loop *loop, bool is_patient)
{
	struct delivery delivery = delivery_read(&loop->meter, is_patient);

	pthread_mutex_lock(&loop->suite->lock);
	loop->delivery = delivery;
	pthread_mutex_unlock(&loop->suite->lock);
}

/* Returns whether the engine can go on. */
static bool run_burst(struct turn *turn, struct burst burst, bool gives_rate)
{
	struct suite_loop *loop = turn->loop;
	struct suite_case *test = turn->test;
	struct count before = { 0 }, after = { 0 };
	struct burst_result result;

	if (engine_is_stopped(&loop->engine))
		return false;
	if (gives_rate)
		before = read_wire(loop, test->direction);
	result = burst_run(&loop->engine, &burst);
	if (gives_rate)
		after = read_wire(loop, test->direction);

	pthread_mutex_lock(&loop->suite->lock);
	test->has_run = true;
	test->moved_bytes += result.messages * test->size;
	test->breakdown = result.failure;
	burst_add_checks(&test->checks, &result.checks);
	if (burst.latency)
		histogram_merge(&test->latency, burst.latency);
	if (gives_rate) {
		add_rate(loop, test, &result);
		test->is_timed_with_checking = burst.checks_all;
		test->wire_bytes.known &=
			before.known && after.known && after.value >= before.value;
		test->wire_bytes.value += after.value - before.value;
	}
	pthread_mutex_unlock(&loop->suite->lock);
	turn->is_abandoned = result.is_abandoned;
	if (*result.failure.text || result.is_abandoned)
		return false;
	/* A loop that has already failed is not worth a wait after every burst. */
	if (has_fresh_counters(loop) && loop->meter.unit)
		read_delivery(loop, delivery_faults(&loop->meter.closed) <=
					    loop->suite->options.max_errors);
	return true;
}

static uint64_t samples_to_take(const struct suite_loop *loop, const struct suite_case *test)
{
	size_t limit = loop->engine.is_soft ? SOFT_MEDIAN_UP_TO_BYTES : CARD_MEDIAN_UP_TO_BYTES;
	uint64_t needed = test->size <= limit ? stats_samples_for(50) : 1;

	if (test->shows_latency && loop->suite->options.max_latency > 0)
		needed = stats_samples_for(BOUNDED_PERCENTILE);
	needed = needed > test->latency.count ? needed - test->latency.count : 0;
	return test->direction == BOTH_WAYS ? (needed + 1) / 2 : needed;
}

static uint64_t count_unchecked(const struct suite_case *test)
{
	return test->moved_bytes - test->checks.checked_bytes;
}

static bool take_turn(struct turn *turn, double seconds)
{
	const struct suite_options *options = &turn->loop->suite->options;
	struct suite_case *test = turn->test;
	struct burst burst = { test->operation, test->direction, test->size,
			       seconds * (1 - LATENCY_SHARE),
			       options->verify == VERIFY_ALL ||
				       operations[test->operation].is_atomic };
	bool is_timed_apart = burst.checks_all && test->shows_rate && suite_bounds_rate(options);
	uint64_t unchecked = count_unchecked(test);

	if (is_timed_apart) {
		burst.seconds /= 2;
		burst.checks_all = false;
		if (!run_burst(turn, burst, true))
			return false;
		burst.checks_all = true;
	}
	/* On a slow device the timed burst can be so short that its sample was all of it. */
	if ((!is_timed_apart || count_unchecked(test) > unchecked) &&
	    !run_burst(turn, burst, !is_timed_apart))
		return false;
	burst.seconds = seconds * LATENCY_SHARE;
	burst.latency = &(struct histogram){ 0 };
	burst.least_messages = samples_to_take(turn->loop, test);
	return run_burst(turn, burst, false);
}

/* The errors so far, for the timeline and for the reports that are written meanwhile. */
static struct faults survey(struct suite_loop *loop)
{
	struct suite *suite = loop->suite;
	struct faults faults;

	pthread_mutex_lock(&suite->lock);
	loop->round->error_interval.to_ms = clock_now_ms() - loop->round->collector.epoch_ms;
	for (int side = 0; side < 2; side++)
		collector_read_port(&loop->round->collector, loop->path.port[side],
				    loop->round->error_interval.to_ms);
	faults = faults_count(&loop->round->collector.ledger, loop->path.port,
			      loop->round->error_interval, &loop->delivery);
	timeline_set_counts(&loop->timeline, faults_total(&faults) + loop_wrong_bytes(loop),
			    faults.retries);
	pthread_mutex_unlock(&suite->lock);
	return faults;
}

/* A loop that has already failed, or that others disturb, is not worth the wait. */
static bool wants_bits(struct suite_loop *loop)
{
	const struct suite_options *options = &loop->suite->options;
	struct faults faults = survey(loop);
	struct error_rate rate = loop_error_rate(loop, &faults);

	return loop_faults_that_count(loop, &faults) <= options->max_errors && !faults.doubtful &&
	       !rate.errors[FOUND_IN_PAYLOAD] && error_rate_wants_bits(options, &rate);
}

/* Divides the time left among whole laps of the cases. @overrun is a turn's mean excess so far.
 */
static double turn_seconds(double left, size_t cases, size_t done, double overrun)
{
	double in_lap = (double)(cases - done % cases);
	double more_laps = fmax(ceil((left / LONGEST_TURN_S - in_lap) / (double)cases), 0);

	return fmax(left / (in_lap + more_laps * (double)cases) - overrun, SHORTEST_TURN_S);
}

static void finish_delivery(struct suite_loop *loop, bool is_patient)
{
	/* Without packet counts, the retry counters decide, and others can raise those too. */
	loop->meter.closed.is_shared |= delivery_sees_bystanders(&loop->meter);
	clock_sleep_ms(refresh_ms(loop));
	read_delivery(loop, is_patient);
}

/* Through all the cases at least once, and round them until the time is up. False if it ends early.
 */
static bool go_through_cases(struct turn *turn)
{
	struct suite_loop *loop = turn->loop;
	struct suite *suite = loop->suite;
	double duration = suite->options.duration / (double)suite->planned_rounds, planned = 0;
	int64_t surveyed_ms = loop->round->start_ms;

	for (size_t done = 0;; done++) {
		double elapsed = (double)(clock_now_ms() - loop->round->start_ms) / 1000;
		double seconds =
			duration > 0 ? turn_seconds(duration - elapsed, loop->cases.count, done,
						    done ? (elapsed - planned) / (double)done : 0)
				     : QUICK_TURN_S;

		turn->test = &loop->cases.items[done % loop->cases.count];
		if (done >= loop->cases.count && elapsed >= duration)
			return true;
		if (!take_turn(turn, seconds))
			return false;
		planned += seconds;
		atomic_fetch_add(&suite->cases_done, 1);
		if (clock_now_ms() - surveyed_ms >= SURVEY_EVERY_MS) {
			survey(loop);
			surveyed_ms = clock_now_ms();
		}
	}
}

static void gather_bits(struct turn *turn)
{
	struct suite_loop *loop = turn->loop;

	for (size_t i = 0;; i++) {
		turn->test = &loop->cases.items[i % loop->cases.count];
		if (is_fastest(loop, turn->test) &&
		    (!wants_bits(loop) || !take_turn(turn, LONGEST_TURN_S)))
			return;
	}
}

void *loop_run_cases(void *argument)
{
	struct suite_loop *loop = argument;
	struct turn turn = { loop };

	/* Only now, since connecting the other loops can make PDs on these devices. */
	loop->meter.closed.is_shared |= delivery_sees_bystanders(&loop->meter);
	if (go_through_cases(&turn) && loop->suite->options.max_ber > 0)
		gather_bits(&turn);
	loop->ended_ms = clock_now_ms();
	/* What an abandoned burst has in flight is not lost. */
	if (!turn.is_abandoned)
		finish_delivery(loop, !*turn.test->breakdown.text);
	return NULL;
}
