/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Where a switch or a router sends a frame. No I/O. NICs are sets, with a bit for each. */
#ifndef RELAY_SWITCH_H
#define RELAY_SWITCH_H

#include <linux/if_ether.h>

#include "model/base.h"

#define SWITCH_MOST_ADDRESSES 256

struct switch_address {
	uint8_t mac[ETH_ALEN];
	unsigned int nic;
};

/* As a router it is 10.0.N.0 on the link of NIC N, and passes IPv4 for 10.0.N.1 to that link. */
struct switch_table {
	unsigned int nics;
	bool is_router;
	struct switch_address learned[SWITCH_MOST_ADDRESSES];
	size_t count;
};

/* Returns the NICs that get this frame from NIC @from. A router rewrites it. */
unsigned int switch_forward(struct switch_table *table, unsigned int from, uint8_t *frame,
			    size_t length);

#endif
