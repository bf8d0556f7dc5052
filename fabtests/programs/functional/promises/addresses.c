/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include <netinet/in.h>

#include "promises.h"

/* Many times what a connection takes. */
#define KNOCK_MS 1000

static in_port_t *port_of(void *name)
{
	return &((struct sockaddr_in *)name)->sin_port;
}

/* Whatever a link-local address's scope has become. */
static bool is_same_name(const struct sockaddr_storage *a, const struct sockaddr_storage *b)
{
	return !memcmp(a, b,
		       a->ss_family == AF_INET ? offsetof(struct sockaddr_in, sin_zero)
					       : offsetof(struct sockaddr_in6, sin6_scope_id));
}

int lookup(struct ft_node *from, struct ft_node *to)
{
	struct sockaddr_storage name = { 0 };
	size_t length = sizeof(name);

	FT_TRY(fi_av_lookup(from->av, from->peer[to->index], &name, &length));
	FT_EXPECT(length == to->name_length && is_same_name(&name, &to->name));
	return 0;
}

/* Removal ends the connections with the peer, whose own side learns of that a little later. */
static int settle(void)
{
	for (int64_t until = ft_now_ms() + KNOCK_MS; ft_now_ms() < until;)
		FT_TRY(ft_drive_nodes());
	return 0;
}

/* A freed number serves a peer on the other side, and the other way round. */
int removal(struct ft_node *from, struct ft_node *to)
{
	struct ft_node *far = &ft_nodes[2];
	fi_addr_t freed[] = { from->peer[to->index], from->peer[far->index] }, again;

	FT_EXPECT(fi_av_insert(from->av, &to->name, 1, &again, 0, NULL) == 1 && again == freed[0]);
	FT_TRY(fi_av_remove(from->av, &again, 1, 0));
	FT_TRY(lookup(from, to));

	FT_TRY(fi_av_remove(from->av, freed, 2, 0));
	FT_TRY(settle());
	FT_EXPECT(fi_av_insert(from->av, &far->name, 1, &from->peer[far->index], 0, NULL) == 1);
	FT_EXPECT(fi_av_insert(from->av, &to->name, 1, NULL, 0, NULL) == 1);
	FT_EXPECT(from->peer[far->index] == freed[0]);
	from->peer[to->index] = freed[1];

	FT_TRY(lookup(from, to));
	FT_TRY(lookup(from, far));
	FT_TRY(one_message(from, to));
	FT_TRY(one_message(to, from));
	return one_message(from, far);
}

int withheld_capabilities(struct ft_node *from, struct ft_node *to)
{
	const uint64_t withheld = FI_COLLECTIVE | FI_HMEM | FI_PEER;
	struct fi_info *hints = ft_node_hints(), *list;
	struct fid_ep *ep;

	hints->caps = FI_MSG | FI_COLLECTIVE;
	FT_EXPECT(fi_getinfo(FT_API, NULL, NULL, 0, hints, &list) == -FI_ENODATA);
	hints->caps = 0;
	FT_TRY(fi_getinfo(FT_API, NULL, NULL, 0, hints, &list));
	for (const struct fi_info *info = list; info; info = info->next)
		FT_EXPECT(!((info->caps | info->tx_attr->caps | info->rx_attr->caps |
			     info->domain_attr->caps) &
			    withheld));

	FT_EXPECT(list);
	list->caps |= FI_COLLECTIVE;
	FT_EXPECT(fi_endpoint(from->domain, list, &ep, NULL) == -FI_EOPNOTSUPP);
	fi_freeinfo(list);
	fi_freeinfo(hints);
	return 0;
}

/* @to's twin is at @from's address, with @to's number. */
int one_number_for_both_sides(struct ft_node *from, struct ft_node *to)
{
	struct sockaddr_storage twin = from->name;
	struct fi_info *info = fi_dupinfo(from->info);
	struct ft_node *sender = &ft_nodes[1];
	struct fid_ep *ep;
	fi_addr_t addr;

	*port_of(&twin) = *port_of(&to->name);
	FT_EXPECT(fi_av_insert(from->av, &twin, 1, &addr, 0, NULL) == -FI_EADDRINUSE);
	FT_EXPECT(addr == FI_ADDR_NOTAVAIL);

	FT_EXPECT(info);
	*port_of(info->src_addr) = *port_of(&to->name);
	FT_EXPECT(fi_endpoint(from->domain, info, &ep, NULL) < 0);
	fi_freeinfo(info);

	/* A message that is sent there by mistake is never taken. */
	FT_TRY(fi_av_remove(sender->av, &sender->peer[to->index], 1, 0));
	FT_EXPECT(fi_av_insert(sender->av, &twin, 1, &addr, 0, NULL) == 1);
	for (int64_t until = ft_now_ms() + KNOCK_MS; ft_now_ms() < until;) {
		FT_EXPECT(fi_inject(sender->ep, sender->tx, 1, addr) == -FI_EAGAIN);
		FT_TRY(ft_drive_nodes());
	}
	return 0;
}
