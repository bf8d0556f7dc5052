/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The lines on standard error. They bypass libfabric's log, which is silent by default. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "decide/environment.h"
#include "model/record.h"
#include "observe/observe.h"
#include "place/place.h"

#pragma weak loopnic_tell_run

/* Guarded by the lock of stderr, which the C library resets in a forked child. */
static LIST_OF(struct finding) reported;

static bool is_new(const struct finding *finding)
{
	struct finding *slot;

	list_foreach(known, reported)
		if (known->id == finding->id && !strcmp(known->message, finding->message))
			return false;
	slot = list_append(reported);
	if (slot)
		*slot = *finding;
	return true;
}

void say_findings(struct findings *findings)
{
	int cancel_state;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	list_foreach(finding, findings->list) {
		char *fix = fix_is_in_force(finding->fix) ? NULL : fix_line(finding->fix);

		flockfile(stderr);
		if (is_new(finding))
			fprintf(stderr, LAYER_NAME ": %s: %s%s%s\n", finding_name(finding->id),
				finding->message, fix ? " Fix: " : "", fix ? fix : "");
		funlockfile(stderr);
		if (loopnic_tell_run && finding->effect >= EFFECT_FAILS)
			loopnic_tell_run(finding->id, finding->message, fix ? fix : "");
		free(fix);
	}
	pthread_setcancelstate(cancel_state, NULL);
	findings_free(findings);
}

void forget_said(void)
{
	free(reported.items);
	reported.items = NULL;
	reported.count = 0;
}
