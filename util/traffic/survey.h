/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Finding which sizes a path passes, and what it loses. Datagrams are never sent again. */
#ifndef TRAFFIC_SURVEY_H
#define TRAFFIC_SURVEY_H

#include "traffic/engine.h"

/* No survey sends more from one side. */
#define DATAGRAMS_MOST 256

/* A UD QP on each port, or on iWARP a UDP socket. */
struct datagrams {
	int most_bytes, header_bytes; /* of the payload, and of what its IP packet has besides */
	uint8_t *pattern;	      /* every datagram is the start of this */
	struct datagram_end {
		int socket;
		uint8_t *buffer; /* for what arrives */
		struct ibv_pd *pd;
		struct ibv_cq *cq;
		struct ibv_qp *qp;
		struct ibv_mr *pattern_mr, *buffer_mr;
		struct ibv_ah *peer;
	} end[2];
	struct engine engine; /* only its ports are open */
};

/* Close them even if this fails. */
bool datagrams_open(struct datagrams *datagrams, const struct snapshot *snap,
		    const struct path *path);
void datagrams_close(struct datagrams *datagrams);
bool datagrams_send(struct datagrams *datagrams, int side, int bytes);
/* The size of the next one that has arrived at @side, or 0. */
int datagrams_receive(struct datagrams *datagrams, int side, bool *is_damaged);

struct path_survey survey_path(const struct snapshot *snap, const struct path *path);

#endif
