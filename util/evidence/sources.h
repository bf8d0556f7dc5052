/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The sources that the collector reads. */
#ifndef EVIDENCE_SOURCES_H
#define EVIDENCE_SOURCES_H

#include "model/note.h"
#include "observe/observe.h"
#include "proof/ledger.h"
#include "proof/tracker.h"

/* Preloading the recorder into the command, and reading its notes. */

struct recorder;

/* Sets the environment for all children. Returns NULL, having said why. */
struct recorder *recorder_start(bool with_pin);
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
struct poller *poller_start(struct rig_tracker *tracker, bool counts_domains);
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
};

/* One for each of the rig's ports; the ports of a device share theirs. */
void sentinels_make(const struct rig *rig, struct sentinel *sentinels);

/* Taking the counters' readings for a ledger. */

/* Reads each port's counters once its RDMA count has stood still for @refresh_ms, if it does. */
void readings_take(struct rig_ledger *ledger, int refresh_ms, int64_t ms);

#endif
