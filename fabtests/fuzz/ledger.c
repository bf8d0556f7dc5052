/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Whatever reads as a ledger can be judged and reported. */
#include "fuzz.h"
#include "report/report.h"
#include "store/fields.h"
#include "store/files.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct question question;
	struct ledger ledger;
	struct text error;
	struct snapshot snap;
	json_t *document =
		fields_parse((const char *)data, size, LEDGER_MAX_SIZE, DOCUMENT_FORMAT, &error);

	if (document && ledger_read(document, &snap, &ledger, &question, &error)) {
		struct proof proof = proof_judge(&ledger, &question);

		json_decref(proof_json(&proof));
		json_decref(ledger_write(&ledger, &question));
		proof_free(&proof);
		ledger_free(&ledger);
		snapshot_free(&snap);
	}
	json_decref(document);
	return 0;
}
