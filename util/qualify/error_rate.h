/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A bound on the bit error rate, from the bits that were compared. */
#ifndef QUALIFY_ERROR_RATE_H
#define QUALIFY_ERROR_RATE_H

#include "qualify/options.h"

enum error_source {
	FOUND_IN_PAYLOAD,
	FOUND_BY_PACKET_COUNTS,
	FOUND_BY_ERROR_COUNTERS,
	ERROR_SOURCES
};

struct error_rate {
	double bits; /* of payload that was compared */
	uint64_t errors[ERROR_SOURCES];
	double bound; /* 0 if there is none */
};

struct faults;
struct suite_loop;

uint64_t loop_wrong_bytes(const struct suite_loop *loop);
/* Its .bound is left 0. */
struct error_rate loop_error_rate(const struct suite_loop *loop, const struct faults *faults);
uint64_t error_rate_errors(const struct error_rate *rate);
/* The checked bits that bring the bound below --max-ber, after so many errors. */
double error_rate_bits_needed(const struct suite_options *options, uint64_t errors);
/* Whether --max-ber is neither reached yet nor out of reach. */
bool error_rate_wants_bits(const struct suite_options *options, const struct error_rate *rate);
/* How long --max-ber takes if nothing goes wrong, once the loop is calibrated; or 0. */
double loop_expected_seconds(const struct suite_loop *loop);

#endif
