/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A verdict with its connections, as text and as JSON, and the ledger behind it as a file. */
#ifndef REPORT_PROOF_H
#define REPORT_PROOF_H

#include <jansson.h>
#include <stdio.h>

#include "evidence/proof.h"

/* The members that the documents of run, test and judge share, but for their origin. */
json_t *proof_json(const struct proof *proof);
void proof_print(const struct proof *proof, FILE *out);
/* A sentence on the record and the calibration. */
struct rig_text proof_basis(const struct proof *proof);
/* run's exit status, unless the command has failed. */
int proof_status(const struct proof *proof);

/* Writes the ledger with @members, which judge repeats, and closes @file, which may be NULL. */
bool proof_save(const struct proof *proof, json_t *members, FILE *file);

#endif
