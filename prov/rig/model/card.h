/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What a lab files about a port: which card it is on, what it can carry, and how its link fares. */
#ifndef RIG_CARD_H
#define RIG_CARD_H

#include "rig/model/counters.h"

#define RIG_MAX_LANES 8

struct rig_pcie {
	double gigatransfers; /* a second, on each lane */
	int width;
};

/* What is not known is 0 or empty. */
struct rig_card {
	char guid[RIG_NAME_SIZE];
	char serial[RIG_NAME_SIZE];
	char board[RIG_NAME_SIZE];
	char firmware[RIG_NAME_SIZE];
	char driver[RIG_NAME_SIZE];
	char driver_version[RIG_NAME_SIZE];

	enum rig_transport transport;
	double link_bps; /* after the line's encoding */
	int mtu;	 /* the netdev's */
	int rdma_mtu;	 /* the most payload in a packet; not on iWARP */
	bool vlan;

	char slot[RIG_NAME_SIZE];     /* the same for the ports that share a PCIe link */
	struct rig_pcie pcie;	      /* the narrowest link between the card and the processor */
	struct rig_pcie pcie_capable; /* what the card could do */
};

struct rig_link_health {
	char fec[16];			/* the mode in use: "off", "rs", "baser" or "llrs" */
	struct rig_count fec_corrected; /* blocks */
	struct rig_count fec_corrected_bits;
	struct rig_count fec_uncorrected;
	struct rig_count symbol_errors;
	struct rig_count flaps;
	int lanes;
	struct rig_count lane_errors[RIG_MAX_LANES]; /* what FEC corrected on each */
};

#endif
