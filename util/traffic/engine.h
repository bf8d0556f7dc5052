/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The engine: connected queues between a path's two ports, all in this process, and their workers.
 */
#ifndef TRAFFIC_ENGINE_H
#define TRAFFIC_ENGINE_H

#include <rdma/fabric.h>
#include <sched.h>
#include <stdatomic.h>

#include "decide/path.h"

#define ENGINE_MAX_QUEUES 1024
#define ENGINE_MAX_THREADS 256

struct engine_shape {
	size_t queues;	/* connections */
	size_t threads; /* workers on each side, among which the queues are dealt out */
	size_t region;	/* bytes in each worker's source, and in its sink */
	bool atomics;
};

struct engine_port {
	struct fi_info *info;
	struct fid_fabric *fabric;
	struct fid_eq *eq;
	cpu_set_t cpus; /* near the NIC */
	struct worker *workers;
};

struct engine {
	struct engine_shape shape;
	struct engine_port port[2];
	struct fid_pep *listener;
	in_port_t listener_port;
	bool is_soft, is_iwarp, uses_host_tcp;
	const atomic_bool *stop;

	int error;
	const char *failed_step;
};

/* Lets libfabric offer @provider alone, whatever the user has set. Call it before any other. */
void engine_select_provider(const char *provider);
/* Does now the discovery that the first engine_open() would wait for. */
void engine_load_provider(void);

/* The CPUs of the port's NUMA node that this process may use, else all that it may. */
cpu_set_t engine_cpus_near(const struct rig_port *port);
/* The bytes that an engine registers, on both sides together. */
int64_t engine_buffer_bytes(const struct engine_shape *shape);
/* The bytes that it needs besides. */
int64_t engine_other_bytes(const struct engine_shape *shape);

/*
 * Each connection gets @limit_ms. @stop may be NULL; once it is set, all work ends early.
 * Returns false and sets .error and .failed_step. Close the engine either way.
 */
bool engine_open(struct engine *engine, const struct rig_path *path, struct engine_shape shape,
		 int limit_ms, const atomic_bool *stop);
void engine_close(struct engine *engine);
struct rig_text engine_failure(const struct engine *engine);
/* Notes the first step that fails, and returns whether this one succeeded. */
bool engine_step(struct engine *engine, const char *name, ssize_t result);

static inline bool engine_is_stopped(const struct engine *engine)
{
	return engine->stop && atomic_load_explicit(engine->stop, memory_order_relaxed);
}

#endif
