/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "model/fix.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define UP_PATTERN "fi_loopnic up --ports %s --soft %s"
#define UP_SOFT_WORD 1

/* It replaces the whole fix, since a fix that lacks a step could do harm. */
static struct rig_fix no_memory = { .pattern = "# there was no memory for the fix" };

struct line {
	RIG_LIST(char) text;
	bool failed;
};

struct rig_fix *rig_fix_new(enum rig_fix_kind kind, bool as_root, const char *pattern,
			    const char *const word[RIG_FIX_WORDS])
{
	size_t size = sizeof(struct rig_fix);
	struct rig_fix *fix;
	char *free_space;

	for (int i = 0; i < RIG_FIX_WORDS; i++)
		size += word[i] ? strlen(word[i]) + 1 : 0;
	fix = malloc(size);
	if (!fix)
		return &no_memory;

	*fix = (struct rig_fix){ .kind = kind, .as_root = as_root, .pattern = pattern };
	free_space = fix->storage;
	for (int i = 0; i < RIG_FIX_WORDS; i++) {
		if (!word[i])
			continue;
		size = strlen(word[i]) + 1;
		fix->word[i] = memcpy(free_space, word[i], size);
		free_space += size;
	}
	return fix;
}

struct rig_fix *rig_fix_memlock(int64_t bytes)
{
	return rig_fix_sudo("prlimit --pid $$ --memlock=%s",
			    bytes == RIG_UNLIMITED ? "unlimited"
						   : rig_format("%" PRId64, bytes).text);
}

struct rig_fix *rig_fix_up(const char *ports, const struct rig_driver *soft)
{
	return RIG_FIX(RIG_FIX_UP, true, UP_PATTERN, ports, soft ? soft->name : NULL);
}

struct rig_fix *rig_fix_add_up_options(struct rig_fix *fix, const struct rig_driver *soft,
				       bool steer)
{
	for (struct rig_fix *step = fix; step; step = step->next) {
		if (step->kind != RIG_FIX_UP)
			continue;
		if (soft && !step->word[UP_SOFT_WORD])
			step->word[UP_SOFT_WORD] = soft->name;
		if (steer)
			step->pattern = UP_PATTERN " --steer";
	}
	return fix;
}

struct rig_fix *rig_fix_then(struct rig_fix *first, struct rig_fix *second)
{
	struct rig_fix **end = &first;

	if (first == &no_memory || second == &no_memory) {
		rig_fix_free(first);
		rig_fix_free(second);
		return &no_memory;
	}
	while (*end)
		end = &(*end)->next;
	*end = second;
	return first;
}

void rig_fix_free(struct rig_fix *fix)
{
	for (struct rig_fix *next; fix && fix != &no_memory; fix = next) {
		next = fix->next;
		free(fix);
	}
}

static void put_char(struct line *line, char character)
{
	char *slot = rig_append(line->text);

	if (slot)
		*slot = character;
	else
		line->failed = true;
}

static void put(struct line *line, const char *text)
{
	while (*text)
		put_char(line, *text++);
}

static char *finish(struct line *line)
{
	put_char(line, '\0');
	if (!line->failed)
		return line->text.items;
	free(line->text.items);
	return NULL;
}

bool rig_needs_quotes(const char *word)
{
	return !*word || word[strspn(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
					   "0123456789_-.,:/=+@%")];
}

/* A netdev's name may hold any character but space and slash. The result is always one line. */
static void put_quoted(struct line *line, const char *word)
{
	const char *quote = rig_needs_quotes(word) ? "'" : "";

	put(line, quote);
	for (; *word; word++) {
		if ((unsigned char)*word < ' ' || *word == '\x7f')
			put(line, rig_format("'$'\\%03o''", (unsigned int)*word).text);
		else if (*word == '\'')
			put(line, "'\\''");
		else
			put_char(line, *word);
	}
	put(line, quote);
}

/* Takes " --option " off the end of the line. */
static void drop_option(struct line *line)
{
	for (int spaces = 0; spaces < 2 && line->text.count;)
		spaces += line->text.items[--line->text.count] == ' ';
}

static void put_step(struct line *line, const struct rig_fix *step)
{
	const char *const *word = step->word;

	put(line, step->as_root ? "sudo " : "");
	put(line, step->kind == RIG_FIX_LINE ? *word : "");
	for (const char *at = step->pattern; *at; at++) {
		if (*at != '%') {
			put_char(line, *at);
			continue;
		}
		if (*word)
			put_quoted(line, *word);
		else
			drop_option(line);
		word++;
		at++;
	}
}

char *rig_fix_line(const struct rig_fix *fix)
{
	struct line line = { 0 };

	for (; fix; fix = fix->next) {
		put_step(&line, fix);
		if (fix->next)
			put(&line, fix->kind == RIG_FIX_UNSET ? "; " : " && ");
	}
	return finish(&line);
}

char *rig_command_line(char *const *words)
{
	struct line line = { 0 };

	for (char *const *word = words; word && *word; word++) {
		put(&line, word == words ? "" : " ");
		put_quoted(&line, *word);
	}
	return finish(&line);
}
