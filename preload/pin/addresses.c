/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* From the addresses that a program gave to rdma_cm, to those that cross. */
#include <string.h>

#include "pin.h"
#include "observe/observe.h"

bool pin_copy_address(const struct sockaddr *address, union ip_sockaddr *copy)
{
	*copy = (union ip_sockaddr){ 0 };
	if (address && address->sa_family == AF_INET)
		memcpy(copy, (const void *)address, sizeof(copy->in));
	else if (address && address->sa_family == AF_INET6)
		memcpy(copy, (const void *)address, sizeof(copy->in6));
	return copy->any.sa_family;
}

bool pin_names_port(const union ip_sockaddr *address)
{
	struct ip_addr ip = ip_from_sockaddr(&address->any);

	return ip.family && !ip_is_any(&ip) && !ip_is_loopback(&ip);
}

static struct named_addr named(const union ip_sockaddr *address)
{
	if (!pin_names_port(address))
		return (struct named_addr){ .localhost = true };
	return (struct named_addr){
		ip_from_sockaddr(&address->any),
		address->any.sa_family == AF_INET6 ? (int)address->in6.sin6_scope_id : 0,
	};
}

static void set_ip(union ip_sockaddr *address, const struct ip_addr *ip, int scope)
{
	ip_to_sockaddr(ip, address->in.sin_port, scope, address);
}

static enum effect place_listener(struct pin_query *query, const void *asked, void *placed)
{
	union ip_sockaddr *own = placed;
	const struct path *path = &query->pin.choice.path;
	struct ip_addr ip = ip_from_sockaddr(asked);
	enum effect effect;

	*own = *(const union ip_sockaddr *)asked;
	if (own->any.sa_family == AF_INET6)
		query->request.format_families = FAMILY_LINK_LOCAL | FAMILY_IPV6;
	if (pin_names_port(own))
		query->request.destination = named(own);
	effect = pin_call(query->snap, &query->request, false, &query->pin, query->findings);

	/* Take the address that a connector which names this one will use. It reports the faults.
	 */
	if (pin_names_port(own)) {
		if (effect != EFFECT_REFUSES && query->pin.is_replaced)
			set_ip(own, &path->addr[END_PEER]->ip, path->addr[END_PEER]->link);
		findings_free(query->findings);
		return EFFECT_FINE;
	}
	if (effect == EFFECT_REFUSES)
		return effect;
	/* The any-address stays one, so that peers on other hosts can still connect. */
	if (ip_is_any(&ip))
		set_ip(own, &(struct ip_addr){ path->addr[END_OWN]->ip.family }, 0);
	else
		set_ip(own, &path->addr[END_OWN]->ip, path->addr[END_OWN]->link);
	return effect;
}

/*
 * A later listener on IPv4's any-address gets the family of the first, as if that had stayed open.
 * Reading the host again would delay it: perftest tells its client to connect before it listens.
 */
static bool place_any_listener(const union ip_sockaddr *asked, union ip_sockaddr *placed)
{
	static atomic_int family;

	if (family)
		set_ip(placed, &(struct ip_addr){ family }, 0);
	else if (pin_decide(place_listener, asked, placed))
		family = placed->any.sa_family;
	else
		return false;
	return true;
}

bool pin_place_listener(struct pin_ends asked, struct pin_ends *placed)
{
	const union ip_sockaddr *own = &asked.address[END_OWN];

	*placed = asked;
	if (own->any.sa_family == AF_INET)
		placed->shown[END_OWN] = ip_from_sockaddr(&own->any);
	else if (IN6_IS_ADDR_UNSPECIFIED(&own->in6.sin6_addr))
		return true;
	if (own->any.sa_family == AF_INET && own->in.sin_addr.s_addr == INADDR_ANY)
		return place_any_listener(own, &placed->address[END_OWN]);
	return pin_decide(place_listener, own, &placed->address[END_OWN]);
}

/* "localhost" often resolves to ::1 first, while the listener is on IPv4. */
static bool has_ipv4_listener(const struct snapshot *snap, in_port_t port)
{
	struct resources resources;
	bool found = false;

	observe_resources(snap, &resources);
	list_foreach(id, resources.cm_ids)
		found |= id->listening && id->source.port == ntohs(port) &&
			 id->source.ip.family == AF_INET;
	resources_free(&resources);
	return found;
}

static enum effect place_connector(struct pin_query *query, const void *from, void *to)
{
	struct path_request *request = &query->request;
	const struct named_addr *names[] = { &request->source, &request->destination };
	const struct path *path = &query->pin.choice.path;
	const struct pin_ends *asked = from;
	const union ip_sockaddr *peer = &asked->address[END_PEER];
	struct pin_ends *placed = to;
	enum effect effect;

	request->source = named(&asked->address[END_OWN]);
	request->destination = named(peer);
	if (!request->source.ip.family)
		request->device = pin_named_device();
	if (peer->any.sa_family == AF_INET6 &&
	    !(request->destination.localhost &&
	      has_ipv4_listener(query->snap, peer->in6.sin6_port)))
		request->format_families = FAMILY_LINK_LOCAL | FAMILY_IPV6;
	effect = pin_call(query->snap, request, asked->is_bound, &query->pin, query->findings);
	*placed = *asked;
	placed->is_elsewhere = query->pin.is_elsewhere;
	if (placed->is_elsewhere)
		query->elsewhere = request->destination.ip;
	if (effect == EFFECT_REFUSES || placed->is_elsewhere)
		return effect;

	for (int end = END_OWN; end <= END_PEER; end++) {
		const union ip_sockaddr *given = &asked->address[end];
		const struct ip_addr *used = &path->addr[end]->ip;

		/* A link-local destination carries the sender's scope. */
		set_ip(&placed->address[end], used, path->addr[END_OWN]->link);
		if (query->pin.is_replaced && names[end]->ip.family &&
		    !ip_equal(&names[end]->ip, used))
			report_replaced(&names[end]->ip, used, query->findings);
		if (peer->any.sa_family == AF_INET6)
			placed->shown[end] = (struct ip_addr){ AF_INET6, { [15] = 1 } };
		else if (given->any.sa_family == AF_INET &&
			 (given == peer || pin_names_port(given)))
			placed->shown[end] = ip_from_sockaddr(&given->any);
		else
			placed->shown[end] = ipv4_stand_in(query->snap, used);
	}
	return effect;
}

bool pin_place_connector(struct pin_ends asked, struct pin_ends *placed)
{
	return pin_decide(place_connector, &asked, placed);
}

static enum effect mask_request(struct pin_query *query, const void *asked, void *placed)
{
	const struct rdma_addr *addresses = asked;
	struct ip_addr own = ip_from_sockaddr(&addresses->src_addr);
	struct ip_addr peer = ip_from_sockaddr(&addresses->dst_addr), *shown = placed;

	shown[END_OWN] = ipv4_stand_in(query->snap, &own);
	shown[END_PEER] = ipv4_stand_in(query->snap, &peer);
	return EFFECT_FINE;
}

void pin_mask_request(const struct rdma_cm_id *id, struct ip_addr shown[2])
{
	pin_decide(mask_request, &id->route.addr, shown);
}
