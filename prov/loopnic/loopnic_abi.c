/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "loopnic_abi.h"

#include <dlfcn.h>
#include <pthread.h>
#include <rdma/providers/fi_prov.h>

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

/*
 * How the fabric of every hook begins. In those of verbs and rxm, the same place holds a link of a
 * list, which can be followed too, but does not point back.
 */
struct hook_fabric {
	struct fid_fabric fabric;
	struct fid_fabric *below; /* whose context is the hook */
};

static struct fid_fabric *below_hook(struct fid_fabric *fabric)
{
	struct fid_fabric *below = ((struct hook_fabric *)fabric)->below;

	return below && below->fid.context == fabric ? below : NULL;
}

struct fid_fabric *loopnic_take_hooks_off(struct fid_fabric **fabric)
{
	struct fid_fabric *top = *fabric, *below;
	char *hooks = NULL;

	if (fi_param_get_str(NULL, "hook", &hooks) || !*hooks)
		return NULL;
	while ((below = below_hook(*fabric)))
		*fabric = below;
	(*fabric)->fid.context = top->fid.context;
	return *fabric == top ? NULL : top;
}
