/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The two files under /run: the record of loops, and the journal. */
#include "fuzz.h"
#include "decide/loop.h"
#include "host/work.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct changes changes = { 0 };
	struct rig_text error;
	struct rig rig = { 0 };

	rig_parse_record((const char *)data, size, &rig);
	if (journal_parse((const char *)data, size, &changes, &error)) {
		rig_foreach(change, changes.list) {
			free(change_line(change, true));
			change_state(&rig, change);
		}
		free(journal_format(&changes));
	}
	free(changes.list.items);
	rig_free(&rig);
	return 0;
}
