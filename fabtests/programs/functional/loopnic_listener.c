/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A listener that says what it is bound to, and which device each client reached it by. */
#include <netdb.h>

#include "shared.h"

static int describe(struct ft_listener *listener)
{
	struct sockaddr_storage bound;
	size_t length = sizeof(bound);
	char host[NI_MAXHOST];

	FT_TRY(fi_getname(&listener->pep->fid, &bound, &length));
	FT_EXPECT(!getnameinfo((struct sockaddr *)&bound, (socklen_t)length, host, sizeof(host),
			       NULL, 0, NI_NUMERICHOST));
	printf("listening on %s\n", host);
	return 0;
}

static int serve(struct ft_listener *listener, struct ft_link *link)
{
	FT_TRY(ft_listen(listener));
	FT_TRY(describe(listener));
	for (int i = 0; i < ft_options.iterations; i++) {
		FT_TRY(ft_start_server(listener, link));
		printf("client by %s\n", link->info->domain_attr->name);
		FT_TRY(ft_exchange(link, false, 0));
		FT_TRY(ft_await_shutdown(link));
		ft_close(link);
	}
	return 0;
}

static int call(struct ft_link *link)
{
	FT_TRY(ft_start_client(link));
	return ft_exchange(link, true, 0);
}

int main(int argc, char **argv)
{
	struct ft_listener listener = { 0 };
	struct ft_link link = { 0 };
	int ret;

	ft_parse_options(argc, argv, "Serves -I clients: as a wildcard, or pinned by -s or -d.");
	ret = ft_options.server ? call(&link) : serve(&listener, &link);
	ft_close(&link);
	ft_close_listener(&listener);
	return ret ? 1 : 0;
}
