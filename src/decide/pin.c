/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "decide/choice.h"

#include <string.h>

/* Requests for the same two ports, of which the best so far is kept. */
struct search {
	const struct snapshot *snap;
	const struct port *open[2]; /* by END_OWN and END_PEER: its address may be changed */
	struct path_request best;
	enum effect effect;
	bool has_best, is_replaced;
};

static void consider(struct search *search, const struct path_request *request, bool is_replacement)
{
	struct path_choice choice;
	enum effect effect = choose_path(search->snap, request, &choice, NULL);

	if (search->has_best && (search->effect <= EFFECT_WARNS || effect >= search->effect))
		return;
	search->best = *request;
	search->effect = effect;
	search->has_best = true;
	search->is_replaced = is_replacement;
}

/* In the order of "auto", so that both ends come to the same answer. */
static void consider_other_addresses(struct search *search, const struct path_request *request)
{
	static const enum ip_family order[] = { FAMILY_IPV4, FAMILY_LINK_LOCAL, FAMILY_IPV6 };

	for (size_t i = 0; i < ARRAY_SIZE(order); i++) {
		struct path_request other = *request;
		struct named_addr *named[] = { &other.source, &other.destination };
		bool is_whole = order[i] & request->families & request->format_families;

		for (int end = END_OWN; is_whole && end <= END_PEER; end++) {
			const struct port *port = search->open[end];
			const struct link_addr *addr =
				port ? port_addr(search->snap, port, order[i]) : NULL;

			is_whole = !port || addr;
			if (addr)
				*named[end] = (struct named_addr){ addr->ip, addr->link };
		}
		if (is_whole && !(search->has_best && search->effect <= EFFECT_WARNS))
			consider(search, &other, true);
	}
}

static const struct port *port_named(const struct snapshot *snap, const struct named_addr *named)
{
	const struct link_addr *addr = find_addr(snap, &named->ip, named->scope);

	return addr ? port_of_link(snap, addr->link) : NULL;
}

static enum effect leave_alone(const struct ip_addr *peer, struct pin_choice *pin,
			       struct findings *findings)
{
	pin->is_elsewhere = true;
	return add_finding_as(findings, EFFECT_WARNS, FINDING_NOT_ON_LOOP, NULL,
			      "The peer %s is not on this host, so it is left alone. To use the "
			      "loop, name localhost.",
			      ip_text(peer).text);
}

enum effect pin_call(const struct snapshot *snap, const struct path_request *request, bool is_bound,
		     struct pin_choice *pin, struct findings *findings)
{
	struct path_request asked = *request;
	struct search search = { snap };

	*pin = (struct pin_choice){ 0 };
	if (asked.destination.ip.family && !find_addr(snap, &asked.destination.ip, 0))
		return leave_alone(&asked.destination.ip, pin, findings);
	search.open[END_OWN] = is_bound ? NULL : port_named(snap, &asked.source);
	search.open[END_PEER] = port_named(snap, &asked.destination);
	/* The host's name often stands for its uplink. */
	if (asked.destination.ip.family && !search.open[END_PEER])
		asked.destination = (struct named_addr){ .localhost = true };
	asked.source.localhost = false;
	/* A side is a default, which what the user named overrides. */
	if (asked.source.ip.family || asked.destination.ip.family || asked.device)
		asked.side = NO_SIDE;

	consider(&search, &asked, false);
	if (search.open[END_OWN] || search.open[END_PEER])
		consider_other_addresses(&search, &asked);
	pin->is_replaced = search.is_replaced;
	return choose_path(snap, &search.best, &pin->choice, findings);
}

static enum effect replace_gids(const struct snapshot *snap, const struct path *path,
				struct address_vector *vector, struct findings *findings)
{
	const struct gid *gid = find_gid(snap, vector->port, path->addr[END_OWN]);
	struct text cause = text_format("GID %d and the peer's %s would not cross",
					vector->source_index, ip_text(&vector->destination).text);

	if (!gid)
		return add_finding(findings, FINDING_NO_ADDRESS, NULL, "%s has no GID for %s.",
				   vector->port->name, ip_text(&path->addr[END_OWN]->ip).text);
	add_finding(findings, FINDING_REPLACED, NULL, "%s, so %s sends from GID %d (%s) to %s.",
		    vector->destination.family ? cause.text : "The program gives no GID",
		    vector->port->name, gid->index, ip_text(&gid->value).text,
		    ip_text(&path->addr[END_PEER]->ip).text);
	vector->source_index = gid->index;
	vector->destination = path->addr[END_PEER]->ip;
	return EFFECT_WARNS;
}

enum effect report_own_port(const struct snapshot *snap, const struct address_vector *vector,
			    enum same_port_policy policy, struct findings *findings)
{
	const struct port *port = vector->port;

	/* Only a device with several ports has a number in their names. */
	if (!strcmp(port->name, port->device) ||
	    report_same_port(snap, port, policy, NULL) != EFFECT_REFUSES)
		return report_same_port(snap, port, policy, findings);
	return add_finding(
		findings, FINDING_SAME_PORT,
		fix_run("fi_loopnic run --pin --pair -- %s -i {port}", vector->program),
		"This end and its peer are both on %s. That device has several ports, and "
		"the program chooses among them. Give {port} to its option for the port, "
		"which is mostly -i.",
		port_text(snap, port).text);
}

enum effect pin_vector(const struct snapshot *snap, const struct path_request *settings,
		       struct address_vector *vector, struct pin_choice *pin,
		       struct findings *findings)
{
	const struct gid *source = gid_at(snap, vector->port, vector->source_index);
	const struct port *peer = port_with_gid(snap, &vector->destination, vector->port);
	struct search search = { snap, { vector->port, peer } };
	struct path_request asked = *settings;
	enum effect effect;

	*pin = (struct pin_choice){ 0 };
	if (vector->destination.family && !peer)
		return leave_alone(&vector->destination, pin, findings);
	if (peer && peer == vector->port)
		return report_own_port(snap, vector, settings->same_port, findings);
	if (gids_need_no_address(snap, vector->port, source, peer, &vector->destination))
		return check_ports(snap, vector->port, peer, findings);

	asked.side = NO_SIDE;
	asked.destination = (struct named_addr){ vector->destination, .localhost = !peer };
	if (source)
		asked.source = (struct named_addr){ source->value, source->link };
	if (port_named(snap, &asked.source) && port_named(snap, &asked.destination))
		consider(&search, &asked, false);
	consider_other_addresses(&search, &asked);
	if (!search.has_best)
		return report_no_address(snap, vector->port, peer, asked.families, findings);

	effect = choose_path(snap, &search.best, &pin->choice, findings);
	if (effect == EFFECT_REFUSES || !search.is_replaced)
		return effect;
	pin->is_replaced = true;
	return effect_worse(effect, replace_gids(snap, &pin->choice.path, vector, findings));
}

struct ip_addr ipv4_stand_in(const struct snapshot *snap, const struct ip_addr *ip)
{
	const struct port *port = port_named(snap, &(struct named_addr){ *ip });
	const struct link_addr *addr = port ? port_addr(snap, port, FAMILY_IPV4) : NULL;

	if (!port)
		return (struct ip_addr){ 0 };
	return addr ? addr->ip : (struct ip_addr){ AF_INET, { 127, 0, 0, 1 } };
}

void report_replaced(const struct ip_addr *named, const struct ip_addr *used,
		     struct findings *findings)
{
	add_finding(findings, FINDING_REPLACED, NULL,
		    "%s would not cross, so %s of the same port is used.", ip_text(named).text,
		    ip_text(used).text);
}
