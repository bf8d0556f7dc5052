/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The lines on standard error. They bypass libfabric's log, which is silent by default. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "decide/environment.h"
#include "place/place.h"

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
		char *fix = rig_fix_line(finding->fix);

		flockfile(stderr);
		if (is_new(finding))
			fprintf(stderr, RIG_LAYER ": %s: %s Fix: %s\n",
				rig_finding_name(finding->id), finding->message, fix ? fix : "");
		funlockfile(stderr);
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
