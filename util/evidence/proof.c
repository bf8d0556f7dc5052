/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "evidence/evidence.h"

#include <stdlib.h>
#include <string.h>

#include "base/cli.h"

static bool touches(const struct proof *proof, const struct rig_connection *connection,
		    const struct rig_port *port)
{
	const struct rig *rig = proof->ledger->rig;

	return rig_end_port(rig, &connection->from) == port ||
	       rig_end_port(rig, &connection->to) == port;
}

static bool was_used(const struct proof *proof, const struct rig_port *port)
{
	rig_foreach(connection, proof->ledger->connections)
		if (touches(proof, connection, port))
			return true;
	rig_foreach(connection, proof->ledger->folded)
		if (touches(proof, connection, port))
			return true;
	return port == proof->verdict.port[0] || port == proof->verdict.port[1];
}

static bool is_listed(const struct proof *proof, const struct rig_counter *counter)
{
	rig_foreach(error, proof->errors)
		if (error->counter->source == counter->source &&
		    !strcmp(error->counter->name, counter->name))
			return true;
	return false;
}

static void list_errors(struct proof *proof, const struct rig_port *port)
{
	struct rig_interval interval = { proof->question.errors_from_ms,
					 proof->question.interval.to_ms };

	rig_foreach(series, rig_ledger_port(proof->ledger, port)->series) {
		const struct rig_counter *counter = &series->counter;
		struct rig_count rise = rig_series_rise(series, interval);

		if (counter->role != RIG_ERROR && counter->role != RIG_BENIGN)
			continue;
		if (counter->role == RIG_ERROR && !rise.known &&
		    rig_series_value(series, interval.from_ms).known)
			rig_join(&proof->unreadable_errors, ", ",
				 rig_format("%s %s", port->name, counter->name).text);
		/* The host's counters would show once for each port. */
		if (rise.value && !(rig_counter_is_hosts(counter) && is_listed(proof, counter)))
			*cli_append(proof->errors) =
				(struct risen_counter){ port, counter, rise.value };
	}
}

struct proof proof_judge(const struct rig_ledger *ledger, const struct rig_question *question)
{
	struct proof proof = { ledger, *question, rig_judge(ledger, question) };

	rig_foreach(port, ledger->rig->ports)
		if (was_used(&proof, port))
			list_errors(&proof, port);
	return proof;
}

void proof_free(struct proof *proof)
{
	free(proof->errors.items);
}
