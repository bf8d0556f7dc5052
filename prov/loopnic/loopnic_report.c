/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The lines on standard error. They bypass the log, which is silent by default. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "loopnic.h"
#include "rig/decide/host_checks.h"
#include "rig/observe/observe.h"

/* Under the lock of stderr, which the C library itself sees through a fork. */
static RIG_LIST(struct rig_finding) reported;

static bool is_news(const struct rig_finding *finding)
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

void loopnic_report(struct rig_findings *findings)
{
	int cancel_state;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	rig_foreach(finding, findings->list) {
		flockfile(stderr);
		if (is_news(finding))
			fprintf(stderr, LOOPNIC_NAME ": %s: %s Fix: %s\n",
				rig_finding_name(finding->id), finding->message, finding->fix);
		funlockfile(stderr);
	}
	pthread_setcancelstate(cancel_state, NULL);
	rig_findings_free(findings);
}

void loopnic_forget_reports(void)
{
	free(reported.items);
	reported.items = NULL;
	reported.count = 0;
}

bool loopnic_explain_failure(const char *device, bool rdm)
{
	struct rig_findings findings = { 0 };
	struct rig rig;
	bool explained;

	if (!rig_observe(&rig) && !rig_observe_details(&rig)) {
		rig_check_modules(&rig, &findings);
		rig_foreach(port, rig.ports) {
			if (strcmp(port->device, device) != 0)
				continue;
			rig_check_device(&rig, port, &findings);
			if (rdm)
				rig_check_cq_limit(&rig.host, port, RIG_FAILS, &findings);
		}
	}
	explained = rig_worst(&findings) >= RIG_FAILS;
	loopnic_report(&findings);
	rig_free(&rig);
	return explained;
}
