/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "traffic/worker.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/cli.h"

#define LEAST_QUEUE_DEPTH 64

size_t worker_queue_count(const struct engine_shape *shape, size_t index)
{
	return shape->queues / shape->threads + (index < shape->queues % shape->threads);
}

/* Room for twice a queue's share of what is in flight. */
size_t worker_queue_depth(const struct engine_shape *shape)
{
	size_t depth = (size_t)2 * WORKER_FULL_QUEUES * WORKER_QUEUE_DEPTH /
		       (shape->queues / shape->threads);

	return MAX(MIN(depth, WORKER_QUEUE_DEPTH), LEAST_QUEUE_DEPTH);
}

static size_t control_offset(const struct engine_shape *shape)
{
	return 2 * roundup(shape->region, CACHE_LINE);
}

size_t worker_buffer_bytes(const struct engine_shape *shape)
{
	size_t bytes = control_offset(shape) + sizeof(struct worker_control) +
		       worker_queue_count(shape, 0) * CACHE_LINE;

	return roundup(bytes, (size_t)getpagesize());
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
	return -error;
}

/* In the worker's thread, since pages come from the node of the CPU that first touches them. */
static void map_buffers(struct worker *worker, void *unused)
{
	const struct engine_shape *shape = &worker->engine->shape;
	uint8_t *memory = mmap(NULL, worker_buffer_bytes(shape), PROT_READ | PROT_WRITE,
			       MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	if (memory == MAP_FAILED)
		return;
	worker->source = memory;
	worker->sink = memory + control_offset(shape) / 2;
	worker->control = (struct worker_control *)(memory + control_offset(shape));
	worker->control->beacon = WORKER_BEACON;
	for (size_t i = 0; i < WORKER_TOKENS; i++)
		worker->control->tokens[i] = (uintptr_t)&worker->control->tokens[i];
}

static bool start(struct worker *worker, struct fi_info *info)
{
	uint64_t access = FI_SEND | FI_RECV | FI_READ | FI_WRITE | FI_REMOTE_READ | FI_REMOTE_WRITE;
	struct engine *e = worker->engine;
	size_t queues = worker_queue_count(&e->shape, worker->index);
	struct fi_cq_attr tx = { .size = MIN(queues, WORKER_FULL_QUEUES) * WORKER_QUEUE_DEPTH,
				 .format = FI_CQ_FORMAT_CONTEXT };
	struct fi_cq_attr rx = { .size = 2 * tx.size, .format = FI_CQ_FORMAT_CONTEXT };

	worker->queues = cli_need(calloc(queues, sizeof(struct fid_ep *)));
	if (!engine_step(e, "starting a thread", start_thread(worker)))
		return false;
	worker_begin(worker, map_buffers, NULL);
	worker_await(worker);
	return engine_step(e, "allocating buffers", worker->source ? 0 : -FI_ENOMEM) &&
	       engine_step(e, "fi_domain",
			   fi_domain(e->port[worker->side].fabric, info, &worker->domain, NULL)) &&
	       engine_step(e, "fi_cq_open",
			   fi_cq_open(worker->domain, &tx, &worker->tx_cq, NULL)) &&
	       engine_step(e, "fi_cq_open",
			   fi_cq_open(worker->domain, &rx, &worker->rx_cq, NULL)) &&
	       engine_step(e, "registering memory",
			   fi_mr_reg(worker->domain, worker->source, worker_buffer_bytes(&e->shape),
				     access, 0, 0, 0, &worker->mr, NULL));
}

struct fid_ep *worker_add_queue(struct worker *worker, struct fi_info *info)
{
	struct engine *e = worker->engine;
	struct fid_ep *ep;

	if ((!worker->queues && !start(worker, info)) ||
	    !engine_step(e, "fi_endpoint", fi_endpoint(worker->domain, info, &ep, NULL)))
		return NULL;
	worker->queues[worker->queue_count++] = ep;
	if (engine_step(e, "fi_ep_bind", fi_ep_bind(ep, &e->port[worker->side].eq->fid, 0)) &&
	    engine_step(
		    e, "fi_ep_bind",
		    fi_ep_bind(ep, &worker->tx_cq->fid, FI_TRANSMIT | FI_SELECTIVE_COMPLETION)) &&
	    engine_step(e, "fi_ep_bind", fi_ep_bind(ep, &worker->rx_cq->fid, FI_RECV)) &&
	    engine_step(e, "fi_enable", fi_enable(ep)))
		return ep;
	return NULL;
}

#define CLOSE(object) ((object) ? (void)fi_close(&(object)->fid) : (void)0)

void worker_close(struct worker *worker)
{
	if (worker->is_started) {
		worker_begin(worker, NULL, NULL);
		pthread_join(worker->thread, NULL);
	}
	for (size_t i = 0; i < worker->queue_count; i++)
		CLOSE(worker->queues[i]);
	CLOSE(worker->mr);
	CLOSE(worker->tx_cq);
	CLOSE(worker->rx_cq);
	CLOSE(worker->domain);
	if (worker->source)
		munmap(worker->source, worker_buffer_bytes(&worker->engine->shape));
	free(worker->queues);
}
