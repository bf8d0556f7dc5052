/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* One end of a connection, and what two of them make together. */
#ifndef PROOF_ENDS_H
#define PROOF_ENDS_H

#include "model/record.h"
#include "model/resource.h"
#include "proof/ledger.h"

/* InfiniBand's headers and checksums; RoCE's are longer. */
#define LEAST_PACKET_BYTES 26

/* What tells the ends that exist at one time apart: addresses on iWARP, else the QP's number. */
struct end_key {
	int port;
	uint32_t qp;
	struct ip_endpoint local, remote;
};

struct open_end {
	struct end_key key;
	int pid;
	uint32_t qp, remote_qp;
	struct ip_addr local, remote;
	int remote_lid, private_data_bytes;
	enum cm_role role;
	bool own, recorded, is_datagram, withdrawn, only_reads, was_rerouted;
	int64_t first_ms, last_ms;

	bool has_first_psn, has_final_counts, has_socket;
	uint32_t first_psn, sent, received;
	struct tcp_socket socket;
	bool predates_run;
	struct tcp_socket before_run; /* what its socket had counted by then */

	/* The tracker's. */
	struct open_end *far;
	int64_t recorded_in_poll, seen_in_dump;
	bool gone, is_in_ledger;
	bool reuses_key; /* an earlier end had it, and that one's socket may still be announced */
};

/* @lids has the LID of each port, or 0. */
struct ports_view {
	const struct snapshot *snap;
	const int *lids;
};

enum ends_match {
	FIT_NOT,
	FIT_BY_NUMBERS, /* which devices hand out alike */
	FIT_BY_ADDRESS,
};

/* Whether two ends that are not of iWARP are one connection. */
enum ends_match ends_fit(struct ports_view view, const struct open_end *a,
			 const struct open_end *b);
/* The port that the end's remote address or LID leads to, or NO_PORT. */
int end_far_port(struct ports_view view, const struct open_end *end);
/* Whether it only asked for a connection over the wire, which the command never accepted. */
bool end_only_asked(struct ports_view view, const struct open_end *end);
/* Whether @change can send the TCP of an end of siw another way. */
bool change_reroutes(struct ports_view view, const struct route_change *change,
		     const struct open_end *end);
/* Of @end and its far end, if it has one. */
struct connection connection_of(struct ports_view view, const struct open_end *end);

#endif
