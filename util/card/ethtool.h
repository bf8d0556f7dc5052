/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reading a link through ethtool's generic netlink. */
#ifndef CARD_ETHTOOL_H
#define CARD_ETHTOOL_H

#include <linux/netlink.h>

#include "card/card.h"
#include "observe/netlink.h"

/* How a netdev's physical link fares, by ethtool's netlink. It needs no privilege. */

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

/* Requests to the kernel's generic netlink families. */

struct rig_genl {
	struct nl_sock *socket;
	int family, version;
};

/* False if the kernel has no such family. Otherwise free the socket with nl_socket_free(). */
bool rig_genl_open(struct rig_genl *genl, const char *name, int version);
/* NULL when memory has run out. Send it with rig_nl_talk(). */
struct nl_msg *rig_genl_request(const struct rig_genl *genl, int command);
struct nlattr *rig_genl_attribute(struct nlmsghdr *reply, int type);

#endif
