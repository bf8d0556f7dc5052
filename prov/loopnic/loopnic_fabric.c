/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <stdlib.h>
#include <string.h>

#include "cross/cross.h"

struct loopnic_fabric {
	struct loopnic_guard guard;
	LOOPNIC_TABLE(struct fi_ops_fabric) table;
	struct fi_ops_fabric *core;
	bool rdm;
};

/* rxm returns 0 and no domain if FI_PROVIDER has filtered out its helper for collectives. */
static int refuse_collectives(void)
{
	const char *list = loopnic_environment()->provider;

	loopnic_report_provider_list(
		"which leaves out off_coll, and FI_COLLECTIVE needs that",
		rig_format("%s,off_coll", *list && *list != '^' ? list : RIG_TWO_PART_NAME).text);
	return -FI_EOPNOTSUPP;
}

int loopnic_open_domain(struct fid_fabric *fid, struct fi_info *info, struct fid_domain **out,
			uint64_t flags, void *context)
{
	const struct loopnic_fabric *fabric = loopnic_guard_of(&fid->fid);
	struct loopnic_domain *domain;
	struct loopnic_core_info core;
	int ret;

	if (!info || !info->domain_attr || !info->domain_attr->name)
		return -FI_EINVAL;
	domain = loopnic_domain_alloc(info, fabric->rdm);
	if (!domain)
		return -FI_ENOMEM;

	loopnic_core_info(info, fabric->rdm, &core);
	*out = NULL;
	ret = flags ? fabric->core->domain2(fid, &core.info, out, flags, context)
		    : fabric->core->domain(fid, &core.info, out, context);
	if (!ret && !*out)
		ret = refuse_collectives();
	if (ret)
		free(domain);
	else
		loopnic_domain_attach(domain, *out);
	return ret;
}

static int loopnic_domain2(struct fid_fabric *fid, struct fi_info *info, struct fid_domain **out,
			   uint64_t flags, void *context)
{
	const struct loopnic_fabric *fabric = loopnic_guard_of(&fid->fid);
	int ret = loopnic_open_domain(fid, info, out, flags, context);

	if (ret || !fabric->rdm || !loopnic_is_crossing())
		return ret;
	ret = loopnic_cross_domain(fid, info, *out);
	if (ret) {
		fi_close(&(*out)->fid);
		*out = NULL;
	}
	return ret;
}

static int loopnic_domain(struct fid_fabric *fid, struct fi_info *info, struct fid_domain **out,
			  void *context)
{
	return loopnic_domain2(fid, info, out, 0, context);
}

/* The layer's name stays, since verbs copies it into each connection request. */
static int loopnic_passive_ep(struct fid_fabric *fid, struct fi_info *info, struct fid_pep **pep,
			      void *context)
{
	const struct loopnic_fabric *fabric = loopnic_guard_of(&fid->fid);
	struct loopnic_core_info core;

	if (!info || !info->fabric_attr)
		return -FI_EINVAL;
	loopnic_core_info(info, fabric->rdm, &core);
	core.fabric_attr.prov_name = info->fabric_attr->prov_name;
	return loopnic_pep_open(fabric->core, fid, &core.info, pep, context);
}

static int loopnic_open_eq(struct fid_fabric *fid, struct fi_eq_attr *attr, struct fid_eq **eq,
			   void *context)
{
	const struct loopnic_fabric *fabric = loopnic_guard_of(&fid->fid);

	return loopnic_eq_open(fabric->core, fid, attr, eq, context);
}

int loopnic_fabric(struct fi_fabric_attr *attr, struct fid_fabric **out, void *context)
{
	struct loopnic_fabric *fabric = calloc(1, sizeof(*fabric));
	struct rig_text name = rig_format("%s", attr->name);
	struct loopnic_core_info core;
	int ret;

	if (!fabric)
		return -FI_ENOMEM;
	fabric->rdm = loopnic_cut_suffix(name.text, LOOPNIC_RDM_SUFFIX) ||
		      strcasestr(attr->prov_name, ";ofi_rxm;");
	loopnic_core_fabric_attr(attr, fabric->rdm, &core);
	ret = fi_fabric(&core.fabric_attr, out, context);
	if (ret) {
		free(fabric);
		return ret;
	}

	loopnic_attach(&fabric->guard, &(*out)->fid);
	fabric->core = (*out)->ops;
	(*out)->ops = loopnic_copy_table(fabric->table, fabric->core);
	fabric->table.ops.domain = loopnic_domain;
	fabric->table.ops.passive_ep = loopnic_passive_ep;
	if (!fabric->rdm)
		fabric->table.ops.eq_open = loopnic_open_eq;
	if (fabric->table.ops.domain2)
		fabric->table.ops.domain2 = loopnic_domain2;
	return 0;
}
