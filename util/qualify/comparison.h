/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reports of `test`, held against a baseline or against their median. This does no I/O. */
#ifndef QUALIFY_COMPARISON_H
#define QUALIFY_COMPARISON_H

#include "store/report_file.h"

#define COMPARISON_MAX_CASES 1024

/* A value that is not known is negative. */
struct compared_case {
	struct filed_case name;
	double reference[FILED_METRICS]; /* the median of the baseline's loops, or of the fleet's */
	double least[FILED_METRICS], most[FILED_METRICS];
	size_t loops, loops_short;
	bool is_expected; /* the baseline has it, or most of the fleet does */
	const struct filed_result *first;
	bool is_mixed; /* some ran it with other queues or checking than the first */
};

struct compared_result {
	size_t case_index;
	double value[FILED_METRICS], reference[FILED_METRICS];
	bool falls_short[FILED_METRICS];
};

enum comparison_outcome { COMPARISON_UNDECIDED, COMPARISON_HOLDS, COMPARISON_FALLS_SHORT };

struct compared_loop {
	const struct filed_report *report;
	const struct filed_loop *filed;
	RIG_LIST(struct compared_result) results; /* in the order of the cases */
	size_t cases_missing;
	enum comparison_outcome outcome;
};

struct compared_loops {
	RIG_LIST(struct compared_loop) list;
};

struct unread_report {
	char *path;
	struct rig_text reason;
};

struct comparison {
	double tolerance_percent;
	struct rig_loop_names only_loop; /* empty for all */
	struct filed_report *baseline;
	RIG_LIST(struct filed_report *) reports;
	RIG_LIST(struct unread_report) unread;
	json_t *case_indexes; /* by name */
	RIG_LIST(struct compared_case) cases;
	struct compared_loops loops, baseline_loops;

	/* From comparison_judge(). */
	size_t loops_short;
	enum comparison_outcome outcome;
};

/* The baseline comes first. On failure it sets @error, and adds nothing. */
bool comparison_add(struct comparison *comparison, const json_t *document, const char *path,
		    bool is_baseline, struct rig_text *error);
void comparison_add_unread(struct comparison *comparison, const char *path, struct rig_text reason);
void comparison_judge(struct comparison *comparison);
void comparison_free(struct comparison *comparison);

/* How good the result is, in percent of its reference; negative if either is not known. */
double compared_percent(const struct compared_result *result, enum filed_metric metric);
/* Why the loop falls short whatever its numbers, or "". */
struct rig_text compared_failure(const struct compared_loop *loop);

#endif
