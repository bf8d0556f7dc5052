/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A worker: a thread with a PD, buffers and queues of its own, so that it shares no lock. */
#ifndef TRAFFIC_WORKER_H
#define TRAFFIC_WORKER_H

#include <pthread.h>
#include <semaphore.h>
#include <stdalign.h>

#include "traffic/engine.h"

#define CACHE_LINE 64
/* Operations that one queue can hold. A worker keeps as many in flight for each of a few. */
#define WORKER_QUEUE_DEPTH 512
#define WORKER_FULL_QUEUES 4
#define WORKER_MAX_BATCHES 32
#define WORKER_BEACON 0xa5
#define WORKER_STACK_BYTES ((size_t)512 << 10)

/* The registered memory that holds no payload. Unlike the payload's, it is in strict order. */
struct worker_control {
	uint8_t beacon;			    /* what the peer reads behind its writes */
	uint8_t echoes[WORKER_MAX_BATCHES]; /* where this worker's reads of the peer's land */
	struct {
		alignas(CACHE_LINE) uint64_t value;
	} words[]; /* what the peer's atomics change, one for each queue */
};

struct worker_queue {
	struct ibv_qp *qp;
	struct rdma_cm_id *id; /* on iWARP */
};

struct worker {
	struct engine *engine;
	struct worker *peer;
	int side;
	size_t index;

	struct ibv_pd *pd;
	struct ibv_cq *send_cq, *receive_cq;
	struct ibv_mr *payload_mr, *control_mr;
	struct worker_queue *queues;
	size_t queue_count;
	uint32_t inline_bytes; /* messages up to this size go in their requests */

	struct worker_control *control;
	uint8_t *source, *sink;
	size_t mapped_bytes;
	uint32_t lap; /* the sink has had no block of a later one */

	pthread_t thread;
	bool is_started;
	sem_t has_task, is_done;
	void (*task)(struct worker *worker, void *context);
	void *context;
};

size_t worker_queue_depth(const struct engine_shape *shape);
size_t worker_buffer_bytes(const struct engine_shape *shape);
unsigned int worker_remote_access(const struct engine_shape *shape);

/* These allocate in the worker's own thread, so that the memory is on its NIC's NUMA node. */
bool worker_start(struct worker *worker);
/* Adds a QP that is not connected yet. It takes over @id, which is NULL except on iWARP. */
bool worker_add_queue(struct worker *worker, struct rdma_cm_id *id);
void worker_close(struct worker *worker);

void worker_begin(struct worker *worker, void (*task)(struct worker *worker, void *context),
		  void *context);
void worker_await(struct worker *worker);

#endif
