/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Aligned tables for people. */
#ifndef REPORT_TABLE_H
#define REPORT_TABLE_H

#include <libsmartcols/libsmartcols.h>
#include <stdio.h>

/* @headings ends with NULL. A heading that begins with '>' is that of a right-aligned column. */
struct libscols_table *table_new(const char *const *headings);
/* One text for each column. An empty one shows as a dash. */
void table_add(struct libscols_table *table, const char *const *cells);
/* Prints and frees the table. */
void table_print(struct libscols_table *table, FILE *out);

#endif
