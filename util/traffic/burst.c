/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A thread on each busy side posts operations in batches, of which only the last reports its
 * completion. Payloads are written before the clock starts, and checked after it stops.
 */
#include "traffic/burst.h"

#include <pthread.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_rma.h>
#include <stdalign.h>
#include <stdlib.h>

#include "base/cli.h"
#include "rig/observe/clock.h"
#include "traffic/pattern.h"

/* Several times what 400 Gb/s keeps in flight over a round trip of 10 us. */
#define BYTES_IN_FLIGHT ((size_t)2 << 20)
#define BATCHES_IN_FLIGHT 4
#define MAX_SLOTS 64
#define REAP_AT_ONCE 32
#define CACHE_LINE 64

/* Soft devices retry for ever, so a cut cable shows only as silence. */
#define STALL_NS 5000000000LL
/* A large message gets longer: time for 32 Mb/s on an emulated soft device, and 4 Gb/s on a NIC. */
#define SOFT_NS_PER_BYTE 250
#define NIC_NS_PER_BYTE 2
#define IDLE_POLLS_PER_CLOCK 64

const char *const operation_names[OPERATIONS] = { "write", "read", "send" };
const char *const direction_names[DIRECTIONS] = { "a_to_b", "b_to_a", "both" };

/* The data that goes one way. Both its ends step through the same slots in the same order. */
struct flow {
	struct endpoint *from, *to;
	uint64_t seed;

	alignas(CACHE_LINE) uint64_t posted;
	uint64_t completed;
	size_t offset;
	int64_t posted_ns, finished_ns;
	struct histogram latency;

	/* Sends wait for posted receives, since a send that finds none counts as an error. */
	alignas(CACHE_LINE) _Atomic uint64_t credit;
	atomic_bool credit_is_final;
	uint64_t received;
	size_t receive_offset;
};

struct transfer {
	const struct burst *burst;
	size_t span; /* the bytes that the slots take */
	uint64_t batch, window;
	int64_t start_ns, deadline_ns, patience_ns;
	atomic_int error;
	struct flow flow[2]; /* by the side that the data leaves */
};

struct worker {
	struct transfer *transfer;
	struct flow *initiates, *receives;
	bool winding_down;
	pthread_t thread;
};

static size_t next_offset(const struct transfer *transfer, size_t offset)
{
	offset += transfer->burst->size;
	return offset < transfer->span ? offset : 0;
}

/* A function of its own, so that a profile can tell posting from polling. */
__attribute__((noinline)) static ssize_t post_batch(const struct transfer *transfer,
						    struct flow *flow)
{
	enum operation operation = transfer->burst->operation;
	bool reads = operation == OP_READ;
	const struct endpoint *own = reads ? flow->to : flow->from,
			      *peer = reads ? flow->from : flow->to;
	uint8_t *local = reads ? own->sink : own->source;
	uint64_t remote = (uintptr_t)(reads ? peer->source : peer->sink), key = fi_mr_key(peer->mr);
	void *descriptor = fi_mr_desc(own->mr);
	size_t size = transfer->burst->size, at = flow->offset;
	struct iovec last;
	struct fi_rma_iov target;
	struct fi_msg_rma rma = { &last, &descriptor, 1, 0, &target, 1, NULL, 0 };
	struct fi_msg message = { &last, &descriptor, 1, 0, NULL, 0 };

	for (uint64_t i = 1; i < transfer->batch; i++, at = next_offset(transfer, at)) {
		ssize_t ret;

		if (operation == OP_WRITE)
			ret = fi_write(own->ep, local + at, size, descriptor, 0, remote + at, key,
				       NULL);
		else if (reads)
			ret = fi_read(own->ep, local + at, size, descriptor, 0, remote + at, key,
				      NULL);
		else
			ret = fi_send(own->ep, local + at, size, descriptor, 0, NULL);
		if (ret)
			return ret;
	}

	last = (struct iovec){ local + at, size };
	target = (struct fi_rma_iov){ remote + at, size, key };
	flow->offset = next_offset(transfer, at);
	flow->posted += transfer->batch;
	if (transfer->burst->latency)
		flow->posted_ns = rig_now_ns();
	if (operation == OP_SEND)
		return fi_sendmsg(own->ep, &message, FI_COMPLETION);
	return reads ? fi_readmsg(own->ep, &rma, FI_COMPLETION)
		     : fi_writemsg(own->ep, &rma, FI_COMPLETION);
}

/* The number of completions, or an error. */
static ssize_t reap(struct fid_cq *cq)
{
	struct fi_cq_entry entries[REAP_AT_ONCE];
	ssize_t count = fi_cq_read(cq, entries, REAP_AT_ONCE);

	if (count == -FI_EAVAIL) {
		struct fi_cq_err_entry error = { 0 };

		fi_cq_readerr(cq, &error, 0);
		return error.err ? -abs(error.err) : -FI_EIO;
	}
	return count == -FI_EAGAIN ? 0 : count;
}

static bool may_post(const struct worker *worker, const struct flow *flow)
{
	if (worker->transfer->burst->operation == OP_SEND)
		return flow->posted < atomic_load_explicit(&flow->credit, memory_order_acquire);
	if (worker->transfer->burst->most_operations &&
	    flow->posted >= worker->transfer->burst->most_operations)
		return false;
	return !worker->winding_down || !flow->posted;
}

static ssize_t initiate(struct worker *worker)
{
	const struct transfer *transfer = worker->transfer;
	struct flow *flow = worker->initiates;
	ssize_t count;
	bool is_last;

	while (flow->posted - flow->completed < transfer->window && may_post(worker, flow)) {
		count = post_batch(transfer, flow);
		if (count)
			return count;
	}
	count = reap((transfer->burst->operation == OP_READ ? flow->to : flow->from)->tx_cq);
	if (count > 0) {
		flow->completed += (uint64_t)count * transfer->batch;
		flow->finished_ns = rig_now_ns();
		if (transfer->burst->latency)
			histogram_add(&flow->latency,
				      (uint64_t)(flow->finished_ns - flow->posted_ns));
	}

	is_last = transfer->burst->operation != OP_SEND || atomic_load(&flow->credit_is_final);
	if (is_last && flow->completed == flow->posted && !may_post(worker, flow))
		worker->initiates = NULL;
	return count;
}

/* The receiver decides when a run of sends ends, so that no receive is left posted. */
static ssize_t receive(struct worker *worker)
{
	const struct transfer *transfer = worker->transfer;
	struct flow *flow = worker->receives;
	uint64_t credit = atomic_load_explicit(&flow->credit, memory_order_relaxed);
	void *descriptor = fi_mr_desc(flow->to->mr);
	ssize_t count;

	while ((!worker->winding_down || !credit) &&
	       credit - flow->received + transfer->batch <= 2 * transfer->window) {
		for (uint64_t i = 0; i < transfer->batch; i++) {
			count = fi_recv(flow->to->ep, flow->to->sink + flow->receive_offset,
					transfer->burst->size, descriptor, 0, NULL);
			if (count)
				return count;
			flow->receive_offset = next_offset(transfer, flow->receive_offset);
		}
		credit += transfer->batch;
		atomic_store_explicit(&flow->credit, credit, memory_order_release);
	}
	if (worker->winding_down)
		atomic_store(&flow->credit_is_final, true);

	count = reap(flow->to->rx_cq);
	if (count > 0)
		flow->received += (uint64_t)count;
	if (worker->winding_down && flow->received == credit)
		worker->receives = NULL;
	return count;
}

static void *work(void *argument)
{
	struct worker *worker = argument;
	struct transfer *transfer = worker->transfer;
	int64_t now, progress_ns = transfer->start_ns;
	unsigned int idle = 0;

	while (worker->initiates || worker->receives) {
		ssize_t received = worker->receives ? receive(worker) : 0;
		ssize_t completed = worker->initiates && received >= 0 ? initiate(worker) : 0;
		int none = 0;

		if (!received && !completed && ++idle % IDLE_POLLS_PER_CLOCK)
			continue;
		now = rig_now_ns();
		if (received > 0 || completed > 0)
			progress_ns = now;
		else if (!received && now - progress_ns > transfer->patience_ns)
			completed = -FI_ETIMEDOUT;

		if (received < 0 || completed < 0)
			atomic_compare_exchange_strong(&transfer->error, &none,
						       (int)(received < 0 ? received : completed));
		if (atomic_load_explicit(&transfer->error, memory_order_relaxed))
			break;
		if (now >= transfer->deadline_ns ||
		    (transfer->burst->stop && atomic_load(transfer->burst->stop)))
			worker->winding_down = true;
	}
	return NULL;
}

static void shape(struct transfer *transfer, size_t region)
{
	size_t size = transfer->burst->size, slots = region / size;
	uint64_t depth = BYTES_IN_FLIGHT / size;

	transfer->span = size * (slots < MAX_SLOTS ? slots : MAX_SLOTS);
	if (depth > CONNECTION_TX_DEPTH)
		depth = CONNECTION_TX_DEPTH;
	transfer->batch = depth > BATCHES_IN_FLIGHT ? depth / BATCHES_IN_FLIGHT : 1;
	transfer->window = depth > BATCHES_IN_FLIGHT ? transfer->batch * BATCHES_IN_FLIGHT
			   : depth < 2		     ? 2
						     : depth;
	if (transfer->burst->latency)
		transfer->batch = transfer->window = 1;
	/* A batch would overshoot the limit. */
	while (transfer->burst->most_operations % transfer->batch)
		transfer->batch--;
}

static void run_workers(struct transfer *transfer, struct connection *connection,
			struct worker workers[2])
{
	bool started[2] = { false, false };

	transfer->start_ns = rig_now_ns();
	transfer->deadline_ns = transfer->start_ns + (int64_t)(transfer->burst->seconds * 1e9);
	for (int side = 0; side < 2; side++) {
		pthread_attr_t attr;

		if (!workers[side].initiates && !workers[side].receives)
			continue;
		pthread_attr_init(&attr);
		pthread_attr_setaffinity_np(&attr, sizeof(cpu_set_t), &connection->end[side].cpus);
		started[side] = !pthread_create(&workers[side].thread, &attr, work, &workers[side]);
		pthread_attr_destroy(&attr);
		if (!started[side])
			atomic_store(&transfer->error, -FI_EAGAIN);
	}
	for (int side = 0; side < 2; side++)
		if (started[side])
			pthread_join(workers[side].thread, NULL);
}

static void collect(const struct transfer *transfer, const struct flow *flow,
		    struct burst_result *result)
{
	uint64_t moved = flow->completed * transfer->burst->size;
	double seconds = (double)(flow->finished_ns - transfer->start_ns) / 1e9;

	result->operations += flow->completed;
	if (flow->completed && seconds > result->seconds)
		result->seconds = seconds;
	if (transfer->burst->latency)
		histogram_merge(transfer->burst->latency, &flow->latency);
	if (atomic_load(&transfer->error))
		return;

	moved = moved < transfer->span ? moved : transfer->span;
	result->checked_bytes += moved;
	result->wrong_bytes += pattern_count_wrong(flow->to->sink, moved, flow->seed);
}

/*
 * An iWARP write completes once it is sent. A read behind it returns only after it has landed, so
 * one is made of the sink's first byte, into the source, which is filled anew before each burst.
 */
static int await_landing(struct flow *flow)
{
	int64_t deadline = rig_now_ns() + STALL_NS;
	struct iovec local = { flow->from->source, 1 };
	struct fi_rma_iov target = { (uintptr_t)flow->to->sink, 1, fi_mr_key(flow->to->mr) };
	void *descriptor = fi_mr_desc(flow->from->mr);
	struct fi_msg_rma read = { &local, &descriptor, 1, 0, &target, 1, NULL, 0 };
	ssize_t ret = fi_readmsg(flow->from->ep, &read, FI_COMPLETION);

	while (!ret)
		ret = rig_now_ns() > deadline ? -FI_ETIMEDOUT : reap(flow->from->tx_cq);
	flow->finished_ns = rig_now_ns();
	return ret < 0 ? (int)ret : 0;
}

struct burst_result burst_run(struct connection *connection, const struct burst *burst)
{
	static atomic_uint_fast64_t seeds;
	struct transfer transfer = { .burst = burst };
	struct worker workers[2] = { { .transfer = &transfer }, { .transfer = &transfer } };
	struct burst_result result = { 0 };
	int error;

	shape(&transfer, connection->region);
	transfer.patience_ns =
		STALL_NS + (int64_t)(burst->size * transfer.batch) *
				   (connection->is_soft ? SOFT_NS_PER_BYTE : NIC_NS_PER_BYTE);
	for (int side = 0; side < 2; side++) {
		struct flow *flow = &transfer.flow[side];

		if (burst->direction != BOTH_WAYS && (int)burst->direction != side)
			continue;
		flow->from = &connection->end[side];
		flow->to = &connection->end[!side];
		flow->seed = ++seeds;
		pattern_prepare(flow->from->source, flow->to->sink, transfer.span, flow->seed);
		workers[burst->operation == OP_READ ? !side : side].initiates = flow;
		if (burst->operation == OP_SEND)
			workers[!side].receives = flow;
	}
	run_workers(&transfer, connection, workers);

	for (struct flow *flow = transfer.flow; flow < transfer.flow + 2; flow++) {
		if (flow->from && burst->operation == OP_WRITE && !atomic_load(&transfer.error) &&
		    flow->from->info->ep_attr->protocol == FI_PROTO_IWARP)
			atomic_store(&transfer.error, await_landing(flow));
		if (flow->from)
			collect(&transfer, flow, &result);
	}
	error = atomic_load(&transfer.error);
	if (error == -FI_ETIMEDOUT)
		result.failure =
			rig_format("nothing has completed for %.0f s; the cable may be pulled "
				   "or cut",
				   (double)transfer.patience_ns / 1e9);
	else if (error)
		result.failure = rig_format("an operation failed: %s", fi_strerror(-error));
	return result;
}
