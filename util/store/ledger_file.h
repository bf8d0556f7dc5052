/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A ledger as a JSON document, with the snapshot that it refers to and the question that was put.
 */
#ifndef STORE_LEDGER_FILE_H
#define STORE_LEDGER_FILE_H

#include <jansson.h>

#include "rig/decide/judge.h"

#define LEDGER_MAX_SIZE ((size_t)32 << 20)

/* The members that hold the evidence. */
json_t *ledger_write(const struct rig_ledger *ledger, const struct rig_question *question);
/* Returns false and sets @error, leaving @rig and @ledger empty. */
bool ledger_read(const json_t *document, struct rig *rig, struct rig_ledger *ledger,
		 struct rig_question *question, struct rig_text *error);

#endif
