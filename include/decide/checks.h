/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Faults of the host and its ports, whatever the path. */
#ifndef RIG_CHECKS_H
#define RIG_CHECKS_H

#include "model/drivers.h"
#include "model/finding.h"
#include "model/snapshot.h"

/* Faults of the host and its drivers. These need a snapshot with details. */

enum rig_effect rig_check_modules(const struct rig *rig, struct rig_findings *findings);
void rig_check_provider(const struct rig_host *host, struct rig_findings *findings);
/* The command that makes the port's device anew. */
struct rig_fix *rig_fix_renew(const struct rig *rig, const struct rig_port *port);
/* Whether a program can open the device, and connect through it. */
enum rig_effect rig_check_device(const struct rig *rig, const struct rig_port *port,
				 struct rig_findings *findings);
/* What the tool's own traffic needs of the host and of the two devices. */
void rig_check_verbs(const struct rig *rig, const struct rig_port *const port[2],
		     struct rig_findings *findings);
/* What breaks programs outside libfabric only. */
enum rig_effect rig_check_default_gid(const struct rig *rig, const struct rig_port *port,
				      struct rig_findings *findings);

/* A warning for each listener on the device. */
enum rig_effect rig_check_listeners(const struct rig *rig, const char *device,
				    struct rig_findings *findings);
/* For a program that cannot have the port number of @holder. */
enum rig_effect rig_report_port_number(const struct rig_listener *holder, bool may_take_side_b,
				       struct rig_findings *findings);
/* For a device that has no fault, and that verbs does not offer. */
void rig_report_late_port(const char *device, struct rig_findings *findings);

/* The locked memory that one connected endpoint needs for its queues. */
int64_t rig_endpoint_memlock(const struct rig_port *port);

/* The limits that ofi_rxm runs into. A fault is reported with @effect. */
enum rig_effect rig_check_memlock(const struct rig_host *host, enum rig_effect effect,
				  struct rig_findings *findings);
enum rig_effect rig_check_port_memlock(const struct rig_host *host, const struct rig_port *port,
				       enum rig_effect effect, struct rig_findings *findings);
enum rig_effect rig_check_cq_limit(const struct rig_host *host, const struct rig_port *port,
				   struct rig_findings *findings);
/* The largest power of two, up to the present FI_UNIVERSE_SIZE, that the device can hold. */
int64_t rig_fitting_universe(const struct rig_host *host, const struct rig_port *port);

/* What has to be installed. The fixes are NULL on a distribution that is not known. */

struct rig_fix *rig_fix_user_drivers(const struct rig_host *host);
/* Also NULL if it is installed. */
struct rig_fix *rig_fix_opensm(const struct rig_host *host);
/* For a kernel that lacks @soft. The fix goes on to `up` for @ports, which may be NULL. */
enum rig_effect rig_report_soft_module(const struct rig_host *host, const struct rig_driver *soft,
				       const char *ports, struct rig_findings *findings);

/* Why a port, or its netdev, is not here. */

/* The soft driver that the host uses or has loaded, else that of RoCE. */
const struct rig_driver *rig_default_soft_driver(const struct rig *rig);

/* Whether there is any port that a program in this network namespace could use. */
enum rig_effect rig_check_any_port(const struct rig *rig, struct rig_findings *findings);
/* Whether the port's netdev is here, and can be used from here. */
enum rig_effect rig_check_namespace(const struct rig *rig, const struct rig_port *port,
				    struct rig_findings *findings);
/* Reports what keeps away the ports in @names, or any if it is NULL. RIG_FINE if nothing does. */
enum rig_effect rig_explain_missing_ports(const struct rig *rig, const struct rig_loop_names *names,
					  struct rig_findings *findings);
/* Whether rxe could be loaded. @names may be NULL. */
enum rig_effect rig_check_roce_port(const struct rig *rig, const struct rig_loop_names *names,
				    struct rig_findings *findings);
/* The way into the host's network namespace. */
struct rig_fix *rig_fix_namespace(const struct rig_host *host);

/* Bonds, bridges, VRFs and macvlans that take a port's frames before its RDMA device has them. */

/* What keeps @port from using the addresses of netdev @link, or NULL. */
const struct rig_link *rig_interceptor(const struct rig *rig, const struct rig_port *port,
				       int link);

/* The netdev that has the addresses of @link once nothing intercepts them. */
const struct rig_link *rig_freed_link(const struct rig *rig, const struct rig_port *port, int link);

/* For addresses of @family on these netdevs. The second port may be NULL, and a link 0. */
enum rig_effect rig_check_interception(const struct rig *rig, const struct rig_port *const port[2],
				       const int link[2], enum rig_family family,
				       struct rig_findings *findings);
/* For ports that are left with no address at all. @b may be NULL. */
enum rig_effect rig_check_cut_off(const struct rig *rig, const struct rig_port *a,
				  const struct rig_port *b, struct rig_findings *findings);
/*
 * For netdevs that have a master and no RDMA device of their own: those in @names, or all NICs if
 * it is NULL. @soft is the driver that they are to get, or NULL.
 */
enum rig_effect rig_check_members(const struct rig *rig, const struct rig_loop_names *names,
				  const struct rig_driver *soft, struct rig_findings *findings);

#endif
