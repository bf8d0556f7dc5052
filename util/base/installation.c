/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "base/installation.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <rdma/fabric.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/cli.h"

static bool holds_provider(const char *folder)
{
	char path[2 * PATH_MAX];

	snprintf(path, sizeof(path), "%s/libloopnic-fi.so", folder);
	return !access(path, R_OK);
}

/* The folders that libfabric searches, divided by colons. The caller frees them. */
static char *search_path(void)
{
	const char *setting = getenv("FI_PROVIDER_PATH");
	char library[PATH_MAX] = ".", *path = NULL;
	Dl_info file;

	/* A leading @ changes the order of preference only. */
	if (setting && *setting && strcmp(setting, "@") != 0)
		return cli_need(strdup(setting));
	if (dladdr((void *)fi_version, &file) && !realpath(file.dli_fname, library))
		rig_set(library, file.dli_fname);
	if (asprintf(&path, "%s%s/libfabric", setting ? setting : "", dirname(library)) < 0)
		path = NULL;
	return cli_need(path);
}

static void find_own_copy(struct rig_host *host)
{
	/* The build tree first, so that a fresh build never runs an older, installed provider. */
	static const char *const beside_program[] = { "../prov/loopnic/.libs", "../lib/libfabric" };
	char program[PATH_MAX], folder[PATH_MAX + 32], resolved[PATH_MAX];

	if (realpath("/proc/self/exe", program)) {
		const char *program_folder = dirname(program);

		for (size_t i = 0; i < ARRAY_SIZE(beside_program); i++) {
			snprintf(folder, sizeof(folder), "%s/%s", program_folder,
				 beside_program[i]);
			if (holds_provider(folder) && realpath(folder, resolved)) {
				rig_set(host->provider_folder, resolved);
				return;
			}
		}
	}
	if (holds_provider(PROVIDER_FOLDER))
		rig_set(host->provider_folder, PROVIDER_FOLDER);
}

void provider_observe(struct rig_host *host)
{
	char *path = search_path(), *rest = path + (*path == '@');

	while (rest && !host->provider_found)
		host->provider_found = holds_provider(strsep(&rest, ":"));
	free(path);
	find_own_copy(host);
}

void provider_make_findable(const struct rig_host *host)
{
	char *path, *longer = NULL;

	if (host->provider_found || !*host->provider_folder)
		return;
	path = search_path();
	if (asprintf(&longer, "%s:%s", path, host->provider_folder) < 0)
		longer = NULL;
	setenv("FI_PROVIDER_PATH", cli_need(longer), 1);
	free(longer);
	free(path);
}
