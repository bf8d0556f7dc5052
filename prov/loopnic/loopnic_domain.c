/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <stdlib.h>

#include "loopnic.h"

struct loopnic_domain *loopnic_domain_alloc(const struct fi_info *info, bool rdm)
{
	struct loopnic_domain *domain = calloc(1, sizeof(*domain));

	if (!domain)
		return NULL;
	domain->rdm = rdm;
	domain->device = loopnic_device_of(info->domain_attr->name);
	domain->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
	loopnic_read_sockaddr(info->src_addr, info->src_addrlen, true, &domain->source);
	return domain;
}

bool loopnic_endpoint_source(const struct loopnic_domain *domain, const struct fi_info *info,
			     struct loopnic_addr *source)
{
	if (!loopnic_read_sockaddr(info->src_addr, info->src_addrlen, true, source))
		return false;
	if (!source->named.ip.family)
		source->named = domain->source.named;
	return true;
}

static int loopnic_endpoint2(struct fid_domain *fid, struct fi_info *info, struct fid_ep **ep,
			     uint64_t flags, void *context)
{
	struct loopnic_domain *domain = loopnic_guard_of(&fid->fid);
	struct loopnic_core_info core;
	struct loopnic_guard *guard;
	int ret;

	if (!info || !info->ep_attr || info->ep_attr->type != (domain->rdm ? FI_EP_RDM : FI_EP_MSG))
		return -FI_EINVAL;

	loopnic_core_info(info, domain->rdm, &core);
	ret = domain->rdm ? loopnic_rdm_ep_prepare(domain, &core, &guard)
			  : loopnic_msg_ep_prepare(domain, &core, &guard);
	if (ret)
		return ret;

	ret = flags ? domain->core->endpoint2(fid, &core.info, ep, flags, context)
		    : domain->core->endpoint(fid, &core.info, ep, context);
	if (ret) {
		/* rxm asks verbs here, with the sizes that its variables give. */
		if (ret == -FI_ENODATA)
			loopnic_suspect_variables(domain->device.text, domain->rdm);
		free(guard);
		return ret;
	}

	loopnic_forget_request(info->handle);
	if (domain->rdm)
		loopnic_rdm_ep_attach(guard, *ep);
	else
		loopnic_msg_ep_attach(guard, *ep);
	return 0;
}

static int loopnic_endpoint(struct fid_domain *fid, struct fi_info *info, struct fid_ep **ep,
			    void *context)
{
	return loopnic_endpoint2(fid, info, ep, 0, context);
}

void loopnic_domain_attach(struct loopnic_domain *domain, struct fid_domain *fid)
{
	loopnic_attach(&domain->guard, &fid->fid);
	domain->core = fid->ops;
	fid->ops = loopnic_copy_table(domain->table, domain->core);
	fid->ops->endpoint = loopnic_endpoint;
	if (fid->ops->endpoint2)
		fid->ops->endpoint2 = loopnic_endpoint2;
	if (domain->rdm)
		fid->ops->av_open = loopnic_av_open;
}
