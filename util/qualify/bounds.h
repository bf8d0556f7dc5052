/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The user's bounds on rate and latency, and what a loop can carry. */
#ifndef QUALIFY_BOUNDS_H
#define QUALIFY_BOUNDS_H

#include "qualify/suite.h"

/* Rates are 0 where they are not known. */
double loop_link_rate(const struct suite_loop *loop);
double loop_ceiling(const struct suite_loop *loop, size_t size, enum direction direction);
/* Why the bounds cannot be applied to the loop, or the empty text. */
struct text bounds_lack(const struct suite_options *options, const struct suite_loop *loop);
/* A sentence if --min-bandwidth asks for more than the loop can carry. */
struct text bounds_beyond_reach(const struct suite_options *options, const struct suite_loop *loop);
/* A sentence if one direction is much slower than the other. */
struct text loop_imbalance(const struct suite_loop *loop);
/* The bound that the case breaks, or the empty text. */
struct text bounds_judge(const struct suite_options *options, const struct suite_loop *loop,
			 const struct suite_case *test);

#endif
