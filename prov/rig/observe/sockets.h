/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The host's TCP sockets, which siw's connections are. Any user may read them. */
#ifndef RIG_SOCKETS_H
#define RIG_SOCKETS_H

#include "rig/model/resource.h"

struct nl_sock;

struct rig_sockets {
	RIG_LIST(struct rig_socket) list;
};

/* Returns 0 or -errno. The kernel then announces each socket as it ends, with its last counts. */
int rig_subscribe_to_sockets(struct nl_sock **subscription);
/* Adds those that have been announced, and does not wait. Some can be lost. */
void rig_observe_closed_sockets(struct nl_sock *subscription, struct rig_sockets *sockets);
/* Returns 0 or -errno. */
int rig_observe_open_sockets(struct rig_sockets *sockets);
/* Takes the counts from the kernel's struct tcp_info. */
void rig_read_tcp_info(const void *data, size_t size, struct rig_socket *socket);

#endif
