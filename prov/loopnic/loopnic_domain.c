/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <stdlib.h>

#include "cross/cross.h"

static int open_ep2(struct fid_domain *fid, struct fi_info *info, struct fid_ep **out,
		    uint64_t flags, void *context)
{
	const struct loopnic_domain *domain = loopnic_guard_of(&fid->fid);

	if (!info ||
	    (!domain->datagrams &&
	     (!info->ep_attr || info->ep_attr->type != (domain->rdm ? FI_EP_RDM : FI_EP_MSG))))
		return -FI_EINVAL;
	if (domain->guard.cross)
		return loopnic_cross_ep_open(fid, info, out, flags, context);
	return loopnic_ep_open(fid, info, out, flags, context);
}

static int open_ep(struct fid_domain *fid, struct fi_info *info, struct fid_ep **out, void *context)
{
	return open_ep2(fid, info, out, 0, context);
}

/* rxm returns 0 and no domain if FI_PROVIDER has filtered out its helper for collectives. */
static int refuse_collectives(void)
{
	const char *list = loopnic_environment()->provider;

	loopnic_report_provider_list(
		"which leaves out off_coll, and FI_COLLECTIVE needs that",
		text_format("%s,off_coll", *list && *list != '^' ? list : TWO_PART_NAME).text);
	return -FI_EOPNOTSUPP;
}

int loopnic_domain_open(struct fid_fabric *fid, struct fi_info *info, struct fid_domain **out,
			uint64_t flags, void *context)
{
	const struct loopnic_fabric *fabric = loopnic_guard_of(&fid->fid);
	struct loopnic_domain *domain;
	struct loopnic_core_info core;
	int ret;

	if (!info || !info->domain_attr || !info->domain_attr->name)
		return -FI_EINVAL;
	domain = calloc(1, sizeof(*domain));
	if (!domain)
		return -FI_ENOMEM;

	loopnic_core_info(info, fabric->below, &core);
	*out = NULL;
	ret = flags ? fabric->core->domain2(fid, &core.info, out, flags, context)
		    : fabric->core->domain(fid, &core.info, out, context);
	if (ret || !*out) {
		free(domain);
		return ret ? ret : refuse_collectives();
	}

	domain->below = fabric->below;
	domain->rdm = fabric->below == &loopnic_rxm;
	domain->datagrams = loopnic_ends_with(info->domain_attr->name, LOOPNIC_DGRAM_SUFFIX);
	domain->device = loopnic_device_of(info->domain_attr->name);
	domain->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
	if (!domain->datagrams)
		loopnic_read_sockaddr(info->src_addr, info->src_addrlen, true, &domain->source);
	loopnic_attach(&domain->guard, &(*out)->fid);
	domain->core = (*out)->ops;
	(*out)->ops = loopnic_copy_table(domain->table, domain->core);
	domain->table.ops.endpoint = open_ep;
	if (domain->table.ops.endpoint2)
		domain->table.ops.endpoint2 = open_ep2;
	if (domain->rdm || domain->datagrams)
		domain->table.ops.av_open = loopnic_av_open;
	return 0;
}
