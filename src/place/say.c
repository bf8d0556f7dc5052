/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The lines on standard error. They bypass libfabric's log, which is silent by default. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "decide/environment.h"
#include "model/note.h"
#include "observe/observe.h"
#include "place/place.h"

#pragma weak loopnic_tell_run

/* Guarded by the lock of stderr, which the C library resets in a forked child. */
static RIG_LIST(struct rig_finding) reported;

static bool is_new(const struct rig_finding *finding)
{
	struct rig_finding *slot;

	rig_foreach(known, reported)
		if (known->id == finding->id && !strcmp(known->message, finding->message))
			return false;
	slot = rig_append(reported);
	if (slot)
		*slot = *finding;
	return true;
}

void rig_say(struct rig_findings *findings)
{
	int cancel_state;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	rig_foreach(finding, findings->list) {
		char *fix = rig_fix_is_in_force(finding->fix) ? NULL : rig_fix_line(finding->fix);

		flockfile(stderr);
		if (is_new(finding))
			fprintf(stderr, RIG_LAYER ": %s: %s%s%s\n", rig_finding_name(finding->id),
				finding->message, fix ? " Fix: " : "", fix ? fix : "");
		funlockfile(stderr);
		if (loopnic_tell_run && finding->effect >= RIG_FAILS)
			loopnic_tell_run(finding->id, finding->message, fix ? fix : "");
		free(fix);
	}
	pthread_setcancelstate(cancel_state, NULL);
	rig_findings_free(findings);
}

void rig_forget_said(void)
{
	free(reported.items);
	reported.items = NULL;
	reported.count = 0;
}
