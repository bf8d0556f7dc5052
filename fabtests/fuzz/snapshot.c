/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Whatever reads as a snapshot can be diagnosed. */
#include "fuzz.h"
#include "decide/choice.h"
#include "store/files.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct findings findings = { 0 };
	struct named_addr to = { .localhost = true };
	struct paths trials = { 0 };
	struct text error;
	struct snapshot snap;

	if (!snapshot_parse((const char *)data, size, &snap, &error))
		return 0;
	diagnose_host(&snap, NULL, NULL, &trials, &findings);
	diagnose_host(&snap, NULL, &to, &trials, &findings);
	list_foreach(addr, snap.addrs) {
		to = (struct named_addr){ .ip = addr->ip };
		diagnose_host(&snap, NULL, &to, &trials, &findings);
	}
	json_decref(snapshot_write(&snap));
	free(trials.list.items);
	findings_free(&findings);
	snapshot_free(&snap);
	return 0;
}
