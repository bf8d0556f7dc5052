/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The checks of a loop that has run, from its verdict, its faults and its cases. No I/O. */
#include <inttypes.h>
#include <sys/param.h>

#include "qualify/bounds.h"
#include "qualify/suite.h"

/* A burst is timed from its first post, so only a clock's grain can lift a rate past the link's. */
#define MOST_OF_LINK 1.25

static struct check check_crossing(const struct suite_loop *loop)
{
	const struct verdict *verdict = &loop->judged.proof.verdict;
	double link = MIN(loop->cards[0].link_bps, loop->cards[1].link_bps);
	bool is_open = verdict->kind == VERDICT_UNPROVEN ||
		       (verdict->kind == VERDICT_IDLE && loop->suite->is_interrupted);

	list_foreach(test, loop->cases) {
		double rate = case_payload_rate(test) / (test->direction == BOTH_WAYS ? 2 : 1);

		/* A soft device's netdev may report any speed. */
		if (driver_of(loop->path.port[0])->offloaded && link > 0 &&
		    rate > MOST_OF_LINK * link)
			return check_failed("%s moved %s each way, and the link carries only "
					    "%s. So the data took another way.",
					    case_name(test).text, units_rate_text(rate).text,
					    units_rate_text(link).text);
	}
	if (verdict->kind == VERDICT_CROSSED)
		return check_passed();
	return (struct check){ is_open ? CHECK_UNKNOWN : CHECK_FAIL,
			       text_format("The verdict is %s. %s", verdict_name(verdict->kind),
					   verdict->reason.text) };
}

static enum check_id check_of(enum fault fault)
{
	return fault == FAULT_LOST || fault == FAULT_DUPLICATED ||
			       fault == FAULT_UNEXPLAINED_RETRIES
		       ? CHECK_DELIVERY
		       : CHECK_ERRORS;
}

uint64_t loop_faults_that_count(const struct suite_loop *loop, const struct faults *faults)
{
	uint64_t total = 0;

	for (int fault = 0; fault < FAULTS; fault++)
		if (!loop->suite->options.is_waived[check_of(fault)])
			total += faults->count[fault];
	return total;
}

/* A waived check still says what it found. */
static bool has_too_many(const struct suite_loop *loop, enum check_id id)
{
	const struct suite_options *options = &loop->suite->options;
	const struct faults *faults = &loop->judged.faults;

	return (options->is_waived[id]
			? faults_total(faults)
			: loop_faults_that_count(loop, faults)) > options->max_errors;
}

static struct text faults_of(const struct faults *faults, enum check_id id)
{
	struct text text = { "" };

	for (int fault = 0; fault < FAULTS; fault++)
		if (check_of(fault) == id && faults->count[fault])
			text_join(&text, " ", faults_text(faults, fault).text);
	return text;
}

static bool has_doubtful_faults(const struct suite_loop *loop)
{
	const struct faults *faults = &loop->judged.faults;

	return faults->doubtful && loop_faults_that_count(loop, faults) + faults->doubtful >
					   loop->suite->options.max_errors;
}

static struct check check_delivery(const struct suite_loop *loop)
{
	const struct faults *faults = &loop->judged.faults;
	struct text found = faults_of(faults, CHECK_DELIVERY);

	if (has_doubtful_faults(loop))
		return check_unknown("Another process used these ports, so their packet counts "
				     "decide nothing. They are off by %" PRIu64 ".",
				     faults->doubtful);
	/* One that an error counter has counted is no fault of its own, but did not arrive. */
	if (!*found.text && !faults->is_shared && delivery_faults(&loop->delivery))
		found = text_format("Packets that did not arrive: %" PRIu64 ".",
				    delivery_faults(&loop->delivery));
	if (!*found.text && !faults->is_shared && faults->retries && !loop->delivery.unit)
		found = text_format("The transport sent packets again.");
	if (*found.text && faults->retries && loop->delivery.unit)
		text_join(&found, " ",
			  text_format("Retry counters rose by %" PRIu64 " with that: %s.",
				      faults->retries, faults->retry_counters.text)
				  .text);
	if (*found.text && has_too_many(loop, CHECK_DELIVERY))
		return (struct check){ CHECK_FAIL, found };
	if (!loop->delivery.unit && !faults->sees_retries)
		return check_unknown(
			"Neither RDMA's packets nor its retries could be counted, so a "
			"loss would not show.");
	return check_passed();
}

static struct check check_errors(const struct suite_loop *loop)
{
	const struct faults *faults = &loop->judged.faults;
	struct text found = faults_of(faults, CHECK_ERRORS);

	/* Likewise, a timeout that a lost packet explains is no fault of its own. */
	if (!*found.text && !faults->is_shared && *faults->detail[FAULT_TIMEOUT].text)
		found = text_format("An ACK timed out (%s).", faults->detail[FAULT_TIMEOUT].text);
	if (*found.text && has_too_many(loop, CHECK_ERRORS))
		return (struct check){ CHECK_FAIL, found };
	if (*loop->judged.proof.unreadable_errors.text)
		return check_unknown("These error counters were reset, or are full and must be "
				     "cleared: %s.",
				     loop->judged.proof.unreadable_errors.text);
	if (!faults->sees_damage)
		return check_unknown("A port has no counter of damaged packets.");
	if (has_doubtful_faults(loop) && faults->has_doubtful_drops)
		return check_unknown("Another process used these ports, and may have caused the "
				     "drops or timeouts that were counted.");
	return check_passed();
}

static struct text find_wrong_payload(const struct suite_case *test)
{
	const struct wrong_message *wrong = &test->checks.first_wrong;

	if (!test->checks.wrong_bytes)
		return test->breakdown;
	return text_format("%" PRIu64 " of %" PRIu64
			   " checked bytes were wrong; the first in message %" PRIu64
			   " on queue %zu, %s",
			   test->checks.wrong_bytes, test->checks.checked_bytes, wrong->number,
			   wrong->queue, block_fault_text(&wrong->fault, wrong->id).text);
}

struct text case_failure(const struct suite_loop *loop, const struct suite_case *test)
{
	struct text failure = find_wrong_payload(test);

	return *failure.text || loop->suite->options.is_waived[CHECK_BOUNDS]
		       ? failure
		       : bounds_judge(&loop->suite->options, loop, test);
}

struct text case_sentence(const struct suite_case *test, struct text failure)
{
	return text_format("%s: %s.", case_name(test).text, failure.text);
}

static bool has_run_every_case(const struct suite_loop *loop)
{
	list_foreach(test, loop->cases)
		if (!test->messages || !test->checks.checked_bytes)
			return false;
	return loop->cases.count;
}

static struct check check_payload(const struct suite_loop *loop)
{
	if (*loop->host_change.text)
		return check_failed("The traffic stopped. %s", loop->host_change.text);
	if (*loop->breakdown.text)
		return (struct check){ CHECK_FAIL, loop->breakdown };
	if (loop->control.wrong_bytes)
		return check_failed("%" PRIu64 " checked bytes were wrong during the calibration.",
				    loop->control.wrong_bytes);
	list_foreach(test, loop->cases) {
		struct text failure = find_wrong_payload(test);

		if (*failure.text)
			return (struct check){ CHECK_FAIL, case_sentence(test, failure) };
	}
	if (!has_run_every_case(loop))
		return check_unknown("Not every case was run.");
	if (loop->round->is_interrupted)
		return check_unknown("The cases did not run to their end.");
	return check_passed();
}

static struct check check_error_rate(const struct suite_loop *loop)
{
	const struct suite_options *options = &loop->suite->options;
	const struct error_rate *rate = &loop->judged.error_rate;
	uint64_t errors = error_rate_errors(rate);

	if (options->max_ber <= 0 || (rate->bound > 0 && rate->bound < options->max_ber))
		return check_passed();
	if (errors && (has_too_many(loop, CHECK_ERRORS) || rate->errors[FOUND_IN_PAYLOAD] ||
		       !error_rate_wants_bits(options, rate)))
		return check_failed("Errors put --max-ber %g out of reach: %" PRIu64
				    " in %.2e checked bits.",
				    options->max_ber, errors, rate->bits);
	return check_unknown("The bit error rate is not shown to be below --max-ber %g.",
			     options->max_ber);
}

static struct check check_bounds(const struct suite_loop *loop)
{
	const struct suite_options *options = &loop->suite->options;
	struct check error_rate = check_error_rate(loop);
	bool is_measured = loop->cases.count;

	list_foreach(test, loop->cases) {
		struct text failure = bounds_judge(options, loop, test);

		if (*failure.text)
			return (struct check){ CHECK_FAIL, case_sentence(test, failure) };
		is_measured &=
			!(test->shows_rate && suite_bounds_rate(options) && !test->messages) &&
			!(test->shows_latency && options->max_latency > 0 &&
			  case_latency(test, BOUNDED_PERCENTILE) < 0);
	}
	return is_measured || error_rate.result == CHECK_FAIL
		       ? error_rate
		       : check_unknown("A rate or a latency that has a bound was not measured.");
}

struct check loop_check(const struct suite_loop *loop, enum check_id id)
{
	static struct check (*const checks[CHECKS])(const struct suite_loop *) = {
		[CHECK_CROSSING] = check_crossing, [CHECK_DELIVERY] = check_delivery,
		[CHECK_PAYLOAD] = check_payload,   [CHECK_ERRORS] = check_errors,
		[CHECK_BOUNDS] = check_bounds,
	};
	const char *refusal =
		loop_is_refused(loop) ? loop->refusal.text : loop->suite->refusal.text;

	if (*refusal && id == CHECK_PAYLOAD)
		return check_failed("Nothing was run: %s.", refusal);
	return *refusal || !loop->round ? check_unknown(NOTHING_WAS_RUN) : checks[id](loop);
}
