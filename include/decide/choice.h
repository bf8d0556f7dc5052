/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* From what an application asked for, to the port and addresses that it gets. */
#ifndef RIG_CHOICE_H
#define RIG_CHOICE_H

#include "decide/path.h"

enum rig_same_port {
	RIG_SAME_PORT_REFUSE,
	RIG_SAME_PORT_WARN,
	RIG_SAME_PORT_ALLOW,
	RIG_SAME_PORT_CROSS, /* refuses too: the peer has to be reached from the other port */
	RIG_SAME_PORT_RANKS, /* as cross; the default where more than two ranks share the sides */
};

static inline bool rig_has_twins(enum rig_same_port policy)
{
	return policy == RIG_SAME_PORT_CROSS || policy == RIG_SAME_PORT_RANKS;
}

/* A source or destination as the application named it. */
struct rig_named {
	struct rig_ip ip; /* none if it named no address */
	int scope;
	bool localhost; /* a loopback address, or the host's name */
};

/* A new member goes into rig_same_request() too. */
struct rig_request {
	struct rig_named source, destination;
	struct rig_ip peer_gid;	     /* for datagrams, in place of a destination */
	const struct rig_port *peer; /* the peer's port, where no address names it */
	const char *device;	     /* the domain that the application named, or NULL */
	const char *ports;	     /* "A,B", or NULL */
	enum rig_side side;
	enum rig_side rank_side;
	unsigned int families;	      /* where no address is named */
	unsigned int format_families; /* those that the address format can hold */
	enum rig_same_port same_port;
	bool may_be_wildcard;
	bool wants_no_address; /* it only chooses ports */
	bool has_twin; /* it can send from either port, so its destination does not fix its side */
};

bool rig_same_request(const struct rig_request *a, const struct rig_request *b);

enum { RIG_OWN, RIG_PEER };

struct rig_choice {
	/* By RIG_OWN and RIG_PEER. The peer is NULL while no loop is needed. */
	struct rig_path path;
	struct rig_ip wildcard; /* the any-address to listen on, in place of the own address */
	enum rig_side side;
	const char *loop_reason, *side_reason;
	bool takes_only_ports; /* nothing named the loop, and the host has just these two */
	bool has_default_side; /* nothing named a side, or implied one */
	bool tentative;	       /* it was refused over an address that should be ready soon */
};

/* Returns the worst effect found; with RIG_REFUSES, @choice holds nothing but .tentative. */
enum rig_effect rig_choose(const struct rig *rig, const struct rig_request *request,
			   struct rig_choice *choice, struct rig_findings *findings);
/* The same for plain verbs: ports that need no address are taken even if they have none that works.
 */
enum rig_effect rig_choose_for_verbs(const struct rig *rig, const struct rig_request *request,
				     struct rig_choice *choice, struct rig_findings *findings);
/* The same for verbs' DGRAM endpoints. It needs the GID tables, and chooses only ports. */
enum rig_effect rig_choose_for_datagrams(const struct rig *rig, const struct rig_request *request,
					 struct rig_choice *choice, struct rig_findings *findings);
/* Which side should move, or whether twins could serve, is for the provider to add as a fix. */
enum rig_effect rig_report_same_port(const struct rig *rig, const struct rig_port *port,
				     enum rig_same_port policy, struct rig_findings *findings);

const struct rig_gid *rig_gid_at(const struct rig *rig, const struct rig_port *port, int index);
/* This prefers @own, which may be NULL, since a card may loop traffic for a GID that it has. */
const struct rig_port *rig_port_with_gid(const struct rig *rig, const struct rig_ip *value,
					 const struct rig_port *own);
/* Under RoCE v1 the kernel takes the peer's MAC from its default GID, and looks at no address. */
bool rig_gids_need_no_address(const struct rig *rig, const struct rig_port *own,
			      const struct rig_gid *source, const struct rig_port *peer,
			      const struct rig_ip *destination);

/*
 * The choice for a program that knows nothing of the layer. What it names is kept if that would
 * cross. Otherwise its ports are kept, and other addresses of theirs are tried.
 */

struct rig_pin {
	struct rig_choice choice;
	bool is_elsewhere; /* the peer is not on this host, and nothing was chosen */
	bool is_replaced;  /* an address or GID of the program's is not the one chosen */
};

/* For a call of rdma_cm. With @is_bound, the request's source cannot change any more. */
enum rig_effect rig_pin_call(const struct rig *rig, const struct rig_request *request,
			     bool is_bound, struct rig_pin *pin, struct rig_findings *findings);

/* The address vector of a QP or an address handle on RoCE. */
struct rig_vector {
	const struct rig_port *port;
	int source_index;	   /* of the port's GIDs */
	struct rig_ip destination; /* none if the program gave no GID */
	const char *program;
};

/* For a vector that leads to its own port. */
enum rig_effect rig_report_own_port(const struct rig *rig, const struct rig_vector *vector,
				    enum rig_same_port policy, struct rig_findings *findings);

/* @settings names no address. Where the GIDs are replaced, @vector gets the new ones. */
enum rig_effect rig_pin_vector(const struct rig *rig, const struct rig_request *settings,
			       struct rig_vector *vector, struct rig_pin *pin,
			       struct rig_findings *findings);

/* What a program that asked for IPv4 is shown in place of @ip, or none if that is not local. */
struct rig_ip rig_ipv4_stand_in(const struct rig *rig, const struct rig_ip *ip);

void rig_report_replaced(const struct rig_ip *named, const struct rig_ip *used,
			 struct rig_findings *findings);

/* Every reason that traffic would not cross, from a snapshot with details. */

struct rig_paths {
	RIG_LIST(struct rig_path) list;
};

/*
 * Adds the loop's paths of one family: each pair of addresses that share a subnet, or the best
 * pair if none do. Returns 0 or -ENOMEM.
 */
int rig_loop_paths(const struct rig *rig, const struct rig_loop *loop, enum rig_family family,
		   struct rig_paths *paths);

/*
 * Checks the loop @ports, else the recorded or implied ones; or the way to @to alone. Either may
 * be NULL. Adds to @trials, for each loop, a path on which a real connection should succeed.
 * Returns 0 or -ENOMEM.
 */
int rig_diagnose(const struct rig *rig, const char *ports, const struct rig_named *to,
		 struct rig_paths *trials, struct rig_findings *findings);

/* What plain verbs gets on side A when it names nothing but the loop @ports, which may be NULL. */
enum rig_effect rig_default_path(const struct rig *rig, const char *ports, unsigned int families,
				 struct rig_path *path, struct rig_findings *findings);

#endif
