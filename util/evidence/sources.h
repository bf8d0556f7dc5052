/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The sources that the collector reads. */
#ifndef EVIDENCE_SOURCES_H
#define EVIDENCE_SOURCES_H

#include "model/record.h"
#include "model/tally.h"
#include "observe/observe.h"
#include "proof/ledger.h"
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

/* The tally that this user's runs share. */

struct tally_file {
	struct tally *tally; /* NULL if it cannot be had */
	struct text path;
	int fd;
};

struct tally_file tally_open(void);
void tally_close(struct tally_file *file);

/* Watching for changes that can move a connection of siw. Zeroed, it watches nothing. */

struct route_watch {
	bool is_wanted;
	struct nl_sock *socket;
	LIST_OF(struct route_change) changes;
};

void routes_watch(struct route_watch *watch);
/* Sets .changes to those since the last call, and does not wait. */
void routes_read(struct route_watch *watch);
void routes_finish(struct route_watch *watch);

/* Open MPI's windows in shared memory. */

/* Sets the environment for all children. Returns a folder for windows_finish(). */
char *windows_watch(void);
/* Whether the command made such a window. */
bool windows_finish(char *folder);

/* Preloading the recorder into the command, and reading its records. */

struct recorder;

/* Sets the environment for all children. Returns NULL, having said why. */
struct recorder *recorder_start(bool with_pin, const struct tally_file *tally);
/* The next record, if one is ready. */
bool recorder_read(struct recorder *recorder, struct record *record);
/* Adds the first error that the provider or the pin library has printed, if there is one. */
void recorder_read_error(const struct recorder *recorder, struct findings *findings);
/* Frees the recorder, and returns whether every record has been read. */
bool recorder_finish(struct recorder *recorder);

/* Polling RDMA netlink: for connections that the recorder cannot see, and for who made which
 * PD. */

struct poller;

/* With @counts_pds, it makes sentinels on each device now and at its finish. */
struct poller *poller_start(struct tracker *tracker, bool counts_pds, struct tally *tally);
/* Tells it of the PDs and QPs that the recorder accounts for. */
void poller_record(struct poller *poller, const struct record *record);
/* How many PDs each opening of the record's device makes. */
int poller_private_pds(const struct poller *poller, const struct record *record);
/* The two halves of a poll. */
void poller_dump(struct poller *poller);
void poller_apply(struct poller *poller);
/* Whether a process of the command has, or may have, a PD that was not recorded. */
bool poller_sees_unrecorded(const struct poller *poller);
void poller_finish(struct poller *poller);

/*
 * A sentinel is an object that is made only to learn its serial number. Two of them show how many
 * objects anyone made in between. No QP can send without a protection domain.
 */
struct sentinel {
	int64_t pd, qp; /* or VALUE_UNKNOWN */
	/* Those that the driver made for itself as the device was opened, as irdma does. */
	int private_pds;
	bool is_tallied;
	uint64_t tallied[TALLY_KINDS]; /* just after it was made */
};

/* One for each of the snapshot's ports; the ports of a device share theirs. @tally may be NULL. */
void sentinels_make(const struct snapshot *snap, struct tally *tally, struct sentinel *sentinels);

/* Taking the counters' readings for a ledger. */

/* Reads each port's counters once its RDMA count has stood still for @refresh_ms, if it does. */
void readings_replace(struct ledger *ledger, const struct port *port, int64_t ms);
void readings_take(struct ledger *ledger, int refresh_ms, int64_t ms);

#endif
