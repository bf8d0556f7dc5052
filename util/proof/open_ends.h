/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The tracker's table of the ends that exist, for the files that make up the tracker. */
#ifndef PROOF_OPEN_ENDS_H
#define PROOF_OPEN_ENDS_H

#include "proof/tracker.h"

int tracked_index(const struct tracker *tracker, const struct port *port);
const struct port *tracked_port(const struct tracker *tracker, const struct open_end *end);
struct open_end *find_open_end(const struct tracker *tracker, struct end_key key);
struct end_key open_end_key(const struct tracker *tracker, const struct port *port, uint32_t qp,
			    struct ip_endpoint local, struct ip_endpoint remote);
void mark_end_seen(const struct tracker *tracker, struct open_end *end);
void mark_end_gone(struct tracker *tracker, struct open_end *end);
bool end_awaits_socket(const struct tracker *tracker, const struct open_end *end);
/* Sockets with one key close in the order of their ends. Returns the end whose turn it is. */
struct open_end *first_to_close(const struct tracker *tracker, struct open_end *newest);
/* It takes the place of an older end with that key. NULL if memory has run out. */
struct open_end *add_open_end(struct tracker *tracker, struct end_key key);
/* Numbers alone join two ends on one port only when no other end can come any more. */
void pair_end(struct tracker *tracker, struct open_end *end, bool is_last_chance);

#endif
