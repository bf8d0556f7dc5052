/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Joins what the sources say of single QPs into the ledger's connections. */
#ifndef PROOF_TRACKER_H
#define PROOF_TRACKER_H

#include "proof/ends.h"

enum owner { OWNER_UNKNOWN, OWNER_COMMAND, OWNER_OTHER };

struct tracked_port {
	int64_t dumps;
	size_t own_ends;
	bool sent_datagrams, has_unread_datagrams;
	bool has_group_member;
	int open_datagram_qps, most_datagram_qps;
};

struct tracker {
	struct ledger *ledger;
	struct ports_view view;
	enum owner (*owner_of)(int pid);
	int64_t now_ms;	    /* the caller keeps it */
	bool counts_kernel; /* the kernel's connections are the command's */

	struct tracked_port *ports;
	LIST_OF(struct open_end *) ends;
	void *by_key; /* those that are not gone */
	LIST_OF(struct connection) datagram_paths;
	bool has_paired;  /* two ends of the command have been found to be one connection */
	bool has_payload; /* one has moved something, or is of a kind where polling cannot tell */
	const struct port *calling; /* it has asked for a peer, and nothing has answered since */
	int64_t calling_since_ms;
	bool out_of_memory;
};

/* Returns 0 or -ENOMEM. */
int tracker_init(struct tracker *tracker, struct ledger *ledger, const int *lids,
		 enum owner (*owner_of)(int pid));
void tracker_record(struct tracker *tracker, const struct record *record);
void tracker_socket(struct tracker *tracker, const struct tcp_socket *socket);
/* After the records that came before it, and before the sockets that closed since the last call. */
void tracker_route_change(struct tracker *tracker, const struct route_change *change);
/* Whether some connection of siw has not had its socket's counts yet. */
bool tracker_lacks_sockets(const struct tracker *tracker);

/*
 * For each poll: give the records so far, count it in the ledger's .polls, dump the devices, give
 * the records again, and then each whole dump. Records that came meanwhile are newer than a dump.
 */
void tracker_dump(struct tracker *tracker, const struct port *device,
		  const struct resources *resources);
/* Moves the connections that have closed to the ledger. */
void tracker_end_poll(struct tracker *tracker);
/* Moves all that is left to the ledger, and frees the tracker. Returns 0 or -ENOMEM. */
int tracker_finish(struct tracker *tracker);

#endif
