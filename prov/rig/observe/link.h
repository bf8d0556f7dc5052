/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* How a netdev's physical link fares, by ethtool's netlink. It needs no privilege. */
#ifndef RIG_OBSERVE_LINK_H
#define RIG_OBSERVE_LINK_H

#include <linux/netlink.h>

#include "rig/model/card.h"

/* Since the driver was loaded. */
struct rig_link_counts {
	bool is_read;
	const char *fec; /* the mode in use, or NULL */
	struct rig_count flaps, corrected, corrected_bits, uncorrected;
	struct rig_count lanes[RIG_MAX_LANES]; /* corrected on each: bits, or else blocks */
};

void rig_read_link_counts(const struct rig_link *link, struct rig_link_counts *counts);
/* By the name of a counter of the source RIG_LINK. */
struct rig_count rig_link_count(const struct rig_link_counts *counts, const char *name);

/* These take the kernel's replies into the struct rig_link_counts at @context, and return 0. */
int rig_take_fec_reply(struct nlmsghdr *reply, void *context);
int rig_take_link_state_reply(struct nlmsghdr *reply, void *context);

#endif
