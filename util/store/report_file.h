/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What a comparison needs of a report of `test`, of this release or an earlier one. */
#ifndef STORE_REPORT_FILE_H
#define STORE_REPORT_FILE_H

#include <jansson.h>

#include "rig/model/snapshot.h"

#define REPORT_MAX_SIZE ((size_t)32 << 20)

struct filed_case {
	char op[32], direction[16];
	int64_t size;
};

enum filed_metric { FILED_RATE, FILED_LATENCY, FILED_METRICS };

struct filed_result {
	struct filed_case name;
	int queues;
	bool timed_with_checking;
	double value[FILED_METRICS]; /* bits a second, and the median in us; or RIG_UNKNOWN */
};

struct filed_loop {
	char name[2 * RIG_PORT_NAME_SIZE];
	bool passed;
	struct rig_text reason;		    /* the first, if it did not pass */
	struct rig_text serials, firmwares; /* of its ports, each once */
	RIG_LIST(struct filed_result) results;
};

struct filed_report {
	char *path;
	char host[256], started[RIG_NAME_SIZE]; /* the first release has neither */
	RIG_LIST(struct filed_loop) loops;	/* one with no name, if nothing was run */
};

/* All texts are clean. On failure it sets @error, and leaves nothing to free. */
bool report_file_read(const json_t *document, const char *path, struct filed_report *report,
		      struct rig_text *error);
void report_file_free(struct filed_report *report);

/* "write a_to_b 64 KiB" */
struct rig_text filed_case_text(const struct filed_case *name);

#endif
