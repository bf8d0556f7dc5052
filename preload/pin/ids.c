/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What the pin library knows of each rdma_cm id, and the addresses that the program sees in it. */
#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "pin.h"
#include "place/lock.h"

DEFINE_FORK_SAFE_LOCK(release_lock)

static void *known;

static int compare(const void *left, const void *right)
{
	uintptr_t a = (uintptr_t)((const struct pin_id *)left)->id,
		  b = (uintptr_t)((const struct pin_id *)right)->id;

	return (a > b) - (a < b);
}

static struct pin_id *find(struct rdma_cm_id *id)
{
	struct pin_id **node = tfind(&(struct pin_id){ id }, &known, compare);

	return node ? *node : NULL;
}

struct pin_id pin_id_of(struct rdma_cm_id *id)
{
	struct pin_id copy = { id }, *state;

	take_lock();
	state = find(id);
	if (state)
		copy = *state;
	release_lock();
	return copy;
}

bool pin_keep_id(const struct pin_id *state)
{
	struct pin_id *kept;

	take_lock();
	kept = find(state->id);
	if (!kept)
		kept = malloc(sizeof(*kept));
	if (kept)
		*kept = *state;
	if (kept && !tsearch(kept, &known, compare)) {
		free(kept);
		kept = NULL;
	}
	release_lock();
	if (!kept)
		errno = ENOMEM;
	return kept;
}

void pin_forget_id(struct rdma_cm_id *id)
{
	struct pin_id *state;

	take_lock();
	state = find(id);
	if (state)
		tdelete(state, &known, compare);
	release_lock();
	free(state);
}

void pin_set_masked(struct rdma_cm_id *id, bool is_masked)
{
	struct pin_id *state;

	take_lock();
	state = find(id);
	for (int end = END_OWN; state && end <= END_PEER; end++) {
		void *field = end == END_OWN ? rdma_get_local_addr(id) : rdma_get_peer_addr(id);
		union ip_sockaddr address;

		memcpy(&address, field, sizeof(address));
		if (!state->shown[end].family || !address.any.sa_family)
			continue;
		if (is_masked && address.any.sa_family != state->shown[end].family) {
			state->actual[end] = address;
			ip_to_sockaddr(&state->shown[end], address.in.sin_port, 0, &address);
			memcpy(field, &address, sizeof(address));
		} else if (!is_masked && state->actual[end].any.sa_family &&
			   address.any.sa_family == state->shown[end].family) {
			memcpy(field, &state->actual[end], sizeof(address));
		}
	}
	release_lock();
}
