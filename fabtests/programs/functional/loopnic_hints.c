/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A hint that is newer than the headers which the layer was built with still reaches verbs. */
#include <dlfcn.h>
#include <stddef.h>

#include "shared.h"

#define SKIPPED 77

/* max_ep_auth_key, of libfabric 1.20, is the member that follows tclass. */
#define MAX_EP_AUTH_KEY_AT (offsetof(struct fi_domain_attr, tclass) + sizeof(size_t))

static int ask(const char *provider, size_t auth_keys)
{
	/* The library's newest versions of these, as a program built against it would call. */
	__typeof__(fi_getinfo) *getinfo = dlsym(RTLD_DEFAULT, "fi_getinfo");
	__typeof__(fi_dupinfo) *dupinfo = dlsym(RTLD_DEFAULT, "fi_dupinfo");
	__typeof__(fi_freeinfo) *freeinfo = dlsym(RTLD_DEFAULT, "fi_freeinfo");
	struct fi_info *hints = dupinfo(NULL), *info = NULL;
	int ret;

	FT_EXPECT(hints);
	hints->mode = ~0ULL;
	hints->ep_attr->type = ft_options.type;
	hints->domain_attr->mr_mode =
		FI_MR_LOCAL | FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY;
	hints->fabric_attr->prov_name = strdup(provider);
	memcpy((char *)hints->domain_attr + MAX_EP_AUTH_KEY_AT, &auth_keys, sizeof(auth_keys));
	ret = getinfo(fi_version(), NULL, NULL, 0, hints, &info);
	freeinfo(hints);
	freeinfo(info);
	return ret;
}

static int compare(void)
{
	FT_TRY(ask("verbs", 0));
	FT_TRY(ask("verbs;ofi_loopnic", 0));
	FT_EXPECT(ask("verbs", 1000) == -FI_ENODATA);
	FT_EXPECT(ask("verbs;ofi_loopnic", 1000) == -FI_ENODATA);
	return 0;
}

int main(int argc, char **argv)
{
	ft_parse_options(argc, argv, "Asks verbs and the layer for something that verbs lacks.");
	if (FI_VERSION_LT(fi_version(), FI_VERSION(1, 20)))
		return SKIPPED;
	return compare() ? 1 : 0;
}
