/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Checks a loop before it is run. One that is at fault keeps its place, and the others run. */
#include "base/cli.h"
#include "card/card.h"
#include "decide/checks.h"
#include "decide/choice.h"
#include "decide/path.h"
#include "qualify/suite.h"

struct text suite_adopt_findings(struct suite *suite, struct findings *own)
{
	struct text ids = { "" };
	enum finding_id last = FINDING_IDS;

	if (own->lost)
		cli_need(NULL);
	list_foreach(finding, own->list) {
		add_finding_as(&suite->findings, finding->effect, finding->id, finding->fix, "%s",
			       finding->message);
		finding->fix = NULL;
		if (finding->effect < EFFECT_FAILS || finding->id == last)
			continue;
		text_join(&ids, ", ", finding_name(finding->id));
		last = finding->id;
	}
	findings_free(own);
	return ids;
}

static void require_atomics(const struct suite_options *options, struct suite_loop *loop)
{
	for (int operation = 0; operation < OPERATIONS; operation++)
		loop->shape.atomics |=
			options->operation[operation] && operations[operation].is_atomic;
	for (int side = 0; side < 2 && loop->shape.atomics && !loop_is_refused(loop); side++)
		if (!engine_has_atomics(loop->path.port[side]))
			loop->refusal = text_format("%s has no atomics; leave them out of --op",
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
		const struct link_addr *addr = loop->path.addr[side];
		struct text shortfall;

		if (copy_card(suite, loop, side))
			continue;
		loop->cards[side] =
			observe_card(suite->snap, loop->path.port[side], addr ? addr->link : 0);
		shortfall = pcie_shortfall(&loop->cards[side]);
		if (*shortfall.text && !*link_shortfall(&loop->cards[side]).text)
			*cli_append(suite->notes) =
				text_format("%s: %s", loop->path.port[side]->name, shortfall.text);
	}
}

static void note_ignored_class(struct suite *suite, const struct suite_loop *loop)
{
	const struct traffic_class *class = &suite->options.class;
	const struct port *port = loop->path.port[0];

	if (port && class->sl && port->transport == TRANSPORT_IWARP)
		*cli_append(suite->notes) = text_format(
			"%s: iWARP has no service level, so --sl has no effect.", loop->name.text);
	if (port && class->tclass && driver_of(port)->uses_host_tcp)
		*cli_append(suite->notes) = text_format(
			"%s: %s does not set a traffic class, so --tclass has no effect.",
			loop->name.text, port->driver);
}

void suite_choose_class(struct suite *suite)
{
	struct traffic_class *class = &suite->options.class, lossless = { 0 };

	list_foreach(port, suite->ports)
		if (class->tclass == SUITE_NO_CLASS && class->sl == SUITE_NO_CLASS && port->group &&
		    port->port && lossless_class(port->port, &lossless.tclass, &lossless.sl))
			*class = lossless;
	class->tclass = class->tclass == SUITE_NO_CLASS ? 0 : class->tclass;
	class->sl = class->sl == SUITE_NO_CLASS ? 0 : class->sl;
}

void suite_add_loop(struct suite *suite, size_t a, size_t b, size_t round)
{
	const struct suite_port *port[2] = { &suite->ports.items[a], &suite->ports.items[b] };
	struct text ports = text_format("%s,%s", port[0]->name.text, port[1]->name.text);
	struct suite_loop *loop = cli_append(suite->loops);
	const struct snapshot *snap = suite->snap;
	struct findings findings = { 0 };
	struct path path;

	if (default_path(snap, ports.text, cli_families(), &path, &findings) != EFFECT_REFUSES) {
		check_verbs(snap, path.port, &findings);
		check_flow_control(snap, path.port, &findings);
	} else if (port[0]->port && port[1]->port && port[0]->port != port[1]->port) {
		path = (struct path){ .port = { port[0]->port, port[1]->port } };
	} else {
		path = (struct path){ 0 };
	}
	loop->suite = suite;
	loop->member[0] = a;
	loop->member[1] = b;
	loop->round_number = round;
	loop->path = path;
	loop->name = path.port[0] ? ports_text(path.port[0], path.port[1]) : ports;
	loop->refusal = suite_adopt_findings(suite, &findings);
	require_atomics(&suite->options, loop);
	describe_cards(suite, loop);
	note_ignored_class(suite, loop);
}

static bool is_chosen(const struct suite *suite, const struct loop *saved)
{
	list_foreach(loop, suite->loops)
		if (loop->path.port[0] && loop_side(saved, loop->path.port[0]) != NO_SIDE &&
		    loop_side(saved, loop->path.port[1]) != NO_SIDE)
			return true;
	return false;
}

void suite_note_left_out(struct suite *suite)
{
	struct text list = { "" };

	for (size_t i = 0; suite->loops.count && i < suite->snap->saved_loops.count; i++) {
		const struct loop_names *names = &suite->snap->saved_loops.items[i];
		struct text name = text_format("%s,%s", names->name[0], names->name[1]);
		struct loop saved;

		if (loop_saved(suite->snap, i, &saved, NULL)) {
			if (is_chosen(suite, &saved))
				continue;
			name = text_format("%s,%s", saved.end[0].port->name,
					   saved.end[1].port->name);
		}
		*cli_append(suite->left_out) = name;
		text_join(&list, "; ", name.text);
	}
	if (*list.text)
		*cli_append(suite->notes) = text_format(
			"These saved loops were left out, which --all would test: %s.", list.text);
}
