/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * UDP to ff02::1 needs no privilege. With root there are also bare Ethernet frames, which need no
 * IPv6 and pass the host's firewall.
 */
#include "host/probe.h"

#include <linux/if_packet.h>
#include <net/ethernet.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#include "base/cli.h"
#include "decide/checks.h"
#include "observe/observe.h"

#define LOCAL_EXPERIMENTAL_ETHERTYPE 0x88b5
#define ROUND_MS 100
#define ROUNDS 3
#define MOST_AT_ONCE 1024
/* A link that has just come up cannot send until its address is no longer tentative. */
#define MAX_ROUNDS 22

struct message {
	uint64_t nonce;
	int32_t link, unused;
};

struct prober {
	const struct rig *rig;
	struct probe *probe;
	struct pollfd socket[2];
	in_port_t udp_port;
	uint64_t nonce;
};

enum { UDP, FRAMES };

int probe_key(const struct rig_port *port)
{
	if (port->link || port->transport != RIG_INFINIBAND)
		return port->link;
	return -(port->device_index * RIG_MAX_PORTS + port->number);
}

const struct rig_port *probe_port(const struct rig *rig, int key)
{
	rig_foreach(port, rig->ports)
		if (key < 0 && probe_key(port) == key)
			return port;
	return rig_port_of_link(rig, key);
}

const char *probe_name(const struct rig *rig, int key)
{
	return key < 0 && probe_port(rig, key) ? probe_port(rig, key)->name
					       : rig_link(rig, key)->name;
}

static bool is_infiniband(const struct rig *rig, int key)
{
	return probe_port(rig, key) && probe_port(rig, key)->transport == RIG_INFINIBAND;
}

static bool has_link(const struct rig *rig, int key)
{
	return is_infiniband(rig, key) ? probe_port(rig, key)->state == RIG_PORT_ACTIVE
				       : rig_link(rig, key)->carrier;
}

void probe_add(struct probe *probe, int link)
{
	if (link && !probe_find(probe, link))
		cli_append(probe->links)->link = link;
}

struct probe_link *probe_find(const struct probe *probe, int index)
{
	rig_foreach(link, probe->links)
		if (link->link == index)
			return link;
	return NULL;
}

static int open_udp(in_port_t *port)
{
	int fd = socket(AF_INET6, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), off = 0;
	struct sockaddr_in6 address = { .sin6_family = AF_INET6 };
	socklen_t length = sizeof(address);

	if (fd >= 0 && (setsockopt(fd, IPPROTO_IPV6, IPV6_MULTICAST_LOOP, &off, sizeof(off)) ||
			bind(fd, (struct sockaddr *)&address, length) ||
			getsockname(fd, (struct sockaddr *)&address, &length))) {
		close(fd);
		return -1;
	}
	*port = address.sin6_port;
	return fd;
}

static bool send_probe(const struct prober *prober, int sender, int link)
{
	struct message message = { .nonce = prober->nonce, .link = sender };
	struct sockaddr_in6 all_nodes = {
		.sin6_family = AF_INET6,
		.sin6_port = prober->udp_port,
		.sin6_addr.s6_addr = { 0xff, 0x02, [15] = 1 },
		.sin6_scope_id = (uint32_t)link,
	};
	struct sockaddr_ll broadcast = {
		.sll_family = AF_PACKET,
		.sll_protocol = htons(LOCAL_EXPERIMENTAL_ETHERTYPE),
		.sll_ifindex = link,
		.sll_halen = ETH_ALEN,
		.sll_addr = { 0xff, 0xff, 0xff, 0xff, 0xff, 0xff },
	};
	bool ethernet = strlen(rig_link(prober->rig, link)->mac) == 3 * ETH_ALEN - 1;
	bool sent = sendto(prober->socket[UDP].fd, &message, sizeof(message), 0,
			   (struct sockaddr *)&all_nodes, sizeof(all_nodes)) > 0;

	if (ethernet && sendto(prober->socket[FRAMES].fd, &message, sizeof(message), 0,
			       (struct sockaddr *)&broadcast, sizeof(broadcast)) > 0)
		sent = true;
	return sent;
}

/* A trunk may drop untagged frames, so a link also sends on each of its VLANs. */
static bool send_probes(const struct prober *prober, int link)
{
	bool sent = send_probe(prober, link, link);

	rig_foreach(vlan, prober->rig->links)
		if (vlan->vlan && vlan->parent == link && vlan->up)
			sent |= send_probe(prober, link, vlan->index);
	return sent;
}

static bool share_a_port(const struct rig *rig, int a, int b)
{
	const struct rig_port *port_a = probe_port(rig, a), *port_b = probe_port(rig, b);
	const struct rig_port bare_a = { .link = a }, bare_b = { .link = b };

	return rig_same_physical_port(rig, port_a ? port_a : &bare_a, port_b ? port_b : &bare_b);
}

/* A link that works goes before one that does not, and then one with the port's own counters. */
static int rank(const struct rig *rig, int link)
{
	const struct rig_port *port = probe_port(rig, link);
	bool works = has_link(rig, link) && !(port && rig_check_port(rig, port, NULL));
	bool is_virtual = rig_link(rig, link)->parent || (port && *port->physical_function);

	return 2 * works + !is_virtual;
}

/* All functions of a port hear what comes in, which would look like a switch. */
void probe_choose_senders(const struct rig *rig, struct probe *probe)
{
	rig_foreach(link, probe->links) {
		link->skipped = false;
		rig_foreach(other, probe->links) {
			int lead;

			if (other == link || link->skipped ||
			    !share_a_port(rig, link->link, other->link))
				continue;
			lead = rank(rig, other->link) - rank(rig, link->link);
			link->skipped = lead > 0 || (!lead && other < link);
		}
	}
}

bool probe_hears(const struct probe_link *link, const struct probe_link *sender)
{
	rig_foreach(known, link->heard)
		if (*known == sender->link)
			return true;
	return false;
}

void probe_add_arrival(struct probe *probe, int receiver, int sender)
{
	struct probe_link *link = probe_find(probe, receiver), *far = probe_find(probe, sender);

	if (link && far && link != far && !link->skipped && !far->skipped &&
	    !probe_hears(link, far))
		*cli_append(link->heard) = sender;
}

static void note_arrival(struct prober *prober, int netdev, int sender)
{
	const struct rig_link *vlan = rig_link(prober->rig, netdev);
	struct probe_link *trunk = vlan->vlan ? probe_find(prober->probe, vlan->parent) : NULL;

	probe_add_arrival(prober->probe, netdev, sender);
	if (!trunk || trunk->link == sender)
		return;
	rig_foreach(known, trunk->tagged)
		if (known->vlan == netdev && known->sender == sender)
			return;
	*cli_append(trunk->tagged) = (struct probe_arrival){ netdev, sender };
}

/* Of VLANs that heard equally many, every port takes the same one: the lowest. */
static void take_best_vlan(const struct rig *rig, struct probe *probe, struct probe_link *link)
{
	size_t most = link->heard.count;

	rig_foreach(arrival, link->tagged) {
		size_t count = 0;

		rig_foreach(other, link->tagged)
			count += other->vlan == arrival->vlan;
		if (count > most || (count == most && rig_link(rig, arrival->vlan)->vlan <
							      rig_link(rig, link->vlan)->vlan)) {
			most = count;
			link->vlan = arrival->vlan;
		}
	}
	if (link->vlan)
		link->heard.count = 0;
	rig_foreach(arrival, link->tagged)
		if (arrival->vlan == link->vlan)
			probe_add_arrival(probe, link->link, arrival->sender);
}

/* Returns false once the socket is empty. */
static bool receive_probe(struct prober *prober, int kind)
{
	union {
		struct sockaddr any;
		struct sockaddr_in6 udp;
		struct sockaddr_ll frame;
	} from = { .udp = { 0 } };
	socklen_t size = sizeof(from);
	struct message message;
	ssize_t length =
		recvfrom(prober->socket[kind].fd, &message, sizeof(message), 0, &from.any, &size);

	/* A link-local sender's scope is the netdev that the probe came in by. */
	if (length == sizeof(message) && message.nonce == prober->nonce)
		note_arrival(prober,
			     kind == UDP ? (int)from.udp.sin6_scope_id : from.frame.sll_ifindex,
			     message.link);
	return length >= 0;
}

/* On a switch each probe arrives once for each port, and a whole round would overflow a socket. */
static void receive_probes(struct prober *prober)
{
	for (int kind = UDP; kind <= FRAMES; kind++)
		for (int i = 0; i < MOST_AT_ONCE && receive_probe(prober, kind); i++)
			continue;
}

static void listen_until(struct prober *prober, int64_t deadline)
{
	for (int64_t left; (left = deadline - rig_now_ms()) > 0;) {
		poll(prober->socket, ARRAY_SIZE(prober->socket), (int)left);
		receive_probes(prober);
	}
}

/* More rounds only make up for lost probes, so they could add nothing to this. */
static bool all_hear_each_other(const struct probe *probe)
{
	rig_foreach(link, probe->links)
		if (link->heard.count + 1 < probe->links.count)
			return false;
	return probe->links.count > 1;
}

bool probe_run(const struct rig *rig, struct probe *probe)
{
	struct prober prober = { .rig = rig, .probe = probe, .nonce = (uint64_t)rig_now_ns() };
	int good_rounds = 0;

	if (getrandom(&prober.nonce, sizeof(prober.nonce), GRND_NONBLOCK) < 0)
		prober.nonce ^= (uint64_t)getpid();
	prober.socket[UDP] = (struct pollfd){ .fd = open_udp(&prober.udp_port), .events = POLLIN };
	prober.socket[FRAMES] = (struct pollfd){
		.fd = socket(AF_PACKET, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK,
			     htons(LOCAL_EXPERIMENTAL_ETHERTYPE)),
		.events = POLLIN,
	};

	probe->used_frames = prober.socket[FRAMES].fd >= 0;
	probe_choose_senders(rig, probe);
	probe_infiniband(rig, probe, prober.nonce);

	for (int round = 0; good_rounds < ROUNDS && round < MAX_ROUNDS; round++) {
		bool waiting = false;

		rig_foreach(link, probe->links) {
			const struct rig_link *netdev = rig_link(rig, link->link);

			if (!netdev->carrier || link->skipped || is_infiniband(rig, link->link))
				continue;
			link->sent |= send_probes(&prober, link->link);
			receive_probes(&prober);
			waiting |= !link->sent && netdev->ipv6 && !probe->hurried;
		}
		listen_until(&prober, rig_now_ms() + ROUND_MS);
		good_rounds += !waiting;
		if (all_hear_each_other(probe))
			break;
	}

	for (int kind = UDP; kind <= FRAMES; kind++)
		if (prober.socket[kind].fd >= 0)
			close(prober.socket[kind].fd);
	rig_foreach(link, probe->links)
		take_best_vlan(rig, probe, link);
	probe_form_groups(rig, probe);
	rig_foreach(link, probe->links)
		if (!link->sent && !link->skipped && !link->group && has_link(rig, link->link))
			return false;
	return true;
}

static bool reach_each_other(const struct rig *rig, const struct probe_link *a,
			     const struct probe_link *b)
{
	const struct rig_port *port_a = probe_port(rig, a->link),
			      *port_b = probe_port(rig, b->link);

	if (probe_hears(a, b) && probe_hears(b, a))
		return true;
	return port_a && port_b && !a->skipped && !b->skipped && has_link(rig, a->link) &&
	       has_link(rig, b->link) && rig_ports_are_routed(rig, port_a, port_b);
}

static void gather(const struct rig *rig, struct probe *probe, struct probe_link *member, int group)
{
	rig_foreach(link, probe->links) {
		if (link->group || link == member || !reach_each_other(rig, member, link))
			continue;
		member->group = link->group = group;
		gather(rig, probe, link, group);
	}
}

void probe_form_groups(const struct rig *rig, struct probe *probe)
{
	rig_foreach(link, probe->links)
		if (!link->group)
			gather(rig, probe, link, link->link);
}

bool probe_found_nothing(const struct probe *probe)
{
	rig_foreach(link, probe->links)
		if (link->group)
			return false;
	return true;
}

enum rig_effect probe_check_filters(const struct rig *rig, const struct probe *probe,
				    struct rig_findings *findings)
{
	enum rig_effect effect = RIG_FINE;
	struct rig_firewall firewall;

	rig_observe_firewall(&firewall);
	rig_foreach(link, probe->links) {
		if (link->skipped || link->group || is_infiniband(rig, link->link))
			continue;
		effect = rig_worse(effect,
				   rig_check_traffic_filters(rig, link->link, RIG_FAILS, findings));
		effect = rig_worse(effect,
				   rig_check_netdev_chains(rig, &firewall, link->link, findings));
	}
	free(firewall.chains.items);
	return effect;
}

void probe_free(struct probe *probe)
{
	rig_foreach(link, probe->links) {
		free(link->heard.items);
		free(link->tagged.items);
	}
	free(probe->links.items);
	*probe = (struct probe){ 0 };
}

/* A card can use the address of a bridge or bond, which then intercepts the probe frames. */
static bool hears_frames(const struct rig *rig, const struct rig_port *port)
{
	return port->transport != RIG_INFINIBAND && !rig_interceptor(rig, port, port->link);
}

enum rig_probe_result probe_path(const struct rig *rig, const struct rig_path *path)
{
	struct probe probe = { .hurried = true };
	enum rig_probe_result probes = RIG_PROBES_UNKNOWN;
	bool sent;

	if (rig_ports_are_routed(rig, path->port[0], path->port[1]))
		return probes;
	probe_add(&probe, probe_key(path->port[0]));
	probe_add(&probe, probe_key(path->port[1]));
	sent = probe_run(rig, &probe);
	if (probe.links.count && probe.links.items->group)
		probes = RIG_PROBES_ARRIVED;
	else if (sent && probe.used_frames && hears_frames(rig, path->port[0]) &&
		 hears_frames(rig, path->port[1]))
		probes = RIG_PROBES_LOST;
	probe_free(&probe);
	return probes;
}
