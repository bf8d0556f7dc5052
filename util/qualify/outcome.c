/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* From the checks to PASS, FAIL or CANNOT TELL, for each loop and port and for all. No I/O. */
#include <stdlib.h>

#include "base/cli.h"
#include "qualify/suite.h"

const char *const suite_outcome_names[SUITE_OUTCOMES] = { "undecided", "passed", "failed" };
const char *const check_ids[CHECKS] = { "link",	    "speed",   "tested", "crossing",
					"delivery", "payload", "errors", "bounds" };
const char *const check_result_names[CHECK_RESULTS] = { "unknown", "pass", "fail", "waived" };

enum suite_outcome suite_worse(enum suite_outcome a, enum suite_outcome b)
{
	if (a == SUITE_FAILED || b == SUITE_FAILED)
		return SUITE_FAILED;
	return a == SUITE_PASSED ? b : a;
}

/* Gives @check its waiver if it has one, and returns what it makes of the result. */
static enum suite_outcome weigh(const struct suite *suite, enum check_id id, struct check *check)
{
	if (suite->options.is_waived[id])
		check->result = CHECK_WAIVED;
	if (!check_objects(check))
		return SUITE_PASSED;
	return check->result == CHECK_FAIL ? SUITE_FAILED : SUITE_UNDECIDED;
}

static bool is_on(const struct suite_loop *loop, const struct port *port)
{
	return port == loop->path.port[0] || port == loop->path.port[1];
}

static bool touches(const struct suite_loop *loop, const struct connection *connection)
{
	return is_on(loop, end_port(loop->suite->snap, &connection->from)) ||
	       is_on(loop, end_port(loop->suite->snap, &connection->to));
}

/* The copy points to the round's counter readings, and does not own them. */
static void make_own_ledger(struct suite_loop *loop)
{
	const struct ledger *all = &loop->round->collector.ledger;
	struct ledger *own = &loop->judged.ledger;

	*own = (struct ledger){ all->snap, all->sources };
	list_foreach(port, all->snap->ports) {
		struct port_ledger *entry = cli_append(own->ports);

		*entry = *ledger_port(all, port);
		if (!is_on(loop, port))
			entry->engine_bytes = 0;
	}
	list_foreach(connection, all->connections)
		if (touches(loop, connection))
			*cli_append(own->connections) = *connection;
	list_foreach(connection, all->folded)
		if (touches(loop, connection))
			*cli_append(own->folded) = *connection;
}

static struct proof prove(const struct ledger *ledger, const struct suite_loop *loop, bool is_alone)
{
	struct question question = {
		{ loop->path.port[0], loop->path.port[1] },
		is_alone,
		{ loop->round->collector.interval.from_ms, loop->round->error_interval.to_ms },
		loop->round->error_interval.from_ms,
	};
	struct proof proof = proof_judge(ledger, &question);

	/* The ledger gets its connections only when the round ends. */
	if (!loop->round->is_finished) {
		proof.verdict.kind = VERDICT_UNPROVEN;
		proof.verdict.reason = text_format("The test had not ended.");
	}
	return proof;
}

/* There is a bound only if the bits crossed the cable, and every error can be counted. */
static void bound_error_rate(struct suite_loop *loop)
{
	struct error_rate *rate = &loop->judged.error_rate;

	*rate = loop_error_rate(loop, &loop->judged.faults);
	if (rate->bits > 0 && !loop->judged.faults.doubtful &&
	    !*loop->judged.proof.unreadable_errors.text &&
	    loop->judged.proof.verdict.kind == VERDICT_CROSSED)
		rate->bound = stats_error_rate_bound(error_rate_errors(rate), rate->bits);
}

static void gather_evidence(struct suite_loop *loop)
{
	make_own_ledger(loop);
	loop->judged.proof = prove(&loop->judged.ledger, loop, true);
	loop->judged.faults = faults_count(&loop->judged.ledger, loop->path.port,
					   loop->round->error_interval, &loop->delivery);
	bound_error_rate(loop);
	list_foreach(test, loop->cases)
		test->failure = case_failure(loop, test);
	timeline_set_counts(&loop->timeline,
			    faults_total(&loop->judged.faults) + loop_wrong_bytes(loop),
			    loop->judged.faults.retries);
}

static void judge_loop(struct suite_loop *loop)
{
	const struct suite *suite = loop->suite;
	enum suite_outcome outcome = SUITE_PASSED;

	loop->judged.proof.verdict.reason = text_format(NOTHING_WAS_RUN);
	if (loop->round && !loop_is_refused(loop))
		gather_evidence(loop);
	for (enum check_id id = FIRST_LOOP_CHECK; id < CHECKS; id++) {
		if (!suite_has_check(&suite->options, id))
			continue;
		loop->judged.checks[id] = loop_check(loop, id);
		outcome = suite_worse(outcome, weigh(suite, id, &loop->judged.checks[id]));
	}
	loop->judged.outcome = outcome;
}

static void prove_leading_round(struct suite *suite)
{
	const struct suite_loop *leader = NULL;

	list_foreach(loop, suite->loops)
		if (loop->judged.proof.ledger &&
		    (!leader || (leader->judged.outcome == SUITE_PASSED &&
				 loop->judged.outcome != SUITE_PASSED)))
			leader = loop;
	if (leader)
		suite->proof =
			prove(&leader->round->collector.ledger, leader, suite->loops.count == 1);
}

/* Of a single loop, the loop's reasons say it all, unless a port's objection adds something. */
static bool needs_own_reason(const struct suite *suite, const struct suite_port *port)
{
	if (suite->ports.count > 2)
		return port->health >= HEALTH_SUSPECT || port->outcome != SUITE_PASSED;
	if (!suite->loops.count || port->outcome == SUITE_PASSED)
		return false;
	return port->outcome == SUITE_FAILED || suite->loops.items->judged.outcome == SUITE_PASSED;
}

static void judge_ports(struct suite *suite)
{
	list_foreach(port, suite->ports) {
		enum suite_outcome outcome = SUITE_PASSED;

		for (enum check_id id = 0; id < FIRST_LOOP_CHECK; id++) {
			port->checks[id] = port_check(suite, port, id);
			outcome = suite_worse(outcome, weigh(suite, id, &port->checks[id]));
		}
		port->outcome = outcome;
		suite->outcome = suite_worse(suite->outcome, outcome);
	}
	suite_judge_ports(suite);
	list_foreach(port, suite->ports)
		if (needs_own_reason(suite, port))
			*cli_append(suite->reasons) = text_format(
				"%s is %s. %s", port->port ? port->port->name : port->name.text,
				health_names[port->health], port->reason.text);
}

static struct text why_stopped(const struct suite *suite)
{
	if (*suite->why_stopped.text)
		return suite->why_stopped;
	return text_format("It was interrupted; these are the results so far.");
}

void suite_judge(struct suite *suite)
{
	bool is_bounded = suite->loops.count > 0;
	bool is_refused =
		!suite->loops.count && (*suite->refusal.text || !*suite->why_stopped.text);

	suite_forget_judgement(suite);
	suite->outcome = is_refused ? SUITE_FAILED : SUITE_PASSED;
	suite->proof.verdict.reason = text_format(NOTHING_WAS_RUN);
	if (is_refused)
		*cli_append(suite->reasons) =
			text_format("Nothing was run: %s.",
				    *suite->refusal.text ? suite->refusal.text : "no loop");
	if (!suite->is_finished)
		suite->outcome = suite_worse(suite->outcome, SUITE_UNDECIDED);
	if (suite->is_interrupted || *suite->why_stopped.text) {
		*cli_append(suite->reasons) = why_stopped(suite);
		suite->outcome = suite_worse(suite->outcome, SUITE_UNDECIDED);
	}

	list_foreach(loop, suite->loops) {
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
	list_foreach(loop, suite->loops) {
		proof_free(&loop->judged.proof);
		free(loop->judged.ledger.ports.items);
		free(loop->judged.ledger.connections.items);
		free(loop->judged.ledger.folded.items);
		loop->judged = (struct loop_judgement){ 0 };
	}
	proof_free(&suite->proof);
	free(suite->reasons.items);
	suite->proof = (struct proof){ 0 };
	suite->error_rate = (struct error_rate){ 0 };
	suite->reasons = (__typeof__(suite->reasons)){ 0 };
}
