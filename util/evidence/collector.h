/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Fills a ledger from all the sources, while this process or its descendants work. */
#ifndef EVIDENCE_COLLECTOR_H
#define EVIDENCE_COLLECTOR_H

#include "evidence/sources.h"
#include "proof/tracker.h"

/* Who, besides polling, knows of the connections. */
enum collector_mode { COLLECT_POLLING, COLLECT_RECORDING, COLLECT_PINNING, COLLECT_ENGINE };

#define COLLECTOR_FAILURES 4

struct collector {
	struct ledger ledger;
	struct interval interval; /* from its start to its finish */
	int64_t epoch_ms;
	int refresh_ms;
	bool counts_kernel; /* set before the start, if the kernel works for the command */

	int *lids;
	struct tracker tracker;
	struct poller *poller;
	struct recorder *recorder;
	struct nl_sock *subscription;
	struct tcp_sockets sockets;
	struct route_watch routes;
	struct tally_file tally;
	char *windows;
	int64_t next_poll_ms;
	size_t records_since_poll;
	bool has_hidden_qps;

	/* What the recorder has seen of the command, for advice. The caller frees the findings. */
	bool has_used_rdma, has_used_libfabric;
	struct record large_mtu, last_request;
	struct record failures[COLLECTOR_FAILURES]; /* each process's last call, if it failed */
	size_t failure_count;
	struct findings told;
};

void collector_init(struct collector *collector, const struct snapshot *snap);
/* Before the start: the row to read @port by, in place of the table's. */
void collector_use_driver(struct collector *collector, const struct port *port,
			  const struct driver *driver);
/* The start and the finish do this too. Returns the readings' time. */
int64_t collector_read_counters(struct collector *collector);
/* A reading in mid-run. It replaces the previous such reading, so that memory stays flat. */
void collector_read_port(struct collector *collector, const struct port *port, int64_t ms);
void collector_start(struct collector *collector, enum collector_mode mode);
/* For connections that this process makes itself. */
void collector_record(struct collector *collector, const struct record *record);
/* Does what is due. Returns the milliseconds that may pass before the next call. */
int collector_step(struct collector *collector);
void collector_poll(struct collector *collector);
/* Only the ledger is left to free. */
void collector_finish(struct collector *collector);

#endif
