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

static bool take_named(struct work *work, const char *ports, const struct rig_driver *soft,
		       struct cabling *cabling)
{
	size_t first = work->journal.changes.list.count;
	struct rig_loop_names *names = cli_append(cabling->loops);
	struct rig_loop loop;
	int links[4];

	rig_parse_ports(ports, strlen(ports), names);
	if (soft && rig_check_members(&work->rig, names, soft, &work->findings))
		return false;
	for (int side = 0; soft && side < 2; side++) {
		struct rig_end end;

		/* A name that is no port yet still yields its netdev. */
		if (!rig_find_end(&work->rig, names->name[side], &end) && end.link &&
		    !give_device(work, end.link, soft, names))
			return false;
	}
	if (!rig_loop_from_text(&work->rig, ports, &loop, &work->findings) ||
	    rig_check_distinct(&work->rig, loop.end[0].port, loop.end[1].port, &work->findings))
		return false;

	for (int side = 0; side < 2; side++) {
		const struct rig_end *end = &loop.end[side];

		rig_set(names->name[side],
			end->link ? rig_link(&work->rig, end->link)->name : end->port->name);
		links[side] = end->port->link;
		links[2 + side] = end->link;
	}
	for (size_t i = 0; i < ARRAY_SIZE(links); i++)
		if (!bring_up(work, links[i]))
			return false;
	await(work, first, has_carrier, CARRIER_WAIT_MS);
	return true;
}

static bool could_take_device(const struct rig *rig, const struct rig_link *link)
{
	const struct rig_port as_port = { .link = link->index };

	return strlen(link->mac) == 3 * ETH_ALEN - 1 && strcmp(link->name, "lo") != 0 &&
	       !*link->kind && !link->master && !rig_port_is_uplink(rig, &as_port);
}

static const struct rig_loop_names *record_of(const struct rig *rig, int link, int other)
{
	rig_foreach(names, rig->recorded) {
		struct rig_end a, b;

		if (!rig_find_end(rig, names->name[0], &a) ||
		    !rig_find_end(rig, names->name[1], &b))
			continue;
		if ((probe_key(a.port) == link && (!other || probe_key(b.port) == other)) ||
		    (probe_key(b.port) == link && (!other || probe_key(a.port) == other)))
			return names;
	}
	return NULL;
}

static void choose_candidates(const struct rig *rig, const struct rig_driver *soft,
			      struct probe *probe)
{
	rig_foreach(port, rig->ports)
		if (!rig_port_is_uplink(rig, port) && !rig_port_bond(rig, port) &&
		    !port->raw_ethernet)
			probe_add(probe, probe_key(port));
	rig_foreach(link, rig->links)
		if (soft && !rig_port_of_link(rig, link->index) && could_take_device(rig, link))
			probe_add(probe, link->index);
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
	for (int end = 0; end < 2; end++) {
		link[end].heard.count = 0;
		*cli_append(link[end].heard) = link[!end].link;
	}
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
		rig_report(findings, RIG_NO_LOOP, rig_fix_run("fi_loopnic list"),
			   "No two ports hear each other (tried: %s). Check the cable.",
			   tried.text);
	/* sudo would not pass the exported ports on. */
	rig_foreach(finding, findings->list) {
		struct rig_fix *export = finding->fix;

		if (finding->id != RIG_UPLINK || export->kind != RIG_FIX_EXPORT)
			continue;
		finding->fix = rig_fix_up(export->word[1], NULL);
		rig_fix_free(export);
	}
}

static bool run_probe(struct work *work, struct probe *probe, const struct rig_driver *soft)
{
	size_t first = work->journal.changes.list.count;
	bool complete = true, was_down = false;

	/* A dry run probes before it pretends that the links are up. */
	if (work->dry_run) {
		probe_run(&work->rig, probe);
		rig_foreach(link, probe->links)
			was_down |= link->link > 0 && !rig_link(&work->rig, link->link)->up;
		if (was_down)
			assume_cable(probe);
	}
	/* Once loops are recorded, spare ports have been tried, and are not switched on again. */
	rig_foreach(link, probe->links) {
		bool wanted = work->dry_run ? probe_partner(probe, link) != 0
					    : !work->rig.recorded.count ||
						      record_of(&work->rig, link->link, 0);

		if (wanted && !bring_up(work, link->link))
			return false;
	}
	if (!work->dry_run) {
		await(work, first, has_carrier, CARRIER_WAIT_MS);
		probe_run(&work->rig, probe);
	}
	/* Do it while the links are still up, or their being down would be blamed. */
	if (probe_found_nothing(probe))
		explain_unpaired(work, probe, soft);
	if (work->dry_run)
		return true;

	for (size_t entry = work->journal.changes.list.count; entry-- > first;)
		if (!probe_partner(probe,
				   probe_find(probe, work->journal.changes.list.items[entry].link)))
			complete &= work_undo(work, entry);
	return complete;
}

static void add_probed(const struct rig *rig, int link, int partner, struct cabling *cabling)
{
	const struct rig_port *a = probe_port(rig, link), *b = probe_port(rig, partner);
	const struct rig_loop_names *recorded = record_of(rig, link, partner);
	struct rig_loop_names *names;

	if (!a || !b || a > b)
		return;
	names = cli_append(cabling->loops);
	rig_set(names->name[RIG_SIDE_A], a->name);
	rig_set(names->name[RIG_SIDE_B], b->name);
	if (recorded)
		*names = *recorded;
}

static void report_ambiguous(struct work *work, const struct probe *probe, bool found_any)
{
	struct rig_text ambiguous = { "" };

	rig_foreach(link, probe->links)
		if (probe_is_ambiguous(probe, link))
			rig_join(&ambiguous, ", ", probe_name(&work->rig, link->link));
	if (*ambiguous.text && !probe_found_nothing(probe))
		rig_report_as(&work->findings, found_any ? RIG_WARNS : RIG_REFUSES,
			      RIG_AMBIGUOUS_LOOP, rig_fix_probe(),
			      "%s hear several ports, as on a switch, or are not heard in return. "
			      "Name a loop with --ports A,B.",
			      ambiguous.text);
}

static bool take_probed(struct work *work, const struct rig_driver *soft, struct cabling *cabling)
{
	struct probe probe = { 0 };
	bool going;

	choose_candidates(&work->rig, soft, &probe);
	going = run_probe(work, &probe, soft);
	rig_foreach(link, probe.links)
		if (going && soft && probe_partner(&probe, link))
			going = give_device(work, link->link, soft, NULL);

	if (going) {
		rig_foreach(port, work->rig.ports) {
			const struct probe_link *link = probe_find(&probe, probe_key(port));

			if (link && port == probe_port(&work->rig, link->link))
				add_probed(&work->rig, link->link, probe_partner(&probe, link),
					   cabling);
		}
		report_ambiguous(work, &probe, cabling->loops.count);
	}
	probe_free(&probe);
	return going && cabling->loops.count;
}

bool cabling_find(struct work *work, const char *ports, const struct rig_driver *soft,
		  struct cabling *cabling)
{
	size_t first = work->journal.changes.list.count;

	if (soft && work->dry_run)
		fprintf(cli_text(), "modprobe -a ib_uverbs rdma_ucm crc32_generic %s\n",
			soft->module);
	else if (soft)
		apply_modules(soft);

	if (ports ? !take_named(work, ports, soft, cabling) : !take_probed(work, soft, cabling))
		return false;
	await(work, first, is_settled, ADDRESS_WAIT_MS);
	return true;
}
