/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Usage: loopnic_probe PLUGIN NAME@VERSION...
 * Looks for functions that may be in the process, in each way, and prints the file that has each.
 * It does so with no RDMA library, with those of a local plugin, and with those of a global one.
 */
#include <dlfcn.h>
#include <string.h>

#include "habits.h"

static void print(const char *stage, const char *way, const char *name, const void *function)
{
	const char *error = dlerror();
	Dl_info object = { .dli_fname = "none" };

	MUST(function ? !error && dladdr(function, &object) : error && strstr(error, name));
	printf("%s %s %s %s\n", stage, way, name, basename(object.dli_fname));
}

static void probe(const char *stage, char **symbols, const struct habits_plugin *plugin)
{
	void *program = dlopen(NULL, RTLD_NOW), *found;

	for (; *symbols; symbols++) {
		char *version = strdupa(*symbols), *name = strsep(&version, "@");

		MUST(version);
		print(stage, "default", name, dlsym(RTLD_DEFAULT, name));
		print(stage, "next", name, dlsym(RTLD_NEXT, name));
		print(stage, "program", name, dlsym(program, name));
		print(stage, "version", name, dlvsym(RTLD_DEFAULT, name, version));
		if (plugin) {
			plugin->look_up(name, &found);
			print(stage, "plugin", name, found);
		}
	}
}

int main(int argc, char **argv)
{
	const struct habits_plugin *plugin;
	void *handle;

	MUST(argc > 2);
	probe("absent", argv + 2, NULL);
	handle = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
	MUST(handle && (plugin = dlsym(handle, "habits_plugin")));
	probe("local", argv + 2, plugin);
	MUST(dlopen(argv[1], RTLD_NOW | RTLD_GLOBAL));
	probe("global", argv + 2, plugin);
	return 0;
}
