/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Snapshots and ledgers as JSON. */
#ifndef STORE_FILES_H
#define STORE_FILES_H

#include <jansson.h>

#include "model/snapshot.h"
#include "proof/judge.h"
#include "store/fields.h"

/* A snapshot as a JSON document. */

#define SNAPSHOT_MAX_SIZE ((size_t)16 << 20)

/* All members but "format". */
json_t *snapshot_write(const struct snapshot *snap);
/* These return false and set @error, leaving @snap empty. The path "-" is standard input. */
bool snapshot_read(const json_t *document, struct snapshot *snap, struct text *error);
bool snapshot_parse(const char *text, size_t length, struct snapshot *snap, struct text *error);
bool snapshot_load(const char *path, struct snapshot *snap, struct text *error);

/* A ledger as a JSON document, with the snapshot that it refers to and the question that was put.
 */

#define LEDGER_MAX_SIZE ((size_t)32 << 20)

/* The members that hold the evidence. */
json_t *ledger_write(const struct ledger *ledger, const struct question *question);
/* Writes it with @report, which judge repeats, and closes @file. @ledger and @file may be NULL. */
bool ledger_save(const struct ledger *ledger, const struct question *question, json_t *report,
		 FILE *file);
/* Returns false and sets @error, leaving @snap and @ledger empty. */
bool ledger_read(const json_t *document, struct snapshot *snap, struct ledger *ledger,
		 struct question *question, struct text *error);

#endif
