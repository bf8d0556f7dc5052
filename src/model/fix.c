/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "model/fix.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define UP_PATTERN "fi_loopnic up --ports %s --soft %s"
#define UP_SOFT_WORD 1

/* It replaces the whole fix, since a fix that lacks a step could do harm. */
static struct fix no_memory = { .pattern = "# there was no memory for the fix" };

struct line {
	LIST_OF(char) text;
	bool failed;
};

struct fix *fix_new(enum fix_kind kind, bool as_root, const char *pattern,
		    const char *const word[FIX_WORDS])
{
	size_t size = sizeof(struct fix);
	struct fix *fix;
	char *free_space;

	for (int i = 0; i < FIX_WORDS; i++)
		size += word[i] ? strlen(word[i]) + 1 : 0;
	fix = malloc(size);
	if (!fix)
		return &no_memory;

	*fix = (struct fix){ .kind = kind, .as_root = as_root, .pattern = pattern };
	free_space = fix->storage;
	for (int i = 0; i < FIX_WORDS; i++) {
		if (!word[i])
			continue;
		size = strlen(word[i]) + 1;
		fix->word[i] = memcpy(free_space, word[i], size);
		free_space += size;
	}
	return fix;
}

struct fix *fix_memlock(int64_t bytes)
{
	return fix_sudo("prlimit --pid $$ --memlock=%s",
			bytes == UNLIMITED ? "unlimited" : text_format("%" PRId64, bytes).text);
}

struct fix *fix_up(const char *ports, const struct driver *soft)
{
	return FIX_STEP(FIX_UP, true, UP_PATTERN, ports, soft ? soft->name : NULL);
}

struct fix *fix_add_up_options(struct fix *fix, const struct driver *soft, bool steer)
{
	for (struct fix *step = fix; step; step = step->next) {
		if (step->kind != FIX_UP)
			continue;
		if (soft && !step->word[UP_SOFT_WORD])
			step->word[UP_SOFT_WORD] = soft->name;
		if (steer)
			step->pattern = UP_PATTERN " --steer";
	}
	return fix;
}

struct fix *fix_then(struct fix *first, struct fix *second)
{
	struct fix **end = &first;

	if (first == &no_memory || second == &no_memory) {
		fix_free(first);
		fix_free(second);
		return &no_memory;
	}
	while (*end)
		end = &(*end)->next;
	*end = second;
	return first;
}

void fix_free(struct fix *fix)
{
	for (struct fix *next; fix && fix != &no_memory; fix = next) {
		next = fix->next;
		free(fix);
	}
}

static void put_char(struct line *line, char character)
{
	char *slot = list_append(line->text);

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

bool needs_quotes(const char *word)
{
	return !*word || word[strspn(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
					   "0123456789_-.,:/=+@%")];
}

/* A netdev's name may hold any character but space and slash. The result is always one line. */
static void put_quoted(struct line *line, const char *word)
{
	const char *quote = needs_quotes(word) ? "'" : "";

	put(line, quote);
	for (; *word; word++) {
		if ((unsigned char)*word < ' ' || *word == '\x7f')
			put(line, text_format("'$'\\%03o''", (unsigned int)*word).text);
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

static void put_step(struct line *line, const struct fix *step)
{
	const char *const *word = step->word;

	put(line, step->as_root ? "sudo " : "");
	put(line, step->kind == FIX_LINE ? *word : "");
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

char *fix_line(const struct fix *fix)
{
	struct line line = { 0 };

	for (; fix; fix = fix->next) {
		put_step(&line, fix);
		if (fix->next)
			put(&line, fix->kind == FIX_UNSET ? "; " : " && ");
	}
	return finish(&line);
}

char *command_line(char *const *words)
{
	struct line line = { 0 };

	for (char *const *word = words; word && *word; word++) {
		put(&line, word == words ? "" : " ");
		put_quoted(&line, *word);
	}
	return finish(&line);
}
