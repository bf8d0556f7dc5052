/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A libfabric whose fi_ep_attr is longer than that of the installed headers, and with -DPROGRAM a
 * program for it. Its fi_getinfo prints the hints that arrive.
 */
#include <rdma/fabric.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct later_ep_attr {
	struct fi_ep_attr known;
	char added[16];
};

#ifdef PROGRAM

int main(void)
{
	struct later_ep_attr ep_attr = { .added = "kept" };
	struct fi_fabric_attr fabric_attr = { .prov_name = "verbs;ofi_rxm" };
	struct fi_info hints = { .ep_attr = &ep_attr.known, .fabric_attr = &fabric_attr }, *info;

	fi_getinfo(0, NULL, NULL, 0, &hints, &info);
	hints.ep_attr = NULL;
	fi_getinfo(0, NULL, NULL, 0, &hints, &info);
	return ep_attr.known.type != FI_EP_UNSPEC;
}

#else

struct fi_info *fi_dupinfo(const struct fi_info *info)
{
	struct fi_info *copy = calloc(1, sizeof(*copy));

	copy->fabric_attr = calloc(1, sizeof(*copy->fabric_attr));
	if (info)
		copy->fabric_attr->prov_name = strdup(info->fabric_attr->prov_name);
	if (!info || info->ep_attr)
		copy->ep_attr =
			&((struct later_ep_attr *)calloc(1, sizeof(struct later_ep_attr)))->known;
	if (info && info->ep_attr)
		memcpy(copy->ep_attr, info->ep_attr, sizeof(struct later_ep_attr));
	return copy;
}

void fi_freeinfo(struct fi_info *info)
{
	free(info->fabric_attr->prov_name);
	free(info->fabric_attr);
	free(info->ep_attr);
	free(info);
}

int fi_getinfo(uint32_t version, const char *node, const char *service, uint64_t flags,
	       const struct fi_info *hints, struct fi_info **info)
{
	printf("%s %s [%.16s]\n", hints->fabric_attr->prov_name,
	       hints->ep_attr->type == FI_EP_RDM ? "rdm" : "other",
	       ((struct later_ep_attr *)hints->ep_attr)->added);
	*info = NULL;
	return 0;
}

#endif
