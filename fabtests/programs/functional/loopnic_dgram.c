/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A DGRAM endpoint of the layer: its data path, and which peers it takes. It sends nothing. */
#include "shared.h"

struct end {
	struct fi_info *info;
	struct fid_fabric *fabric;
	struct fid_domain *domain;
	struct fid_cq *cq;
	struct fid_av *av;
	struct fid_ep *ep;
	uint8_t name[32];
};

static int open_end(const char *provider, const char *domain, struct end *end)
{
	struct fi_info *hints = fi_allocinfo();
	size_t length = sizeof(end->name);

	hints->ep_attr->type = FI_EP_DGRAM;
	hints->mode = FI_MSG_PREFIX;
	hints->domain_attr->mr_mode =
		FI_MR_LOCAL | FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY;
	hints->domain_attr->name = strdup(domain);
	hints->fabric_attr->prov_name = strdup(provider);
	FT_TRY(fi_getinfo(FI_VERSION(1, 17), NULL, NULL, 0, hints, &end->info));
	fi_freeinfo(hints);
	FT_EXPECT(!strcmp(end->info->fabric_attr->prov_name, provider));
	FT_TRY(fi_fabric(end->info->fabric_attr, &end->fabric, NULL));
	FT_TRY(fi_domain(end->fabric, end->info, &end->domain, NULL));
	FT_TRY(fi_cq_open(end->domain, &(struct fi_cq_attr){ .format = FI_CQ_FORMAT_MSG }, &end->cq,
			  NULL));
	FT_TRY(fi_av_open(end->domain, &(struct fi_av_attr){ .type = FI_AV_MAP }, &end->av, NULL));
	FT_TRY(fi_endpoint(end->domain, end->info, &end->ep, NULL));
	FT_TRY(fi_ep_bind(end->ep, &end->cq->fid, FI_TRANSMIT | FI_RECV));
	FT_TRY(fi_ep_bind(end->ep, &end->av->fid, 0));
	FT_TRY(fi_enable(end->ep));
	return fi_getname(&end->ep->fid, end->name, &length);
}

static int insert(const struct end *end, const uint8_t *name)
{
	fi_addr_t address;

	return fi_av_insert(end->av, name, 1, &address, 0, NULL);
}

static int check(const char *own, const char *other)
{
	static struct end layer, beside, across;

	FT_TRY(open_end("verbs;ofi_loopnic", own, &layer));
	FT_TRY(open_end("verbs", own, &beside));
	FT_TRY(open_end("verbs", other, &across));

	FT_EXPECT(!memcmp(layer.ep->msg, beside.ep->msg, beside.ep->msg->size));
	FT_EXPECT(!memcmp(layer.cq->ops, beside.cq->ops, beside.cq->ops->size));
	FT_EXPECT(layer.domain->mr == beside.domain->mr);
	FT_EXPECT(layer.av->ops->insert != beside.av->ops->insert);

	FT_EXPECT(insert(&layer, across.name) == 1);
	FT_EXPECT(insert(&layer, layer.name) == 1);
	FT_EXPECT(insert(&layer, beside.name) == -FI_EHOSTUNREACH);
	across.name[15] ^= 0x80;
	FT_EXPECT(insert(&layer, across.name) == -FI_EHOSTUNREACH);

	FT_TRY(fi_close(&layer.ep->fid));
	FT_TRY(fi_close(&layer.av->fid));
	FT_TRY(fi_close(&layer.cq->fid));
	FT_TRY(fi_close(&layer.domain->fid));
	return fi_close(&layer.fabric->fid);
}

int main(int argc, char **argv)
{
	if (argc == 3)
		return check(argv[1], argv[2]) ? 1 : 0;
	fputs("Usage: loopnic_dgram OWN_DOMAIN OTHER_DOMAIN\n", stderr);
	return 2;
}
