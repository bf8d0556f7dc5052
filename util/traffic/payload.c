/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What a flow's messages hold, and checking that they still do. */
#include <string.h>
#include <sys/param.h>

#include "traffic/flow.h"

/* A place tells the side, the worker and the buffer. */
#define PLACES_FOR_EACH_WORKER (BLOCK_PLACES / 2 / ENGINE_MAX_THREADS)
/* Each atomic moves its word on by this, which changes every byte of it. */
#define ATOMIC_STEP UINT64_C(0xd1b54a32d192ed03)

static size_t batch_offset(const struct flow *flow, uint64_t batch)
{
	return batch % flow->groups * flow->batch_size * flow->burst->size;
}

static struct block_id first_block(const struct flow *flow, uint64_t batch)
{
	size_t worker = (size_t)flow->to->side * ENGINE_MAX_THREADS + flow->to->index;

	return (struct block_id){
		(uint32_t)(worker * PLACES_FOR_EACH_WORKER +
			   batch % flow->groups * flow->batch_size),
		flow->first_lap + (uint32_t)(batch / flow->groups),
	};
}

static void fill_blocks(const struct flow *flow, uint8_t *buffer, struct block_id id)
{
	size_t size = flow->burst->size;

	for (size_t i = 0; i < flow->batch_size; i++, id.place++)
		block_fill(buffer + i * size, size, id);
}

/* What the word of the batch's queue holds before that message. */
static uint64_t fetched_value(const struct flow *flow, uint64_t batch, size_t message)
{
	return (batch / flow->queues * flow->batch_size + message) * ATOMIC_STEP;
}

/* A swap succeeds only if the one before it has. */
static void fill_atomics(const struct flow *flow, uint64_t batch)
{
	const struct worker *peer = flow->initiator->peer;
	uint64_t *results = (uint64_t *)(flow->to->sink + batch_offset(flow, batch));
	bool swaps = flow->operation->opcode == IBV_WR_ATOMIC_CMP_AND_SWP;

	for (size_t i = 0; i < flow->batch_size; i++) {
		struct ibv_send_wr *request = &flow_batch_requests(flow, batch)[i].send;
		uint64_t before = fetched_value(flow, batch, i);

		results[i] = ~before;
		request->wr.atomic.remote_addr =
			(uintptr_t)&peer->control->words[batch % flow->queues];
		request->wr.atomic.rkey = peer->control_mr->rkey;
		request->wr.atomic.compare_add = swaps ? before : ATOMIC_STEP;
		request->wr.atomic.swap = before + ATOMIC_STEP;
	}
}

void payload_fill(const struct flow *flow, uint64_t batch)
{
	if (flow->operation->is_atomic)
		fill_atomics(flow, batch);
	else
		fill_blocks(flow, flow->from->source + batch_offset(flow, batch),
			    first_block(flow, batch));
}

/* The sink begins with the lap before, so that no byte can be right without having been moved. */
void payload_prepare(struct flow *flow)
{
	if (flow->operation->is_atomic) {
		for (size_t queue = 0; queue < flow->queues; queue++)
			flow->initiator->peer->control->words[queue].value =
				fetched_value(flow, 0, 0);
		return;
	}
	for (size_t group = 0; group < flow->groups; group++) {
		struct block_id id = first_block(flow, group);

		id.lap--;
		fill_blocks(flow, flow->to->sink + batch_offset(flow, group), id);
		if (!flow->checks_all)
			payload_fill(flow, group);
	}
}

static void keep_wrong_byte(const struct flow *flow, uint64_t batch, size_t message,
			    struct block_id id, struct block_fault fault,
			    struct burst_checks *checks)
{
	size_t queue = batch % flow->queues * flow->initiator->engine->shape.threads +
		       flow->initiator->index;
	struct burst_checks wrong = { 0,
				      fault.wrong_bytes,
				      { queue, batch * flow->batch_size + message, id, fault } };

	burst_add_checks(checks, &wrong);
}

/* For what is no block: a word of an atomic, or the byte of a fence. */
static void check_value(const struct flow *flow, uint64_t batch, size_t message, uint64_t found,
			uint64_t right, struct burst_checks *checks)
{
	struct block_fault fault = { BLOCK_FLIPPED };
	uint64_t difference = found ^ right;

	if (!difference)
		return;
	fault.offset = (size_t)__builtin_ctzll(difference) / 8;
	fault.wrong_bits = (size_t)__builtin_popcountll(difference);
	for (; difference; difference >>= 8)
		fault.wrong_bytes += (uint8_t)difference != 0;
	keep_wrong_byte(flow, batch, message, (struct block_id){ 0 }, fault, checks);
}

void payload_check(const struct flow *flow, uint64_t batch, struct burst_checks *checks)
{
	const uint8_t *sink = flow->to->sink + batch_offset(flow, batch);
	struct block_id id = first_block(flow, batch);
	size_t size = flow->burst->size;

	checks->checked_bytes += flow->batch_size * size;
	for (size_t i = 0; i < flow->batch_size; i++, id.place++, sink += size) {
		if (flow->operation->is_atomic)
			check_value(flow, batch, i, *(const uint64_t *)sink,
				    fetched_value(flow, batch, i), checks);
		else if (!block_is_right(sink, size, id))
			keep_wrong_byte(flow, batch, i, id, block_explain(sink, size, id), checks);
	}
}

void payload_check_echo(struct flow *flow, uint64_t batch)
{
	flow->posts.checks.wrong_fences += *flow_echo(flow, batch) != WORKER_BEACON;
	check_value(flow, batch, 0, *flow_echo(flow, batch), WORKER_BEACON, &flow->posts.checks);
}

void payload_finish(struct flow *flow)
{
	uint64_t batches = flow->messages / flow->batch_size;

	flow->to->lap = first_block(flow, flow->checks_all ? batches : 0).lap + 1;
	for (uint64_t batch = 0; !flow->checks_all && batch < MIN(batches, flow->groups); batch++)
		payload_check(flow, batch, &flow->posts.checks);
	/* No fetch has seen what each queue's last atomic did. */
	for (uint64_t batch = batches; flow->operation->is_atomic && batch < batches + flow->queues;
	     batch++)
		check_value(flow, batch, 0,
			    flow->initiator->peer->control->words[batch % flow->queues].value,
			    fetched_value(flow, batch, 0), &flow->posts.checks);
}
