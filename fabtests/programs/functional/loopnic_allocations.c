/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Fails each allocation of the provider in turn. It needs the build that has failing_provider.c. */
#include <dlfcn.h>

#include "shared.h"

static int open_and_call(struct ft_link *link)
{
	FT_TRY(ft_getinfo(ft_options.server, &link->info));
	FT_TRY(ft_open_domain(link));
	FT_TRY(ft_open_endpoint(link));
	if (link->av)
		return fi_av_insert(link->av, link->info->dest_addr, 1, &link->peer, 0, NULL) == 1
			       ? 0
			       : -1;
	return fi_connect(link->ep, link->info->dest_addr, NULL, 0);
}

static int attempt(void)
{
	struct ft_link link = { 0 };
	int ret = open_and_call(&link);

	ft_close(&link);
	return ret;
}

static int fail_each(const char *library_path)
{
	long *countdown, nth;
	void (*drop_snapshot)(void);
	const bool *was_in_search;
	void *library;

	FT_TRY(attempt());
	library = dlopen(library_path, RTLD_LAZY | RTLD_NOLOAD);
	FT_EXPECT(library);
	countdown = dlsym(library, "loopnic_allocations_until_failure");
	drop_snapshot = dlsym(library, "failing_drop_snapshot");
	was_in_search = dlsym(library, "failing_was_in_search");
	FT_EXPECT(countdown && drop_snapshot && was_in_search);

	for (nth = 1;; nth++) {
		int ret;

		/* With no snapshot kept, each attempt makes the same allocations. */
		drop_snapshot();
		*countdown = nth;
		ret = attempt();
		if (*countdown > 0) {
			FT_TRY(ret);
			break;
		}
		FT_EXPECT(*was_in_search ? !ret : ret < 0);
	}
	*countdown = 0;
	dlclose(library);
	printf("%ld allocations failed in turn\n", nth - 1);
	return 0;
}

int main(int argc, char **argv)
{
	const char *folder = getenv("FI_PROVIDER_PATH");
	char path[4096];

	ft_parse_options(argc, argv,
			 "Calls SERVER, which need not listen, with allocations failing.");
	snprintf(path, sizeof(path), "%s/libloopnic-fi.so", folder ? folder : ".");
	return fail_each(path) ? 1 : 0;
}
