/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * ofi_rxm asks verbs for a completion queue with room for 1,024 peers, which is more than rxe
 * allows. From libfabric 2.7 on, verbs gives a smaller queue instead. Here the layer does that for
 * older releases.
 *
 * rxm's size comes from FI_UNIVERSE_SIZE, which libfabric reads before it loads any provider. And
 * rxm keeps its verbs domain to itself, so there is no object to give a copied table. So for the
 * length of one call, the layer stands in the table that all of verbs' domains share.
 */
#include <string.h>

#include "loopnic.h"

/* Room for one peer, with rxm's default queues. */
#define SMALLEST_CQ 256

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct fi_ops_domain *shared_table;
static __typeof__(shared_table->cq_open) verbs_cq_open;
static _Thread_local bool is_enabling;

static int open_cq_that_fits(struct fid_domain *domain, struct fi_cq_attr *attr, struct fid_cq **cq,
			     void *context)
{
	int ret = verbs_cq_open(domain, attr, cq, context);

	/* Another thread may come by meanwhile, and gets what it asked for. */
	while (is_enabling && ret == -FI_EINVAL && attr->size > SMALLEST_CQ) {
		attr->size /= 2;
		ret = verbs_cq_open(domain, attr, cq, context);
	}
	return ret;
}

static struct fi_ops_domain *table_of(struct fi_info *info)
{
	struct fi_ops_domain *table = NULL;
	struct fid_fabric *fabric;
	struct fid_domain *domain;

	if (fi_fabric(info->fabric_attr, &fabric, NULL))
		return NULL;
	if (!fi_domain(fabric, info, &domain, NULL)) {
		table = domain->ops;
		fi_close(&domain->fid);
	}
	fi_close(&fabric->fid);
	return table;
}

static struct fi_ops_domain *find_shared_table(const char *device)
{
	struct fi_info *hints = loopnic_abi()->dupinfo(NULL), *info = NULL;
	struct fi_ops_domain *table = NULL;

	if (!hints)
		return NULL;
	hints->mode = ~0ULL;
	hints->ep_attr->type = FI_EP_MSG;
	hints->domain_attr->mr_mode = ~LOOPNIC_MR_LEGACY_MODES;
	hints->domain_attr->name = strdup(device);
	hints->fabric_attr->prov_name = strdup(loopnic_verbs.name);
	if (hints->domain_attr->name && hints->fabric_attr->prov_name &&
	    !loopnic_abi()->getinfo(fi_version(), NULL, NULL, LOOPNIC_GETINFO_CORE_ONLY, hints,
				    &info))
		table = table_of(info);
	loopnic_abi()->freeinfo(info);
	loopnic_abi()->freeinfo(hints);
	return table;
}

int loopnic_enable_with_smaller_cq(struct fid *fid, void *argument)
{
	const struct loopnic_ep *ep = loopnic_guard_of(fid);
	int ret = -FI_EINVAL;

	pthread_mutex_lock(&lock);
	if (!shared_table && (shared_table = find_shared_table(ep->domain->device.text)))
		verbs_cq_open = shared_table->cq_open;
	if (shared_table) {
		shared_table->cq_open = open_cq_that_fits;
		is_enabling = true;
		/* The queue is the first thing that rxm makes, so its failure has left nothing. */
		ret = ep->guard.core->control(fid, FI_ENABLE, argument);
		is_enabling = false;
		shared_table->cq_open = verbs_cq_open;
	}
	pthread_mutex_unlock(&lock);
	return ret;
}
