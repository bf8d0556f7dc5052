/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What an RDM address vector takes: its endpoint's own address and the far side, but no other. */
#include <netinet/in.h>

#include "shared.h"

static int open_link(const char *domain, struct ft_link *link, struct sockaddr_in6 *name)
{
	size_t length = sizeof(*name);

	ft_options.domain = domain;
	FT_TRY(ft_getinfo(NULL, &link->info));
	FT_TRY(ft_open_domain(link));
	FT_TRY(ft_open_endpoint(link));
	return fi_getname(&link->ep->fid, name, &length);
}

static int insert(struct ft_link links[3], const char *near, const char *far)
{
	struct sockaddr_in6 self, on_own_port, peer, pair[2] = { 0 };
	struct fid_av *av;
	fi_addr_t slots[2];
	int error = 0;

	FT_TRY(open_link(near, &links[0], &self));
	FT_TRY(open_link(near, &links[1], &on_own_port));
	FT_TRY(open_link(far, &links[2], &peer));
	av = links[0].av;

	FT_EXPECT(fi_av_insert(av, &self, 1, slots, 0, NULL) == 1);
	FT_EXPECT(fi_av_insert(av, &peer, 1, slots, 0, NULL) == 1);
	pair[0] = peer;
	FT_EXPECT(fi_av_insert(av, pair, 2, slots, 0, NULL) == 1 && slots[1] == FI_ADDR_NOTAVAIL);
	FT_EXPECT(fi_av_insertsvc(av, "localhost", "4000", slots, 0, NULL) == 1);
	FT_EXPECT(fi_av_insertsym(av, "localhost", 1, "4001", 2, slots, 0, NULL) == 2);

	FT_EXPECT(fi_av_insert(av, &on_own_port, 1, slots, FI_SYNC_ERR, &error) ==
		  -FI_EHOSTUNREACH);
	FT_EXPECT(slots[0] == FI_ADDR_NOTAVAIL && error == FI_EHOSTUNREACH);
	FT_EXPECT(fi_av_insertsvc(av, "192.0.2.1", "4000", slots, 0, NULL) == -FI_EHOSTUNREACH);
	return 0;
}

/* An endpoint that joins later can reach the first one's address, which gives a warning. */
static int join(struct ft_link *link)
{
	struct sockaddr_in6 self;
	struct fid_ep *second;
	fi_addr_t slot;

	FT_TRY(open_link(ft_options.domain, link, &self));
	FT_EXPECT(fi_av_insert(link->av, &self, 1, &slot, 0, NULL) == 1);
	FT_TRY(fi_endpoint(link->domain, link->info, &second, NULL));
	FT_TRY(fi_ep_bind(second, &link->av->fid, 0));
	FT_TRY(fi_ep_bind(second, &link->cq->fid, FI_TRANSMIT | FI_RECV));
	FT_TRY(fi_enable(second));
	return fi_close(&second->fid);
}

int main(int argc, char **argv)
{
	struct ft_link links[3] = { 0 };
	int ret;

	ft_options.type = FI_EP_RDM;
	ft_options.port = "0";
	ft_parse_options(argc, argv,
			 "Inserts addresses on -d; SERVER is the far side's domain. With none, "
			 "binds a second endpoint.");
	ret = ft_options.server ? insert(links, ft_options.domain, ft_options.server) : join(links);
	for (int i = 0; i < 3; i++)
		ft_close(&links[i]);
	return ret ? 1 : 0;
}
