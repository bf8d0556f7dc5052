/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What has changed on a path between two snapshots. */
#include <string.h>

#include "decide/checks.h"
#include "decide/path.h"

#define MEANWHILE "Since the start: "

/* Finds the same ports and addresses in @now. */
static enum rig_effect follow(const struct rig *then, const struct rig *now, struct rig_path *path,
			      struct rig_findings *findings)
{
	const struct rig_path old = *path;

	for (int end = 0; end < 2; end++) {
		path->port[end] =
			rig_port_numbered(now, old.port[end]->device, old.port[end]->number);
		if (!path->port[end] ||
		    path->port[end]->device_index != old.port[end]->device_index)
			return rig_report(findings, RIG_UNKNOWN_PORT, NULL,
					  MEANWHILE "the device of %s was removed.",
					  rig_port_text(then, old.port[end]).text);
	}
	for (int end = 0; end < 2 && old.addr[end]; end++) {
		const struct rig_link *before = rig_link(then, old.addr[end]->link);
		const struct rig_link *after = rig_link(now, before->index);

		path->addr[end] = rig_find_addr(now, &old.addr[end]->ip, before->index);
		/* A netdev that goes down loses addresses too, which is not the cause. */
		if (rig_check_port(now, path->port[end], NULL)) {
			path->addr[0] = path->addr[1] = NULL;
			break;
		}
		if (!path->addr[end] || path->addr[end]->link != before->index)
			return rig_report(findings, RIG_NO_ADDRESS, NULL,
					  MEANWHILE "the address %s was removed from %s.",
					  rig_ip_text(&old.addr[end]->ip).text, before->name);
		if (after->mtu < before->mtu)
			return rig_report(findings, RIG_PATH_MTU, NULL,
					  MEANWHILE "the MTU of %s was lowered from %d to %d.",
					  before->name, before->mtu, after->mtu);
	}
	return RIG_FINE;
}

static void check_all(const struct rig *rig, const struct rig_path *path,
		      struct rig_findings *findings)
{
	if (rig_check_ports(rig, path->port[0], path->port[1], findings))
		return;
	rig_check_device(rig, path->port[0], findings);
	rig_check_device(rig, path->port[1], findings);
	if (!path->addr[0])
		return;
	rig_check_links(rig, path, findings);
	rig_check_path(rig, path, findings);
}

static bool is_among(const struct rig_findings *findings, const struct rig_finding *finding)
{
	rig_foreach(known, findings->list)
		if (!strcmp(known->message, finding->message))
			return true;
	return false;
}

enum rig_effect rig_check_changes(const struct rig *then, const struct rig *now,
				  const struct rig_path *path, bool all_faults,
				  struct rig_findings *findings)
{
	struct rig_findings old = { 0 }, present = { 0 };
	struct rig_path same = *path;
	enum rig_effect effect = follow(then, now, &same, findings);

	if (effect)
		return effect;
	check_all(then, path, &old);
	check_all(now, &same, &present);
	rig_foreach(finding, present.list) {
		bool is_new = !is_among(&old, finding);

		if (!is_new && !all_faults)
			continue;
		effect = rig_worse(
			effect, rig_report_as(findings, finding->effect, finding->id, finding->fix,
					      "%s%s", is_new ? MEANWHILE : "", finding->message));
		finding->fix = NULL;
	}
	rig_findings_free(&old);
	rig_findings_free(&present);
	return effect;
}
