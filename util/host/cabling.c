/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "host/work.h"

#include <net/ethernet.h>
#include <string.h>

#include "base/cli.h"
#include "decide/checks.h"
#include "decide/path.h"
#include "host/change.h"
#include "host/probe.h"
#include "observe/observe.h"

/* Fast links train for many seconds. */
#define CARRIER_WAIT_MS 20000
#define ADDRESS_WAIT_MS 5000

static bool bring_up(struct work *work, int index)
{
	const struct rig_link *link = rig_link(&work->rig, index);
	struct change change = change_link_up(&work->rig, link);

	return !link->index || link->up || work_make(work, &change);
}

static bool has_carrier(const struct rig *rig, int link)
{
	return rig_link(rig, link)->carrier;
}

static bool is_settled(const struct rig *rig, int link)
{
	const struct rig_port *port = rig_port_of_link(rig, link);
	bool has_link_local = false;

	rig_foreach(addr, rig->addrs) {
		if (addr->link == link && addr->tentative)
			return !has_carrier(rig, link);
		has_link_local |= addr->link == link && rig_ip_family(&addr->ip) == RIG_LINK_LOCAL;
	}
	return !has_carrier(rig, link) || ((has_link_local || !rig_link(rig, link)->ipv6) &&
					   (!port || port->state == RIG_PORT_ACTIVE));
}

/* Waits on the links that were changed from journal entry @first on. */
static void await(struct work *work, size_t first, bool (*is_ready)(const struct rig *, int link),
		  int limit_ms)
{
	int64_t deadline = rig_now_ms() + limit_ms;

	for (size_t entry = first; !work->dry_run && entry < work->journal.changes.list.count;
	     entry++) {
		while (!is_ready(&work->rig, work->journal.changes.list.items[entry].link) &&
		       rig_now_ms() < deadline) {
			rig_sleep_ms(100);
			work_refresh(work);
		}
	}
}

/* @names is the loop that was asked for, or NULL. */
static bool give_device(struct work *work, int link, const struct rig_driver *soft,
			const struct rig_loop_names *names)
{
	struct change change = change_on(CHANGE_SOFT_DEVICE, rig_link(&work->rig, link));
	int number = 0;

	if (probe_port(&work->rig, link))
		return true;
	if (soft->uses_host_udp && rig_check_roce_port(&work->rig, names, &work->findings))
		return false;
	rig_set(change.type, soft->name);
	do
		rig_set(change.name, rig_format("%s%d", soft->name, number++).text);
	while (rig_port_numbered(&work->rig, change.name, 1));
	return work_make(work, &change);
}

/* Gives the loop's ports their devices, and returns false if they can never be a loop. */
static bool take_loop(struct work *work, const struct rig_loop_names *names,
		      const struct rig_driver *soft)
{
	struct rig_loop loop;
	struct rig_end end;

	if (soft && rig_check_members(&work->rig, names, soft, &work->findings))
		return false;
	for (int side = 0; soft && side < 2; side++) {
		/* A name that is no port yet still yields its netdev. */
		if (!rig_find_end(&work->rig, names->name[side], &end) && end.link &&
		    !give_device(work, end.link, soft, names))
			return false;
	}
	for (int side = 0; side < 2; side++)
		if (!rig_find_end(&work->rig, names->name[side], &end))
			return true;
	return rig_loop_from_text(&work->rig, rig_names_text(names).text, &loop, &work->findings) &&
	       !rig_check_distinct(&work->rig, loop.end[0].port, loop.end[1].port, &work->findings);
}

/* Where probes tell nothing, the ports stay one group, and its connections will show the fault. */
static void divide_by_probes(const struct rig *rig, struct groups *groups)
{
	struct probe probe = { 0 };
	bool is_telling;

	for (size_t place = 0; place < groups->list.items->size; place++)
		probe_add(&probe, probe_key(group_port(rig, groups->list.items, place)));
	is_telling = probe_run(rig, &probe) && !probe_found_nothing(&probe);
	rig_foreach(link, probe.links)
		is_telling &= !link->skipped;
	if (is_telling) {
		struct groups whole = *groups;

		*groups = groups_probed(rig, &probe, &whole);
		groups_free(&whole);
	}
	probe_free(&probe);
}

static bool take_named(struct work *work, const struct group *named, const struct rig_driver *soft,
		       struct groups *groups)
{
	size_t first = work->journal.changes.list.count;
	struct group *live;
	struct rig_end end;

	for (size_t i = 0; i < group_ring_size(named); i++) {
		struct rig_loop_names names = group_ring_names(named, i);

		if (!take_loop(work, &names, soft))
			return false;
	}
	for (size_t place = 0; place < named->size; place++)
		if (rig_find_end(&work->rig, group_name(named, place).text, &end) &&
		    !(bring_up(work, end.port->link) && bring_up(work, end.link)))
			return false;
	await(work, first, has_carrier, CARRIER_WAIT_MS);
	await(work, first, is_settled, ADDRESS_WAIT_MS);

	/* The plan checks the two ports of a pair together, which gives better advice. */
	live = groups_add(groups, "named");
	for (size_t place = 0; place < named->size; place++)
		if (rig_find_end(&work->rig, group_name(named, place).text, &end) &&
		    (named->size == 2 || !rig_check_port(&work->rig, end.port, NULL)))
			group_append(live, end.link ? rig_link(&work->rig, end.link)->name
						    : end.port->name);
	if (live->size < 2)
		groups_free(groups);
	/* A dry run cannot probe the links that it only pretends to have brought up. */
	else if (live->size > 2 && !(work->dry_run && work->journal.changes.list.count > first))
		divide_by_probes(&work->rig, groups);
	return true;
}

static bool could_take_device(const struct rig *rig, const struct rig_link *link)
{
	const struct rig_port as_port = { .link = link->index };

	return strlen(link->mac) == 3 * ETH_ALEN - 1 && strcmp(link->name, "lo") != 0 &&
	       !*link->kind && !link->master && !rig_port_is_uplink(rig, &as_port);
}

static void choose_candidates(const struct rig *rig, const struct groups *known,
			      const struct rig_driver *soft, struct probe *probe)
{
	rig_foreach(port, rig->ports)
		if (!port_spared_because(rig, known, port) && !rig_port_bond(rig, port) &&
		    !port->raw_ethernet)
			probe_add(probe, probe_key(port));
	rig_foreach(link, rig->links) {
		bool is_wanted = !known->list.count && could_take_device(rig, link);

		rig_foreach(group, known->list)
			is_wanted |= group_has_name(group, link->name);
		if (soft && is_wanted && !rig_port_of_link(rig, link->index))
			probe_add(probe, link->index);
	}
}

/* A dry run brings no link up, so it cannot probe one that is down. */
static void assume_cable(struct probe *probe)
{
	struct probe_link *link = probe->links.items;

	if (probe->links.count != 2) {
		work_remark("Links that are down cannot be probed in a dry run; name them with "
			    "--ports.");
		return;
	}
	work_remark("Links that are down cannot be probed in a dry run; assuming a cable between "
		    "them.");
	link[0].group = link[1].group = link[0].link;
}

static void explain_unpaired(struct work *work, const struct probe *probe,
			     const struct rig_driver *soft)
{
	struct rig_findings *findings = &work->findings;
	enum rig_effect effect = rig_explain_unpaired(&work->rig, NULL, findings);
	struct rig_text tried = { "" };
	struct rig rig = work->rig;
	struct rig_loop loop;

	rig_foreach(link, probe->links)
		rig_join(&tried, ", ", probe_name(&rig, link->link));
	effect = rig_worse(effect, probe_check_filters(&rig, probe, findings));
	if (effect || (soft && (rig_check_members(&rig, NULL, soft, findings) ||
				rig_explain_missing_ports(&rig, NULL, findings))))
		return;

	rig.recorded.count = 0;
	rig.host.record_unreadable = false;
	if (probe->links.count >= 2 || rig_loop_implied(&rig, NULL, &loop, findings))
		rig_report(findings, RIG_NO_LOOP, NULL,
			   "No two ports hear each other (tried: %s). Check the cable.",
			   tried.text);
	/* sudo would not pass the exported ports on. */
	rig_foreach(finding, findings->list) {
		struct rig_fix *export = finding->fix;

		if (finding->id != RIG_UPLINK || !export || export->kind != RIG_FIX_EXPORT)
			continue;
		finding->fix = rig_fix_up(export->word[1], NULL);
		rig_fix_free(export);
	}
}

static bool has_no_cable(const struct change *change, const void *probe)
{
	return !probe_find(probe, change->link)->group;
}

static bool run_probe(struct work *work, struct probe *probe, const struct rig_driver *soft)
{
	size_t first = work->journal.changes.list.count;
	bool was_down = false;

	/* A dry run probes before it pretends that the links are up. */
	if (work->dry_run) {
		probe_run(&work->rig, probe);
		rig_foreach(link, probe->links)
			was_down |= link->link > 0 && !rig_link(&work->rig, link->link)->up;
		if (was_down)
			assume_cable(probe);
	}
	rig_foreach(link, probe->links)
		if ((link->group || !work->dry_run) && !bring_up(work, link->link))
			return false;
	if (!work->dry_run) {
		await(work, first, has_carrier, CARRIER_WAIT_MS);
		probe_run(&work->rig, probe);
	}
	/* Do it while the links are still up, or their being down would be blamed. */
	if (probe_found_nothing(probe))
		explain_unpaired(work, probe, soft);
	if (work->dry_run)
		return true;

	return work_undo(work, first, has_no_cable, probe);
}

static void report_one_way(struct work *work, const struct probe *probe)
{
	struct rig_text unheard = { "" };

	rig_foreach(link, probe->links)
		if (link->heard.count && !link->group)
			rig_join(&unheard, ", ", probe_name(&work->rig, link->link));
	if (*unheard.text)
		rig_report_as(&work->findings, RIG_WARNS, RIG_AMBIGUOUS_LOOP, NULL,
			      "These hear other ports, but are not heard in return, and were left "
			      "out: %s.",
			      unheard.text);
}

static bool take_probed(struct work *work, const struct groups *known,
			const struct rig_driver *soft, struct groups *groups)
{
	struct probe probe = { 0 };
	bool going;

	choose_candidates(&work->rig, known, soft, &probe);
	going = run_probe(work, &probe, soft);
	rig_foreach(link, probe.links)
		if (going && soft && link->group)
			going = give_device(work, link->link, soft, NULL);

	if (going)
		*groups = groups_probed(&work->rig, &probe, known);
	if (groups->list.count)
		report_one_way(work, &probe);
	probe_free(&probe);
	return groups->list.count;
}

bool cabling_find(struct work *work, const char *ports, const struct rig_driver *soft,
		  struct groups *groups)
{
	struct groups known = groups_known(&work->rig, ports);
	size_t first = work->journal.changes.list.count;
	bool found;

	if (soft && work->dry_run)
		fprintf(cli_text(), "modprobe -a ib_uverbs rdma_ucm crc32_generic %s\n",
			soft->module);
	else if (soft)
		apply_modules(soft);
	rig_observe_packages(&work->rig.host);
	if (soft && work->rig.host.lacks_soft_module[soft->transport]) {
		rig_report_soft_module(&work->rig.host, soft, ports, &work->findings);
		groups_free(&known);
		return false;
	}

	found = ports ? take_named(work, known.list.items, soft, groups)
		      : take_probed(work, &known, soft, groups);
	if (found && !ports)
		await(work, first, is_settled, ADDRESS_WAIT_MS);
	groups_free(&known);
	return found;
}

static void explain_left_out(struct work *work, const struct group *group, size_t place)
{
	const struct rig *rig = &work->rig;
	const struct rig_port *port = group_port(rig, group, place);
	struct rig_loop_names names = rig_group_pair(group->ports, place, place ? place - 1 : 1);
	struct rig_loop loop;

	/* The first missing name of a loop is reported, and the fix should keep the two sides. */
	if (place && group_port(rig, group, place - 1))
		names = rig_group_pair(group->ports, place - 1, place);
	if (!port)
		rig_loop_from_text(rig, rig_names_text(&names).text, &loop, &work->findings);
	else if (!rig_check_port(rig, port, &work->findings))
		rig_report(&work->findings, RIG_NO_LOOP, NULL,
			   "%s reaches none of the other ports." RIG_SEE_CABLING,
			   rig_port_text(rig, port).text);
}

bool cabling_is_whole(struct work *work, const char *ports, const struct groups *groups)
{
	struct groups known = groups_known(&work->rig, ports);
	struct rig_text absent = { "" };

	rig_foreach(group, known.list)
		for (size_t place = 0; place < group->size; place++) {
			if (groups_find(&work->rig, groups, group_port(&work->rig, group, place)))
				continue;
			explain_left_out(work, group, place);
			rig_join(&absent, ", ", group_name(group, place).text);
		}
	if (*absent.text)
		work_remark("Not prepared: %s", absent.text);
	groups_free(&known);
	return !*absent.text;
}
