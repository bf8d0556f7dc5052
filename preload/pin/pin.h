/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The pin library of `run --pin`. It is preloaded in front of the recorder, which so sees the calls
 * as they were changed. It wraps control calls only.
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
typedef enum rig_effect pin_decision(const struct rig *rig, struct rig_request *request,
				     struct rig_pin *pin, void *context,
				     struct rig_findings *findings);
/* Calls @decide with the host and the settings, and says what it finds. False if it refuses. */
bool pin_decide(pin_decision *decide, void *context);
void pin_note_elsewhere(const struct rig_ip *peer);

/* devices.c: perftest opens the device that it is told, also where rdma_cm then chooses. */
/* The only device that the program has opened, unless that is just the list's first; or NULL. */
const char *pin_named_device(void);
void pin_say_if_other_device(const struct rdma_cm_id *id);

/* ids.c */
struct pin_id {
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
struct pin_id pin_id_of(struct rdma_cm_id *id);
/* Returns false, with errno set, if memory has run out. */
bool pin_keep_id(const struct pin_id *state);
void pin_forget_id(struct rdma_cm_id *id);
/* These do nothing for an id that is not known, and leave errno as it is. */
void pin_show_asked(struct rdma_cm_id *id);
void pin_show_truth(struct rdma_cm_id *id);

/* addresses.c: the addresses that rdma_cm gets. Each returns false if it refuses. */
struct pin_ends {
	union rig_sockaddr address[2]; /* by RIG_OWN and RIG_PEER, and edited in place */
	bool is_bound;
	bool is_elsewhere;
	struct rig_ip shown[2];
};

/* False for NULL, and for other than IP. */
bool pin_copy_address(const struct sockaddr *address, union rig_sockaddr *copy);
/* Whether it is neither the any-address nor a loopback address. */
bool pin_names_port(const union rig_sockaddr *address);
bool pin_place_listener(struct pin_ends *ends);
bool pin_place_connector(struct pin_ends *ends);
/* Only fills in .shown. */
void pin_place_request(struct pin_ends *ends);

#endif
