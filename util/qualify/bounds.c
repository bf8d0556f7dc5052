/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The bounds on rate and latency. No I/O. */
#include "qualify/bounds.h"

#include <string.h>
#include <sys/param.h>

/* How many times slower one direction may be. A soft device's rate is far less steady. */
#define CARD_IMBALANCE 1.5
#define SOFT_IMBALANCE 3

static const struct text nothing;

double loop_link_rate(const struct suite_loop *loop)
{
	const struct port *const *port = loop->path.port;

	return port[0] ? 1e6 * MIN(port[0]->speed_mbps, port[1]->speed_mbps) : 0;
}

static int other_loops_in_slot(const struct suite_loop *loop, const char *slot)
{
	int count = 0;

	if (!*slot)
		return 0;
	foreach_runnable(other, loop->suite, loop->round_number)
		count += other != loop && (!strcmp(other->cards[0].slot, slot) ||
					   !strcmp(other->cards[1].slot, slot));
	return count;
}

double loop_ceiling(const struct suite_loop *loop, size_t size, enum direction direction)
{
	/* RoCE v1's header is as long as IPv6's. */
	int family = loop->path.addr[0] ? loop->path.addr[0]->ip.family : AF_INET6;
	struct card_info cards[2] = { loop->cards[0], loop->cards[1] };

	for (int side = 0; side < 2; side++)
		cards[side].other_loops = other_loops_in_slot(loop, cards[side].slot);
	return rate_ceiling(cards, family, size, direction == BOTH_WAYS).payload_bps;
}

static double least_rate(const struct suite_options *options, const struct suite_loop *loop)
{
	return options->min_bandwidth *
	       (options->bandwidth_is_percentage ? loop_link_rate(loop) / 100 : 1);
}

static double each_way(double rate, enum direction direction)
{
	return direction == BOTH_WAYS ? rate / 2 : rate;
}

struct text bounds_lack(const struct suite_options *options, const struct suite_loop *loop)
{
	const char *option = NULL;

	if (options->min_efficiency > 0 &&
	    loop_ceiling(loop, suite_largest_size(options), A_TO_B) <= 0)
		option = "--min-efficiency";
	if (options->bandwidth_is_percentage && loop_link_rate(loop) <= 0)
		option = "--min-bandwidth";
	if (!option)
		return nothing;
	return text_format("%s: %s reports no link speed to take a percentage of; give "
			   "--min-bandwidth a rate such as 10Gb/s",
			   option, loop->name.text);
}

struct text bounds_beyond_reach(const struct suite_options *options, const struct suite_loop *loop)
{
	enum direction hardest = options->direction[BOTH_WAYS] ? BOTH_WAYS : A_TO_B;
	double ceiling =
		each_way(loop_ceiling(loop, suite_largest_size(options), hardest), hardest);

	if (ceiling <= 0 || least_rate(options, loop) <= ceiling)
		return nothing;
	return text_format("%s: --min-bandwidth %s is above the ceiling of %s each way that "
			   "link, MTU and PCIe allow, so a healthy cable fails it. "
			   "--min-efficiency takes a percentage of the ceiling.",
			   loop->name.text, units_rate_text(least_rate(options, loop)).text,
			   units_rate_text(ceiling).text);
}

struct text loop_imbalance(const struct suite_loop *loop)
{
	double most = driver_of(loop->path.port[0])->offloaded ? CARD_IMBALANCE : SOFT_IMBALANCE;
	double best[DIRECTIONS] = { 0 };
	int slow;

	list_foreach(test, loop->cases)
		best[test->direction] = MAX(best[test->direction], case_payload_rate(test));
	slow = best[B_TO_A] < best[A_TO_B];
	if (best[slow] <= 0 || best[slow] * most > best[!slow])
		return nothing;
	return text_format("%s is much slower than %s: at best %s against %s.",
			   direction_names[slow], direction_names[!slow],
			   units_rate_text(best[slow]).text, units_rate_text(best[!slow]).text);
}

static struct text judge_rate(const struct suite_options *options, const struct suite_loop *loop,
			      const struct suite_case *test)
{
	double rate = each_way(case_payload_rate(test), test->direction);
	double ceiling = each_way(loop_ceiling(loop, test->size, test->direction), test->direction);
	double least = least_rate(options, loop);

	if (rate < least)
		return text_format("%s each way is below --min-bandwidth %s%s",
				   units_rate_text(rate).text, units_rate_text(least).text,
				   ceiling > 0 && least > ceiling
					   ? text_format(", which is above the ceiling of %s",
							 units_rate_text(ceiling).text)
						     .text
					   : "");
	if (100 * rate < options->min_efficiency * ceiling)
		return text_format("%s each way is %.1f%% of the ceiling of %s, below "
				   "--min-efficiency %g%%",
				   units_rate_text(rate).text, 100 * rate / ceiling,
				   units_rate_text(ceiling).text, options->min_efficiency);
	return nothing;
}

struct text bounds_judge(const struct suite_options *options, const struct suite_loop *loop,
			 const struct suite_case *test)
{
	double latency = case_latency(test, BOUNDED_PERCENTILE);
	struct text reason =
		test->shows_rate && test->messages ? judge_rate(options, loop, test) : nothing;

	if (test->shows_latency && options->max_latency > 0 && latency > options->max_latency)
		text_join(&reason, ", and ",
			  text_format("the 99th percentile of %s is above --max-latency %s",
				      units_time_text(latency).text,
				      units_time_text(options->max_latency).text)
				  .text);
	return reason;
}
