/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Of a link, only what every packet must carry is taken off; acknowledgements are not. */
#include "card/card.h"

#include <string.h>
#include <sys/param.h>

#define ETHERNET_BYTES (8 + 14 + 4 + 12) /* preamble, header, checksum and gap */
#define VLAN_BYTES 4
#define IPV4_BYTES 20
#define IPV6_BYTES 40
#define TCP_BYTES 20
#define ROCE_BYTES (8 + 12 + 4)		  /* UDP, base transport header and invariant CRC */
#define INFINIBAND_BYTES (8 + 12 + 4 + 2) /* local route header, the same two, and variant CRC */
#define IWARP_MESSAGE_BYTES (2 + 14 + 4)  /* MPA length, tagged DDP header and CRC */
#define PAYLOAD_ALIGNMENT 4
/*
 * The payload's share of a PCIe link that is busy both ways: each 256 bytes take a header of 24,
 * each 512 a read request of 24, and the link's own acknowledgements and credits about 5%.
 */
#define PCIE_PAYLOAD_SHARE (256.0 / (256 + 24 + 12) * 0.95)

/* What a message takes of the link's time, in bytes; 0 if that is not known. */
static double wire_bytes(const struct card_info cards[2], int family, size_t size)
{
	int ip = family == AF_INET ? IPV4_BYTES : IPV6_BYTES;
	int frame = ETHERNET_BYTES + (cards[0].vlan && cards[1].vlan ? VLAN_BYTES : 0) + ip;
	int segment = MIN(cards[0].mtu, cards[1].mtu) - ip - TCP_BYTES;
	int mtu = MIN(cards[0].rdma_mtu, cards[1].rdma_mtu);
	size_t padded = roundup(size, PAYLOAD_ALIGNMENT), packets;

	/* TCP packs messages into full segments. */
	if (cards[0].transport == TRANSPORT_IWARP)
		return segment > 0 ? (double)(padded + IWARP_MESSAGE_BYTES) *
					     (segment + TCP_BYTES + frame) / segment
				   : 0;
	if (mtu <= 0)
		return 0;
	packets = howmany(padded, (size_t)mtu);
	return (double)padded + (double)packets * (cards[0].transport == TRANSPORT_INFINIBAND
							   ? INFINIBAND_BYTES
							   : frame + ROCE_BYTES);
}

static double healthy_link_bps(const struct card_info *card)
{
	return card->lanes < card->least_lanes ? card->link_bps * card->least_lanes / card->lanes
					       : card->link_bps;
}

static double healthy_pcie_bps(const struct card_info *card)
{
	return MAX(pcie_bps(card->pcie), pcie_bps(card->pcie_healthy));
}

struct ceiling rate_ceiling(const struct card_info cards[2], int family, size_t size,
			    bool both_ways)
{
	double wire = wire_bytes(cards, family, size), ways = both_ways ? 2 : 1;
	double link = MIN(healthy_link_bps(&cards[0]), healthy_link_bps(&cards[1]));
	/* A single card both reads and writes every byte, which loads its PCIe link both ways. */
	bool one_slot = *cards[0].slot && !strcmp(cards[0].slot, cards[1].slot);
	struct ceiling ceiling = { 0 };

	if (wire <= 0 || link <= 0)
		return ceiling;
	ceiling = (struct ceiling){ ways * link * (double)size / wire, "link" };
	for (int side = 0; side < 2; side++) {
		double bus = healthy_pcie_bps(&cards[side]) * PCIE_PAYLOAD_SHARE *
			     (one_slot ? 1 : ways) / (1 + cards[side].other_loops);

		if (bus > 0 && bus < ceiling.payload_bps)
			ceiling = (struct ceiling){ bus, "pcie" };
	}
	return ceiling;
}

struct text link_shortfall(const struct card_info *card)
{
	double bus = pcie_bps(card->pcie);
	struct text text = { "" };

	if (card->lanes < card->least_lanes)
		text = text_format(
			"Its InfiniBand link trained at %dX, and should have at least %d lanes.",
			card->lanes, card->least_lanes);
	if (bus > 0 && bus < card->link_bps && bus < healthy_pcie_bps(card))
		text_join(&text, " ",
			  text_format("Its PCIe link trained at %s, though card and slot support "
				      "%s: it carries %.0f Gb/s, and the port needs %.0f Gb/s.",
				      pcie_text(card->pcie).text,
				      pcie_text(card->pcie_healthy).text, bus / 1e9,
				      card->link_bps / 1e9)
				  .text);
	return text;
}

struct text pcie_shortfall(const struct card_info *card)
{
	double bus = pcie_bps(card->pcie);
	struct text cure = { "" };

	if (bus <= 0 || bus >= card->link_bps || bus < healthy_pcie_bps(card))
		return cure;
	if (pcie_bps(card->pcie_capable) > bus)
		cure = text_format("; the card can do %s, so try another slot",
				   pcie_text(card->pcie_capable).text);
	return text_format("its PCIe link, %s, carries %.0f Gb/s, and the port needs %g%s",
			   pcie_text(card->pcie).text, bus / 1e9, card->link_bps / 1e9, cure.text);
}
