/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A server that gives fi_endpoint a request's handle among other addresses than the request's. */
#include <arpa/inet.h>

#include "shared.h"

static int claim_peer(struct fi_info *info, const char *address)
{
	struct sockaddr_in *peer = calloc(1, sizeof(*peer));

	FT_EXPECT(peer);
	info->dest_addr = peer;
	info->dest_addrlen = sizeof(*peer);
	peer->sin_family = AF_INET;
	FT_EXPECT(inet_pton(AF_INET, address, &peer->sin_addr) == 1);
	return 0;
}

static int serve(struct ft_listener *listener, struct ft_link *link)
{
	struct fi_eq_cm_entry entry;
	uint32_t event;

	FT_TRY(ft_listen(listener));
	FT_TRY(fi_eq_sread(listener->eq, &event, &entry, sizeof(entry), FT_TIMEOUT_MS, 0));
	FT_EXPECT(event == FI_CONNREQ);
	link->info = fi_dupinfo(listener->info);
	FT_EXPECT(link->info);
	link->info->handle = entry.info->handle;
	fi_freeinfo(entry.info);
	if (strcmp(ft_options.operation, "none") != 0)
		FT_TRY(claim_peer(link->info, ft_options.operation));

	FT_TRY(ft_accept(listener, link->info, link));
	FT_TRY(ft_exchange(link, false, 0));
	return ft_await_shutdown(link);
}

int main(int argc, char **argv)
{
	struct ft_listener listener = { 0 };
	struct ft_link link = { 0 };
	int ret;

	ft_parse_options(argc, argv,
			 "Serves one loopnic_listener with a copy of its own fi_info, in which\n"
			 "the peer is -o's IPv4 address, or none.");
	ret = serve(&listener, &link);
	ft_close(&link);
	ft_close_listener(&listener);
	return ret ? 1 : 0;
}
