/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "evidence/sources.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/cli.h"

/* The kernel's PID_MAX_LIMIT. */
#define MOST_THREADS (1 << 22)
#define QP_NUMBERS (1 << 24)

/* There is one for each port, of which those that lead a device are used. */
struct polled_device {
	struct resource_total total; /* at the last dump */
	bool is_settled;	     /* nothing there can connect without a change of that */
	bool is_dumped;
	struct resources dump;
	int64_t newest_pd;
	uint8_t *seen_qps; /* a bit for each number; NULL without a sentinel QP */
};

struct new_pd {
	const struct port *device;
	int thread;
	enum owner owner;
};

struct poller {
	struct tracker *tracker;
	struct ledger *ledger;
	struct resource_totals totals;
	struct polled_device *devices;

	struct sentinel *sentinels; /* NULL unless PDs are counted */
	struct tally *tally;
	uint8_t *recorded_threads;
	LIST_OF(struct new_pd) new_pds; /* their records may still be on the way */
	bool has_seen_unrecorded;
};

struct poller *poller_start(struct tracker *tracker, bool counts_pds, struct tally *tally)
{
	struct poller *poller = cli_need(calloc(1, sizeof(*poller)));
	const struct snapshot *snap = tracker->ledger->snap;

	poller->tracker = tracker;
	poller->ledger = tracker->ledger;
	poller->tally = tally;
	poller->devices = cli_need(calloc(snap->ports.count + 1, sizeof(*poller->devices)));
	poller->recorded_threads = cli_need(calloc(MOST_THREADS / CHAR_BIT, 1));
	for (size_t i = 0; i < snap->ports.count; i++)
		poller->devices[i].newest_pd = -1;
	if (counts_pds) {
		poller->sentinels =
			cli_need(calloc(snap->ports.count + 1, sizeof(*poller->sentinels)));
		sentinels_make(snap, tally, poller->sentinels);
		for (size_t i = 0; i < snap->ports.count; i++)
			if (poller->sentinels[i].qp >= 0)
				poller->devices[i].seen_qps =
					cli_need(calloc(QP_NUMBERS / CHAR_BIT, 1));
	}
	return poller;
}

static bool is_recorded(const struct poller *poller, int thread)
{
	return thread > 0 && thread < MOST_THREADS && isset(poller->recorded_threads, thread);
}

static struct polled_device *state_of(const struct poller *poller, const struct port *device)
{
	return &poller->devices[device - poller->ledger->snap->ports.items];
}

static void see_qp(struct poller *poller, const struct port *port, uint32_t number)
{
	if (port && state_of(poller, port)->seen_qps)
		setbit(state_of(poller, port)->seen_qps, number % QP_NUMBERS);
}

static const struct port *port_of(const struct poller *poller, const struct record *record)
{
	char device[NAME_SIZE];

	text_set(device, record->device);
	return port_numbered(poller->ledger->snap, device, record->port);
}

int poller_private_pds(const struct poller *poller, const struct record *record)
{
	const struct port *port = poller->sentinels ? port_of(poller, record) : NULL;

	return port ? poller->sentinels[port - poller->ledger->snap->ports.items].private_pds : 0;
}

void poller_record(struct poller *poller, const struct record *record)
{
	if (record->kind == RECORD_PD && record->thread > 0 && record->thread < MOST_THREADS)
		setbit(poller->recorded_threads, record->thread);
	if (record->kind == RECORD_CONNECTED || record->kind == RECORD_DATAGRAM_QP ||
	    record->kind == RECORD_UNUSED_QP)
		see_qp(poller, port_of(poller, record), record->qp_number);
}

#define foreach_port_of(item, snap, device)                        \
	for (const struct port *item = (device);                   \
	     (item) < (snap)->ports.items + (snap)->ports.count && \
	     (item)->device_index == (device)->device_index;       \
	     (item)++)

static const struct port *device_with_index(const struct snapshot *snap, int index)
{
	list_foreach(port, snap->ports)
		if (port->device_index == index)
			return port;
	return NULL;
}

static bool matters(const struct poller *poller, const struct port *device,
		    const struct resource_total *total)
{
	const struct polled_device *state = state_of(poller, device);
	const struct snapshot *snap = poller->ledger->snap;

	foreach_port_of(port, snap, device)
		if (poller->tracker->ports[port - snap->ports.items].own_ends)
			return true;
	return !state->is_settled || total->qps != state->total.qps ||
	       total->cm_ids != state->total.cm_ids || total->pds != state->total.pds;
}

static bool can_connect_unseen(const struct resources *dump)
{
	/* The kernel connects by rdma_cm, whose id counts as connected before the QP does. */
	list_foreach(qp, dump->qps)
		if (qp->role == QP_ROLE_UNCONNECTED &&
		    (qp->pid != KERNEL_PID || dump->cm_ids.count))
			return true;
	/* A server's id learns its QP's number only after that QP is in the totals. */
	list_foreach(id, dump->cm_ids)
		if (!id->listening && (!id->connected || !id->qp_number))
			return true;
	return false;
}

void poller_dump(struct poller *poller)
{
	const struct snapshot *snap = poller->ledger->snap;
	bool failed = observe_totals(&poller->totals);

	list_foreach(total, poller->totals.list) {
		const struct port *device = device_with_index(snap, total->device_index);
		struct polled_device *state = device ? state_of(poller, device) : NULL;

		poller->ledger->sources.unknown_device |= !device && !failed;
		if (!device || !matters(poller, device, total))
			continue;
		state->is_dumped = !observe_device(
			snap, device, RESOURCE_CONNECTIONS | (poller->sentinels ? RESOURCE_PDS : 0),
			&state->dump);
		state->is_settled = state->is_dumped && !can_connect_unseen(&state->dump);
		state->total = *total;
		failed |= !state->is_dumped;
	}
	poller->ledger->sources.failed_polls += failed;
}

static void count_new_pds(struct poller *poller)
{
	list_foreach(pd, poller->new_pds) {
		if (is_recorded(poller, pd->thread))
			continue;
		poller->has_seen_unrecorded |= pd->owner == OWNER_COMMAND;
		foreach_port_of(port, poller->ledger->snap, pd->device) {
			struct port_ledger *entry = ledger_port(poller->ledger, port);

			entry->pds_polled += pd->owner == OWNER_COMMAND;
			entry->pds_foreign += pd->owner == OWNER_OTHER;
			entry->has_other_users |=
				pd->owner != OWNER_COMMAND && pd->thread != KERNEL_PID;
		}
	}
	poller->new_pds.count = 0;
}

static void find_new_pds(struct poller *poller, const struct port *device)
{
	int64_t first = poller->sentinels[device - poller->ledger->snap->ports.items].pd;
	struct polled_device *state = state_of(poller, device);

	/* They come in the order of their numbers. */
	list_foreach(pd, state->dump.pds) {
		enum owner owner = OWNER_UNKNOWN;

		if (pd->serial <= state->newest_pd || is_recorded(poller, pd->pid))
			continue;
		state->newest_pd = pd->serial;
		if (pd->serial > first && pd->pid == KERNEL_PID)
			owner = OWNER_OTHER;
		else if (pd->serial > first && pd->pid)
			owner = poller->tracker->owner_of(pd->pid);
		*cli_append(poller->new_pds) = (struct new_pd){ device, pd->pid, owner };
	}
}

void poller_apply(struct poller *poller)
{
	count_new_pds(poller);
	list_foreach(device, poller->ledger->snap->ports) {
		struct polled_device *state = state_of(poller, device);

		if (state->is_dumped)
			tracker_dump(poller->tracker, device, &state->dump);
		if (state->is_dumped && poller->sentinels)
			find_new_pds(poller, device);
		list_foreach(qp, state->dump.qps)
			if (qp->role == QP_ROLE_CONNECTED || qp->role == QP_ROLE_DATAGRAM)
				see_qp(poller, qp->port, qp->number);
		state->is_dumped = false;
		resources_free(&state->dump);
	}
}

bool poller_sees_unrecorded(const struct poller *poller)
{
	list_foreach(pd, poller->new_pds)
		if (pd->owner == OWNER_COMMAND)
			return true;
	return poller->has_seen_unrecorded;
}

static int64_t count_unseen_qps(const uint8_t *seen, int64_t first, int64_t last)
{
	/* If the numbers have wrapped, one stands for however many. */
	int64_t unseen = last <= first;

	for (int64_t number = first + 1; number < last; number++)
		unseen += isclr(seen, number % QP_NUMBERS);
	return unseen;
}

/* What all runs, this one too, have made between two sentinels. */
static int64_t tallied(const struct sentinel *first, const struct sentinel *last,
		       enum tally_kind kind)
{
	return first->is_tallied && last->is_tallied && last->tallied[kind] > first->tallied[kind]
		       ? (int64_t)(last->tallied[kind] - first->tallied[kind] - 1)
		       : 0;
}

static void count_objects_made(struct poller *poller)
{
	const struct snapshot *snap = poller->ledger->snap;
	struct sentinel *last = cli_need(calloc(snap->ports.count + 1, sizeof(*last)));

	count_new_pds(poller);
	sentinels_make(snap, poller->tally, last);
	for (size_t i = 0; i < snap->ports.count; i++) {
		struct port_ledger *entry = &poller->ledger->ports.items[i];
		const struct sentinel *first = &poller->sentinels[i];
		int64_t of_other_runs = tallied(first, &last[i], TALLY_PDS) - entry->pds_recorded;
		uint8_t *seen = poller->devices[i].seen_qps;

		if (first->pd >= 0 && last[i].pd > first->pd)
			entry->pds_made = last[i].pd - first->pd - 1 - last[i].private_pds;
		/* Polling may have seen the same ones. */
		entry->pds_foreign = MAX(entry->pds_foreign, of_other_runs);
		entry->has_other_users |= of_other_runs > 0;
		/* Each run's recorder answers for the QPs that it saw being made. */
		if (seen && last[i].qp - first->qp - 1 != tallied(first, &last[i], TALLY_QPS))
			entry->qps_unseen += count_unseen_qps(seen, first->qp, last[i].qp);
		free(seen);
	}
	free(last);
}

void poller_finish(struct poller *poller)
{
	if (poller->sentinels)
		count_objects_made(poller);
	free(poller->totals.list.items);
	free(poller->new_pds.items);
	free(poller->recorded_threads);
	free(poller->sentinels);
	free(poller->devices);
	free(poller);
}
