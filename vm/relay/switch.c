/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "switch.h"

#include <arpa/inet.h>
#include <netinet/if_ether.h>
#include <netinet/ip.h>
#include <string.h>

#define SUBNET(nic) (10U << 24 | (uint32_t)(nic) << 8)

static const uint8_t router_mac[ETH_ALEN] = { 0x52, 0x54, 0x00, 0x00, 0x01, 0x00 };

static bool is_multicast(const uint8_t *mac)
{
	return mac[0] & 1;
}

static struct switch_address *find(struct switch_table *table, const uint8_t *mac)
{
	for (size_t i = 0; i < table->count && i < SWITCH_MOST_ADDRESSES; i++)
		if (!memcmp(table->learned[i].mac, mac, ETH_ALEN))
			return &table->learned[i];
	return NULL;
}

static unsigned int bridge(struct switch_table *table, unsigned int from, const uint8_t *frame)
{
	const uint8_t *source = frame + ETH_ALEN;
	struct switch_address *address = find(table, source);

	if (!is_multicast(source)) {
		/* A full table forgets its oldest address. */
		if (!address)
			address = &table->learned[table->count++ % SWITCH_MOST_ADDRESSES];
		memcpy(address->mac, source, ETH_ALEN);
		address->nic = from;
	}
	address = find(table, frame);
	return (address ? 1U << address->nic : table->nics) & ~(1U << from);
}

static unsigned int address_to(const struct switch_table *table, unsigned int nic, uint8_t *frame)
{
	memcpy(frame, table->learned[nic].mac, ETH_ALEN);
	memcpy(frame + ETH_ALEN, router_mac, ETH_ALEN);
	return 1U << nic;
}

static unsigned int answer_arp(const struct switch_table *table, unsigned int from, uint8_t *frame)
{
	const uint32_t gateway = htonl(SUBNET(from));
	struct ether_arp arp;

	memcpy(&arp, frame + ETH_HLEN, sizeof(arp));
	if (arp.arp_op != htons(ARPOP_REQUEST) ||
	    memcmp(arp.arp_tpa, &gateway, sizeof(gateway)) != 0)
		return 0;
	arp.arp_op = htons(ARPOP_REPLY);
	memcpy(arp.arp_tha, arp.arp_sha, ETH_ALEN);
	memcpy(arp.arp_tpa, arp.arp_spa, sizeof(gateway));
	memcpy(arp.arp_sha, router_mac, ETH_ALEN);
	memcpy(arp.arp_spa, &gateway, sizeof(gateway));
	memcpy(frame + ETH_HLEN, &arp, sizeof(arp));
	return address_to(table, from, frame);
}

static unsigned int route_ipv4(const struct switch_table *table, uint8_t *frame)
{
	struct iphdr ip;
	unsigned int to, sum;

	memcpy(&ip, frame + ETH_HLEN, sizeof(ip));
	to = ntohl(ip.daddr) >> 8 & 31;
	if (memcmp(frame, router_mac, ETH_ALEN) != 0 || ntohl(ip.daddr) != SUBNET(to) + 1 ||
	    !(table->nics & 1U << to) || ip.ttl <= 1)
		return 0;
	/* The checksum is updated as in RFC 1141, so that a damaged header stays damaged. */
	ip.ttl--;
	sum = ntohs(ip.check) + 0x100;
	ip.check = htons(sum + (sum >> 16));
	memcpy(frame + ETH_HLEN, &ip, sizeof(ip));
	return address_to(table, to, frame);
}

static unsigned int route(struct switch_table *table, unsigned int from, uint8_t *frame,
			  size_t length)
{
	unsigned int type = frame[ETH_HLEN - 2] << 8 | frame[ETH_HLEN - 1];

	/* Each link has one host, so the router need not ask for its address. */
	memcpy(table->learned[from].mac, frame + ETH_ALEN, ETH_ALEN);
	if (type == ETH_P_ARP && length >= ETH_HLEN + sizeof(struct ether_arp))
		return answer_arp(table, from, frame);
	if (type == ETH_P_IP && length >= ETH_HLEN + sizeof(struct iphdr))
		return route_ipv4(table, frame);
	return 0;
}

unsigned int switch_forward(struct switch_table *table, unsigned int from, uint8_t *frame,
			    size_t length)
{
	if (length < ETH_HLEN)
		return 0;
	return table->is_router ? route(table, from, frame, length) : bridge(table, from, frame);
}
