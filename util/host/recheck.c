/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <stdlib.h>

#include "host/probe.h"
#include "observe/observe.h"

struct recheck recheck_begin(const struct snapshot *then)
{
	struct recheck recheck = { then };

	if (observe_snapshot(&recheck.now) || observe_details(&recheck.now))
		snapshot_free(&recheck.now);
	observe_firewall(&recheck.firewall);
	return recheck;
}

enum effect recheck_path(const struct recheck *recheck, const struct path *path, bool all_faults,
			 struct findings *findings)
{
	const struct snapshot *then = recheck->then, *now = &recheck->now;
	enum effect effect;

	if (!now->links.count)
		return EFFECT_FINE;
	effect = check_changes(then, now, path, all_faults, findings);
	if (path->addr[0] && now->host.firewall_generation != then->host.firewall_generation)
		effect = effect_worse(effect,
				      check_new_firewall(then, path, &recheck->firewall, findings));
	return effect;
}

void recheck_end(struct recheck *recheck)
{
	snapshot_free(&recheck->now);
	free(recheck->firewall.chains.items);
}
