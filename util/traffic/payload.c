/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What a flow's messages hold, and checking that they still do. */
#include <string.h>
#include <sys/param.h>

#include "traffic/flow.h"

/* A place tells the side, the worker and the buffer. */
#define PLACES_FOR_EACH_WORKER (BLOCK_PLACES / 2 / ENGINE_MAX_THREADS)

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

static uint64_t fetched_value(const struct flow *flow, uint64_t batch, size_t message)
{
	return flow->operation->word_after(flow->initiator->control->tokens,
					   flow_batch_sequence(flow, batch) + message);
}

void payload_fill(const struct flow *flow, uint64_t batch)
{
	size_t offset = flow_batch_offset(flow, batch);

	if (!flow->operation->word_after) {
		fill_blocks(flow, flow->from->source + offset, first_block(flow, batch));
		return;
	}
	for (size_t i = 0; i < flow->batch_size; i++)
		((uint64_t *)(flow->to->sink + offset))[i] = ~fetched_value(flow, batch, i);
}

/* The sink begins with the lap before, so that no byte can be right without having been moved. */
void payload_prepare(struct flow *flow)
{
	if (flow->operation->word_after) {
		for (size_t queue = 0; queue < flow->queues; queue++)
			flow->initiator->peer->control->words[queue].value =
				fetched_value(flow, 0, 0);
		return;
	}
	for (size_t group = 0; group < flow->groups; group++) {
		struct block_id id = first_block(flow, group);

		id.lap--;
		fill_blocks(flow, flow->to->sink + flow_batch_offset(flow, group), id);
		if (!flow->checks_all)
			payload_fill(flow, group);
	}
}

static void note_wrong(const struct flow *flow, uint64_t batch, size_t message, struct block_id id,
		       struct block_fault fault, struct burst_checks *checks)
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
	note_wrong(flow, batch, message, (struct block_id){ 0 }, fault, checks);
}

void payload_check(const struct flow *flow, uint64_t batch, struct burst_checks *checks)
{
	const uint8_t *sink = flow->to->sink + flow_batch_offset(flow, batch);
	struct block_id id = first_block(flow, batch);
	size_t size = flow->burst->size;

	checks->checked_bytes += flow->batch_size * size;
	for (size_t i = 0; i < flow->batch_size; i++, id.place++, sink += size) {
		if (flow->operation->word_after)
			check_value(flow, batch, i, *(const uint64_t *)sink,
				    fetched_value(flow, batch, i), checks);
		else if (!block_is_right(sink, size, id))
			note_wrong(flow, batch, i, id, block_explain(sink, size, id), checks);
	}
}

void payload_check_echo(struct flow *flow, uint64_t batch)
{
	check_value(flow, batch, 0, *flow_echo(flow, batch), WORKER_BEACON, &flow->posts.checks);
}

void payload_finish(struct flow *flow)
{
	uint64_t batches = flow->messages / flow->batch_size;

	flow->to->lap = first_block(flow, flow->checks_all ? batches : 0).lap + 1;
	for (uint64_t batch = 0; !flow->checks_all && batch < MIN(batches, flow->groups); batch++)
		payload_check(flow, batch, &flow->posts.checks);
	/* No fetch has seen what each queue's last atomic did. */
	for (uint64_t batch = batches;
	     flow->operation->word_after && batch < batches + flow->queues; batch++)
		check_value(flow, batch, 0,
			    flow->initiator->peer->control->words[batch % flow->queues].value,
			    fetched_value(flow, batch, 0), &flow->posts.checks);
}
