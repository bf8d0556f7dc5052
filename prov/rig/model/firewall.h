/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The chains of nftables at which a packet to or from this host can be dropped. */
#ifndef RIG_FIREWALL_H
#define RIG_FIREWALL_H

#include "rig/model/snapshot.h"

enum rig_chain_family { RIG_CHAIN_INET, RIG_CHAIN_IP, RIG_CHAIN_IP6, RIG_CHAIN_NETDEV };

struct rig_chain {
	enum rig_chain_family family;
	char table[RIG_NAME_SIZE], name[RIG_NAME_SIZE];
	char netdev[RIG_NAME_SIZE]; /* set if it is for that one alone */
	bool outgoing;
};

struct rig_firewall {
	bool known; /* only root can read it */
	RIG_LIST(struct rig_chain) chains;
};

#endif
