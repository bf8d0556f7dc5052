/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "base/system.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <rdma/fabric.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/cli.h"
#include "observe/observe.h"

#define PROVIDER_FILE "libloopnic-fi.so"

/* The real path of @file in @folder, which the caller frees, or NULL. */
static char *find_in(const char *folder, const char *file)
{
	char path[3 * PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", folder, file);
	return access(path, R_OK) ? NULL : realpath(path, NULL);
}

/* Looks beside the program first, so that a build tree or a moved prefix uses its own files. */
static char *find_own(const char *in_build_tree, const char *in_prefix, const char *configured,
		      const char *file)
{
	const char *beside[] = { in_build_tree, in_prefix };
	char program[PATH_MAX], *found = NULL;
	const char *program_folder = realpath("/proc/self/exe", program) ? dirname(program) : NULL;

	for (size_t i = 0; program_folder && i < ARRAY_SIZE(beside) && !found; i++) {
		char *folder = cli_format("%s/%s", program_folder, beside[i]);

		found = find_in(folder, file);
		free(folder);
	}
	return found ? found : find_in(configured, file);
}

char *installation_preloaded(const char *file)
{
	return find_own("../preload/.libs", LIBDIR_FROM_BINDIR "/loopnic", LIBDIR "/loopnic", file);
}

/* The folders that libfabric searches, divided by colons. The caller frees them. */
static char *search_path(void)
{
	const char *setting = get_setting("FI_PROVIDER_PATH");
	char library[PATH_MAX] = ".";
	Dl_info file;

	/* A leading @ changes the order of preference only. */
	if (setting && *setting && strcmp(setting, "@") != 0)
		return cli_need(strdup(setting));
	if (dladdr((void *)fi_version, &file) && !realpath(file.dli_fname, library))
		text_set(library, file.dli_fname);
	return cli_format("%s%s/libfabric", setting ? setting : "", dirname(library));
}

/* Whether a folder of @path holds a provider. Sets *@is_other if one outside @own_folder does. */
static bool search(const char *path, const char *own_folder, bool *is_other)
{
	char *copy = cli_need(strdup(path)), *rest = copy + (*copy == '@');
	bool has_one = false;

	while (rest) {
		char *found = find_in(strsep(&rest, ":"), PROVIDER_FILE);

		has_one |= found != NULL;
		*is_other |= found && strcmp(dirname(found), own_folder) != 0;
		free(found);
	}
	free(copy);
	return has_one;
}

void provider_observe(struct host *host)
{
	char *own = find_own("../prov/loopnic/.libs", LIBDIR_FROM_BINDIR "/libfabric",
			     LIBDIR "/libfabric", PROVIDER_FILE);
	char *path = search_path();
	bool has_other = false;

	text_set(host->provider_folder, own ? dirname(own) : "");
	host->provider_found = search(path, host->provider_folder, &has_other);
	free(path);
	free(own);
}

/*
 * Of two providers with one name and version, libfabric keeps the first. It takes a higher version
 * wherever that stands, unless the path begins with @.
 */
void provider_make_findable(const struct host *host)
{
	char *path, *longer = NULL;
	bool has_other = false;

	if (!*host->provider_folder)
		return;
	path = search_path();
	if (!search(path, host->provider_folder, &has_other) || has_other)
		longer = cli_format("%s%s:%s", has_other || *path == '@' ? "@" : "",
				    host->provider_folder, path + (*path == '@'));
	/* Even the usual folder: a libfabric that was moved, or the program's own, has another. */
	put_setting("FI_PROVIDER_PATH", longer ? longer : path);
	free(longer);
	free(path);
}
