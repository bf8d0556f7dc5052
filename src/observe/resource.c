/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "observe/observe.h"

#include <errno.h>
#include <infiniband/verbs.h>
#include <rdma/rdma_netlink.h>
#include <stdlib.h>
#include <string.h>

#include "observe/netlink.h"

/* Values that RDMA netlink reports, and that only the kernel's own headers define. */
#define QP_TYPE_GSI 1
#define CM_STATE_CONNECT 5
#define CM_STATE_LISTEN 8

/* On mlx5 and bnxt, a dump fails if a QP goes away meanwhile. */
#define ATTEMPTS 4

struct resource_dump {
	const struct snapshot *snap;
	const struct port *device; /* the first port of the device being read */
	struct resources *resources;
	int table;
	int (*add)(struct resource_dump *dump, struct nlattr **at);
};

static const struct port *port_of(const struct resource_dump *dump, struct nlattr **at)
{
	const struct port *port = port_numbered(dump->snap, dump->device->device,
						(int)netlink_u32(at[RDMA_NLDEV_ATTR_PORT_INDEX]));

	return port ? port : dump->device;
}

static enum qp_role qp_role(int type, int state, uint32_t remote_number)
{
	if (type == QP_TYPE_GSI)
		return state == IBV_QPS_ERR ? QP_ROLE_DEAD_MANAGEMENT : QP_ROLE_OTHER;
	/* libfabric makes one of these as it starts, only to learn the device's limits. */
	if (type == IBV_QPT_UD && state < IBV_QPS_RTR)
		return QP_ROLE_UNCONNECTED;
	if (type == IBV_QPT_UD || type == IBV_QPT_DRIVER)
		return QP_ROLE_DATAGRAM;
	if (type != IBV_QPT_RC && type != IBV_QPT_UC && type != IBV_QPT_XRC_SEND &&
	    type != IBV_QPT_XRC_RECV)
		return QP_ROLE_OTHER;
	if (state < IBV_QPS_RTR)
		return QP_ROLE_UNCONNECTED;
	/* Newer rxe sets the state before the peer, and a dump can come in between. */
	if (state == IBV_QPS_RTR && !remote_number && (type == IBV_QPT_RC || type == IBV_QPT_UC))
		return QP_ROLE_UNCONNECTED;
	return state <= IBV_QPS_SQE ? QP_ROLE_CONNECTED : QP_ROLE_OTHER;
}

static int owner_of(struct nlattr **at)
{
	return at[RDMA_NLDEV_ATTR_RES_KERN_NAME] ? KERNEL_PID
						 : (int)netlink_u32(at[RDMA_NLDEV_ATTR_RES_PID]);
}

static int add_qp(struct resource_dump *dump, struct nlattr **at)
{
	struct qp *qp = list_append(dump->resources->qps);

	if (!qp)
		return -ENOMEM;
	qp->port = port_of(dump, at);
	qp->number = netlink_u32(at[RDMA_NLDEV_ATTR_RES_LQPN]);
	qp->remote_number = netlink_u32(at[RDMA_NLDEV_ATTR_RES_RQPN]);
	qp->role = qp_role(netlink_u8(at[RDMA_NLDEV_ATTR_RES_TYPE]),
			   netlink_u8(at[RDMA_NLDEV_ATTR_RES_STATE]), qp->remote_number);
	qp->receive_psn = netlink_u32(at[RDMA_NLDEV_ATTR_RES_RQ_PSN]);
	qp->pid = owner_of(at);
	qp->is_ipoib =
		qp->pid == KERNEL_PID && !nla_strcmp(at[RDMA_NLDEV_ATTR_RES_KERN_NAME], "ib_ipoib");
	return 0;
}

static struct ip_endpoint read_endpoint(const struct nlattr *attribute)
{
	union ip_sockaddr address;

	memset(&address, 0, sizeof(address));
	if (attribute)
		nla_memcpy(&address, attribute, sizeof(address));
	return ip_endpoint_of(&address);
}

static int add_cm_id(struct resource_dump *dump, struct nlattr **at)
{
	struct cm_id *id = list_append(dump->resources->cm_ids);

	if (!id)
		return -ENOMEM;
	id->port = port_of(dump, at);
	id->listening = netlink_u8(at[RDMA_NLDEV_ATTR_RES_STATE]) == CM_STATE_LISTEN;
	id->connected = netlink_u8(at[RDMA_NLDEV_ATTR_RES_STATE]) == CM_STATE_CONNECT;
	id->qp_number = netlink_u32(at[RDMA_NLDEV_ATTR_RES_LQPN]);
	id->source = read_endpoint(at[RDMA_NLDEV_ATTR_RES_SRC_ADDR]);
	id->destination = read_endpoint(at[RDMA_NLDEV_ATTR_RES_DST_ADDR]);
	id->pid = owner_of(at);
	return 0;
}

static int add_pd(struct resource_dump *dump, struct nlattr **at)
{
	struct pd *pd = list_append(dump->resources->pds);

	if (!pd)
		return -ENOMEM;
	*pd = (struct pd){ dump->device, netlink_u32(at[RDMA_NLDEV_ATTR_RES_PDN]), owner_of(at) };
	return 0;
}

static int add_entries(struct nlmsghdr *reply, void *context)
{
	struct resource_dump *dump = context;
	struct nlattr *table = nlmsg_find_attr(reply, 0, dump->table), *entry;
	struct nlattr *at[RDMA_NLDEV_ATTR_MAX];
	int left, ret;

	if (!table)
		return 0;
	nla_for_each_nested(entry, table, left) {
		if (nla_parse_nested(at, RDMA_NLDEV_ATTR_MAX - 1, entry, NULL))
			return -EPROTO;
		ret = dump->add(dump, at);
		if (ret)
			return ret;
	}
	return 0;
}

static int read_table(struct nl_sock *socket, struct resource_dump *dump, int command)
{
	return netlink_talk(socket,
			    netlink_rdma_request(command, NLM_F_DUMP, dump->device->device_index),
			    add_entries, dump);
}

int observe_device(const struct snapshot *snap, const struct port *device,
		   enum resource_kinds kinds, struct resources *resources)
{
	struct resource_dump qps = { snap, device, resources, RDMA_NLDEV_ATTR_RES_QP, add_qp };
	struct resource_dump ids = { snap, device, resources, RDMA_NLDEV_ATTR_RES_CM_ID,
				     add_cm_id };
	struct resource_dump pds = { snap, device, resources, RDMA_NLDEV_ATTR_RES_PD, add_pd };
	const struct resources before = *resources;
	int ret = -EINVAL;

	for (int attempt = 0; attempt < ATTEMPTS && ret && ret != -ETIMEDOUT; attempt++) {
		struct nl_sock *socket;

		/* A socket of its own, since a failed exchange can leave one out of step. */
		ret = netlink_open(NETLINK_RDMA, &socket);
		/* Every iWARP connection has an id, and siw does not report its QPs' state. */
		if (!ret && (kinds & RESOURCE_QPS) && device->transport != TRANSPORT_IWARP)
			ret = read_table(socket, &qps, RDMA_NLDEV_CMD_RES_QP_GET);
		/* Ids last: a QP that rdma_cm has connected then never shows before its id. */
		if (!ret && (kinds & RESOURCE_CM_IDS))
			ret = read_table(socket, &ids, RDMA_NLDEV_CMD_RES_CM_ID_GET);
		if (!ret && (kinds & RESOURCE_PDS))
			ret = read_table(socket, &pds, RDMA_NLDEV_CMD_RES_PD_GET);
		nl_socket_free(socket);
		if (ret) {
			resources->qps.count = before.qps.count;
			resources->cm_ids.count = before.cm_ids.count;
			resources->pds.count = before.pds.count;
		}
	}
	return ret;
}

int observe_resources(const struct snapshot *snap, struct resources *resources)
{
	*resources = (struct resources){ 0 };
	list_foreach(port, snap->ports)
		if (port_leads_device(snap, port) &&
		    observe_device(snap, port, RESOURCE_CONNECTIONS, resources) == -ENOMEM)
			return -ENOMEM;
	return 0;
}

void resources_free(struct resources *resources)
{
	free(resources->qps.items);
	free(resources->cm_ids.items);
	free(resources->pds.items);
	*resources = (struct resources){ 0 };
}

static int add_total(struct nlmsghdr *reply, void *totals)
{
	struct nlattr *summary = nlmsg_find_attr(reply, 0, RDMA_NLDEV_ATTR_RES_SUMMARY), *entry;
	struct resource_total *total = list_append(((struct resource_totals *)totals)->list);
	int left;

	if (!total)
		return -ENOMEM;
	if (!summary)
		return -EPROTO;
	total->device_index =
		(int)netlink_u32(nlmsg_find_attr(reply, 0, RDMA_NLDEV_ATTR_DEV_INDEX));
	nla_for_each_nested(entry, summary, left) {
		struct nlattr *name = nla_find(nla_data(entry), nla_len(entry),
					       RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY_NAME);
		struct nlattr *count = nla_find(nla_data(entry), nla_len(entry),
						RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY_CURR);

		if (!name || !count)
			continue;
		if (!nla_strcmp(name, "qp"))
			total->qps = nla_get_u64(count);
		else if (!nla_strcmp(name, "cm_id"))
			total->cm_ids = nla_get_u64(count);
		else if (!nla_strcmp(name, "pd"))
			total->pds = nla_get_u64(count);
		else if (!nla_strcmp(name, "ctx"))
			total->contexts = nla_get_u64(count);
	}
	return 0;
}

int observe_totals(struct resource_totals *totals)
{
	totals->list.count = 0;
	return netlink_ask(NETLINK_RDMA,
			   netlink_rdma_request(RDMA_NLDEV_CMD_RES_GET, NLM_F_DUMP, -1), add_total,
			   totals);
}
