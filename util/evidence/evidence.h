/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Collecting the evidence of a run. */
#ifndef EVIDENCE_EVIDENCE_H
#define EVIDENCE_EVIDENCE_H

#include <jansson.h>
#include <stdio.h>
#include <sys/types.h>

#include "decide/loop.h"
#include "evidence/sources.h"
#include "model/resource.h"
#include "proof/judge.h"
#include "proof/tracker.h"

/* The host's TCP sockets, which siw's connections are. Any user may read them. */

struct nl_sock;

struct tcp_sockets {
	LIST_OF(struct tcp_socket) list;
};

/* Returns 0 or -errno. The kernel then announces each socket as it ends, with its last counts. */
int subscribe_to_sockets(struct nl_sock **subscription);
/* Adds those that have been announced, and does not wait. Some can be lost. */
void observe_closed_sockets(struct nl_sock *subscription, struct tcp_sockets *sockets);
/* Returns 0 or -errno. */
int observe_open_sockets(struct tcp_sockets *sockets);
/* Takes the counts from the kernel's struct tcp_info. */
void read_tcp_info(const void *data, size_t size, struct tcp_socket *socket);

/* Fills a ledger from all the sources, while this process or its descendants work. */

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

/* Which processes are the command's. */

/* Call it before the first child is started. From then on, orphans become this process's children.
 */
void descendants_begin(void);
void descendants_add(pid_t child);
/* The command is this process, the children that were added, and all that descend from those. */
enum owner descendants_owner_of(int thread);
/* A child that may be the command's and is not reaped; its pid is 0 for none, -1 if hidden. */
struct process descendants_survivor(void);
/* Whether this run is part of another run's command. */
bool descendants_is_inside_run(void);
/* Kills and reaps all of the command's processes that this user may signal. */
void descendants_kill(void);

/* A ledger that has been judged: what each report of run, test and judge is drawn from. */

struct risen_counter {
	const struct port *port;
	const struct counter *counter;
	uint64_t count;
};

struct proof {
	const struct ledger *ledger; /* NULL if nothing was run */
	struct question question;
	struct verdict verdict;
	LIST_OF(struct risen_counter) errors;
	struct text unreadable_errors; /* the error counters that were reset, or are full */
};

struct proof proof_judge(const struct ledger *ledger, const struct question *question);
void proof_free(struct proof *proof);

/* A pcap of the frames that arrive at the loop's two ports, with a check of their source MACs. */

struct capture;

/* Returns NULL, having said why. */
struct capture *capture_start(const struct snapshot *snap, const struct loop *loop,
			      const char *path);
void capture_drain(struct capture *capture);
/* Prints to @out unless that is NULL, frees the capture, and returns its report. */
json_t *capture_finish(struct capture *capture, FILE *out);

#endif
