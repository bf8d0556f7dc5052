/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Many RDMA programs meet over TCP first, so that is where their server is seen to be ready. */
#ifndef LAUNCH_TCP_LISTENER_H
#define LAUNCH_TCP_LISTENER_H

#include <stdbool.h>

/* Whether a descendant of this process has a listening TCP socket. It does not connect. */
bool tcp_listener_exists(void);

#endif
