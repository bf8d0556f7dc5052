/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "traffic/connection.h"

#include <errno.h>
#include <rdma/fi_cm.h>
#include <rdma/fi_errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "base/cli.h"
#include "rig/observe/clock.h"
#include "rig/observe/observe.h"

#define API_VERSION FI_VERSION(1, 17)

static const char *provider_name;

void connection_select_provider(const char *provider)
{
	provider_name = provider;
	setenv("FI_PROVIDER", provider, 1);
	unsetenv("FI_OFI_LOOPNIC_PORTS");
	unsetenv("FI_OFI_LOOPNIC_SIDE");
	/* The ports are chosen already. Empty and not unset, so that libfabric.conf yields too. */
	setenv("FI_VERBS_IFACE", "", 1);
	setenv("FI_VERBS_DEVICE_NAME", "", 1);
}

void connection_load_provider(void)
{
	struct fi_info *info;

	if (!fi_getinfo(API_VERSION, NULL, NULL, 0, NULL, &info))
		fi_freeinfo(info);
}

static bool step(struct connection *connection, const char *name, ssize_t result)
{
	if (result < 0 && !connection->error) {
		connection->error = (int)result;
		connection->failed_step = name;
	}
	return result >= 0;
}

struct rig_text connection_failure(const struct connection *connection)
{
	return rig_format("%s failed: %s", connection->failed_step,
			  fi_strerror(-connection->error));
}

/* The CPUs of the port's NUMA node that this process may use, else all that it may. */
static cpu_set_t cpus_near(const struct rig_port *port)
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

static void *copy_address(const struct rig_ip *ip, in_port_t port, int scope, size_t *length)
{
	union rig_sockaddr *address = cli_need(malloc(sizeof(*address)));

	*length = rig_ip_to_sockaddr(ip, port, scope, address);
	return address;
}

/* @peer_port is 0 for the listener. */
static int get_info(const struct rig_path *path, int side, in_port_t peer_port,
		    struct fi_info **info)
{
	struct fi_info *hints = cli_need(fi_allocinfo());
	const struct rig_addr *own = path->addr[side];
	int ret;

	hints->caps = FI_MSG | FI_RMA;
	hints->mode = FI_RX_CQ_DATA;
	hints->addr_format = own->ip.family == AF_INET ? FI_SOCKADDR_IN : FI_SOCKADDR_IN6;
	hints->src_addr = copy_address(&own->ip, 0, own->link, &hints->src_addrlen);
	if (peer_port)
		hints->dest_addr = copy_address(&path->addr[!side]->ip, peer_port, own->link,
						&hints->dest_addrlen);
	hints->ep_attr->type = FI_EP_MSG;
	hints->tx_attr->size = CONNECTION_TX_DEPTH;
	hints->rx_attr->size = (size_t)CONNECTION_RX_DEPTH;
	hints->domain_attr->threading = FI_THREAD_DOMAIN;
	hints->domain_attr->mr_mode =
		FI_MR_LOCAL | FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY;
	hints->domain_attr->name = cli_need(strdup(path->port[side]->device));
	hints->fabric_attr->prov_name = cli_need(strdup(provider_name));
	ret = fi_getinfo(API_VERSION, NULL, NULL, 0, hints, info);
	fi_freeinfo(hints);
	return ret;
}

static bool open_fabric(struct connection *connection, struct endpoint *end, struct fi_info *info)
{
	struct fi_eq_attr attr = { .wait_obj = FI_WAIT_UNSPEC };

	return step(connection, "fi_fabric", fi_fabric(info->fabric_attr, &end->fabric, NULL)) &&
	       step(connection, "fi_eq_open", fi_eq_open(end->fabric, &attr, &end->eq, NULL));
}

/* Pages come from the node of the CPU that first touches them. */
static int map_buffers(struct endpoint *end, size_t region)
{
	cpu_set_t before;
	void *memory;

	sched_getaffinity(0, sizeof(before), &before);
	sched_setaffinity(0, sizeof(end->cpus), &end->cpus);
	memory = mmap(NULL, 2 * region, PROT_READ | PROT_WRITE,
		      MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
	sched_setaffinity(0, sizeof(before), &before);
	if (memory == MAP_FAILED)
		return -FI_ENOMEM;
	end->source = memory;
	end->sink = end->source + region;
	return 0;
}

static bool open_endpoint(struct connection *c, struct endpoint *end)
{
	struct fi_cq_attr cq = { .size = 2 * (size_t)CONNECTION_RX_DEPTH,
				 .format = FI_CQ_FORMAT_CONTEXT };
	uint64_t access = FI_SEND | FI_RECV | FI_READ | FI_WRITE | FI_REMOTE_READ | FI_REMOTE_WRITE;

	return step(c, "fi_domain", fi_domain(end->fabric, end->info, &end->domain, NULL)) &&
	       step(c, "fi_cq_open", fi_cq_open(end->domain, &cq, &end->tx_cq, NULL)) &&
	       step(c, "fi_cq_open", fi_cq_open(end->domain, &cq, &end->rx_cq, NULL)) &&
	       step(c, "allocating buffers", map_buffers(end, c->region)) &&
	       step(c, "registering memory",
		    fi_mr_reg(end->domain, end->source, 2 * c->region, access, 0, 0, 0, &end->mr,
			      NULL)) &&
	       step(c, "fi_endpoint", fi_endpoint(end->domain, end->info, &end->ep, NULL)) &&
	       step(c, "fi_ep_bind", fi_ep_bind(end->ep, &end->eq->fid, 0)) &&
	       step(c, "fi_ep_bind",
		    fi_ep_bind(end->ep, &end->tx_cq->fid, FI_TRANSMIT | FI_SELECTIVE_COMPLETION)) &&
	       step(c, "fi_ep_bind", fi_ep_bind(end->ep, &end->rx_cq->fid, FI_RECV)) &&
	       step(c, "fi_enable", fi_enable(end->ep));
}

static bool listen_on_a(struct connection *c, const struct rig_path *path, in_port_t *port)
{
	struct endpoint *end = &c->end[RIG_SIDE_A];
	union rig_sockaddr bound = { .in6 = { 0 } };
	size_t length = sizeof(bound);
	bool listening = step(c, "finding the listener's device",
			      get_info(path, RIG_SIDE_A, 0, &c->listener_info)) &&
			 open_fabric(c, end, c->listener_info) &&
			 step(c, "fi_passive_ep",
			      fi_passive_ep(end->fabric, c->listener_info, &c->listener, NULL)) &&
			 step(c, "fi_pep_bind", fi_pep_bind(c->listener, &end->eq->fid, 0)) &&
			 step(c, "fi_listen", fi_listen(c->listener)) &&
			 step(c, "fi_getname", fi_getname(&c->listener->fid, &bound, &length));

	*port = bound.in.sin_port;
	return listening;
}

static bool handle_event(struct connection *c, struct endpoint *end)
{
	struct fi_eq_err_entry error = { .err = FI_EOTHER };
	struct fi_eq_cm_entry entry;
	uint32_t event;
	ssize_t ret = fi_eq_read(end->eq, &event, &entry, sizeof(entry), 0);

	if (ret == -FI_EAGAIN)
		return true;
	if (ret == -FI_EAVAIL) {
		fi_eq_readerr(end->eq, &error, 0);
		ret = -abs(error.err);
	}
	if (!step(c, "connecting", ret))
		return false;

	if (event == FI_CONNECTED)
		end->connected = true;
	if (event != FI_CONNREQ || end->info)
		return true;
	end->info = entry.info;
	return open_endpoint(c, end) && step(c, "fi_accept", fi_accept(end->ep, NULL, 0));
}

static void on_alarm(int signal)
{
}

static bool await_connected(struct connection *c, int limit_ms)
{
	struct endpoint *a = &c->end[RIG_SIDE_A], *b = &c->end[RIG_SIDE_B];
	int64_t deadline = rig_now_ms() + limit_ms;

	while (!a->connected || !b->connected) {
		if (!handle_event(c, a) || !handle_event(c, b))
			return false;
		if (rig_now_ms() > deadline)
			return step(c, "connecting", -FI_ETIMEDOUT);
		rig_sleep_ms(1);
	}
	return true;
}

/* On siw, fi_eq_read waits in the kernel, for minutes if nothing answers. A signal ends that. */
static bool connect_within(struct connection *c, int limit_ms)
{
	struct sigevent event = { .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGALRM };
	struct itimerspec limit = { .it_value = { limit_ms / 1000, limit_ms % 1000 * 1000000L },
				    .it_interval.tv_sec = 1 };
	const struct endpoint *b = &c->end[RIG_SIDE_B];
	bool connected;
	timer_t timer;

	event._sigev_un._tid = gettid();
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = on_alarm }, NULL);
	if (timer_create(CLOCK_MONOTONIC, &event, &timer))
		return step(c, "setting a deadline", -errno);
	timer_settime(timer, 0, &limit, NULL);
	connected = step(c, "fi_connect", fi_connect(b->ep, b->info->dest_addr, NULL, 0)) &&
		    await_connected(c, limit_ms);
	timer_delete(timer);
	if (c->error == -FI_EINTR)
		c->error = -FI_ETIMEDOUT;
	return connected;
}

bool connection_open(struct connection *c, const struct rig_path *path, size_t region, int limit_ms)
{
	struct endpoint *a = &c->end[RIG_SIDE_A], *b = &c->end[RIG_SIDE_B];
	in_port_t port;

	*c = (struct connection){ .region = region, .is_soft = rig_port_is_soft(path->port[0]) };
	a->cpus = cpus_near(path->port[RIG_SIDE_A]);
	b->cpus = cpus_near(path->port[RIG_SIDE_B]);
	return listen_on_a(c, path, &port) &&
	       step(c, "resolving the peer's address",
		    get_info(path, RIG_SIDE_B, port, &b->info)) &&
	       open_fabric(c, b, b->info) && open_endpoint(c, b) && connect_within(c, limit_ms);
}

#define CLOSE(object) ((object) ? (void)fi_close(&(object)->fid) : (void)0)

void connection_close(struct connection *connection)
{
	CLOSE(connection->listener);
	for (int side = RIG_SIDE_B; side >= RIG_SIDE_A; side--) {
		struct endpoint *end = &connection->end[side];

		CLOSE(end->ep);
		CLOSE(end->mr);
		CLOSE(end->tx_cq);
		CLOSE(end->rx_cq);
		CLOSE(end->domain);
		CLOSE(end->eq);
		CLOSE(end->fabric);
		fi_freeinfo(end->info);
		if (end->source)
			munmap(end->source, 2 * connection->region);
	}
	fi_freeinfo(connection->listener_info);
	*connection = (struct connection){ 0 };
}
