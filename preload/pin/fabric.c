/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* libfabric programs that ask for verbs or verbs;ofi_rxm by name get our provider all the same. */
#include <rdma/fabric.h>
#include <rdma/fi_errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "pin.h"
#include "decide/environment.h"
#include "observe/observe.h"

#define RXM "verbs;ofi_rxm"

/* Above zero in the calls that libfabric and the provider make themselves. */
static _Thread_local int depth;
static atomic_bool has_redirected;

/* Before main(), while there is one thread, and before libfabric reads it. */
__attribute__((constructor)) static void add_layer_to_provider_list(void)
{
	const char *list = rig_get_setting("FI_PROVIDER");

	if (list && !strcasecmp(list, "verbs"))
		rig_put_setting("FI_PROVIDER", RIG_TWO_PART_NAME);
	else if (list && !strcasecmp(list, RXM))
		rig_put_setting("FI_PROVIDER", RIG_THREE_PART_NAME);
}

static bool names_rxm(const struct fi_fabric_attr *attr)
{
	return !depth && attr && attr->prov_name && !strcasecmp(attr->prov_name, RXM);
}

static int getinfo(__typeof__(fi_getinfo) *real, uint32_t version, const char *node,
		   const char *service, uint64_t flags, const struct fi_info *hints,
		   struct fi_info **info)
{
	bool redirects = hints && names_rxm(hints->fabric_attr);
	struct fi_ep_attr ep_attr = { 0 };
	struct fi_fabric_attr fabric_attr;
	struct fi_info layered;
	int ret;

	if (!real)
		return -FI_ENOSYS;
	if (redirects) {
		has_redirected = true;
		layered = *hints;
		fabric_attr = *hints->fabric_attr;
		fabric_attr.prov_name = RIG_THREE_PART_NAME;
		layered.fabric_attr = &fabric_attr;
		if (hints->ep_attr)
			ep_attr = *hints->ep_attr;
		if (ep_attr.type == FI_EP_UNSPEC)
			ep_attr.type = FI_EP_RDM;
		layered.ep_attr = &ep_attr;
	}
	depth++;
	ret = real(version, node, service, flags, redirects ? &layered : hints, info);
	depth--;

	/* Mercury takes only answers with the name that it asked for. Ours is longer, so it fits.
	 */
	for (struct fi_info *each = redirects && !ret ? *info : NULL; each; each = each->next)
		if (strlen(each->fabric_attr->prov_name) >= strlen(RXM))
			memcpy(each->fabric_attr->prov_name, RXM, sizeof(RXM));
	return ret;
}

/* Each version has its own structures, but those copied above are the same from 1.2 on. */
#define WRAP_GETINFO(minor)                                                                        \
	PRELOAD_EXPORT __typeof__(fi_getinfo) pin_getinfo_##minor;                                 \
	__asm__(".symver pin_getinfo_" #minor ",fi_getinfo@FABRIC_1." #minor);                     \
	int pin_getinfo_##minor(uint32_t version, const char *node, const char *service,           \
				uint64_t flags, const struct fi_info *hints,                       \
				struct fi_info **info)                                             \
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

PRELOAD_EXPORT int fi_fabric(struct fi_fabric_attr *attr, struct fid_fabric **fabric, void *context)
{
	__typeof__(fi_fabric) *real = PRELOAD_REAL("libfabric", fi_fabric, "FABRIC_1.1");
	struct fi_fabric_attr layered;
	int ret;

	if (!real)
		return -FI_ENOSYS;
	if (has_redirected && names_rxm(attr)) {
		layered = *attr;
		layered.prov_name = RIG_THREE_PART_NAME;
		attr = &layered;
	}
	depth++;
	ret = real(attr, fabric, context);
	depth--;
	return ret;
}
