/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Seeing that a server is ready. Many RDMA programs meet over TCP first. */
#ifndef LAUNCH_LISTENER_H
#define LAUNCH_LISTENER_H

#include "rig/model/snapshot.h"

/* Whether a descendant of this process listens, by rdma_cm or by TCP. It does not connect. */
bool listener_exists(const struct rig *rig);

#endif
