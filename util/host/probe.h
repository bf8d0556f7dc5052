/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Finding the cables: each port sends link-scope probes, and the others listen. */
#ifndef HOST_PROBE_H
#define HOST_PROBE_H

#include "decide/choice.h"

struct probe_arrival {
	int vlan, sender;
};

struct probe_link {
	int link; /* a netdev's index, or what probe_key() gives */
	bool sent;
	bool skipped;	    /* another link probes for its physical port */
	LIST_OF(int) heard; /* the links whose probes arrived here */
	LIST_OF(struct probe_arrival) tagged;
	int vlan;  /* the netdev that .heard is of, if a VLAN heard more than the link itself */
	int group; /* the same for all that reach each other, and 0 for one that is alone */
};

struct probe {
	LIST_OF(struct probe_link) links;
	bool hurried;	  /* set it not to wait for links that cannot send yet */
	bool used_frames; /* the probes were out of an IP firewall's reach */
};

/* The port's netdev, or a negative number for an InfiniBand port that has none. */
int probe_key(const struct port *port);
/* NULL for a netdev with no RDMA device. */
const struct port *probe_port(const struct snapshot *snap, int key);
const char *probe_name(const struct snapshot *snap, int key);

void probe_add(struct probe *probe, int link);
struct probe_link *probe_find(const struct probe *probe, int index);
/* Chooses one link to probe for each physical port. probe_run() begins with this. */
void probe_choose_senders(const struct snapshot *snap, struct probe *probe);
void probe_add_arrival(struct probe *probe, int receiver, int sender);
/* Returns false if some link with a carrier could send no probe. */
bool probe_run(const struct snapshot *snap, struct probe *probe);
/* Joins the links that hear each other, or are routed to each other. probe_run() ends with this. */
void probe_form_groups(const struct snapshot *snap, struct probe *probe);
bool probe_hears(const struct probe_link *link, const struct probe_link *sender);
bool probe_found_nothing(const struct probe *probe);
/* Reports the filters that could have dropped the probes of the links that are in no group. */
enum effect probe_check_filters(const struct snapshot *snap, const struct probe *probe,
				struct findings *findings);
/* probe_infiniband.c: the part of probe_run() for InfiniBand ports. */
void probe_infiniband(const struct snapshot *snap, struct probe *probe, uint64_t nonce);
void probe_free(struct probe *probe);
/* Probes the two ports of one path. */
enum probe_result probe_path(const struct snapshot *snap, const struct path *path);

/* arp.c: asking whether another host has an IPv4 address. Without CAP_NET_RAW, none has. */

struct address_claim {
	struct link_addr addr;
	struct text holder; /* the other host's MAC, or empty */
};

struct address_claims {
	LIST_OF(struct address_claim) list;
};

/* Returns whether any has a holder. */
bool arp_find_holders(const struct snapshot *snap, struct address_claims *claims);
/* Reports such addresses on the ports of @paths. */
enum effect arp_check_paths(const struct snapshot *snap, const struct paths *paths,
			    struct findings *findings);

/* recheck.c: looking at the host again, after traffic has failed. */

struct recheck {
	const struct snapshot *then;
	struct snapshot now; /* empty if it cannot be read */
	struct firewall firewall;
};

struct recheck recheck_begin(const struct snapshot *then);
/* Reports what has changed on the path. With @all_faults, also what was wrong from the start. */
enum effect recheck_path(const struct recheck *recheck, const struct path *path, bool all_faults,
			 struct findings *findings);
void recheck_end(struct recheck *recheck);

#endif
