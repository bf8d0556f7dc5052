/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Each result as JSON, and the text that is drawn from that. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include <jansson.h>
#include <libsmartcols/libsmartcols.h>
#include <stdbool.h>
#include <stdio.h>

#include "card/card.h"
#include "evidence/proof.h"
#include "model/drivers.h"
#include "model/finding.h"
#include "proof/ledger.h"
#include "proof/next_step.h"
#include "qualify/calibration.h"
#include "qualify/suite.h"

/* The members of a report's objects. One that is absent, or null, reads as "", 0 or false. */

static inline const char *member_text(const json_t *object, const char *key)
{
	const char *text = json_string_value(json_object_get(object, key));

	return text ? text : "";
}

static inline double member_number(const json_t *object, const char *key)
{
	return json_number_value(json_object_get(object, key));
}

static inline bool member_is_number(const json_t *object, const char *key)
{
	return json_is_number(json_object_get(object, key));
}

static inline bool member_is_true(const json_t *object, const char *key)
{
	return json_is_true(json_object_get(object, key));
}

/* Over the list that is @object's member @key. */
#define member_foreach(item, object, key)                                                         \
	for (const json_t *item##_list = json_object_get(object, key), *item; item##_list;        \
	     item##_list = NULL)                                                                  \
		for (size_t item##_index = 0; (item = json_array_get(item##_list, item##_index)); \
		     item##_index++)

/* members.c. A number that is not known gives the empty text. @format takes a double. */
struct text member_number_text(const json_t *object, const char *key, const char *format);
struct text member_rate_text(const json_t *object, const char *key);
struct text member_microseconds_text(const json_t *object, const char *key);
/* Adds @value in @format to a list with commas, unless it is empty. */
void phrases_add(struct text *list, const char *format, const char *value);
/* "rxe0 (eth0)" */
struct text report_port_text(const json_t *port);

/* "cable=17, rack=B", from the member "labels". */
struct text labels_text(const json_t *object);

/* The "outcome" of a report, or of one of its loops. */
enum suite_outcome member_outcome(const json_t *object);
/* PASS, FAIL or CANNOT TELL; in colour if @out is a terminal. @out may be NULL. */
struct text outcome_text(const json_t *object, FILE *out);

/* These take one of the results of `test`. */
bool result_is_of(const json_t *result, const json_t *loop);
struct text result_size_text(const json_t *result);
/* "write a_to_b 64 KiB" */
struct text result_case_text(const json_t *result);

/* The parts that the JSON documents share. */

/* These give null for what is not known. */
json_t *report_count(struct count count);
json_t *report_port(const struct snapshot *snap, const struct port *port);

void report_write(const json_t *document, FILE *out);
/* Writes @members as the document, if asked for, and frees them. Returns the exit status. */
int report_emit(json_t *members, int status);

/* Aligned tables for people. */

/* @headings ends with NULL. A heading that begins with '>' is that of a right-aligned column. */
struct libscols_table *table_new(const char *const *headings);
/* One text for each column. An empty one shows as a dash, and an empty column is left out. */
void table_add(struct libscols_table *table, bool has_failed, const char *const *cells);
/* These write the table unless it is empty, and free it. @title may be NULL. */
void table_print(struct libscols_table *table, FILE *out);
void table_write_html(struct libscols_table *table, const char *title, FILE *out);

/* Findings, as text and as JSON. */

/* The line for a shell, which the caller frees. It is empty if it would change nothing. */
char *report_fix(const struct finding *finding);
/* Errors first. */
void report_print_finding(FILE *out, const char *label, const struct finding *finding);
void report_print_findings(FILE *out, const struct findings *findings);
void report_print_findings_from(FILE *out, const struct findings *findings, size_t first);
json_t *report_findings(const struct findings *findings);

/* A port's card and link, as JSON and as text. */

/* Members to add to report_port()'s. The link's counts are rises in @counts, which may be NULL. */
json_t *card_json(const struct card_info *card, const struct port_ledger *counts,
		  struct interval interval);

json_t *module_json(struct module module);

/* These take such a port's object, and leave out what is not known. */
struct text card_pcie_text(const json_t *port);
struct text card_module_text(const json_t *port);
struct text card_link_text(const json_t *port);
void card_print(const json_t *port, FILE *out);

/* A calibration, as text and as JSON. */

/* The list of ports. */
json_t *calibration_json(const struct snapshot *snap, const struct calibration *calibration);
void calibration_print(const json_t *report, FILE *out);

/* A verdict with its connections, as text and as JSON, and the ledger behind it as a file. */

/* The members that the documents of run, test and judge share, but for their origin. */
json_t *proof_json(const struct proof *proof);
/* It takes a report, or one of the loops of test's. */
void proof_print(const json_t *report, FILE *out);
/* group.c: null unless the connections joined several pairs of ports. */
json_t *proof_group_json(const struct proof *proof);
void proof_print_group(const json_t *group, FILE *out);

/* How the command ended, and the next step for one that did not cross. */

/* A line for each process that failed, from the members status and failures. */
void failures_print(const json_t *report, FILE *out);

/* Reports an MPI window in shared memory, with the command that does without. */
void advice_check_windows(const struct proof *proof, const struct attempt *attempt,
			  struct findings *findings);
/* Prints it to @out unless that is NULL. Returns its command line, or null if there is none. */
json_t *advice_give(const struct proof *proof, const struct attempt *attempt, FILE *out);

/* A judged suite as JSON, and the forms that are drawn from that. */

/* All the report's members but its format. */
json_t *suite_json(const struct suite *suite);

void suite_print(const json_t *report, FILE *out);
/* The result and the ports at fault, in a line of at most SUITE_LINE_BYTES. */
#define SUITE_LINE_BYTES 200
void suite_print_line(const json_t *report, FILE *out);
void suite_write_junit(const json_t *report, FILE *out);
void suite_write_prometheus(const json_t *report, FILE *out);

/* suite_text.c: parts that all forms share. */
static inline bool report_has_many_ports(const json_t *report)
{
	return json_array_size(json_object_get(report, "ports")) > 2;
}

/* Of one of the report's "ports"; "" if it is good. */
static inline const char *port_reason(const json_t *port)
{
	const char *reason = json_string_value(json_array_get(json_object_get(port, "reasons"), 0));

	return reason ? reason : "";
}

struct libscols_table *suite_ports_table(const json_t *report, bool with_reasons);
/* Of the loops. */
struct libscols_table *suite_checks_table(const json_t *report);
struct text suite_settings_text(const json_t *report);
struct libscols_table *suite_results_table(const json_t *report, const json_t *loop);
struct text suite_bounds_text(const json_t *report);
/* A loop's verdict, wire bytes, packets, errors and error rate, each line between two tags. */
void suite_write_evidence(FILE *out, const char *before, const json_t *loop, const char *after);

#endif
