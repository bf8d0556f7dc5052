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
	struct rig_resource_total total; /* at the last dump */
	bool is_settled;		 /* nothing there can connect without a change of that */
	bool is_dumped;
	struct rig_resources dump;
	int64_t newest_domain;
	uint8_t *seen_qps; /* a bit for each number; NULL without a sentinel QP */
};

struct new_domain {
	const struct rig_port *device;
	int thread;
	enum rig_owner owner;
};

struct poller {
	struct rig_tracker *tracker;
	struct rig_ledger *ledger;
	struct rig_resource_totals totals;
	struct polled_device *devices;

	struct sentinel *sentinels; /* NULL unless domains are counted */
	struct rig_tally *tally;
	uint8_t *noted_threads;
	RIG_LIST(struct new_domain) new_domains; /* their notes may still be on the way */
	bool has_seen_unrecorded;
};

struct poller *poller_start(struct rig_tracker *tracker, bool counts_domains,
			    struct rig_tally *tally)
{
	struct poller *poller = cli_need(calloc(1, sizeof(*poller)));
	const struct rig *rig = tracker->ledger->rig;

	poller->tracker = tracker;
	poller->ledger = tracker->ledger;
	poller->tally = tally;
	poller->devices = cli_need(calloc(rig->ports.count + 1, sizeof(*poller->devices)));
	poller->noted_threads = cli_need(calloc(MOST_THREADS / CHAR_BIT, 1));
	for (size_t i = 0; i < rig->ports.count; i++)
		poller->devices[i].newest_domain = -1;
	if (counts_domains) {
		poller->sentinels =
			cli_need(calloc(rig->ports.count + 1, sizeof(*poller->sentinels)));
		sentinels_make(rig, tally, poller->sentinels);
		for (size_t i = 0; i < rig->ports.count; i++)
			if (poller->sentinels[i].qp >= 0)
				poller->devices[i].seen_qps =
					cli_need(calloc(QP_NUMBERS / CHAR_BIT, 1));
	}
	return poller;
}

static bool is_noted(const struct poller *poller, int thread)
{
	return thread > 0 && thread < MOST_THREADS && isset(poller->noted_threads, thread);
}

static struct polled_device *state_of(const struct poller *poller, const struct rig_port *device)
{
	return &poller->devices[device - poller->ledger->rig->ports.items];
}

static void see_qp(struct poller *poller, const struct rig_port *port, uint32_t number)
{
	if (port && state_of(poller, port)->seen_qps)
		setbit(state_of(poller, port)->seen_qps, number % QP_NUMBERS);
}

static const struct rig_port *port_of(const struct poller *poller, const struct rig_note *note)
{
	char device[RIG_NAME_SIZE];

	rig_set(device, note->device);
	return rig_port_numbered(poller->ledger->rig, device, note->port);
}

int poller_private_domains(const struct poller *poller, const struct rig_note *note)
{
	const struct rig_port *port = poller->sentinels ? port_of(poller, note) : NULL;

	return port ? poller->sentinels[port - poller->ledger->rig->ports.items].private_domains
		    : 0;
}

void poller_note(struct poller *poller, const struct rig_note *note)
{
	if (note->kind == RIG_NOTE_DOMAIN && note->thread > 0 && note->thread < MOST_THREADS)
		setbit(poller->noted_threads, note->thread);
	if (note->kind == RIG_NOTE_CONNECTED || note->kind == RIG_NOTE_DATAGRAM_QP ||
	    note->kind == RIG_NOTE_UNUSED_QP)
		see_qp(poller, port_of(poller, note), note->qp_number);
}

#define foreach_port_of(port, rig, device)                       \
	for (const struct rig_port *port = (device);             \
	     (port) < (rig)->ports.items + (rig)->ports.count && \
	     (port)->device_index == (device)->device_index;     \
	     (port)++)

static const struct rig_port *device_with_index(const struct rig *rig, int index)
{
	rig_foreach(port, rig->ports)
		if (port->device_index == index)
			return port;
	return NULL;
}

static bool matters(const struct poller *poller, const struct rig_port *device,
		    const struct rig_resource_total *total)
{
	const struct polled_device *state = state_of(poller, device);
	const struct rig *rig = poller->ledger->rig;

	foreach_port_of(port, rig, device)
		if (poller->tracker->ports[port - rig->ports.items].own_ends)
			return true;
	return !state->is_settled || total->qps != state->total.qps ||
	       total->cm_ids != state->total.cm_ids || total->domains != state->total.domains;
}

static bool can_connect_unseen(const struct rig_resources *dump)
{
	/* The kernel connects by rdma_cm, whose id counts as connected before the QP does. */
	rig_foreach(qp, dump->qps)
		if (qp->role == RIG_QP_UNCONNECTED &&
		    (qp->pid != RIG_KERNEL_PID || dump->cm_ids.count))
			return true;
	/* A server's id learns its QP's number only after that QP is in the totals. */
	rig_foreach(id, dump->cm_ids)
		if (!id->listening && (!id->connected || !id->qp_number))
			return true;
	return false;
}

void poller_dump(struct poller *poller)
{
	const struct rig *rig = poller->ledger->rig;
	bool failed = rig_observe_totals(&poller->totals);

	rig_foreach(total, poller->totals.list) {
		const struct rig_port *device = device_with_index(rig, total->device_index);
		struct polled_device *state = device ? state_of(poller, device) : NULL;

		poller->ledger->sources.unknown_device |= !device && !failed;
		if (!device || !matters(poller, device, total))
			continue;
		state->is_dumped = !rig_observe_device(
			rig, device, RIG_CONNECTIONS | (poller->sentinels ? RIG_DOMAINS : 0),
			&state->dump);
		state->is_settled = state->is_dumped && !can_connect_unseen(&state->dump);
		state->total = *total;
		failed |= !state->is_dumped;
	}
	poller->ledger->sources.failed_polls += failed;
}

static void count_new_domains(struct poller *poller)
{
	rig_foreach(domain, poller->new_domains) {
		if (is_noted(poller, domain->thread))
			continue;
		poller->has_seen_unrecorded |= domain->owner == RIG_OWNER_COMMAND;
		foreach_port_of(port, poller->ledger->rig, domain->device) {
			struct rig_port_ledger *entry = rig_ledger_port(poller->ledger, port);

			entry->domains_polled += domain->owner == RIG_OWNER_COMMAND;
			entry->domains_foreign += domain->owner == RIG_OWNER_OTHER;
			entry->has_other_users |= domain->owner != RIG_OWNER_COMMAND &&
						  domain->thread != RIG_KERNEL_PID;
		}
	}
	poller->new_domains.count = 0;
}

static void find_new_domains(struct poller *poller, const struct rig_port *device)
{
	int64_t first = poller->sentinels[device - poller->ledger->rig->ports.items].domain;
	struct polled_device *state = state_of(poller, device);

	/* They come in the order of their numbers. */
	rig_foreach(domain, state->dump.domains) {
		enum rig_owner owner = RIG_OWNER_UNKNOWN;

		if (domain->serial <= state->newest_domain || is_noted(poller, domain->pid))
			continue;
		state->newest_domain = domain->serial;
		if (domain->serial > first && domain->pid == RIG_KERNEL_PID)
			owner = RIG_OWNER_OTHER;
		else if (domain->serial > first && domain->pid)
			owner = poller->tracker->owner_of(domain->pid);
		*cli_append(poller->new_domains) =
			(struct new_domain){ device, domain->pid, owner };
	}
}

void poller_apply(struct poller *poller)
{
	count_new_domains(poller);
	rig_foreach(device, poller->ledger->rig->ports) {
		struct polled_device *state = state_of(poller, device);

		if (state->is_dumped)
			rig_tracker_dump(poller->tracker, device, &state->dump);
		if (state->is_dumped && poller->sentinels)
			find_new_domains(poller, device);
		rig_foreach(qp, state->dump.qps)
			if (qp->role == RIG_QP_CONNECTED || qp->role == RIG_QP_DATAGRAM)
				see_qp(poller, qp->port, qp->number);
		state->is_dumped = false;
		rig_resources_free(&state->dump);
	}
}

bool poller_sees_unrecorded(const struct poller *poller)
{
	rig_foreach(domain, poller->new_domains)
		if (domain->owner == RIG_OWNER_COMMAND)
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
		       enum rig_tallied kind)
{
	return first->is_tallied && last->is_tallied && last->tallied[kind] > first->tallied[kind]
		       ? (int64_t)(last->tallied[kind] - first->tallied[kind] - 1)
		       : 0;
}

static void count_objects_made(struct poller *poller)
{
	const struct rig *rig = poller->ledger->rig;
	struct sentinel *last = cli_need(calloc(rig->ports.count + 1, sizeof(*last)));

	count_new_domains(poller);
	sentinels_make(rig, poller->tally, last);
	for (size_t i = 0; i < rig->ports.count; i++) {
		struct rig_port_ledger *entry = &poller->ledger->ports.items[i];
		const struct sentinel *first = &poller->sentinels[i];
		int64_t of_other_runs =
			tallied(first, &last[i], RIG_TALLY_DOMAINS) - entry->domains_recorded;
		uint8_t *seen = poller->devices[i].seen_qps;

		if (first->domain >= 0 && last[i].domain > first->domain)
			entry->domains_made =
				last[i].domain - first->domain - 1 - last[i].private_domains;
		/* Polling may have seen the same ones. */
		entry->domains_foreign = MAX(entry->domains_foreign, of_other_runs);
		entry->has_other_users |= of_other_runs > 0;
		/* Each run's recorder answers for the QPs that it saw being made. */
		if (seen && last[i].qp - first->qp - 1 != tallied(first, &last[i], RIG_TALLY_QPS))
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
	free(poller->new_domains.items);
	free(poller->noted_threads);
	free(poller->sentinels);
	free(poller->devices);
	free(poller);
}
