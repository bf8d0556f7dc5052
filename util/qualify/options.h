/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The options of `test` that shape the suite. A bad value ends the program. */
#ifndef QUALIFY_OPTIONS_H
#define QUALIFY_OPTIONS_H

#include "qualify/suite.h"

enum suite_option {
	SUITE_OP = 1,
	SUITE_DIRECTION,
	SUITE_SIZE,
	SUITE_DURATION,
	SUITE_MIN_BANDWIDTH,
	SUITE_MAX_LATENCY,
	SUITE_MAX_ERRORS,
	SUITE_MIN_EFFICIENCY,
	SUITE_QUEUES,
	SUITE_THREADS,
	SUITE_VERIFY,
	SUITE_OPTIONS,
};

void suite_set_option(struct suite_options *options, enum suite_option option, const char *value);
/* Gives the defaults to what was not set. Options that conflict end the program. */
void suite_complete_options(struct suite_options *options);

#endif
