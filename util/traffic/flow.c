/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The data path. The windows keep every queue from filling up. */
#include "traffic/flow.h"

#include <stdlib.h>

#include "base/cli.h"
#include "observe/observe.h"

#define REAP_AT_ONCE 128

/* clang-format off */
const struct operation_row operations[OPERATIONS] = {
	[OP_WRITE] = { "write", IBV_WR_RDMA_WRITE, .lands_unseen = true },
	[OP_READ] = { "read", IBV_WR_RDMA_READ, .pulls = true },
	[OP_SEND] = { "send", IBV_WR_SEND, .needs_receives = true },
	[OP_FETCH_ADD] = { "fetch_add", IBV_WR_ATOMIC_FETCH_AND_ADD, .is_atomic = true },
	[OP_COMPARE_SWAP] = { "compare_swap", IBV_WR_ATOMIC_CMP_AND_SWP, .is_atomic = true },
};
/* clang-format on */

void flow_make_requests(struct flow *flow)
{
	const struct worker *own = flow->initiator;
	size_t count = flow->groups * flow->batch_size;
	uint32_t size = (uint32_t)flow->burst->size;
	bool fetches = flow->operation->pulls || flow->operation->is_atomic;
	unsigned int flags = !fetches && size <= own->inline_bytes ? IBV_SEND_INLINE : 0;

	flow->requests = cli_need(calloc(count, sizeof(*flow->requests)));
	for (size_t i = 0; i < count; i++) {
		uintptr_t source = (uintptr_t)flow->from->source + i * size;
		uintptr_t sink = (uintptr_t)flow->to->sink + i * size;
		struct request *request = &flow->requests[i];
		bool is_last = (i + 1) % flow->batch_size == 0;

		request->local =
			(struct ibv_sge){ fetches ? sink : source, size, own->payload_mr->lkey };
		request->send = (struct ibv_send_wr){
			.next = is_last ? NULL : &request[1].send,
			.sg_list = &request->local,
			.num_sge = 1,
			.opcode = flow->operation->opcode,
			.send_flags = flags | (is_last ? IBV_SEND_SIGNALED : 0),
			.wr.rdma = { fetches ? source : sink, own->peer->payload_mr->rkey },
		};
		request->landing = (struct ibv_sge){ sink, size, flow->to->payload_mr->lkey };
		request->receive = (struct ibv_recv_wr){
			.next = is_last ? NULL : &request[1].receive,
			.sg_list = &request->landing,
			.num_sge = 1,
		};
	}
}

/* A request's id is its batch's slot, counted from 1, or 0 if its completion is not awaited. */
static uint64_t id_of(uint64_t batch)
{
	return batch % (2UL * WORKER_MAX_BATCHES) + 1;
}

static struct batch *batch_at(struct flow_side *side, uint64_t number)
{
	return &side->batches[id_of(number) - 1];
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

static int post(const struct flow *flow, uint64_t batch, struct ibv_send_wr *list)
{
	struct ibv_send_wr *refused;

	return -abs(
		ibv_post_send(flow->initiator->queues[batch % flow->queues].qp, list, &refused));
}

static int post_batch(struct flow *flow, size_t messages)
{
	uint64_t number = flow->posts.begun++;
	struct request *requests = flow_batch_requests(flow, number);

	flow->fence_is_due = !messages || flow->fences_batches;
	*batch_at(&flow->posts, number) =
		(struct batch){ messages, (size_t)(messages > 0) + flow->fence_is_due,
				flow->fence_is_due };
	if (!messages) {
		flow->closing_fences--;
		return 0;
	}
	if (flow->checks_all)
		payload_fill(flow, number);
	requests[messages - 1].send.wr_id = id_of(number);
	if (flow->latency)
		flow->posted_ns = clock_now_ns();
	return post(flow, number, &requests->send);
}

/*
 * A write completes once it is acknowledged, or on iWARP sent. A read behind it waits until it has
 * landed: on PCIe no read passes an earlier write, not even one with relaxed ordering.
 */
static int post_fence(struct flow *flow)
{
	const struct worker *own = flow->initiator;
	uint64_t number = flow->posts.begun - 1;
	struct ibv_sge echo = { (uintptr_t)flow_echo(flow, number), 1, own->control_mr->lkey };
	struct ibv_send_wr fence = {
		.wr_id = id_of(number),
		.sg_list = &echo,
		.num_sge = 1,
		.opcode = IBV_WR_RDMA_READ,
		.send_flags = IBV_SEND_SIGNALED,
		.wr.rdma = { (uintptr_t)&own->peer->control->beacon, own->peer->control_mr->rkey },
	};

	*flow_echo(flow, number) = (uint8_t)~WORKER_BEACON;
	flow->fence_is_due = false;
	return post(flow, number, &fence);
}

static int post_all(struct flow *flow, enum flow_phase phase)
{
	struct flow_side *posts = &flow->posts;
	int error = 0;

	while (!error && (flow->fence_is_due || posts->begun - posts->retired != posts->window)) {
		if (flow->fence_is_due) {
			/* The fence must not be in the time of the write. */
			if (flow->latency && batch_at(posts, posts->begun - 1)->awaited > 1)
				break;
			error = post_fence(flow);
		} else if (has_messages(flow, phase)) {
			error = post_batch(flow, flow->batch_size);
		} else if (flow->closing_fences) {
			error = post_batch(flow, 0);
		} else {
			break;
		}
	}
	return error;
}

/* Counts the completions off their batches. Returns their number, or an error. */
static int reap(struct ibv_cq *cq, struct flow_side *side)
{
	struct ibv_wc completions[REAP_AT_ONCE];
	int count = side->retired < side->begun ? ibv_poll_cq(cq, REAP_AT_ONCE, completions) : 0;

	for (const struct ibv_wc *done = completions; done < completions + count; done++) {
		if (done->status != IBV_WC_SUCCESS)
			return FLOW_COMPLETION_ERROR - (int)done->status;
		if (done->wr_id)
			side->batches[done->wr_id - 1].awaited--;
	}
	return count < 0 ? -EIO : count;
}

/* The oldest batch, if it is complete. */
static const struct batch *next_to_retire(struct flow_side *side)
{
	const struct batch *batch = batch_at(side, side->retired);

	return side->retired < side->begun && !batch->awaited ? batch : NULL;
}

static void retire_batches(struct flow *flow)
{
	struct flow_side *posts = &flow->posts;
	const struct batch *batch = batch_at(posts, posts->retired);
	bool counts = false;

	/* A timed flow has one message under way, and fences it only after its completion. */
	if (flow->latency && batch->messages && batch->awaited == batch->is_fenced)
		histogram_add(flow->latency, (uint64_t)(clock_now_ns() - flow->posted_ns));
	for (; (batch = next_to_retire(posts)); posts->retired++) {
		flow->messages += batch->messages;
		counts |= batch->messages || flow->initiator->engine->transport == TRANSPORT_IWARP;
		if (batch->is_fenced)
			payload_check_echo(flow, posts->retired);
		if (batch->messages && flow->checks_all && !flow->operation->needs_receives)
			payload_check(flow, posts->retired, &posts->checks);
	}
	if (counts)
		posts->finished_ns = clock_now_ns();
}

int flow_initiate(struct flow *flow, enum flow_phase phase, bool *is_done)
{
	bool is_final = !flow->operation->needs_receives || atomic_load(&flow->credit_is_final);
	int ret = post_all(flow, phase);

	/* With nothing under way after that, there was nothing left to post. */
	*is_done = is_final && flow->posts.retired == flow->posts.begun;
	if (!ret)
		ret = reap(flow->initiator->send_cq, &flow->posts);
	if (ret > 0)
		retire_batches(flow);
	return ret;
}

/* Every receive reports its completion, in its queue's order. So the last one ends the batch. */
static int post_receives(struct flow *flow)
{
	uint64_t number = flow->receives.begun++;
	struct request *requests = flow_batch_requests(flow, number);
	struct ibv_recv_wr *refused;
	int error;

	*batch_at(&flow->receives, number) = (struct batch){ flow->batch_size, 1 };
	requests[flow->batch_size - 1].receive.wr_id = id_of(number);
	error = ibv_post_recv(flow->to->queues[number % flow->queues].qp, &requests->receive,
			      &refused);
	if (!error)
		atomic_store_explicit(&flow->credit, number + 1, memory_order_release);
	return -abs(error);
}

/* The receiver decides when a run of sends ends, so that no receive is left posted. */
int flow_receive(struct flow *flow, enum flow_phase phase, bool *is_done)
{
	struct flow_side *side = &flow->receives;
	bool is_final;
	int ret = 0;

	while (!ret && side->begun - side->retired < side->window &&
	       wants_more(flow, side->begun, phase))
		ret = post_receives(flow);
	if (ret)
		return ret;
	is_final = !wants_more(flow, side->begun, phase);
	if (is_final)
		atomic_store(&flow->credit_is_final, true);

	ret = reap(flow->to->receive_cq, side);
	for (; ret > 0 && next_to_retire(side); side->retired++) {
		side->finished_ns = clock_now_ns();
		if (flow->checks_all)
			payload_check(flow, side->retired, &side->checks);
	}
	*is_done = is_final && side->retired == side->begun;
	return ret;
}
