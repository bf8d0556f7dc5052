/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "traffic/engine.h"

#include <errno.h>
#include <rdma/fi_cm.h>
#include <rdma/fi_errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/cli.h"
#include "observe/observe.h"
#include "traffic/worker.h"

#define API_VERSION FI_VERSION(1, 17)
/* Its work queues, as the soft drivers size them, and libfabric's state for it. */
#define BYTES_FOR_EACH_ENTRY 2048

static const char *provider_name;

void engine_select_provider(const char *provider)
{
	provider_name = provider;
	rig_put_setting("FI_PROVIDER", provider);
	/* The ports are chosen already. Empty and not unset, so that libfabric.conf yields too. */
	rig_put_setting("FI_OFI_LOOPNIC_PORTS", "");
	rig_put_setting("FI_OFI_LOOPNIC_SIDE", "");
	rig_put_setting("FI_VERBS_IFACE", "");
	rig_put_setting("FI_VERBS_DEVICE_NAME", "");
}

void engine_load_provider(void)
{
	struct fi_info *info;

	if (!fi_getinfo(API_VERSION, NULL, NULL, 0, NULL, &info))
		fi_freeinfo(info);
}

bool engine_step(struct engine *engine, const char *name, ssize_t result)
{
	if (result < 0 && !engine->error) {
		engine->error = (int)result;
		engine->failed_step = name;
	}
	return result >= 0;
}

struct rig_text engine_failure(const struct engine *engine)
{
	return rig_format("%s failed: %s", engine->failed_step, fi_strerror(-engine->error));
}

cpu_set_t engine_cpus_near(const struct rig_port *port)
{
	struct rig_text list =
		rig_read_line("/sys/devices/system/node/node%d/cpulist", port->numa_node);
	cpu_set_t allowed, near;

	CPU_ZERO(&near);
	sched_getaffinity(0, sizeof(allowed), &allowed);
	for (char *rest = list.text; rest && *rest;) {
		char *last = strsep(&rest, ","), *first = strsep(&last, "-");

		for (int64_t cpu = rig_number(first, CPU_SETSIZE);
		     cpu <= rig_number(last ? last : first, 0) && cpu < CPU_SETSIZE; cpu++)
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

static void *copy_address(const struct rig_ip *ip, in_port_t port, int scope, size_t *length)
{
	union rig_sockaddr *address = cli_need(malloc(sizeof(*address)));

	*length = rig_ip_to_sockaddr(ip, port, scope, address);
	return address;
}

static int get_info(struct engine *engine, const struct rig_path *path, int side)
{
	struct fi_info *hints = cli_need(fi_allocinfo());
	const struct rig_addr *own = path->addr[side];
	int ret;

	hints->caps = FI_MSG | FI_RMA | (engine->shape.atomics ? FI_ATOMIC : 0);
	hints->mode = FI_RX_CQ_DATA;
	hints->addr_format = own->ip.family == AF_INET ? FI_SOCKADDR_IN : FI_SOCKADDR_IN6;
	hints->src_addr = copy_address(&own->ip, 0, own->link, &hints->src_addrlen);
	if (side == RIG_SIDE_B)
		hints->dest_addr = copy_address(&path->addr[!side]->ip, engine->listener_port,
						own->link, &hints->dest_addrlen);
	hints->ep_attr->type = FI_EP_MSG;
	hints->tx_attr->size = worker_queue_depth(&engine->shape);
	hints->rx_attr->size = 2 * hints->tx_attr->size;
	hints->domain_attr->threading = FI_THREAD_DOMAIN;
	hints->domain_attr->mr_mode =
		FI_MR_LOCAL | FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY;
	hints->domain_attr->name = cli_need(strdup(path->port[side]->device));
	hints->fabric_attr->prov_name = cli_need(strdup(provider_name));
	ret = fi_getinfo(API_VERSION, NULL, NULL, 0, hints, &engine->port[side].info);
	fi_freeinfo(hints);
	return ret;
}

/*
 * The kernel sends no more for a neighbour in the second after its last unanswered probe. A request
 * that comes then, as one may right after a fix, fails on a healthy host; the next starts afresh.
 */
static bool resolve_peer(struct engine *e, const struct rig_path *path, int limit_ms)
{
	int64_t start = rig_now_ms();
	int ret = get_info(e, path, RIG_SIDE_B);

	if (ret == -FI_ENODATA && 2 * (rig_now_ms() - start) < limit_ms && !engine_is_stopped(e))
		ret = get_info(e, path, RIG_SIDE_B);
	return engine_step(e, "resolving the peer's address", ret);
}

static bool open_fabric(struct engine *e, struct engine_port *port)
{
	struct fi_eq_attr attr = { .wait_obj = FI_WAIT_UNSPEC };

	return engine_step(e, "fi_fabric",
			   fi_fabric(port->info->fabric_attr, &port->fabric, NULL)) &&
	       engine_step(e, "fi_eq_open", fi_eq_open(port->fabric, &attr, &port->eq, NULL));
}

static bool listen_on_a(struct engine *e, const struct rig_path *path)
{
	struct engine_port *port = &e->port[RIG_SIDE_A];
	union rig_sockaddr bound = { .in6 = { 0 } };
	size_t length = sizeof(bound);
	bool listening =
		engine_step(e, "finding the listener's device", get_info(e, path, RIG_SIDE_A)) &&
		open_fabric(e, port) &&
		engine_step(e, "fi_passive_ep",
			    fi_passive_ep(port->fabric, port->info, &e->listener, NULL)) &&
		engine_step(e, "fi_pep_bind", fi_pep_bind(e->listener, &port->eq->fid, 0)) &&
		engine_step(e, "fi_listen", fi_listen(e->listener)) &&
		engine_step(e, "fi_getname", fi_getname(&e->listener->fid, &bound, &length));

	e->listener_port = bound.in.sin_port;
	return listening;
}

/* Connections are made one at a time, so a request is that of the peer's newest queue. */
static bool accept_request(struct worker *worker, struct fi_info *request)
{
	bool is_awaited = worker->queue_count < worker->peer->queue_count;
	struct fid_ep *ep = is_awaited ? worker_add_queue(worker, request) : NULL;

	if (!is_awaited)
		fi_reject(worker->engine->listener, request->handle, NULL, 0);
	fi_freeinfo(request);
	return !is_awaited ||
	       (ep && engine_step(worker->engine, "fi_accept", fi_accept(ep, NULL, 0)));
}

/* The event that came, 0 if none did, or -1. */
static int handle_event(struct worker *worker)
{
	struct fid_eq *eq = worker->engine->port[worker->side].eq;
	struct fi_eq_err_entry error = { .err = FI_EOTHER };
	struct fi_eq_cm_entry entry;
	uint32_t event;
	ssize_t ret = fi_eq_read(eq, &event, &entry, sizeof(entry), 0);

	if (ret == -FI_EAGAIN)
		return 0;
	if (ret == -FI_EAVAIL) {
		fi_eq_readerr(eq, &error, 0);
		ret = -abs(error.err);
	}
	if (!engine_step(worker->engine, "connecting", ret) ||
	    (event == FI_CONNREQ && !accept_request(worker, entry.info)))
		return -1;
	return (int)event;
}

static bool await_connected(struct worker *connector, int limit_ms)
{
	int64_t deadline = rig_now_ms() + limit_ms;

	for (int connected = 0; connected < 2;) {
		int own = handle_event(connector),
		    far = own < 0 ? own : handle_event(connector->peer);

		if (far < 0)
			return false;
		connected += (own == FI_CONNECTED) + (far == FI_CONNECTED);
		/* Accepting can take long, since it allocates and registers the buffers. */
		if (far == FI_CONNREQ)
			deadline = rig_now_ms() + limit_ms;
		if (rig_now_ms() > deadline || engine_is_stopped(connector->engine))
			return engine_step(connector->engine, "connecting", -FI_ETIMEDOUT);
		if (!own && !far)
			rig_sleep_ms(1);
	}
	return true;
}

static void on_alarm(int signal)
{
}

/* On siw, fi_eq_read waits in the kernel, for minutes if nothing answers. A signal ends that. */
static bool connect_queue(struct worker *worker, int limit_ms)
{
	struct sigevent event = { .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGALRM };
	struct itimerspec limit = { .it_value = { limit_ms / 1000, limit_ms % 1000 * 1000000L },
				    .it_interval.tv_sec = 1 };
	struct engine *e = worker->engine;
	struct fi_info *info = e->port[RIG_SIDE_B].info;
	struct fid_ep *ep = worker_add_queue(worker, info);
	bool connected;
	timer_t timer;

	if (!ep)
		return false;
	event._sigev_un._tid = gettid();
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = on_alarm }, NULL);
	if (timer_create(CLOCK_MONOTONIC, &event, &timer))
		return engine_step(e, "setting a deadline", -errno);
	timer_settime(timer, 0, &limit, NULL);
	connected = engine_step(e, "fi_connect", fi_connect(ep, info->dest_addr, NULL, 0)) &&
		    await_connected(worker, limit_ms);
	timer_delete(timer);
	if (e->error == -FI_EINTR)
		e->error = -FI_ETIMEDOUT;
	return connected;
}

bool engine_open(struct engine *e, const struct rig_path *path, struct engine_shape shape,
		 int limit_ms, const atomic_bool *stop)
{
	struct engine_port *b = &e->port[RIG_SIDE_B];
	bool is_open;

	*e = (struct engine){ shape, .is_soft = !rig_driver_of(path->port[0])->offloaded,
			      .uses_host_tcp = rig_driver_of(path->port[0])->uses_host_tcp,
			      .is_iwarp = path->port[0]->transport == RIG_IWARP, .stop = stop };
	for (int side = 0; side < 2; side++) {
		e->port[side].cpus = engine_cpus_near(path->port[side]);
		e->port[side].workers = cli_need(calloc(shape.threads, sizeof(struct worker)));
	}
	for (int side = 0; side < 2; side++)
		for (size_t i = 0; i < shape.threads; i++)
			e->port[side].workers[i] =
				(struct worker){ e, &e->port[!side].workers[i], side, i };

	is_open = listen_on_a(e, path) && resolve_peer(e, path, limit_ms) && open_fabric(e, b);
	for (size_t i = 0; is_open && i < shape.queues; i++)
		is_open = connect_queue(&b->workers[i % shape.threads], limit_ms);
	return is_open;
}

void engine_close(struct engine *engine)
{
	if (engine->listener)
		fi_close(&engine->listener->fid);
	for (int side = RIG_SIDE_B; side >= RIG_SIDE_A; side--) {
		struct engine_port *port = &engine->port[side];

		for (size_t i = 0; port->workers && i < engine->shape.threads; i++)
			worker_close(&port->workers[i]);
		if (port->eq)
			fi_close(&port->eq->fid);
		if (port->fabric)
			fi_close(&port->fabric->fid);
		fi_freeinfo(port->info);
		free(port->workers);
	}
	*engine = (struct engine){ 0 };
}
