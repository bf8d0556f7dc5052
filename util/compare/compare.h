/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Comparing the reports of many hosts. */
#ifndef COMPARE_COMPARE_H
#define COMPARE_COMPARE_H

#include <jansson.h>
#include <stdio.h>

#include "model/snapshot.h"

/* What a comparison needs of a report of `test`, of this release or an earlier one. */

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

/* Reports of `test`, held against a baseline or against their median. This does no I/O. */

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

/* A judged comparison, in each of its forms. */

void comparison_print(const struct comparison *comparison, FILE *out);
json_t *comparison_json(const struct comparison *comparison);
void comparison_write_page(const struct comparison *comparison, FILE *out);

/* comparison_words.c: what the forms say alike. */
typedef void (*comparison_visit)(const char *sentence, void *context);
/* What was left out or is doubtful, and fails no loop. */
void comparison_each_note(const struct comparison *comparison, comparison_visit visit,
			  void *context);
/* "2 of 40 loops, in 20 reports, fall short of their median, with a tolerance of 10%." */
struct rig_text comparison_summary(const struct comparison *comparison);
/* The host, the loop and the file. */
struct rig_text compared_loop_text(const struct compared_loop *loop);
/* "" if it is not known. */
struct rig_text compared_value_text(double value, enum filed_metric metric);
struct rig_text compared_shortfall_text(const struct comparison *comparison,
					const struct compared_result *result,
					enum filed_metric metric);

#define COMPARED_CASE_COLUMNS 9
extern const char *const compared_case_headings[COMPARED_CASE_COLUMNS + 1];
void compared_case_cells(const struct compared_case *compared,
			 struct rig_text cells[COMPARED_CASE_COLUMNS]);

#endif
