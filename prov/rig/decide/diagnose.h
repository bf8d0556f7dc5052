/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Every reason that traffic would not cross, from a snapshot with details. */
#ifndef RIG_DIAGNOSE_H
#define RIG_DIAGNOSE_H

#include "rig/decide/choice.h"

struct rig_paths {
	RIG_LIST(struct rig_path) list;
};

/*
 * Adds the loop's paths of one family: each pair of addresses that share a subnet, or the best
 * pair if none do. Returns 0 or -ENOMEM.
 */
int rig_loop_paths(const struct rig *rig, const struct rig_loop *loop, enum rig_family family,
		   struct rig_paths *paths);

/*
 * Checks the loop @ports, else the recorded or implied ones; or the way to @to alone. Either may
 * be NULL. Adds to @trials, for each loop, a path on which a real connection should succeed.
 * Returns 0 or -ENOMEM.
 */
int rig_diagnose(const struct rig *rig, const char *ports, const struct rig_named *to,
		 struct rig_paths *trials, struct rig_findings *findings);

/* What a program gets on side A when it names nothing but the loop @ports, which may be NULL. */
enum rig_effect rig_default_path(const struct rig *rig, const char *ports, unsigned int families,
				 struct rig_path *path, struct rig_findings *findings);

#endif
