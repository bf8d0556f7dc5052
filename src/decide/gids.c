/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The paths of programs that address their peers by GID. */
#include "decide/choice.h"

#include <string.h>

#include "decide/checks.h"
#include "decide/environment.h"

#define GID_INDEX VERBS_PREFIX "GID_IDX"

const struct gid *gid_at(const struct snapshot *snap, const struct port *port, int index)
{
	list_foreach(gid, snap->gids)
		if (gid->index == index && !strcmp(gid->port, port->name))
			return gid;
	return NULL;
}

const struct port *port_with_gid(const struct snapshot *snap, const struct ip_addr *value,
				 const struct port *own)
{
	const struct port *found = NULL;

	list_foreach(gid, snap->gids)
		if (ip_equal(&gid->value, value))
			list_foreach(port, snap->ports)
				if (!strcmp(gid->port, port->name) && (!own || found != own))
					found = port;
	return found;
}

static bool is_default_gid(const struct snapshot *snap, const struct port *port,
			   const struct ip_addr *value)
{
	const struct gid *first = port ? gid_at(snap, port, 0) : NULL;

	return first && ip_equal(&first->value, value);
}

bool gids_need_no_address(const struct snapshot *snap, const struct port *own,
			  const struct gid *source, const struct port *peer,
			  const struct ip_addr *destination)
{
	return source && !source->roce_v2 && is_default_gid(snap, own, &source->value) &&
	       is_default_gid(snap, peer, destination);
}

static const struct link_addr *address_of(const struct snapshot *snap, const struct port *port,
					  const struct ip_addr *gid)
{
	list_foreach(addr, snap->addrs)
		if (ip_equal(&addr->ip, gid) && port_carries(snap, port, addr->link))
			return addr;
	return NULL;
}

/* Gives @path the addresses that its two GIDs stand for. False unless they are of one family. */
static bool find_addresses(const struct snapshot *snap, struct path *path,
			   const struct ip_addr *own, const struct ip_addr *peer)
{
	path->addr[END_OWN] = address_of(snap, path->port[END_OWN], own);
	path->addr[END_PEER] = address_of(snap, path->port[END_PEER], peer);
	return path->addr[END_OWN] && path->addr[END_PEER] && ip_family(own) == ip_family(peer);
}

/* Both processes mostly have one environment, so the index has to serve on both ports. */
static struct fix *fix_index(const struct snapshot *snap, struct path path, int present)
{
	list_foreach(own, snap->gids) {
		const struct gid *peer = gid_at(snap, path.port[END_PEER], own->index);

		if (own->index != present && !strcmp(own->port, path.port[END_OWN]->name) && peer &&
		    find_addresses(snap, &path, &own->value, &peer->value) &&
		    !check_path(snap, &path, NULL))
			return fix_export(GID_INDEX, text_format("%d", own->index).text);
	}
	return present ? fix_variable(&snap->environment, GID_INDEX) : path_fix(&path);
}

static enum effect check_gids(const struct snapshot *snap, struct path path,
			      const struct ip_addr *destination, struct findings *findings)
{
	const struct port *own = path.port[END_OWN], *peer = path.port[END_PEER];
	struct text setting = { "0" };
	const struct gid *source, *alike;
	enum effect effect;
	int index;

	find_variable(&snap->environment, GID_INDEX, &setting);
	index = (int)text_to_number(setting.text, 0);
	source = gid_at(snap, own, index);
	alike = gid_at(snap, peer, index);
	if (!destination->family && alike)
		destination = &alike->value;
	if (gids_need_no_address(snap, own, source, peer, destination))
		return EFFECT_FINE;
	if (!source || !find_addresses(snap, &path, &source->value, destination))
		return add_finding_as(
			findings, EFFECT_FAILS, FINDING_DEFAULT_GID, fix_index(snap, path, index),
			"verbs sends datagrams from GID %d. On %s and %s, that does not give two "
			"addresses of one family that their netdevs have.",
			index, own->name, peer->name);
	if (stops_at_router(snap, &path))
		return add_finding_as(
			findings, EFFECT_FAILS, FINDING_DEFAULT_GID, fix_index(snap, path, index),
			"verbs sends datagrams from GID %d, which is link-local. %s and %s are "
			"joined by a router, which does not pass such addresses on.",
			index, own->name, peer->name);
	effect = check_links(snap, &path, findings);
	return effect_worse(effect, check_path(snap, &path, findings));
}

static enum effect check_datagram_port(const struct port *port, struct findings *findings)
{
	if (port->transport == TRANSPORT_IWARP)
		return add_finding(findings, FINDING_NO_DATAGRAMS, NULL,
				   "%s is iWARP, which has no datagrams. Use MSG or RDM endpoints.",
				   port->name);
	if (port->number != 1)
		return add_finding(
			findings, FINDING_NO_DATAGRAMS, NULL,
			"verbs has datagrams only on a device's first port, and not on %s. "
			"Use MSG or RDM endpoints.",
			port->name);
	return EFFECT_FINE;
}

enum effect choose_for_datagrams(const struct snapshot *snap, const struct path_request *request,
				 struct path_choice *choice, struct findings *findings)
{
	const struct port *const *port = choice->path.port;
	struct path_request ports_only = *request;
	enum effect effect;

	*choice = (struct path_choice){ 0 };
	ports_only.wants_no_address = true;
	if (request->peer_gid.family) {
		ports_only.peer = port_with_gid(
			snap, &request->peer_gid,
			request->device ? port_numbered(snap, request->device, 1) : NULL);
		if (!ports_only.peer)
			return add_finding(findings, FINDING_NOT_ON_LOOP, NULL,
					   "The peer's GID %s is on no RDMA port of this host.",
					   ip_text(&request->peer_gid).text);
	}
	effect = choose_path(snap, &ports_only, choice, findings);
	for (int end = END_OWN; effect != EFFECT_REFUSES && end <= END_PEER && port[end]; end++)
		effect = effect_worse(effect, check_datagram_port(port[end], findings));
	if (effect == EFFECT_REFUSES || !port[END_OWN] || !port[END_PEER] ||
	    port[END_PEER] == port[END_OWN] || port[END_OWN]->transport == TRANSPORT_INFINIBAND)
		return effect;
	return effect_worse(effect, check_gids(snap, choice->path, &request->peer_gid, findings));
}
