/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A flow: what one worker begins in a burst. Messages go in numbered batches. A batch is one list
 * of requests, of which only the last reports its completion. Its number gives its queue and its
 * buffers, so both sides agree on them without a word.
 */
#ifndef TRAFFIC_FLOW_H
#define TRAFFIC_FLOW_H

#include "traffic/burst.h"
#include "traffic/worker.h"

/* An error is -errno, or this less the status of a completion. */
#define FLOW_COMPLETION_ERROR (-4096)

struct batch {
	size_t messages; /* none in one that only fences */
	size_t awaited;	 /* completions */
	bool is_fenced;
};

/* One side's batches, from the oldest that is not complete to the newest. */
struct flow_side {
	alignas(CACHE_LINE) uint64_t begun;
	uint64_t retired;
	size_t window;
	int64_t finished_ns;
	struct burst_checks checks;
	struct batch batches[2 * WORKER_MAX_BATCHES];
};

struct flow {
	const struct burst *burst;
	const struct operation_row *operation;
	struct worker *initiator;
	struct worker *from, *to; /* whose source, and whose sink */
	size_t queues;
	size_t batch_size;
	size_t groups; /* of buffers, each for one batch */
	uint32_t first_lap;
	bool checks_all;
	bool fences_batches; /* a read follows each batch, to wait until it has landed */
	uint64_t least_batches, most_batches;

	/* One for each buffer. They are linked into a list for each group before the burst. */
	struct request {
		struct ibv_send_wr send;
		struct ibv_sge local;
		struct ibv_recv_wr receive;
		struct ibv_sge landing;
	} * requests;

	struct flow_side posts;
	uint64_t messages; /* that have completed */
	size_t closing_fences;
	bool fence_is_due;
	int64_t started_ns, posted_ns;
	struct histogram *latency;

	/* Sends wait for posted receives, since iWARP ends a connection whose send finds none. */
	struct flow_side receives;
	alignas(CACHE_LINE) _Atomic uint64_t credit; /* in batches */
	atomic_bool credit_is_final;
};

enum flow_phase {
	FLOW_RUNNING,
	FLOW_ENDING, /* once it has had its least */
	FLOW_STOPPED,
};

/* flow.c. The caller frees .requests. */
void flow_make_requests(struct flow *flow);
/* These do what can be done at once. They return the completions seen, or an error. */
int flow_initiate(struct flow *flow, enum flow_phase phase, bool *is_done);
int flow_receive(struct flow *flow, enum flow_phase phase, bool *is_done);

/* payload.c */
void payload_prepare(struct flow *flow);
/* These two are for flows that check all. */
void payload_fill(const struct flow *flow, uint64_t batch);
void payload_check(const struct flow *flow, uint64_t batch, struct burst_checks *checks);
void payload_check_echo(struct flow *flow, uint64_t batch);
/* Once all has landed. */
void payload_finish(struct flow *flow);

static inline struct request *flow_batch_requests(const struct flow *flow, uint64_t batch)
{
	return &flow->requests[batch % flow->groups * flow->batch_size];
}

static inline uint8_t *flow_echo(const struct flow *flow, uint64_t batch)
{
	return &flow->initiator->control->echoes[batch % WORKER_MAX_BATCHES];
}

#endif
