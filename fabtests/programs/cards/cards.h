/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Cards as their drivers' source and real readings show them, for a soft device to stand in for. */
#ifndef CARDS_H
#define CARDS_H

#include <stdbool.h>

/* Names the card by the first word of its row in docs/cards.md; or "A,B", for eth0 and eth1. */
#define CARD_VARIABLE "LOOPNIC_CARD"

enum quantity {
	NOTHING, /* a counter that stays 0 */
	WIRE_OUT,
	WIRE_IN,
	RDMA_OUT, /* with loops */
	RDMA_IN,
	RDMA_PACKETS_OUT,
	RDMA_PACKETS_IN,
	LOOPED,
	BROADCAST, /* the bytes of ARP */
	GAPS_SEEN,
	GAPS_REPORTED,
	DUPLICATES,
};

struct card_counter {
	const char *folder; /* under the port in sysfs, or "ethtool" */
	const char *name;
	enum quantity quantity;
	int header_bytes; /* what it counts for each packet, more than a netdev does */
	int unit;	  /* bytes to a count, if not 1 */
};

struct card {
	const char *name, *driver;
	bool is_infiniband, lacks_netdev, is_virtual_function;
	bool has_private_domain, counts_for_whole_device, lacks_flow_control;
	int refresh_ms;
	struct card_counter counters[20];
};

/* The card that the variable names for ethN. */
const struct card *card_of(int port);

#endif
