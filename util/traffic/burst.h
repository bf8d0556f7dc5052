/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A burst: one operation of one size, over one connection, for a short time. */
#ifndef TRAFFIC_BURST_H
#define TRAFFIC_BURST_H

#include <stdatomic.h>

#include "traffic/connection.h"
#include "traffic/stats.h"

enum operation { OP_WRITE, OP_READ, OP_SEND, OPERATIONS };
/* The way that the data goes, whichever side begins the operation. */
enum direction { A_TO_B, B_TO_A, BOTH_WAYS, DIRECTIONS };

extern const char *const operation_names[OPERATIONS], *const direction_names[DIRECTIONS];

struct burst {
	enum operation operation;
	enum direction direction;
	size_t size;
	double seconds;
	struct histogram *latency; /* if set, operations go one at a time, and are timed */
	const atomic_bool *stop;   /* may be NULL */
	uint64_t most_operations;  /* for each way, of writes or reads; 0 for no limit */
};

struct burst_result {
	uint64_t operations;
	double seconds;
	uint64_t checked_bytes, wrong_bytes;
	struct rig_text failure; /* empty if it ran to its end; else the connection is spent */
};

struct burst_result burst_run(struct connection *connection, const struct burst *burst);

#endif
