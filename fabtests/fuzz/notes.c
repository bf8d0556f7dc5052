/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Whatever a command writes into the ring can be tracked and judged. */
#include <string.h>

#include "fuzz.h"
#include "proof/judge.h"
#include "proof/tracker.h"

static struct rig_port ports[] = {
	{ "a", 1, "a", .driver = "rxe" },
	{ "b", 1, "b", .driver = "rxe" },
	{ "c", 1, "c", .transport = RIG_IWARP, .driver = "siw" },
	{ "d", 1, "d", .transport = RIG_IWARP, .driver = "siw" },
	{ "e", 1, "e:1", .transport = RIG_INFINIBAND },
	{ "e", 2, "e:2", .transport = RIG_INFINIBAND },
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const int lids[ARRAY_SIZE(ports)] = { [4] = 1, 2 };
	struct rig rig = { .ports = { ports, ARRAY_SIZE(ports) } };
	struct rig_tracker tracker;
	struct rig_ledger ledger;
	struct rig_note note;

	if (rig_ledger_init(&ledger, &rig) || rig_tracker_init(&tracker, &ledger, lids, NULL))
		abort();
	for (; size >= sizeof(note); data += sizeof(note), size -= sizeof(note)) {
		memcpy(&note, data, sizeof(note));
		rig_tracker_note(&tracker, &note);
		if (note.thread % 2) {
			rig_tracker_dump(&tracker,
					 &ports[(unsigned int)note.pid % ARRAY_SIZE(ports)],
					 &(struct rig_resources){ 0 });
			rig_tracker_end_poll(&tracker);
		}
	}
	rig_tracker_finish(&tracker);
	/* No counter has been read. */
	if (rig_judge(&ledger, &(struct rig_question){ 0 }).kind == RIG_CROSSED)
		abort();
	rig_ledger_free(&ledger);
	return 0;
}
