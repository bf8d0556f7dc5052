/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Shows that an endpoint of the layer moves data with the functions of the provider below. */
#include <dlfcn.h>

#include "shared.h"

#define SAME_TABLE(a, b) ((a)->size == (b)->size && !memcmp(a, b, (a)->size))

static bool is_in_layer(void *function)
{
	Dl_info file;

	return dladdr(function, &file) && strstr(file.dli_fname, "libloopnic-fi");
}

static int open_link(const char *provider, struct ft_link *link)
{
	ft_options.provider = provider;
	FT_TRY(ft_getinfo(ft_options.server, &link->info));
	FT_EXPECT(!strcmp(link->info->fabric_attr->prov_name, provider));
	FT_TRY(ft_open_domain(link));
	return ft_open_endpoint(link);
}

static int compare(struct ft_link *layer, struct ft_link *plain)
{
	FT_TRY(open_link("verbs;ofi_loopnic", layer));
	FT_TRY(open_link(ft_options.type == FI_EP_RDM ? "verbs;ofi_rxm" : "verbs", plain));

	FT_EXPECT(SAME_TABLE(layer->ep->msg, plain->ep->msg));
	FT_EXPECT(SAME_TABLE(layer->ep->rma, plain->ep->rma));
	FT_EXPECT(SAME_TABLE(layer->cq->ops, plain->cq->ops));
	FT_EXPECT(layer->ep->tagged == plain->ep->tagged);
	FT_EXPECT(layer->ep->atomic == plain->ep->atomic);
	FT_EXPECT(layer->domain->mr == plain->domain->mr);
	FT_EXPECT(!is_in_layer((void *)layer->ep->msg->send));
	FT_EXPECT(!is_in_layer((void *)layer->ep->rma->write));
	FT_EXPECT(!is_in_layer((void *)layer->cq->ops->read));

	/* The control: a guard is seen where there is one, and not in plain objects. */
	FT_EXPECT(is_in_layer((void *)layer->ep->cm->setname));
	FT_EXPECT(!is_in_layer((void *)plain->ep->cm->setname));
	FT_EXPECT(!is_in_layer((void *)plain->domain->ops->endpoint));
	puts("the data path is the same");
	return 0;
}

int main(int argc, char **argv)
{
	struct ft_link layer = { 0 }, plain = { 0 };
	int ret;

	ft_parse_options(argc, argv, "Compares the operations of two endpoints; sends nothing.");
	ret = compare(&layer, &plain);
	ft_close(&layer);
	ft_close(&plain);
	return ret ? 1 : 0;
}
