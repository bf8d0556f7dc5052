/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What `up` keeps under /run: the journal of its changes, and the record of the loops. */
#ifndef HOST_JOURNAL_H
#define HOST_JOURNAL_H

#include "host/change.h"
#include "rig/model/finding.h"

#define JOURNAL_FOLDER "/run/loopnic"
#define JOURNAL_PATH JOURNAL_FOLDER "/journal"

struct journal {
	struct changes changes;
	int lock;
};

/* All return false, and report why, if they fail. Opening waits for any other up or down. */
bool journal_open(struct journal *journal, struct rig_findings *findings);
/* Reads without the lock, for a dry run. */
bool journal_read(struct journal *journal, struct rig_findings *findings);
bool journal_save(const struct journal *journal, struct rig_findings *findings);
void journal_close(struct journal *journal);

/* Replaces the record with rig->recorded, or removes it if that is empty. */
bool journal_record_loops(const struct rig *rig, struct rig_findings *findings);

/* The journal's text form. */
char *journal_format(const struct changes *changes);
bool journal_parse(const char *text, size_t length, struct changes *changes,
		   struct rig_text *error);

#endif
