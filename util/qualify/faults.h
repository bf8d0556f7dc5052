/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What a loop's error counters and missing packets amount to, and who is to blame. No I/O. */
#ifndef QUALIFY_FAULTS_H
#define QUALIFY_FAULTS_H

#include "qualify/delivery.h"
#include "rig/model/ledger.h"

enum fault {
	FAULT_LOST,
	FAULT_DUPLICATED,
	FAULT_CABLE,
	FAULT_CONGESTION,
	FAULT_HOST_DROP,
	FAULT_UNEXPLAINED_RETRIES, /* where packets cannot be accounted for */
	FAULTS,
};

extern const char *const fault_names[FAULTS];

struct faults {
	uint64_t count[FAULTS];
	struct rig_text detail[FAULTS]; /* which counters, or which way */
	uint64_t retries;		/* all that the retry counters rose by */
	struct rig_text retry_counters;
	bool are_retries_late; /* every packet arrived, and once */
};

struct faults faults_count(const struct rig_ledger *ledger, const struct rig_port *const port[2],
			   struct rig_interval interval, const struct delivery *delivery);
/* Whether a counter's rise says nothing against this loop. */
bool faults_excuse(const struct rig_counter *counter, const struct delivery *delivery);
uint64_t faults_total(const struct faults *faults);
/* Those that damaged bits can have caused. */
uint64_t faults_of_bits(const struct faults *faults);
/* A sentence on one kind whose count is not 0. */
struct rig_text faults_text(const struct faults *faults, enum fault fault);

#endif
