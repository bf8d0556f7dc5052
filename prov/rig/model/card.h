/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What a lab files about a port: which card it is on, and what it can carry. */
#ifndef RIG_CARD_H
#define RIG_CARD_H

#include "rig/model/counters.h"

#define RIG_MAX_LANES 8

/* The counters of the source RIG_LINK. */
#define RIG_FLAPS "flaps"
#define RIG_FEC_CORRECTED "fec_corrected"
#define RIG_FEC_CORRECTED_BITS "fec_corrected_bits"
#define RIG_FEC_UNCORRECTED "fec_uncorrected"
#define RIG_FEC_LANE "fec_corrected_lane_" /* and its number */

struct rig_pcie {
	double gigatransfers; /* a second, on each lane */
	int width;
};

/* What is not known is 0 or empty. */
struct rig_card {
	char guid[RIG_NAME_SIZE];
	char serial[RIG_NAME_SIZE];
	char board[RIG_NAME_SIZE];
	char driver_version[RIG_NAME_SIZE];

	enum rig_transport transport;
	double link_bps; /* after the line's encoding */
	char fec[8];	 /* the mode in use */
	int mtu;	 /* the netdev's */
	int rdma_mtu;	 /* the most payload in a packet; not on iWARP */
	bool vlan;

	char slot[RIG_NAME_SIZE];     /* the same for the ports that share a PCIe link */
	struct rig_pcie pcie;	      /* the narrowest link between the card and the processor */
	struct rig_pcie pcie_capable; /* what the card could do */
};

/* Each way, after the line's encoding. */
double rig_pcie_bps(struct rig_pcie pcie);
/* "8GT/s x16", or "". */
struct rig_text rig_pcie_text(struct rig_pcie pcie);
/* The rate of data of an InfiniBand link whose sysfs "rate" is @text, as "40 Gb/sec (4X QDR)". */
double rig_infiniband_bps(const char *text);
/* The value of a read-only keyword, such as "SN", in a PCI card's vital product data; or "". */
struct rig_text rig_vpd_value(const uint8_t *data, size_t size, const char keyword[2]);

#endif
