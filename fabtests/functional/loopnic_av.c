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
	struct sockaddr_in6 self, neighbour, peer;
	struct fid_av *av;
	fi_addr_t slots[2];
	int error = 0;

	FT_TRY(open_link(near, &links[0], &self));
	FT_TRY(open_link(near, &links[1], &neighbour));
	FT_TRY(open_link(far, &links[2], &peer));
	av = links[0].av;

	FT_EXPECT(fi_av_insert(av, &self, 1, slots, 0, NULL) == 1);
	FT_EXPECT(fi_av_insert(av, &peer, 1, slots, 0, NULL) == 1);
	FT_EXPECT(fi_av_insertsvc(av, "localhost", "4000", slots, 0, NULL) == 1);
	FT_EXPECT(fi_av_insertsym(av, "localhost", 1, "4001", 2, slots, 0, NULL) == 2);

	FT_EXPECT(fi_av_insert(av, &neighbour, 1, slots, FI_SYNC_ERR, &error) == -FI_EHOSTUNREACH);
	FT_EXPECT(slots[0] == FI_ADDR_NOTAVAIL && error == FI_EHOSTUNREACH);
	FT_EXPECT(fi_av_insertsvc(av, "192.0.2.1", "4000", slots, 0, NULL) == -FI_EHOSTUNREACH);
	return 0;
}

int main(int argc, char **argv)
{
	struct ft_link links[3] = { 0 };
	int ret;

	ft_options.type = FI_EP_RDM;
	ft_options.port = "0";
	ft_parse_options(argc, argv, "Inserts addresses on -d; SERVER is the far side's domain.");
	ret = insert(links, ft_options.domain, ft_options.server);
	for (int i = 0; i < 3; i++)
		ft_close(&links[i]);
	return ret ? 1 : 0;
}
