/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The user's command: its environment, and its arguments on each side of a pair. */
#ifndef LAUNCH_COMMAND_H
#define LAUNCH_COMMAND_H

#include "rig/decide/path.h"

/* Selects the provider for all children. Whatever the user has set is kept. */
void command_prepare_environment(const struct rig *rig, bool is_pinned);

/*
 * The arguments for one side, with the placeholders filled in, for words_free(). With @needs_peer,
 * a client that has no {peer} gets localhost.
 */
char **command_for_side(const struct rig *rig, const struct rig_path *path, enum rig_side side,
			char *const *arguments, bool needs_peer);

#endif
