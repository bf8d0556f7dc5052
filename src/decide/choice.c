/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "decide/choice.h"

#include <string.h>

#include "decide/checks.h"
#include "decide/environment.h"

/* The state of one choice. Each step returns false once it has refused. */
struct decision {
	const struct snapshot *snap;
	const struct path_request *request;
	struct findings *findings;
	struct path_choice *choice;
	struct path named; /* the ports and addresses that the application named */
	struct loop loop;
	bool has_loop;
	enum effect effect;
};

/* Takes in the effect of a check, and returns false if it refuses. */
static bool goes_on(struct decision *d, enum effect effect)
{
	d->effect = effect_worse(d->effect, effect);
	return effect != EFFECT_REFUSES;
}

static struct fix *unset(const struct decision *d, const char *variable)
{
	return fix_variable(&d->snap->environment, variable);
}

static bool refuse_foreign_address(struct decision *d, const struct ip_addr *ip, const char *role)
{
	list_foreach(entry, d->snap->neighbours)
		if (ip_equal(&entry->ip, ip) && alias_target(d->snap, entry))
			return goes_on(d,
				       report_alias(d->snap, entry, EFFECT_REFUSES, d->findings));

	return goes_on(d,
		       add_finding(d->findings, FINDING_NOT_ON_LOOP, NULL,
				   "The %s %s is not an address of an RDMA port of this host. Use "
				   "an address of the loop, or localhost.",
				   role, ip_text(ip).text));
}

static bool can_have_address(struct decision *d, const struct port *port)
{
	return goes_on(d, check_port(d->snap, port, d->findings)) &&
	       goes_on(d, check_ipoib(d->snap, port, EFFECT_REFUSES, d->findings));
}

static bool locate_address(struct decision *d, int end, const struct named_addr *named, int near)
{
	const struct port *scoped;
	const struct link_addr *addr;

	if (!named->ip.family)
		return true;
	addr = find_addr(d->snap, &named->ip, near);
	d->named.addr[end] = addr;
	d->named.port[end] = addr ? port_of_link(d->snap, addr->link) : NULL;
	if (d->named.port[end])
		return true;

	/* A netdev that goes down loses its IPv6 addresses, so check its state first. */
	scoped = port_of_link(d->snap, named->scope);
	return (!scoped || can_have_address(d, scoped)) &&
	       refuse_foreign_address(d, &named->ip, end == END_OWN ? "source" : "peer");
}

static bool locate_device(struct decision *d)
{
	const char *device = d->request->device;
	const struct port *own = d->named.port[END_OWN];
	size_t matches = 0;

	if (!device || (own && !strcmp(own->device, device)))
		return true;
	list_foreach(port, d->snap->ports) {
		if (strcmp(port->device, device) != 0)
			continue;
		/* The members of a bond all carry its address. */
		if (own && !port_carries(d->snap, port, d->named.addr[END_OWN]->link))
			return goes_on(d,
				       add_finding(d->findings, FINDING_SIDE_CONFLICT, NULL,
						   "The source %s is on %s, but the domain is %s.",
						   ip_text(&d->request->source.ip).text,
						   port_text(d->snap, own).text, device));
		d->named.port[END_OWN] = matches++ ? NULL : port;
	}
	/* A device with several ports selects none of them. check_side() checks it later. */
	return matches ||
	       goes_on(d, add_finding(d->findings, FINDING_UNKNOWN_PORT, NULL,
				      "The domain \"%s\" is no RDMA device here.", device));
}

static bool locate(struct decision *d)
{
	const struct path_request *request = d->request;
	const struct link_addr *source;

	if (!goes_on(d, check_any_port(d->snap, d->findings)) ||
	    !locate_address(d, END_OWN, &request->source, request->source.scope))
		return false;
	source = d->named.addr[END_OWN];
	d->named.port[END_PEER] = request->peer;
	if (!locate_address(d, END_PEER, &request->destination,
			    source ? source->link : request->destination.scope) ||
	    !locate_device(d))
		return false;

	/* Programs reuse their first result as a source, so a guess would put both ends on A. */
	if (request->source.localhost && request->side == NO_SIDE && !d->named.port[END_OWN])
		return goes_on(d,
			       add_finding(d->findings, FINDING_LOOPBACK_SOURCE, NULL,
					   "A loopback source names neither port. Leave the source "
					   "out, or set FI_OFI_LOOPNIC_SIDE: a for the listener, b "
					   "for its peer."));
	return true;
}

static bool has_destination(const struct decision *d)
{
	return d->named.port[END_PEER] || d->request->destination.localhost;
}

static bool holds_named_ports(const struct decision *d, struct findings *findings)
{
	const struct loop_end *end = d->loop.end;

	for (int i = END_OWN; i <= END_PEER; i++) {
		const struct port *port = d->named.port[i];

		if (!port || loop_side(&d->loop, port) != NO_SIDE)
			continue;
		add_finding(
			findings, FINDING_NOT_ON_LOOP, NULL,
			"%s is not on the loop %s,%s (%s). Use an address of that loop, or name "
			"another in FI_OFI_LOOPNIC_PORTS.",
			port_text(d->snap, port).text, end[0].port->name, end[1].port->name,
			d->loop.origin);
		return false;
	}
	return true;
}

/* The setting; else what the application named; else the list of saved loops; else the only two
 * ports. */
static bool choose_loop(struct decision *d)
{
	const struct port *own = d->named.port[END_OWN], *peer = d->named.port[END_PEER];
	bool needed = d->request->ports || !own || d->request->destination.localhost;
	struct findings *findings = needed ? d->findings : NULL;

	if (d->request->ports)
		d->has_loop = loop_in_group(d->snap, d->request->ports, d->named.port, &d->loop,
					    findings);
	else
		d->has_loop = loop_implied(d->snap, own ? own : peer, &d->loop, findings);
	d->has_loop = d->has_loop && holds_named_ports(d, findings);

	d->choice->takes_only_ports =
		d->has_loop && needed && !d->request->ports && !d->snap->saved_loops.count;
	if (d->has_loop)
		d->choice->loop_reason = d->loop.origin;
	else
		d->choice->loop_reason = peer ? "named by the application" : "not needed yet";
	return d->has_loop || !needed || goes_on(d, EFFECT_REFUSES);
}

static enum side side_for_reason(struct decision *d, const char *reason, enum side side)
{
	d->choice->side_reason = reason;
	return side;
}

/* A domain of several ports names a side if it has just one end of the loop. */
static const struct port *named_port(const struct decision *d)
{
	const struct port *a = d->loop.end[SIDE_A].port, *b = d->loop.end[SIDE_B].port;
	const char *device = d->request->device;

	if (d->named.port[END_OWN] || !device || !strcmp(a->device, b->device))
		return d->named.port[END_OWN];
	if (!strcmp(a->device, device))
		return a;
	return strcmp(b->device, device) ? NULL : b;
}

static enum side choose_side(struct decision *d)
{
	const struct port *own = named_port(d), *peer = d->named.port[END_PEER];
	const struct path_request *request = d->request;

	if (own)
		return side_for_reason(d, "the application named it", loop_side(&d->loop, own));
	if (peer && !(request->has_twin && request->side != NO_SIDE))
		return side_for_reason(d, "it is opposite the destination",
				       opposite_side(loop_side(&d->loop, peer)));
	if (request->side != NO_SIDE)
		return side_for_reason(d, "FI_OFI_LOOPNIC_SIDE says so", request->side);
	if (request->destination.localhost)
		return side_for_reason(d, "localhost means side a", SIDE_B);
	if (request->rank_side != NO_SIDE)
		return side_for_reason(d, "of the launcher's local rank", request->rank_side);
	d->choice->has_default_side = true;
	return side_for_reason(d, "it is the default", SIDE_A);
}

static bool check_side(struct decision *d, const struct port *own)
{
	const struct path_request *request = d->request;
	enum side side = d->choice->side;

	if (side != NO_SIDE && request->side != NO_SIDE && request->side != side) {
		if (!named_port(d))
			return goes_on(
				d, add_finding(d->findings, FINDING_SAME_PORT,
					       unset(d, "FI_OFI_LOOPNIC_SIDE"),
					       "FI_OFI_LOOPNIC_SIDE puts this end on %s, which is "
					       "the destination's own port.",
					       port_text(d->snap, d->named.port[END_PEER]).text));
		return goes_on(d,
			       add_finding(d->findings, FINDING_SIDE_CONFLICT,
					   unset(d, "FI_OFI_LOOPNIC_SIDE"),
					   "FI_OFI_LOOPNIC_SIDE says %c, but the application named "
					   "%s, which is side %c.",
					   'a' + request->side, port_text(d->snap, own).text,
					   'a' + side));
	}
	if (request->device && strcmp(request->device, own->device) != 0)
		return goes_on(d, add_finding(d->findings, FINDING_SIDE_CONFLICT, NULL,
					      "The domain is %s, but this end belongs on %s.",
					      request->device, port_text(d->snap, own).text));
	return true;
}

static unsigned int allowed_families(const struct decision *d)
{
	const struct link_addr *own = d->named.addr[END_OWN], *peer = d->named.addr[END_PEER];

	if (own || peer)
		return ip_family(own ? &own->ip : &peer->ip);
	return d->request->families & d->request->format_families;
}

static bool refuse_no_address(struct decision *d, const struct loop_end end[2])
{
	unsigned int families = allowed_families(d);

	if (!families)
		return goes_on(d, add_finding(d->findings, FINDING_NO_ADDRESS,
					      unset(d, "FI_OFI_LOOPNIC_FAMILY"),
					      "The application's address format cannot hold the "
					      "family that FI_OFI_LOOPNIC_FAMILY asks for."));
	return goes_on(d, report_no_address(d->snap, end[END_OWN].port, end[END_PEER].port,
					    families, d->findings));
}

/* With no loop known, the address is one that would suit some other port as the peer. */
static const struct link_addr *address_without_loop(const struct decision *d,
						    const struct port *own)
{
	unsigned int families = allowed_families(d);
	const struct link_addr *addr;

	list_foreach(port, d->snap->ports) {
		struct loop_end end[2] = { { .port = own }, { .port = port } };
		struct path path = { 0 };

		if (port != own && choose_addresses(d->snap, end, families & FAMILY_IPV4, &path) &&
		    !check_path(d->snap, &path, NULL))
			return path.addr[END_OWN];
	}
	addr = port_addr(d->snap, own, families & FAMILY_LINK_LOCAL);
	return addr ? addr : port_addr(d->snap, own, families);
}

static bool choose_own_address(struct decision *d, const struct port *own)
{
	struct loop_end end[2] = { { .port = own } };
	struct path *path = &d->choice->path;

	*path = d->named;
	if (d->request->wants_no_address)
		return goes_on(d, check_port(d->snap, own, d->findings));
	if (!can_have_address(d, own))
		return false;
	if (!path->addr[END_OWN])
		path->addr[END_OWN] = address_without_loop(d, own);
	return path->addr[END_OWN] || refuse_no_address(d, end);
}

enum effect report_same_port(const struct snapshot *snap, const struct port *port,
			     enum same_port_policy policy, struct findings *findings)
{
	bool warns = policy == SAME_PORT_WARN;

	if (policy == SAME_PORT_ALLOW)
		return EFFECT_FINE;
	if (policy == SAME_PORT_RANKS)
		return add_finding(
			findings, FINDING_SAME_PORT,
			fix_export("FI_OFI_LOOPNIC_SAME_PORT", "allow"),
			"This rank and a peer are both on %s, so their traffic would stay inside "
			"that device. With more than two ranks, only libfabric's RDM endpoints "
			"over "
			"ofi_rxm can all cross. The fix lets that traffic stay.",
			port_text(snap, port).text);
	return add_finding_as(findings, warns ? EFFECT_WARNS : EFFECT_REFUSES, FINDING_SAME_PORT,
			      NULL,
			      "This end and a peer are both on %s, so their traffic %s inside "
			      "that device. %s",
			      port_text(snap, port).text, warns ? "stays" : "would stay",
			      warns ? "If it is meant to stay, set FI_OFI_LOOPNIC_SAME_PORT=allow."
				    : "Put one of them on the other side.");
}

static bool choose_on_same_port(struct decision *d, const struct port *own)
{
	if (!goes_on(d, report_same_port(d->snap, own, d->request->same_port, d->findings)))
		return false;
	d->named.port[END_OWN] = own;
	if (!d->named.addr[END_OWN])
		d->named.addr[END_OWN] = d->named.addr[END_PEER];
	return choose_own_address(d, own);
}

/* If "auto" skipped the peer's family because of a fault, that fault is reported. */
static bool refuse_other_family(struct decision *d, const struct loop_end end[2])
{
	enum ip_family family = ip_family(&d->named.addr[END_PEER]->ip);
	const char *setting = family == FAMILY_LINK_LOCAL ? "link-local" : "ipv6";
	struct path path = d->named;

	path.addr[END_OWN] = NULL;
	if (!choose_addresses(d->snap, end, family, &path))
		report_no_address(d->snap, end[END_OWN].port, end[END_PEER].port, family,
				  d->findings);
	else if (!check_path(d->snap, &path, d->findings))
		add_finding(d->findings, FINDING_NO_ADDRESS,
			    fix_export("FI_OFI_LOOPNIC_FAMILY",
				       family == FAMILY_IPV4 ? "ipv4" : setting),
			    "This end's %s cannot reach %s, which is of another family. Give both "
			    "ends the same one.",
			    ip_text(&d->request->source.ip).text,
			    ip_text(&d->request->destination.ip).text);
	for (size_t i = 0; d->findings && i < d->findings->list.count; i++)
		d->findings->list.items[i].effect = EFFECT_REFUSES;
	return goes_on(d, EFFECT_REFUSES);
}

static bool choose_crossing(struct decision *d, const struct loop_end end[2])
{
	const struct port *own = end[END_OWN].port;
	struct path *path = &d->choice->path;
	bool names_only_itself = d->named.port[END_OWN] && !has_destination(d);

	/* The other port's state does not matter yet. The peer is checked on connecting. */
	if (names_only_itself &&
	    (d->named.addr[END_OWN] || check_ports(d->snap, own, end[END_PEER].port, NULL)))
		return choose_own_address(d, own);
	if (!goes_on(d, check_ports(d->snap, own, end[END_PEER].port, d->findings)))
		return false;
	if (d->request->wants_no_address) {
		*path = (struct path){ .port = { own, end[END_PEER].port } };
		return true;
	}
	if (!goes_on(d, check_loop_ipoib(d->snap, own, end[END_PEER].port, EFFECT_REFUSES,
					 d->findings)))
		return false;
	if (d->named.addr[END_PEER] &&
	    ip_family(&d->named.addr[END_PEER]->ip) != allowed_families(d))
		return refuse_other_family(d, end);

	*path = d->named;
	if (!choose_addresses(d->snap, end, allowed_families(d), path))
		return refuse_no_address(d, end);
	d->choice->tentative = path->addr[END_OWN]->tentative || path->addr[END_PEER]->tentative;
	return goes_on(d, check_links(d->snap, path, d->findings)) &&
	       goes_on(d, check_path(d->snap, path, d->findings));
}

/* The any-address that takes every client, or none if the listener has to bind its own. */
static struct ip_addr wildcard_address(const struct decision *d, const struct port *port)
{
	unsigned int families = allowed_families(d);

	if (!link_by_index(d->snap, port->link)->ipv6)
		families &= FAMILY_IPV4;
	if (families == FAMILY_IPV4)
		return (struct ip_addr){ .family = AF_INET };
	/* iWARP's listener is a socket of one family. */
	if ((families & FAMILY_IPV4) &&
	    (port->transport == TRANSPORT_IWARP || d->snap->host.bind_v6_only))
		return (struct ip_addr){ 0 };
	return (struct ip_addr){ .family = AF_INET6 };
}

static bool decide(struct decision *d)
{
	const struct path_request *request = d->request;
	struct loop_end end[2] = { 0 };

	if (!locate(d) || !choose_loop(d))
		return false;

	end[END_OWN].port = d->named.port[END_OWN];
	end[END_PEER].port = d->named.port[END_PEER];
	if (d->has_loop) {
		d->choice->side = choose_side(d);
		end[END_OWN] = d->loop.end[d->choice->side];
		end[END_PEER] = d->loop.end[opposite_side(d->choice->side)];
	}
	if (end[END_OWN].port == d->named.port[END_PEER])
		return choose_on_same_port(d, end[END_OWN].port);
	if (!check_side(d, end[END_OWN].port))
		return false;
	if (!end[END_PEER].port)
		return choose_own_address(d, end[END_OWN].port);

	if (request->may_be_wildcard && request->side == NO_SIDE && !request->device &&
	    !d->named.port[END_OWN] && !has_destination(d)) {
		d->choice->side = side_for_reason(d, "it listens by default", SIDE_A);
		memcpy(end, d->loop.end, sizeof(end));
		d->choice->wildcard = wildcard_address(d, end[END_OWN].port);
	}
	return choose_crossing(d, end);
}

enum effect choose_path(const struct snapshot *snap, const struct path_request *request,
			struct path_choice *choice, struct findings *findings)
{
	struct decision d = {
		.snap = snap,
		.request = request,
		.findings = findings,
		.choice = choice,
	};

	*choice = (struct path_choice){
		.side = NO_SIDE,
		.side_reason = "the application named it",
	};
	if (!decide(&d))
		return EFFECT_REFUSES;
	if (choice->path.addr[END_OWN] && choice->path.addr[END_OWN]->tentative) {
		choice->tentative = true;
		return report_tentative(snap, choice->path.addr[END_OWN], findings);
	}
	return d.effect;
}

static bool is_same_name(const struct named_addr *a, const struct named_addr *b)
{
	return ip_equal(&a->ip, &b->ip) && a->scope == b->scope && a->localhost == b->localhost;
}

static bool is_same_text(const char *a, const char *b)
{
	return a && b ? !strcmp(a, b) : a == b;
}

bool same_request(const struct path_request *a, const struct path_request *b)
{
	return is_same_name(&a->source, &b->source) &&
	       is_same_name(&a->destination, &b->destination) &&
	       ip_equal(&a->peer_gid, &b->peer_gid) && a->peer == b->peer &&
	       is_same_text(a->device, b->device) && is_same_text(a->ports, b->ports) &&
	       a->side == b->side && a->rank_side == b->rank_side && a->families == b->families &&
	       a->format_families == b->format_families && a->same_port == b->same_port &&
	       a->may_be_wildcard == b->may_be_wildcard &&
	       a->wants_no_address == b->wants_no_address && a->has_twin == b->has_twin;
}

enum effect choose_for_verbs(const struct snapshot *snap, const struct path_request *request,
			     struct path_choice *choice, struct findings *findings)
{
	struct path_request ports_only = *request;

	ports_only.wants_no_address = true;
	if (choose_path(snap, request, choice, NULL) >= EFFECT_FAILS &&
	    !choose_path(snap, &ports_only, choice, NULL) &&
	    goes_without_addresses(snap, choice->path.port))
		return EFFECT_FINE;
	return choose_path(snap, request, choice, findings);
}
