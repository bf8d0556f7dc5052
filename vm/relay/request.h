/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The arguments of the guest's `cable` command. */
#ifndef RELAY_REQUEST_H
#define RELAY_REQUEST_H

#include "line.h"

#define REQUEST_MOST_NICS 16

/* NICs are sets, with a bit for each. */
struct request_cable {
	unsigned int nics, first_nic;
	bool is_switch; /* or a router */
};

struct request_wiring {
	struct request_cable cable[REQUEST_MOST_NICS / 2];
	size_t count;
};

enum request_verb {
	REQUEST_REFUSED,
	REQUEST_PLUG,
	REQUEST_UNPLUG,
	REQUEST_IMPAIR,
	REQUEST_BREAK,
	REQUEST_REPAIR,
	REQUEST_STATUS
};

struct request {
	enum request_verb verb;
	struct text refusal;
	unsigned int nics;	/* what these send */
	unsigned int receivers; /* what a switch sends to these */
	struct line_faults faults;
};

/* Takes @words apart at its tabs. @seed serves if they name none. */
struct request request_parse(char *words, const struct request_wiring *wiring, uint64_t seed);

#endif
