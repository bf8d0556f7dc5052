/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The choice for a program that knows nothing of the layer. What it names is kept if that would
 * cross. Otherwise its ports are kept, and other addresses of theirs are tried.
 */
#ifndef RIG_PIN_H
#define RIG_PIN_H

#include "rig/decide/choice.h"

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
};

/* @settings names no address. Where the GIDs are replaced, @vector gets the new ones. */
enum rig_effect rig_pin_vector(const struct rig *rig, const struct rig_request *settings,
			       struct rig_vector *vector, struct rig_pin *pin,
			       struct rig_findings *findings);

/* What a program that asked for IPv4 is shown in place of @ip, or none if that is not local. */
struct rig_ip rig_ipv4_stand_in(const struct rig *rig, const struct rig_ip *ip);

void rig_report_replaced(const struct rig_ip *named, const struct rig_ip *used,
			 struct rig_findings *findings);

#endif
