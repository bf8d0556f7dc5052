/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Whether traffic between two local addresses takes the cable, and which addresses to use. */
#ifndef RIG_PATH_H
#define RIG_PATH_H

#include "decide/loop.h"
#include "model/snapshot.h"

/* Two ports and an address on each, or on neither. The checks treat both directions alike. */
struct rig_path {
	const struct rig_port *port[2];
	const struct rig_addr *addr[2];
};

/* The faults of these addresses; rig_check_ports() has those of the ports. */
enum rig_effect rig_check_path(const struct rig *rig, const struct rig_path *path,
			       struct rig_findings *findings);
/* The faults of the netdevs under the addresses, which another family would not get round. */
enum rig_effect rig_check_links(const struct rig *rig, const struct rig_path *path,
				struct rig_findings *findings);

/* Parts of those two. */
enum rig_effect rig_check_ipv4_filters(const struct rig *rig, const struct rig_path *path,
				       struct rig_findings *findings);
enum rig_effect rig_check_neighbour(const struct rig *rig, const struct rig_addr *own,
				    const struct rig_addr *peer, struct rig_findings *findings);
enum rig_effect rig_report_tentative(const struct rig *rig, const struct rig_addr *addr,
				     struct rig_findings *findings);
/* Reports tc and XDP on the netdev with @effect, or as an error if they are sure to drop. */
enum rig_effect rig_check_traffic_filters(const struct rig *rig, int link, enum rig_effect effect,
					  struct rig_findings *findings);

/* Below this, a netdev loses its IPv6 addresses. */
#define RIG_LEAST_IPV6_MTU 1280
struct rig_fix *rig_fix_mtu(const struct rig *rig, int index, int mtu);

/* "rxe0 (eth0) 192.168.1.100" */
struct rig_text rig_path_end_text(const struct rig *rig, const struct rig_path *path, int end);
/* The `up` command for the path's ports, and its two addresses in words. */
struct rig_fix *rig_path_fix(const struct rig_path *path);
struct rig_text rig_path_text(const struct rig_path *path);

/* Whether policy rules send @from's packets for @to out of @from's netdev. */
bool rig_is_steered(const struct rig *rig, const struct rig_addr *from, const struct rig_addr *to);
/* Whether a local route wins even for a sender that is bound to its netdev, as RoCE's is. */
bool rig_is_routed_locally(const struct rig *rig, const struct rig_addr *from,
			   const struct rig_addr *to);
/* The gateway by which @own reaches @peer, if the two are on either side of a router; else NULL. */
const struct rig_ip *rig_gateway_to(const struct rig *rig, const struct rig_addr *own,
				    const struct rig_addr *peer);
/* Whether some addresses of the two ports are. */
bool rig_ports_are_routed(const struct rig *rig, const struct rig_port *a,
			  const struct rig_port *b);
/* Whether the addresses are link-local, and the ports are on either side of a router. */
bool rig_stops_at_router(const struct rig *rig, const struct rig_path *path);
/* rdma_cm rejects a request unless the netdev that it came by has a route back. */
bool rig_has_route_back(const struct rig *rig, const struct rig_addr *own,
			const struct rig_addr *peer);

enum { RIG_RP_FILTER_STRICT = 1, RIG_RP_FILTER_LOOSE };
enum {
	RIG_ARP_IGNORE_OTHER_NETDEVS = 1,
	RIG_ARP_IGNORE_OTHER_SUBNETS,
	RIG_ARP_IGNORE_HOST_SCOPE,
	RIG_ARP_IGNORE_ALL = 8,
};
/* Whether arp_ignore keeps @own's netdev from telling @peer its MAC. */
bool rig_ignores_arp(const struct rig *rig, const struct rig_addr *own,
		     const struct rig_addr *peer);
/* The netdev's settings, combined with those of "all" as the kernel does it. */
struct rig_ipv4_conf rig_effective_conf(const struct rig *rig, const struct rig_link *link);

/* Whether the two addresses are on one subnet of one VLAN. */
bool rig_are_adjacent(const struct rig *rig, const struct rig_addr *a, const struct rig_addr *b);

/* Of a port's addresses in one family, only the first so many are considered. */
#define RIG_MAX_CANDIDATES 32

struct rig_addr_set {
	const struct rig_addr *addr[RIG_MAX_CANDIDATES];
	size_t count;
};

void rig_end_addresses(const struct rig *rig, const struct rig_end *end, enum rig_family family,
		       struct rig_addr_set *set);
/* Whether plain verbs should connect the two ports with no address. */
bool rig_goes_without_addresses(const struct rig *rig, const struct rig_port *const port[2]);
/* @peer may be NULL. */
enum rig_effect rig_report_no_address(const struct rig *rig, const struct rig_port *own,
				      const struct rig_port *peer, unsigned int families,
				      struct rig_findings *findings);

/*
 * Picks an address for each end of @path that has none, from @families: IPv4 where that passes
 * its checks, else link-local, else global IPv6. @end holds two. Both sides reach the same answer.
 */
bool rig_choose_addresses(const struct rig *rig, const struct rig_end *end, unsigned int families,
			  struct rig_path *path);

/* The local port that a static neighbour entry gives for an address that is not local, or NULL. */
const struct rig_port *rig_alias_target(const struct rig *rig, const struct rig_neighbour *entry);
/* For an address of ours that another host, with the MAC @holder, has answered for. */
enum rig_effect rig_report_clash(const struct rig *rig, const struct rig_addr *addr,
				 const char *holder, struct rig_findings *findings);
enum rig_effect rig_report_alias(const struct rig *rig, const struct rig_neighbour *entry,
				 enum rig_effect effect, struct rig_findings *findings);

/* The kernel's route look-up, replayed on a snapshot. */

struct rig_flow {
	struct rig_ip from; /* none for a socket that is not bound */
	struct rig_ip to;
	int out_link;  /* the netdev that the look-up is tied to, or 0 */
	int vrf_link;  /* without that, the netdev whose VRF it is made in */
	bool incoming; /* a look-up for an arriving request, which `iif lo` rules miss */
};

/* The route that the kernel would take, or NULL if there is none. */
const struct rig_route *rig_route_lookup(const struct rig *rig, const struct rig_flow *flow);
/* The blackhole, prohibit or unreachable rule that ends the look-up, or NULL. */
const struct rig_rule *rig_rejecting_rule(const struct rig *rig, const struct rig_flow *flow);
/* Whether the route that `up` made for the two has gone, so that its rule rejects their traffic. */
bool rig_steering_is_lost(const struct rig *rig, const struct rig_addr *from,
			  const struct rig_addr *to);
bool rig_flow_leaves_by(const struct rig *rig, const struct rig_flow *flow, int link);

/* What datagrams showed of a path. Sizes are of IP packets, and counts by the sender's side. */
struct rig_survey {
	int size_in_use;
	int largest; /* that passed both ways; 0 if none did, or none could be sent */
	int sent[2], lost[2], damaged[2];
};

enum rig_effect rig_check_survey(const struct rig *rig, const struct rig_path *path,
				 const struct rig_survey *survey, struct rig_findings *findings);
enum rig_effect rig_report_damage(const struct rig_path *path, const char *extent,
				  struct rig_findings *findings);

/* Why a connection or a probe got no answer. */

/* What link-scope probes between two ports showed. */
enum rig_probe_result {
	RIG_PROBES_UNKNOWN, /* they could not be sent, or the firewall may have had them */
	RIG_PROBES_LOST,
	RIG_PROBES_ARRIVED,
};

/* For a path that passed its checks, but whose connection ended with @failure. It needs @findings.
 */
enum rig_effect rig_explain_no_answer(const struct rig *rig, const struct rig_path *path,
				      enum rig_probe_result probes,
				      const struct rig_firewall *firewall, const char *failure,
				      struct rig_findings *findings);

/*
 * For a @path of the snapshot @then, on which traffic has failed: reports what has changed by @now.
 * With @all_faults, it also reports the faults that were there from the start.
 */
enum rig_effect rig_check_changes(const struct rig *then, const struct rig *now,
				  const struct rig_path *path, bool all_faults,
				  struct rig_findings *findings);
/* For a firewall whose rules have changed meanwhile. */
enum rig_effect rig_check_new_firewall(const struct rig *rig, const struct rig_path *path,
				       const struct rig_firewall *firewall,
				       struct rig_findings *findings);

/* For a netdev that hears no probe: the chains that could drop even bare frames. */
enum rig_effect rig_check_netdev_chains(const struct rig *rig, const struct rig_firewall *firewall,
					int link, struct rig_findings *findings);
/* What would keep probes from pairing the ports of @group, or any if it is NULL; else RIG_FINE. */
enum rig_effect rig_explain_unpaired(const struct rig *rig, const char *group,
				     struct rig_findings *findings);

#endif
