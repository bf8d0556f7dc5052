/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Checks a loop before it is run. One that is at fault keeps its place, and the others run. */
#include "base/cli.h"
#include "card/card.h"
#include "decide/checks.h"
#include "decide/choice.h"
#include "decide/path.h"
#include "qualify/suite.h"

struct rig_text suite_adopt_findings(struct suite *suite, struct rig_findings *own)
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

/* A module is slow to read, and a port can be on many loops. */
static bool copy_card(const struct suite *suite, struct suite_loop *loop, int side)
{
	for (const struct suite_loop *earlier = suite->loops.items; earlier < loop; earlier++)
		for (int end = 0; end < 2; end++)
			if (earlier->path.port[end] == loop->path.port[side]) {
				loop->cards[side] = earlier->cards[end];
				return true;
			}
	return false;
}

static void describe_cards(struct suite *suite, struct suite_loop *loop)
{
	for (int side = 0; side < 2 && loop->path.port[side]; side++) {
		const struct rig_addr *addr = loop->path.addr[side];
		struct rig_text shortfall;

		if (copy_card(suite, loop, side))
			continue;
		loop->cards[side] =
			rig_observe_card(suite->rig, loop->path.port[side], addr ? addr->link : 0);
		shortfall = rig_pcie_shortfall(&loop->cards[side]);
		if (*shortfall.text && !*rig_link_shortfall(&loop->cards[side]).text)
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

void suite_choose_class(struct suite *suite)
{
	struct traffic_class *class = &suite->options.class, lossless = { 0 };

	rig_foreach(port, suite->ports)
		if (class->tclass == SUITE_NO_CLASS && class->sl == SUITE_NO_CLASS && port->group &&
		    port->port && rig_lossless_class(port->port, &lossless.tclass, &lossless.sl))
			*class = lossless;
	class->tclass = class->tclass == SUITE_NO_CLASS ? 0 : class->tclass;
	class->sl = class->sl == SUITE_NO_CLASS ? 0 : class->sl;
}

void suite_add_loop(struct suite *suite, size_t a, size_t b, size_t round)
{
	const struct suite_port *port[2] = { &suite->ports.items[a], &suite->ports.items[b] };
	struct rig_text ports = rig_format("%s,%s", port[0]->name.text, port[1]->name.text);
	struct suite_loop *loop = cli_append(suite->loops);
	const struct rig *rig = suite->rig;
	struct rig_findings findings = { 0 };
	struct rig_path path;

	if (rig_default_path(rig, ports.text, cli_families(), &path, &findings) != RIG_REFUSES) {
		rig_check_verbs(rig, path.port, &findings);
		rig_check_flow_control(rig, path.port, &findings);
	} else if (port[0]->port && port[1]->port && port[0]->port != port[1]->port) {
		path = (struct rig_path){ .port = { port[0]->port, port[1]->port } };
	} else {
		path = (struct rig_path){ 0 };
	}
	loop->suite = suite;
	loop->member[0] = a;
	loop->member[1] = b;
	loop->round_number = round;
	loop->path = path;
	loop->name = path.port[0] ? rig_ports_text(path.port[0], path.port[1]) : ports;
	loop->refusal = suite_adopt_findings(suite, &findings);
	require_atomics(&suite->options, loop);
	describe_cards(suite, loop);
	note_ignored_class(suite, loop);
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

void suite_note_left_out(struct suite *suite)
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
