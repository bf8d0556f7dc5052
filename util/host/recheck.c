/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <stdlib.h>

#include "host/probe.h"
#include "observe/observe.h"

struct recheck recheck_begin(const struct rig *then)
{
	struct recheck recheck = { then };

	if (rig_observe(&recheck.now) || rig_observe_details(&recheck.now))
		rig_free(&recheck.now);
	rig_observe_firewall(&recheck.firewall);
	return recheck;
}

enum rig_effect recheck_path(const struct recheck *recheck, const struct rig_path *path,
			     bool all_faults, struct rig_findings *findings)
{
	const struct rig *then = recheck->then, *now = &recheck->now;
	enum rig_effect effect;

	if (!now->links.count)
		return RIG_FINE;
	effect = rig_check_changes(then, now, path, all_faults, findings);
	if (path->addr[0] && now->host.firewall_generation != then->host.firewall_generation)
		effect = rig_worse(
			effect, rig_check_new_firewall(then, path, &recheck->firewall, findings));
	return effect;
}

void recheck_end(struct recheck *recheck)
{
	rig_free(&recheck->now);
	free(recheck->firewall.chains.items);
}
