/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The checks of a port, once its loops have been judged. No I/O. */
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "qualify/suite.h"

#define foreach_loop_of(loop, suite, of)   \
	list_foreach(loop, (suite)->loops) \
		if (loop_side_of(loop, of) != NO_SIDE)

/* Every round reads every port, so the first and the last span the test, pauses included. */
static struct link_faults count_link_faults(const struct suite *suite, const struct port *port)
{
	const struct suite_round *first, *last;

	if (!suite->rounds.count)
		return (struct link_faults){ 0 };
	first = suite->rounds.items[0];
	last = suite->rounds.items[suite->rounds.count - 1];
	return faults_of_link(
		ledger_port(&first->collector.ledger, port), first->error_interval.from_ms,
		ledger_port(&last->collector.ledger, port), last->error_interval.to_ms);
}

/* Probes can be filtered, so they count only where RDMA did not get through either. */
static struct check check_by_probes(const struct suite *suite, const struct suite_port *port)
{
	bool has_broken_down = false;

	foreach_loop_of(loop, suite, port) has_broken_down |=
		loop_has_broken_down(loop) && !*loop->host_change.text;
	if (!has_broken_down || (!port->is_unheard && !port->is_deaf))
		return check_passed();
	if (port->is_unheard && port->is_deaf)
		return check_failed("Its link is up, but nothing passes it either way.");
	return check_failed(
		port->is_unheard
			? "Its link is at fault: what %s sends is lost. It works one way."
			: "Its link is at fault: what is sent to %s is lost. It works one way.",
		port->port->name);
}

static struct check check_link(const struct suite *suite, const struct suite_port *port)
{
	struct link_faults faults;
	struct check probed;
	uint64_t others = 0;

	if (port->has_no_link)
		return (struct check){ port->is_named ? CHECK_FAIL : CHECK_UNKNOWN,
				       text_format("It has no link.") };
	if (!port->port)
		return check_unknown(NOTHING_WAS_RUN);
	faults = count_link_faults(suite, port->port);
	foreach_loop_of(loop, suite, port)
	{
		struct faults besides = loop->judged.faults;

		besides.count[FAULT_CABLE] = 0;
		others = MAX(others, loop_faults_that_count(loop, &besides));
	}
	if (faults.count && faults.count + others > suite->options.max_errors)
		return check_failed("Flaps and cable errors of its link: %" PRIu64 " (%s).",
				    faults.count, faults.counters.text);
	probed = check_by_probes(suite, port);
	if (probed.result == CHECK_PASS && !faults.is_known)
		return check_unknown(
			suite->rounds.count
				? "The flaps and errors of its link could not be counted."
				: NOTHING_WAS_RUN);
	return probed;
}

static const struct card_info *card_of(const struct suite *suite, const struct suite_port *port)
{
	foreach_loop_of(loop, suite,
			port) if (loop->path.port[0] &&
				  !port->has_no_link) return &loop->cards[loop_side_of(loop, port)];
	return NULL;
}

static struct check check_speed(const struct suite *suite, const struct suite_port *port)
{
	const struct card_info *card = card_of(suite, port);
	size_t alike = 0, faster = 0;
	struct text shortfall;
	double fastest = 0;

	if (!card)
		return check_unknown(NOTHING_WAS_RUN);
	shortfall = link_shortfall(card);
	if (*shortfall.text)
		return (struct check){ CHECK_FAIL, shortfall };
	list_foreach(other, suite->ports) {
		const struct card_info *its =
			other->group == port->group ? card_of(suite, other) : NULL;

		if (!its || its->link_bps <= 0 || strcmp(its->board, card->board) != 0 ||
		    strcmp(other->port->driver, port->port->driver) != 0)
			continue;
		alike++;
		faster += its->link_bps > card->link_bps;
		fastest = MAX(fastest, its->link_bps);
	}
	if (card->link_bps > 0 && 2 * faster > alike)
		return check_failed("Its link runs at %s, and most ports of its model are faster, "
				    "with up to %s.",
				    units_rate_text(card->link_bps).text,
				    units_rate_text(fastest).text);
	return check_passed();
}

static struct check check_tested(const struct suite *suite, const struct suite_port *port)
{
	bool has_run = false, has_missed = false;

	if (*port->left_out.text)
		return (struct check){ port->is_named && !port->lacks_partner ? CHECK_FAIL
									      : CHECK_UNKNOWN,
				       port->left_out };
	foreach_loop_of(loop, suite, port)
	{
		bool is_done = loop->round && loop->round->is_finished;

		has_run |= is_done;
		has_missed |= !is_done;
	}
	if (has_run && !has_missed)
		return check_passed();
	return check_unknown(has_run ? "It did not run with all of its partners."
				     : NOTHING_WAS_RUN);
}

struct check port_check(const struct suite *suite, const struct suite_port *port, enum check_id id)
{
	static struct check (*const checks[FIRST_LOOP_CHECK])(const struct suite *,
							      const struct suite_port *) = {
		[CHECK_LINK] = check_link,
		[CHECK_SPEED] = check_speed,
		[CHECK_TESTED] = check_tested,
	};

	return checks[id](suite, port);
}
