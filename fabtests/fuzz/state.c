/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The two files under /run: the list of saved loops of loops, and the journal. */
#include "fuzz.h"
#include "decide/loop.h"
#include "host/work.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct changes changes = { 0 };
	struct text error;
	struct snapshot snap = { 0 };

	parse_saved_loops((const char *)data, size, &snap);
	if (journal_parse((const char *)data, size, &changes, &error)) {
		list_foreach(change, changes.list) {
			free(change_line(change, true));
			change_state(&snap, change);
		}
		free(journal_format(&changes));
	}
	free(changes.list.items);
	snapshot_free(&snap);
	return 0;
}
