/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Choosing the port and the addresses for a request, on the host as it is now. */
#include <errno.h>
#include <string.h>

#include "loopnic.h"
#include "observe/observe.h"

/* Enough for fi_getinfo, fi_endpoint and fi_connect at both ends of a connection. */
#define KEPT_ANSWERS 8

struct question {
	const struct rig_request *request;
	struct loopnic_placement *placement;
	bool is_for_datagrams, is_for_rxm;
};

/* Later calls name the domain that the default side gave. */
static bool was_default;

/* What was decided on the present snapshot, and under its lock. Only usable paths are kept. */
static struct answer {
	struct rig_request request;
	struct rig_text device, ports; /* which the request points to */
	bool is_for_datagrams;
	struct loopnic_placement placement;
} answers[KEPT_ANSWERS];
static size_t answer_count;

static const struct answer *find_answer(const struct question *question)
{
	for (size_t i = 0; i < answer_count && i < KEPT_ANSWERS; i++)
		if (answers[i].is_for_datagrams == question->is_for_datagrams &&
		    rig_same_request(&answers[i].request, question->request))
			return &answers[i];
	return NULL;
}

/* A text that is cut short matches no later request, which is then decided anew. */
static const char *keep_text(struct rig_text *copy, const char *text)
{
	if (!text)
		return NULL;
	rig_set(copy->text, text);
	return copy->text;
}

static void keep_answer(const struct question *question)
{
	struct answer *answer = &answers[answer_count++ % KEPT_ANSWERS];

	answer->request = *question->request;
	answer->request.device = keep_text(&answer->device, question->request->device);
	answer->request.ports = keep_text(&answer->ports, question->request->ports);
	answer->is_for_datagrams = question->is_for_datagrams;
	answer->placement = *question->placement;
}

static void keep_placement(const struct rig *rig, const struct rig_choice *choice,
			   struct loopnic_placement *placement)
{
	const struct rig_path *path = &choice->path;
	const struct rig_addr *own = path->addr[RIG_OWN] ?: &(struct rig_addr){ 0 };
	const char *side = choice->side == RIG_SIDE_A ? "side a" : "side b";

	was_default |= choice->has_default_side;
	*placement = (struct loopnic_placement){
		.wildcard = choice->wildcard.family,
		.has_default_side = was_default && choice->side == RIG_SIDE_A,
		.source = choice->wildcard.family ? choice->wildcard : own->ip,
		.link = own->link,
		.transport = path->port[RIG_OWN]->transport,
		.uses_host_tcp = rig_driver_of(path->port[RIG_OWN])->uses_host_tcp,
	};
	rig_set(placement->device, path->port[RIG_OWN]->device);
	for (int end = RIG_OWN; end <= RIG_PEER; end++)
		if (path->port[end])
			rig_set(placement->port[end], path->port[end]->name);
	if (path->addr[RIG_PEER])
		placement->destination = path->addr[RIG_PEER]->ip;

	FI_INFO(&loopnic_prov, FI_LOG_CORE, "chose %s, %s, address %s, because %s; loop: %s\n",
		rig_port_text(rig, path->port[RIG_OWN]).text,
		choice->side == RIG_NO_SIDE ? "no side" : side,
		rig_ip_text(&placement->source).text, choice->side_reason, choice->loop_reason);
}

static void begin_with_snapshot(struct rig *rig)
{
	rig->environment = *loopnic_environment();
	answer_count = 0;
}

int loopnic_with_snapshot(struct rig_placing placing)
{
	int effect;

	placing.complete = begin_with_snapshot;
	effect = rig_place(&placing);
	if (effect == -ENOMEM)
		return -FI_ENOMEM;
	return effect < 0 || effect == RIG_REFUSES ? LOOPNIC_REFUSED : 0;
}

/* A process looks only once, and before it has made connections of its own. */
static enum rig_effect check_service(const struct rig *rig, struct rig_findings *findings)
{
	static char busy[RIG_PORT_NAME_SIZE];
	static bool has_looked;
	struct rig_loop loop;

	rig_loop_implied(rig, NULL, &loop, NULL);
	if (!has_looked) {
		const struct rig_port *port =
			rig_find_port_in_service(rig, loop.end[0].port, loop.end[1].port);

		rig_set(busy, port ? port->name : "");
		has_looked = true;
	}
	for (int side = 0; side < 2; side++)
		if (!strcmp(loop.end[side].port->name, busy))
			return rig_report_in_service(rig, &loop, loop.end[side].port, findings);
	return RIG_FINE;
}

/* A peer without the layer takes the port of this end's address, wherever that is. */
static bool has_peer_with_layer(const struct rig *rig, const char *device)
{
	const struct rig_port *port = device ? rig_port_numbered(rig, device, 1) : NULL;
	struct rig_resources resources = { 0 };
	bool found = false;

	if (port)
		rig_observe_device(rig, port, RIG_DOMAINS, &resources);
	rig_foreach(domain, resources.domains)
		found = found || (domain->pid > 0 && !rig_is_own_thread(domain->pid) &&
				  rig_names_provider(domain->pid, RIG_LAYER));
	rig_resources_free(&resources);
	return found;
}

static void offer_other_port(const struct rig *rig, const struct question *question,
			     struct rig_findings *findings)
{
	rig_foreach(finding, findings->list) {
		if (finding->id != RIG_SAME_PORT || finding->fix)
			continue;
		if (finding->effect == RIG_WARNS && question->is_for_rxm)
			finding->fix = rig_fix_export("FI_OFI_LOOPNIC_SAME_PORT", "cross");
		else if (finding->effect == RIG_REFUSES && was_default &&
			 has_peer_with_layer(rig, question->request->device))
			finding->fix = rig_fix_export("FI_OFI_LOOPNIC_SIDE", "b");
	}
}

static enum rig_effect decide(const struct rig *rig, void *context, bool *is_tentative,
			      struct rig_findings *findings)
{
	const struct question *question = context;
	const struct answer *known = find_answer(question);
	struct rig_choice choice;
	enum rig_effect effect;

	/* Its warnings have been printed. */
	if (known) {
		*question->placement = known->placement;
		return RIG_FINE;
	}
	effect = (question->is_for_datagrams ? rig_choose_for_datagrams : rig_choose)(
		rig, question->request, &choice, findings);
	*is_tentative = choice.tentative;
	offer_other_port(rig, question, findings);
	if (effect != RIG_REFUSES && choice.takes_only_ports)
		effect = rig_worse(effect, check_service(rig, findings));
	if (effect == RIG_REFUSES)
		return effect;
	keep_placement(rig, &choice, question->placement);
	/* The peer's process has an environment of its own. */
	effect = rig_worse(effect,
			   rig_check_port_environment(rig, choice.path.port[RIG_OWN], findings));
	question->placement->expected_to_fail = effect == RIG_FAILS;
	if (effect <= RIG_WARNS && !findings->lost)
		keep_answer(question);
	return effect;
}

static int ask(struct question question)
{
	return loopnic_with_snapshot(
		(struct rig_placing){ decide, &question, .needs_gids = question.is_for_datagrams });
}

int loopnic_place(const struct rig_request *request, bool is_for_datagrams,
		  struct loopnic_placement *placement)
{
	return ask((struct question){ request, placement, is_for_datagrams });
}

int loopnic_place_ends(const struct loopnic_domain *domain, const struct rig_named *own,
		       const struct rig_named *peer, enum loopnic_peer_kind kind,
		       struct loopnic_placement *placement)
{
	bool is_datagram = domain && domain->datagrams;
	struct rig_request request;

	if (!rig_read_settings(&request))
		return -FI_EINVAL;
	request.side = RIG_NO_SIDE;
	request.device = domain ? domain->device.text : NULL;
	if (own && !is_datagram)
		request.source = *own;
	if (peer && is_datagram)
		request.peer_gid = peer->ip;
	else if (peer)
		request.destination = *peer;
	if (kind == LOOPNIC_PEER_SELF)
		request.same_port = RIG_SAME_PORT_ALLOW;
	else if (kind == LOOPNIC_PEER_SIBLING &&
		 (request.same_port == RIG_SAME_PORT_REFUSE ||
		  (is_datagram && request.same_port == RIG_SAME_PORT_RANKS)))
		request.same_port = RIG_SAME_PORT_WARN;
	return ask((struct question){ &request, placement, is_datagram,
				      domain && domain->rdm && !is_datagram });
}
