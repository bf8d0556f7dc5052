/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The kernel's RDMA objects and TCP sockets at one moment, and whose they are. */
#ifndef MODEL_RESOURCE_H
#define MODEL_RESOURCE_H

#include "model/snapshot.h"

/* The owner of an object is a thread. It is 0 where it has ended, or is in another namespace. */
#define KERNEL_PID (-1)

enum qp_role {
	QP_ROLE_OTHER,
	QP_ROLE_UNCONNECTED, /* not yet */
	QP_ROLE_CONNECTED,
	QP_ROLE_DATAGRAM,	 /* UD, or a driver's own kind such as mlx5's DC */
	QP_ROLE_DEAD_MANAGEMENT, /* the QP that carries rdma_cm's messages, in error */
};

struct qp {
	const struct port *port;
	enum qp_role role;
	uint32_t number, remote_number;
	uint32_t receive_psn;
	int pid;
	bool is_ipoib;
};

struct ip_endpoint {
	struct ip_addr ip;
	uint16_t port;
};

static inline struct ip_endpoint ip_endpoint_of(const union ip_sockaddr *address)
{
	return (struct ip_endpoint){ ip_from_sockaddr(&address->any), ntohs(address->in.sin_port) };
}

struct cm_id {
	const struct port *port;
	bool listening, connected;
	uint32_t qp_number;
	struct ip_endpoint source, destination;
	int pid;
};

/* A protection domain. A device numbers them in the order in which they are made. */
struct pd {
	const struct port *port;
	uint32_t serial;
	int pid;
};

struct resources {
	LIST_OF(struct qp) qps;
	LIST_OF(struct cm_id) cm_ids;
	LIST_OF(struct pd) pds;
};

/* A link that went down; else a route or rule for a network; else, if zeroed, anything. */
struct route_change {
	int link;
	int family, prefix;
	struct ip_addr to;
};

struct tcp_socket {
	struct ip_endpoint source, destination;
	bool closed;
	uint32_t path_mtu;
	/* What it sent. Those that were sent again count in .bytes and .segments only. */
	uint64_t bytes, segments, new_bytes, new_data_segments;
	uint64_t data_segments_received, segments_received, bytes_received;
};

#endif
