/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* From what an application asked for, to the port and addresses that it gets. */
#ifndef RIG_CHOICE_H
#define RIG_CHOICE_H

#include "rig/decide/path.h"

enum rig_same_port {
	RIG_SAME_PORT_REFUSE,
	RIG_SAME_PORT_WARN,
	RIG_SAME_PORT_ALLOW,
	RIG_SAME_PORT_CROSS, /* refuses as well: such a peer has to be reached from the other port
			      */
};

/* A source or destination as the application named it. */
struct rig_named {
	struct rig_ip ip; /* none if it named no address */
	int scope;
	bool localhost; /* a loopback address, or the host's name */
};

struct rig_request {
	struct rig_named source, destination;
	const char *device; /* the domain that the application named, or NULL */
	const char *ports;  /* "A,B", or NULL */
	enum rig_side side;
	enum rig_side rank_side;
	unsigned int families;	      /* where no address is named */
	unsigned int format_families; /* those that the address format can hold */
	enum rig_same_port same_port;
	bool may_be_wildcard;
	bool has_twin; /* it can send from either port, so its destination does not fix its side */
};

enum { RIG_OWN, RIG_PEER };

struct rig_choice {
	/* By RIG_OWN and RIG_PEER. The peer is NULL while no loop is needed. */
	struct rig_path path;
	struct rig_ip wildcard; /* the any-address to listen on, in place of the own address */
	enum rig_side side;
	const char *loop_reason, *side_reason;
	bool tentative; /* it was refused over an address that should be ready soon */
};

/* Returns the worst effect found; with RIG_REFUSES, @choice holds nothing but .tentative. */
enum rig_effect rig_choose(const struct rig *rig, const struct rig_request *request,
			   struct rig_choice *choice, struct rig_findings *findings);
enum rig_effect rig_report_same_port(const struct rig *rig, const struct rig_port *port,
				     enum rig_same_port policy, struct rig_findings *findings);

#endif
