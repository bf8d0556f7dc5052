/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* SAME_PORT=cross: a domain and its twin. */
#include <stdlib.h>

#include "cross.h"

static int cross_domain_close(struct fid *fid)
{
	struct loopnic_cross_domain *domain = loopnic_cross_of(fid);
	int ret = loopnic_close(fid);

	/* Whatever is open in the twin has its owner open here. */
	if (ret)
		return ret;
	ret = fi_close(&domain->twin->fid);
	pthread_mutex_destroy(&domain->lock);
	free(domain);
	return ret;
}

static int cross_endpoint(struct fid_domain *fid, struct fi_info *info, struct fid_ep **out,
			  void *context)
{
	return loopnic_cross_endpoint(fid, info, out, 0, context);
}

static int no_collective(struct fid_domain *fid, enum fi_collective_op collective,
			 struct fi_collective_attr *attr, uint64_t flags)
{
	return -FI_ENOSYS;
}

static int open_twin(struct fid_fabric *fabric, const struct fi_info *info,
		     const struct loopnic_domain *owner, struct loopnic_cross_domain *domain)
{
	const struct rig_named no_peer = { 0 };
	struct loopnic_placement twin;
	struct fi_info *twin_info;
	int ret;

	if (!loopnic_cross_serves(info))
		return -FI_EOPNOTSUPP;
	ret = loopnic_check_peer(FI_EP_RDM, owner->device.text, &owner->source.named, &no_peer,
				 &domain->own);
	if (!ret)
		ret = loopnic_place_twin(&domain->own.source, domain->own.link, &twin);
	if (ret)
		return ret;

	twin_info = loopnic_twin_info(info, &twin, 0);
	if (!twin_info)
		return -FI_ENOMEM;
	ret = loopnic_open_domain(fabric, twin_info, &domain->twin, 0, NULL);
	loopnic_abi()->freeinfo(twin_info);
	return ret;
}

int loopnic_cross_domain(struct fid_fabric *fabric, const struct fi_info *info,
			 struct fid_domain *fid)
{
	struct loopnic_domain *owner = loopnic_guard_of(&fid->fid);
	struct loopnic_cross_domain *domain = calloc(1, sizeof(*domain));
	int ret = domain ? open_twin(fabric, info, owner, domain) : -FI_ENOMEM;

	if (ret) {
		free(domain);
		return ret;
	}
	owner->guard.cross = domain;
	domain->av_type = info->domain_attr->av_type;
	domain->shares_progress = loopnic_cross_shares_progress(info->domain_attr);
	pthread_mutex_init(&domain->lock, NULL);
	domain->layer = *fid->ops;
	fid->fid.ops->close = cross_domain_close;
	fid->ops->av_open = loopnic_cross_av_open;
	fid->ops->endpoint = cross_endpoint;
	if (fid->ops->endpoint2)
		fid->ops->endpoint2 = loopnic_cross_endpoint;
	fid->ops->query_collective = no_collective;
	return 0;
}
