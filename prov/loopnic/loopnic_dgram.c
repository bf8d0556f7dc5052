/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * DGRAM endpoints, and ofi_rxd's over them. They all send from one GID of their device's first
 * port, so only the peer is left to check, as it is inserted.
 */
#include <stdlib.h>

#include "loopnic.h"

struct loopnic_dgram_av {
	struct loopnic_guard guard;
	LOOPNIC_TABLE(struct fi_ops_av) table;
	struct fi_ops_av *core;
	struct loopnic_domain *domain;
};

int loopnic_dgram_ep_open(struct fid_domain *fid, struct fi_info *info, struct fid_ep **out,
			  uint64_t flags, void *context)
{
	struct loopnic_domain *domain = loopnic_guard_of(&fid->fid);
	struct loopnic_ep *ep = calloc(1, sizeof(*ep));
	struct loopnic_core_info core;
	int ret;

	if (!ep)
		return -FI_ENOMEM;
	loopnic_core_info(info, domain->below, &core);
	ret = flags ? domain->core->endpoint2(fid, &core.info, out, flags, context)
		    : domain->core->endpoint(fid, &core.info, out, context);
	if (ret) {
		free(ep);
		return ret;
	}
	ep->domain = domain;
	loopnic_attach(&ep->guard, &(*out)->fid);
	loopnic_rdm_attach(ep, *out);
	return 0;
}

/* verbs has no other way to insert: its fi_av_insertsvc and fi_av_insertsym give -FI_ENOSYS. */
static int loopnic_dgram_av_insert(struct fid_av *fid, const void *addresses, size_t count,
				   fi_addr_t *fi_addr, uint64_t flags, void *context)
{
	const struct loopnic_dgram_av *av = loopnic_guard_of(&fid->fid);
	const struct loopnic_ud_name *names = addresses;

	for (size_t i = 0; names && i < count; i++) {
		struct loopnic_addr peer = loopnic_read_ud_name(&names[i]);
		struct loopnic_placement placement;
		int ret = loopnic_place_ends(av->domain, NULL, &peer.named,
					     loopnic_peer_kind(av->domain, fid, &peer), &placement);

		if (ret)
			return loopnic_av_refuse_all(ret, count, fi_addr, flags, context);
	}
	return av->core->insert(fid, addresses, count, fi_addr, flags, context);
}

int loopnic_dgram_av_open(struct fid_domain *fid, struct fi_av_attr *attr, struct fid_av **out,
			  void *context)
{
	struct loopnic_domain *domain = loopnic_guard_of(&fid->fid);
	struct loopnic_dgram_av *av = calloc(1, sizeof(*av));
	int ret = av ? domain->core->av_open(fid, attr, out, context) : -FI_ENOMEM;

	if (ret) {
		free(av);
		return ret;
	}
	av->domain = domain;
	loopnic_attach(&av->guard, &(*out)->fid);
	av->core = (*out)->ops;
	(*out)->ops = loopnic_copy_table(av->table, av->core);
	av->table.ops.insert = loopnic_dgram_av_insert;
	return 0;
}
