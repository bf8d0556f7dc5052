/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "traffic/engine.h"

#include <errno.h>
#include <rdma/rdma_cma.h>
#include <stdlib.h>
#include <string.h>

#include "base/cli.h"
#include "observe/observe.h"
#include "traffic/worker.h"

/* A send queue's entry and two of a receive queue, as the soft drivers size them, and ours. */
#define BYTES_FOR_EACH_ENTRY 2048

bool engine_step(struct engine *engine, const char *name, int error)
{
	if (error && !engine->error) {
		engine->error = error;
		engine->failed_step = name;
	}
	return !error;
}

/* rxe shows a limit of 8 MiB, and does not keep to it. */
static bool is_too_large(const struct engine *e, const struct engine_port *port)
{
	return !e->is_soft && port->attr.max_msg_sz &&
	       e->shape.largest_message > port->attr.max_msg_sz;
}

struct text engine_failure(const struct engine *engine)
{
	for (const struct engine_port *port = engine->port; port < engine->port + 2; port++)
		if (is_too_large(engine, port))
			return text_format(
				"%s takes messages of at most %u bytes, so give a smaller --size",
				port->port->name, port->attr.max_msg_sz);
	return text_format("%s failed: %s", engine->failed_step, strerror(engine->error));
}

cpu_set_t engine_cpus_near(const struct port *port)
{
	struct text list = read_line("/sys/devices/system/node/node%d/cpulist", port->numa_node);
	cpu_set_t allowed, near;

	CPU_ZERO(&near);
	sched_getaffinity(0, sizeof(allowed), &allowed);
	for (char *rest = list.text; rest && *rest;) {
		char *last = strsep(&rest, ","), *first = strsep(&last, "-");

		for (int64_t cpu = text_to_number(first, CPU_SETSIZE);
		     cpu <= text_to_number(last ? last : first, 0) && cpu < CPU_SETSIZE; cpu++)
			CPU_SET((size_t)cpu, &near);
	}
	CPU_AND(&near, &near, &allowed);
	/* Two spinning threads must not be left one CPU to share. */
	return CPU_COUNT(&near) >= 2 ? near : allowed;
}

int64_t engine_buffer_bytes(const struct engine_shape *shape)
{
	return (int64_t)(2 * shape->threads * worker_buffer_bytes(shape));
}

int64_t engine_other_bytes(const struct engine_shape *shape)
{
	return (int64_t)(2 * (shape->threads * WORKER_STACK_BYTES +
			      shape->queues * worker_queue_depth(shape) * BYTES_FOR_EACH_ENTRY));
}

bool engine_has_atomics(const struct port *port)
{
	struct ibv_context *context = open_device(port, NULL);
	struct ibv_device_attr attr = { .atomic_cap = IBV_ATOMIC_NONE };

	if (!context)
		return false;
	ibv_query_device(context, &attr);
	ibv_close_device(context);
	return attr.atomic_cap != IBV_ATOMIC_NONE;
}

static bool open_port(struct engine *e, struct engine_port *port)
{
	errno = ENODEV;
	port->context = port->bound ? port->bound->verbs : open_device(port->port, NULL);
	return engine_made(e, "opening the device", port->context) &&
	       engine_step(e, "querying the device",
			   ibv_query_device(port->context, &port->device_attr)) &&
	       engine_step(
		       e, "querying the port",
		       ibv_query_port(port->context, (uint8_t)port->port->number, &port->attr)) &&
	       engine_step(e, "checking the size", is_too_large(e, port) ? EMSGSIZE : 0);
}

bool engine_open(struct engine *e, const struct snapshot *snap, const struct path *path,
		 struct engine_shape shape, int limit_ms, const atomic_bool *stop)
{
	bool is_iwarp = path->port[0]->transport == TRANSPORT_IWARP, is_open;

	*e = (struct engine){ shape, .transport = path->port[0]->transport,
			      .is_soft = !driver_of(path->port[0])->offloaded, .stop = stop };
	for (int side = 0; side < 2; side++) {
		e->port[side].port = path->port[side];
		e->port[side].cpus = engine_cpus_near(path->port[side]);
		e->port[side].workers = cli_need(calloc(shape.threads + 1, sizeof(struct worker)));
	}
	for (int side = 0; side < 2; side++)
		for (size_t i = 0; i < shape.threads; i++)
			e->port[side].workers[i] =
				(struct worker){ e, &e->port[!side].workers[i], side, i };

	is_open = (!is_iwarp || iwarp_listen(e, path)) && open_port(e, &e->port[0]) &&
		  open_port(e, &e->port[1]) && (is_iwarp || connect_find_addresses(e, snap, path));
	for (size_t i = 0; is_open && i < 2 * shape.threads; i++)
		is_open = worker_start(&e->port[i % 2].workers[i / 2]);
	for (size_t i = 0; is_open && i < shape.queues; i++) {
		struct worker *connector = &e->port[SIDE_B].workers[i % shape.threads];

		is_open = engine_step(e, "connecting", engine_is_stopped(e) ? EINTR : 0) &&
			  (is_iwarp ? iwarp_connect_queue(connector, path, limit_ms)
				    : connect_queue(connector, limit_ms));
	}
	return is_open;
}

void engine_close(struct engine *engine)
{
	for (int side = SIDE_B; side >= SIDE_A; side--) {
		struct engine_port *port = &engine->port[side];

		for (size_t i = 0; port->workers && i < engine->shape.threads; i++)
			worker_close(&port->workers[i]);
		if (port->bound)
			rdma_destroy_id(port->bound);
		else if (port->context)
			ibv_close_device(port->context);
		free(port->workers);
	}
	if (engine->events)
		rdma_destroy_event_channel(engine->events);
	*engine = (struct engine){ 0 };
}
