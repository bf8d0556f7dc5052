/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* libfabric never asks our provider if the hints name another. FI_PROVIDER would then fail them. */
#include <rdma/fabric.h>
#include <rdma/fi_errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "../preload.h"
#include "decide/environment.h"

/* Above zero in the calls that libfabric and the provider make themselves. */
static _Thread_local int depth;
static atomic_bool has_redirected;

struct redirection {
	const char *name, *layered;
};

static const struct redirection *redirection_of(const struct fi_fabric_attr *attr)
{
	static const struct redirection table[] = { { "verbs;ofi_rxm", THREE_PART_NAME },
						    { "verbs;ofi_rxd", RXD_NAME } };
	const char *list = getenv("FI_PROVIDER");

	if (depth || !attr || !attr->prov_name || !list || !strcasestr(list, LAYER_NAME))
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(table); i++)
		if (!strcasecmp(attr->prov_name, table[i].name))
			return &table[i];
	return NULL;
}

/* libfabric's structures grow, so only its functions of the program's version can copy them. */
struct abi {
	__typeof__(fi_getinfo) *getinfo;
	__typeof__(fi_dupinfo) *dupinfo;
	__typeof__(fi_freeinfo) *freeinfo;
};

static struct fi_info *layered_hints(const struct abi *abi, const struct fi_info *hints,
				     const char *name)
{
	struct fi_info *copy = abi->dupinfo(hints), *blank;

	if (!copy)
		return NULL;
	free(copy->fabric_attr->prov_name);
	copy->fabric_attr->prov_name = strdup(name);
	blank = copy->ep_attr ? NULL : abi->dupinfo(NULL);
	if (blank) {
		copy->ep_attr = blank->ep_attr;
		blank->ep_attr = NULL;
		abi->freeinfo(blank);
	}
	if (!copy->fabric_attr->prov_name || !copy->ep_attr) {
		abi->freeinfo(copy);
		return NULL;
	}
	if (copy->ep_attr->type == FI_EP_UNSPEC)
		copy->ep_attr->type = FI_EP_RDM;
	return copy;
}

static int getinfo(const struct abi *abi, uint32_t version, const char *node, const char *service,
		   uint64_t flags, const struct fi_info *hints, struct fi_info **info)
{
	const struct redirection *to = redirection_of(hints ? hints->fabric_attr : NULL);
	struct fi_info *layered = NULL;
	int ret;

	if (!abi->getinfo || !abi->dupinfo || !abi->freeinfo)
		return -FI_ENOSYS;
	if (to) {
		has_redirected = true;
		layered = layered_hints(abi, hints, to->layered);
		if (!layered)
			return -FI_ENOMEM;
	}
	depth++;
	ret = abi->getinfo(version, node, service, flags, layered ? layered : hints, info);
	depth--;
	if (layered)
		abi->freeinfo(layered);

	/* Mercury takes only answers with the name that it asked for. Ours is longer. */
	for (struct fi_info *each = to && !ret ? *info : NULL; each; each = each->next)
		if (strlen(each->fabric_attr->prov_name) >= strlen(to->name))
			memcpy(each->fabric_attr->prov_name, to->name, strlen(to->name) + 1);
	return ret;
}

#define REAL_FABRIC(name, minor) PRELOAD_REAL("libfabric", name, "FABRIC_1." #minor)

/* None is the default version, so that dlsym does not find these in a process without libfabric. */
#define WRAP_GETINFO(minor)                                                                        \
	PRELOAD_EXPORT __typeof__(fi_getinfo) preload_getinfo_##minor;                             \
	__asm__(".symver preload_getinfo_" #minor ",fi_getinfo@FABRIC_1." #minor);                 \
	int preload_getinfo_##minor(uint32_t version, const char *node, const char *service,       \
				    uint64_t flags, const struct fi_info *hints,                   \
				    struct fi_info **info)                                         \
	{                                                                                          \
		struct abi abi = { REAL_FABRIC(fi_getinfo, minor), REAL_FABRIC(fi_dupinfo, minor), \
				   REAL_FABRIC(fi_freeinfo, minor) };                              \
                                                                                                   \
		return getinfo(&abi, version, node, service, flags, hints, info);                  \
	}

WRAP_GETINFO(2)
WRAP_GETINFO(3)
WRAP_GETINFO(7)
WRAP_GETINFO(8)
WRAP_GETINFO(9)
WRAP_GETINFO(10)

PRELOAD_EXPORT __typeof__(fi_fabric) preload_fabric;
__asm__(".symver preload_fabric,fi_fabric@FABRIC_1.1");

int preload_fabric(struct fi_fabric_attr *attr, struct fid_fabric **fabric, void *context)
{
	__typeof__(fi_fabric) *real = REAL_FABRIC(fi_fabric, 1);
	const struct redirection *to = has_redirected ? redirection_of(attr) : NULL;
	struct fi_fabric_attr layered;
	int ret;

	if (!real)
		return -FI_ENOSYS;
	if (to) {
		layered = *attr;
		layered.prov_name = (char *)to->layered;
		attr = &layered;
	}
	depth++;
	ret = real(attr, fabric, context);
	depth--;
	if (!ret && !depth)
		preload_send(&(struct record){ .kind = RECORD_FABRIC });
	return ret;
}
