/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Requests that fi_getinfo(3) defines, and few programs make. */
#include <arpa/inet.h>

#include "shared.h"

/* Of the range for documentation. The layer refuses it if it looks at it, and sends nothing. */
#define STRANGER "192.0.2.1"

static int take_first(uint32_t version, const char *node, const char *service, uint64_t flags,
		      struct fi_info *hints, struct fi_info **info)
{
	int ret = fi_getinfo(version, node, service, flags, hints, info);

	fi_freeinfo(hints);
	FT_TRY(ret);
	FT_EXPECT(strstr((*info)->fabric_attr->prov_name, "ofi_loopnic"));
	return 0;
}

static void set_stranger(void **address, size_t *length)
{
	struct sockaddr_in *stranger = calloc(1, sizeof(*stranger));

	if (!stranger)
		abort();
	stranger->sin_family = AF_INET;
	inet_pton(AF_INET, STRANGER, &stranger->sin_addr);
	*address = stranger;
	*length = sizeof(*stranger);
}

static int ignores_source(void)
{
	struct fi_info *hints = ft_hints(), *info;

	set_stranger(&hints->src_addr, &hints->src_addrlen);
	FT_TRY(take_first(FT_API, NULL, ft_options.port, FI_SOURCE, hints, &info));
	fi_freeinfo(info);
	return 0;
}

static int ignores_destination(void)
{
	struct fi_info *hints = ft_hints(), *info;
	bool has_destination;

	set_stranger(&hints->dest_addr, &hints->dest_addrlen);
	FT_TRY(take_first(FT_API, NULL, ft_options.port, 0, hints, &info));
	has_destination = info->dest_addr;
	fi_freeinfo(info);
	FT_EXPECT(!has_destination);
	return 0;
}

static int answers_old_api_without_hints(void)
{
	struct fi_info *info;
	bool has_msg = false;

	FT_TRY(take_first(FI_VERSION(1, 4), NULL, NULL, 0, NULL, &info));
	for (const struct fi_info *each = info; each; each = each->next)
		has_msg |= each->ep_attr->type == FI_EP_MSG;
	fi_freeinfo(info);
	FT_EXPECT(has_msg);
	return 0;
}

/* An answer serves as hints, with whatever names the layer gave it. */
static int answers_its_own_answer(void)
{
	struct fi_info *first, *second;

	FT_TRY(take_first(FT_API, NULL, NULL, 0, ft_hints(), &first));
	FT_TRY(take_first(FT_API, NULL, NULL, 0, first, &second));
	fi_freeinfo(second);
	return 0;
}

int main(int argc, char **argv)
{
	ft_parse_options(argc, argv, "Makes unusual requests of the layer; sends nothing.");
	return ignores_source() || ignores_destination() || answers_old_api_without_hints() ||
	       answers_its_own_answer();
}
