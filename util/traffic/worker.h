/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A worker: a thread with a domain, buffers and queues of its own, so that it needs no lock. */
#ifndef TRAFFIC_WORKER_H
#define TRAFFIC_WORKER_H

#include <pthread.h>
#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>
#include <semaphore.h>
#include <stdalign.h>

#include "traffic/engine.h"

#define CACHE_LINE 64
/* Operations that one queue can hold. A worker keeps as many in flight for each of a few. */
#define WORKER_QUEUE_DEPTH 256
#define WORKER_FULL_QUEUES 4
#define WORKER_MAX_BATCHES 32
#define WORKER_TOKENS 61
#define WORKER_BEACON 0xa5
#define WORKER_STACK_BYTES ((size_t)512 << 10)

/* The registered memory that holds no payload. */
struct worker_control {
	uint64_t tokens[WORKER_TOKENS];	    /* operands of atomics; each holds its own address */
	uint8_t beacon;			    /* what the peer reads behind its writes */
	uint8_t echoes[WORKER_MAX_BATCHES]; /* where this worker's reads of the peer's land */
	struct {
		alignas(CACHE_LINE) uint64_t value;
	} words[]; /* what the peer's atomics change, one for each queue */
};

struct worker {
	struct engine *engine;
	struct worker *peer;
	int side;
	size_t index;

	struct fid_domain *domain;
	struct fid_cq *tx_cq, *rx_cq;
	struct fid_mr *mr;
	struct fid_ep **queues;
	size_t queue_count;

	struct worker_control *control;
	uint8_t *source, *sink;
	uint32_t lap; /* the sink has had no block of a later one */

	pthread_t thread;
	bool is_started;
	sem_t has_task, is_done;
	void (*task)(struct worker *worker, void *context);
	void *context;
};

size_t worker_queue_count(const struct engine_shape *shape, size_t index);
size_t worker_queue_depth(const struct engine_shape *shape);
size_t worker_buffer_bytes(const struct engine_shape *shape);

/* Adds an endpoint that is ready to connect or accept. The first one starts the worker. */
struct fid_ep *worker_add_queue(struct worker *worker, struct fi_info *info);
void worker_close(struct worker *worker);

void worker_begin(struct worker *worker, void (*task)(struct worker *worker, void *context),
		  void *context);
void worker_await(struct worker *worker);

#endif
