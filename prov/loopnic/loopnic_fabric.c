/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <stdlib.h>
#include <string.h>

#include "cross/cross.h"

const struct loopnic_below loopnic_verbs = { "verbs", "" },
			   loopnic_rxm = { "verbs;ofi_rxm", "-rxm", TWO_PART_NAME ";ofi_rxm" },
			   loopnic_rxd = { "verbs;ofi_rxd", "-rxd", TWO_PART_NAME ";ofi_rxd" };

const struct loopnic_below *loopnic_below_fabric(const char *name)
{
	if (loopnic_ends_with(name, loopnic_rxd.suffix))
		return &loopnic_rxd;
	return loopnic_ends_with(name, loopnic_rxm.suffix) ? &loopnic_rxm : &loopnic_verbs;
}

static const struct loopnic_below *below_of(const struct fi_fabric_attr *attr)
{
	if (strcasestr(attr->prov_name, ";ofi_rxd;"))
		return &loopnic_rxd;
	return strcasestr(attr->prov_name, ";ofi_rxm;") ? &loopnic_rxm
							: loopnic_below_fabric(attr->name);
}

static int open_domain2(struct fid_fabric *fid, struct fi_info *info, struct fid_domain **out,
			uint64_t flags, void *context)
{
	const struct loopnic_fabric *fabric = loopnic_guard_of(&fid->fid);

	if (fabric->below == &loopnic_rxm && loopnic_is_crossing())
		return loopnic_cross_domain_open(fid, info, out, flags, context);
	return loopnic_domain_open(fid, info, out, flags, context);
}

static int open_domain(struct fid_fabric *fid, struct fi_info *info, struct fid_domain **out,
		       void *context)
{
	return open_domain2(fid, info, out, 0, context);
}

int loopnic_fabric(struct fi_fabric_attr *attr, struct fid_fabric **out, void *context)
{
	struct loopnic_fabric *fabric = calloc(1, sizeof(*fabric));
	struct loopnic_core_info core;
	int ret;

	if (!fabric)
		return -FI_ENOMEM;
	fabric->below = below_of(attr);
	loopnic_core_info(&(struct fi_info){ .fabric_attr = attr }, fabric->below, &core);
	ret = fi_fabric(&core.fabric_attr, out, context);
	if (ret) {
		free(fabric);
		return ret;
	}

	loopnic_attach(&fabric->guard, &(*out)->fid);
	fabric->core = (*out)->ops;
	(*out)->ops = loopnic_copy_table(fabric->table, fabric->core);
	fabric->table.ops.domain = open_domain;
	fabric->table.ops.passive_ep = loopnic_pep_open;
	if (fabric->below == &loopnic_verbs)
		fabric->table.ops.eq_open = loopnic_eq_open;
	if (fabric->table.ops.domain2)
		fabric->table.ops.domain2 = open_domain2;
	return 0;
}
