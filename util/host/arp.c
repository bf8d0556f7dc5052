/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The probes of RFC 5227. Their sender's address is 0, so they change nobody's neighbour table. */
#include <ifaddrs.h>
#include <net/ethernet.h>
#include <net/if_arp.h>
#include <netpacket/packet.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/cli.h"
#include "host/probe.h"
#include "observe/observe.h"

#define ROUNDS 3
#define ROUND_MS 80
#define MOST_AT_ONCE 1024
#define IPV4_BYTES 4
/* IPoIB's */
#define LONGEST_MAC 20

/* The addresses are the sender's MAC and IP address, and then the target's. */
struct packet {
	struct arphdr header;
	uint8_t addresses[2 * (LONGEST_MAC + IPV4_BYTES)];
};

static size_t size_of(const struct packet *packet)
{
	return sizeof(packet->header) + 2 * ((size_t)packet->header.ar_hln + IPV4_BYTES);
}

static uint8_t *ip_in(struct packet *packet, bool of_target)
{
	size_t mac = packet->header.ar_hln;

	return packet->addresses + mac + (of_target ? IPV4_BYTES + mac : 0);
}

static void send_probe(int fd, const struct ifaddrs *netdev, const struct link_addr *addr)
{
	const struct sockaddr_ll *own = (const void *)netdev->ifa_addr;
	size_t mac_at = offsetof(struct sockaddr_ll, sll_addr);
	struct sockaddr_storage everyone = { 0 };
	struct packet packet = { 0 };

	if (!own || own->sll_family != AF_PACKET || own->sll_ifindex != addr->link ||
	    own->sll_halen > LONGEST_MAC || !netdev->ifa_broadaddr)
		return;
	packet.header = (struct arphdr){ htons(own->sll_hatype), htons(ETHERTYPE_IP),
					 own->sll_halen, IPV4_BYTES, htons(ARPOP_REQUEST) };
	memcpy(packet.addresses, (const char *)own + mac_at, own->sll_halen);
	memcpy(ip_in(&packet, true), addr->ip.bytes, IPV4_BYTES);
	memcpy(&everyone, netdev->ifa_broadaddr, mac_at + own->sll_halen);
	((struct sockaddr_ll *)&everyone)->sll_protocol = htons(ETHERTYPE_ARP);
	sendto(fd, &packet, size_of(&packet), 0, (struct sockaddr *)&everyone, sizeof(everyone));
}

/* A host that probes for the same address is about to take it. */
static void take_in(const struct snapshot *snap, struct packet *packet, int link,
		    struct address_claims *claims)
{
	static const uint8_t none[IPV4_BYTES];
	bool is_probe = !memcmp(ip_in(packet, false), none, IPV4_BYTES);

	list_foreach(claim, claims->list) {
		struct text mac = { "" };

		if (claim->addr.link != link ||
		    memcmp(ip_in(packet, is_probe), claim->addr.ip.bytes, IPV4_BYTES) != 0 ||
		    (is_probe && find_addr(snap, &claim->addr.ip, 0)))
			continue;
		for (int i = 0; i < packet->header.ar_hln; i++)
			text_join(&mac, ":", text_format("%02x", packet->addresses[i]).text);
		if (!has_mac(snap, mac.text))
			claim->holder = mac;
	}
}

static void receive(int fd, const struct snapshot *snap, struct address_claims *claims)
{
	for (int i = 0; i < MOST_AT_ONCE; i++) {
		/* InfiniBand's addresses are longer than struct sockaddr_ll holds. */
		union {
			struct sockaddr_ll link;
			struct sockaddr_storage room;
		} from = { 0 };
		struct packet packet = { 0 };
		ssize_t length = recvfrom(fd, &packet, sizeof(packet), 0, (struct sockaddr *)&from,
					  &(socklen_t){ sizeof(from) });

		if (length < 0)
			return;
		if (packet.header.ar_pln == IPV4_BYTES && (size_t)length >= size_of(&packet))
			take_in(snap, &packet, from.link.sll_ifindex, claims);
	}
}

static bool has_holder(const struct address_claims *claims)
{
	list_foreach(claim, claims->list)
		if (*claim->holder.text)
			return true;
	return false;
}

static void run_round(int fd, const struct snapshot *snap, const struct ifaddrs *netdevs,
		      struct address_claims *claims)
{
	int64_t deadline;

	list_foreach(claim, claims->list) {
		for (const struct ifaddrs *netdev = netdevs; netdev; netdev = netdev->ifa_next)
			send_probe(fd, netdev, &claim->addr);
		/* On a switch, each probe arrives once for each of our ports. */
		receive(fd, snap, claims);
	}
	deadline = clock_now_ms() + ROUND_MS;
	for (int64_t left; (left = deadline - clock_now_ms()) > 0;) {
		poll(&(struct pollfd){ fd, POLLIN }, 1, (int)left);
		receive(fd, snap, claims);
	}
}

bool arp_find_holders(const struct snapshot *snap, struct address_claims *claims)
{
	int fd = socket(AF_PACKET, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, htons(ETHERTYPE_ARP));
	struct ifaddrs *netdevs = NULL;

	if (fd < 0)
		return false;
	if (claims->list.count && !getifaddrs(&netdevs))
		for (int round = 0; round < ROUNDS && !has_holder(claims); round++)
			run_round(fd, snap, netdevs, claims);
	freeifaddrs(netdevs);
	close(fd);
	return has_holder(claims);
}

enum effect arp_check_paths(const struct snapshot *snap, const struct paths *paths,
			    struct findings *findings)
{
	struct address_claims claims = { 0 };
	enum effect effect = EFFECT_FINE;

	list_foreach(addr, snap->addrs) {
		const struct port *port = port_of_link(snap, addr->link);
		bool is_used = false;

		list_foreach(path, paths->list)
			is_used |= port == path->port[0] || port == path->port[1];
		if (is_used && addr->ip.family == AF_INET)
			cli_append(claims.list)->addr = *addr;
	}
	arp_find_holders(snap, &claims);
	list_foreach(claim, claims.list)
		if (*claim->holder.text)
			effect = report_clash(snap, &claim->addr, claim->holder.text, findings);
	free(claims.list.items);
	return effect;
}
