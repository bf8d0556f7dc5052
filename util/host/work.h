/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What up and down do. */
#ifndef HOST_WORK_H
#define HOST_WORK_H

#include <jansson.h>

#include "decide/loop.h"
#include "host/change.h"
#include "host/groups.h"
#include "model/finding.h"

/* What `up` keeps under /run: the journal of its changes, and the list of saved loops. */

#define JOURNAL_FOLDER "/run/loopnic"
#define JOURNAL_PATH JOURNAL_FOLDER "/journal"
#define PROBED_PATH JOURNAL_FOLDER "/probed"

struct journal {
	struct changes changes;
	int lock;
};

/* All return false, and report why, if they fail. Opening waits for any other up or down. */
bool journal_open(struct journal *journal, struct findings *findings);
/* Reads without the lock, for a dry run. */
bool journal_read(struct journal *journal, struct findings *findings);
bool journal_save(const struct journal *journal, struct findings *findings);
void journal_close(struct journal *journal);

/* Replaces the list of saved loops with snap->saved, or removes it if that is empty. */
bool journal_save_loops(const struct snapshot *snap, struct findings *findings);
/* A list of saved loops that nobody named lacks the ports that were dead when it was made. */
bool journal_set_probed(bool is_probed, struct findings *findings);
bool journal_is_probed(void);

/* The journal's text form. */
char *journal_format(const struct changes *changes);
bool journal_parse(const char *text, size_t length, struct changes *changes, struct text *error);

/* A run of up or down: each change is journaled, then printed, then made. */

struct work {
	struct snapshot snap;
	struct journal journal;
	struct findings findings;
	json_t *commands;
	bool dry_run; /* changes are printed, and made to @snap alone */
};

/* Those that return false have added a finding. This one takes the lock; read .snap after it. */
bool work_begin(struct work *work, bool dry_run);
/* Reads the snapshot again, unless this is a dry run. Pointers into it do not survive this. */
bool work_refresh(struct work *work);
/* For changes that @snap already shows, as a plan's do. */
bool work_make_planned(struct work *work, const struct change *changes, size_t count);
bool work_make(struct work *work, const struct change *change);
/*
 * Undoes the journal's entries from @first on, newest first, and drops those that are not worth
 * another try. If @is_chosen is not NULL, it selects among them.
 */
bool work_undo(struct work *work, size_t first,
	       bool (*is_chosen)(const struct change *change, const void *context),
	       const void *context);
/* A remark among the commands, as a shell comment. */
void work_remark(const char *format, ...) PRINTF_LIKE(1);
void work_end(struct work *work);

/* The first half of `up`: from netdevs in any state to groups whose ports exist and are up. */

/*
 * Finds which of @ports reach each other; with NULL, which of the saved ports, or else of all.
 * @soft is the driver of the devices to make, or NULL. Named ports that are dead are left out of
 * @groups, and are no failure here.
 */
bool cabling_find(struct work *work, const char *ports, const struct driver *soft,
		  struct groups *groups);
/* Reports the named or saved ports that are not in @groups. Returns whether there are none. */
bool cabling_is_whole(struct work *work, const char *ports, const struct groups *groups);

/* The least change that lets a group's addresses cross. This does no I/O. */

/* Each change that is planned is also simulated on @snap. */
struct plan {
	struct snapshot *snap;
	bool steer;
	struct changes changes;
	struct findings *findings;
	/* Asks other hosts for the addresses that are about to be given. It may be NULL. */
	bool (*find_holders)(const struct snapshot *snap, struct address_claims *claims);
};

/* These return false, and report why, if there is no such change. */
bool plan_group(struct plan *plan, const struct group *group);
/* Once, after all groups. */
bool plan_finish(struct plan *plan);
/* Adds the loop's paths that up prepares. */
void plan_paths(const struct snapshot *snap, const struct loop *loop, bool steer,
		struct paths *paths);

/* subnets.c: the subnets that this host does not use, in an order that differs between hosts. */

struct subnet_search {
	struct link_addr subnet;
	uint32_t start, tried;
	size_t range;
};

struct subnet_search subnets_begin(const struct snapshot *snap, const struct port *first,
				   size_t hosts);
/* Sets .subnet, or returns false if there are no more. */
bool subnets_next(const struct snapshot *snap, struct subnet_search *search);

#endif
