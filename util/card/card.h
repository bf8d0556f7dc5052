/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A port's card: what it is, what it can carry, and its counters. */
#ifndef CARD_CARD_H
#define CARD_CARD_H

#include "model/drivers.h"

/* What a lab files about a port: which card it is on, and what it can carry. */

#define MAX_LANES 8

struct pcie {
	double gigatransfers; /* a second, on each lane */
	int width;
};

/* The transceiver or cable end in a port. All texts are empty if it could not be read. */
struct module {
	char vendor[17], part[17], serial[17];
	bool is_known, has_temperature;
	double celsius;
	size_t lanes; /* 0 if it measures no light */
	double received_dbm[MAX_LANES];
};

#define MODULE_HALF_PAGE 128

/* Reads the half page at @offset, which is 0 or 128, from the two-wire @address. */
typedef bool module_reader(void *context, uint8_t address, uint8_t page, uint32_t offset,
			   uint8_t data[MODULE_HALF_PAGE]);
/* For SFP, QSFP and CMIS modules. */
struct module decode_module(module_reader *read, void *context);

/* What is not known is 0 or empty. */
struct card_info {
	char guid[NAME_SIZE];
	char serial[NAME_SIZE];
	char board[NAME_SIZE];
	char driver_version[NAME_SIZE];

	enum transport transport;
	double link_bps; /* after the line's encoding */
	int lanes;	 /* of an InfiniBand link */
	int least_lanes; /* that a healthy link of its speed has */
	char fec[8];	 /* the mode in use */
	int mtu;	 /* the netdev's */
	int rdma_mtu;	 /* the most payload in a packet; not on iWARP */
	bool vlan;
	struct module module;

	char slot[NAME_SIZE];	  /* the same for the ports that share a PCIe link */
	struct pcie pcie;	  /* the narrowest link between the card and the processor */
	struct pcie pcie_capable; /* what the card could do */
	struct pcie pcie_healthy; /* .pcie, if each link did what both of its ends support */
	int other_loops;	  /* that use the slot at the same time; the caller sets it */
};

/* Each way, after the line's encoding. */
double pcie_bps(struct pcie pcie);
/* "8GT/s x16", or "". */
struct text pcie_text(struct pcie pcie);
/* The rate of data of an InfiniBand link whose sysfs "rate" is @text, as "40 Gb/sec (4X QDR)". */
double infiniband_bps(const char *text);
/* Sets the card's rate and lanes from that text. */
void take_infiniband_rate(const char *text, struct card_info *card);
/* The value of a read-only keyword, such as "SN", in a PCI card's vital product data; or "". */
struct text vpd_value(const uint8_t *data, size_t size, const char keyword[2]);

/* What a loop's cards allow. */

struct ceiling {
	double payload_bps;	/* of both ways together, if both are in use; 0 if not known */
	const char *limited_by; /* "link" or "pcie"; NULL if not known */
};

/*
 * What the cards reach with messages of @size, if no link is degraded. @family is AF_INET or
 * AF_INET6.
 */
struct ceiling rate_ceiling(const struct card_info cards[2], int family, size_t size,
			    bool both_ways);

/* A sentence if the port's InfiniBand or PCIe link is known to be degraded, or "". */
struct text link_shortfall(const struct card_info *card);
/* Why a PCIe link that is not degraded cannot feed the port, or "". */
struct text pcie_shortfall(const struct card_info *card);

/* Reading a port's card. */

/*
 * After observe_details(). @link is the netdev that has the address in use, or 0. This opens
 * the device. Some cards show their serial number to root only.
 */
struct card_info observe_card(const struct snapshot *snap, const struct port *port, int link);
/* Only root can read it. */
struct module observe_module(const struct snapshot *snap, const struct port *port);
/* The part of a card that is in a PCI function's @folder of sysfs, and in those above it. */
void observe_pci(const char *folder, struct card_info *card);

/* Reading the ports' counters. */

struct counter_list {
	LIST_OF(struct counter) list;
};

/* Every counter that the port offers, with no role. The caller frees the list. */
struct counter_list list_counters(const struct snapshot *snap, const struct port *port);

/* A reader asks ethtool once, so it serves for one reading of each counter. */
struct counter_reader *counters_open(const struct snapshot *snap, const struct port *port);
struct count counters_read(struct counter_reader *reader, const struct counter *counter);
void counters_close(struct counter_reader *reader);

/* The sum of the row's counters in @role, in bytes unless they count packets. */
struct count read_role(const struct snapshot *snap, const struct port *port,
		       const struct driver *driver, enum counter_role role);

#endif
