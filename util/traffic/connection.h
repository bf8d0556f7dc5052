/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* One connection whose two ends are both in this process, on the two ports of a path. */
#ifndef TRAFFIC_CONNECTION_H
#define TRAFFIC_CONNECTION_H

#include <rdma/fabric.h>
#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>
#include <sched.h>

#include "rig/decide/path.h"

#define CONNECTION_TX_DEPTH 256
#define CONNECTION_RX_DEPTH (2 * CONNECTION_TX_DEPTH)
/* A source and a sink for each end. */
#define CONNECTION_REGIONS 4

struct endpoint {
	struct fi_info *info;
	struct fid_fabric *fabric;
	struct fid_eq *eq;
	struct fid_domain *domain;
	struct fid_cq *tx_cq, *rx_cq;
	struct fid_mr *mr;
	struct fid_ep *ep;
	uint8_t *source, *sink;
	cpu_set_t cpus; /* near the NIC */
	bool connected;
};

struct connection {
	struct endpoint end[2];
	struct fi_info *listener_info;
	struct fid_pep *listener;
	size_t region; /* bytes in each source and sink */
	bool is_soft;
	int error;
	const char *failed_step;
};

/* Lets libfabric offer @provider alone, whatever the user has set. Call it before any other. */
void connection_select_provider(const char *provider);
/* Does now the discovery that the first connection_open() would wait for. */
void connection_load_provider(void);
/* Returns false and sets .error and .failed_step. Close the connection either way. */
bool connection_open(struct connection *connection, const struct rig_path *path, size_t region,
		     int limit_ms);
void connection_close(struct connection *connection);
struct rig_text connection_failure(const struct connection *connection);

#endif
