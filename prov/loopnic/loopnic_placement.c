/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Choosing the port and the addresses for a request, on the host as it is now. */
#include <errno.h>
#include <string.h>

#include "loopnic.h"
#include "observe/observe.h"

/* Enough for fi_getinfo, fi_endpoint and fi_connect at both ends of a connection. */
#define KEPT_ANSWERS 8

struct placement_call {
	const struct path_request *request;
	struct loopnic_placement *placement;
	bool is_for_datagrams, is_for_rxm;
};

/* Later calls name the domain that the default side gave. */
static bool was_default;

/* What was decided on the present snapshot, and under its lock. Only usable paths are kept. */
static struct answer {
	struct path_request request;
	struct text device, ports; /* which the request points to */
	bool is_for_datagrams;
	struct loopnic_placement placement;
} answers[KEPT_ANSWERS];
static size_t answer_count;

static const struct answer *find_answer(const struct placement_call *question)
{
	for (size_t i = 0; i < answer_count && i < KEPT_ANSWERS; i++)
		if (answers[i].is_for_datagrams == question->is_for_datagrams &&
		    same_request(&answers[i].request, question->request))
			return &answers[i];
	return NULL;
}

/* A text that is cut short matches no later request, which is then decided anew. */
static const char *keep_text(struct text *copy, const char *text)
{
	if (!text)
		return NULL;
	text_set(copy->text, text);
	return copy->text;
}

static void keep_answer(const struct placement_call *question)
{
	struct answer *answer = &answers[answer_count++ % KEPT_ANSWERS];

	answer->request = *question->request;
	answer->request.device = keep_text(&answer->device, question->request->device);
	answer->request.ports = keep_text(&answer->ports, question->request->ports);
	answer->is_for_datagrams = question->is_for_datagrams;
	answer->placement = *question->placement;
}

static void keep_placement(const struct snapshot *snap, const struct path_choice *choice,
			   struct loopnic_placement *placement)
{
	const struct path *path = &choice->path;
	const struct link_addr *own = path->addr[END_OWN] ?: &(struct link_addr){ 0 };
	const char *side = choice->side == SIDE_A ? "side a" : "side b";

	was_default |= choice->has_default_side;
	*placement = (struct loopnic_placement){
		.wildcard = choice->wildcard.family,
		.has_default_side = was_default && choice->side == SIDE_A,
		.source = choice->wildcard.family ? choice->wildcard : own->ip,
		.link = own->link,
		.transport = path->port[END_OWN]->transport,
		.uses_host_tcp = driver_of(path->port[END_OWN])->uses_host_tcp,
	};
	text_set(placement->device, path->port[END_OWN]->device);
	for (int end = END_OWN; end <= END_PEER; end++)
		if (path->port[end])
			text_set(placement->port[end], path->port[end]->name);
	if (path->addr[END_PEER])
		placement->destination = path->addr[END_PEER]->ip;

	FI_INFO(&loopnic_prov, FI_LOG_CORE, "chose %s, %s, address %s, because %s; loop: %s\n",
		port_text(snap, path->port[END_OWN]).text,
		choice->side == NO_SIDE ? "no side" : side, ip_text(&placement->source).text,
		choice->side_reason, choice->loop_reason);
}

static void begin_with_snapshot(struct snapshot *snap)
{
	snap->environment = *loopnic_environment();
	answer_count = 0;
}

int loopnic_with_snapshot(struct placement placing)
{
	int effect;

	placing.complete = begin_with_snapshot;
	effect = place_endpoint(&placing);
	if (effect == -ENOMEM)
		return -FI_ENOMEM;
	return effect < 0 || effect == EFFECT_REFUSES ? LOOPNIC_REFUSED : 0;
}

/* A process looks only once, and before it has made connections of its own. */
static enum effect check_service(const struct snapshot *snap, struct findings *findings)
{
	static char busy[PORT_NAME_SIZE];
	static bool has_looked;
	struct loop loop;

	loop_implied(snap, NULL, &loop, NULL);
	if (!has_looked) {
		const struct port *port =
			find_port_in_service(snap, loop.end[0].port, loop.end[1].port);

		text_set(busy, port ? port->name : "");
		has_looked = true;
	}
	for (int side = 0; side < 2; side++)
		if (!strcmp(loop.end[side].port->name, busy))
			return report_in_service(snap, &loop, loop.end[side].port, findings);
	return EFFECT_FINE;
}

/* A peer without the layer takes the port of this end's address, wherever that is. */
static bool has_peer_with_layer(const struct snapshot *snap, const char *device)
{
	const struct port *port = device ? port_numbered(snap, device, 1) : NULL;
	struct resources resources = { 0 };
	bool found = false;

	if (port)
		observe_device(snap, port, RESOURCE_PDS, &resources);
	list_foreach(pd, resources.pds)
		found = found || (pd->pid > 0 && !is_own_thread(pd->pid) &&
				  names_provider(pd->pid, LAYER_NAME));
	resources_free(&resources);
	return found;
}

static void offer_other_port(const struct snapshot *snap, const struct placement_call *question,
			     struct findings *findings)
{
	list_foreach(finding, findings->list) {
		if (finding->id != FINDING_SAME_PORT || finding->fix)
			continue;
		if (finding->effect == EFFECT_WARNS && question->is_for_rxm)
			finding->fix = fix_export("FI_OFI_LOOPNIC_SAME_PORT", "cross");
		else if (finding->effect == EFFECT_REFUSES && was_default &&
			 has_peer_with_layer(snap, question->request->device))
			finding->fix = fix_export("FI_OFI_LOOPNIC_SIDE", "b");
	}
}

static enum effect decide(const struct snapshot *snap, void *context, bool *is_tentative,
			  struct findings *findings)
{
	const struct placement_call *question = context;
	const struct answer *known = find_answer(question);
	struct path_choice choice;
	enum effect effect;

	/* Its warnings have been printed. */
	if (known) {
		*question->placement = known->placement;
		return EFFECT_FINE;
	}
	effect = (question->is_for_datagrams ? choose_for_datagrams : choose_path)(
		snap, question->request, &choice, findings);
	*is_tentative = choice.tentative;
	offer_other_port(snap, question, findings);
	if (effect != EFFECT_REFUSES && choice.takes_only_ports)
		effect = effect_worse(effect, check_service(snap, findings));
	if (effect == EFFECT_REFUSES)
		return effect;
	keep_placement(snap, &choice, question->placement);
	/* The peer's process has an environment of its own. */
	effect = effect_worse(effect,
			      check_port_environment(snap, choice.path.port[END_OWN], findings));
	question->placement->expected_to_fail = effect == EFFECT_FAILS;
	if (effect <= EFFECT_WARNS && !findings->lost)
		keep_answer(question);
	return effect;
}

static int ask(struct placement_call question)
{
	return loopnic_with_snapshot(
		(struct placement){ decide, &question, .needs_gids = question.is_for_datagrams });
}

int loopnic_place(const struct path_request *request, bool is_for_datagrams,
		  struct loopnic_placement *placement)
{
	return ask((struct placement_call){ request, placement, is_for_datagrams });
}

int loopnic_place_ends(const struct loopnic_domain *domain, const struct named_addr *own,
		       const struct named_addr *peer, enum loopnic_peer_kind kind,
		       struct loopnic_placement *placement)
{
	bool is_datagram = domain && domain->datagrams;
	struct path_request request;

	if (!read_settings(&request))
		return -FI_EINVAL;
	request.side = NO_SIDE;
	request.device = domain ? domain->device.text : NULL;
	if (own && !is_datagram)
		request.source = *own;
	if (peer && is_datagram)
		request.peer_gid = peer->ip;
	else if (peer)
		request.destination = *peer;
	if (kind == LOOPNIC_PEER_SELF)
		request.same_port = SAME_PORT_ALLOW;
	else if (kind == LOOPNIC_PEER_SIBLING &&
		 (request.same_port == SAME_PORT_REFUSE ||
		  (is_datagram && request.same_port == SAME_PORT_RANKS)))
		request.same_port = SAME_PORT_WARN;
	return ask((struct placement_call){ &request, placement, is_datagram,
					    domain && domain->rdm && !is_datagram });
}
