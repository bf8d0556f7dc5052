/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Fills a ledger from all the sources, while this process or its descendants work. */
#ifndef EVIDENCE_COLLECTOR_H
#define EVIDENCE_COLLECTOR_H

#include "rig/decide/tracker.h"
#include "rig/observe/sockets.h"

/* Who, besides polling, knows of the connections. */
enum collector_mode { COLLECT_POLLING, COLLECT_RECORDING, COLLECT_PINNING, COLLECT_ENGINE };

struct collector {
	struct rig_ledger ledger;
	struct rig_interval interval; /* from its start to its finish */
	int64_t epoch_ms;
	int refresh_ms;
	bool counts_kernel; /* set before the start, if the kernel works for the command */

	int *lids;
	struct rig_tracker tracker;
	struct poller *poller;
	struct recorder *recorder;
	struct nl_sock *subscription;
	struct rig_sockets sockets;
	int64_t next_look_ms;
	size_t notes_since_look;
	bool has_hidden_qps;
};

void collector_init(struct collector *collector, const struct rig *rig);
/* Before the start: the row to read @port by, in place of the table's. */
void collector_use_driver(struct collector *collector, const struct rig_port *port,
			  const struct rig_driver *driver);
/* The start and the finish do this too. Returns the readings' time. */
int64_t collector_read_counters(struct collector *collector);
void collector_start(struct collector *collector, enum collector_mode mode);
/* Does what is due. Returns the milliseconds that may pass before the next call. */
int collector_tend(struct collector *collector);
void collector_look(struct collector *collector);
/* Only the ledger is left to free. */
void collector_finish(struct collector *collector);

#endif
