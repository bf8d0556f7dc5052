/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "evidence/sources.h"

#include <sys/param.h>

#include "base/cli.h"
#include "card/card.h"
#include "evidence/collector.h"
#include "observe/observe.h"

#define ATTEMPTS 4
/* sysfs keeps hw_counters for 10 ms. */
#define CACHE_MS 12

static struct reading *last_reading(const struct series *series)
{
	return &series->readings.items[series->readings.count - 1];
}

static int64_t read_value(struct counter_reader *reader, const struct series *series)
{
	struct count count = counters_read(reader, &series->counter);

	return count.known && count.value <= INT64_MAX ? (int64_t)count.value : VALUE_UNKNOWN;
}

static int64_t drift_to(const struct series *series, int64_t value)
{
	const struct reading *last = last_reading(series);

	return series->counter.role == ROLE_ACTIVITY && last->value >= 0
		       ? MAX(value - last->value, 0)
		       : 0;
}

/* Overwrites the last reading, and returns whether the RDMA count is unchanged from it. */
static bool read_port(struct ledger *ledger, const struct port *port, int64_t ms)
{
	struct counter_reader *reader = counters_open(ledger->snap, port);
	bool is_still = true;

	list_foreach(series, ledger_port(ledger, port)->series) {
		int64_t value = read_value(reader, series);

		*last_reading(series) = (struct reading){ ms, value, drift_to(series, value) };
		is_still &= !last_reading(series)->drift;
	}
	counters_close(reader);
	return is_still;
}

/* Traffic can have begun after the RDMA count was read, and before the other counters were. */
static bool stays_still(struct ledger *ledger)
{
	bool is_still = true;

	clock_sleep_ms(CACHE_MS);
	list_foreach(port, ledger->snap->ports) {
		struct counter_reader *reader = counters_open(ledger->snap, port);

		list_foreach(series, ledger_port(ledger, port)->series) {
			if (series->counter.role != ROLE_ACTIVITY)
				continue;
			last_reading(series)->drift += drift_to(series, read_value(reader, series));
			is_still &= !last_reading(series)->drift;
		}
		counters_close(reader);
	}
	return is_still;
}

void readings_replace(struct ledger *ledger, const struct port *port, int64_t ms)
{
	read_port(ledger, port, ms);
	/* The engine is at rest, so what the count rose by was sent before. */
	list_foreach(series, ledger_port(ledger, port)->series)
		last_reading(series)->drift = 0;
}

void collector_read_port(struct collector *collector, const struct port *port, int64_t ms)
{
	list_foreach(series, ledger_port(&collector->ledger, port)->series)
		if (last_reading(series)->ms <= collector->interval.from_ms)
			cli_append(series->readings);
	readings_replace(&collector->ledger, port, ms);
}

/* The counters are read one by one, and some are cached, so they agree only while nothing moves. */
void readings_take(struct ledger *ledger, int refresh_ms, int64_t ms)
{
	bool is_still = false;

	list_foreach(entry, ledger->ports)
		list_foreach(series, entry->series)
			cli_append(series->readings);

	for (int attempt = 0; attempt < ATTEMPTS && !is_still; attempt++) {
		if (attempt)
			clock_sleep_ms(refresh_ms);
		is_still = attempt > 0;
		list_foreach(port, ledger->snap->ports)
			is_still &= read_port(ledger, port, ms);
		if (is_still || attempt == ATTEMPTS - 1)
			is_still = stays_still(ledger);
	}
}
