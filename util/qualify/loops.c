/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Which loops are tested. One that is at fault keeps its place, and the others run. */
#include "base/cli.h"
#include "card/card.h"
#include "decide/checks.h"
#include "decide/choice.h"
#include "decide/path.h"
#include "host/probe.h"
#include "qualify/suite.h"

/* Adds @own to the suite's findings, and returns the ids of those that prevent traffic. */
static struct rig_text adopt_findings(struct suite *suite, struct rig_findings *own)
{
	struct rig_text ids = { "" };
	enum rig_finding_id last = RIG_FINDING_COUNT;

	if (own->lost)
		cli_need(NULL);
	rig_foreach(finding, own->list) {
		rig_report_as(&suite->findings, finding->effect, finding->id, finding->fix, "%s",
			      finding->message);
		finding->fix = NULL;
		if (finding->effect < RIG_FAILS || finding->id == last)
			continue;
		rig_join(&ids, ", ", rig_finding_name(finding->id));
		last = finding->id;
	}
	rig_findings_free(own);
	return ids;
}

static void require_atomics(const struct suite_options *options, struct suite_loop *loop)
{
	for (int operation = 0; operation < OPERATIONS; operation++)
		loop->shape.atomics |=
			options->operation[operation] && operations[operation].is_atomic;
	for (int side = 0; side < 2 && loop->shape.atomics && !loop_is_refused(loop); side++)
		if (!engine_has_atomics(loop->path.port[side]))
			loop->refusal = rig_format("%s has no atomics; leave them out of --op",
						   loop->path.port[side]->name);
}

static void describe_cards(struct suite *suite, struct suite_loop *loop)
{
	for (int side = 0; side < 2 && loop->path.port[side]; side++) {
		const struct rig_addr *addr = loop->path.addr[side];
		struct rig_text shortfall;

		loop->cards[side] =
			rig_observe_card(suite->rig, loop->path.port[side], addr ? addr->link : 0);
		shortfall = rig_pcie_shortfall(&loop->cards[side]);
		if (*shortfall.text)
			*cli_append(suite->notes) = rig_format(
				"%.60s: %.250s", loop->path.port[side]->name, shortfall.text);
	}
}

static void note_ignored_class(struct suite *suite, const struct suite_loop *loop)
{
	const struct traffic_class *class = &suite->options.class;
	const struct rig_port *port = loop->path.port[0];

	if (port && class->sl && port->transport == RIG_IWARP)
		*cli_append(suite->notes) =
			rig_format("%.160s: iWARP has no service level, so --sl has no effect.",
				   loop->name.text);
	if (port && class->tclass && rig_driver_of(port)->uses_host_tcp)
		*cli_append(suite->notes) = rig_format(
			"%.160s: %s does not set a traffic class, so --tclass has no effect.",
			loop->name.text, port->driver);
}

static void add_loop(struct suite *suite, const char *ports)
{
	const struct rig *rig = suite->rig;
	struct rig_findings findings = { 0 };
	struct suite_loop *loop;
	struct rig_path path;
	struct rig_loop ends;

	if (rig_default_path(rig, ports, cli_families(), &path, &findings) != RIG_REFUSES) {
		rig_check_verbs(rig, path.port, &findings);
		rig_check_flow_control(rig, path.port, &findings);
	} else if (ports ? rig_loop_from_text(rig, ports, &ends, NULL)
			 : rig_loop_implied(rig, NULL, &ends, NULL)) {
		path = (struct rig_path){ .port = { ends.end[0].port, ends.end[1].port } };
	} else if (ports) {
		path = (struct rig_path){ 0 };
	} else {
		suite->refusal = adopt_findings(suite, &findings);
		return;
	}
	loop = cli_append(suite->loops);
	loop->suite = suite;
	loop->path = path;
	loop->name = path.port[0] ? rig_format("%s,%s", path.port[0]->name, path.port[1]->name)
				  : rig_format("%s", ports);
	loop->refusal = adopt_findings(suite, &findings);
	require_atomics(&suite->options, loop);
	describe_cards(suite, loop);
	note_ignored_class(suite, loop);
}

/* A pulled cable looks like a port that never had one, so such ports fail nothing. */
static void add_probed_loops(struct suite *suite)
{
	const struct rig *rig = suite->rig;
	struct rig_findings findings = { 0 };
	struct rig_text unpaired = { "" };
	struct probe probe = { 0 };

	rig_foreach(port, rig->ports)
		if (!rig_port_is_uplink(rig, port))
			probe_add(&probe, probe_key(port));
	probe_run(rig, &probe);
	rig_foreach(link, probe.links) {
		const struct rig_port *a = probe_port(rig, link->link);
		const struct rig_port *b = probe_port(rig, probe_partner(&probe, link));

		if (b && a < b)
			add_loop(suite, rig_format("%s,%s", a->name, b->name).text);
		else if (a && !b)
			rig_join(&unpaired, ", ", a->name);
	}
	probe_free(&probe);
	if (!suite->loops.count) {
		rig_explain_unpaired(rig, NULL, &findings);
		suite->refusal = adopt_findings(suite, &findings);
	} else if (*unpaired.text) {
		*cli_append(suite->notes) = rig_format(
			"These ports hear no other, and were left out: %.200s.", unpaired.text);
	}
}

static bool is_chosen(const struct suite *suite, const struct rig_loop *recorded)
{
	rig_foreach(loop, suite->loops)
		if (loop->path.port[0] &&
		    rig_loop_side(recorded, loop->path.port[0]) != RIG_NO_SIDE &&
		    rig_loop_side(recorded, loop->path.port[1]) != RIG_NO_SIDE)
			return true;
	return false;
}

static void note_left_out(struct suite *suite)
{
	struct rig_text list = { "" };

	for (size_t i = 0; suite->loops.count && i < suite->rig->recorded.count; i++) {
		const struct rig_loop_names *names = &suite->rig->recorded.items[i];
		struct rig_text name = rig_format("%s,%s", names->name[0], names->name[1]);
		struct rig_loop recorded;

		if (rig_loop_recorded(suite->rig, i, &recorded, NULL)) {
			if (is_chosen(suite, &recorded))
				continue;
			name = rig_format("%s,%s", recorded.end[0].port->name,
					  recorded.end[1].port->name);
		}
		*cli_append(suite->left_out) = name;
		rig_join(&list, "; ", name.text);
	}
	if (*list.text)
		*cli_append(suite->notes) = rig_format(
			"These recorded loops were left out, which --all would test: %.240s.",
			list.text);
}

void suite_choose_loops(struct suite *suite, const char *ports, bool all)
{
	const struct rig *rig = suite->rig;

	if (all && !rig->recorded.count)
		add_probed_loops(suite);
	rig_foreach(names, rig->recorded)
		if (all)
			add_loop(suite, rig_format("%s,%s", names->name[0], names->name[1]).text);
	if (!suite->loops.count && !*suite->refusal.text)
		add_loop(suite, ports);
	if (!all)
		note_left_out(suite);
}
