/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A fix is a list of steps. Each has a kind and arguments, which are quoted when it is printed. */
#ifndef MODEL_FIX_H
#define MODEL_FIX_H

#include "model/drivers.h"

#define FIX_WORDS 7

/* A step has a kind of its own only if code needs to know what it does. */
enum fix_kind {
	FIX_COMMAND,
	FIX_UP,	    /* the ports and the soft driver; either may be NULL */
	FIX_EXPORT, /* the variable and its value */
	FIX_UNSET,  /* the variable */
	FIX_LINE,   /* a fix that another process has printed already */
};

struct fix {
	struct fix *next;
	enum fix_kind kind;
	bool as_root;
	/* Each %s takes one word. A word that is NULL is left out, with the option before it. */
	const char *pattern;
	const char *word[FIX_WORDS];
	char storage[];
};

/* These take a constant pattern, and copy the words. With no memory they give a shell comment. */
struct fix *fix_new(enum fix_kind kind, bool as_root, const char *pattern,
		    const char *const word[FIX_WORDS]);
#define FIX_STEP(kind, as_root, pattern, ...) \
	fix_new(kind, as_root, pattern, (const char *[FIX_WORDS]){ __VA_ARGS__ })

#define fix_run(...) FIX_STEP(FIX_COMMAND, false, __VA_ARGS__, NULL)
#define fix_sudo(...) FIX_STEP(FIX_COMMAND, true, __VA_ARGS__, NULL)
#define fix_export(name, value) FIX_STEP(FIX_EXPORT, false, "export %s=%s", name, value)
#define fix_unset(name) FIX_STEP(FIX_UNSET, false, "unset %s", name)
#define fix_printed(line) FIX_STEP(FIX_LINE, false, "", line)
#define fix_steer() fix_add_up_options(fix_up(NULL, NULL), NULL, true)
/* @bytes may be UNLIMITED. */
struct fix *fix_memlock(int64_t bytes);
struct fix *fix_up(const char *ports, const struct driver *soft);

/* Gives --steer if @steer, and --soft where it is lacking, to each `up` in @fix. Returns @fix. */
struct fix *fix_add_up_options(struct fix *fix, const struct driver *soft, bool steer);
/* Joins two fixes into one. Either may be NULL. */
struct fix *fix_then(struct fix *first, struct fix *second);
void fix_free(struct fix *fix);

/* Lines for a shell, of any length, which the caller frees; NULL if there is no memory. */
char *fix_line(const struct fix *fix);
/* @words ends with NULL. */
char *command_line(char *const *words);
bool needs_quotes(const char *word);

#endif
