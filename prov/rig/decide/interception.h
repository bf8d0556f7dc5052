/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Bonds, bridges, VRFs and macvlans that take a port's frames before its RDMA device has them. */
#ifndef RIG_INTERCEPTION_H
#define RIG_INTERCEPTION_H

#include "rig/model/finding.h"
#include "rig/model/loop_names.h"

/* What keeps @port from using the addresses of netdev @link, or NULL. */
const struct rig_link *rig_interceptor(const struct rig *rig, const struct rig_port *port,
				       int link);

/* For addresses of @family on these netdevs. The second port may be NULL, and a link 0. */
enum rig_effect rig_check_interception(const struct rig *rig, const struct rig_port *const port[2],
				       const int link[2], enum rig_family family,
				       struct rig_findings *findings);
/* For ports that are left with no address at all. @b may be NULL. */
enum rig_effect rig_check_cut_off(const struct rig *rig, const struct rig_port *a,
				  const struct rig_port *b, struct rig_findings *findings);
/*
 * For netdevs that have a master and no RDMA device of their own: those in @names, or all NICs if
 * it is NULL. @soft is the kind of device that they are to get, or NULL.
 */
enum rig_effect rig_check_members(const struct rig *rig, const struct rig_loop_names *names,
				  const char *soft, struct rig_findings *findings);

#endif
