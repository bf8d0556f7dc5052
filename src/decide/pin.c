/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "decide/choice.h"

#include <string.h>

/* Requests for the same two ports, of which the best so far is kept. */
struct search {
	const struct rig *rig;
	const struct rig_port *open[2]; /* by RIG_OWN and RIG_PEER: its address may be changed */
	struct rig_request best;
	enum rig_effect effect;
	bool has_best, is_replaced;
};

static void consider(struct search *search, const struct rig_request *request, bool is_replacement)
{
	struct rig_choice choice;
	enum rig_effect effect = rig_choose(search->rig, request, &choice, NULL);

	if (search->has_best && (search->effect <= RIG_WARNS || effect >= search->effect))
		return;
	search->best = *request;
	search->effect = effect;
	search->has_best = true;
	search->is_replaced = is_replacement;
}

/* In the order of "auto", so that both ends come to the same answer. */
static void consider_other_addresses(struct search *search, const struct rig_request *request)
{
	static const enum rig_family order[] = { RIG_IPV4, RIG_LINK_LOCAL, RIG_IPV6 };

	for (size_t i = 0; i < ARRAY_SIZE(order); i++) {
		struct rig_request other = *request;
		struct rig_named *named[] = { &other.source, &other.destination };
		bool is_whole = order[i] & request->families & request->format_families;

		for (int end = RIG_OWN; is_whole && end <= RIG_PEER; end++) {
			const struct rig_port *port = search->open[end];
			const struct rig_addr *addr =
				port ? rig_port_addr(search->rig, port, order[i]) : NULL;

			is_whole = !port || addr;
			if (addr)
				*named[end] = (struct rig_named){ addr->ip, addr->link };
		}
		if (is_whole && !(search->has_best && search->effect <= RIG_WARNS))
			consider(search, &other, true);
	}
}

static const struct rig_port *port_named(const struct rig *rig, const struct rig_named *named)
{
	const struct rig_addr *addr = rig_find_addr(rig, &named->ip, named->scope);

	return addr ? rig_port_of_link(rig, addr->link) : NULL;
}

static enum rig_effect leave_alone(const struct rig_ip *peer, struct rig_pin *pin,
				   struct rig_findings *findings)
{
	pin->is_elsewhere = true;
	return rig_report_as(findings, RIG_WARNS, RIG_NOT_ON_LOOP, NULL,
			     "The peer %s is not on this host, so it is left alone. To use the "
			     "loop, name localhost.",
			     rig_ip_text(peer).text);
}

enum rig_effect rig_pin_call(const struct rig *rig, const struct rig_request *request,
			     bool is_bound, struct rig_pin *pin, struct rig_findings *findings)
{
	struct rig_request asked = *request;
	struct search search = { rig };

	*pin = (struct rig_pin){ 0 };
	if (asked.destination.ip.family && !rig_find_addr(rig, &asked.destination.ip, 0))
		return leave_alone(&asked.destination.ip, pin, findings);
	search.open[RIG_OWN] = is_bound ? NULL : port_named(rig, &asked.source);
	search.open[RIG_PEER] = port_named(rig, &asked.destination);
	/* The host's name often stands for its uplink. */
	if (asked.destination.ip.family && !search.open[RIG_PEER])
		asked.destination = (struct rig_named){ .localhost = true };
	asked.source.localhost = false;
	/* A side is a default, which what the user named overrides. */
	if (asked.source.ip.family || asked.destination.ip.family || asked.device)
		asked.side = RIG_NO_SIDE;

	consider(&search, &asked, false);
	if (search.open[RIG_OWN] || search.open[RIG_PEER])
		consider_other_addresses(&search, &asked);
	pin->is_replaced = search.is_replaced;
	return rig_choose(rig, &search.best, &pin->choice, findings);
}

static enum rig_effect replace_gids(const struct rig *rig, const struct rig_path *path,
				    struct rig_vector *vector, struct rig_findings *findings)
{
	const struct rig_gid *gid = rig_find_gid(rig, vector->port, path->addr[RIG_OWN]);
	struct rig_text cause =
		rig_format("GID %d and the peer's %s would not cross", vector->source_index,
			   rig_ip_text(&vector->destination).text);

	if (!gid)
		return rig_report(findings, RIG_NO_ADDRESS, NULL, "%s has no GID for %s.",
				  vector->port->name, rig_ip_text(&path->addr[RIG_OWN]->ip).text);
	rig_report(findings, RIG_REPLACED, NULL, "%s, so %s sends from GID %d (%s) to %s.",
		   vector->destination.family ? cause.text : "The program gives no GID",
		   vector->port->name, gid->index, rig_ip_text(&gid->value).text,
		   rig_ip_text(&path->addr[RIG_PEER]->ip).text);
	vector->source_index = gid->index;
	vector->destination = path->addr[RIG_PEER]->ip;
	return RIG_WARNS;
}

enum rig_effect rig_report_own_port(const struct rig *rig, const struct rig_vector *vector,
				    enum rig_same_port policy, struct rig_findings *findings)
{
	const struct rig_port *port = vector->port;

	/* Only a device with several ports has a number in their names. */
	if (!strcmp(port->name, port->device) ||
	    rig_report_same_port(rig, port, policy, NULL) != RIG_REFUSES)
		return rig_report_same_port(rig, port, policy, findings);
	return rig_report(
		findings, RIG_SAME_PORT,
		rig_fix_run("fi_loopnic run --pin --pair -- %s -i {port}", vector->program),
		"This end and its peer are both on %s. That device has several ports, and "
		"the program chooses among them. Give {port} to its option for the port, "
		"which is mostly -i.",
		rig_port_text(rig, port).text);
}

enum rig_effect rig_pin_vector(const struct rig *rig, const struct rig_request *settings,
			       struct rig_vector *vector, struct rig_pin *pin,
			       struct rig_findings *findings)
{
	const struct rig_gid *source = rig_gid_at(rig, vector->port, vector->source_index);
	const struct rig_port *peer = rig_port_with_gid(rig, &vector->destination, vector->port);
	struct search search = { rig, { vector->port, peer } };
	struct rig_request asked = *settings;
	enum rig_effect effect;

	*pin = (struct rig_pin){ 0 };
	if (vector->destination.family && !peer)
		return leave_alone(&vector->destination, pin, findings);
	if (peer && peer == vector->port)
		return rig_report_own_port(rig, vector, settings->same_port, findings);
	if (rig_gids_need_no_address(rig, vector->port, source, peer, &vector->destination))
		return rig_check_ports(rig, vector->port, peer, findings);

	asked.side = RIG_NO_SIDE;
	asked.destination = (struct rig_named){ vector->destination, .localhost = !peer };
	if (source)
		asked.source = (struct rig_named){ source->value, source->link };
	if (port_named(rig, &asked.source) && port_named(rig, &asked.destination))
		consider(&search, &asked, false);
	consider_other_addresses(&search, &asked);
	if (!search.has_best)
		return rig_report_no_address(rig, vector->port, peer, asked.families, findings);

	effect = rig_choose(rig, &search.best, &pin->choice, findings);
	if (effect == RIG_REFUSES || !search.is_replaced)
		return effect;
	pin->is_replaced = true;
	return rig_worse(effect, replace_gids(rig, &pin->choice.path, vector, findings));
}

struct rig_ip rig_ipv4_stand_in(const struct rig *rig, const struct rig_ip *ip)
{
	const struct rig_port *port = port_named(rig, &(struct rig_named){ *ip });
	const struct rig_addr *addr = port ? rig_port_addr(rig, port, RIG_IPV4) : NULL;

	if (!port)
		return (struct rig_ip){ 0 };
	return addr ? addr->ip : (struct rig_ip){ AF_INET, { 127, 0, 0, 1 } };
}

void rig_report_replaced(const struct rig_ip *named, const struct rig_ip *used,
			 struct rig_findings *findings)
{
	rig_report(findings, RIG_REPLACED, NULL,
		   "%s would not cross, so %s of the same port is used.", rig_ip_text(named).text,
		   rig_ip_text(used).text);
}
