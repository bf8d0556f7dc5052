/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Whether traffic between two local addresses takes the cable, and which addresses to use. */
#ifndef DECIDE_PATH_H
#define DECIDE_PATH_H

#include "decide/loop.h"
#include "model/snapshot.h"

/* Two ports and an address on each, or on neither. The checks treat both directions alike. */
struct path {
	const struct port *port[2];
	const struct link_addr *addr[2];
};

/* The faults of these addresses; check_ports() has those of the ports. */
enum effect check_path(const struct snapshot *snap, const struct path *path,
		       struct findings *findings);
/* The faults of the netdevs under the addresses, which another family would not get round. */
enum effect check_links(const struct snapshot *snap, const struct path *path,
			struct findings *findings);

/* Parts of those two. */
enum effect check_ipv4_filters(const struct snapshot *snap, const struct path *path,
			       struct findings *findings);
enum effect check_neighbour(const struct snapshot *snap, const struct link_addr *own,
			    const struct link_addr *peer, struct findings *findings);
enum effect report_tentative(const struct snapshot *snap, const struct link_addr *addr,
			     struct findings *findings);
/* Reports tc and XDP on the netdev with @effect, or as an error if they are sure to drop. */
enum effect check_traffic_filters(const struct snapshot *snap, int link, enum effect effect,
				  struct findings *findings);

/* Below this, a netdev loses its IPv6 addresses. */
#define LEAST_IPV6_MTU 1280
struct fix *fix_mtu(const struct snapshot *snap, int index, int mtu);

/* "rxe0 (eth0) 192.168.1.100" */
struct text path_end_text(const struct snapshot *snap, const struct path *path, int end);
/* The `up` command for the path's ports, and its two addresses in words. */
struct fix *path_fix(const struct path *path);
struct text path_text(const struct path *path);

/* Whether policy rules send @from's packets for @to out of @from's netdev. */
bool addrs_are_steered(const struct snapshot *snap, const struct link_addr *from,
		       const struct link_addr *to);
/* Whether a local route wins even for a sender that is bound to its netdev, as RoCE's is. */
bool is_routed_locally(const struct snapshot *snap, const struct link_addr *from,
		       const struct link_addr *to);
/* The gateway by which @own reaches @peer, if the two are on either side of a router; else NULL. */
const struct ip_addr *gateway_to(const struct snapshot *snap, const struct link_addr *own,
				 const struct link_addr *peer);
/* Whether some addresses of the two ports are. */
bool ports_are_routed(const struct snapshot *snap, const struct port *a, const struct port *b);
/* Whether the addresses are link-local, and the ports are on either side of a router. */
bool stops_at_router(const struct snapshot *snap, const struct path *path);
/* rdma_cm rejects a request unless the netdev that it came by has a route back. */
bool has_route_back(const struct snapshot *snap, const struct link_addr *own,
		    const struct link_addr *peer);

enum { RP_FILTER_STRICT = 1, RP_FILTER_LOOSE };
enum {
	ARP_IGNORE_OTHER_NETDEVS = 1,
	ARP_IGNORE_OTHER_SUBNETS,
	ARP_IGNORE_HOST_SCOPE,
	ARP_IGNORE_ALL = 8,
};
/* Whether arp_ignore keeps @own's netdev from telling @peer its MAC. */
bool ignores_arp(const struct snapshot *snap, const struct link_addr *own,
		 const struct link_addr *peer);
/* The netdev's settings, combined with those of "all" as the kernel does it. */
struct ipv4_conf effective_conf(const struct snapshot *snap, const struct link *link);

/* Whether the two addresses are on one subnet of one VLAN. */
bool are_adjacent(const struct snapshot *snap, const struct link_addr *a,
		  const struct link_addr *b);

/* Of a port's addresses in one family, only the first so many are considered. */
#define MAX_CANDIDATES 32

struct addr_set {
	const struct link_addr *addr[MAX_CANDIDATES];
	size_t count;
};

void end_addresses(const struct snapshot *snap, const struct loop_end *end, enum ip_family family,
		   struct addr_set *set);
/* Whether plain verbs should connect the two ports with no address. */
bool goes_without_addresses(const struct snapshot *snap, const struct port *const port[2]);
/* @peer may be NULL. */
enum effect report_no_address(const struct snapshot *snap, const struct port *own,
			      const struct port *peer, unsigned int families,
			      struct findings *findings);

/*
 * Picks an address for each end of @path that has none, from @families: IPv4 where that passes
 * its checks, else link-local, else global IPv6. @end holds two. Both sides reach the same answer.
 */
bool choose_addresses(const struct snapshot *snap, const struct loop_end *end,
		      unsigned int families, struct path *path);

/* The local port that a static neighbour entry gives for an address that is not local, or NULL. */
const struct port *alias_target(const struct snapshot *snap, const struct neighbour *entry);
/* For an address of ours that another host, with the MAC @holder, has answered for. */
enum effect report_clash(const struct snapshot *snap, const struct link_addr *addr,
			 const char *holder, struct findings *findings);
enum effect report_alias(const struct snapshot *snap, const struct neighbour *entry,
			 enum effect effect, struct findings *findings);

/* The kernel's route look-up, replayed on a snapshot. */

struct route_flow {
	struct ip_addr from; /* none for a socket that is not bound */
	struct ip_addr to;
	int out_link;  /* the netdev that the look-up is tied to, or 0 */
	int vrf_link;  /* without that, the netdev whose VRF it is made in */
	bool incoming; /* a look-up for an arriving request, which `iif lo` rules miss */
};

/* The route that the kernel would take, or NULL if there is none. */
const struct route *route_lookup(const struct snapshot *snap, const struct route_flow *flow);
/* The blackhole, prohibit or unreachable rule that ends the look-up, or NULL. */
const struct rule *rejecting_rule(const struct snapshot *snap, const struct route_flow *flow);
/* Whether the route that `up` made for the two has gone, so that its rule rejects their traffic. */
bool steering_is_lost(const struct snapshot *snap, const struct link_addr *from,
		      const struct link_addr *to);
bool route_flow_leaves_by(const struct snapshot *snap, const struct route_flow *flow, int link);

/* What datagrams showed of a path. Sizes are of IP packets, and counts by the sender's side. */
struct path_survey {
	int size_in_use;
	int largest; /* that passed both ways; 0 if none did, or none could be sent */
	int sent[2], lost[2], damaged[2];
};

enum effect check_survey(const struct snapshot *snap, const struct path *path,
			 const struct path_survey *survey, struct findings *findings);
enum effect report_damage(const struct path *path, const char *extent, struct findings *findings);

/* Why a connection or a probe got no answer. */

/* What link-scope probes between two ports showed. */
enum probe_result {
	PROBES_UNKNOWN, /* they could not be sent, or the firewall may have had them */
	PROBES_LOST,
	PROBES_ARRIVED,
};

/* For a path that passed its checks, but whose connection ended with @failure. It needs @findings.
 */
enum effect explain_no_answer(const struct snapshot *snap, const struct path *path,
			      enum probe_result probes, const struct firewall *firewall,
			      const char *failure, struct findings *findings);

/*
 * For a @path of the snapshot @then, on which traffic has failed: reports what has changed by @now.
 * With @all_faults, it also reports the faults that were there from the start.
 */
enum effect check_changes(const struct snapshot *then, const struct snapshot *now,
			  const struct path *path, bool all_faults, struct findings *findings);
/* For a firewall whose rules have changed meanwhile. */
enum effect check_new_firewall(const struct snapshot *snap, const struct path *path,
			       const struct firewall *firewall, struct findings *findings);

/* For a netdev that hears no probe: the chains that could drop even bare frames. */
enum effect check_netdev_chains(const struct snapshot *snap, const struct firewall *firewall,
				int link, struct findings *findings);
/* What would keep probes from pairing the ports of @group, or any if it is NULL; else EFFECT_FINE.
 */
enum effect explain_unpaired(const struct snapshot *snap, const char *group,
			     struct findings *findings);

#endif
