/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A client that learns its destination only once its domain is open. loopnic_listener serves it. */
#include <netdb.h>

#include "shared.h"

static int set_destination(struct fi_info *info)
{
	struct addrinfo wanted = { .ai_socktype = SOCK_STREAM }, *found;

	FT_EXPECT(!getaddrinfo(ft_options.server, ft_options.port, &wanted, &found));
	info->dest_addrlen = found->ai_addrlen;
	info->dest_addr = malloc(found->ai_addrlen);
	if (info->dest_addr)
		memcpy(info->dest_addr, found->ai_addr, found->ai_addrlen);
	freeaddrinfo(found);
	FT_EXPECT(info->dest_addr);
	return 0;
}

static int call(const struct fi_info *hints, struct ft_link *link)
{
	FT_EXPECT(ft_options.server);
	FT_TRY(fi_getinfo(FT_API, NULL, NULL, 0, hints, &link->info));
	FT_TRY(ft_open_domain(link));
	FT_TRY(set_destination(link->info));
	FT_TRY(ft_open_endpoint(link));
	FT_TRY(ft_connect(link));
	return ft_exchange(link, true, 0);
}

int main(int argc, char **argv)
{
	struct ft_link link = { 0 };
	struct fi_info *hints;
	int ret;

	ft_parse_options(argc, argv, "Opens a domain, and only then names SERVER.");
	hints = ft_hints();
	ret = call(hints, &link);
	ft_close(&link);
	fi_freeinfo(hints);
	return ret ? 1 : 0;
}
