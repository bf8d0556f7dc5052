/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Joins what the sources say of single QPs into the ledger's connections. */
#ifndef PROOF_TRACKER_H
#define PROOF_TRACKER_H

#include "proof/ends.h"

enum rig_owner { RIG_OWNER_UNKNOWN, RIG_OWNER_COMMAND, RIG_OWNER_OTHER };

struct rig_tracked_port {
	int64_t dumps;
	size_t own_ends;
	bool sent_datagrams, has_unread_datagrams;
	bool has_group_member;
	int open_datagram_qps, most_datagram_qps;
};

struct rig_tracker {
	struct rig_ledger *ledger;
	struct rig_ports_view view;
	enum rig_owner (*owner_of)(int pid);
	int64_t now_ms;	    /* the caller keeps it */
	bool counts_kernel; /* the kernel's connections are the command's */

	struct rig_tracked_port *ports;
	RIG_LIST(struct rig_open_end *) ends;
	void *by_key; /* those that are not gone */
	RIG_LIST(struct rig_connection) datagram_paths;
	bool has_paired;  /* two ends of the command have been found to be one connection */
	bool has_payload; /* one has moved something, or is of a kind where polling cannot tell */
	const struct rig_port
		*calling; /* it has asked for a peer, and nothing has answered since */
	int64_t calling_since_ms;
	bool out_of_memory;
};

/* Returns 0 or -ENOMEM. */
int rig_tracker_init(struct rig_tracker *tracker, struct rig_ledger *ledger, const int *lids,
		     enum rig_owner (*owner_of)(int pid));
void rig_tracker_note(struct rig_tracker *tracker, const struct rig_note *note);
void rig_tracker_socket(struct rig_tracker *tracker, const struct rig_socket *socket);
/* After the notes that came before it, and before the sockets that closed since the last call. */
void rig_tracker_route_change(struct rig_tracker *tracker, const struct rig_route_change *change);
/* Whether some connection of siw has not had its socket's counts yet. */
bool rig_tracker_lacks_sockets(const struct rig_tracker *tracker);

/*
 * For each poll: give the notes so far, count it in the ledger's .polls, dump the devices, give
 * the notes again, and then each whole dump. Notes that came meanwhile are newer than a dump.
 */
void rig_tracker_dump(struct rig_tracker *tracker, const struct rig_port *device,
		      const struct rig_resources *resources);
/* Moves the connections that have closed to the ledger. */
void rig_tracker_end_poll(struct rig_tracker *tracker);
/* Moves all that is left to the ledger, and frees the tracker. Returns 0 or -ENOMEM. */
int rig_tracker_finish(struct rig_tracker *tracker);

#endif
