/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Finding the wrapped functions. Every process of a command loads us, so we link to none of them.
 */
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

#include "preload.h"

struct search {
	const char *library;
	char path[PATH_MAX];
};

/* By the start of the name, since Python wheels carry renamed copies. */
static bool is_library(const char *path, const char *library)
{
	return !strncmp(basename(path), library, strlen(library));
}

bool preload_is_code_of(const void *address, const char *library)
{
	Dl_info object;

	return dladdr(address, &object) && is_library(object.dli_fname, library);
}

static int match_library(struct dl_phdr_info *object, size_t size, void *argument)
{
	struct search *search = argument;

	if (!is_library(object->dlpi_name, search->library))
		return 0;
	snprintf(search->path, sizeof(search->path), "%s", object->dlpi_name);
	return 1;
}

/* A library that came with a plugin is out of RTLD_NEXT's reach. */
static void *find_in_plugin(const char *library, const char *name, const char *version)
{
	struct search search = { .library = library };
	void *handle = dl_iterate_phdr(match_library, &search)
			       ? dlopen(search.path, RTLD_LAZY | RTLD_NOLOAD)
			       : NULL;

	return handle ? dlvsym(handle, name, version) : NULL;
}

/* A cached address must stay valid, also after the program has closed the library. */
static void keep_loaded(const void *function)
{
	Dl_info object;

	if (function && dladdr(function, &object))
		dlopen(object.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

void *preload_find(_Atomic(void *) *cache, const char *library, const char *name,
		   const char *version)
{
	void *function = atomic_load(cache);
	int error = errno;

	if (function)
		return function;
	function = dlvsym(RTLD_NEXT, name, version);
	if (!function)
		function = find_in_plugin(library, name, version);
	keep_loaded(function);
	atomic_store(cache, function);
	errno = function ? error : ENOSYS;
	return function;
}
