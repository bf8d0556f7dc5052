/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Finding the cables: each netdev sends link-scope probes, and the others listen. */
#ifndef HOST_PROBE_H
#define HOST_PROBE_H

#include "rig/model/snapshot.h"

struct probe_link {
	int link;
	bool sent;
	RIG_LIST(int) heard; /* the links whose probes arrived here */
};

struct probe {
	RIG_LIST(struct probe_link) links;
};

void probe_add(struct probe *probe, int link);
struct probe_link *probe_find(const struct probe *probe, int index);
/* Returns false if some link with a carrier could send no probe. */
bool probe_run(const struct rig *rig, struct probe *probe);
/* The link at the other end of this one's cable: they hear each other and nobody else. Or 0. */
int probe_partner(const struct probe *probe, const struct probe_link *link);
/* Whether it heard something, but has no partner, as on a switch. */
bool probe_is_ambiguous(const struct probe *probe, const struct probe_link *link);
void probe_free(struct probe *probe);

#endif
