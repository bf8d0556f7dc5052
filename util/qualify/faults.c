/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "qualify/delivery.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

const char *const fault_names[FAULTS] = {
	"lost", "duplicated", "cable", "congestion", "host_drop", "unexplained_retries", "timeout",
};

bool faults_excuse(const struct counter *counter, const struct delivery *delivery)
{
	if (counter->role != ROLE_ERROR)
		return true;
	if (counter->error_class == CLASS_RETRY)
		return delivery_is_whole(delivery);
	/* A host-wide TCP error is ours only if our sockets lost or resent a segment. */
	return counter_is_hosts(counter) && delivery_is_whole(delivery) && !delivery->has_resent;
}

static void add(struct faults *faults, enum fault fault, uint64_t count, struct text detail)
{
	faults->count[fault] += count;
	if (count)
		text_join(&faults->detail[fault], ", ", detail.text);
}

/*
 * Several counters see one event: rx_errors includes CRC errors, and both ports see a flap or a
 * retry. So each kind of event counts as often as the counter that saw the most of it.
 */
struct events {
	uint64_t flaps, retries, timeouts, damage[2];
};

/* Returns how many of the counter's events no earlier counter has seen. */
static uint64_t count_new_events(struct events *events, const struct counter *counter, int side,
				 uint64_t rise)
{
	uint64_t *seen = &events->damage[side], known;

	if (counter->counts_flaps)
		seen = &events->flaps;
	else if (counter->error_class == CLASS_RETRY)
		seen = &events->retries;
	else if (counter->error_class == CLASS_TIMEOUT)
		seen = &events->timeouts;
	else if (counter->error_class != CLASS_CABLE && counter->error_class != CLASS_PATH)
		return rise;
	known = MIN(*seen, rise);
	*seen += rise - known;
	return rise - known;
}

static void add_counter(struct faults *faults, const struct port *port,
			const struct counter *counter, uint64_t rise, uint64_t new_events,
			const struct delivery *delivery)
{
	static const enum fault kinds[ERROR_CLASSES] = {
		[CLASS_NONE] = FAULT_CABLE,
		[CLASS_CABLE] = FAULT_CABLE,
		[CLASS_PATH] = FAULT_CABLE,
		[CLASS_TIMEOUT] = FAULT_TIMEOUT,
		[CLASS_CONGESTION] = FAULT_CONGESTION,
		[CLASS_HOST_DROP] = FAULT_HOST_DROP,
		[CLASS_RETRY] = FAULT_UNEXPLAINED_RETRIES,
	};
	struct text name = text_format("%s %s", port->name, counter->name);
	enum fault fault = kinds[counter->error_class];

	if (counter->error_class == CLASS_RETRY) {
		faults->retries += rise;
		text_join(&faults->retry_counters, ", ", name.text);
	}
	/* Retries that follow from a missing packet are not counted on top of it. */
	if (faults_excuse(counter, delivery) ||
	    (counter->error_class == CLASS_RETRY && delivery->unit))
		return;
	faults->count[fault] += new_events;
	text_join(&faults->detail[fault], ", ", name.text);
}

/* A packet that an error counter has counted is not counted again as lost, or as a retry. */
static void add_missing(struct faults *faults, const struct port *const port[2],
			const struct delivery *delivery)
{
	uint64_t *retries = &faults->count[FAULT_UNEXPLAINED_RETRIES];
	uint64_t *timeouts = &faults->count[FAULT_TIMEOUT];
	uint64_t explained = faults_total(faults) - *retries - *timeouts;
	/* Nothing leaves a port whose link is down, and its host is not to blame. */
	enum fault unsent = faults->count[FAULT_CABLE] ? FAULT_LOST : FAULT_HOST_DROP;

	*retries -= MIN(MAX(explained, *timeouts), *retries);
	*timeouts -= MIN(MAX(explained, delivery_faults(delivery)), *timeouts);
	for (int side = 0; side < 2; side++) {
		uint64_t known = MIN(explained, delivery->lost[side]);
		struct text way = text_format("%s sent %" PRIu64 " and %s received %" PRIu64,
					      port[side]->name, delivery->sent[side],
					      port[!side]->name, delivery->received[side]);

		explained -= known;
		add(faults, FAULT_LOST, delivery->lost[side] - known, way);
		add(faults, FAULT_DUPLICATED, delivery->duplicated[side], way);
		add(faults, unsent, delivery->never_left[side],
		    text_format("packets that never left %s", port[side]->name));
	}
}

static bool is_shared(const struct ledger *ledger, const struct port *const port[2],
		      const struct delivery *delivery)
{
	return delivery->unit != DELIVERY_SEGMENTS &&
	       (delivery->is_shared || ledger_port(ledger, port[0])->has_foreign_connection ||
		ledger_port(ledger, port[1])->has_foreign_connection);
}

/* Other traffic can cause every fault but damage on the cable. */
static void set_doubtful_aside(struct faults *faults)
{
	uint64_t of_cable = faults->count[FAULT_CABLE];

	faults->is_shared = true;
	faults->has_doubtful_drops = faults->count[FAULT_CONGESTION] ||
				     faults->count[FAULT_HOST_DROP] || faults->count[FAULT_TIMEOUT];
	faults->doubtful = faults_total(faults) - of_cable;
	memset(faults->count, 0, sizeof(faults->count));
	faults->count[FAULT_CABLE] = of_cable;
}

struct faults faults_count(const struct ledger *ledger, const struct port *const port[2],
			   struct interval interval, const struct delivery *delivery)
{
	struct faults faults = { .are_retries_late = delivery_is_whole(delivery),
				 .sees_retries = true,
				 .sees_damage = true };
	struct events events = { 0 };

	for (int side = 0; side < 2; side++) {
		bool sees[ERROR_CLASSES] = { false };

		list_foreach(series, ledger_port(ledger, port[side])->series) {
			const struct counter *counter = &series->counter;
			uint64_t rise = series_rise(series, interval).value;

			sees[counter->error_class] |=
				counter->role == ROLE_ERROR && !counter->counts_flaps &&
				(!counter->is_iwarps || port[side]->transport == TRANSPORT_IWARP) &&
				series_rise(series, interval).known;
			/* The host's counters are listed with both ports. */
			if (rise && counter->role == ROLE_ERROR &&
			    !(side && counter_is_hosts(counter)))
				add_counter(&faults, port[side], counter, rise,
					    count_new_events(&events, counter, side, rise),
					    delivery);
		}
		faults.sees_retries &= sees[CLASS_RETRY];
		faults.sees_damage &= sees[CLASS_CABLE];
	}
	add_missing(&faults, port, delivery);
	if (is_shared(ledger, port, delivery))
		set_doubtful_aside(&faults);
	return faults;
}

uint64_t faults_total(const struct faults *faults)
{
	uint64_t total = 0;

	for (int fault = 0; fault < FAULTS; fault++)
		total += faults->count[fault];
	return total;
}

struct text faults_text(const struct faults *faults, enum fault fault)
{
	static const char *const labels[FAULTS] = {
		[FAULT_LOST] = "Packets lost",
		[FAULT_DUPLICATED] = "Packets duplicated",
		[FAULT_CABLE] = "Cable errors",
		[FAULT_CONGESTION] = "Drops by congestion",
		[FAULT_HOST_DROP] = "Drops in the host",
		[FAULT_UNEXPLAINED_RETRIES] = "Retries, with no count to tell late from lost",
		[FAULT_TIMEOUT] = "ACKs that timed out",
	};

	return text_format("%s: %" PRIu64 " (%s).", labels[fault], faults->count[fault],
			   faults->detail[fault].text);
}

struct link_faults faults_of_link(const struct port_ledger *first, int64_t from_ms,
				  const struct port_ledger *last, int64_t to_ms)
{
	struct link_faults faults = { 0 };
	struct events events = { 0 };
	bool was_reset = false;

	list_foreach(before, first->series) {
		const struct counter *counter = &before->counter;
		struct count start = series_value(before, from_ms), rise = { 0 };

		if (counter->role != ROLE_ERROR || counter->error_class != CLASS_CABLE ||
		    counter_is_hosts(counter) || !start.known)
			continue;
		list_foreach(after, last->series)
			if (after->counter.source == counter->source &&
			    !strcmp(after->counter.name, counter->name))
				rise = counter_rise(counter, start, series_value(after, to_ms));
		faults.is_known |= counter->counts_flaps;
		was_reset |= !rise.known;
		faults.count += count_new_events(&events, counter, 0, rise.value);
		if (rise.value)
			text_join(&faults.counters, ", ", counter->name);
	}
	faults.is_known &= !was_reset;
	return faults;
}
