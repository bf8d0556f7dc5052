/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "loopnic_abi.h"

#include <dlfcn.h>
#include <pthread.h>

static struct loopnic_abi abi = { fi_getinfo, fi_dupinfo, fi_freeinfo };

static void find_newest(void)
{
	struct loopnic_abi newest;
	void *library;
	Dl_info file;

	if (!dladdr((void *)fi_version, &file))
		return;
	library = dlopen(file.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
	if (!library)
		return;

	newest.getinfo = dlsym(library, "fi_getinfo");
	newest.dupinfo = dlsym(library, "fi_dupinfo");
	newest.freeinfo = dlsym(library, "fi_freeinfo");
	if (newest.getinfo && newest.dupinfo && newest.freeinfo)
		abi = newest;
	dlclose(library);
}

const struct loopnic_abi *loopnic_abi(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, find_newest);
	return &abi;
}
