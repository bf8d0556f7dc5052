/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The pin library of `run --pin`. It wraps control calls only. It is preloaded in front of the
 * recorder, so the recorder sees the calls as they were changed.
 */
#ifndef PIN_H
#define PIN_H

#include <rdma/rdma_cma.h>

#include "../preload.h"
#include "decide/choice.h"

/* The errno of a call that is refused. */
#define PIN_REFUSED EHOSTUNREACH
#define PIN_UCX "libuct_ib"

/* pin.c */
struct pin_query {
	const struct snapshot *snap;
	struct path_request request; /* begins as the settings alone */
	struct findings *findings;
	struct pin_choice pin;
	struct ip_addr elsewhere; /* a peer on another host, of which `run` is told */
};

/* It may be called again with a newer snapshot, and must then write all of @placed again. */
typedef enum effect pin_decision(struct pin_query *query, const void *asked, void *placed);
/* Calls @decide and prints its findings. Returns false, with errno set, if it refuses. */
bool pin_decide(pin_decision *decide, const void *asked, void *placed);

/* libnl.c: it must have returned true before the host is read. */
bool pin_load_libnl(void);

/* devices.c: perftest opens the device that it is told, even where rdma_cm then chooses one. */
/* The only device that the program has opened, unless it just took the list's first; or NULL. */
const char *pin_named_device(void);
void pin_warn_if_other_device(const struct rdma_cm_id *id);

/* ids.c. Arrays of two are indexed by END_OWN and END_PEER. */
struct pin_id {
	struct rdma_cm_id *id;
	union ip_sockaddr bound;	/* as the program asked for it, with the port that it got */
	struct rdma_cm_id *port_holder; /* keeps that port until the id listens or resolves */
	struct ip_addr replacement;	/* of the bound address */
	struct ip_addr shown[2];	/* masks an address of a family that was not asked for */
	union ip_sockaddr actual[2];	/* the address under that mask */
};

/* A copy of what is known of @id, which is blank at first. */
struct pin_id pin_id_of(struct rdma_cm_id *id);
/* Returns false, with errno set, if memory has run out. */
bool pin_keep_id(const struct pin_id *state);
void pin_forget_id(struct rdma_cm_id *id);
/* Writes the shown or the actual addresses into @id, if it is known. Leaves errno as it is. */
void pin_set_masked(struct rdma_cm_id *id, bool is_masked);

/* addresses.c: the addresses that rdma_cm gets. */
struct pin_ends {
	union ip_sockaddr address[2];
	bool is_bound, is_elsewhere;
	struct ip_addr shown[2];
};

/* False for NULL, and for other than IP. */
bool pin_copy_address(const struct sockaddr *address, union ip_sockaddr *copy);
/* Whether it is neither the any-address nor a loopback address. */
bool pin_names_port(const union ip_sockaddr *address);
/* These return false if they refuse. */
bool pin_place_listener(struct pin_ends asked, struct pin_ends *placed);
bool pin_place_connector(struct pin_ends asked, struct pin_ends *placed);
/* The IPv4 addresses to show for a connection request that came by IPv6. */
void pin_mask_request(const struct rdma_cm_id *id, struct ip_addr shown[2]);

#endif
