/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A fix is a list of steps. Each has a kind and arguments, which are quoted when it is printed. */
#ifndef RIG_FIX_H
#define RIG_FIX_H

#include "model/drivers.h"

#define RIG_FIX_WORDS 7

/* A step has a kind of its own only if code needs to know what it does. */
enum rig_fix_kind {
	RIG_FIX_COMMAND,
	RIG_FIX_UP,	/* the ports and the soft driver; either may be NULL */
	RIG_FIX_EXPORT, /* the variable and its value */
	RIG_FIX_UNSET,	/* the variable */
	RIG_FIX_LINE,	/* a fix that another process has printed already */
};

struct rig_fix {
	struct rig_fix *next;
	enum rig_fix_kind kind;
	bool as_root;
	/* Each %s takes one word. A word that is NULL is left out, with the option before it. */
	const char *pattern;
	const char *word[RIG_FIX_WORDS];
	char storage[];
};

/* These take a constant pattern, and copy the words. With no memory they give a shell comment. */
struct rig_fix *rig_fix_new(enum rig_fix_kind kind, bool as_root, const char *pattern,
			    const char *const word[RIG_FIX_WORDS]);
#define RIG_FIX(kind, as_root, pattern, ...) \
	rig_fix_new(kind, as_root, pattern, (const char *[RIG_FIX_WORDS]){ __VA_ARGS__ })

#define rig_fix_run(...) RIG_FIX(RIG_FIX_COMMAND, false, __VA_ARGS__, NULL)
#define rig_fix_sudo(...) RIG_FIX(RIG_FIX_COMMAND, true, __VA_ARGS__, NULL)
#define rig_fix_export(name, value) RIG_FIX(RIG_FIX_EXPORT, false, "export %s=%s", name, value)
#define rig_fix_unset(name) RIG_FIX(RIG_FIX_UNSET, false, "unset %s", name)
#define rig_fix_printed(line) RIG_FIX(RIG_FIX_LINE, false, "", line)
#define rig_fix_steer() rig_fix_add_up_options(rig_fix_up(NULL, NULL), NULL, true)
/* @bytes may be RIG_UNLIMITED. */
struct rig_fix *rig_fix_memlock(int64_t bytes);
struct rig_fix *rig_fix_up(const char *ports, const struct rig_driver *soft);

/* Gives --steer if @steer, and --soft where it is lacking, to each `up` in @fix. Returns @fix. */
struct rig_fix *rig_fix_add_up_options(struct rig_fix *fix, const struct rig_driver *soft,
				       bool steer);
/* Joins two fixes into one. Either may be NULL. */
struct rig_fix *rig_fix_then(struct rig_fix *first, struct rig_fix *second);
void rig_fix_free(struct rig_fix *fix);

/* Lines for a shell, of any length, which the caller frees; NULL if there is no memory. */
char *rig_fix_line(const struct rig_fix *fix);
/* @words ends with NULL. */
char *rig_command_line(char *const *words);
bool rig_needs_quotes(const char *word);

#endif
