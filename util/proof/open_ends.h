/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The tracker's table of the ends that exist, for the files that make up the tracker. */
#ifndef PROOF_OPEN_ENDS_H
#define PROOF_OPEN_ENDS_H

#include "proof/tracker.h"

int rig_tracked_index(const struct rig_tracker *tracker, const struct rig_port *port);
const struct rig_port *rig_tracked_port(const struct rig_tracker *tracker,
					const struct rig_open_end *end);
struct rig_open_end *rig_find_open_end(const struct rig_tracker *tracker, struct rig_end_key key);
struct rig_end_key rig_open_end_key(const struct rig_tracker *tracker, const struct rig_port *port,
				    uint32_t qp, struct rig_endpoint local,
				    struct rig_endpoint remote);
void rig_mark_end_seen(const struct rig_tracker *tracker, struct rig_open_end *end);
void rig_mark_end_gone(struct rig_tracker *tracker, struct rig_open_end *end);
bool rig_end_awaits_socket(const struct rig_tracker *tracker, const struct rig_open_end *end);
/* Sockets with one key close in the order of their ends. Returns the end whose turn it is. */
struct rig_open_end *rig_first_to_close(const struct rig_tracker *tracker,
					struct rig_open_end *newest);
/* It takes the place of an older end with that key. NULL if memory has run out. */
struct rig_open_end *rig_add_open_end(struct rig_tracker *tracker, struct rig_end_key key);
/* Numbers alone join two ends on one port only when no other end can come any more. */
void rig_pair_end(struct rig_tracker *tracker, struct rig_open_end *end, bool is_last_chance);

#endif
