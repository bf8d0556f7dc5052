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
	static const struct redirection table[] = { { "verbs;ofi_rxm", RIG_THREE_PART_NAME },
						    { "verbs;ofi_rxd", RIG_RXD_NAME } };
	const char *list = getenv("FI_PROVIDER");

	if (depth || !attr || !attr->prov_name || !list || !strcasestr(list, RIG_LAYER))
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(table); i++)
		if (!strcasecmp(attr->prov_name, table[i].name))
			return &table[i];
	return NULL;
}

static int getinfo(__typeof__(fi_getinfo) *real, uint32_t version, const char *node,
		   const char *service, uint64_t flags, const struct fi_info *hints,
		   struct fi_info **info)
{
	const struct redirection *to = redirection_of(hints ? hints->fabric_attr : NULL);
	struct fi_ep_attr ep_attr = { 0 };
	struct fi_fabric_attr fabric_attr;
	struct fi_info layered;
	int ret;

	if (!real)
		return -FI_ENOSYS;
	if (to) {
		has_redirected = true;
		layered = *hints;
		fabric_attr = *hints->fabric_attr;
		fabric_attr.prov_name = (char *)to->layered;
		layered.fabric_attr = &fabric_attr;
		if (hints->ep_attr)
			ep_attr = *hints->ep_attr;
		if (ep_attr.type == FI_EP_UNSPEC)
			ep_attr.type = FI_EP_RDM;
		layered.ep_attr = &ep_attr;
	}
	depth++;
	ret = real(version, node, service, flags, to ? &layered : hints, info);
	depth--;

	/* Mercury takes only answers with the name that it asked for. Ours is longer. */
	for (struct fi_info *each = to && !ret ? *info : NULL; each; each = each->next)
		if (strlen(each->fabric_attr->prov_name) >= strlen(to->name))
			memcpy(each->fabric_attr->prov_name, to->name, strlen(to->name) + 1);
	return ret;
}

/*
 * Each version has its own structures, but those copied above are the same from 1.2 on. None is
 * the default version, so that dlsym does not find these in a process without libfabric.
 */
#define WRAP_GETINFO(minor)                                                                        \
	PRELOAD_EXPORT __typeof__(fi_getinfo) preload_getinfo_##minor;                             \
	__asm__(".symver preload_getinfo_" #minor ",fi_getinfo@FABRIC_1." #minor);                 \
	int preload_getinfo_##minor(uint32_t version, const char *node, const char *service,       \
				    uint64_t flags, const struct fi_info *hints,                   \
				    struct fi_info **info)                                         \
	{                                                                                          \
		return getinfo(PRELOAD_REAL("libfabric", fi_getinfo, "FABRIC_1." #minor), version, \
			       node, service, flags, hints, info);                                 \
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
	__typeof__(fi_fabric) *real = PRELOAD_REAL("libfabric", fi_fabric, "FABRIC_1.1");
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
	return ret;
}
