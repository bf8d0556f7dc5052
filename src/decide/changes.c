/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What has changed on a path between two snapshots. */
#include <string.h>

#include "decide/checks.h"
#include "decide/path.h"

#define MEANWHILE "Since the start: "

/* Finds the same ports and addresses in @now. */
static enum effect follow(const struct snapshot *then, const struct snapshot *now,
			  struct path *path, struct findings *findings)
{
	const struct path old = *path;

	for (int end = 0; end < 2; end++) {
		path->port[end] = port_numbered(now, old.port[end]->device, old.port[end]->number);
		if (!path->port[end] ||
		    path->port[end]->device_index != old.port[end]->device_index)
			return add_finding(findings, FINDING_UNKNOWN_PORT, NULL,
					   MEANWHILE "the device of %s was removed.",
					   port_text(then, old.port[end]).text);
	}
	for (int end = 0; end < 2 && old.addr[end]; end++) {
		const struct link *before = link_by_index(then, old.addr[end]->link);
		const struct link *after = link_by_index(now, before->index);

		path->addr[end] = find_addr(now, &old.addr[end]->ip, before->index);
		/* A netdev that goes down loses addresses too, which is not the cause. */
		if (check_port(now, path->port[end], NULL)) {
			path->addr[0] = path->addr[1] = NULL;
			break;
		}
		if (!path->addr[end] || path->addr[end]->link != before->index)
			return add_finding(findings, FINDING_NO_ADDRESS, NULL,
					   MEANWHILE "the address %s was removed from %s.",
					   ip_text(&old.addr[end]->ip).text, before->name);
		if (after->mtu < before->mtu)
			return add_finding(findings, FINDING_PATH_MTU, NULL,
					   MEANWHILE "the MTU of %s was lowered from %d to %d.",
					   before->name, before->mtu, after->mtu);
	}
	return EFFECT_FINE;
}

static void check_all(const struct snapshot *snap, const struct path *path,
		      struct findings *findings)
{
	if (check_ports(snap, path->port[0], path->port[1], findings))
		return;
	check_device(snap, path->port[0], findings);
	check_device(snap, path->port[1], findings);
	if (!path->addr[0])
		return;
	check_links(snap, path, findings);
	check_path(snap, path, findings);
}

static bool is_among(const struct findings *findings, const struct finding *finding)
{
	list_foreach(known, findings->list)
		if (!strcmp(known->message, finding->message))
			return true;
	return false;
}

enum effect check_changes(const struct snapshot *then, const struct snapshot *now,
			  const struct path *path, bool all_faults, struct findings *findings)
{
	struct findings old = { 0 }, present = { 0 };
	struct path same = *path;
	enum effect effect = follow(then, now, &same, findings);

	if (effect)
		return effect;
	check_all(then, path, &old);
	check_all(now, &same, &present);
	list_foreach(finding, present.list) {
		bool is_new = !is_among(&old, finding);

		if (!is_new && !all_faults)
			continue;
		effect = effect_worse(
			effect, add_finding_as(findings, finding->effect, finding->id, finding->fix,
					       "%s%s", is_new ? MEANWHILE : "", finding->message));
		finding->fix = NULL;
	}
	findings_free(&old);
	findings_free(&present);
	return effect;
}
