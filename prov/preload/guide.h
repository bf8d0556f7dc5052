/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The guide of `run --pin`. It is preloaded in front of the recorder, which so sees the calls as
 * they were changed. It wraps control calls only.
 */
#ifndef GUIDE_H
#define GUIDE_H

#include <rdma/rdma_cma.h>

#include "preload.h"
#include "rig/decide/pin.h"

/* The errno of a call that is refused. */
#define GUIDE_REFUSED EHOSTUNREACH
#define GUIDE_UCX "libuct_ib"

/* guide.c */
typedef enum rig_effect guide_decision(const struct rig *rig, struct rig_request *request,
				       struct rig_pin *pin, void *context,
				       struct rig_findings *findings);
/* Calls @decide with the host and the settings, and says what it finds. False if it refuses. */
bool guide_decide(guide_decision *decide, void *context);
void guide_note_elsewhere(const struct rig_ip *peer);

/* guide_devices.c: perftest opens the device that it is told, also where rdma_cm then chooses. */
/* The only device that the program has opened, unless that is just the list's first; or NULL. */
const char *guide_named_device(void);
void guide_say_if_other_device(const struct rdma_cm_id *id);

/* guide_ids.c */
struct guide_id {
	struct rdma_cm_id *id;
	union rig_sockaddr bound;    /* as the program asked for it, with the port that it got */
	struct rdma_cm_id *stand_in; /* holds that port, until the id listens or connects */
	struct rig_ip replacement;   /* of the bound address */
	/* By RIG_OWN and RIG_PEER: what is shown in place of the other family's address, and that
	 * address. */
	struct rig_ip shown[2];
	union rig_sockaddr hidden[2];
};

/* A copy of what is known of @id, which is blank at first. */
struct guide_id guide_id_of(struct rdma_cm_id *id);
/* Returns false, with errno set, if memory has run out. */
bool guide_keep_id(const struct guide_id *state);
void guide_forget_id(struct rdma_cm_id *id);
/* These do nothing for an id that is not known, and leave errno as it is. */
void guide_show_asked(struct rdma_cm_id *id);
void guide_show_truth(struct rdma_cm_id *id);

/* guide_addresses.c: the addresses that rdma_cm gets. Each returns false if it refuses. */
struct guide_ends {
	union rig_sockaddr address[2]; /* by RIG_OWN and RIG_PEER, and edited in place */
	bool is_bound;
	bool is_elsewhere;
	struct rig_ip shown[2];
};

/* False for NULL, and for other than IP. */
bool guide_copy_address(const struct sockaddr *address, union rig_sockaddr *copy);
/* Whether it is neither the any-address nor a loopback address. */
bool guide_names_port(const union rig_sockaddr *address);
bool guide_place_listener(struct guide_ends *ends);
bool guide_place_connector(struct guide_ends *ends);
/* Only fills in .shown. */
void guide_place_request(struct guide_ends *ends);

#endif
