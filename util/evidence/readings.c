/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "evidence/sources.h"

#include <sys/param.h>

#include "base/cli.h"
#include "card/card.h"
#include "evidence/evidence.h"
#include "observe/observe.h"

#define ATTEMPTS 4
/* sysfs keeps hw_counters for 10 ms. */
#define CACHE_MS 12

static struct rig_reading *last_reading(const struct rig_series *series)
{
	return &series->readings.items[series->readings.count - 1];
}

static int64_t read_value(struct rig_counter_reader *reader, const struct rig_series *series)
{
	struct rig_count count = rig_counters_read(reader, &series->counter);

	return count.known && count.value <= INT64_MAX ? (int64_t)count.value : RIG_UNKNOWN;
}

static int64_t drift_to(const struct rig_series *series, int64_t value)
{
	const struct rig_reading *last = last_reading(series);

	return series->counter.role == RIG_ACTIVITY && last->value >= 0
		       ? MAX(value - last->value, 0)
		       : 0;
}

/* Overwrites the last reading, and returns whether the RDMA count is unchanged from it. */
static bool read_port(struct rig_ledger *ledger, const struct rig_port *port, int64_t ms)
{
	struct rig_counter_reader *reader = rig_counters_open(ledger->rig, port);
	bool is_still = true;

	rig_foreach(series, rig_ledger_port(ledger, port)->series) {
		int64_t value = read_value(reader, series);

		*last_reading(series) = (struct rig_reading){ ms, value, drift_to(series, value) };
		is_still &= !last_reading(series)->drift;
	}
	rig_counters_close(reader);
	return is_still;
}

/* Traffic can have begun after the RDMA count was read, and before the other counters were. */
static bool stays_still(struct rig_ledger *ledger)
{
	bool is_still = true;

	rig_sleep_ms(CACHE_MS);
	rig_foreach(port, ledger->rig->ports) {
		struct rig_counter_reader *reader = rig_counters_open(ledger->rig, port);

		rig_foreach(series, rig_ledger_port(ledger, port)->series) {
			if (series->counter.role != RIG_ACTIVITY)
				continue;
			last_reading(series)->drift += drift_to(series, read_value(reader, series));
			is_still &= !last_reading(series)->drift;
		}
		rig_counters_close(reader);
	}
	return is_still;
}

void readings_replace(struct rig_ledger *ledger, const struct rig_port *port, int64_t ms)
{
	read_port(ledger, port, ms);
	/* The engine is at rest, so what the count rose by was sent before. */
	rig_foreach(series, rig_ledger_port(ledger, port)->series)
		last_reading(series)->drift = 0;
}

void collector_read_port(struct collector *collector, const struct rig_port *port, int64_t ms)
{
	rig_foreach(series, rig_ledger_port(&collector->ledger, port)->series)
		if (last_reading(series)->ms <= collector->interval.from_ms)
			cli_append(series->readings);
	readings_replace(&collector->ledger, port, ms);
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
		if (is_still || attempt == ATTEMPTS - 1)
			is_still = stays_still(ledger);
	}
}
