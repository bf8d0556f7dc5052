/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "traffic/worker.h"

#include <errno.h>
#include <linux/mman.h>
#include <rdma/rdma_cma.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/cli.h"

#define LEAST_QUEUE_DEPTH 64
#define HUGE_PAGE ((size_t)2 << 20)
#define MOST_INLINE_BYTES 64
#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

static size_t most_queues(const struct engine_shape *shape)
{
	return howmany(shape->queues, shape->threads);
}

/* Room for twice a queue's share of what is in flight. */
size_t worker_queue_depth(const struct engine_shape *shape)
{
	size_t depth = (size_t)2 * WORKER_FULL_QUEUES * WORKER_QUEUE_DEPTH /
		       (shape->queues / shape->threads);

	return MAX(MIN(depth, WORKER_QUEUE_DEPTH), LEAST_QUEUE_DEPTH);
}

static size_t payload_bytes(const struct engine_shape *shape)
{
	return roundup(2 * roundup(shape->region, CACHE_LINE), (size_t)getpagesize());
}

static size_t control_bytes(const struct engine_shape *shape)
{
	return roundup(sizeof(struct worker_control) + most_queues(shape) * CACHE_LINE,
		       (size_t)getpagesize());
}

size_t worker_buffer_bytes(const struct engine_shape *shape)
{
	return payload_bytes(shape) + control_bytes(shape);
}

unsigned int worker_remote_access(const struct engine_shape *shape)
{
	return IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_WRITE |
	       (shape->atomics ? IBV_ACCESS_REMOTE_ATOMIC : 0);
}

static void wait_for(sem_t *semaphore)
{
	while (sem_wait(semaphore) && errno == EINTR)
		continue;
}

static void *serve(void *argument)
{
	struct worker *worker = argument;

	for (wait_for(&worker->has_task); worker->task; wait_for(&worker->has_task)) {
		worker->task(worker, worker->context);
		sem_post(&worker->is_done);
	}
	return NULL;
}

void worker_begin(struct worker *worker, void (*task)(struct worker *worker, void *context),
		  void *context)
{
	worker->task = task;
	worker->context = context;
	sem_post(&worker->has_task);
}

void worker_await(struct worker *worker)
{
	wait_for(&worker->is_done);
}

static int start_thread(struct worker *worker)
{
	pthread_attr_t attr;
	int error;

	sem_init(&worker->has_task, 0, 0);
	sem_init(&worker->is_done, 0, 0);
	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, WORKER_STACK_BYTES);
	pthread_attr_setaffinity_np(&attr, sizeof(cpu_set_t),
				    &worker->engine->port[worker->side].cpus);
	error = pthread_create(&worker->thread, &attr, serve, worker);
	pthread_attr_destroy(&attr);
	worker->is_started = !error;
	return error;
}

static void *map(size_t bytes, int flags)
{
	void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);

	return memory == MAP_FAILED ? NULL : memory;
}

/* Huge pages spare the NIC most of its address translations. */
static void *map_payload(size_t bytes, size_t *mapped)
{
	void *memory;

	*mapped = roundup(bytes, HUGE_PAGE);
	memory = bytes >= HUGE_PAGE ? map(*mapped, MAP_HUGETLB | MAP_HUGE_2MB) : NULL;
	/* A control group can allow the mapping and refuse its pages; a touch would be fatal. */
	if (memory && !madvise(memory, *mapped, MADV_POPULATE_WRITE))
		return memory;
	if (memory)
		munmap(memory, *mapped);

	*mapped = bytes;
	memory = map(bytes, 0);
	if (memory)
		madvise(memory, bytes, MADV_HUGEPAGE);
	return memory;
}

static bool register_buffers(struct worker *w)
{
	struct engine *e = w->engine;
	unsigned int access = IBV_ACCESS_LOCAL_WRITE | worker_remote_access(&e->shape);

	w->source = map_payload(payload_bytes(&e->shape), &w->mapped_bytes);
	w->control = map(control_bytes(&e->shape), 0);
	if (!w->source || !w->control)
		return engine_step(e, "allocating buffers", ENOMEM);
	w->sink = w->source + payload_bytes(&e->shape) / 2;
	w->control->beacon = WORKER_BEACON;

	/* Relaxed ordering is a hint: a driver that lacks it ignores it. */
	w->payload_mr = ibv_reg_mr(w->pd, w->source, payload_bytes(&e->shape),
				   access | IBV_ACCESS_RELAXED_ORDERING);
	if (w->payload_mr)
		w->control_mr = ibv_reg_mr(w->pd, w->control, control_bytes(&e->shape), access);
	return engine_made(e, "registering memory", w->control_mr);
}

static void allocate(struct worker *w, void *unused)
{
	struct engine *e = w->engine;
	struct ibv_context *context = e->port[w->side].context;
	/* After an error, every request completes. */
	int entries = (int)MIN(most_queues(&e->shape), WORKER_FULL_QUEUES) * WORKER_QUEUE_DEPTH;

	w->pd = ibv_alloc_pd(context);
	if (!engine_made(e, "making a protection domain", w->pd))
		return;
	w->send_cq = ibv_create_cq(context, entries, NULL, NULL, 0);
	if (w->send_cq)
		w->receive_cq = ibv_create_cq(context, 2 * entries, NULL, NULL, 0);
	if (engine_made(e, "making a completion queue", w->receive_cq))
		register_buffers(w);
}

static bool call(struct worker *worker, void (*task)(struct worker *, void *), void *context)
{
	worker_begin(worker, task, context);
	worker_await(worker);
	return !worker->engine->error;
}

bool worker_start(struct worker *worker)
{
	struct engine *e = worker->engine;

	worker->queues = cli_need(calloc(most_queues(&e->shape), sizeof(*worker->queues)));
	/* A soft device copies every message anyway, and gains nothing by a second copy. */
	worker->inline_bytes = e->is_soft ? 0 : MOST_INLINE_BYTES;
	return engine_step(e, "starting a thread", start_thread(worker)) &&
	       call(worker, allocate, NULL);
}

static struct ibv_qp *create_qp(struct worker *w, struct rdma_cm_id *id)
{
	uint32_t depth = (uint32_t)worker_queue_depth(&w->engine->shape);
	struct ibv_qp_init_attr attr = {
		.send_cq = w->send_cq,
		.recv_cq = w->receive_cq,
		.cap = { depth, 2 * depth, 1, 1, w->inline_bytes },
		.qp_type = IBV_QPT_RC,
	};
	struct ibv_qp *qp;

	if (id)
		qp = rdma_create_qp(id, w->pd, &attr) ? NULL : id->qp;
	else
		qp = ibv_create_qp(w->pd, &attr);
	/* hns grants less inline data than it was asked for, and refuses a post with more. */
	if (qp)
		w->inline_bytes = MIN(w->inline_bytes, attr.cap.max_inline_data);
	return qp;
}

static void add_queue(struct worker *w, void *id)
{
	struct worker_queue *queue = &w->queues[w->queue_count++];

	*queue = (struct worker_queue){ create_qp(w, id), id };
	/* No query gives a device's limit on inline data. */
	if (!queue->qp && w->inline_bytes) {
		w->inline_bytes = 0;
		queue->qp = create_qp(w, id);
	}
	engine_made(w->engine, "making a QP", queue->qp);
}

bool worker_add_queue(struct worker *worker, struct rdma_cm_id *id)
{
	return call(worker, add_queue, id);
}

static void close_queue(const struct worker_queue *queue)
{
	if (queue->qp)
		ibv_destroy_qp(queue->qp);
	if (queue->id)
		rdma_destroy_id(queue->id);
}

#define RELEASE(how, object) ((object) ? (void)how(object) : (void)0)

void worker_close(struct worker *worker)
{
	if (worker->is_started) {
		worker_begin(worker, NULL, NULL);
		pthread_join(worker->thread, NULL);
	}
	for (size_t i = 0; i < worker->queue_count; i++)
		close_queue(&worker->queues[i]);
	RELEASE(ibv_dereg_mr, worker->payload_mr);
	RELEASE(ibv_dereg_mr, worker->control_mr);
	RELEASE(ibv_destroy_cq, worker->send_cq);
	RELEASE(ibv_destroy_cq, worker->receive_cq);
	RELEASE(ibv_dealloc_pd, worker->pd);
	if (worker->source)
		munmap(worker->source, worker->mapped_bytes);
	if (worker->control)
		munmap(worker->control, control_bytes(&worker->engine->shape));
	free(worker->queues);
}
