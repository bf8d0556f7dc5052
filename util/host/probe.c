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
	const struct snapshot *snap;
	struct probe *probe;
	struct pollfd socket[2];
	in_port_t udp_port;
	uint64_t nonce;
};

enum { UDP, FRAMES };

int probe_key(const struct port *port)
{
	if (port->link || port->transport != TRANSPORT_INFINIBAND)
		return port->link;
	return -(port->device_index * MAX_PORTS + port->number);
}

const struct port *probe_port(const struct snapshot *snap, int key)
{
	list_foreach(port, snap->ports)
		if (key < 0 && probe_key(port) == key)
			return port;
	return port_of_link(snap, key);
}

const char *probe_name(const struct snapshot *snap, int key)
{
	return key < 0 && probe_port(snap, key) ? probe_port(snap, key)->name
						: link_by_index(snap, key)->name;
}

static bool is_infiniband(const struct snapshot *snap, int key)
{
	return probe_port(snap, key) && probe_port(snap, key)->transport == TRANSPORT_INFINIBAND;
}

static bool has_link(const struct snapshot *snap, int key)
{
	return is_infiniband(snap, key) ? probe_port(snap, key)->state == STATE_ACTIVE
					: link_by_index(snap, key)->carrier;
}

void probe_add(struct probe *probe, int link)
{
	if (link && !probe_find(probe, link))
		cli_append(probe->links)->link = link;
}

struct probe_link *probe_find(const struct probe *probe, int index)
{
	list_foreach(link, probe->links)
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
	bool ethernet = strlen(link_by_index(prober->snap, link)->mac) == 3 * ETH_ALEN - 1;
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

	list_foreach(vlan, prober->snap->links)
		if (vlan->vlan && vlan->parent == link && vlan->up)
			sent |= send_probe(prober, link, vlan->index);
	return sent;
}

static bool share_a_port(const struct snapshot *snap, int a, int b)
{
	const struct port *port_a = probe_port(snap, a), *port_b = probe_port(snap, b);
	const struct port bare_a = { .link = a }, bare_b = { .link = b };

	return same_physical_port(snap, port_a ? port_a : &bare_a, port_b ? port_b : &bare_b);
}

/* A link that works goes before one that does not, and then one with the port's own counters. */
static int rank(const struct snapshot *snap, int link)
{
	const struct port *port = probe_port(snap, link);
	bool works = has_link(snap, link) && !(port && check_port(snap, port, NULL));
	bool is_virtual = link_by_index(snap, link)->parent || (port && *port->physical_function);

	return 2 * works + !is_virtual;
}

/* All functions of a port hear what comes in, which would look like a switch. */
void probe_choose_senders(const struct snapshot *snap, struct probe *probe)
{
	list_foreach(link, probe->links) {
		link->skipped = false;
		list_foreach(other, probe->links) {
			int lead;

			if (other == link || link->skipped ||
			    !share_a_port(snap, link->link, other->link))
				continue;
			lead = rank(snap, other->link) - rank(snap, link->link);
			link->skipped = lead > 0 || (!lead && other < link);
		}
	}
}

bool probe_hears(const struct probe_link *link, const struct probe_link *sender)
{
	list_foreach(known, link->heard)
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

static void count_arrival(struct prober *prober, int netdev, int sender)
{
	const struct link *vlan = link_by_index(prober->snap, netdev);
	struct probe_link *trunk = vlan->vlan ? probe_find(prober->probe, vlan->parent) : NULL;

	probe_add_arrival(prober->probe, netdev, sender);
	if (!trunk || trunk->link == sender)
		return;
	list_foreach(known, trunk->tagged)
		if (known->vlan == netdev && known->sender == sender)
			return;
	*cli_append(trunk->tagged) = (struct probe_arrival){ netdev, sender };
}

/* Of VLANs that heard equally many, every port takes the same one: the lowest. */
static void take_best_vlan(const struct snapshot *snap, struct probe *probe,
			   struct probe_link *link)
{
	size_t most = link->heard.count;

	list_foreach(arrival, link->tagged) {
		size_t count = 0;

		list_foreach(other, link->tagged)
			count += other->vlan == arrival->vlan;
		if (count > most ||
		    (count == most && link_by_index(snap, arrival->vlan)->vlan <
					      link_by_index(snap, link->vlan)->vlan)) {
			most = count;
			link->vlan = arrival->vlan;
		}
	}
	if (link->vlan)
		link->heard.count = 0;
	list_foreach(arrival, link->tagged)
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
		count_arrival(prober,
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
	for (int64_t left; (left = deadline - clock_now_ms()) > 0;) {
		poll(prober->socket, ARRAY_SIZE(prober->socket), (int)left);
		receive_probes(prober);
	}
}

/* More rounds only make up for lost probes, so they could add nothing to this. */
static bool all_hear_each_other(const struct probe *probe)
{
	list_foreach(link, probe->links)
		if (link->heard.count + 1 < probe->links.count)
			return false;
	return probe->links.count > 1;
}

bool probe_run(const struct snapshot *snap, struct probe *probe)
{
	struct prober prober = { .snap = snap, .probe = probe, .nonce = (uint64_t)clock_now_ns() };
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
	probe_choose_senders(snap, probe);
	probe_infiniband(snap, probe, prober.nonce);

	for (int round = 0; good_rounds < ROUNDS && round < MAX_ROUNDS; round++) {
		bool waiting = false;

		list_foreach(link, probe->links) {
			const struct link *netdev = link_by_index(snap, link->link);

			if (!netdev->carrier || link->skipped || is_infiniband(snap, link->link))
				continue;
			link->sent |= send_probes(&prober, link->link);
			receive_probes(&prober);
			waiting |= !link->sent && netdev->ipv6 && !probe->hurried;
		}
		listen_until(&prober, clock_now_ms() + ROUND_MS);
		good_rounds += !waiting;
		if (all_hear_each_other(probe))
			break;
	}

	for (int kind = UDP; kind <= FRAMES; kind++)
		if (prober.socket[kind].fd >= 0)
			close(prober.socket[kind].fd);
	list_foreach(link, probe->links)
		take_best_vlan(snap, probe, link);
	probe_form_groups(snap, probe);
	list_foreach(link, probe->links)
		if (!link->sent && !link->skipped && !link->group && has_link(snap, link->link))
			return false;
	return true;
}

static bool reach_each_other(const struct snapshot *snap, const struct probe_link *a,
			     const struct probe_link *b)
{
	const struct port *port_a = probe_port(snap, a->link), *port_b = probe_port(snap, b->link);

	if (probe_hears(a, b) && probe_hears(b, a))
		return true;
	return port_a && port_b && !a->skipped && !b->skipped && has_link(snap, a->link) &&
	       has_link(snap, b->link) && ports_are_routed(snap, port_a, port_b);
}

static void gather(const struct snapshot *snap, struct probe *probe, struct probe_link *member,
		   int group)
{
	list_foreach(link, probe->links) {
		if (link->group || link == member || !reach_each_other(snap, member, link))
			continue;
		member->group = link->group = group;
		gather(snap, probe, link, group);
	}
}

void probe_form_groups(const struct snapshot *snap, struct probe *probe)
{
	list_foreach(link, probe->links)
		if (!link->group)
			gather(snap, probe, link, link->link);
}

bool probe_found_nothing(const struct probe *probe)
{
	list_foreach(link, probe->links)
		if (link->group)
			return false;
	return true;
}

enum effect probe_check_filters(const struct snapshot *snap, const struct probe *probe,
				struct findings *findings)
{
	enum effect effect = EFFECT_FINE;
	struct firewall firewall;

	observe_firewall(&firewall);
	list_foreach(link, probe->links) {
		if (link->skipped || link->group || is_infiniband(snap, link->link))
			continue;
		effect = effect_worse(
			effect, check_traffic_filters(snap, link->link, EFFECT_FAILS, findings));
		effect = effect_worse(effect,
				      check_netdev_chains(snap, &firewall, link->link, findings));
	}
	free(firewall.chains.items);
	return effect;
}

void probe_free(struct probe *probe)
{
	list_foreach(link, probe->links) {
		free(link->heard.items);
		free(link->tagged.items);
	}
	free(probe->links.items);
	*probe = (struct probe){ 0 };
}

/* A card can use the address of a bridge or bond, which then intercepts the probe frames. */
static bool hears_frames(const struct snapshot *snap, const struct port *port)
{
	return port->transport != TRANSPORT_INFINIBAND && !find_interceptor(snap, port, port->link);
}

enum probe_result probe_path(const struct snapshot *snap, const struct path *path)
{
	struct probe probe = { .hurried = true };
	enum probe_result probes = PROBES_UNKNOWN;
	bool sent;

	if (ports_are_routed(snap, path->port[0], path->port[1]))
		return probes;
	probe_add(&probe, probe_key(path->port[0]));
	probe_add(&probe, probe_key(path->port[1]));
	sent = probe_run(snap, &probe);
	if (probe.links.count && probe.links.items->group)
		probes = PROBES_ARRIVED;
	else if (sent && probe.used_frames && hears_frames(snap, path->port[0]) &&
		 hears_frames(snap, path->port[1]))
		probes = PROBES_LOST;
	probe_free(&probe);
	return probes;
}
