/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The sources that the collector reads. */
#ifndef EVIDENCE_SOURCES_H
#define EVIDENCE_SOURCES_H

#include "model/note.h"
#include "model/tally.h"
#include "observe/observe.h"
#include "proof/ledger.h"
#include "proof/tracker.h"

/* The tally that this user's runs share. */

struct tally_file {
	struct rig_tally *tally; /* NULL if it cannot be had */
	struct rig_text path;
	int fd;
};

struct tally_file tally_open(void);
void tally_close(struct tally_file *file);

/* Watching for changes that can move a connection of siw. Zeroed, it watches nothing. */

struct route_watch {
	bool is_wanted;
	struct nl_sock *socket;
	RIG_LIST(struct rig_route_change) changes;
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

/* Preloading the recorder into the command, and reading its notes. */

struct recorder;

/* Sets the environment for all children. Returns NULL, having said why. */
struct recorder *recorder_start(bool with_pin, const struct tally_file *tally);
/* The next note, if one is ready. */
bool recorder_read(struct recorder *recorder, struct rig_note *note);
/* Adds the first error that the provider or the pin library has printed, if there is one. */
void recorder_read_error(const struct recorder *recorder, struct rig_findings *findings);
/* Frees the recorder, and returns whether every note has been read. */
bool recorder_finish(struct recorder *recorder);

/* Polling RDMA netlink: for connections that the recorder cannot see, and for who made which
 * domain. */

struct poller;

/* With @counts_domains, it makes sentinels on each device now and at its finish. */
struct poller *poller_start(struct rig_tracker *tracker, bool counts_domains,
			    struct rig_tally *tally);
/* Tells it of the domains and QPs that the recorder accounts for. */
void poller_note(struct poller *poller, const struct rig_note *note);
/* How many domains each opening of the note's device makes. */
int poller_private_domains(const struct poller *poller, const struct rig_note *note);
/* The two halves of a poll. */
void poller_dump(struct poller *poller);
void poller_apply(struct poller *poller);
/* Whether a process of the command has, or may have, a domain that was not recorded. */
bool poller_sees_unrecorded(const struct poller *poller);
void poller_finish(struct poller *poller);

/*
 * A sentinel is an object that is made only to learn its serial number. Two of them show how many
 * objects anyone made in between. No QP can send without a protection domain.
 */
struct sentinel {
	int64_t domain, qp; /* or RIG_UNKNOWN */
	/* Those that the driver made for itself as the device was opened, as irdma does. */
	int private_domains;
	bool is_tallied;
	uint64_t tallied[RIG_TALLIED]; /* just after it was made */
};

/* One for each of the rig's ports; the ports of a device share theirs. @tally may be NULL. */
void sentinels_make(const struct rig *rig, struct rig_tally *tally, struct sentinel *sentinels);

/* Taking the counters' readings for a ledger. */

/* Reads each port's counters once its RDMA count has stood still for @refresh_ms, if it does. */
void readings_replace(struct rig_ledger *ledger, const struct rig_port *port, int64_t ms);
void readings_take(struct rig_ledger *ledger, int refresh_ms, int64_t ms);

#endif
