/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* From measurements to PASS or FAIL. This does no I/O. */
#include <inttypes.h>

#include "base/cli.h"
#include "qualify/suite.h"

double case_payload_rate(const struct suite_case *test)
{
	return test->seconds > 0 ? 8 * (double)test->operations * (double)test->size / test->seconds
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
	return (double)histogram_percentile(&test->latency, percent) / 1e9;
}

struct rig_text case_name(const struct suite_case *test)
{
	return rig_format("%s %s %.20s", operation_names[test->operation],
			  direction_names[test->direction], units_size_text(test->size).text);
}

double loop_link_rate(const struct suite_loop *loop)
{
	int a = loop->path.port[0]->speed_mbps, b = loop->path.port[1]->speed_mbps;

	return 1e6 * (a < b ? a : b);
}

struct rig_text loop_name(const struct suite_loop *loop)
{
	return rig_format("%s,%s", loop->path.port[0]->name, loop->path.port[1]->name);
}

static void add_reason(struct suite *suite, enum suite_outcome outcome, struct rig_text reason)
{
	*cli_append(suite->reasons) = reason;
	if (suite->outcome != SUITE_FAILED)
		suite->outcome = outcome;
}

/* Small messages cannot fill a link, nor large ones be quick, so each bound has its own size. */
static struct rig_text judge_case(const struct suite_options *options,
				  const struct suite_loop *loop, const struct suite_case *test)
{
	double rate = case_payload_rate(test) / (test->direction == BOTH_WAYS ? 2 : 1);
	double least = options->min_bandwidth *
		       (options->bandwidth_is_percentage ? loop_link_rate(loop) / 100 : 1);
	double latency = case_latency(test, 99);

	if (test->wrong_bytes)
		return rig_format("%" PRIu64 " of %" PRIu64 " checked bytes were wrong",
				  test->wrong_bytes, test->checked_bytes);
	if (test->operations && test->size == options->sizes.size[options->sizes.count - 1] &&
	    rate < least)
		return rig_format("%.20s each way is below --min-bandwidth %.20s",
				  units_rate_text(rate).text, units_rate_text(least).text);
	if (options->max_latency > 0 && test->size == options->sizes.size[0] &&
	    latency > options->max_latency)
		return rig_format("the 99th percentile of %.20s is above --max-latency %.20s",
				  units_time_text(latency).text,
				  units_time_text(options->max_latency).text);
	return (struct rig_text){ "" };
}

static void judge_errors(struct suite *suite)
{
	struct rig_text names = { "" };

	rig_foreach(error, suite->proof.errors) {
		if (error->counter->role == RIG_BENIGN)
			continue;
		suite->error_count += error->count;
		rig_join(&names, ", ",
			 rig_format("%s %s", error->port->name, error->counter->name).text);
	}
	if (suite->error_count > suite->options.max_errors)
		add_reason(suite, SUITE_FAILED,
			   rig_format("Error counters rose by %" PRIu64 ", and %" PRIu64
				      " is allowed: %.220s.",
				      suite->error_count, suite->options.max_errors, names.text));
	if (*suite->proof.unreadable_errors.text)
		add_reason(suite, SUITE_UNDECIDED,
			   rig_format("These error counters were reset, or are full and must be "
				      "cleared: %.220s.",
				      suite->proof.unreadable_errors.text));
}

void suite_judge(struct suite *suite)
{
	const struct rig_verdict *verdict = &suite->proof.verdict;
	uint64_t wrong_bytes = 0;

	rig_foreach(finding, suite->findings.list)
		if (finding->effect >= RIG_FAILS && !suite->proof.ledger)
			add_reason(
				suite, SUITE_FAILED,
				rig_format("Nothing was run: %s.", rig_finding_name(finding->id)));
	if (!suite->proof.ledger)
		return;

	suite->outcome = SUITE_PASSED;
	rig_foreach(loop, suite->loops) {
		if (*loop->failure.text)
			add_reason(suite, SUITE_FAILED,
				   rig_format("%.60s: %.250s.", loop_name(loop).text,
					      loop->failure.text));
		rig_foreach(test, loop->cases) {
			test->failure = judge_case(&suite->options, loop, test);
			if (*test->failure.text)
				suite->outcome = SUITE_FAILED;
			wrong_bytes += test->wrong_bytes;
			suite->bits += 8 * (double)test->operations * (double)test->size;
		}
	}
	judge_errors(suite);
	if (verdict->kind != RIG_CROSSED)
		add_reason(suite, verdict->kind == RIG_UNPROVEN ? SUITE_UNDECIDED : SUITE_FAILED,
			   rig_format("The verdict is %s. %.280s", rig_verdict_name(verdict->kind),
				      verdict->reason.text));
	if (atomic_load(&suite->interrupted))
		add_reason(suite, SUITE_UNDECIDED,
			   rig_format("It was interrupted; these are the results so far."));

	/* Bits count only where they are proven to have been on the cable. */
	if (suite->bits > 0 && verdict->kind == RIG_CROSSED &&
	    !*suite->proof.unreadable_errors.text)
		suite->error_rate_bound =
			stats_error_rate_bound(suite->error_count + wrong_bytes, suite->bits);
}
