/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* From the addresses that a program gave to rdma_cm, to those that cross. */
#include <string.h>

#include "pin.h"
#include "observe/observe.h"

bool pin_copy_address(const struct sockaddr *address, union rig_sockaddr *copy)
{
	*copy = (union rig_sockaddr){ 0 };
	if (address && address->sa_family == AF_INET)
		memcpy(copy, (const void *)address, sizeof(copy->in));
	else if (address && address->sa_family == AF_INET6)
		memcpy(copy, (const void *)address, sizeof(copy->in6));
	return copy->any.sa_family;
}

bool pin_names_port(const union rig_sockaddr *address)
{
	struct rig_ip ip = rig_ip_from_sockaddr(&address->any);

	return ip.family && !rig_ip_is_any(&ip) && !rig_ip_is_loopback(&ip);
}

static struct rig_named named(const union rig_sockaddr *address)
{
	if (!pin_names_port(address))
		return (struct rig_named){ .localhost = true };
	return (struct rig_named){
		rig_ip_from_sockaddr(&address->any),
		address->any.sa_family == AF_INET6 ? (int)address->in6.sin6_scope_id : 0,
	};
}

static void set_ip(union rig_sockaddr *address, const struct rig_ip *ip, int scope)
{
	rig_ip_to_sockaddr(ip, address->in.sin_port, scope, address);
}

static enum rig_effect place_listener(struct pin_query *query, const void *asked, void *placed)
{
	union rig_sockaddr *own = placed;
	const struct rig_path *path = &query->pin.choice.path;
	struct rig_ip ip = rig_ip_from_sockaddr(asked);
	enum rig_effect effect;

	*own = *(const union rig_sockaddr *)asked;
	if (own->any.sa_family == AF_INET6)
		query->request.format_families = RIG_LINK_LOCAL | RIG_IPV6;
	if (pin_names_port(own))
		query->request.destination = named(own);
	effect = rig_pin_call(query->rig, &query->request, false, &query->pin, query->findings);

	/* Take the address that a connector which names this one will use. It reports the faults.
	 */
	if (pin_names_port(own)) {
		if (effect != RIG_REFUSES && query->pin.is_replaced)
			set_ip(own, &path->addr[RIG_PEER]->ip, path->addr[RIG_PEER]->link);
		rig_findings_free(query->findings);
		return RIG_FINE;
	}
	if (effect == RIG_REFUSES)
		return effect;
	/* The any-address stays one, so that peers on other hosts can still connect. */
	if (rig_ip_is_any(&ip))
		set_ip(own, &(struct rig_ip){ path->addr[RIG_OWN]->ip.family }, 0);
	else
		set_ip(own, &path->addr[RIG_OWN]->ip, path->addr[RIG_OWN]->link);
	return effect;
}

/*
 * A later listener on IPv4's any-address gets the family of the first, as if that had stayed open.
 * Reading the host again would delay it: perftest tells its client to connect before it listens.
 */
static bool place_any_listener(const union rig_sockaddr *asked, union rig_sockaddr *placed)
{
	static atomic_int family;

	if (family)
		set_ip(placed, &(struct rig_ip){ family }, 0);
	else if (pin_decide(place_listener, asked, placed))
		family = placed->any.sa_family;
	else
		return false;
	return true;
}

bool pin_place_listener(struct pin_ends asked, struct pin_ends *placed)
{
	const union rig_sockaddr *own = &asked.address[RIG_OWN];

	*placed = asked;
	if (own->any.sa_family == AF_INET)
		placed->shown[RIG_OWN] = rig_ip_from_sockaddr(&own->any);
	else if (IN6_IS_ADDR_UNSPECIFIED(&own->in6.sin6_addr))
		return true;
	if (own->any.sa_family == AF_INET && own->in.sin_addr.s_addr == INADDR_ANY)
		return place_any_listener(own, &placed->address[RIG_OWN]);
	return pin_decide(place_listener, own, &placed->address[RIG_OWN]);
}

/* "localhost" often resolves to ::1 first, while the listener is on IPv4. */
static bool has_ipv4_listener(const struct rig *rig, in_port_t port)
{
	struct rig_resources resources;
	bool found = false;

	rig_observe_resources(rig, &resources);
	rig_foreach(id, resources.cm_ids)
		found |= id->listening && id->source.port == ntohs(port) &&
			 id->source.ip.family == AF_INET;
	rig_resources_free(&resources);
	return found;
}

static enum rig_effect place_connector(struct pin_query *query, const void *from, void *to)
{
	struct rig_request *request = &query->request;
	const struct rig_named *names[] = { &request->source, &request->destination };
	const struct rig_path *path = &query->pin.choice.path;
	const struct pin_ends *asked = from;
	const union rig_sockaddr *peer = &asked->address[RIG_PEER];
	struct pin_ends *placed = to;
	enum rig_effect effect;

	request->source = named(&asked->address[RIG_OWN]);
	request->destination = named(peer);
	if (!request->source.ip.family)
		request->device = pin_named_device();
	if (peer->any.sa_family == AF_INET6 &&
	    !(request->destination.localhost && has_ipv4_listener(query->rig, peer->in6.sin6_port)))
		request->format_families = RIG_LINK_LOCAL | RIG_IPV6;
	effect = rig_pin_call(query->rig, request, asked->is_bound, &query->pin, query->findings);
	*placed = *asked;
	placed->is_elsewhere = query->pin.is_elsewhere;
	if (placed->is_elsewhere)
		query->elsewhere = request->destination.ip;
	if (effect == RIG_REFUSES || placed->is_elsewhere)
		return effect;

	for (int end = RIG_OWN; end <= RIG_PEER; end++) {
		const union rig_sockaddr *given = &asked->address[end];
		const struct rig_ip *used = &path->addr[end]->ip;

		/* A link-local destination carries the sender's scope. */
		set_ip(&placed->address[end], used, path->addr[RIG_OWN]->link);
		if (query->pin.is_replaced && names[end]->ip.family &&
		    !rig_ip_equal(&names[end]->ip, used))
			rig_report_replaced(&names[end]->ip, used, query->findings);
		if (peer->any.sa_family == AF_INET6)
			placed->shown[end] = (struct rig_ip){ AF_INET6, { [15] = 1 } };
		else if (given->any.sa_family == AF_INET &&
			 (given == peer || pin_names_port(given)))
			placed->shown[end] = rig_ip_from_sockaddr(&given->any);
		else
			placed->shown[end] = rig_ipv4_stand_in(query->rig, used);
	}
	return effect;
}

bool pin_place_connector(struct pin_ends asked, struct pin_ends *placed)
{
	return pin_decide(place_connector, &asked, placed);
}

static enum rig_effect mask_request(struct pin_query *query, const void *asked, void *placed)
{
	const struct rdma_addr *addresses = asked;
	struct rig_ip own = rig_ip_from_sockaddr(&addresses->src_addr);
	struct rig_ip peer = rig_ip_from_sockaddr(&addresses->dst_addr), *shown = placed;

	shown[RIG_OWN] = rig_ipv4_stand_in(query->rig, &own);
	shown[RIG_PEER] = rig_ipv4_stand_in(query->rig, &peer);
	return RIG_FINE;
}

void pin_mask_request(const struct rdma_cm_id *id, struct rig_ip shown[2])
{
	pin_decide(mask_request, &id->route.addr, shown);
}
