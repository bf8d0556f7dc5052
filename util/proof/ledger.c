/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "proof/ledger.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

int rig_ledger_init(struct rig_ledger *ledger, const struct rig *rig)
{
	*ledger = (struct rig_ledger){ .rig = rig };
	rig_foreach(port, rig->ports) {
		struct rig_port_ledger *entry = rig_append(ledger->ports);

		if (!entry || rig_ledger_use_driver(ledger, port, rig_driver_of(port)))
			return -ENOMEM;
		entry->domains_made = RIG_UNKNOWN;
	}
	return 0;
}

static void free_series(struct rig_port_ledger *entry)
{
	rig_foreach(series, entry->series)
		free(series->readings.items);
	free(entry->series.items);
}

int rig_ledger_use_driver(struct rig_ledger *ledger, const struct rig_port *port,
			  const struct rig_driver *driver)
{
	struct rig_port_ledger *entry = rig_ledger_port(ledger, port), old = *entry;
	int ret = 0;

	entry->physical = driver->physical;
	entry->calibrated = driver->calibrated;
	entry->surplus_percent = driver->surplus_percent;
	memset(&entry->series, 0, sizeof(entry->series));
	rig_foreach_counter(counter, driver) {
		struct rig_series *series = rig_append(entry->series);

		if (!series) {
			ret = -ENOMEM;
			break;
		}
		series->counter = *counter;
		rig_foreach(known, old.series) {
			if (known->counter.role != counter->role ||
			    known->counter.source != counter->source ||
			    strcmp(known->counter.name, counter->name) != 0)
				continue;
			series->readings = known->readings;
			*known = (struct rig_series){ 0 };
		}
	}
	free_series(&old);
	return ret;
}

void rig_ledger_free(struct rig_ledger *ledger)
{
	rig_foreach(entry, ledger->ports)
		free_series(entry);
	free(ledger->ports.items);
	free(ledger->connections.items);
	free(ledger->folded.items);
	*ledger = (struct rig_ledger){ 0 };
}

bool rig_connections_are_alike(const struct rig_connection *a, const struct rig_connection *b)
{
	return a->from.port == b->from.port && a->to.port == b->to.port &&
	       a->has_both_ends == b->has_both_ends && a->is_datagram == b->is_datagram &&
	       a->is_multicast == b->is_multicast && a->through_lo == b->through_lo &&
	       a->was_rerouted == b->was_rerouted && a->to_itself == b->to_itself &&
	       a->payload == b->payload;
}

static int fold(struct rig_ledger *ledger, const struct rig_connection *connection)
{
	struct rig_connection *group;

	rig_foreach(known, ledger->folded) {
		if (!rig_connections_are_alike(known, connection))
			continue;
		known->count += connection->count;
		known->packets += connection->packets;
		known->least_bytes += connection->least_bytes;
		known->first_ms = MIN(known->first_ms, connection->first_ms);
		known->last_ms = MAX(known->last_ms, connection->last_ms);
		return 0;
	}
	group = rig_append(ledger->folded);
	if (!group)
		return -ENOMEM;
	*group = *connection;
	group->from = (struct rig_connection_end){ .port = connection->from.port };
	group->to = (struct rig_connection_end){ .port = connection->to.port };
	return 0;
}

int rig_ledger_add_connection(struct rig_ledger *ledger, const struct rig_connection *connection)
{
	size_t *listed = &ledger->listed[rig_connection_course(ledger->rig, connection) ==
					 RIG_COURSE_INSIDE];
	struct rig_connection *slot;

	if (*listed == RIG_LISTED_CONNECTIONS)
		return fold(ledger, connection);
	slot = rig_append(ledger->connections);
	if (!slot)
		return -ENOMEM;
	*slot = *connection;
	++*listed;
	return 0;
}

struct rig_port_ledger *rig_ledger_port(const struct rig_ledger *ledger,
					const struct rig_port *port)
{
	return &ledger->ports.items[port - ledger->rig->ports.items];
}

const struct rig_port *rig_end_port(const struct rig *rig, const struct rig_connection_end *end)
{
	return end->port == RIG_NO_PORT ? NULL : &rig->ports.items[end->port];
}

enum rig_course rig_connection_course(const struct rig *rig,
				      const struct rig_connection *connection)
{
	const struct rig_port *to = rig_end_port(rig, &connection->to);

	if (connection->through_lo ||
	    (to && rig_same_physical_port(rig, rig_end_port(rig, &connection->from), to)))
		return RIG_COURSE_INSIDE;
	return to && (connection->has_both_ends || connection->is_datagram) ? RIG_COURSE_ACROSS
									    : RIG_COURSE_UNKNOWN;
}

bool rig_connection_is_within(const struct rig_connection *connection, struct rig_interval interval)
{
	return connection->last_ms >= interval.from_ms && connection->first_ms <= interval.to_ms;
}

bool rig_has_unseen_domains(const struct rig_port_ledger *entry)
{
	return entry->domains_made < 0 ||
	       (uint64_t)entry->domains_made != (uint64_t)entry->domains_recorded +
							(uint64_t)entry->domains_foreign +
							(uint64_t)entry->domains_polled;
}

bool rig_ledger_may_lack_qps(const struct rig_ledger *ledger, const struct rig_port *port)
{
	const struct rig_port_ledger *entry = rig_ledger_port(ledger, port);

	if (ledger->sources.engine ||
	    (entry->domains_made < 0 && port->state != RIG_PORT_ACTIVE && !entry->has_hidden_qps))
		return false;
	return entry->has_hidden_qps || entry->domains_polled || rig_has_unseen_domains(entry) ||
	       (entry->qps_unseen && entry->domains_recorded) ||
	       (ledger->sources.notes_lost && entry->domains_made);
}

struct rig_count rig_series_value(const struct rig_series *series, int64_t ms)
{
	struct rig_count count = { 0 };

	rig_foreach(reading, series->readings)
		if (reading->ms <= ms)
			count = (struct rig_count){ reading->value >= 0, (uint64_t)reading->value };
	return count;
}

struct rig_count rig_series_rise(const struct rig_series *series, struct rig_interval interval)
{
	return rig_counter_rise(&series->counter, rig_series_value(series, interval.from_ms),
				rig_series_value(series, interval.to_ms));
}

const struct rig_counter *rig_ledger_counter(const struct rig_ledger *ledger,
					     const struct rig_port *port,
					     enum rig_counter_role role)
{
	rig_foreach(series, rig_ledger_port(ledger, port)->series)
		if (series->counter.role == role)
			return &series->counter;
	return NULL;
}

struct rig_count rig_ledger_rise(const struct rig_ledger *ledger, const struct rig_port *port,
				 enum rig_counter_role role, struct rig_interval interval)
{
	struct rig_count sum = { 0 };

	rig_foreach(series, rig_ledger_port(ledger, port)->series) {
		struct rig_count rise;

		if (series->counter.role != role)
			continue;
		rise = rig_series_rise(series, interval);
		if (!rise.known)
			return rise;
		sum = (struct rig_count){ true, sum.value + rise.value };
	}
	return sum;
}
