/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The engine: connected QPs between a path's two ports, all in this process, and their workers. */
#ifndef TRAFFIC_ENGINE_H
#define TRAFFIC_ENGINE_H

#include <infiniband/verbs.h>
#include <sched.h>
#include <stdatomic.h>

#include "decide/path.h"
#include "model/record.h"

#define ENGINE_MAX_QUEUES 1024
#define ENGINE_MAX_THREADS 256

/* On a switch, often only one class of traffic is lossless. */
struct traffic_class {
	size_t tclass; /* the IP header's byte: DSCP and ECN */
	size_t sl;     /* InfiniBand's service level; on RoCE, the priority in a VLAN tag */
};

struct engine_shape {
	size_t queues;	/* connections */
	size_t threads; /* workers on each side, among which the queues are dealt out */
	size_t region;	/* bytes in each worker's source, and in its sink */
	bool atomics;
	struct traffic_class class;
	size_t loops_at_once; /* whose traffic soft devices would queue on the same CPUs */
	size_t largest_message;
};

struct engine_port {
	const struct port *port;
	struct ibv_context *context;
	struct ibv_device_attr device_attr;
	struct ibv_port_attr attr;
	union ibv_gid gid;
	int gid_index;
	struct rdma_cm_id *bound; /* on iWARP; it owns .context, and on side a it listens */
	cpu_set_t cpus;		  /* near the NIC */
	struct worker *workers;
};

struct engine {
	struct engine_shape shape;
	struct engine_port port[2];
	enum transport transport;
	enum ibv_mtu mtu;
	bool is_soft;
	const atomic_bool *stop;

	struct rdma_event_channel *events; /* on iWARP */
	in_port_t listener_port;

	int error; /* an errno */
	const char *failed_step;
};

/* The CPUs of the port's NUMA node that this process may use, else all that it may. */
cpu_set_t engine_cpus_near(const struct port *port);
/* The bytes that an engine registers, on both sides together. */
int64_t engine_buffer_bytes(const struct engine_shape *shape);
/* The bytes that it needs besides. */
int64_t engine_other_bytes(const struct engine_shape *shape);
bool engine_has_atomics(const struct port *port);

/*
 * Each connection gets @limit_ms. @stop may be NULL; once it is set, all work
 * ends early. Returns false and sets .error and .failed_step. Close the engine either way.
 */
bool engine_open(struct engine *engine, const struct snapshot *snap, const struct path *path,
		 struct engine_shape shape, int limit_ms, const atomic_bool *stop);
void engine_close(struct engine *engine);
struct text engine_failure(const struct engine *engine);
/* Keeps the first step that fails, with its errno. Returns whether @error is 0. */
bool engine_step(struct engine *engine, const char *name, int error);
/* The same for a call that returns NULL and sets errno. */
#define engine_made(engine, name, object) engine_step(engine, name, (object) ? 0 : errno ?: EIO)

/* connect.c: RoCE and InfiniBand. Both ends are at hand, so they need no connection manager. */
bool connect_find_addresses(struct engine *engine, const struct snapshot *snap,
			    const struct path *path);
struct ibv_ah_attr connect_address_of_peer(const struct engine *engine, int side);
/* Adds a queue to @connector and to its peer, and connects the two. */
bool connect_queue(struct worker *connector, int limit_ms);
/* How many reads and atomics the port on @side may have under way on one QP. */
uint8_t connect_read_depth(const struct engine *engine, int side);
/* What the recorder would say of one end of a queue. RDMA netlink shows no QP's address. */
struct record connect_describe(const struct engine *engine, int side, size_t queue);

/* connect_iwarp.c: a TCP connection is made by rdma_cm only. */
bool iwarp_listen(struct engine *engine, const struct path *path);
bool iwarp_connect_queue(struct worker *connector, const struct path *path, int limit_ms);

static inline bool engine_is_stopped(const struct engine *engine)
{
	return engine->stop && atomic_load_explicit(engine->stop, memory_order_relaxed);
}

#endif
