/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* SAME_PORT=cross: what is offered, and where a twin goes. */
#include <stdlib.h>
#include <string.h>

#include "cross.h"

bool loopnic_is_crossing(void)
{
	struct path_request request;

	return read_settings(&request) && has_twins(request.same_port);
}

struct fix *loopnic_fix_without_twins(void)
{
	struct path_request request;

	if (read_settings(&request) && request.same_port == SAME_PORT_RANKS)
		return fix_export("FI_OFI_LOOPNIC_SAME_PORT", "allow");
	return fix_variable(loopnic_environment(), "FI_OFI_LOOPNIC_SAME_PORT");
}

void loopnic_cross_refuse(const char *feature)
{
	loopnic_say(FINDING_SAME_PORT, loopnic_fix_without_twins(),
		    "This program needs %s, which " LOOPNIC_CROSS_MODE " does not have. Without "
		    "that mode, traffic between two endpoints of one port cannot cross.",
		    feature);
}

/* A twin goes where a client of its owner would, so every process can work out its address. */
int loopnic_place_twin(const struct ip_addr *owner, int link, struct loopnic_placement *twin)
{
	const struct named_addr peer = { .ip = *owner, .scope = link };

	return loopnic_place_ends(NULL, NULL, &peer, LOOPNIC_PEER_OTHER, twin);
}

static bool move_domain(struct fi_domain_attr *attr, const char *device)
{
	const char *suffix = attr->name + strlen(loopnic_device_of(attr->name).text);
	char *name = strdup(text_format("%s%s", device, suffix).text);

	free(attr->name);
	attr->name = name;
	attr->domain = NULL;
	return name;
}

struct fi_info *loopnic_twin_info(const struct fi_info *info, const struct loopnic_placement *twin,
				  in_port_t port)
{
	struct fi_info *copy = loopnic_abi()->dupinfo(info);

	if (!copy)
		return NULL;
	loopnic_replace_address(&copy->dest_addr, &copy->dest_addrlen, NULL, 0, 0);
	if (!loopnic_replace_address(&copy->src_addr, &copy->src_addrlen, &twin->source, port,
				     twin->link) ||
	    (copy->domain_attr && copy->domain_attr->name &&
	     !move_domain(copy->domain_attr, twin->device))) {
		loopnic_abi()->freeinfo(copy);
		return NULL;
	}

	/* Without these, rxm registers each buffer that it has to, through verbs' cache. */
	copy->mode &= ~LOOPNIC_LEGACY_LOCAL_MR;
	if (copy->domain_attr)
		copy->domain_attr->mr_mode &= ~FI_MR_LOCAL;
	return copy;
}

bool loopnic_cross_serves(const struct fi_info *info)
{
	uint64_t caps;

	if (!info)
		return true;
	caps = info->caps | (info->tx_attr ? info->tx_attr->caps : 0) |
	       (info->rx_attr ? info->rx_attr->caps : 0) |
	       (info->domain_attr ? info->domain_attr->caps : 0);
	if (!(caps & LOOPNIC_CROSS_LACKS))
		return true;
	if (caps & FI_HMEM)
		loopnic_cross_refuse("FI_HMEM");
	else
		loopnic_cross_refuse(caps & FI_COLLECTIVE ? "FI_COLLECTIVE" : "FI_PEER");
	return false;
}

bool loopnic_cross_shares_progress(const struct fi_domain_attr *attr)
{
	return attr->threading == FI_THREAD_SAFE || attr->threading == FI_THREAD_DOMAIN;
}

void loopnic_cross_trim(struct fi_info *list)
{
	for (; list; list = list->next) {
		list->caps &= ~LOOPNIC_CROSS_LACKS;
		list->tx_attr->caps &= ~LOOPNIC_CROSS_LACKS;
		list->rx_attr->caps &= ~LOOPNIC_CROSS_LACKS;
		list->domain_attr->caps &= ~LOOPNIC_CROSS_LACKS;
		if (!loopnic_cross_shares_progress(list->domain_attr))
			list->domain_attr->threading = FI_THREAD_SAFE;
	}
}
