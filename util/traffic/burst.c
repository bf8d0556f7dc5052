/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Shapes a burst into flows, has the workers run them, and adds up what they did. */
#include "traffic/burst.h"

#include <assert.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

#include "base/cli.h"
#include "observe/observe.h"
#include "traffic/flow.h"

/* For each worker: several times what 400 Gb/s keeps in flight over a round trip of 10 us. */
#define NIC_BYTES_IN_FLIGHT ((size_t)2 << 20)
/* For all of a soft device's workers. More would only wait in the netdev's queue, which drops. */
#define SOFT_BYTES_IN_FLIGHT ((size_t)256 << 10)
/* A batch of more would leave a card with too few of them to use several queues at once. */
#define MOST_BATCH_BYTES ((size_t)512 << 10)
/* Up to this size, a message's cost is in its posting, and queues are filled whatever the bytes. */
#define SMALL_BYTES ((size_t)4 << 10)
#define FENCE_ROOM 16
#define MESSAGES_FOR_EACH_QUEUE ((size_t)WORKER_QUEUE_DEPTH - FENCE_ROOM)

/* Soft devices retry for ever, so a cut cable shows only as silence. */
#define STALL_NS 5000000000LL
/* A large message gets longer: time for 32 Mb/s on an emulated soft device, and 4 Gb/s on a NIC. */
#define SOFT_NS_PER_BYTE 250
#define NIC_NS_PER_BYTE 2
/* How long a burst that is stopped waits for what is in flight. */
#define GRACE_NS 2000000000LL

#define ROUNDS_PER_CLOCK 16
/* A worker that waits sleeps for this part of the time that its window lasts, if that is long. */
#define NAPS_PER_WINDOW 8
/* A timed message on a soft device is seen late by at most about this part of its time. */
#define NAPS_PER_TIMED_MESSAGE 32
#define SHORTEST_NAP_NS 100000
#define LONGEST_NAP_NS 2000000

const char *const direction_names[DIRECTIONS] = { "a_to_b", "b_to_a", "both" };

struct transfer {
	struct engine *engine;
	const struct burst *burst;
	size_t first, threads; /* the workers of each side that take part */
	struct flow *flows; /* one for each worker, and without an initiator if it begins nothing */
	int64_t start_ns, patience_ns;
	atomic_int error;
};

/* One worker's progress in a burst. */
struct shift {
	struct flow *initiates, *receives;
	enum flow_phase phase;
	int64_t progress_ns, stopped_ns;
};

size_t burst_ample_region(bool is_soft, size_t size)
{
	return MAX(2 * MAX(is_soft ? SOFT_BYTES_IN_FLIGHT : NIC_BYTES_IN_FLIGHT, size),
		   MESSAGES_FOR_EACH_QUEUE / 2 * MIN(size, SMALL_BYTES));
}

void burst_add_checks(struct burst_checks *sum, const struct burst_checks *more)
{
	if (!sum->wrong_bytes)
		sum->first_wrong = more->first_wrong;
	sum->checked_bytes += more->checked_bytes;
	sum->wrong_bytes += more->wrong_bytes;
	sum->wrong_fences += more->wrong_fences;
}

static struct flow *flow_of(const struct transfer *transfer, const struct worker *worker)
{
	struct flow *flow = &transfer->flows[(size_t)worker->side * transfer->threads +
					     worker->index - transfer->first];

	return flow->initiator ? flow : NULL;
}

static size_t messages_in_flight(const struct transfer *transfer, const struct flow *flow)
{
	size_t size = transfer->burst->size, full_queues = MIN(flow->queues, WORKER_FULL_QUEUES);

	if (transfer->burst->latency)
		return 1;
	if (!transfer->engine->is_soft)
		return size <= SMALL_BYTES ? full_queues * MESSAGES_FOR_EACH_QUEUE
					   : MAX(NIC_BYTES_IN_FLIGHT / size, full_queues + 1);
	/* That is two batches, and so two queues, which limit their unacknowledged packets. */
	if (size <= SMALL_BYTES && transfer->threads == 1)
		return MESSAGES_FOR_EACH_QUEUE;
	/* Two however large, but one read, since a soft device sends all of its answer at once. */
	return MAX(MIN(SOFT_BYTES_IN_FLIGHT / size, MESSAGES_FOR_EACH_QUEUE / 2) /
			   transfer->threads,
		   flow->operation->pulls || transfer->threads > 1 ? 1U : 2U);
}

/*
 * Batches are as large as they can be while two are in flight, so that a batch's own cost hardly
 * shows. A flow that checks all has each buffer in one message at a time; the others share them.
 */
static void size_batches(const struct transfer *transfer, struct flow *flow)
{
	const struct burst *burst = transfer->burst;
	size_t messages = messages_in_flight(transfer, flow);
	size_t buffers = transfer->engine->shape.region / burst->size;
	size_t depth = worker_queue_depth(&transfer->engine->shape), window;
	size_t most = (depth - FENCE_ROOM) / 2;
	/* Short queues must not spread a soft device's small messages over many of them. */
	size_t most_batches_in_flight = transfer->engine->is_soft ? 2 : WORKER_MAX_BATCHES;

	assert(buffers > 0);
	if (transfer->engine->is_soft)
		messages = howmany(messages, MAX(transfer->engine->shape.loops_at_once / 2, 1));
	/* siw answers no read while one of its own waits for room: two such ends wait for ever. */
	if (transfer->engine->is_soft && flow->operation->pulls && burst->direction == BOTH_WAYS)
		messages =
			MIN(messages, connect_read_depth(transfer->engine, flow->initiator->side));
	if (burst->size > SMALL_BYTES)
		most = MIN(most, MOST_BATCH_BYTES / burst->size);
	most = MIN(most, flow->checks_all ? buffers / 2 : buffers);
	flow->batch_size = MAX(MIN(messages / 2, most), 1);
	while (burst->most_messages % flow->batch_size)
		flow->batch_size--;
	window = MIN(messages / flow->batch_size, flow->queues * (depth / (flow->batch_size + 1)));
	window = MIN(window, most_batches_in_flight);

	flow->groups =
		MIN(buffers / flow->batch_size,
		    flow->checks_all && flow->operation->needs_receives ? 2 * window : window);
	flow->posts.window = flow->checks_all ? MIN(window, flow->groups) : window;
	flow->receives.window = flow->checks_all ? flow->groups : 2 * window;
	flow->least_batches = MAX(flow->queues, howmany(burst->least_messages, flow->batch_size));
	flow->most_batches = burst->most_messages / flow->batch_size;
}

static void add_flow(struct transfer *transfer, struct worker *from)
{
	const struct burst *burst = transfer->burst;
	const struct operation_row *operation = &operations[burst->operation];
	struct worker *initiator = operation->pulls ? from->peer : from;
	struct flow *flow = &transfer->flows[(size_t)initiator->side * transfer->threads +
					     from->index - transfer->first];
	int64_t ns_per_byte = transfer->engine->is_soft ? SOFT_NS_PER_BYTE : NIC_NS_PER_BYTE;

	*flow = (struct flow){ burst,
			       operation,
			       initiator,
			       from,
			       operation->is_atomic ? from : from->peer,
			       .queues = burst->latency ? 1 : initiator->queue_count,
			       .checks_all = burst->checks_all || operation->is_atomic };
	flow->fences_batches = flow->checks_all && operation->lands_unseen;
	size_batches(transfer, flow);
	flow->first_lap = flow->to->lap + 1;
	flow->closing_fences = operation->lands_unseen && !flow->checks_all ? flow->queues : 0;
	flow->latency = burst->latency ? cli_need(calloc(1, sizeof(*flow->latency))) : NULL;
	transfer->patience_ns = STALL_NS + (int64_t)(burst->size * flow->batch_size *
						     flow->posts.window * transfer->threads) *
						   ns_per_byte;
}

static int64_t nap_length(const struct transfer *transfer, const struct shift *shift, int64_t now)
{
	const struct flow *flow = shift->initiates ? shift->initiates : shift->receives;
	uint64_t retired = shift->initiates ? flow->posts.retired : flow->receives.retired;

	if (!transfer->burst->latency)
		return (now - transfer->start_ns) / (int64_t)(retired / flow->posts.window + 1) /
		       NAPS_PER_WINDOW;
	if (transfer->engine->is_soft && shift->initiates && retired < flow->posts.begun)
		return (now - flow->posted_ns) / NAPS_PER_TIMED_MESSAGE;
	return 0;
}

/* A soft device runs on the same CPUs, so polling without need takes from it. */
static void rest(const struct transfer *transfer, const struct shift *shift, int64_t now)
{
	int64_t nap_ns = nap_length(transfer, shift, now);

	if (nap_ns >= SHORTEST_NAP_NS)
		nanosleep(&(struct timespec){ .tv_nsec = MIN(nap_ns, LONGEST_NAP_NS) }, NULL);
	else if (transfer->engine->is_soft)
		sched_yield();
}

/* Returns 0 or an error. */
static int keep_time(const struct transfer *transfer, struct shift *shift, int64_t now)
{
	if (shift->phase != FLOW_STOPPED && engine_is_stopped(transfer->engine)) {
		shift->phase = FLOW_STOPPED;
		shift->stopped_ns = now;
	}
	if (shift->phase == FLOW_RUNNING &&
	    (double)(now - transfer->start_ns) >= transfer->burst->seconds * 1e9)
		shift->phase = FLOW_ENDING;
	if (now - shift->progress_ns > transfer->patience_ns)
		return -ETIMEDOUT;
	return shift->phase == FLOW_STOPPED && now - shift->stopped_ns > GRACE_NS ? -EINTR : 0;
}

/* The completions that one round saw, or an error. */
static int advance(struct shift *shift)
{
	bool has_received = false, has_initiated = false;
	int received = 0, completed = 0;

	if (shift->receives)
		received = flow_receive(shift->receives, shift->phase, &has_received);
	if (shift->initiates && received >= 0)
		completed = flow_initiate(shift->initiates, shift->phase, &has_initiated);
	if (has_received)
		shift->receives = NULL;
	if (has_initiated)
		shift->initiates = NULL;
	return completed < 0 ? completed : received + completed;
}

static void work(struct worker *worker, void *context)
{
	struct transfer *transfer = context;
	struct shift shift = { flow_of(transfer, worker), .progress_ns = clock_now_ns() };
	/* Checking and timing take so long that reading the clock hardly adds to them. */
	bool is_slow = transfer->burst->checks_all || transfer->burst->latency;
	unsigned int rounds = 0;
	bool has_progress = false;

	if (operations[transfer->burst->operation].needs_receives)
		shift.receives = flow_of(transfer, worker->peer);
	if (shift.initiates)
		shift.initiates->started_ns = shift.progress_ns;
	while (shift.initiates || shift.receives) {
		int seen = advance(&shift);
		int error, none = 0;
		int64_t now;

		has_progress |= seen > 0;
		if (++rounds % ROUNDS_PER_CLOCK && (!seen || (seen > 0 && !is_slow)))
			continue;
		now = clock_now_ns();
		if (has_progress)
			shift.progress_ns = now;
		has_progress = false;
		error = seen < 0 ? seen : keep_time(transfer, &shift, now);
		if (error)
			atomic_compare_exchange_strong(&transfer->error, &none, error);
		if (atomic_load_explicit(&transfer->error, memory_order_relaxed))
			break;
		if (!seen && (shift.initiates || shift.receives))
			rest(transfer, &shift, now);
	}
}

static void prepare(struct worker *worker, void *transfer)
{
	flow_make_requests(flow_of(transfer, worker));
	payload_prepare(flow_of(transfer, worker));
}

static void finish(struct worker *worker, void *transfer)
{
	payload_finish(flow_of(transfer, worker));
}

/* Has each worker that begins a flow do @task, and with @peers_too their peers. */
static void run_task(struct transfer *transfer, void (*task)(struct worker *, void *),
		     bool peers_too)
{
	for (int awaits = 0; awaits < 2; awaits++) {
		for (size_t i = 0; i < 2 * transfer->threads; i++) {
			struct worker *worker =
				&transfer->engine->port[i % 2].workers[transfer->first + i / 2];

			if (!peers_too && !flow_of(transfer, worker))
				continue;
			if (awaits)
				worker_await(worker);
			else
				worker_begin(worker, task, transfer);
		}
	}
}

static struct burst_result collect(const struct transfer *transfer)
{
	int64_t started_ns = INT64_MAX, finished_ns = 0;
	int error = atomic_load(&transfer->error);
	struct burst_result result = { .is_abandoned = error == -EINTR };

	for (size_t i = 0; i < 2 * transfer->threads; i++) {
		const struct flow *flow = &transfer->flows[i];

		if (!flow->initiator)
			continue;
		result.messages += flow->messages;
		burst_add_checks(&result.checks, &flow->posts.checks);
		burst_add_checks(&result.checks, &flow->receives.checks);
		started_ns = MIN(started_ns, flow->started_ns);
		finished_ns =
			MAX(finished_ns, MAX(flow->posts.finished_ns, flow->receives.finished_ns));
		if (flow->latency)
			histogram_merge(transfer->burst->latency, flow->latency);
		free(flow->latency);
		free(flow->requests);
	}
	if (result.messages)
		result.seconds = (double)(finished_ns - started_ns) / 1e9;
	if (error == -ETIMEDOUT)
		result.failure = text_format("nothing has completed for %.0f s",
					     (double)transfer->patience_ns / 1e9);
	else if (error && !result.is_abandoned)
		result.failure =
			text_format("an operation failed: %s",
				    error < FLOW_COMPLETION_ERROR
					    ? ibv_wc_status_str(FLOW_COMPLETION_ERROR - error)
					    : strerror(-error));
	return result;
}

static struct burst_result run_workers(struct engine *engine, const struct burst *burst,
				       size_t first, size_t threads)
{
	struct transfer transfer = { engine, burst, first, threads };
	size_t flow_bytes = 2 * transfer.threads * sizeof(struct flow);
	struct burst_result result;

	transfer.flows = memset(cli_need(aligned_alloc(CACHE_LINE, flow_bytes)), 0, flow_bytes);
	for (int side = 0; side < 2; side++)
		for (size_t i = 0; i < transfer.threads; i++)
			if (burst->direction == BOTH_WAYS || (int)burst->direction == side)
				add_flow(&transfer, &engine->port[side].workers[first + i]);

	run_task(&transfer, prepare, false);
	transfer.start_ns = clock_now_ns();
	run_task(&transfer, work, operations[burst->operation].needs_receives);
	if (!atomic_load(&transfer.error))
		run_task(&transfer, finish, false);
	result = collect(&transfer);
	free(transfer.flows);
	return result;
}

/* Each thread has a message in flight. If that is too much for a soft device, they take turns. */
struct burst_result burst_run(struct engine *engine, const struct burst *burst)
{
	size_t threads = burst->latency ? 1 : engine->shape.threads;
	size_t at_once = engine->is_soft ? MAX(SOFT_BYTES_IN_FLIGHT / burst->size, 1) : threads;
	struct burst_result sum = { 0 };
	struct burst turn = *burst;

	turn.seconds /= ceil((double)threads / (double)at_once);
	for (size_t first = 0; first < threads; first += at_once) {
		struct burst_result result =
			run_workers(engine, &turn, first, MIN(at_once, threads - first));

		sum.messages += result.messages;
		sum.seconds += result.seconds;
		burst_add_checks(&sum.checks, &result.checks);
		sum.failure = result.failure;
		sum.is_abandoned = result.is_abandoned;
		if (*sum.failure.text || engine_is_stopped(engine))
			break;
	}
	return sum;
}
