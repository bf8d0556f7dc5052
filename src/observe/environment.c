/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "observe/observe.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "model/base.h"

#define PROVIDER "FI_PROVIDER="
#define PREFER_FILE "FI_PREFER_SYSCONFIG="
#define VERSION(major, minor) ((uint32_t)(major) << 16 | (minor))
#define FIRST_WITH_FILE VERSION(1, 18)
#define MAX_LINE 2048

struct reading {
	struct rig_environment *environment;
	bool has_provider;
};

static bool begins_with(const char *text, const char *start)
{
	return !strncmp(text, start, strlen(start));
}

/* A word that does not fit is left out whole, since half a value would mislead. */
static void add_word(char *list, size_t size, const char *word, size_t length)
{
	size_t used = strlen(list);

	if (used + length + 2 > size)
		return;
	if (used)
		list[used++] = ' ';
	for (size_t i = 0; i < length; i++)
		list[used++] = (char)(word[i] == ' ' ? '?' : word[i]);
	list[used] = '\0';
}

static bool has_word_beginning(const char *list, const char *start, size_t length)
{
	for (const char *word = list; word; word = strchr(word, ' ')) {
		word += *word == ' ';
		if (!strncmp(word, start, length))
			return true;
	}
	return false;
}

/* Takes NAME=VALUE if it matters here, and is the first for its name. */
static bool take(struct reading *reading, const char *assignment)
{
	struct rig_environment *environment = reading->environment;
	size_t name_length = strcspn(assignment, "=");

	if (begins_with(assignment, PROVIDER) && !reading->has_provider) {
		rig_set(environment->provider, assignment + strlen(PROVIDER));
		reading->has_provider = true;
		return true;
	}
	if ((!begins_with(assignment, RIG_VERBS_PREFIX) &&
	     !begins_with(assignment, RIG_RXM_PREFIX)) ||
	    !assignment[name_length] ||
	    has_word_beginning(environment->variables, assignment, name_length + 1))
		return false;
	add_word(environment->variables, sizeof(environment->variables), assignment,
		 strlen(assignment));
	return true;
}

static bool read_line(FILE *file, char line[MAX_LINE])
{
	if (!fgets(line, MAX_LINE, file))
		return false;
	line[strcspn(line, "\n")] = '\0';
	return true;
}

static void take_file(struct reading *reading, FILE *file)
{
	struct rig_environment *environment = reading->environment;
	char line[MAX_LINE];

	rewind(file);
	while (read_line(file, line))
		if (take(reading, line))
			add_word(environment->from_file, sizeof(environment->from_file), line,
				 strcspn(line, "="));
}

bool rig_is_true(const char *value)
{
	static const char *const words[] = { "1", "true", "yes", "on" };

	for (size_t i = 0; value && i < ARRAY_SIZE(words); i++)
		if (!strcasecmp(value, words[i]))
			return true;
	return false;
}

static bool prefers_file(FILE *file)
{
	const char *value = getenv("FI_PREFER_SYSCONFIG");
	char line[MAX_LINE];

	while (!value && read_line(file, line))
		if (begins_with(line, PREFER_FILE))
			value = line + strlen(PREFER_FILE);
	return rig_is_true(value);
}

/* libfabric does not tell where its file is, so this follows the layout of a usual install. */
static struct rig_text file_beside(const char *library)
{
	char prefix[PATH_MAX], *last = NULL;

	if (!realpath(library, prefix))
		return rig_format("%s", "");
	*strrchr(prefix, '/') = '\0';
	for (char *next = prefix; (next = strstr(next, "/lib")); next++)
		last = next;
	if (last)
		*last = '\0';
	return rig_format("%s/etc/libfabric.conf", strcmp(prefix, "/usr") ? prefix : "");
}

/* Looked up and not linked, since not every user of the rig is a libfabric program. */
static FILE *observe_library(struct rig_environment *environment)
{
	uint32_t (*library_version)(void) = dlsym(RTLD_DEFAULT, "fi_version");
	uint32_t version = library_version ? library_version() : 0;
	struct rig_text path;
	Dl_info library;
	FILE *file;

	environment->libfabric_major = (int)(version >> 16);
	environment->libfabric_minor = (int)(version & 0xffff);
	if (version < FIRST_WITH_FILE || !dladdr((void *)library_version, &library))
		return NULL;
	path = file_beside(library.dli_fname);
	file = fopen(path.text, "re");
	if (file)
		rig_set(environment->file, path.text);
	return file;
}

void rig_observe_environment(struct rig_environment *environment)
{
	struct reading reading = { environment };
	FILE *file;

	memset(environment, 0, sizeof(*environment));
	file = observe_library(environment);
	if (file && prefers_file(file))
		take_file(&reading, file);
	for (char **assignment = environ; assignment && *assignment; assignment++)
		take(&reading, *assignment);
	if (file) {
		take_file(&reading, file);
		fclose(file);
	}
}
