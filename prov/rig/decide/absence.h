/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Why a port, or its netdev, is not here. */
#ifndef RIG_ABSENCE_H
#define RIG_ABSENCE_H

#include "rig/model/finding.h"
#include "rig/model/loop_names.h"

/* The kind of soft device that suits the host: "rxe" or "siw". */
const char *rig_soft_kind(const struct rig *rig);

/* Whether there is any port that a program in this network namespace could use. */
enum rig_effect rig_check_any_port(const struct rig *rig, struct rig_findings *findings);
/* Whether the port's netdev is here, and can be used from here. */
enum rig_effect rig_check_namespace(const struct rig *rig, const struct rig_port *port,
				    struct rig_findings *findings);
/* Reports what keeps away the ports in @names, or any if it is NULL. RIG_FINE if nothing does. */
enum rig_effect rig_explain_absence(const struct rig *rig, const struct rig_loop_names *names,
				    struct rig_findings *findings);
/* Whether rxe could be loaded. @names may be NULL. */
enum rig_effect rig_check_roce_port(const struct rig *rig, const struct rig_loop_names *names,
				    struct rig_findings *findings);
/* The way into the host's network namespace. */
const char *rig_fix_namespace(const struct rig_host *host);

#endif
