/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Making a change to the running host, and taking it back. */
#ifndef HOST_APPLY_H
#define HOST_APPLY_H

#include "host/change.h"

/* These return 0 or -errno. Undoing gives -EBUSY for a soft device that is in use. */
int apply_change(const struct change *change);
int apply_undo(const struct rig *rig, const struct change *change);

/* Loads what soft devices of @type need. A module that is missing shows when it is used. */
void apply_modules(const char *type);

#endif
