/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A port's card: what it is, what it can carry, and its counters. */
#ifndef CARD_CARD_H
#define CARD_CARD_H

#include "model/drivers.h"

/* What a lab files about a port: which card it is on, and what it can carry. */

#define RIG_MAX_LANES 8

struct rig_pcie {
	double gigatransfers; /* a second, on each lane */
	int width;
};

/* The transceiver or cable end in a port. All texts are empty if it could not be read. */
struct rig_module {
	char vendor[17], part[17], serial[17];
	bool is_known, has_temperature;
	double celsius;
	size_t lanes; /* 0 if it measures no light */
	double received_dbm[RIG_MAX_LANES];
};

#define RIG_MODULE_HALF_PAGE 128

/* Reads the half page at @offset, which is 0 or 128, from the two-wire @address. */
typedef bool rig_module_reader(void *context, uint8_t address, uint8_t page, uint32_t offset,
			       uint8_t data[RIG_MODULE_HALF_PAGE]);
/* For SFP, QSFP and CMIS modules. */
struct rig_module rig_decode_module(rig_module_reader *read, void *context);

/* What is not known is 0 or empty. */
struct rig_card {
	char guid[RIG_NAME_SIZE];
	char serial[RIG_NAME_SIZE];
	char board[RIG_NAME_SIZE];
	char driver_version[RIG_NAME_SIZE];

	enum rig_transport transport;
	double link_bps; /* after the line's encoding */
	int lanes;	 /* of an InfiniBand link */
	int least_lanes; /* that a healthy link of its speed has */
	char fec[8];	 /* the mode in use */
	int mtu;	 /* the netdev's */
	int rdma_mtu;	 /* the most payload in a packet; not on iWARP */
	bool vlan;
	struct rig_module module;

	char slot[RIG_NAME_SIZE];     /* the same for the ports that share a PCIe link */
	struct rig_pcie pcie;	      /* the narrowest link between the card and the processor */
	struct rig_pcie pcie_capable; /* what the card could do */
	struct rig_pcie pcie_healthy; /* .pcie, if each link did what both of its ends support */
	int other_loops;	      /* that use the slot at the same time; the caller sets it */
};

/* Each way, after the line's encoding. */
double rig_pcie_bps(struct rig_pcie pcie);
/* "8GT/s x16", or "". */
struct rig_text rig_pcie_text(struct rig_pcie pcie);
/* The rate of data of an InfiniBand link whose sysfs "rate" is @text, as "40 Gb/sec (4X QDR)". */
double rig_infiniband_bps(const char *text);
/* Sets the card's rate and lanes from that text. */
void rig_take_infiniband_rate(const char *text, struct rig_card *card);
/* The value of a read-only keyword, such as "SN", in a PCI card's vital product data; or "". */
struct rig_text rig_vpd_value(const uint8_t *data, size_t size, const char keyword[2]);

/* What a loop's cards allow. */

struct rig_ceiling {
	double payload_bps;	/* of both ways together, if both are in use; 0 if not known */
	const char *limited_by; /* "link" or "pcie"; NULL if not known */
};

/*
 * What the cards reach with messages of @size, if no link is degraded. @family is AF_INET or
 * AF_INET6.
 */
struct rig_ceiling rig_ceiling(const struct rig_card cards[2], int family, size_t size,
			       bool both_ways);

/* A sentence if the port's InfiniBand or PCIe link is known to be degraded, or "". */
struct rig_text rig_link_shortfall(const struct rig_card *card);
/* Why a PCIe link that is not degraded cannot feed the port, or "". */
struct rig_text rig_pcie_shortfall(const struct rig_card *card);

/* Reading a port's card. */

/*
 * After rig_observe_details(). @link is the netdev that has the address in use, or 0. This opens
 * the device. Some cards show their serial number to root only.
 */
struct rig_card rig_observe_card(const struct rig *rig, const struct rig_port *port, int link);
/* Only root can read it. */
struct rig_module rig_observe_module(const struct rig *rig, const struct rig_port *port);
/* The part of a card that is in a PCI function's @folder of sysfs, and in those above it. */
void rig_observe_pci(const char *folder, struct rig_card *card);

/* Reading the ports' counters. */

struct rig_counter_list {
	RIG_LIST(struct rig_counter) list;
};

/* Every counter that the port offers, with no role. The caller frees the list. */
struct rig_counter_list rig_list_counters(const struct rig *rig, const struct rig_port *port);

/* A reader asks ethtool once, so it serves for one reading of each counter. */
struct rig_counter_reader *rig_counters_open(const struct rig *rig, const struct rig_port *port);
struct rig_count rig_counters_read(struct rig_counter_reader *reader,
				   const struct rig_counter *counter);
void rig_counters_close(struct rig_counter_reader *reader);

/* The sum of the row's counters in @role, in bytes unless they count packets. */
struct rig_count rig_read_role(const struct rig *rig, const struct rig_port *port,
			       const struct rig_driver *driver, enum rig_counter_role role);

#endif
