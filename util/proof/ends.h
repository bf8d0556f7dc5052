/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* One end of a connection, and what two of them make together. */
#ifndef PROOF_ENDS_H
#define PROOF_ENDS_H

#include "model/note.h"
#include "model/resource.h"
#include "proof/ledger.h"

/* InfiniBand's headers and checksums; RoCE's are longer. */
#define RIG_LEAST_PACKET_BYTES 26

/* What tells the ends that exist at one time apart: addresses on iWARP, else the QP's number. */
struct rig_end_key {
	int port;
	uint32_t qp;
	struct rig_endpoint local, remote;
};

struct rig_open_end {
	struct rig_end_key key;
	int pid;
	uint32_t qp, remote_qp;
	struct rig_ip local, remote;
	int remote_lid, private_data_bytes;
	enum rig_cm_role role;
	bool own, recorded, is_datagram, withdrawn, only_reads, was_rerouted;
	int64_t first_ms, last_ms;

	bool has_first_psn, has_final_counts, has_socket;
	uint32_t first_psn, sent, received;
	struct rig_socket socket;
	bool predates_run;
	struct rig_socket before_run; /* what its socket had counted by then */

	/* The tracker's. */
	struct rig_open_end *far;
	int64_t noted_in_poll, seen_in_dump;
	bool gone, is_booked;
	bool reuses_key; /* an earlier end had it, and that one's socket may still be announced */
};

/* @lids has the LID of each port, or 0. */
struct rig_ports_view {
	const struct rig *rig;
	const int *lids;
};

enum rig_fit {
	RIG_FIT_NOT,
	RIG_FIT_BY_NUMBERS, /* which devices hand out alike */
	RIG_FIT_BY_ADDRESS,
};

/* Whether two ends that are not of iWARP are one connection. */
enum rig_fit rig_ends_fit(struct rig_ports_view view, const struct rig_open_end *a,
			  const struct rig_open_end *b);
/* The port that the end's remote address or LID leads to, or RIG_NO_PORT. */
int rig_far_port(struct rig_ports_view view, const struct rig_open_end *end);
/* Whether it only asked for a connection over the wire, which the command never accepted. */
bool rig_end_only_asked(struct rig_ports_view view, const struct rig_open_end *end);
/* Whether @change can send the TCP of an end of siw another way. */
bool rig_change_reroutes(struct rig_ports_view view, const struct rig_route_change *change,
			 const struct rig_open_end *end);
/* Of @end and its far end, if it has one. */
struct rig_connection rig_connection_of(struct rig_ports_view view, const struct rig_open_end *end);

#endif
