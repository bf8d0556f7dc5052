/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Whatever reads as a report of test can be compared, and written in every form. */
#include "fuzz.h"
#include "compare/compare.h"
#include "store/fields.h"

static void compare(const json_t *document, bool has_baseline, FILE *out)
{
	struct comparison comparison = { 0 };
	struct text error;

	comparison_begin(&comparison);
	if (comparison_add(&comparison, document, "first", has_baseline, &error)) {
		if (!comparison_add(&comparison, document, "second", false, &error))
			abort();
		comparison_judge(&comparison);
		comparison_print(comparison.report, out);
		comparison_write_page(comparison.report, out);
		if (json_dumpf(comparison.report, out, 0))
			abort();
	}
	comparison_free(&comparison);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	FILE *out = fopen("/dev/null", "we");
	struct text error;
	json_t *document =
		fields_parse((const char *)data, size, REPORT_MAX_SIZE, DOCUMENT_FORMAT, &error);

	if (document) {
		compare(document, false, out);
		compare(document, true, out);
	}
	json_decref(document);
	fclose(out);
	return 0;
}
