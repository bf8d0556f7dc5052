/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The server rejects the first request; the client tries again on the same domain. */
#include "shared.h"

static int serve(struct ft_listener *listener, struct ft_link *link)
{
	struct fi_info *request;
	int ret;

	FT_TRY(ft_listen(listener));
	FT_TRY(ft_next_request(listener, &request));
	ret = fi_reject(listener->pep, request->handle, NULL, 0);
	fi_freeinfo(request);
	FT_TRY(ret);

	FT_TRY(ft_start_server(listener, link));
	FT_TRY(ft_exchange(link, false, 0));
	return ft_await_shutdown(link);
}

static int call(struct ft_link *link)
{
	struct fi_cq_err_entry flushed = { 0 };

	FT_EXPECT(ft_start_client(link) == -FI_ECONNREFUSED && link->ep);
	FT_TRY(fi_close(&link->ep->fid));
	link->ep = NULL;
	while (fi_cq_read(link->cq, &flushed, 1) == -FI_EAVAIL)
		FT_TRY(fi_cq_readerr(link->cq, &flushed, 0));

	FT_TRY(ft_open_endpoint(link));
	FT_TRY(ft_connect(link));
	return ft_exchange(link, true, 0);
}

int main(int argc, char **argv)
{
	struct ft_listener listener = { 0 };
	struct ft_link link = { 0 };
	int ret;

	ft_parse_options(argc, argv, "Rejects a connection, and then makes it again.");
	ret = ft_options.server ? call(&link) : serve(&listener, &link);
	ft_close(&link);
	ft_close_listener(&listener);
	return ret ? 1 : 0;
}
