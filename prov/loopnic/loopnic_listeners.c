/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Reporting an RDM peer at whose address nothing listens. ofi_rxm connects on the data path, and
 * tries again for ever without a word. So the layer looks the peer up in RDMA netlink as it is
 * inserted. While one is missing, the timer thread looks again.
 */
#include <stdlib.h>

#include "loopnic.h"
#include "observe/observe.h"

/* A server that is started together with its client listens by then. */
#define PATIENCE_MS 3000
#define GIVE_UP_MS 60000

static enum effect read_ids(const struct snapshot *snap, void *resources, bool *is_tentative,
			    struct findings *findings)
{
	list_foreach(port, snap->ports)
		if (port_leads_device(snap, port) &&
		    observe_device(snap, port, RESOURCE_CM_IDS, resources))
			return EFFECT_REFUSES;
	return EFFECT_FINE;
}

/* An id that is only bound counts too: a twin has one, and so has a peer that is starting. */
static bool is_present(const struct resources *resources, const struct loopnic_addr *peer)
{
	list_foreach(id, resources->cm_ids)
		if (id->source.port == ntohs(peer->port) &&
		    (ip_equal(&id->source.ip, &peer->named.ip) || ip_is_any(&id->source.ip)))
			return true;
	return false;
}

static void report(const struct resources *resources, const struct loopnic_addr *peer)
{
	struct text absent = text_format("Nothing listens on port %u of %s", ntohs(peer->port),
					 ip_text(&peer->named.ip).text);
	struct findings findings = { 0 };

	list_foreach(id, resources->cm_ids) {
		if (!id->listening || id->source.port != ntohs(peer->port) ||
		    is_own_thread(id->pid))
			continue;
		loopnic_say(
			FINDING_NO_ANSWER, NULL,
			"%s. %s listens on that port of %s. If it is the peer, give this program "
			"that address.",
			absent.text,
			id->pid > 0
				? text_format("%s (pid %d)", process_of(id->pid).name, id->pid).text
				: "Another program",
			ip_text(&id->source.ip).text);
		return;
	}
	add_finding_as(&findings, EFFECT_WARNS, FINDING_NO_ANSWER, NULL,
		       "%s, or on that port of any other address. Transfers to it wait until "
		       "something does.",
		       absent.text);
	say_findings(&findings);
}

/* Returns whether a peer is still missing from the ids that were last read, and gives the first. */
static bool find_missing(struct loopnic_peers *peers, struct loopnic_peer *first)
{
	struct loopnic_peer *peer;
	bool any = false;

	LIST_FOREACH(peer, &peers->list, in_vector) {
		peer->is_present =
			peer->is_present || is_present(&peers->search.ids, &peer->address);
		if (!peer->is_present && clock_now_ms() < peer->inserted_ms + GIVE_UP_MS) {
			*first = *peer;
			any = true;
		}
	}
	return any;
}

/* Returns whether to look again. The line is only a help, so a failure to look ends the search. */
static bool look(struct loopnic_attempt *attempt)
{
	struct loopnic_peers *peers = container_of(attempt, struct loopnic_peers, search.attempt);
	struct resources ids = { 0 };
	bool is_missing = !loopnic_with_snapshot((struct placement){ read_ids, &ids });
	struct loopnic_peer peer;

	pthread_mutex_lock(&peers->domain->lock);
	resources_free(&peers->search.ids);
	peers->search.ids = ids;
	is_missing = is_missing && find_missing(peers, &peer);
	if (is_missing && clock_now_ms() >= peer.inserted_ms + PATIENCE_MS)
		report(&ids, &peer.address);
	pthread_mutex_unlock(&peers->domain->lock);
	return is_missing;
}

void loopnic_expect_listener(struct loopnic_peers *peers, struct loopnic_peer *peer)
{
	pthread_mutex_lock(&peers->domain->lock);
	peer->is_present = peer->is_own || is_present(&peers->search.ids, &peer->address);
	pthread_mutex_unlock(&peers->domain->lock);
	peer->inserted_ms = clock_now_ms();
}

void loopnic_begin_search(struct loopnic_search *search)
{
	loopnic_keep_looking(&search->attempt, look);
}

void loopnic_end_search(struct loopnic_search *search)
{
	loopnic_end_attempt(&search->attempt);
	resources_free(&search->ids);
}
