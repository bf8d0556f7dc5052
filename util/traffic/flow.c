/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The data path. A full queue is no error: posting goes on from the same message next time. */
#include "traffic/flow.h"

#include <rdma/fi_errno.h>
#include <stdlib.h>

#include "observe/observe.h"

#define REAP_AT_ONCE 32
/* Functions of their own, so that a profile can tell them from polling. */
#define COUNTED __attribute__((noinline))

static struct batch *batch_at(struct flow_side *side, uint64_t number)
{
	return &side->batches[number % ARRAY_SIZE(side->batches)];
}

static bool wants_more(const struct flow *flow, uint64_t begun, enum flow_phase phase)
{
	if (flow->most_batches && begun >= flow->most_batches)
		return false;
	return phase == FLOW_RUNNING || (phase == FLOW_ENDING && begun < flow->least_batches);
}

static bool has_messages(const struct flow *flow, enum flow_phase phase)
{
	if (flow->operation->needs_receives)
		return flow->posts.begun <
		       atomic_load_explicit(&flow->credit, memory_order_acquire);
	return wants_more(flow, flow->posts.begun, phase);
}

static void aim(struct flow *flow, uint64_t number)
{
	struct target *target = &flow->posts.target;
	size_t offset = flow_batch_offset(flow, number), queue = number % flow->queues;
	uint8_t *source = flow->from->source + offset, *sink = flow->to->sink + offset;

	target->ep = flow->initiator->queues[queue];
	if (flow->operation->word_after) {
		target->local = sink;
		target->remote = (uintptr_t)&flow->initiator->peer->control->words[queue];
		target->sequence = flow_batch_sequence(flow, number);
	} else {
		target->local = flow->operation->pulls ? sink : source;
		target->remote = (uintptr_t)(flow->operation->pulls ? source : sink);
	}
}

static void begin_batch(struct flow *flow, size_t messages)
{
	uint64_t number = flow->posts.begun++;

	flow->fence_is_due = !messages || flow->fences_batches;
	*batch_at(&flow->posts, number) =
		(struct batch){ messages, (size_t)(messages > 0) + flow->fence_is_due,
				flow->fence_is_due };
	flow->posts.unposted = messages;
	flow->closing_fences -= !messages;
	aim(flow, number);
	if (messages && flow->checks_all)
		payload_fill(flow, number);
	if (flow->latency)
		flow->posted_ns = rig_now_ns();
}

/* A write completes once it is acknowledged, or on iWARP sent. A read behind it waits until it has
 * landed. */
static ssize_t post_fence(struct flow *flow, struct batch *batch)
{
	struct target target = flow->posts.target;
	ssize_t ret;

	target.local = flow_echo(flow, flow->posts.begun - 1);
	target.remote = (uintptr_t)&flow->initiator->peer->control->beacon;
	target.size = 1;
	*target.local = (uint8_t)~WORKER_BEACON;
	ret = operations[OP_READ].post(&target, 0, &(size_t){ 1 }, batch);
	flow->fence_is_due = ret;
	return ret;
}

static bool can_post(const struct flow *flow, enum flow_phase phase)
{
	const struct flow_side *posts = &flow->posts;

	return posts->unposted || flow->fence_is_due ||
	       (posts->begun - posts->retired < posts->window &&
		(flow->closing_fences || has_messages(flow, phase)));
}

COUNTED static ssize_t flow_post_batch(struct flow *flow, enum flow_phase phase)
{
	struct flow_side *posts = &flow->posts;
	struct batch *batch;
	ssize_t ret = 0;

	if (!posts->unposted && !flow->fence_is_due)
		begin_batch(flow, has_messages(flow, phase) ? flow->batch_size : 0);
	batch = batch_at(posts, posts->begun - 1);
	if (posts->unposted)
		ret = flow->operation->post(
			&posts->target, (batch->messages - posts->unposted) * posts->target.size,
			&posts->unposted, batch);
	if (ret || !flow->fence_is_due)
		return ret;
	/* The fence must not be in the time of the write. */
	return flow->latency && batch->awaited > 1 ? -FI_EAGAIN : post_fence(flow, batch);
}

/* The number of completions, or an error. */
static ssize_t reap(struct fid_cq *cq, struct fi_cq_entry entries[REAP_AT_ONCE])
{
	ssize_t count = fi_cq_read(cq, entries, REAP_AT_ONCE);

	if (count == -FI_EAVAIL) {
		struct fi_cq_err_entry error = { 0 };

		fi_cq_readerr(cq, &error, 0);
		return error.err ? -abs(error.err) : -FI_EIO;
	}
	return count == -FI_EAGAIN ? 0 : count;
}

/* The oldest batch, if it is complete. */
static const struct batch *next_to_retire(struct flow_side *side)
{
	const struct batch *batch = batch_at(side, side->retired);

	return side->retired < side->begun && !batch->awaited ? batch : NULL;
}

COUNTED static void flow_retire_batches(struct flow *flow, const struct fi_cq_entry *entries,
					ssize_t count)
{
	struct flow_side *posts = &flow->posts;
	int64_t now = rig_now_ns();

	for (ssize_t i = 0; i < count; i++) {
		struct batch *batch = entries[i].op_context;

		if (--batch->awaited == batch->is_fenced && batch->messages && flow->latency)
			histogram_add(flow->latency, (uint64_t)(now - flow->posted_ns));
	}
	for (const struct batch *batch; (batch = next_to_retire(posts)); posts->retired++) {
		flow->messages += batch->messages;
		if (batch->messages || flow->initiator->engine->is_iwarp)
			posts->finished_ns = now;
		if (batch->is_fenced)
			payload_check_echo(flow, posts->retired);
		if (batch->messages && flow->checks_all && !flow->operation->needs_receives)
			payload_check(flow, posts->retired, &posts->checks);
	}
}

ssize_t flow_initiate(struct flow *flow, enum flow_phase phase, bool *is_done)
{
	bool is_final = !flow->operation->needs_receives || atomic_load(&flow->credit_is_final);
	struct fi_cq_entry entries[REAP_AT_ONCE];
	ssize_t ret = 0;

	while (!ret && can_post(flow, phase))
		ret = flow_post_batch(flow, phase);
	if (ret && ret != -FI_EAGAIN)
		return ret;

	ret = reap(flow->initiator->tx_cq, entries);
	if (ret > 0)
		flow_retire_batches(flow, entries, ret);
	*is_done = is_final && flow->posts.retired == flow->posts.begun && !can_post(flow, phase);
	return ret;
}

COUNTED static ssize_t flow_post_receives(struct flow *flow)
{
	struct flow_side *side = &flow->receives;
	struct target *target = &side->target;
	ssize_t ret;

	if (!side->unposted) {
		*batch_at(side, side->begun) = (struct batch){ flow->batch_size, flow->batch_size };
		target->ep = flow->to->queues[side->begun % flow->queues];
		target->local = flow->to->sink + flow_batch_offset(flow, side->begun++);
		side->unposted = flow->batch_size;
	}
	ret = operations_post_receives(target, (flow->batch_size - side->unposted) * target->size,
				       &side->unposted, batch_at(side, side->begun - 1));
	if (!ret)
		atomic_store_explicit(&flow->credit, side->begun, memory_order_release);
	return ret;
}

COUNTED static void flow_retire_receives(struct flow *flow, const struct fi_cq_entry *entries,
					 ssize_t count)
{
	struct flow_side *side = &flow->receives;

	for (ssize_t i = 0; i < count; i++)
		((struct batch *)entries[i].op_context)->awaited--;
	for (; next_to_retire(side); side->retired++) {
		side->finished_ns = rig_now_ns();
		if (flow->checks_all)
			payload_check(flow, side->retired, &side->checks);
	}
}

/* The receiver decides when a run of sends ends, so that no receive is left posted. */
ssize_t flow_receive(struct flow *flow, enum flow_phase phase, bool *is_done)
{
	struct flow_side *side = &flow->receives;
	struct fi_cq_entry entries[REAP_AT_ONCE];
	ssize_t ret = 0;
	bool is_final;

	while (!ret && (side->unposted || (side->begun - side->retired < side->window &&
					   wants_more(flow, side->begun, phase))))
		ret = flow_post_receives(flow);
	if (ret && ret != -FI_EAGAIN)
		return ret;
	is_final = !side->unposted && !wants_more(flow, side->begun, phase);
	if (is_final)
		atomic_store(&flow->credit_is_final, true);

	ret = reap(flow->to->rx_cq, entries);
	if (ret > 0)
		flow_retire_receives(flow, entries, ret);
	*is_done = is_final && side->retired == side->begun;
	return ret;
}
