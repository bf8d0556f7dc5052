/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "qualify/delivery.h"

#include <inttypes.h>
#include <sys/param.h>

const char *const fault_names[FAULTS] = {
	"lost", "duplicated", "cable", "congestion", "host_drop", "unexplained_retries",
};

bool faults_excuse(const struct rig_counter *counter, const struct delivery *delivery)
{
	if (counter->role != RIG_ERROR)
		return true;
	if (counter->error_class == RIG_RETRY)
		return delivery_is_whole(delivery);
	/* A damaged segment of the loop's own sockets is missing, or has to be sent again. */
	return rig_counter_is_hosts(counter) && delivery_is_whole(delivery) &&
	       !delivery->has_resent;
}

static void add(struct faults *faults, enum fault fault, uint64_t count, struct rig_text detail)
{
	faults->count[fault] += count;
	if (count)
		rig_join(&faults->detail[fault], ", ", detail.text);
}

static void add_counter(struct faults *faults, const struct rig_port *port,
			const struct rig_counter *counter, uint64_t rise,
			const struct delivery *delivery)
{
	static const enum fault kinds[RIG_ERROR_CLASSES] = {
		[RIG_NO_CLASS] = FAULT_CABLE,
		[RIG_CABLE] = FAULT_CABLE,
		[RIG_CONGESTION] = FAULT_CONGESTION,
		[RIG_HOST_DROP] = FAULT_HOST_DROP,
		[RIG_RETRY] = FAULT_UNEXPLAINED_RETRIES,
	};
	struct rig_text name = rig_format("%s %s", port->name, counter->name);

	if (counter->error_class == RIG_RETRY) {
		faults->retries += rise;
		rig_join(&faults->retry_counters, ", ", name.text);
	}
	/* Retries that follow from a missing packet are not counted on top of it. */
	if (!faults_excuse(counter, delivery) &&
	    (counter->error_class != RIG_RETRY || !delivery->unit))
		add(faults, kinds[counter->error_class], rise, name);
}

/* A packet that a counter has owned up to is not lost a second time. */
static void add_missing(struct faults *faults, const struct rig_port *const port[2],
			const struct delivery *delivery)
{
	uint64_t explained = faults_total(faults);
	/* Nothing leaves a port whose link is down, and its host is not to blame. */
	enum fault unsent = faults->count[FAULT_CABLE] ? FAULT_LOST : FAULT_HOST_DROP;

	for (int side = 0; side < 2; side++) {
		uint64_t known = MIN(explained, delivery->lost[side]);
		struct rig_text way = rig_format(
			"%.40s sent %" PRIu64 " and %.40s received %" PRIu64, port[side]->name,
			delivery->sent[side], port[!side]->name, delivery->received[side]);

		explained -= known;
		add(faults, FAULT_LOST, delivery->lost[side] - known, way);
		add(faults, FAULT_DUPLICATED, delivery->duplicated[side], way);
		add(faults, unsent, delivery->never_left[side],
		    rig_format("packets that never left %s", port[side]->name));
	}
}

struct faults faults_count(const struct rig_ledger *ledger, const struct rig_port *const port[2],
			   struct rig_interval interval, const struct delivery *delivery)
{
	struct faults faults = { .are_retries_late = delivery_is_whole(delivery) };

	for (int side = 0; side < 2; side++) {
		rig_foreach(series, rig_ledger_port(ledger, port[side])->series) {
			uint64_t rise = rig_series_rise(series, interval).value;

			/* The host's counters stand with both ports. */
			if (rise && series->counter.role == RIG_ERROR &&
			    !(side && rig_counter_is_hosts(&series->counter)))
				add_counter(&faults, port[side], &series->counter, rise, delivery);
		}
	}
	add_missing(&faults, port, delivery);
	return faults;
}

uint64_t faults_total(const struct faults *faults)
{
	uint64_t total = 0;

	for (int fault = 0; fault < FAULTS; fault++)
		total += faults->count[fault];
	return total;
}

struct rig_text faults_text(const struct faults *faults, enum fault fault)
{
	static const char *const labels[FAULTS] = {
		[FAULT_LOST] = "Packets lost",
		[FAULT_DUPLICATED] = "Packets duplicated",
		[FAULT_CABLE] = "Cable errors",
		[FAULT_CONGESTION] = "Drops by congestion",
		[FAULT_HOST_DROP] = "Drops in the host",
		[FAULT_UNEXPLAINED_RETRIES] = "Retries, with no count to tell late from lost",
	};

	return rig_format("%s: %" PRIu64 " (%.200s).", labels[fault], faults->count[fault],
			  faults->detail[fault].text);
}
