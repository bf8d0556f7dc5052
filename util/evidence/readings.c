/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "evidence/sources.h"

#include "base/cli.h"
#include "card/card.h"
#include "evidence/evidence.h"
#include "observe/observe.h"

#define ATTEMPTS 4

static struct rig_reading *last_reading(const struct rig_series *series)
{
	return &series->readings.items[series->readings.count - 1];
}

/* Overwrites the last reading, and returns whether the RDMA count is unchanged from it. */
static bool read_port(struct rig_ledger *ledger, const struct rig_port *port, int64_t ms)
{
	struct rig_counter_reader *reader = rig_counters_open(ledger->rig, port);
	bool is_still = true;

	rig_foreach(series, rig_ledger_port(ledger, port)->series) {
		struct rig_count count = rig_counters_read(reader, &series->counter);
		int64_t value = count.known && count.value <= INT64_MAX ? (int64_t)count.value
									: RIG_UNKNOWN;

		is_still &= series->counter.role != RIG_ACTIVITY ||
			    value == last_reading(series)->value;
		*last_reading(series) = (struct rig_reading){ ms, value };
	}
	rig_counters_close(reader);
	return is_still;
}

void collector_read_port(struct collector *collector, const struct rig_port *port, int64_t ms)
{
	rig_foreach(series, rig_ledger_port(&collector->ledger, port)->series)
		if (last_reading(series)->ms <= collector->interval.from_ms)
			cli_append(series->readings);
	read_port(&collector->ledger, port, ms);
}

/* The counters are read one by one, and some are cached, so they agree only while nothing moves. */
void readings_take(struct rig_ledger *ledger, int refresh_ms, int64_t ms)
{
	bool is_still = false;

	rig_foreach(entry, ledger->ports)
		rig_foreach(series, entry->series)
			cli_append(series->readings);

	for (int attempt = 0; attempt < ATTEMPTS && !is_still; attempt++) {
		if (attempt)
			rig_sleep_ms(refresh_ms);
		is_still = attempt > 0;
		rig_foreach(port, ledger->rig->ports)
			is_still &= read_port(ledger, port, ms);
	}
}
