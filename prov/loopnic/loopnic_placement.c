/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Choosing the port and the addresses for a request, on the host as it is now. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "loopnic.h"
#include "observe/observe.h"

struct question {
	const struct rig_request *request;
	struct loopnic_placement *placement;
	__typeof__(rig_choose) *choose;
};

static void keep_placement(const struct rig *rig, const struct rig_choice *choice,
			   struct loopnic_placement *placement)
{
	const struct rig_path *path = &choice->path;
	const struct rig_addr *own = path->addr[RIG_OWN] ?: &(struct rig_addr){ 0 };
	const char *side = choice->side == RIG_SIDE_A ? "side a" : "side b";

	*placement = (struct loopnic_placement){
		.wildcard = choice->wildcard.family,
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

static int add_environment(struct rig *rig)
{
	rig->environment = *loopnic_environment();
	return 0;
}

static enum rig_effect decide(const struct rig *rig, void *context, bool *is_tentative,
			      struct rig_findings *findings)
{
	const struct question *question = context;
	struct rig_choice choice;
	enum rig_effect effect = question->choose(rig, question->request, &choice, findings);

	*is_tentative = choice.tentative;
	if (effect == RIG_REFUSES)
		return effect;
	keep_placement(rig, &choice, question->placement);
	/* The peer's process has an environment of its own. */
	effect = rig_worse(effect,
			   rig_check_port_environment(rig, choice.path.port[RIG_OWN], findings));
	question->placement->expected_to_fail = effect == RIG_FAILS;
	return effect;
}

static int place(struct question question)
{
	int effect = rig_place(&(struct rig_placing){ add_environment, decide, &question });

	if (effect == -ENOMEM)
		return -FI_ENOMEM;
	return effect < 0 || effect == RIG_REFUSES ? LOOPNIC_REFUSED : 0;
}

int loopnic_place(const struct rig_request *request, struct loopnic_placement *placement)
{
	return place((struct question){ request, placement, rig_choose });
}

/* The snapshot leaves the GIDs out, since they would slow every connection down. */
static enum rig_effect choose_by_gids(const struct rig *rig, const struct rig_request *request,
				      struct rig_choice *choice, struct rig_findings *findings)
{
	struct rig with_gids = *rig;
	int ret = rig_observe_gids(&with_gids);
	enum rig_effect effect;

	*choice = (struct rig_choice){ 0 };
	effect = ret ? rig_report_unreadable(ret, findings)
		     : rig_choose_for_datagrams(&with_gids, request, choice, findings);
	free(with_gids.gids.items);
	return effect;
}

int loopnic_place_datagrams(const struct rig_request *request, struct loopnic_placement *placement)
{
	return place((struct question){ request, placement, choose_by_gids });
}

int loopnic_place_ends(const struct loopnic_domain *domain, const struct rig_named *own,
		       const struct rig_named *peer, enum loopnic_peer_kind kind,
		       struct loopnic_placement *placement)
{
	bool is_datagram = domain && domain->datagrams;
	struct rig_request request;

	if (!rig_read_settings(!domain || domain->rdm || is_datagram, &request))
		return -FI_EINVAL;
	request.side = RIG_NO_SIDE;
	request.device = domain ? domain->device.text : NULL;
	if (own)
		request.source = *own;
	if (peer && is_datagram)
		request.peer_gid = peer->ip;
	else if (peer)
		request.destination = *peer;
	if (kind == LOOPNIC_PEER_SELF)
		request.same_port = RIG_SAME_PORT_ALLOW;
	else if (kind == LOOPNIC_PEER_SIBLING && request.same_port == RIG_SAME_PORT_REFUSE)
		request.same_port = RIG_SAME_PORT_WARN;
	return (is_datagram ? loopnic_place_datagrams : loopnic_place)(&request, placement);
}
