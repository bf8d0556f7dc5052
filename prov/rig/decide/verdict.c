/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The verdict. Whatever is missing, and whatever is left over, makes it "unproven". */
#include "rig/decide/verdict.h"

#include <inttypes.h>

/* A quiet link still carries ARP, neighbour discovery and LLDP. */
#define CHATTER_PACKETS 16
#define CHATTER_PACKETS_PER_SECOND 2
#define CHATTER_PACKET_BYTES 256
#define PAUSE_FRAME_BYTES 64

/* Programs keep control connections on lo: so much, or this share of the wire's bytes. */
#define LO_CONTROL_BYTES 131072
#define LO_SHARE_DIVISOR 20

struct trial {
	const struct rig *rig;
	const struct rig_history *history;
	struct rig_verdict verdict;
};

const char *rig_verdict_name(enum rig_verdict_kind kind)
{
	static const char *const names[] = { "crossed", "looped", "partial", "idle", "unproven" };

	return names[kind];
}

/* Returns false, so that a check can end with it. */
static bool conclude(struct trial *trial, enum rig_verdict_kind kind, struct rig_text reason)
{
	trial->verdict.kind = kind;
	trial->verdict.reason = reason;
	return false;
}

#define doubt(trial, ...) conclude(trial, RIG_UNPROVEN, rig_format(__VA_ARGS__))

static const struct rig_port_history *seen(const struct trial *trial, const struct rig_port *port)
{
	return rig_history_of(trial->rig, trial->history, port);
}

static struct rig_count rise(const struct trial *trial, const struct rig_port *port,
			     enum rig_counter_slot slot)
{
	return seen(trial, port)->rise.slot[slot];
}

static uint64_t chatter_packets(const struct trial *trial)
{
	return CHATTER_PACKETS + (uint64_t)(CHATTER_PACKETS_PER_SECOND * trial->history->seconds);
}

static uint64_t chatter_bytes(const struct trial *trial)
{
	return CHATTER_PACKET_BYTES * chatter_packets(trial);
}

static bool counts_activity(const struct rig_port *port)
{
	return rig_driver_of(port)->counter[RIG_RDMA_TX].source;
}

static bool counts_packets(const struct rig_port *port)
{
	return rig_driver_of(port)->counter[RIG_WIRE_TX_PACKETS].source;
}

static struct rig_count rdma_sent(const struct trial *trial, const struct rig_port *port)
{
	struct rig_count sent = rise(trial, port, RIG_RDMA_TX);
	struct rig_count more = rise(trial, port, RIG_RDMA_TX_MORE);

	if (rig_driver_of(port)->counter[RIG_RDMA_TX_MORE].source)
		sent = (struct rig_count){ sent.known && more.known, sent.value + more.value };
	return sent;
}

/* In the unit of rdma_sent(). */
static struct rig_count wire_sent(const struct trial *trial, const struct rig_port *port)
{
	return rise(trial, port, counts_packets(port) ? RIG_WIRE_TX_PACKETS : RIG_WIRE_TX);
}

static bool wire_covers_activity(struct trial *trial, const struct rig_port *port)
{
	struct rig_count rdma = rdma_sent(trial, port), wire = wire_sent(trial, port);
	uint64_t chatter = counts_packets(port) ? chatter_packets(trial) : chatter_bytes(trial);
	const char *unit = counts_packets(port) ? "packets" : "bytes";

	chatter += PAUSE_FRAME_BYTES * rise(trial, port, RIG_WIRE_TX_PAUSES).value;
	if (!rdma.known || !wire.known)
		return doubt(trial, "The RDMA counters of %s are missing, or were reset.",
			     port->name);
	if (!rdma.value)
		return doubt(trial, "%s was connected, but sent no RDMA traffic.", port->name);
	if (wire.value < rdma.value)
		return doubt(trial,
			     "%s sent %" PRIu64 " RDMA %s, and only %" PRIu64 " left the port.",
			     port->name, rdma.value, unit, wire.value);
	if (wire.value - rdma.value >
	    chatter + rdma.value * (uint64_t)rig_driver_of(port)->surplus_percent / 100)
		return doubt(trial,
			     "Other traffic used the cable: %" PRIu64 " %s left %s, and %" PRIu64
			     " were RDMA.",
			     wire.value, unit, port->name, rdma.value);
	return true;
}

static bool direction_holds(struct trial *trial, const struct rig_port *from,
			    const struct rig_port *to)
{
	struct rig_count sent = rise(trial, from, RIG_WIRE_TX),
			 received = rise(trial, to, RIG_WIRE_RX);
	uint64_t gap = sent.value > received.value ? sent.value - received.value
						   : received.value - sent.value;

	if (seen(trial, from)->foreign)
		return doubt(trial,
			     "Another process had a connection on %s, and the counters are "
			     "the whole port's.",
			     from->name);
	if (!sent.known || !received.known)
		return doubt(trial, "%s has no counters of its physical port, or they were reset.",
			     sent.known ? to->name : from->name);
	if (!sent.value || !received.value || gap > chatter_bytes(trial))
		return doubt(trial, "%s sent %" PRIu64 " bytes, but %s received %" PRIu64 ".",
			     from->name, sent.value, to->name, received.value);
	if (counts_activity(from))
		return wire_covers_activity(trial, from);
	if (seen(trial, from)->unsure)
		return doubt(trial, "The QP numbers on %s fit a looped connection too.",
			     from->name);
	if (seen(trial, from)->datagrams)
		return doubt(
			trial,
			"The command also had a datagram QP on %s, whose peers cannot be seen.",
			from->name);
	return true;
}

static uint64_t lo_allowance(uint64_t wire_bytes)
{
	return wire_bytes / LO_SHARE_DIVISOR > LO_CONTROL_BYTES ? wire_bytes / LO_SHARE_DIVISOR
								: LO_CONTROL_BYTES;
}

static bool loop_holds(struct trial *trial, const struct rig_port *a, const struct rig_port *b)
{
	uint64_t wire = rise(trial, a, RIG_WIRE_TX).value + rise(trial, b, RIG_WIRE_TX).value;
	struct rig_count lo = trial->history->lo_bytes;

	if (!direction_holds(trial, a, b) || !direction_holds(trial, b, a))
		return false;
	if (counts_activity(a) && counts_activity(b))
		return true;
	if (wire <= chatter_bytes(trial))
		return doubt(trial,
			     "The %" PRIu64 " bytes on the cable are too few to tell from "
			     "its background traffic.",
			     wire);
	if (rig_driver_of(a)->may_use_lo &&
	    (!lo.known || lo.value > lo_allowance(wire) || lo.value > wire))
		return doubt(trial,
			     "%" PRIu64 " bytes went through lo, which this driver's "
			     "traffic can take too.",
			     lo.value);
	return true;
}

static bool reaches(const struct trial *trial, const struct rig_port *from,
		    const struct rig_port *to)
{
	rig_foreach(reach, trial->history->reaches)
		if (reach->from == from && (!to || reach->to == to))
			return true;
	return false;
}

static bool nothing_is_left_over(struct trial *trial)
{
	if (trial->history->has_gaps)
		return doubt(trial, "RDMA netlink could not be read throughout.");
	rig_foreach(end, trial->history->connections)
		if (end->own && !end->traced)
			return doubt(trial, "A connection on %s has no far end on this host.",
				     end->port->name);
	rig_foreach(port, trial->rig->ports) {
		if (seen(trial, port)->untraced)
			return doubt(trial, "The far end of a connection on %s was not seen.",
				     port->name);
		if (rdma_sent(trial, port).value && !seen(trial, port)->foreign &&
		    !reaches(trial, port, NULL))
			return doubt(trial, "%s sent RDMA traffic of no connection that was seen.",
				     port->name);
	}
	return true;
}

static void judge_crossing(struct trial *trial, const struct rig_loop *binding)
{
	rig_foreach(reach, trial->history->reaches) {
		if (binding && (rig_loop_side(binding, reach->from) == RIG_NO_SIDE ||
				rig_loop_side(binding, reach->to) == RIG_NO_SIDE)) {
			doubt(trial, "A connection joined %s and %s, which is not the named loop.",
			      reach->from->name, reach->to->name);
			return;
		}
		if (!reaches(trial, reach->to, reach->from)) {
			doubt(trial,
			      "The end on %s of a connection from %s was not the command's, "
			      "or was not seen.",
			      reach->to->name, reach->from->name);
			return;
		}
		if (!loop_holds(trial, reach->from, reach->to))
			return;
	}
	if (nothing_is_left_over(trial))
		conclude(
			trial, RIG_CROSSED,
			rig_format("Every connection joined two ports, and their counters agree."));
}

static bool was_quiet(struct trial *trial, const struct rig_port *port)
{
	struct rig_count rdma = rdma_sent(trial, port), wire = wire_sent(trial, port);

	if (rdma.value && seen(trial, port)->foreign)
		return doubt(trial,
			     "No connection of the command was seen, and another process "
			     "used %s.",
			     port->name);
	if (rdma.value && wire.known && wire.value < rdma.value / 2)
		return conclude(
			trial, RIG_LOOPED,
			rig_format("%s had RDMA traffic that never left the port.", port->name));
	if (rdma.known ? rdma.value
		       : (wire.value > chatter_bytes(trial) ||
			  (rig_driver_of(port)->may_use_lo &&
			   trial->history->lo_bytes.value > chatter_bytes(trial))))
		return doubt(trial,
			     "There was traffic for %s, but no connection of the command "
			     "was seen; it may have been too brief.",
			     port->name);
	if (!rdma.known && !wire.known && port->state == RIG_PORT_ACTIVE)
		return doubt(trial, "No connection was seen, and %s has no counters to tell by.",
			     port->name);
	return true;
}

static void judge_unconnected(struct trial *trial, const struct rig_loop *expected)
{
	rig_foreach(port, trial->rig->ports) {
		/* Off the loop, only what is known to be RDMA counts: an uplink is never quiet. */
		bool elsewhere = expected && rig_loop_side(expected, port) == RIG_NO_SIDE;

		if (elsewhere && (!counts_activity(port) || seen(trial, port)->foreign))
			continue;
		if (!was_quiet(trial, port))
			return;
	}
	if (nothing_is_left_over(trial))
		conclude(trial, RIG_IDLE, rig_format("The command made no RDMA traffic."));
}

/* The counters of a veth and the like are right, but what they count is no wire. */
static bool is_physical(const struct rig *rig, const struct rig_port *port)
{
	return rig_driver_of(port)->physical && !*rig_link_root(rig, port->link)->kind;
}

static void choose_reported_loop(struct trial *trial, const struct rig_loop *expected, bool binding)
{
	const struct rig_reach *first = trial->history->reaches.items;
	const struct rig_port **port = trial->verdict.port;

	if (expected && (binding || !trial->history->reaches.count ||
			 reaches(trial, expected->end[0].port, expected->end[1].port))) {
		port[0] = expected->end[0].port;
		port[1] = expected->end[1].port;
	} else if (trial->history->reaches.count) {
		port[0] = first->from < first->to ? first->from : first->to;
		port[1] = first->from < first->to ? first->to : first->from;
	} else {
		return;
	}

	trial->verdict.physical =
		is_physical(trial->rig, port[0]) && is_physical(trial->rig, port[1]);
	rig_foreach(reach, trial->history->reaches)
		trial->verdict.physical &= is_physical(trial->rig, reach->from);
	for (int side = 0; side < 2; side++)
		trial->verdict.wire_bytes[side] = rise(trial, port[side], RIG_WIRE_TX);
}

struct rig_verdict rig_judge(const struct rig *rig, const struct rig_history *history,
			     const struct rig_loop *expected, bool binding)
{
	struct trial trial = { rig, history, { .kind = RIG_UNPROVEN } };
	const struct rig_port *looped = NULL;
	bool joined = false;

	choose_reported_loop(&trial, expected, binding);
	rig_foreach(port, rig->ports)
		if (!looped && seen(&trial, port)->looped)
			looped = port;
	rig_foreach(reach, history->reaches)
		joined |= reaches(&trial, reach->to, reach->from);

	if (looped && joined)
		conclude(&trial, RIG_PARTIAL,
			 rig_format(
				 "Some connections joined two ports, and some on %s stayed inside "
				 "the host.",
				 looped->name));
	else if (looped)
		conclude(&trial, RIG_LOOPED,
			 rig_format("The connections on %s stayed inside the host.", looped->name));
	else if (history->reaches.count)
		judge_crossing(&trial, binding ? expected : NULL);
	else
		judge_unconnected(&trial, expected);
	return trial.verdict;
}
