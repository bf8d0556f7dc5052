/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Faults of the host and its ports, whatever the path. */
#ifndef DECIDE_CHECKS_H
#define DECIDE_CHECKS_H

#include "model/drivers.h"
#include "model/finding.h"
#include "model/snapshot.h"

/* Faults of the host and its drivers. These need a snapshot with details. */

enum effect check_modules(const struct snapshot *snap, struct findings *findings);
void check_provider(const struct host *host, struct findings *findings);
/* The command that makes the port's device anew. */
struct fix *fix_renew(const struct snapshot *snap, const struct port *port);
/* Whether a program can open the device, and connect through it. */
enum effect check_device(const struct snapshot *snap, const struct port *port,
			 struct findings *findings);
/* What the tool's own traffic needs of the host and of the two devices. */
void check_verbs(const struct snapshot *snap, const struct port *const port[2],
		 struct findings *findings);
/* What breaks programs outside libfabric only. */
enum effect check_default_gid(const struct snapshot *snap, const struct port *port,
			      struct findings *findings);

/* A warning for each listener on the device. */
enum effect check_listeners(const struct snapshot *snap, const char *device,
			    struct findings *findings);
/* For a program that cannot have the port number of @holder. */
enum effect report_port_number(const struct listener *holder, bool may_take_side_b,
			       struct findings *findings);
/* For a device that has no fault, and that verbs does not offer. */
void report_late_port(const char *device, struct findings *findings);

/* The locked memory that one connected endpoint needs for its queues. */
int64_t endpoint_memlock(const struct port *port);

/* The limits that ofi_rxm runs into. A fault is reported with @effect. */
enum effect check_memlock(const struct host *host, enum effect effect, struct findings *findings);
enum effect check_port_memlock(const struct host *host, const struct port *port, enum effect effect,
			       struct findings *findings);
enum effect check_cq_limit(const struct host *host, const struct port *port,
			   struct findings *findings);
/* The largest power of two, up to the present FI_UNIVERSE_SIZE, that the device can hold. */
int64_t fitting_universe(const struct host *host, const struct port *port);

/* What has to be installed. The fixes are NULL on a distribution that is not known. */

struct fix *fix_user_drivers(const struct host *host);
/* Also NULL if it is installed. */
struct fix *fix_opensm(const struct host *host);
/* For a kernel that lacks @soft. The fix goes on to `up` for @ports, which may be NULL. */
enum effect report_soft_module(const struct host *host, const struct driver *soft,
			       const char *ports, struct findings *findings);

/* Why a port, or its netdev, is not here. */

/* The soft driver that the host uses or has loaded, else that of RoCE. */
const struct driver *default_soft_driver(const struct snapshot *snap);

/* Whether there is any port that a program in this network namespace could use. */
enum effect check_any_port(const struct snapshot *snap, struct findings *findings);
/* Whether the port's netdev is here, and can be used from here. */
enum effect check_namespace(const struct snapshot *snap, const struct port *port,
			    struct findings *findings);
/* Reports what keeps away the ports in @names, or any if it is NULL. EFFECT_FINE if nothing does.
 */
enum effect explain_missing_ports(const struct snapshot *snap, const struct loop_names *names,
				  struct findings *findings);
/* Whether rxe could be loaded. @names may be NULL. */
enum effect check_roce_port(const struct snapshot *snap, const struct loop_names *names,
			    struct findings *findings);
/* The way into the host's network namespace. */
struct fix *fix_namespace(const struct host *host);

/* Bonds, bridges, VRFs and macvlans that take a port's frames before its RDMA device has them. */

/* What keeps @port from using the addresses of netdev @link, or NULL. */
const struct link *find_interceptor(const struct snapshot *snap, const struct port *port, int link);

/* The netdev that has the addresses of @link once nothing intercepts them. */
const struct link *freed_link(const struct snapshot *snap, const struct port *port, int link);

/* For addresses of @family on these netdevs. The second port may be NULL, and a link 0. */
enum effect check_interception(const struct snapshot *snap, const struct port *const port[2],
			       const int link[2], enum ip_family family, struct findings *findings);
/* For ports that are left with no address at all. @b may be NULL. */
enum effect check_cut_off(const struct snapshot *snap, const struct port *a, const struct port *b,
			  struct findings *findings);
/*
 * For netdevs that have a master and no RDMA device of their own: those in @names, or all NICs if
 * it is NULL. @soft is the driver that they are to get, or NULL.
 */
enum effect check_members(const struct snapshot *snap, const struct loop_names *names,
			  const struct driver *soft, struct findings *findings);

#endif
