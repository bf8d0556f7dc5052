/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * One connection through the provider, with no data. It runs in a child that ends right after it,
 * or is killed at a deadline, so it closes nothing and keeps no time.
 */
#include "traffic/trial.h"

#include <rdma/fi_cm.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/cli.h"
#include "base/system.h"
#include "observe/observe.h"

#define API_VERSION FI_VERSION(1, 17)
/* The default would lock more memory than a small limit allows. */
#define QUEUE_DEPTH 8

static void *copy_address(const struct ip_addr *ip, in_port_t port, int scope, size_t *length)
{
	union ip_sockaddr *address = cli_need(malloc(sizeof(*address)));

	*length = ip_to_sockaddr(ip, port, scope, address);
	return address;
}

/* With a @port, it is for the connector. */
static int get_info(const struct path *path, int side, in_port_t port, struct fi_info **info)
{
	struct fi_info *hints = cli_need(fi_allocinfo());
	const struct link_addr *own = path->addr[side];

	hints->caps = FI_MSG;
	hints->mode = FI_RX_CQ_DATA;
	hints->addr_format = own->ip.family == AF_INET ? FI_SOCKADDR_IN : FI_SOCKADDR_IN6;
	hints->src_addr = copy_address(&own->ip, 0, own->link, &hints->src_addrlen);
	if (port)
		hints->dest_addr =
			copy_address(&path->addr[!side]->ip, port, own->link, &hints->dest_addrlen);
	hints->ep_attr->type = FI_EP_MSG;
	hints->tx_attr->size = hints->rx_attr->size = QUEUE_DEPTH;
	hints->domain_attr->mr_mode =
		FI_MR_LOCAL | FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY;
	hints->domain_attr->name = cli_need(strdup(path->port[side]->device));
	hints->fabric_attr->prov_name = cli_need(strdup(PROVIDER_NAME));
	return fi_getinfo(API_VERSION, NULL, NULL, 0, hints, info);
}

struct end {
	struct fid_fabric *fabric;
	struct fid_eq *eq;
	struct fid_ep *ep;
};

/* Each step runs only if those before it returned 0. */
static int open_fabric(struct end *end, struct fi_info *info)
{
	struct fi_eq_attr attr = { .wait_obj = FI_WAIT_UNSPEC };

	return fi_fabric(info->fabric_attr, &end->fabric, NULL)
		       ?: fi_eq_open(end->fabric, &attr, &end->eq, NULL);
}

static int open_endpoint(struct end *end, struct fi_info *info)
{
	struct fi_cq_attr attr = { .size = 2UL * QUEUE_DEPTH, .format = FI_CQ_FORMAT_CONTEXT };
	struct fid_domain *domain;
	struct fid_cq *cq;
	int ret = fi_domain(end->fabric, info, &domain, NULL);

	ret = ret ?: fi_cq_open(domain, &attr, &cq, NULL);
	ret = ret ?: fi_endpoint(domain, info, &end->ep, NULL);
	ret = ret ?: fi_ep_bind(end->ep, &end->eq->fid, 0);
	ret = ret ?: fi_ep_bind(end->ep, &cq->fid, FI_TRANSMIT | FI_RECV);
	return ret ?: fi_enable(end->ep);
}

/* Returns 1 once the end is connected, 0 if it is not yet, or an error. */
static int take_event(struct end *end)
{
	struct fi_eq_err_entry error = { .err = FI_EOTHER };
	struct fi_eq_cm_entry entry;
	uint32_t event;
	ssize_t ret = fi_eq_read(end->eq, &event, &entry, sizeof(entry), 0);

	if (ret == -FI_EAVAIL) {
		fi_eq_readerr(end->eq, &error, 0);
		return -abs(error.err);
	}
	if (ret < 0)
		return ret == -FI_EAGAIN ? 0 : (int)ret;
	if (event == FI_CONNREQ)
		return open_endpoint(end, entry.info) ?: fi_accept(end->ep, NULL, 0);
	return event == FI_CONNECTED;
}

int trial_provider(const struct path *path, enum trial_stage *stage)
{
	union ip_sockaddr bound = { .in6 = { 0 } };
	size_t length = sizeof(bound);
	struct end a = { 0 }, b = { 0 };
	struct fid_pep *listener;
	struct fi_info *info;
	int ret;

	*stage = TRIAL_LIBFABRIC_START;
	ret = get_info(path, SIDE_A, 0, &info);
	*stage = ret ? TRIAL_FINDING_DEVICE : TRIAL_PROVIDER;
	ret = ret ?: open_fabric(&a, info);
	ret = ret ?: fi_passive_ep(a.fabric, info, &listener, NULL);
	ret = ret ?: fi_pep_bind(listener, &a.eq->fid, 0);
	ret = ret ?: fi_listen(listener);
	ret = ret ?: fi_getname(&listener->fid, &bound, &length);

	ret = ret ?: get_info(path, SIDE_B, bound.in.sin_port, &info);
	ret = ret ?: open_fabric(&b, info);
	ret = ret ?: open_endpoint(&b, info);
	ret = ret ?: fi_connect(b.ep, info->dest_addr, NULL, 0);
	while (!ret) {
		clock_sleep_ms(1);
		ret = take_event(&a);
		ret = ret < 0 ? ret : take_event(&b);
	}
	return ret < 0 ? ret : 0;
}
