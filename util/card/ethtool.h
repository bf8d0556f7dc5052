/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reading a link through ethtool's generic netlink. */
#ifndef CARD_ETHTOOL_H
#define CARD_ETHTOOL_H

#include <linux/netlink.h>

#include "card/card.h"
#include "observe/netlink.h"

/* How a netdev's physical link fares, by ethtool's netlink. It needs no privilege. */

/* Since the driver was loaded. */
struct link_counts {
	bool is_read;
	const char *fec; /* the mode in use, or NULL */
	struct count flaps, corrected, corrected_bits, uncorrected;
	struct count lanes[MAX_LANES]; /* corrected on each: bits, or else blocks */
};

void read_link_counts(const struct link *link, struct link_counts *counts);
/* By the name of a counter of the source SOURCE_LINK. */
struct count link_count(const struct link_counts *counts, const char *name);

/* These take the kernel's replies into the struct link_counts at @context, and return 0. */
int take_fec_reply(struct nlmsghdr *reply, void *context);
int take_link_state_reply(struct nlmsghdr *reply, void *context);

/* Requests to the kernel's generic netlink families. */

struct genl {
	struct nl_sock *socket;
	int family, version;
};

/* False if the kernel has no such family. Otherwise free the socket with nl_socket_free(). */
bool genl_open(struct genl *genl, const char *name, int version);
/* NULL when memory has run out. Send it with netlink_talk(). */
struct nl_msg *genl_request(const struct genl *genl, int command);
struct nlattr *genl_attribute(struct nlmsghdr *reply, int type);

#endif
