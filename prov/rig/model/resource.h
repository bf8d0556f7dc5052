/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The queue pairs and connection ids that exist on the RDMA ports, and whose they are. */
#ifndef RIG_RESOURCE_H
#define RIG_RESOURCE_H

#include "rig/model/snapshot.h"

enum rig_qp_role {
	RIG_QP_OTHER,
	RIG_QP_CONNECTED,
	RIG_QP_DATAGRAM,	/* UD, or a driver's own kind such as mlx5's DC */
	RIG_QP_DEAD_MANAGEMENT, /* the QP that carries rdma_cm's messages, in error */
};

struct rig_qp {
	const struct rig_port *port;
	enum rig_qp_role role;
	uint32_t number, remote_number;
	int pid; /* 0 for the kernel, or an owner that cannot be seen */
};

struct rig_cm_id {
	const struct rig_port *port;
	bool listening, connected;
	uint32_t qp_number;
	struct rig_ip source, destination;
	int source_scope;
	int pid;
};

struct rig_resources {
	RIG_LIST(struct rig_qp) qps;
	RIG_LIST(struct rig_cm_id) cm_ids;
};

#endif
