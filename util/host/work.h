/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A run of up or down: each change is journaled, then printed, then made. */
#ifndef HOST_WORK_H
#define HOST_WORK_H

#include <jansson.h>

#include "host/journal.h"

struct work {
	struct rig rig;
	struct journal journal;
	struct rig_findings findings;
	json_t *commands;
	bool dry_run; /* changes are printed, and made to @rig alone */
};

/* Those that return false have added a finding. This one takes the lock; read .rig after it. */
bool work_begin(struct work *work, bool dry_run);
/* Reads the rig again, unless this is a dry run. Pointers into it do not survive this. */
bool work_refresh(struct work *work);
/* For a change that @rig already shows, as a plan's do. */
bool work_make_planned(struct work *work, const struct change *change);
bool work_make(struct work *work, const struct change *change);
/* Undoes one entry of the journal, and drops it unless it is worth another try. */
bool work_undo(struct work *work, size_t entry);
/* Undoes the entries from @first on, newest first. */
bool work_undo_from(struct work *work, size_t first);
/* A remark among the commands, as a shell comment. */
void work_remark(const char *format, ...) RIG_PRINTF(1);
void work_end(struct work *work);

#endif
