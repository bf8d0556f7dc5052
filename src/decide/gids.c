/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The paths of programs that address their peers by GID. */
#include "decide/choice.h"

#include <string.h>

#include "decide/checks.h"
#include "decide/environment.h"

#define GID_INDEX RIG_VERBS_PREFIX "GID_IDX"

const struct rig_gid *rig_gid_at(const struct rig *rig, const struct rig_port *port, int index)
{
	rig_foreach(gid, rig->gids)
		if (gid->index == index && !strcmp(gid->port, port->name))
			return gid;
	return NULL;
}

const struct rig_port *rig_port_with_gid(const struct rig *rig, const struct rig_ip *value,
					 const struct rig_port *own)
{
	const struct rig_port *found = NULL;

	rig_foreach(gid, rig->gids)
		if (rig_ip_equal(&gid->value, value))
			rig_foreach(port, rig->ports)
				if (!strcmp(gid->port, port->name) && (!own || found != own))
					found = port;
	return found;
}

static bool is_default_gid(const struct rig *rig, const struct rig_port *port,
			   const struct rig_ip *value)
{
	const struct rig_gid *first = port ? rig_gid_at(rig, port, 0) : NULL;

	return first && rig_ip_equal(&first->value, value);
}

bool rig_gids_need_no_address(const struct rig *rig, const struct rig_port *own,
			      const struct rig_gid *source, const struct rig_port *peer,
			      const struct rig_ip *destination)
{
	return source && !source->roce_v2 && is_default_gid(rig, own, &source->value) &&
	       is_default_gid(rig, peer, destination);
}

static const struct rig_addr *address_of(const struct rig *rig, const struct rig_port *port,
					 const struct rig_ip *gid)
{
	rig_foreach(addr, rig->addrs)
		if (rig_ip_equal(&addr->ip, gid) && rig_port_carries(rig, port, addr->link))
			return addr;
	return NULL;
}

/* Gives @path the addresses that its two GIDs stand for. False unless they are of one family. */
static bool find_addresses(const struct rig *rig, struct rig_path *path, const struct rig_ip *own,
			   const struct rig_ip *peer)
{
	path->addr[RIG_OWN] = address_of(rig, path->port[RIG_OWN], own);
	path->addr[RIG_PEER] = address_of(rig, path->port[RIG_PEER], peer);
	return path->addr[RIG_OWN] && path->addr[RIG_PEER] &&
	       rig_ip_family(own) == rig_ip_family(peer);
}

/* Both processes mostly have one environment, so the index has to serve on both ports. */
static struct rig_fix *fix_index(const struct rig *rig, struct rig_path path, int present)
{
	rig_foreach(own, rig->gids) {
		const struct rig_gid *peer = rig_gid_at(rig, path.port[RIG_PEER], own->index);

		if (own->index != present && !strcmp(own->port, path.port[RIG_OWN]->name) && peer &&
		    find_addresses(rig, &path, &own->value, &peer->value) &&
		    !rig_check_path(rig, &path, NULL))
			return rig_fix_export(GID_INDEX, rig_format("%d", own->index).text);
	}
	return present ? rig_fix_variable(&rig->environment, GID_INDEX) : rig_path_fix(&path);
}

static enum rig_effect check_gids(const struct rig *rig, struct rig_path path,
				  const struct rig_ip *destination, struct rig_findings *findings)
{
	const struct rig_port *own = path.port[RIG_OWN], *peer = path.port[RIG_PEER];
	struct rig_text setting = { "0" };
	const struct rig_gid *source, *alike;
	enum rig_effect effect;
	int index;

	rig_find_variable(&rig->environment, GID_INDEX, &setting);
	index = (int)rig_number(setting.text, 0);
	source = rig_gid_at(rig, own, index);
	alike = rig_gid_at(rig, peer, index);
	if (!destination->family && alike)
		destination = &alike->value;
	if (rig_gids_need_no_address(rig, own, source, peer, destination))
		return RIG_FINE;
	if (!source || !find_addresses(rig, &path, &source->value, destination))
		return rig_report_as(
			findings, RIG_FAILS, RIG_DEFAULT_GID, fix_index(rig, path, index),
			"verbs sends datagrams from GID %d. On %s and %s, that does not give two "
			"addresses of one family that their netdevs have.",
			index, own->name, peer->name);
	if (rig_stops_at_router(rig, &path))
		return rig_report_as(
			findings, RIG_FAILS, RIG_DEFAULT_GID, fix_index(rig, path, index),
			"verbs sends datagrams from GID %d, which is link-local. %s and %s are "
			"joined by a router, which does not pass such addresses on.",
			index, own->name, peer->name);
	effect = rig_check_links(rig, &path, findings);
	return rig_worse(effect, rig_check_path(rig, &path, findings));
}

static enum rig_effect check_datagram_port(const struct rig_port *port,
					   struct rig_findings *findings)
{
	if (port->transport == RIG_IWARP)
		return rig_report(findings, RIG_NO_DATAGRAMS, NULL,
				  "%s is iWARP, which has no datagrams. Use MSG or RDM endpoints.",
				  port->name);
	if (port->number != 1)
		return rig_report(
			findings, RIG_NO_DATAGRAMS, NULL,
			"verbs has datagrams only on a device's first port, and not on %s. "
			"Use MSG or RDM endpoints.",
			port->name);
	return RIG_FINE;
}

enum rig_effect rig_choose_for_datagrams(const struct rig *rig, const struct rig_request *request,
					 struct rig_choice *choice, struct rig_findings *findings)
{
	const struct rig_port *const *port = choice->path.port;
	struct rig_request ports_only = *request;
	enum rig_effect effect;

	*choice = (struct rig_choice){ 0 };
	ports_only.wants_no_address = true;
	if (request->peer_gid.family) {
		ports_only.peer = rig_port_with_gid(
			rig, &request->peer_gid,
			request->device ? rig_port_numbered(rig, request->device, 1) : NULL);
		if (!ports_only.peer)
			return rig_report(findings, RIG_NOT_ON_LOOP, NULL,
					  "The peer's GID %s is on no RDMA port of this host.",
					  rig_ip_text(&request->peer_gid).text);
	}
	effect = rig_choose(rig, &ports_only, choice, findings);
	for (int end = RIG_OWN; effect != RIG_REFUSES && end <= RIG_PEER && port[end]; end++)
		effect = rig_worse(effect, check_datagram_port(port[end], findings));
	if (effect == RIG_REFUSES || !port[RIG_OWN] || !port[RIG_PEER] ||
	    port[RIG_PEER] == port[RIG_OWN] || port[RIG_OWN]->transport == RIG_INFINIBAND)
		return effect;
	return rig_worse(effect, check_gids(rig, choice->path, &request->peer_gid, findings));
}
