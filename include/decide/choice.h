/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* From what an application asked for, to the port and addresses that it gets. */
#ifndef DECIDE_CHOICE_H
#define DECIDE_CHOICE_H

#include "decide/path.h"

enum same_port_policy {
	SAME_PORT_REFUSE,
	SAME_PORT_WARN,
	SAME_PORT_ALLOW,
	SAME_PORT_CROSS, /* refuses too: the peer has to be reached from the other port */
	SAME_PORT_RANKS, /* as cross; the default where more than two ranks share the sides */
};

static inline bool has_twins(enum same_port_policy policy)
{
	return policy == SAME_PORT_CROSS || policy == SAME_PORT_RANKS;
}

/* A source or destination as the application named it. */
struct named_addr {
	struct ip_addr ip; /* none if it named no address */
	int scope;
	bool localhost; /* a loopback address, or the host's name */
};

/* A new member goes into same_request() too. */
struct path_request {
	struct named_addr source, destination;
	struct ip_addr peer_gid; /* for datagrams, in place of a destination */
	const struct port *peer; /* the peer's port, where no address names it */
	const char *device;	 /* the domain that the application named, or NULL */
	const char *ports;	 /* "A,B", or NULL */
	enum side side;
	enum side rank_side;
	unsigned int families;	      /* where no address is named */
	unsigned int format_families; /* those that the address format can hold */
	enum same_port_policy same_port;
	bool may_be_wildcard;
	bool wants_no_address; /* it only chooses ports */
	bool has_twin; /* it can send from either port, so its destination does not fix its side */
};

bool same_request(const struct path_request *a, const struct path_request *b);

enum { END_OWN, END_PEER };

struct path_choice {
	/* By END_OWN and END_PEER. The peer is NULL while no loop is needed. */
	struct path path;
	struct ip_addr wildcard; /* the any-address to listen on, in place of the own address */
	enum side side;
	const char *loop_reason, *side_reason;
	bool takes_only_ports; /* nothing named the loop, and the host has just these two */
	bool has_default_side; /* nothing named a side, or implied one */
	bool tentative;	       /* it was refused over an address that should be ready soon */
};

/* Returns the worst effect found; with EFFECT_REFUSES, @choice holds nothing but .tentative. */
enum effect choose_path(const struct snapshot *snap, const struct path_request *request,
			struct path_choice *choice, struct findings *findings);
/* The same for plain verbs: ports that need no address are taken even if they have none that works.
 */
enum effect choose_for_verbs(const struct snapshot *snap, const struct path_request *request,
			     struct path_choice *choice, struct findings *findings);
/* The same for verbs' DGRAM endpoints. It needs the GID tables, and chooses only ports. */
enum effect choose_for_datagrams(const struct snapshot *snap, const struct path_request *request,
				 struct path_choice *choice, struct findings *findings);
/* Which side should move, or whether twins could serve, is for the provider to add as a fix. */
enum effect report_same_port(const struct snapshot *snap, const struct port *port,
			     enum same_port_policy policy, struct findings *findings);

const struct gid *gid_at(const struct snapshot *snap, const struct port *port, int index);
/* This prefers @own, which may be NULL, since a card may loop traffic for a GID that it has. */
const struct port *port_with_gid(const struct snapshot *snap, const struct ip_addr *value,
				 const struct port *own);
/* Under RoCE v1 the kernel takes the peer's MAC from its default GID, and looks at no address. */
bool gids_need_no_address(const struct snapshot *snap, const struct port *own,
			  const struct gid *source, const struct port *peer,
			  const struct ip_addr *destination);

/*
 * The choice for a program that knows nothing of the layer. What it names is kept if that would
 * cross. Otherwise its ports are kept, and other addresses of theirs are tried.
 */

struct pin_choice {
	struct path_choice choice;
	bool is_elsewhere; /* the peer is not on this host, and nothing was chosen */
	bool is_replaced;  /* an address or GID of the program's is not the one chosen */
};

/* For a call of rdma_cm. With @is_bound, the request's source cannot change any more. */
enum effect pin_call(const struct snapshot *snap, const struct path_request *request, bool is_bound,
		     struct pin_choice *pin, struct findings *findings);

/* The address vector of a QP or an address handle on RoCE. */
struct address_vector {
	const struct port *port;
	int source_index;	    /* of the port's GIDs */
	struct ip_addr destination; /* none if the program gave no GID */
	const char *program;
};

/* For a vector that leads to its own port. */
enum effect report_own_port(const struct snapshot *snap, const struct address_vector *vector,
			    enum same_port_policy policy, struct findings *findings);

/* @settings names no address. Where the GIDs are replaced, @vector gets the new ones. */
enum effect pin_vector(const struct snapshot *snap, const struct path_request *settings,
		       struct address_vector *vector, struct pin_choice *pin,
		       struct findings *findings);

/* What a program that asked for IPv4 is shown in place of @ip, or none if that is not local. */
struct ip_addr ipv4_stand_in(const struct snapshot *snap, const struct ip_addr *ip);

void report_replaced(const struct ip_addr *named, const struct ip_addr *used,
		     struct findings *findings);

/* Every reason that traffic would not cross, from a snapshot with details. */

struct paths {
	LIST_OF(struct path) list;
};

/*
 * Adds the loop's paths of one family: each pair of addresses that share a subnet, or the best
 * pair if none do. Returns 0 or -ENOMEM.
 */
int loop_paths(const struct snapshot *snap, const struct loop *loop, enum ip_family family,
	       struct paths *paths);

/*
 * Checks the loop @ports, else the saved or implied ones; or the way to @to alone. Either may
 * be NULL. Adds to @trials, for each loop, a path on which a real connection should succeed.
 * Returns 0 or -ENOMEM.
 */
int diagnose_host(const struct snapshot *snap, const char *ports, const struct named_addr *to,
		  struct paths *trials, struct findings *findings);

/* What plain verbs gets on side A when it names nothing but the loop @ports, which may be NULL. */
enum effect default_path(const struct snapshot *snap, const char *ports, unsigned int families,
			 struct path *path, struct findings *findings);

#endif
