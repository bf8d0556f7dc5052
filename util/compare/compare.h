/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Reports of `test`, compared with a baseline or with their median. The comparison's JSON report
 * is its only model: reading adds the hosts, loops and cases, and judging completes it.
 */
#ifndef COMPARE_COMPARE_H
#define COMPARE_COMPARE_H

#include "report/report.h"

/* Where memory allows, the command reads larger ones. */
#define REPORT_MAX_SIZE ((size_t)32 << 20)
#define COMPARISON_MAX_CASES 1024
/* A median latency of fewer samples is left out. */
#define COMPARISON_LEAST_SAMPLES 100

enum metric { METRIC_RATE, METRIC_LATENCY, METRICS };

extern const char *const metric_keys[METRICS];

struct comparison {
	double tolerance_percent;
	struct loop_names only_loop; /* empty for all */

	json_t *report;
	json_t *hosts, *loops, *cases; /* the report's */
	json_t *baseline_loops, *baseline_by_name;
	json_t *case_indexes; /* by name */
	json_t *inventories;  /* each report's ports and cards, the baseline's first */
};

/* read.c. Begin once the first two members are set. */
void comparison_begin(struct comparison *comparison);
/* The baseline comes first. On failure it sets @error, and adds nothing. */
bool comparison_add(struct comparison *comparison, const json_t *document, const char *path,
		    bool is_baseline, struct text *error);
void comparison_free(struct comparison *comparison);

/* hosts.c. A host has no outcome until the first conclusion. */
json_t *comparison_add_host(struct comparison *comparison, const char *name, const char *path,
			    json_t *labels);
void comparison_add_unread(struct comparison *comparison, const char *path, struct text reason);
/* The first reason for the worst outcome is kept. @port is what it is about, or "". */
void host_conclude(json_t *host, enum suite_outcome outcome, const char *port, struct text reason);
void host_conclude_by_loop(json_t *host, const json_t *loop, enum suite_outcome outcome,
			   const char *reason);
void compared_set_outcome(json_t *object, enum suite_outcome outcome);

enum suite_outcome comparison_judge(struct comparison *comparison);
/* notes.c: the last step of judging. @lacking is the number of reports that lack ports. */
void comparison_add_notes(struct comparison *comparison, size_t lacking);

/* ports.c. The first is a step of reading the last host, or the baseline if @host is NULL. */
void comparison_add_ports(struct comparison *comparison, const json_t *document, json_t *host,
			  const json_t *loops_by_name);
/* Returns how many reports lack ports. */
size_t comparison_find_missing_ports(struct comparison *comparison);

/* These take the judged report. */
void comparison_print(const json_t *report, FILE *out);
void comparison_write_page(const json_t *report, FILE *out);

/* words.c: what the forms say alike. */
const char *comparison_standard(const json_t *report);
const char *comparison_others(const json_t *report);
struct text metric_text(double value, enum metric metric);
/* The host, the loop and the file, of a loop or a host. */
struct text compared_loop_text(const json_t *loop);
/* One of the report's "ports", with its host and health, and a reason that its host lacks. */
struct text compared_port_text(const json_t *report, const json_t *port);
/* "drain", "cannot tell" or "pass" */
const char *host_outcome_word(enum suite_outcome outcome);
/* The order in which hosts are shown. */
extern const enum suite_outcome worst_first[SUITE_OUTCOMES];
/* A member of @object as a rate or a time; "" if it is not known. */
struct text compared_value_text(const json_t *object, const char *key, enum metric metric);

/* For each case, the reference and the spread of all loops. */
struct libscols_table *comparison_cases_table(const json_t *report);

static inline const char *plural(size_t count)
{
	return count == 1 ? "" : "s";
}

static inline bool comparison_has_baseline(const json_t *report)
{
	return json_is_string(json_object_get(report, "baseline"));
}

/* Of one of the report's loops or ports. */
static inline json_t *compared_host(const json_t *report, const json_t *part)
{
	return json_array_get(json_object_get(report, "hosts"),
			      (size_t)member_number(part, "host_index"));
}

/* It falls short, and no bad port says why. */
static inline bool compared_needs_details(const json_t *loop)
{
	return member_outcome(loop) == SUITE_FAILED && !*member_text(loop, "bad_port");
}

static inline const char *compared_shortfall(const json_t *result, enum metric metric)
{
	return member_text(json_object_get(result, metric_keys[metric]), "shortfall");
}

/* Of a report of test, or of one of its loops. */
static inline enum suite_outcome tested_outcome(const json_t *object)
{
	/* Early releases have only "passed". */
	if (member_is_true(object, "passed"))
		return SUITE_PASSED;
	return *member_text(object, "outcome") && member_outcome(object) == SUITE_UNDECIDED
		       ? SUITE_UNDECIDED
		       : SUITE_FAILED;
}

/* A loop's results are in the order of the cases. This is NULL where it lacks one. */
static inline json_t *compared_result(const json_t *loop, size_t case_index)
{
	json_t *result = json_array_get(json_object_get(loop, "results"), case_index);

	return json_is_object(result) ? result : NULL;
}

/* Checking every byte slows a rate. Takes results or cases. */
static inline bool compared_are_timed_alike(const json_t *a, const json_t *b)
{
	return member_is_true(a, "timed_with_checking") == member_is_true(b, "timed_with_checking");
}

/* The object with the "value", and after judging its "percent" and "shortfall"; or NULL. */
static inline json_t *compared_measure(const json_t *loop, size_t case_index, enum metric metric)
{
	return json_object_get(compared_result(loop, case_index), metric_keys[metric]);
}

#endif
