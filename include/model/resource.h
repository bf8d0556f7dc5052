/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The kernel's RDMA objects and TCP sockets at one moment, and whose they are. */
#ifndef RIG_RESOURCE_H
#define RIG_RESOURCE_H

#include "model/snapshot.h"

/* The owner of an object is a thread. It is 0 where it has ended, or is in another namespace. */
#define RIG_KERNEL_PID (-1)

enum rig_qp_role {
	RIG_QP_OTHER,
	RIG_QP_UNCONNECTED, /* not yet */
	RIG_QP_CONNECTED,
	RIG_QP_DATAGRAM,	/* UD, or a driver's own kind such as mlx5's DC */
	RIG_QP_DEAD_MANAGEMENT, /* the QP that carries rdma_cm's messages, in error */
};

struct rig_qp {
	const struct rig_port *port;
	enum rig_qp_role role;
	uint32_t number, remote_number;
	uint32_t receive_psn;
	int pid;
	bool is_ipoib;
};

struct rig_endpoint {
	struct rig_ip ip;
	uint16_t port;
};

static inline struct rig_endpoint rig_endpoint_of(const union rig_sockaddr *address)
{
	return (struct rig_endpoint){ rig_ip_from_sockaddr(&address->any),
				      ntohs(address->in.sin_port) };
}

struct rig_cm_id {
	const struct rig_port *port;
	bool listening, connected;
	uint32_t qp_number;
	struct rig_endpoint source, destination;
	int pid;
};

/* A protection domain. A device numbers them in the order in which they are made. */
struct rig_domain {
	const struct rig_port *port;
	uint32_t serial;
	int pid;
};

struct rig_resources {
	RIG_LIST(struct rig_qp) qps;
	RIG_LIST(struct rig_cm_id) cm_ids;
	RIG_LIST(struct rig_domain) domains;
};

/* A link that went down; else a route or rule for a network; else, if zeroed, anything. */
struct rig_route_change {
	int link;
	int family, prefix;
	struct rig_ip to;
};

struct rig_socket {
	struct rig_endpoint source, destination;
	bool closed;
	uint32_t path_mtu;
	/* What it sent. Those that were sent again count in .bytes and .segments only. */
	uint64_t bytes, segments, new_bytes, new_data_segments;
	uint64_t data_segments_received, segments_received, bytes_received;
};

#endif
