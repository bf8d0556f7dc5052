/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "evidence/sources.h"

#include "base/cli.h"
#include "card/card.h"
#include "observe/observe.h"

#define ATTEMPTS 4

/* Overwrites the last reading, and returns whether the RDMA count is what that had. */
static bool read_port(const struct rig *rig, const struct rig_port *port,
		      struct rig_port_ledger *entry)
{
	struct rig_counter_value values[RIG_MAX_DRIVER_COUNTERS];
	bool is_still = true;

	for (size_t i = 0; i < entry->series.count; i++)
		values[i].counter = entry->series.items[i].counter;
	rig_read_counters(rig, port, values, entry->series.count);

	for (size_t i = 0; i < entry->series.count; i++) {
		const struct rig_series *series = &entry->series.items[i];
		struct rig_reading *last = &series->readings.items[series->readings.count - 1];
		int64_t value = values[i].count.known && values[i].count.value <= INT64_MAX
					? (int64_t)values[i].count.value
					: RIG_UNKNOWN;

		is_still &= series->counter.role != RIG_ACTIVITY || value == last->value;
		last->value = value;
	}
	return is_still;
}

/* The counters are read one by one, and some are cached, so they agree only while nothing moves. */
void readings_take(struct rig_ledger *ledger, int refresh_ms, int64_t ms)
{
	bool is_still = false;

	rig_foreach(entry, ledger->ports)
		rig_foreach(series, entry->series)
			cli_append(series->readings)->ms = ms;

	for (int attempt = 0; attempt < ATTEMPTS && !is_still; attempt++) {
		if (attempt)
			rig_sleep_ms(refresh_ms);
		is_still = attempt > 0;
		rig_foreach(port, ledger->rig->ports)
			is_still &= read_port(ledger->rig, port, rig_ledger_port(ledger, port));
	}
}
