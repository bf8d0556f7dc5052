/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "proof/ledger.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

int ledger_init(struct ledger *ledger, const struct snapshot *snap)
{
	*ledger = (struct ledger){ .snap = snap };
	list_foreach(port, snap->ports) {
		struct port_ledger *entry = list_append(ledger->ports);

		if (!entry || ledger_use_driver(ledger, port, driver_of(port)))
			return -ENOMEM;
		entry->pds_made = VALUE_UNKNOWN;
	}
	return 0;
}

static void free_series(struct port_ledger *entry)
{
	list_foreach(series, entry->series)
		free(series->readings.items);
	free(entry->series.items);
}

int ledger_use_driver(struct ledger *ledger, const struct port *port, const struct driver *driver)
{
	struct port_ledger *entry = ledger_port(ledger, port), old = *entry;
	int ret = 0;

	entry->physical = driver->physical;
	entry->calibrated = driver->calibrated;
	entry->surplus_percent = driver->surplus_percent;
	memset(&entry->series, 0, sizeof(entry->series));
	foreach_counter(counter, driver) {
		struct series *series = list_append(entry->series);

		if (!series) {
			ret = -ENOMEM;
			break;
		}
		series->counter = *counter;
		list_foreach(known, old.series) {
			if (known->counter.role != counter->role ||
			    known->counter.source != counter->source ||
			    strcmp(known->counter.name, counter->name) != 0)
				continue;
			series->readings = known->readings;
			*known = (struct series){ 0 };
		}
	}
	free_series(&old);
	return ret;
}

void ledger_free(struct ledger *ledger)
{
	list_foreach(entry, ledger->ports)
		free_series(entry);
	free(ledger->ports.items);
	free(ledger->connections.items);
	free(ledger->folded.items);
	*ledger = (struct ledger){ 0 };
}

bool connections_are_alike(const struct connection *a, const struct connection *b)
{
	return a->from.port == b->from.port && a->to.port == b->to.port &&
	       a->has_both_ends == b->has_both_ends && a->is_datagram == b->is_datagram &&
	       a->is_multicast == b->is_multicast && a->through_lo == b->through_lo &&
	       a->was_rerouted == b->was_rerouted && a->to_itself == b->to_itself &&
	       a->payload == b->payload;
}

static int fold(struct ledger *ledger, const struct connection *connection)
{
	struct connection *group;

	list_foreach(known, ledger->folded) {
		if (!connections_are_alike(known, connection))
			continue;
		known->count += connection->count;
		known->packets += connection->packets;
		known->least_bytes += connection->least_bytes;
		known->first_ms = MIN(known->first_ms, connection->first_ms);
		known->last_ms = MAX(known->last_ms, connection->last_ms);
		return 0;
	}
	group = list_append(ledger->folded);
	if (!group)
		return -ENOMEM;
	*group = *connection;
	group->from = (struct connection_end){ .port = connection->from.port };
	group->to = (struct connection_end){ .port = connection->to.port };
	return 0;
}

int ledger_add_connection(struct ledger *ledger, const struct connection *connection)
{
	size_t *listed =
		&ledger->listed[connection_locality(ledger->snap, connection) == LOCALITY_INSIDE];
	struct connection *slot;

	if (*listed == LISTED_CONNECTIONS)
		return fold(ledger, connection);
	slot = list_append(ledger->connections);
	if (!slot)
		return -ENOMEM;
	*slot = *connection;
	++*listed;
	return 0;
}

struct port_ledger *ledger_port(const struct ledger *ledger, const struct port *port)
{
	return &ledger->ports.items[port - ledger->snap->ports.items];
}

const struct port *end_port(const struct snapshot *snap, const struct connection_end *end)
{
	return end->port == NO_PORT ? NULL : &snap->ports.items[end->port];
}

enum locality connection_locality(const struct snapshot *snap, const struct connection *connection)
{
	const struct port *to = end_port(snap, &connection->to);

	if (connection->through_lo ||
	    (to && same_physical_port(snap, end_port(snap, &connection->from), to)))
		return LOCALITY_INSIDE;
	return to && (connection->has_both_ends || connection->is_datagram) ? LOCALITY_ACROSS
									    : LOCALITY_UNKNOWN;
}

bool connection_is_within(const struct connection *connection, struct interval interval)
{
	return connection->last_ms >= interval.from_ms && connection->first_ms <= interval.to_ms;
}

bool has_unseen_pds(const struct port_ledger *entry)
{
	return entry->pds_made < 0 ||
	       (uint64_t)entry->pds_made != (uint64_t)entry->pds_recorded +
						    (uint64_t)entry->pds_foreign +
						    (uint64_t)entry->pds_polled;
}

bool ledger_may_lack_qps(const struct ledger *ledger, const struct port *port)
{
	const struct port_ledger *entry = ledger_port(ledger, port);

	if (ledger->sources.engine ||
	    (entry->pds_made < 0 && port->state != STATE_ACTIVE && !entry->has_hidden_qps))
		return false;
	return entry->has_hidden_qps || entry->pds_polled || has_unseen_pds(entry) ||
	       (entry->qps_unseen && entry->pds_recorded) ||
	       (ledger->sources.records_lost && entry->pds_made);
}

struct count series_value(const struct series *series, int64_t ms)
{
	struct count count = { 0 };

	list_foreach(reading, series->readings)
		if (reading->ms <= ms)
			count = (struct count){ reading->value >= 0, (uint64_t)reading->value };
	return count;
}

struct count series_rise(const struct series *series, struct interval interval)
{
	return counter_rise(&series->counter, series_value(series, interval.from_ms),
			    series_value(series, interval.to_ms));
}

const struct counter *ledger_counter(const struct ledger *ledger, const struct port *port,
				     enum counter_role role)
{
	list_foreach(series, ledger_port(ledger, port)->series)
		if (series->counter.role == role)
			return &series->counter;
	return NULL;
}

struct count ledger_rise(const struct ledger *ledger, const struct port *port,
			 enum counter_role role, struct interval interval)
{
	struct count sum = { 0 };

	list_foreach(series, ledger_port(ledger, port)->series) {
		struct count rise;

		if (series->counter.role != role)
			continue;
		rise = series_rise(series, interval);
		if (!rise.known)
			return rise;
		sum = (struct count){ true, sum.value + rise.value };
	}
	return sum;
}
