/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "rig/observe/resource.h"

#include <errno.h>
#include <infiniband/verbs.h>
#include <rdma/rdma_netlink.h>
#include <stdlib.h>
#include <string.h>

#include "rig/observe/netlink.h"

/* Values that RDMA netlink reports, and that only the kernel's own headers define. */
#define QP_TYPE_GSI 1
#define CM_STATE_CONNECT 5
#define CM_STATE_LISTEN 8

struct resource_dump {
	const struct rig *rig;
	const struct rig_port *device; /* the first port of the device being read */
	struct rig_resources *resources;
	int table;
	int (*add)(struct resource_dump *dump, struct nlattr **at);
};

static const struct rig_port *port_of(const struct resource_dump *dump, struct nlattr **at)
{
	const struct rig_port *port = rig_port_numbered(
		dump->rig, dump->device->device, (int)rig_nl_u32(at[RDMA_NLDEV_ATTR_PORT_INDEX]));

	return port ? port : dump->device;
}

static enum rig_qp_role qp_role(int type, int state)
{
	if (type == QP_TYPE_GSI)
		return state == IBV_QPS_ERR ? RIG_QP_DEAD_MANAGEMENT : RIG_QP_OTHER;
	if (type == IBV_QPT_UD || type == IBV_QPT_DRIVER)
		return RIG_QP_DATAGRAM;
	if (type != IBV_QPT_RC && type != IBV_QPT_UC && type != IBV_QPT_XRC_SEND &&
	    type != IBV_QPT_XRC_RECV)
		return RIG_QP_OTHER;
	return state >= IBV_QPS_RTR && state <= IBV_QPS_SQE ? RIG_QP_CONNECTED : RIG_QP_OTHER;
}

static int add_qp(struct resource_dump *dump, struct nlattr **at)
{
	struct rig_qp *qp = rig_append(dump->resources->qps);

	if (!qp)
		return -ENOMEM;
	qp->port = port_of(dump, at);
	qp->role = qp_role(rig_nl_u8(at[RDMA_NLDEV_ATTR_RES_TYPE]),
			   rig_nl_u8(at[RDMA_NLDEV_ATTR_RES_STATE]));
	qp->number = rig_nl_u32(at[RDMA_NLDEV_ATTR_RES_LQPN]);
	qp->remote_number = rig_nl_u32(at[RDMA_NLDEV_ATTR_RES_RQPN]);
	qp->pid = (int)rig_nl_u32(at[RDMA_NLDEV_ATTR_RES_PID]);
	return 0;
}

static union rig_sockaddr read_sockaddr(const struct nlattr *attribute)
{
	union rig_sockaddr address;

	memset(&address, 0, sizeof(address));
	if (attribute)
		nla_memcpy(&address, attribute, sizeof(address));
	return address;
}

static int add_cm_id(struct resource_dump *dump, struct nlattr **at)
{
	union rig_sockaddr source = read_sockaddr(at[RDMA_NLDEV_ATTR_RES_SRC_ADDR]);
	union rig_sockaddr destination = read_sockaddr(at[RDMA_NLDEV_ATTR_RES_DST_ADDR]);
	struct rig_cm_id *id = rig_append(dump->resources->cm_ids);

	if (!id)
		return -ENOMEM;
	id->port = port_of(dump, at);
	id->listening = rig_nl_u8(at[RDMA_NLDEV_ATTR_RES_STATE]) == CM_STATE_LISTEN;
	id->connected = rig_nl_u8(at[RDMA_NLDEV_ATTR_RES_STATE]) == CM_STATE_CONNECT;
	id->qp_number = rig_nl_u32(at[RDMA_NLDEV_ATTR_RES_LQPN]);
	id->source = rig_ip_from_sockaddr(&source.any);
	id->source_scope = id->source.family == AF_INET6 ? (int)source.in6.sin6_scope_id : 0;
	id->destination = rig_ip_from_sockaddr(&destination.any);
	id->pid = (int)rig_nl_u32(at[RDMA_NLDEV_ATTR_RES_PID]);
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
	return rig_nl_talk(socket,
			   rig_nl_rdma_request(command, NLM_F_DUMP, dump->device->device_index),
			   add_entries, dump);
}

int rig_observe_resources(const struct rig *rig, struct rig_resources *resources)
{
	struct resource_dump qps = { rig, NULL, resources, RDMA_NLDEV_ATTR_RES_QP, add_qp };
	struct resource_dump ids = { rig, NULL, resources, RDMA_NLDEV_ATTR_RES_CM_ID, add_cm_id };
	struct nl_sock *socket;
	int ret;

	*resources = (struct rig_resources){ 0 };
	if (!rig->ports.count)
		return 0;
	ret = rig_nl_open(NETLINK_RDMA, &socket);
	rig_foreach(port, rig->ports) {
		if (ret || (qps.device && qps.device->device_index == port->device_index))
			continue;
		/* Ids last: a QP that rdma_cm has connected then never shows before its id. */
		qps.device = ids.device = port;
		ret = read_table(socket, &qps, RDMA_NLDEV_CMD_RES_QP_GET);
		if (!ret)
			ret = read_table(socket, &ids, RDMA_NLDEV_CMD_RES_CM_ID_GET);
	}
	nl_socket_free(socket);
	return ret;
}

void rig_resources_free(struct rig_resources *resources)
{
	free(resources->qps.items);
	free(resources->cm_ids.items);
	*resources = (struct rig_resources){ 0 };
}
