/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Whatever reads as a ledger can be judged and reported. */
#include "fuzz.h"
#include "report/report.h"
#include "store/fields.h"
#include "store/files.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct rig_question question;
	struct rig_ledger ledger;
	struct rig_text error;
	struct rig rig;
	json_t *document =
		fields_parse((const char *)data, size, LEDGER_MAX_SIZE, DOCUMENT_FORMAT, &error);

	if (document && ledger_read(document, &rig, &ledger, &question, &error)) {
		struct proof proof = proof_judge(&ledger, &question);

		json_decref(proof_json(&proof));
		json_decref(ledger_write(&ledger, &question));
		proof_free(&proof);
		rig_ledger_free(&ledger);
		rig_free(&rig);
	}
	json_decref(document);
	return 0;
}
