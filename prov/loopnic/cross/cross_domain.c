/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* SAME_PORT=cross: a domain and its twin. */
#include <stdlib.h>

#include "cross.h"

static int cross_domain_close(struct fid *fid)
{
	struct loopnic_cross_domain *domain = loopnic_cross_of(fid);
	int ret = loopnic_close(fid);

	/* Once the owner has closed, nothing is open in the twin either. */
	if (ret)
		return ret;
	ret = fi_close(&domain->twin->fid);
	pthread_mutex_destroy(&domain->lock);
	free(domain);
	return ret;
}

static int no_collective(struct fid_domain *fid, enum fi_collective_op collective,
			 struct fi_collective_attr *attr, uint64_t flags)
{
	return -FI_ENOSYS;
}

static int open_twin(struct fid_fabric *fabric, const struct fi_info *info,
		     struct loopnic_cross_domain *domain)
{
	struct loopnic_placement twin;
	struct fi_info *twin_info;
	int ret = loopnic_place_ends(domain->owner, &domain->owner->source.named, NULL,
				     LOOPNIC_PEER_OTHER, &domain->own);

	if (!ret)
		ret = loopnic_place_twin(&domain->own.source, domain->own.link, &twin);
	if (ret)
		return ret;

	twin_info = loopnic_twin_info(info, &twin, 0);
	if (!twin_info)
		return -FI_ENOMEM;
	ret = loopnic_domain_open(fabric, twin_info, &domain->twin, 0, NULL);
	loopnic_abi()->freeinfo(twin_info);
	return ret;
}

int loopnic_cross_domain_open(struct fid_fabric *fabric, struct fi_info *info,
			      struct fid_domain **out, uint64_t flags, void *context)
{
	struct loopnic_cross_domain *domain;
	int ret;

	if (!loopnic_cross_serves(info))
		return -FI_EOPNOTSUPP;
	domain = calloc(1, sizeof(*domain));
	ret = domain ? loopnic_domain_open(fabric, info, out, flags, context) : -FI_ENOMEM;
	if (ret)
		goto free_domain;
	domain->owner = loopnic_guard_of(&(*out)->fid);
	ret = open_twin(fabric, info, domain);
	if (ret)
		goto close_owner;

	domain->owner->guard.cross = domain;
	domain->av_type = info->domain_attr->av_type;
	domain->shares_progress = loopnic_cross_shares_progress(info->domain_attr);
	pthread_mutex_init(&domain->lock, NULL);
	(*out)->fid.ops->close = cross_domain_close;
	(*out)->ops->av_open = loopnic_cross_av_open;
	(*out)->ops->query_collective = no_collective;
	return 0;

close_owner:
	fi_close(&(*out)->fid);
	*out = NULL;
free_domain:
	free(domain);
	return ret;
}
