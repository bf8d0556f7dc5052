/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "evidence/proof.h"

#include <stdlib.h>
#include <string.h>

#include "base/cli.h"

static bool touches(const struct proof *proof, const struct connection *connection,
		    const struct port *port)
{
	const struct snapshot *snap = proof->ledger->snap;

	return end_port(snap, &connection->from) == port || end_port(snap, &connection->to) == port;
}

static bool was_used(const struct proof *proof, const struct port *port)
{
	list_foreach(connection, proof->ledger->connections)
		if (touches(proof, connection, port))
			return true;
	list_foreach(connection, proof->ledger->folded)
		if (touches(proof, connection, port))
			return true;
	return port == proof->verdict.port[0] || port == proof->verdict.port[1];
}

static bool is_listed(const struct proof *proof, const struct counter *counter)
{
	list_foreach(error, proof->errors)
		if (error->counter->source == counter->source &&
		    !strcmp(error->counter->name, counter->name))
			return true;
	return false;
}

static void list_errors(struct proof *proof, const struct port *port)
{
	struct interval interval = { proof->question.errors_from_ms,
				     proof->question.interval.to_ms };

	list_foreach(series, ledger_port(proof->ledger, port)->series) {
		const struct counter *counter = &series->counter;
		struct count rise = series_rise(series, interval);

		if (counter->role != ROLE_ERROR && counter->role != ROLE_BENIGN)
			continue;
		if (counter->role == ROLE_ERROR && !rise.known &&
		    series_value(series, interval.from_ms).known)
			text_join(&proof->unreadable_errors, ", ",
				  text_format("%s %s", port->name, counter->name).text);
		/* The host's counters would show once for each port. */
		if (rise.value && !(counter_is_hosts(counter) && is_listed(proof, counter)))
			*cli_append(proof->errors) =
				(struct risen_counter){ port, counter, rise.value };
	}
}

struct proof proof_judge(const struct ledger *ledger, const struct question *question)
{
	struct proof proof = { ledger, *question, judge_ledger(ledger, question) };

	list_foreach(port, ledger->snap->ports)
		if (was_used(&proof, port))
			list_errors(&proof, port);
	return proof;
}

void proof_free(struct proof *proof)
{
	free(proof->errors.items);
}
