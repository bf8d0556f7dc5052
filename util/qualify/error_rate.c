/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The bound on a loop's bit error rate, and what --max-ber takes. No I/O. */
#include "qualify/bounds.h"

/* Errors may make a test this many times as long as one without any. That allows about twenty. */
#define MOST_STRETCH 10
/* The rest of the time goes to latency, and to the pauses between bursts. */
#define CHECKING_SHARE 0.75

uint64_t loop_wrong_bytes(const struct suite_loop *loop)
{
	uint64_t wrong = loop->control.wrong_bytes;

	list_foreach(test, loop->cases)
		wrong += test->checks.wrong_bytes;
	return wrong;
}

struct error_rate loop_error_rate(const struct suite_loop *loop, const struct faults *faults)
{
	struct error_rate rate = { 0 };

	list_foreach(test, loop->cases)
		rate.bits += 8 * (double)test->checks.checked_bytes;
	rate.errors[FOUND_IN_PAYLOAD] = loop_wrong_bytes(loop);
	rate.errors[FOUND_BY_PACKET_COUNTS] = faults->count[FAULT_LOST];
	rate.errors[FOUND_BY_ERROR_COUNTERS] = faults->count[FAULT_CABLE] +
					       faults->count[FAULT_UNEXPLAINED_RETRIES] +
					       faults->count[FAULT_TIMEOUT];
	return rate;
}

uint64_t error_rate_errors(const struct error_rate *rate)
{
	uint64_t errors = 0;

	for (int source = 0; source < ERROR_SOURCES; source++)
		errors += rate->errors[source];
	return errors;
}

double error_rate_bits_needed(const struct suite_options *options, uint64_t errors)
{
	return stats_error_rate_bound(errors, 1) / options->max_ber;
}

bool error_rate_wants_bits(const struct suite_options *options, const struct error_rate *rate)
{
	double needed = error_rate_bits_needed(options, error_rate_errors(rate));

	return rate->bits <= needed && needed <= MOST_STRETCH * error_rate_bits_needed(options, 0);
}

double loop_expected_seconds(const struct suite_loop *loop)
{
	const struct suite_options *options = &loop->suite->options;
	double ceiling = loop_ceiling(loop, suite_largest_size(options), A_TO_B);
	/* The control's one queue fills a soft device, and not a card. */
	double bps = driver_of(loop->path.port[0])->offloaded && ceiling > 0 ? ceiling
									     : loop->control.bps;
	double share = suite_bounds_rate(options) ? CHECKING_SHARE / 2 : CHECKING_SHARE;

	return bps > 0 ? error_rate_bits_needed(options, 0) / bps / share : 0;
}
