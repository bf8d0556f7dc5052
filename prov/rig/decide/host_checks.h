/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Faults of the host and its drivers. These need a snapshot with details. */
#ifndef RIG_HOST_CHECKS_H
#define RIG_HOST_CHECKS_H

#include "rig/model/finding.h"
#include "rig/model/snapshot.h"

#define RIG_FIX_NO_MEMLOCK "sudo prlimit --pid $$ --memlock=unlimited"

enum rig_effect rig_check_modules(const struct rig *rig, struct rig_findings *findings);
void rig_check_provider(const struct rig_host *host, struct rig_findings *findings);
/* The command that makes the port's device anew. */
struct rig_text rig_fix_renew(const struct rig *rig, const struct rig_port *port);
/* Whether a program can open the device, and connect through it. */
enum rig_effect rig_check_device(const struct rig *rig, const struct rig_port *port,
				 struct rig_findings *findings);
/* What breaks programs outside libfabric only. */
enum rig_effect rig_check_default_gid(const struct rig *rig, const struct rig_port *port,
				      struct rig_findings *findings);

/* An error for the program that has @ip_port on the device; with 0, a warning for each listener. */
enum rig_effect rig_check_listeners(const struct rig *rig, const char *device, int ip_port,
				    struct rig_findings *findings);

/* The locked memory that one connected endpoint needs for its queues. */
int64_t rig_endpoint_memlock(const struct rig_port *port);

/* The limits that ofi_rxm runs into. A fault is reported with @effect. */
enum rig_effect rig_check_memlock(const struct rig_host *host, enum rig_effect effect,
				  struct rig_findings *findings);
enum rig_effect rig_check_port_memlock(const struct rig_host *host, const struct rig_port *port,
				       enum rig_effect effect, struct rig_findings *findings);
enum rig_effect rig_check_cq_limit(const struct rig_host *host, const struct rig_port *port,
				   enum rig_effect effect, struct rig_findings *findings);
/* The largest power of two, up to the present FI_UNIVERSE_SIZE, that the device can hold. */
int64_t rig_fitting_universe(const struct rig_host *host, const struct rig_port *port);

#endif
