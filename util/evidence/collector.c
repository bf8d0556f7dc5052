/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "evidence/collector.h"

#include <stdlib.h>
#include <sys/param.h>
#include <time.h>

#include "base/cli.h"
#include "evidence/descendants.h"
#include "observe/netlink.h"
#include "observe/observe.h"

/* For so long, a command with no payload yet may be unrecorded, or be killed after one message. */
#define OPENING_MS 10000
#define READ_RECORDS_MS 250
#define READ_BUSY_RECORDS_MS 20
/* Only a poll lets go of closed connections, so this keeps memory flat. */
#define MOST_RECORDS_PER_POLL 2048
#define SOCKET_WAIT_MS 1000

struct pace {
	int every_ms;
	int pause_per_poll; /* times the poll's CPU time, which bounds its share on a slow host */
};

void collector_init(struct collector *collector, const struct snapshot *snap)
{
	*collector = (struct collector){ .epoch_ms = clock_now_ms() };
	if (ledger_init(&collector->ledger, snap))
		cli_need(NULL);
	list_foreach(port, snap->ports)
		if (port->state == STATE_ACTIVE)
			collector->refresh_ms =
				MAX(collector->refresh_ms, driver_of(port)->refresh_ms);
}

void collector_use_driver(struct collector *collector, const struct port *port,
			  const struct driver *driver)
{
	if (ledger_use_driver(&collector->ledger, port, driver))
		cli_need(NULL);
	collector->refresh_ms = MAX(collector->refresh_ms, driver->refresh_ms);
}

static int64_t now(struct collector *collector)
{
	return collector->tracker.now_ms = clock_now_ms() - collector->epoch_ms;
}

int64_t collector_read_counters(struct collector *collector)
{
	int64_t ms = now(collector);

	readings_take(&collector->ledger, collector->refresh_ms, ms);
	return ms;
}

void collector_start(struct collector *collector, enum collector_mode mode)
{
	const struct snapshot *snap = collector->ledger.snap;

	collector->lids = cli_need(calloc(snap->ports.count + 1, sizeof(*collector->lids)));
	list_foreach(port, snap->ports) {
		if (port->transport == TRANSPORT_INFINIBAND)
			collector->lids[port - snap->ports.items] = read_lid(port);
		if (driver_of(port)->uses_host_tcp && !collector->routes.is_wanted) {
			subscribe_to_sockets(&collector->subscription);
			routes_watch(&collector->routes);
		}
	}
	collector->tally.fd = -1;
	if (mode != COLLECT_ENGINE) {
		collector->tally = tally_open();
		collector->windows = windows_watch();
	}
	if (tracker_init(&collector->tracker, &collector->ledger, collector->lids,
			 descendants_owner_of))
		cli_need(NULL);
	if (mode == COLLECT_RECORDING || mode == COLLECT_PINNING)
		collector->recorder = recorder_start(mode == COLLECT_PINNING, &collector->tally);
	collector->ledger.sources.recorder = collector->recorder;
	collector->ledger.sources.counts_cm_requests = collector->recorder;
	collector->ledger.sources.engine = mode == COLLECT_ENGINE;
	/* Only polling sees the kernel's connections. */
	collector->tracker.counts_kernel = collector->has_hidden_qps = collector->counts_kernel;
	list_foreach(port, collector->ledger.ports)
		port->has_hidden_qps |= collector->counts_kernel;

	collector->poller =
		poller_start(&collector->tracker, mode != COLLECT_ENGINE, collector->tally.tally);
	collector->interval.from_ms = collector_read_counters(collector);
	collector_poll(collector);
	/* What the kernel's sockets have counted so far is not the command's. */
	if (collector->counts_kernel && collector->subscription)
		observe_open_sockets(&collector->sockets);
}

static void keep_last_failure(struct collector *collector, const struct record *record)
{
	size_t kept = 0;

	for (size_t i = 0; i < collector->failure_count; i++)
		if (collector->failures[i].pid != record->pid)
			collector->failures[kept++] = collector->failures[i];
	if (record->kind == RECORD_FAILED && kept < COLLECTOR_FAILURES)
		collector->failures[kept++] = *record;
	collector->failure_count = kept;
}

/* Returns whether the record is only for advice, and no evidence. */
static bool keep_for_advice(struct collector *collector, const struct record *record)
{
	switch (record->kind) {
	case RECORD_LARGE_MTU:
		collector->large_mtu = *record;
		return true;
	case RECORD_FAILED:
	case RECORD_RECOVERED:
		keep_last_failure(collector, record);
		return true;
	case RECORD_FABRIC:
		collector->has_used_libfabric = true;
		return true;
	case RECORD_CALLING:
		collector->last_request = *record;
		return false;
	default:
		collector->has_used_rdma = true;
		return false;
	}
}

void collector_record(struct collector *collector, const struct record *record)
{
	if (keep_for_advice(collector, record))
		return;
	if (record->kind == RECORD_OPENED) {
		struct record pd = *record;

		pd.kind = RECORD_PD;
		for (int left = poller_private_pds(collector->poller, record); left; left--)
			collector_record(collector, &pd);
		return;
	}
	now(collector);
	poller_record(collector->poller, record);
	/* Polling is the only way to see what that process connects. */
	if (record->kind == RECORD_HIDDEN && !collector->has_hidden_qps) {
		collector->has_hidden_qps = true;
		collector->next_poll_ms = 0;
	}
	tracker_record(&collector->tracker, record);
}

/* A socket's end is read first and used last, so that the record of its beginning is never behind.
 */
static size_t read_news(struct collector *collector)
{
	struct record record;
	size_t records = 0;

	now(collector);
	if (collector->subscription)
		observe_closed_sockets(collector->subscription, &collector->sockets);
	routes_read(&collector->routes);
	for (; collector->recorder && records < RECORD_SLOTS &&
	       recorder_read(collector->recorder, &record);
	     records++)
		collector_record(collector, &record);
	list_foreach(change, collector->routes.changes)
		tracker_route_change(&collector->tracker, change);
	list_foreach(socket, collector->sockets.list)
		tracker_socket(&collector->tracker, socket);
	collector->sockets.list.count = 0;

	collector->records_since_poll += records;
	return records;
}

static struct pace pace_of(const struct collector *collector)
{
	const struct tracker *tracker = &collector->tracker;
	bool is_opening = tracker->now_ms - collector->interval.from_ms < OPENING_MS;
	bool is_only_source = !collector->recorder || collector->has_hidden_qps ||
			      poller_sees_unrecorded(collector->poller);

	if (collector->ledger.sources.engine)
		return (struct pace){ 250, 50 };
	if (is_only_source && is_opening && !tracker->has_paired)
		return (struct pace){ 2, 1 };
	if (is_only_source || (is_opening && !tracker->has_payload))
		return (struct pace){ 20, 8 };
	return (struct pace){ 250, 150 };
}

static int64_t cpu_time_us(void)
{
	struct timespec used;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
	return used.tv_sec * 1000000 + used.tv_nsec / 1000;
}

void collector_poll(struct collector *collector)
{
	int64_t start_us;
	struct pace pace;

	read_news(collector);
	start_us = cpu_time_us();
	collector->ledger.sources.polls++;
	collector->records_since_poll = 0;
	poller_dump(collector->poller);
	read_news(collector);
	poller_apply(collector->poller);
	tracker_end_poll(&collector->tracker);

	pace = pace_of(collector);
	collector->next_poll_ms =
		collector->tracker.now_ms +
		MAX(pace.every_ms, pace.pause_per_poll * (cpu_time_us() - start_us) / 1000);
}

int collector_step(struct collector *collector)
{
	int read_again_ms = read_news(collector) ? READ_BUSY_RECORDS_MS : READ_RECORDS_MS;
	int64_t poll_in_ms;

	if (collector->tracker.now_ms >= collector->next_poll_ms ||
	    collector->records_since_poll > MOST_RECORDS_PER_POLL)
		collector_poll(collector);
	poll_in_ms = collector->next_poll_ms - now(collector);
	return (int)MAX(MIN(poll_in_ms, read_again_ms), 1);
}

/* A socket is open, or its end has been announced, or the announcement is a moment away. */
static void read_last_sockets(struct collector *collector)
{
	int64_t deadline = clock_now_ms() + SOCKET_WAIT_MS;

	observe_open_sockets(&collector->sockets);
	read_news(collector);
	while (tracker_lacks_sockets(&collector->tracker) && clock_now_ms() < deadline) {
		clock_sleep_ms(READ_BUSY_RECORDS_MS);
		read_news(collector);
	}
}

void collector_finish(struct collector *collector)
{
	collector_poll(collector);
	if (collector->subscription)
		read_last_sockets(collector);
	collector->interval.to_ms = collector_read_counters(collector);
	poller_finish(collector->poller);
	if (collector->recorder) {
		recorder_read_error(collector->recorder, &collector->told);
		collector->ledger.sources.records_lost = !recorder_finish(collector->recorder);
	}
	if (tracker_finish(&collector->tracker))
		cli_need(NULL);
	collector->ledger.sources.shared_memory = windows_finish(collector->windows);
	tally_close(&collector->tally);
	routes_finish(&collector->routes);
	nl_socket_free(collector->subscription);
	free(collector->sockets.list.items);
	free(collector->lids);
}
