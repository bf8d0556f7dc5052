/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "decide/choice.h"

#include <string.h>

#include "decide/checks.h"
#include "decide/environment.h"

/* The state of one choice. Each step returns false once it has refused. */
struct decision {
	const struct rig *rig;
	const struct rig_request *request;
	struct rig_findings *findings;
	struct rig_choice *choice;
	struct rig_path named; /* the ports and addresses that the application named */
	struct rig_loop loop;
	bool has_loop;
	enum rig_effect effect;
};

/* Takes in the effect of a check, and returns false if it refuses. */
static bool goes_on(struct decision *d, enum rig_effect effect)
{
	d->effect = rig_worse(d->effect, effect);
	return effect != RIG_REFUSES;
}

static struct rig_fix *unset(const struct decision *d, const char *variable)
{
	return rig_fix_variable(&d->rig->environment, variable);
}

static bool refuse_foreign_address(struct decision *d, const struct rig_ip *ip, const char *role)
{
	rig_foreach(entry, d->rig->neighbours)
		if (rig_ip_equal(&entry->ip, ip) && rig_alias_target(d->rig, entry))
			return goes_on(d,
				       rig_report_alias(d->rig, entry, RIG_REFUSES, d->findings));

	return goes_on(d,
		       rig_report(d->findings, RIG_NOT_ON_LOOP, NULL,
				  "The %s %s is not an address of an RDMA port of this host. Use "
				  "an address of the loop, or localhost.",
				  role, rig_ip_text(ip).text));
}

static bool can_have_address(struct decision *d, const struct rig_port *port)
{
	return goes_on(d, rig_check_port(d->rig, port, d->findings)) &&
	       goes_on(d, rig_check_ipoib(d->rig, port, RIG_REFUSES, d->findings));
}

static bool locate_address(struct decision *d, int end, const struct rig_named *named, int near)
{
	const struct rig_port *scoped;
	const struct rig_addr *addr;

	if (!named->ip.family)
		return true;
	addr = rig_find_addr(d->rig, &named->ip, near);
	d->named.addr[end] = addr;
	d->named.port[end] = addr ? rig_port_of_link(d->rig, addr->link) : NULL;
	if (d->named.port[end])
		return true;

	/* A netdev that goes down loses its IPv6 addresses, so check its state first. */
	scoped = rig_port_of_link(d->rig, named->scope);
	return (!scoped || can_have_address(d, scoped)) &&
	       refuse_foreign_address(d, &named->ip, end == RIG_OWN ? "source" : "peer");
}

static bool locate_device(struct decision *d)
{
	const char *device = d->request->device;
	const struct rig_port *own = d->named.port[RIG_OWN];
	size_t matches = 0;

	if (!device || (own && !strcmp(own->device, device)))
		return true;
	rig_foreach(port, d->rig->ports) {
		if (strcmp(port->device, device) != 0)
			continue;
		/* The members of a bond all carry its address. */
		if (own && !rig_port_carries(d->rig, port, d->named.addr[RIG_OWN]->link))
			return goes_on(d,
				       rig_report(d->findings, RIG_SIDE_CONFLICT, NULL,
						  "The source %s is on %s, but the domain is %s.",
						  rig_ip_text(&d->request->source.ip).text,
						  rig_port_text(d->rig, own).text, device));
		d->named.port[RIG_OWN] = matches++ ? NULL : port;
	}
	/* A device with several ports selects none of them. check_side() checks it later. */
	return matches ||
	       goes_on(d, rig_report(d->findings, RIG_UNKNOWN_PORT, NULL,
				     "The domain \"%.100s\" is no RDMA device here.", device));
}

static bool locate(struct decision *d)
{
	const struct rig_request *request = d->request;
	const struct rig_addr *source;

	if (!goes_on(d, rig_check_any_port(d->rig, d->findings)) ||
	    !locate_address(d, RIG_OWN, &request->source, request->source.scope))
		return false;
	source = d->named.addr[RIG_OWN];
	d->named.port[RIG_PEER] = request->peer;
	if (!locate_address(d, RIG_PEER, &request->destination,
			    source ? source->link : request->destination.scope) ||
	    !locate_device(d))
		return false;

	/* Programs reuse their first result as a source, so a guess would put both ends on A. */
	if (request->source.localhost && request->side == RIG_NO_SIDE && !d->named.port[RIG_OWN])
		return goes_on(d,
			       rig_report(d->findings, RIG_LOOPBACK_SOURCE, NULL,
					  "A loopback source names neither port. Leave the source "
					  "out, or set FI_OFI_LOOPNIC_SIDE: a for the listener, b "
					  "for its peer."));
	return true;
}

static bool has_destination(const struct decision *d)
{
	return d->named.port[RIG_PEER] || d->request->destination.localhost;
}

static bool holds_named_ports(const struct decision *d, struct rig_findings *findings)
{
	const struct rig_end *end = d->loop.end;

	for (int i = RIG_OWN; i <= RIG_PEER; i++) {
		const struct rig_port *port = d->named.port[i];

		if (!port || rig_loop_side(&d->loop, port) != RIG_NO_SIDE)
			continue;
		rig_report(findings, RIG_NOT_ON_LOOP, NULL,
			   "%s is not on the loop %s,%s (%s). Use an address of that loop, or name "
			   "another in FI_OFI_LOOPNIC_PORTS.",
			   rig_port_text(d->rig, port).text, end[0].port->name, end[1].port->name,
			   d->loop.origin);
		return false;
	}
	return true;
}

/* The setting; else what the application named; else the record; else the only two ports. */
static bool choose_loop(struct decision *d)
{
	const struct rig_port *own = d->named.port[RIG_OWN], *peer = d->named.port[RIG_PEER];
	bool needed = d->request->ports || !own || d->request->destination.localhost;
	struct rig_findings *findings = needed ? d->findings : NULL;

	if (d->request->ports)
		d->has_loop = rig_loop_in_group(d->rig, d->request->ports, d->named.port, &d->loop,
						findings);
	else
		d->has_loop = rig_loop_implied(d->rig, own ? own : peer, &d->loop, findings);
	d->has_loop = d->has_loop && holds_named_ports(d, findings);

	d->choice->takes_only_ports =
		d->has_loop && needed && !d->request->ports && !d->rig->recorded.count;
	if (d->has_loop)
		d->choice->loop_reason = d->loop.origin;
	else
		d->choice->loop_reason = peer ? "named by the application" : "not needed yet";
	return d->has_loop || !needed || goes_on(d, RIG_REFUSES);
}

static enum rig_side side_for_reason(struct decision *d, const char *reason, enum rig_side side)
{
	d->choice->side_reason = reason;
	return side;
}

/* A domain of several ports names a side if it has just one end of the loop. */
static const struct rig_port *named_port(const struct decision *d)
{
	const struct rig_port *a = d->loop.end[RIG_SIDE_A].port, *b = d->loop.end[RIG_SIDE_B].port;
	const char *device = d->request->device;

	if (d->named.port[RIG_OWN] || !device || !strcmp(a->device, b->device))
		return d->named.port[RIG_OWN];
	if (!strcmp(a->device, device))
		return a;
	return strcmp(b->device, device) ? NULL : b;
}

static enum rig_side choose_side(struct decision *d)
{
	const struct rig_port *own = named_port(d), *peer = d->named.port[RIG_PEER];
	const struct rig_request *request = d->request;

	if (own)
		return side_for_reason(d, "the application named it", rig_loop_side(&d->loop, own));
	if (peer && !(request->has_twin && request->side != RIG_NO_SIDE))
		return side_for_reason(d, "it is opposite the destination",
				       rig_opposite(rig_loop_side(&d->loop, peer)));
	if (request->side != RIG_NO_SIDE)
		return side_for_reason(d, "FI_OFI_LOOPNIC_SIDE says so", request->side);
	if (request->destination.localhost)
		return side_for_reason(d, "localhost means side a", RIG_SIDE_B);
	if (request->rank_side != RIG_NO_SIDE)
		return side_for_reason(d, "of the launcher's local rank", request->rank_side);
	d->choice->has_default_side = true;
	return side_for_reason(d, "it is the default", RIG_SIDE_A);
}

static bool check_side(struct decision *d, const struct rig_port *own)
{
	const struct rig_request *request = d->request;
	enum rig_side side = d->choice->side;

	if (side != RIG_NO_SIDE && request->side != RIG_NO_SIDE && request->side != side) {
		if (!named_port(d))
			return goes_on(
				d, rig_report(d->findings, RIG_SAME_PORT,
					      unset(d, "FI_OFI_LOOPNIC_SIDE"),
					      "FI_OFI_LOOPNIC_SIDE puts this end on %s, which is "
					      "the destination's own port.",
					      rig_port_text(d->rig, d->named.port[RIG_PEER]).text));
		return goes_on(d,
			       rig_report(d->findings, RIG_SIDE_CONFLICT,
					  unset(d, "FI_OFI_LOOPNIC_SIDE"),
					  "FI_OFI_LOOPNIC_SIDE says %c, but the application named "
					  "%s, which is side %c.",
					  'a' + request->side, rig_port_text(d->rig, own).text,
					  'a' + side));
	}
	if (request->device && strcmp(request->device, own->device) != 0)
		return goes_on(d, rig_report(d->findings, RIG_SIDE_CONFLICT, NULL,
					     "The domain is %s, but this end belongs on %s.",
					     request->device, rig_port_text(d->rig, own).text));
	return true;
}

static unsigned int allowed_families(const struct decision *d)
{
	const struct rig_addr *own = d->named.addr[RIG_OWN], *peer = d->named.addr[RIG_PEER];

	if (own || peer)
		return rig_ip_family(own ? &own->ip : &peer->ip);
	return d->request->families & d->request->format_families;
}

static bool refuse_no_address(struct decision *d, const struct rig_end end[2])
{
	unsigned int families = allowed_families(d);

	if (!families)
		return goes_on(d, rig_report(d->findings, RIG_NO_ADDRESS,
					     unset(d, "FI_OFI_LOOPNIC_FAMILY"),
					     "The application's address format cannot hold the "
					     "family that FI_OFI_LOOPNIC_FAMILY asks for."));
	return goes_on(d, rig_report_no_address(d->rig, end[RIG_OWN].port, end[RIG_PEER].port,
						families, d->findings));
}

/* With no loop known, the address is one that would suit some other port as the peer. */
static const struct rig_addr *address_without_loop(const struct decision *d,
						   const struct rig_port *own)
{
	unsigned int families = allowed_families(d);
	const struct rig_addr *addr;

	rig_foreach(port, d->rig->ports) {
		struct rig_end end[2] = { { .port = own }, { .port = port } };
		struct rig_path path = { 0 };

		if (port != own && rig_choose_addresses(d->rig, end, families & RIG_IPV4, &path) &&
		    !rig_check_path(d->rig, &path, NULL))
			return path.addr[RIG_OWN];
	}
	addr = rig_port_addr(d->rig, own, families & RIG_LINK_LOCAL);
	return addr ? addr : rig_port_addr(d->rig, own, families);
}

static bool choose_own_address(struct decision *d, const struct rig_port *own)
{
	struct rig_end end[2] = { { .port = own } };
	struct rig_path *path = &d->choice->path;

	*path = d->named;
	if (d->request->wants_no_address)
		return goes_on(d, rig_check_port(d->rig, own, d->findings));
	if (!can_have_address(d, own))
		return false;
	if (!path->addr[RIG_OWN])
		path->addr[RIG_OWN] = address_without_loop(d, own);
	return path->addr[RIG_OWN] || refuse_no_address(d, end);
}

enum rig_effect rig_report_same_port(const struct rig *rig, const struct rig_port *port,
				     enum rig_same_port policy, struct rig_findings *findings)
{
	bool warns = policy == RIG_SAME_PORT_WARN;

	if (policy == RIG_SAME_PORT_ALLOW)
		return RIG_FINE;
	if (policy == RIG_SAME_PORT_RANKS)
		return rig_report(
			findings, RIG_SAME_PORT,
			rig_fix_export("FI_OFI_LOOPNIC_SAME_PORT", "allow"),
			"This rank and a peer are both on %s, so their traffic would stay inside "
			"that device. With more than two ranks, only libfabric's RDM endpoints "
			"over "
			"ofi_rxm can all cross. The fix lets that traffic stay.",
			rig_port_text(rig, port).text);
	return rig_report_as(findings, warns ? RIG_WARNS : RIG_REFUSES, RIG_SAME_PORT, NULL,
			     "This end and a peer are both on %s, so their traffic %s inside "
			     "that device. %s",
			     rig_port_text(rig, port).text, warns ? "stays" : "would stay",
			     warns ? "If it is meant to stay, set FI_OFI_LOOPNIC_SAME_PORT=allow."
				   : "Put one of them on the other side.");
}

static bool choose_on_same_port(struct decision *d, const struct rig_port *own)
{
	if (!goes_on(d, rig_report_same_port(d->rig, own, d->request->same_port, d->findings)))
		return false;
	d->named.port[RIG_OWN] = own;
	if (!d->named.addr[RIG_OWN])
		d->named.addr[RIG_OWN] = d->named.addr[RIG_PEER];
	return choose_own_address(d, own);
}

/* If "auto" skipped the peer's family because of a fault, that fault is reported. */
static bool refuse_other_family(struct decision *d, const struct rig_end end[2])
{
	enum rig_family family = rig_ip_family(&d->named.addr[RIG_PEER]->ip);
	const char *setting = family == RIG_LINK_LOCAL ? "link-local" : "ipv6";
	struct rig_path path = d->named;

	path.addr[RIG_OWN] = NULL;
	if (!rig_choose_addresses(d->rig, end, family, &path))
		rig_report_no_address(d->rig, end[RIG_OWN].port, end[RIG_PEER].port, family,
				      d->findings);
	else if (!rig_check_path(d->rig, &path, d->findings))
		rig_report(d->findings, RIG_NO_ADDRESS,
			   rig_fix_export("FI_OFI_LOOPNIC_FAMILY",
					  family == RIG_IPV4 ? "ipv4" : setting),
			   "This end's %s cannot reach %s, which is of another family. Give both "
			   "ends the same one.",
			   rig_ip_text(&d->request->source.ip).text,
			   rig_ip_text(&d->request->destination.ip).text);
	for (size_t i = 0; d->findings && i < d->findings->list.count; i++)
		d->findings->list.items[i].effect = RIG_REFUSES;
	return goes_on(d, RIG_REFUSES);
}

static bool choose_crossing(struct decision *d, const struct rig_end end[2])
{
	const struct rig_port *own = end[RIG_OWN].port;
	struct rig_path *path = &d->choice->path;
	bool names_only_itself = d->named.port[RIG_OWN] && !has_destination(d);

	/* The other port's state does not matter yet. The peer is checked on connecting. */
	if (names_only_itself &&
	    (d->named.addr[RIG_OWN] || rig_check_ports(d->rig, own, end[RIG_PEER].port, NULL)))
		return choose_own_address(d, own);
	if (!goes_on(d, rig_check_ports(d->rig, own, end[RIG_PEER].port, d->findings)))
		return false;
	if (d->request->wants_no_address) {
		*path = (struct rig_path){ .port = { own, end[RIG_PEER].port } };
		return true;
	}
	if (!goes_on(d, rig_check_loop_ipoib(d->rig, own, end[RIG_PEER].port, RIG_REFUSES,
					     d->findings)))
		return false;
	if (d->named.addr[RIG_PEER] &&
	    rig_ip_family(&d->named.addr[RIG_PEER]->ip) != allowed_families(d))
		return refuse_other_family(d, end);

	*path = d->named;
	if (!rig_choose_addresses(d->rig, end, allowed_families(d), path))
		return refuse_no_address(d, end);
	d->choice->tentative = path->addr[RIG_OWN]->tentative || path->addr[RIG_PEER]->tentative;
	return goes_on(d, rig_check_links(d->rig, path, d->findings)) &&
	       goes_on(d, rig_check_path(d->rig, path, d->findings));
}

/* The any-address that takes every client, or none if the listener has to bind its own. */
static struct rig_ip wildcard_address(const struct decision *d, const struct rig_port *port)
{
	unsigned int families = allowed_families(d);

	if (!rig_link(d->rig, port->link)->ipv6)
		families &= RIG_IPV4;
	if (families == RIG_IPV4)
		return (struct rig_ip){ .family = AF_INET };
	/* iWARP's listener is a socket of one family. */
	if ((families & RIG_IPV4) && (port->transport == RIG_IWARP || d->rig->host.bind_v6_only))
		return (struct rig_ip){ 0 };
	return (struct rig_ip){ .family = AF_INET6 };
}

static bool decide(struct decision *d)
{
	const struct rig_request *request = d->request;
	struct rig_end end[2] = { 0 };

	if (!locate(d) || !choose_loop(d))
		return false;

	end[RIG_OWN].port = d->named.port[RIG_OWN];
	end[RIG_PEER].port = d->named.port[RIG_PEER];
	if (d->has_loop) {
		d->choice->side = choose_side(d);
		end[RIG_OWN] = d->loop.end[d->choice->side];
		end[RIG_PEER] = d->loop.end[rig_opposite(d->choice->side)];
	}
	if (end[RIG_OWN].port == d->named.port[RIG_PEER])
		return choose_on_same_port(d, end[RIG_OWN].port);
	if (!check_side(d, end[RIG_OWN].port))
		return false;
	if (!end[RIG_PEER].port)
		return choose_own_address(d, end[RIG_OWN].port);

	if (request->may_be_wildcard && request->side == RIG_NO_SIDE && !request->device &&
	    !d->named.port[RIG_OWN] && !has_destination(d)) {
		d->choice->side = side_for_reason(d, "it listens by default", RIG_SIDE_A);
		memcpy(end, d->loop.end, sizeof(end));
		d->choice->wildcard = wildcard_address(d, end[RIG_OWN].port);
	}
	return choose_crossing(d, end);
}

enum rig_effect rig_choose(const struct rig *rig, const struct rig_request *request,
			   struct rig_choice *choice, struct rig_findings *findings)
{
	struct decision d = {
		.rig = rig,
		.request = request,
		.findings = findings,
		.choice = choice,
	};

	*choice = (struct rig_choice){
		.side = RIG_NO_SIDE,
		.side_reason = "the application named it",
	};
	if (!decide(&d))
		return RIG_REFUSES;
	if (choice->path.addr[RIG_OWN] && choice->path.addr[RIG_OWN]->tentative) {
		choice->tentative = true;
		return rig_report_tentative(rig, choice->path.addr[RIG_OWN], findings);
	}
	return d.effect;
}

static bool is_same_name(const struct rig_named *a, const struct rig_named *b)
{
	return rig_ip_equal(&a->ip, &b->ip) && a->scope == b->scope && a->localhost == b->localhost;
}

static bool is_same_text(const char *a, const char *b)
{
	return a && b ? !strcmp(a, b) : a == b;
}

bool rig_same_request(const struct rig_request *a, const struct rig_request *b)
{
	return is_same_name(&a->source, &b->source) &&
	       is_same_name(&a->destination, &b->destination) &&
	       rig_ip_equal(&a->peer_gid, &b->peer_gid) && a->peer == b->peer &&
	       is_same_text(a->device, b->device) && is_same_text(a->ports, b->ports) &&
	       a->side == b->side && a->rank_side == b->rank_side && a->families == b->families &&
	       a->format_families == b->format_families && a->same_port == b->same_port &&
	       a->may_be_wildcard == b->may_be_wildcard &&
	       a->wants_no_address == b->wants_no_address && a->has_twin == b->has_twin;
}

enum rig_effect rig_choose_for_verbs(const struct rig *rig, const struct rig_request *request,
				     struct rig_choice *choice, struct rig_findings *findings)
{
	struct rig_request ports_only = *request;

	ports_only.wants_no_address = true;
	if (rig_choose(rig, request, choice, NULL) >= RIG_FAILS &&
	    !rig_choose(rig, &ports_only, choice, NULL) &&
	    rig_goes_without_addresses(rig, choice->path.port))
		return RIG_FINE;
	return rig_choose(rig, request, choice, findings);
}
