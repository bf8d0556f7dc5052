/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The one reader of FI_* settings. It follows libfabric's rule: the environment comes before
 * libfabric.conf, unless FI_PREFER_SYSCONFIG is set. libfabric itself cannot be asked, since it
 * reads the file only as it starts, and the tool has to know the settings before that.
 */
#include "observe/observe.h"

#include <argz.h>
#include <dlfcn.h>
#include <envz.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define PREFER_FILE "FI_PREFER_SYSCONFIG"
#define VERSION(major, minor) ((uint32_t)(major) << 16 | (minor))
#define FIRST_WITH_FILE VERSION(1, 18)
#define MAX_LINE 2048 /* libfabric's */

/* Weak, since the pin library is also loaded into programs that have no libfabric. */
uint32_t fi_version(void) __attribute__((weak));

static struct {
	struct text path;
	char lines[32 * MAX_LINE]; /* its assignments, as an envz vector */
	size_t length;
} file;

static struct text name_in(const char *assignment)
{
	return text_format("%.*s", (int)strcspn(assignment, "="), assignment);
}

void load_settings_file(const char *path)
{
	FILE *stream = fopen(path, "re");

	file.length = 0;
	text_set(file.path.text, stream ? path : "");
	if (!stream)
		return;
	while (file.length + MAX_LINE <= sizeof(file.lines)) {
		char *line = fgets(file.lines + file.length, MAX_LINE, stream);

		if (!line)
			break;
		line[strcspn(line, "\n")] = '\0';
		if (text_begins_with(line, "FI_") && strchr(line, '='))
			file.length += strlen(line) + 1;
	}
	fclose(stream);
}

/* libfabric does not tell where its file is, so this follows the layout of a usual install. */
static void load_library_file(void)
{
	char prefix[PATH_MAX], *last = NULL;
	Dl_info library;

	if (!fi_version || fi_version() < FIRST_WITH_FILE ||
	    !dladdr((void *)fi_version, &library) || !realpath(library.dli_fname, prefix))
		return;
	*strrchr(prefix, '/') = '\0';
	for (char *next = prefix; (next = strstr(next, "/lib")); next++)
		last = next;
	if (last)
		*last = '\0';
	load_settings_file(
		text_format("%s/etc/libfabric.conf", strcmp(prefix, "/usr") ? prefix : "").text);
}

static void load_once(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, load_library_file);
}

static const char *value_in_file(const char *name)
{
	load_once();
	return envz_get(file.lines, file.length, name);
}

static const char *next_in_file(const char *assignment)
{
	return argz_next(file.lines, file.length, assignment);
}

bool is_true(const char *value)
{
	static const char *const words[] = { "1", "true", "yes", "on" };

	for (size_t i = 0; value && i < ARRAY_SIZE(words); i++)
		if (!strcasecmp(value, words[i]))
			return true;
	return false;
}

static bool prefers_file(void)
{
	const char *in_file = value_in_file(PREFER_FILE), *value = getenv(PREFER_FILE);

	return file.length && is_true(value ? value : in_file);
}

const char *get_setting(const char *name)
{
	const char *in_file = value_in_file(name), *value = getenv(name);

	return in_file && (!value || prefers_file()) ? in_file : value;
}

bool fix_is_in_force(const struct fix *fix)
{
	for (; fix; fix = fix->next) {
		const char *value = fix->kind == FIX_EXPORT ? get_setting(fix->word[0]) : NULL;

		if (!value || strcasecmp(value, fix->word[1]) != 0)
			return false;
	}
	return true;
}

void put_setting(const char *name, const char *value)
{
	/* The environment has to come first from now on, so it takes over the file's values. */
	if (prefers_file()) {
		for (const char *line = next_in_file(NULL); line; line = next_in_file(line))
			setenv(name_in(line).text, value_in_file(name_in(line).text), 1);
		setenv(PREFER_FILE, "0", 1);
	}
	setenv(name, value, 1);
}

/* A word that does not fit is left out whole, since half a value would mislead. */
static void add_word(char *list, size_t size, const char *word)
{
	size_t used = strlen(list);

	if (used + strlen(word) + 2 > size)
		return;
	if (used)
		list[used++] = ' ';
	for (; *word; word++)
		list[used++] = (char)(*word == ' ' ? '?' : *word);
	list[used] = '\0';
}

static void observe_assignment(struct environment *environment, const char *assignment)
{
	struct text name = name_in(assignment);
	const char *value = get_setting(name.text), *in_file = value_in_file(name.text);

	/* Of several assignments to one name, only one counts. */
	if (value != assignment + strlen(name.text) + 1)
		return;
	if (!strcmp(name.text, "FI_PROVIDER"))
		text_set(environment->provider, value);
	if (text_begins_with(name.text, VERBS_PREFIX) || text_begins_with(name.text, RXM_PREFIX))
		add_word(environment->variables, sizeof(environment->variables), assignment);
	/* By value, since fi_loopnic may have copied it from the file into the environment. */
	if (in_file && !strcmp(in_file, value))
		add_word(environment->from_file, sizeof(environment->from_file), name.text);
}

void observe_environment(struct environment *environment)
{
	uint32_t version = fi_version ? fi_version() : 0;

	*environment = (struct environment){
		.libfabric_major = (int)(version >> 16),
		.libfabric_minor = (int)(version & 0xffff),
	};
	load_once();
	text_set(environment->file, file.path.text);
	for (char **assignment = environ; assignment && *assignment; assignment++)
		if (text_begins_with(*assignment, "FI_"))
			observe_assignment(environment, *assignment);
	for (const char *line = next_in_file(NULL); line; line = next_in_file(line))
		observe_assignment(environment, line);
}
