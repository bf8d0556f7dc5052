/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "loopnic_abi.h"

#include <dlfcn.h>
#include <pthread.h>

static struct loopnic_abi abi;

static void find_newest(void)
{
	void *library;
	Dl_info file;

	if (!dladdr((void *)fi_version, &file))
		return;
	library = dlopen(file.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
	if (!library)
		return;

	abi.getinfo = dlsym(library, "fi_getinfo");
	abi.dupinfo = dlsym(library, "fi_dupinfo");
	abi.freeinfo = dlsym(library, "fi_freeinfo");
	dlclose(library);
}

const struct loopnic_abi *loopnic_abi(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, find_newest);
	return abi.getinfo && abi.dupinfo && abi.freeinfo ? &abi : NULL;
}
