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
	bool is_for_datagrams;
};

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
	/* Later calls name the domain that the default gave. */
	static bool was_default;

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

int loopnic_place(const struct rig_request *request, bool is_for_datagrams,
		  struct loopnic_placement *placement)
{
	struct question question = { request, placement, is_for_datagrams };

	return loopnic_with_snapshot(
		(struct rig_placing){ decide, &question, .needs_gids = is_for_datagrams });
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
	return loopnic_place(&request, is_datagram, placement);
}
