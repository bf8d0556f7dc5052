/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* From the addresses that a program gave to rdma_cm, to those that cross. */
#include <string.h>

#include "pin.h"
#include "observe/observe.h"

/* A decision can be made twice, so it reads the one and writes the other. */
struct edit {
	const struct pin_ends *asked;
	struct pin_ends placed;
};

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

static void begin(struct edit *edit, int end, struct rig_request *request)
{
	edit->placed = *edit->asked;
	if (edit->asked->address[end].any.sa_family == AF_INET6)
		request->format_families = RIG_LINK_LOCAL | RIG_IPV6;
}

static void put(struct edit *edit, int end, const struct rig_ip *ip, int scope)
{
	rig_ip_to_sockaddr(ip, edit->asked->address[end].in.sin_port, scope,
			   &edit->placed.address[end]);
}

/* It takes the address that a connector which names it will use. That one says what is wrong. */
static enum rig_effect place_named(const struct rig *rig, struct rig_request *request,
				   struct rig_pin *pin, void *context,
				   struct rig_findings *findings)
{
	struct rig_findings unsaid = { 0 };
	struct edit *edit = context;

	begin(edit, RIG_OWN, request);
	request->destination = named(&edit->asked->address[RIG_OWN]);
	if (rig_pin_call(rig, request, false, pin, &unsaid) != RIG_REFUSES && pin->is_replaced)
		put(edit, RIG_OWN, &pin->choice.path.addr[RIG_PEER]->ip,
		    pin->choice.path.addr[RIG_PEER]->link);
	rig_findings_free(&unsaid);
	return RIG_FINE;
}

/* The any-address stays one, so that peers on other hosts are still heard. */
static enum rig_effect place_unnamed(const struct rig *rig, struct rig_request *request,
				     struct rig_pin *pin, void *context,
				     struct rig_findings *findings)
{
	struct edit *edit = context;
	struct rig_ip asked = rig_ip_from_sockaddr(&edit->asked->address[RIG_OWN].any);
	const struct rig_addr *own;
	enum rig_effect effect;

	begin(edit, RIG_OWN, request);
	effect = rig_pin_call(rig, request, false, pin, findings);
	if (effect == RIG_REFUSES)
		return effect;
	own = pin->choice.path.addr[RIG_OWN];
	put(edit, RIG_OWN, rig_ip_is_any(&asked) ? &(struct rig_ip){ own->ip.family } : &own->ip,
	    own->link);
	return effect;
}

static bool place(struct pin_ends *ends, pin_decision *decide)
{
	struct edit edit = { ends, *ends };

	if (!pin_decide(decide, &edit))
		return false;
	*ends = edit.placed;
	return true;
}

bool pin_place_listener(struct pin_ends *ends)
{
	const union rig_sockaddr *address = &ends->address[RIG_OWN];

	if (address->any.sa_family == AF_INET)
		ends->shown[RIG_OWN] = rig_ip_from_sockaddr(&address->any);
	else if (IN6_IS_ADDR_UNSPECIFIED(&address->in6.sin6_addr))
		return true;
	return place(ends, pin_names_port(address) ? place_named : place_unnamed);
}

/* "localhost" often resolves to ::1 first, while its listener is one of IPv4. */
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

static enum rig_effect place_connector(const struct rig *rig, struct rig_request *request,
				       struct rig_pin *pin, void *context,
				       struct rig_findings *findings)
{
	const struct rig_named *names[] = { &request->source, &request->destination };
	const struct rig_path *path = &pin->choice.path;
	struct edit *edit = context;
	const union rig_sockaddr *peer = &edit->asked->address[RIG_PEER];
	enum rig_effect effect;

	begin(edit, RIG_PEER, request);
	request->source = named(&edit->asked->address[RIG_OWN]);
	request->destination = named(&edit->asked->address[RIG_PEER]);
	if (!request->source.ip.family)
		request->device = pin_named_device();
	if (peer->any.sa_family == AF_INET6 && request->destination.localhost &&
	    has_ipv4_listener(rig, peer->in6.sin6_port))
		request->format_families = RIG_ANY_FAMILY;
	effect = rig_pin_call(rig, request, edit->asked->is_bound, pin, findings);
	edit->placed.is_elsewhere = pin->is_elsewhere;
	if (effect == RIG_REFUSES || pin->is_elsewhere)
		return effect;

	for (int end = RIG_OWN; end <= RIG_PEER; end++) {
		const union rig_sockaddr *asked = &edit->asked->address[end];
		const struct rig_ip *used = &path->addr[end]->ip;

		/* A link-local destination carries the sender's scope. */
		put(edit, end, used, path->addr[RIG_OWN]->link);
		if (pin->is_replaced && names[end]->ip.family &&
		    !rig_ip_equal(&names[end]->ip, used))
			rig_report_replaced(&names[end]->ip, used, findings);
		if (peer->any.sa_family == AF_INET6)
			edit->placed.shown[end] = (struct rig_ip){ AF_INET6, { [15] = 1 } };
		else if (asked->any.sa_family == AF_INET &&
			 (asked == peer || pin_names_port(asked)))
			edit->placed.shown[end] = rig_ip_from_sockaddr(&asked->any);
		else
			edit->placed.shown[end] = rig_ipv4_stand_in(rig, used);
	}
	return effect;
}

bool pin_place_connector(struct pin_ends *ends)
{
	return place(ends, place_connector);
}

static enum rig_effect place_request(const struct rig *rig, struct rig_request *request,
				     struct rig_pin *pin, void *context,
				     struct rig_findings *findings)
{
	struct edit *edit = context;

	for (int end = RIG_OWN; end <= RIG_PEER; end++) {
		struct rig_ip ip = rig_ip_from_sockaddr(&edit->asked->address[end].any);

		edit->placed.shown[end] = rig_ipv4_stand_in(rig, &ip);
	}
	return RIG_FINE;
}

void pin_place_request(struct pin_ends *ends)
{
	place(ends, place_request);
}
