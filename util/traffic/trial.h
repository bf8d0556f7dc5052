/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Real connections, to confirm what the static checks expect. */
#ifndef TRAFFIC_TRIAL_H
#define TRAFFIC_TRIAL_H

#include "decide/choice.h"

/*
 * Surveys each path, moves a little data over it, connects through the provider, and reports what
 * fails. With @judges_link, a link's faults are reported even if the connections worked.
 */
void trial_connect(const struct snapshot *snap, const struct paths *paths, int limit_ms,
		   bool judges_link, struct findings *findings);

enum trial_stage {
	TRIAL_VERBS,
	TRIAL_LIBFABRIC_START,
	TRIAL_FINDING_DEVICE,
	TRIAL_PROVIDER,
	TRIAL_DONE
};

/* trial_provider.c: returns 0 or libfabric's negative error, and keeps *@stage up to date. */
int trial_provider(const struct path *path, enum trial_stage *stage);

#endif
