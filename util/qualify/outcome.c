/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* From measurements to PASS or FAIL, for each loop and for all. No I/O. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/cli.h"
#include "qualify/suite.h"

const char *const suite_outcome_names[SUITE_OUTCOMES] = { "undecided", "passed", "failed" };

enum suite_outcome suite_worse(enum suite_outcome a, enum suite_outcome b)
{
	if (a == SUITE_FAILED || b == SUITE_FAILED)
		return SUITE_FAILED;
	return a == SUITE_PASSED ? b : a;
}

static void add_reason(struct suite_loop *loop, enum suite_outcome outcome, struct rig_text reason)
{
	*cli_append(loop->judged.reasons) = reason;
	loop->judged.outcome = suite_worse(loop->judged.outcome, outcome);
	loop->judged.link_has_failed |= outcome == SUITE_FAILED;
}

static bool is_on(const struct suite_loop *loop, const struct rig_port *port)
{
	return port == loop->path.port[0] || port == loop->path.port[1];
}

static bool touches(const struct suite_loop *loop, const struct rig_connection *connection)
{
	return is_on(loop, rig_end_port(loop->suite->rig, &connection->from)) ||
	       is_on(loop, rig_end_port(loop->suite->rig, &connection->to));
}

/* The copy points to the round's counter readings, and does not own them. */
static void make_own_ledger(struct suite_loop *loop)
{
	const struct rig_ledger *all = &loop->round->collector.ledger;
	struct rig_ledger *own = &loop->judged.ledger;

	*own = (struct rig_ledger){ all->rig, all->sources };
	rig_foreach(port, all->rig->ports) {
		struct rig_port_ledger *entry = cli_append(own->ports);

		*entry = *rig_ledger_port(all, port);
		if (!is_on(loop, port))
			entry->engine_bytes = 0;
	}
	rig_foreach(connection, all->connections)
		if (touches(loop, connection))
			*cli_append(own->connections) = *connection;
	rig_foreach(connection, all->folded)
		if (touches(loop, connection))
			*cli_append(own->folded) = *connection;
}

static struct proof prove(const struct rig_ledger *ledger, const struct suite_loop *loop,
			  bool is_alone)
{
	struct rig_question question = {
		{ loop->path.port[0], loop->path.port[1] },
		is_alone,
		{ loop->round->collector.interval.from_ms, loop->round->error_interval.to_ms },
		loop->round->error_interval.from_ms,
	};
	struct proof proof = proof_judge(ledger, &question);

	/* The ledger gets its connections only when the round ends. */
	if (!loop->round->is_finished) {
		proof.verdict.kind = RIG_UNPROVEN;
		proof.verdict.reason = rig_format("The test had not ended.");
	}
	return proof;
}

static struct rig_text judge_case(const struct suite_loop *loop, const struct suite_case *test)
{
	const struct wrong_message *wrong = &test->checks.first_wrong;

	if (test->checks.wrong_bytes)
		return rig_format("%" PRIu64 " of %" PRIu64
				  " checked bytes were wrong; the first in message %" PRIu64
				  " on queue %zu, %.140s",
				  test->checks.wrong_bytes, test->checks.checked_bytes,
				  wrong->number, wrong->queue,
				  block_fault_text(&wrong->fault, wrong->id).text);
	if (*test->breakdown.text)
		return test->breakdown;
	return bounds_judge(&loop->suite->options, loop, test);
}

static void judge_cases(struct suite_loop *loop)
{
	bool has_run_all = loop->cases.count > 0;

	rig_foreach(test, loop->cases) {
		test->failure = judge_case(loop, test);
		if (*test->failure.text)
			loop->judged.outcome = SUITE_FAILED;
		loop->judged.link_has_failed |= *test->breakdown.text || test->checks.wrong_bytes;
		has_run_all &= test->messages > 0;
	}
	if (*loop->breakdown.text)
		add_reason(loop, SUITE_FAILED, loop->breakdown);
	if (loop->control.wrong_bytes)
		add_reason(loop, SUITE_FAILED,
			   rig_format("%" PRIu64
				      " checked bytes were wrong during the calibration.",
				      loop->control.wrong_bytes));
	if (!has_run_all && loop->judged.outcome == SUITE_PASSED)
		add_reason(loop, SUITE_UNDECIDED, rig_format("Not every case was run."));
}

static void judge_faults(struct suite_loop *loop)
{
	const struct suite *suite = loop->suite;
	struct faults *faults = &loop->judged.faults;
	bool are_too_many;

	*faults = faults_count(&loop->judged.ledger, loop->path.port, loop->round->error_interval,
			       &loop->delivery);
	are_too_many = faults_total(faults) > suite->options.max_errors;
	for (int fault = 0; are_too_many && fault < FAULTS; fault++)
		if (faults->count[fault])
			add_reason(loop, SUITE_FAILED, faults_text(faults, fault));
	if (!are_too_many && faults_total(faults) + faults->doubtful > suite->options.max_errors)
		add_reason(loop, SUITE_UNDECIDED,
			   rig_format("Another process used these ports, so their packet counts "
				      "decide nothing. They are off by %" PRIu64 ".",
				      faults->doubtful));
	if (are_too_many && faults->retries && loop->delivery.unit && !faults->are_retries_late)
		add_reason(loop, SUITE_UNDECIDED,
			   rig_format("Retry counters rose by %" PRIu64 " with that: %.240s.",
				      faults->retries, faults->retry_counters.text));
	if (*loop->judged.proof.unreadable_errors.text)
		add_reason(loop, SUITE_UNDECIDED,
			   rig_format("These error counters were reset, or are full and must be "
				      "cleared: %.220s.",
				      loop->judged.proof.unreadable_errors.text));
}

static void judge_verdict(struct suite_loop *loop)
{
	const struct rig_verdict *verdict = &loop->judged.proof.verdict;
	bool is_open = verdict->kind == RIG_UNPROVEN ||
		       (verdict->kind == RIG_IDLE && loop->suite->is_interrupted);

	if (verdict->kind != RIG_CROSSED)
		add_reason(loop, is_open ? SUITE_UNDECIDED : SUITE_FAILED,
			   rig_format("The verdict is %s. %.280s", rig_verdict_name(verdict->kind),
				      verdict->reason.text));
}

/* There is a bound only if the bits crossed the cable, and every error can be counted. */
static void bound_error_rate(struct suite_loop *loop)
{
	struct error_rate *rate = &loop->judged.error_rate;

	*rate = loop_error_rate(loop, &loop->judged.faults);
	if (rate->bits > 0 && !loop->judged.faults.doubtful &&
	    !*loop->judged.proof.unreadable_errors.text &&
	    loop->judged.proof.verdict.kind == RIG_CROSSED)
		rate->bound = stats_error_rate_bound(error_rate_errors(rate), rate->bits);
}

static void judge_error_rate(struct suite_loop *loop)
{
	const struct suite_options *options = &loop->suite->options;
	const struct error_rate *rate = &loop->judged.error_rate;
	uint64_t errors = error_rate_errors(rate);

	if (options->max_ber <= 0 || (rate->bound > 0 && rate->bound < options->max_ber))
		return;
	if (errors &&
	    (loop->judged.outcome == SUITE_FAILED || !error_rate_wants_bits(options, rate)))
		add_reason(loop, SUITE_FAILED,
			   rig_format("Errors put --max-ber %g out of reach: %" PRIu64
				      " in %.2e checked bits.",
				      options->max_ber, errors, rate->bits));
	else
		add_reason(loop, SUITE_UNDECIDED,
			   rig_format("The bit error rate is not shown to be below --max-ber %g.",
				      options->max_ber));
}

static void add_notes(struct suite_loop *loop)
{
	struct rig_text imbalance = loop_imbalance(loop);

	if (*imbalance.text)
		*cli_append(loop->judged.notes) = imbalance;
	if (loop->suite->is_finished && loop->meter.engine && !loop->delivery.unit &&
	    !loop->judged.faults.sees_retries)
		*cli_append(loop->judged.notes) = rig_format(
			"its packets could not be accounted for, so the test cannot see a "
			"duplicate, or a loss that no error counter shows.");
}

static void judge_loop(struct suite_loop *loop)
{
	const struct suite *suite = loop->suite;

	loop->judged.proof.verdict.reason = rig_format("Nothing was run.");
	if (loop_is_refused(loop) || *suite->refusal.text)
		add_reason(loop, SUITE_FAILED,
			   rig_format("Nothing was run: %.280s.", loop_is_refused(loop)
									  ? loop->refusal.text
									  : suite->refusal.text));
	if (loop->judged.reasons.count || !loop->round)
		return;

	make_own_ledger(loop);
	loop->judged.proof = prove(&loop->judged.ledger, loop, true);
	loop->judged.outcome = SUITE_PASSED;
	judge_cases(loop);
	judge_faults(loop);
	judge_verdict(loop);
	bound_error_rate(loop);
	judge_error_rate(loop);
	add_notes(loop);
	if (loop->round->is_interrupted)
		loop->judged.outcome = suite_worse(loop->judged.outcome, SUITE_UNDECIDED);
	timeline_set_counts(&loop->timeline,
			    faults_total(&loop->judged.faults) + loop_wrong_bytes(loop),
			    loop->judged.faults.retries);
}

static void prove_leading_round(struct suite *suite)
{
	const struct suite_loop *leader = NULL;

	rig_foreach(loop, suite->loops)
		if (loop->judged.proof.ledger &&
		    (!leader || (leader->judged.outcome == SUITE_PASSED &&
				 loop->judged.outcome != SUITE_PASSED)))
			leader = loop;
	if (leader)
		suite->proof =
			prove(&leader->round->collector.ledger, leader, suite->loops.count == 1);
}

/* On a direct cable, the loop's reasons say it all. */
static void judge_ports(struct suite *suite)
{
	suite_judge_ports(suite);
	rig_foreach(port, suite->ports) {
		if (!port->group)
			suite->outcome = SUITE_FAILED;
		if (suite->has_group && (!port->group || port->health >= HEALTH_SUSPECT))
			*cli_append(suite->reasons) =
				rig_format("%.64s is %s. %.230s",
					   port->port ? port->port->name : port->name.text,
					   health_names[port->health], port->reason.text);
	}
}

void suite_judge(struct suite *suite)
{
	bool is_bounded = suite->loops.count > 0;

	suite_forget_judgement(suite);
	suite->outcome = suite->loops.count ? SUITE_PASSED : SUITE_FAILED;
	suite->proof.verdict.reason = rig_format("Nothing was run.");
	if (!suite->loops.count)
		*cli_append(suite->reasons) =
			rig_format("Nothing was run: %.280s.",
				   *suite->refusal.text ? suite->refusal.text : "no loop");
	if (suite->is_interrupted) {
		*cli_append(suite->reasons) =
			rig_format("It was interrupted; these are the results so far.");
		suite->outcome = suite_worse(suite->outcome, SUITE_UNDECIDED);
	}

	rig_foreach(loop, suite->loops) {
		judge_loop(loop);
		suite->outcome = suite_worse(suite->outcome, loop->judged.outcome);
		suite->error_rate.bits += loop->judged.error_rate.bits;
		for (int source = 0; source < ERROR_SOURCES; source++)
			suite->error_rate.errors[source] += loop->judged.error_rate.errors[source];
		is_bounded &= loop->judged.error_rate.bound > 0;
	}
	prove_leading_round(suite);
	judge_ports(suite);
	if (is_bounded)
		suite->error_rate.bound = stats_error_rate_bound(
			error_rate_errors(&suite->error_rate), suite->error_rate.bits);
}

void suite_forget_judgement(struct suite *suite)
{
	rig_foreach(loop, suite->loops) {
		proof_free(&loop->judged.proof);
		free(loop->judged.ledger.ports.items);
		free(loop->judged.ledger.connections.items);
		free(loop->judged.ledger.folded.items);
		free(loop->judged.reasons.items);
		free(loop->judged.notes.items);
		loop->judged = (struct loop_judgement){ 0 };
	}
	proof_free(&suite->proof);
	free(suite->reasons.items);
	suite->proof = (struct proof){ 0 };
	suite->error_rate = (struct error_rate){ 0 };
	suite->reasons = (__typeof__(suite->reasons)){ 0 };
}
