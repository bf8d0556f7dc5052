/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Whatever reads as a snapshot can be diagnosed. */
#include "fuzz.h"
#include "decide/choice.h"
#include "store/files.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct rig_findings findings = { 0 };
	struct rig_named to = { .localhost = true };
	struct rig_paths trials = { 0 };
	struct rig_text error;
	struct rig rig;

	if (!snapshot_parse((const char *)data, size, &rig, &error))
		return 0;
	rig_diagnose(&rig, NULL, NULL, &trials, &findings);
	rig_diagnose(&rig, NULL, &to, &trials, &findings);
	rig_foreach(addr, rig.addrs) {
		to = (struct rig_named){ .ip = addr->ip };
		rig_diagnose(&rig, NULL, &to, &trials, &findings);
	}
	json_decref(snapshot_write(&rig));
	free(trials.list.items);
	rig_findings_free(&findings);
	rig_free(&rig);
	return 0;
}
