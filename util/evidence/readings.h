/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Taking the counters' readings for a ledger. */
#ifndef EVIDENCE_READINGS_H
#define EVIDENCE_READINGS_H

#include "rig/model/ledger.h"

/* Reads each port's counters once its RDMA count has stood still for @refresh_ms, if it does. */
void readings_take(struct rig_ledger *ledger, int refresh_ms, int64_t ms);

#endif
