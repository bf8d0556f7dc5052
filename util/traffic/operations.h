/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The table of operations. */
#ifndef TRAFFIC_OPERATIONS_H
#define TRAFFIC_OPERATIONS_H

#include <rdma/fi_endpoint.h>

#include "model/snapshot.h"

#define ATOMIC_BYTES sizeof(uint64_t)

enum operation { OP_WRITE, OP_READ, OP_SEND, OP_FETCH_ADD, OP_COMPARE_SWAP, OPERATIONS };

/* Where a batch of messages goes. They lie one behind the other. */
struct target {
	struct fid_ep *ep;
	void *descriptor;
	uint8_t *local;
	uint64_t remote, key;
	size_t size;

	/* Atomics all change the word at .remote. */
	uint64_t *tokens;
	uint64_t sequence; /* how many it has had before this batch */
};

struct operation_row {
	const char *name;
	bool pulls;	     /* the side that takes the data begins the operation */
	bool needs_receives; /* which the other side posts */
	bool lands_unseen;   /* its completion does not say that the data is in memory */
	/* Posts from @offset on, counting *@left down. Only the last reports its completion. */
	ssize_t (*post)(const struct target *target, size_t offset, size_t *left, void *context);
	/* Set for atomics: what the word holds after so many. */
	uint64_t (*word_after)(const uint64_t *tokens, uint64_t count);
};

extern const struct operation_row operations[OPERATIONS];

/* As .post, but each of them reports its completion. */
ssize_t operations_post_receives(const struct target *target, size_t offset, size_t *left,
				 void *context);

/* libfabric offers atomics on every device, and takes a refused one for a full queue. */
bool operations_has_atomics(const struct rig_port *port);

#endif
