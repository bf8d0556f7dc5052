/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Whatever a command writes into the ring can be tracked and judged. */
#include <string.h>

#include "fuzz.h"
#include "proof/judge.h"
#include "proof/tracker.h"

static struct port ports[] = {
	{ "a", 1, "a", .driver = "rxe" },
	{ "b", 1, "b", .driver = "rxe" },
	{ "c", 1, "c", .transport = TRANSPORT_IWARP, .driver = "siw" },
	{ "d", 1, "d", .transport = TRANSPORT_IWARP, .driver = "siw" },
	{ "e", 1, "e:1", .transport = TRANSPORT_INFINIBAND },
	{ "e", 2, "e:2", .transport = TRANSPORT_INFINIBAND },
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const int lids[ARRAY_SIZE(ports)] = { [4] = 1, 2 };
	struct snapshot snap = { .ports = { ports, ARRAY_SIZE(ports) } };
	struct tracker tracker;
	struct ledger ledger;
	struct record record;

	if (ledger_init(&ledger, &snap) || tracker_init(&tracker, &ledger, lids, NULL))
		abort();
	for (; size >= sizeof(record); data += sizeof(record), size -= sizeof(record)) {
		memcpy(&record, data, sizeof(record));
		tracker_record(&tracker, &record);
		if (record.thread % 2) {
			tracker_dump(&tracker, &ports[(unsigned int)record.pid % ARRAY_SIZE(ports)],
				     &(struct resources){ 0 });
			tracker_end_poll(&tracker);
		}
	}
	tracker_finish(&tracker);
	/* No counter has been read. */
	if (judge_ledger(&ledger, &(struct question){ 0 }).kind == VERDICT_CROSSED)
		abort();
	ledger_free(&ledger);
	return 0;
}
