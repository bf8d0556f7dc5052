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
	const struct link *link = link_by_index(&work->snap, index);
	struct change change = change_link_up(&work->snap, link);

	return !link->index || link->up || work_make(work, &change);
}

static bool has_carrier(const struct snapshot *snap, int link)
{
	return link_by_index(snap, link)->carrier;
}

static bool is_settled(const struct snapshot *snap, int link)
{
	const struct port *port = port_of_link(snap, link);
	bool has_link_local = false;

	list_foreach(addr, snap->addrs) {
		if (addr->link == link && addr->tentative)
			return !has_carrier(snap, link);
		has_link_local |= addr->link == link && ip_family(&addr->ip) == FAMILY_LINK_LOCAL;
	}
	return !has_carrier(snap, link) || ((has_link_local || !link_by_index(snap, link)->ipv6) &&
					    (!port || port->state == STATE_ACTIVE));
}

/* Waits on the links that were changed from journal entry @first on. */
static void await(struct work *work, size_t first,
		  bool (*is_ready)(const struct snapshot *, int link), int limit_ms)
{
	int64_t deadline = clock_now_ms() + limit_ms;

	for (size_t entry = first; !work->dry_run && entry < work->journal.changes.list.count;
	     entry++) {
		while (!is_ready(&work->snap, work->journal.changes.list.items[entry].link) &&
		       clock_now_ms() < deadline) {
			clock_sleep_ms(100);
			work_refresh(work);
		}
	}
}

/* @names is the loop that was asked for, or NULL. */
static bool give_device(struct work *work, int link, const struct driver *soft,
			const struct loop_names *names)
{
	struct change change = change_on(CHANGE_SOFT_DEVICE, link_by_index(&work->snap, link));
	int number = 0;

	if (probe_port(&work->snap, link))
		return true;
	if (soft->uses_host_udp && check_roce_port(&work->snap, names, &work->findings))
		return false;
	text_set(change.type, soft->name);
	do
		text_set(change.name, text_format("%s%d", soft->name, number++).text);
	while (port_numbered(&work->snap, change.name, 1));
	return work_make(work, &change);
}

/* Gives the loop's ports their devices, and returns false if they can never be a loop. */
static bool take_loop(struct work *work, const struct loop_names *names, const struct driver *soft)
{
	struct loop loop;
	struct loop_end end;

	if (soft && check_members(&work->snap, names, soft, &work->findings))
		return false;
	for (int side = 0; soft && side < 2; side++) {
		/* A name that is no port yet still yields its netdev. */
		if (!find_end(&work->snap, names->name[side], &end) && end.link &&
		    !give_device(work, end.link, soft, names))
			return false;
	}
	for (int side = 0; side < 2; side++)
		if (!find_end(&work->snap, names->name[side], &end))
			return true;
	return loop_from_text(&work->snap, names_text(names).text, &loop, &work->findings) &&
	       !check_distinct(&work->snap, loop.end[0].port, loop.end[1].port, &work->findings);
}

/* Where probes tell nothing, the ports stay one group, and its connections will show the fault. */
static void divide_by_probes(const struct snapshot *snap, struct groups *groups)
{
	struct probe probe = { 0 };
	bool is_telling;

	for (size_t place = 0; place < groups->list.items->size; place++)
		probe_add(&probe, probe_key(group_port(snap, groups->list.items, place)));
	is_telling = probe_run(snap, &probe) && !probe_found_nothing(&probe);
	list_foreach(link, probe.links)
		is_telling &= !link->skipped;
	if (is_telling) {
		struct groups whole = *groups;

		*groups = groups_probed(snap, &probe, &whole);
		groups_free(&whole);
	}
	probe_free(&probe);
}

static bool take_named(struct work *work, const struct group *named, const struct driver *soft,
		       struct groups *groups)
{
	size_t first = work->journal.changes.list.count;
	struct group *live;
	struct loop_end end;

	for (size_t i = 0; i < group_ring_size(named); i++) {
		struct loop_names names = group_ring_names(named, i);

		if (!take_loop(work, &names, soft))
			return false;
	}
	for (size_t place = 0; place < named->size; place++)
		if (find_end(&work->snap, group_name(named, place).text, &end) &&
		    !(bring_up(work, end.port->link) && bring_up(work, end.link)))
			return false;
	await(work, first, has_carrier, CARRIER_WAIT_MS);
	await(work, first, is_settled, ADDRESS_WAIT_MS);

	/* The plan checks the two ports of a pair together, which gives better advice. */
	live = groups_add(groups, "named");
	for (size_t place = 0; place < named->size; place++)
		if (find_end(&work->snap, group_name(named, place).text, &end) &&
		    (named->size == 2 || !check_port(&work->snap, end.port, NULL)))
			group_append(live, end.link ? link_by_index(&work->snap, end.link)->name
						    : end.port->name);
	if (live->size < 2)
		groups_free(groups);
	/* A dry run cannot probe the links that it only pretends to have brought up. */
	else if (live->size > 2 && !(work->dry_run && work->journal.changes.list.count > first))
		divide_by_probes(&work->snap, groups);
	return true;
}

static bool could_take_device(const struct snapshot *snap, const struct link *link)
{
	const struct port as_port = { .link = link->index };

	return strlen(link->mac) == 3 * ETH_ALEN - 1 && strcmp(link->name, "lo") != 0 &&
	       !*link->kind && !link->master && !port_is_uplink(snap, &as_port);
}

static void choose_candidates(const struct snapshot *snap, const struct groups *known,
			      const struct driver *soft, struct probe *probe)
{
	list_foreach(port, snap->ports)
		if (!port_spared_because(snap, known, port) && !port_bond(snap, port) &&
		    !port->raw_ethernet)
			probe_add(probe, probe_key(port));
	list_foreach(link, snap->links) {
		bool is_wanted = !known->list.count && could_take_device(snap, link);

		list_foreach(group, known->list)
			is_wanted |= group_has_name(group, link->name);
		if (soft && is_wanted && !port_of_link(snap, link->index))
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

static void say_why_unpaired(struct work *work, const struct probe *probe,
			     const struct driver *soft)
{
	struct findings *findings = &work->findings;
	enum effect effect = explain_unpaired(&work->snap, NULL, findings);
	struct text tried = { "" };
	struct snapshot snap = work->snap;
	struct loop loop;

	list_foreach(link, probe->links)
		text_join(&tried, ", ", probe_name(&snap, link->link));
	effect = effect_worse(effect, probe_check_filters(&snap, probe, findings));
	if (effect || (soft && (check_members(&snap, NULL, soft, findings) ||
				explain_missing_ports(&snap, NULL, findings))))
		return;

	snap.saved_loops.count = 0;
	snap.host.saved_loops_unreadable = false;
	if (probe->links.count >= 2 || loop_implied(&snap, NULL, &loop, findings))
		add_finding(findings, FINDING_NO_LOOP, NULL,
			    "No two ports hear each other (tried: %s). Check the cable.",
			    tried.text);
	/* sudo would not pass the exported ports on. */
	list_foreach(finding, findings->list) {
		struct fix *export = finding->fix;

		if (finding->id != FINDING_UPLINK || !export || export->kind != FIX_EXPORT)
			continue;
		finding->fix = fix_up(export->word[1], NULL);
		fix_free(export);
	}
}

static bool has_no_cable(const struct change *change, const void *probe)
{
	return !probe_find(probe, change->link)->group;
}

static bool run_probe(struct work *work, struct probe *probe, const struct driver *soft)
{
	size_t first = work->journal.changes.list.count;
	bool was_down = false;

	/* A dry run probes before it pretends that the links are up. */
	if (work->dry_run) {
		probe_run(&work->snap, probe);
		list_foreach(link, probe->links)
			was_down |= link->link > 0 && !link_by_index(&work->snap, link->link)->up;
		if (was_down)
			assume_cable(probe);
	}
	list_foreach(link, probe->links)
		if ((link->group || !work->dry_run) && !bring_up(work, link->link))
			return false;
	if (!work->dry_run) {
		await(work, first, has_carrier, CARRIER_WAIT_MS);
		probe_run(&work->snap, probe);
	}
	/* Do it while the links are still up, or their being down would be blamed. */
	if (probe_found_nothing(probe))
		say_why_unpaired(work, probe, soft);
	if (work->dry_run)
		return true;

	return work_undo(work, first, has_no_cable, probe);
}

static void report_one_way(struct work *work, const struct probe *probe)
{
	struct text unheard = { "" };

	list_foreach(link, probe->links)
		if (link->heard.count && !link->group)
			text_join(&unheard, ", ", probe_name(&work->snap, link->link));
	if (*unheard.text)
		add_finding_as(&work->findings, EFFECT_WARNS, FINDING_AMBIGUOUS_LOOP, NULL,
			       "These hear other ports, but are not heard in return, and were left "
			       "out: %s.",
			       unheard.text);
}

static bool take_probed(struct work *work, const struct groups *known, const struct driver *soft,
			struct groups *groups)
{
	struct probe probe = { 0 };
	bool going;

	choose_candidates(&work->snap, known, soft, &probe);
	going = run_probe(work, &probe, soft);
	list_foreach(link, probe.links)
		if (going && soft && link->group)
			going = give_device(work, link->link, soft, NULL);

	if (going)
		*groups = groups_probed(&work->snap, &probe, known);
	if (groups->list.count)
		report_one_way(work, &probe);
	probe_free(&probe);
	return groups->list.count;
}

bool cabling_find(struct work *work, const char *ports, const struct driver *soft,
		  struct groups *groups)
{
	struct groups known = groups_known(&work->snap, ports);
	size_t first = work->journal.changes.list.count;
	bool found;

	if (soft && work->dry_run)
		fprintf(cli_text(), "modprobe -a ib_uverbs rdma_ucm crc32_generic %s\n",
			soft->module);
	else if (soft)
		apply_modules(soft);
	observe_packages(&work->snap.host);
	if (soft && work->snap.host.lacks_soft_module[soft->transport]) {
		report_soft_module(&work->snap.host, soft, ports, &work->findings);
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
	const struct snapshot *snap = &work->snap;
	const struct port *port = group_port(snap, group, place);
	struct loop_names names = group_pair(group->ports, place, place ? place - 1 : 1);
	struct loop loop;

	/* The first missing name of a loop is reported, and the fix should keep the two sides. */
	if (place && group_port(snap, group, place - 1))
		names = group_pair(group->ports, place - 1, place);
	if (!port)
		loop_from_text(snap, names_text(&names).text, &loop, &work->findings);
	else if (!check_port(snap, port, &work->findings))
		add_finding(&work->findings, FINDING_NO_LOOP, NULL,
			    "%s reaches none of the other ports." SEE_CABLING,
			    port_text(snap, port).text);
}

bool cabling_is_whole(struct work *work, const char *ports, const struct groups *groups)
{
	struct groups known = groups_known(&work->snap, ports);
	struct text absent = { "" };

	list_foreach(group, known.list)
		for (size_t place = 0; place < group->size; place++) {
			if (groups_find(&work->snap, groups, group_port(&work->snap, group, place)))
				continue;
			explain_left_out(work, group, place);
			text_join(&absent, ", ", group_name(group, place).text);
		}
	if (*absent.text)
		work_remark("Not prepared: %s", absent.text);
	groups_free(&known);
	return !*absent.text;
}
