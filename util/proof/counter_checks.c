/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "proof/counter_checks.h"

#include <inttypes.h>

/* A quiet link still carries ARP, neighbour discovery, LLDP and InfiniBand's management. */
#define CHATTER_PACKETS 16
#define CHATTER_PACKETS_PER_SECOND 2
#define CHATTER_PACKET_BYTES 256
/* Many programs meet over TCP first, and may do that over the cable. */
#define MEETING_PACKETS 64
#define PAUSE_FRAME_BYTES 64
/* rdma_cm's five messages, with room for their repeats, and the size of one in IPv6. */
#define SETUP_PACKETS 32
#define SETUP_PACKET_BYTES 350

static const struct rig_text no_doubt;

static struct rig_count rise(const struct rig_evidence *evidence, const struct rig_port *port,
			     enum rig_counter_role role)
{
	return rig_ledger_rise(evidence->ledger, port, role, evidence->interval);
}

static uint64_t chatter_packets(const struct rig_evidence *evidence)
{
	uint64_t ms = (uint64_t)evidence->interval.to_ms - (uint64_t)evidence->interval.from_ms;

	return CHATTER_PACKETS + CHATTER_PACKETS_PER_SECOND * ms / 1000;
}

static uint64_t chatter_bytes(const struct rig_evidence *evidence)
{
	return CHATTER_PACKET_BYTES * chatter_packets(evidence);
}

static bool counts_activity(const struct rig_evidence *evidence, const struct rig_port *port)
{
	return rig_ledger_counter(evidence->ledger, port, RIG_ACTIVITY);
}

static bool counts_packets(const struct rig_evidence *evidence, const struct rig_port *port)
{
	const struct rig_counter *activity =
		rig_ledger_counter(evidence->ledger, port, RIG_ACTIVITY);

	return activity && activity->unit == RIG_PACKETS;
}

/* In the unit of the port's activity. */
static struct rig_count wire_sent(const struct rig_evidence *evidence, const struct rig_port *port)
{
	return rise(evidence, port,
		    counts_packets(evidence, port) ? RIG_WIRE_PACKETS : RIG_WIRE_SENT);
}

static struct rig_text check_activity(const struct rig_evidence *evidence,
				      const struct rig_port *port)
{
	struct rig_count rdma = rise(evidence, port, RIG_ACTIVITY),
			 wire = wire_sent(evidence, port);
	bool in_packets = counts_packets(evidence, port);
	const char *unit = in_packets ? "packets" : "bytes";
	uint64_t surplus =
		(chatter_packets(evidence) + MEETING_PACKETS) *
			(in_packets ? 1 : CHATTER_PACKET_BYTES) +
		rise(evidence, port, RIG_WIRE_PAUSES).value * (in_packets ? 1 : PAUSE_FRAME_BYTES) +
		rdma.value * (uint64_t)rig_ledger_port(evidence->ledger, port)->surplus_percent /
			100;

	if (!rdma.known || !wire.known)
		return rig_format("The RDMA counters of %s are missing, or were reset.",
				  port->name);
	if (wire.value < rdma.value)
		return rig_format("%s sent %" PRIu64 " RDMA %s, and only %" PRIu64
				  " left the port.",
				  port->name, rdma.value, unit, wire.value);
	if (wire.value - rdma.value > surplus)
		return rig_format("Other traffic used the cable: %" PRIu64
				  " %s left %s, and %" PRIu64 " were RDMA.",
				  wire.value, unit, port->name, rdma.value);
	return no_doubt;
}

static struct rig_text check_direction(const struct rig_evidence *evidence,
				       const struct rig_port *from, const struct rig_port *to)
{
	struct rig_count sent = rise(evidence, from, RIG_WIRE_SENT),
			 received = rise(evidence, to, RIG_WIRE_RECEIVED);
	uint64_t gap = sent.value > received.value ? sent.value - received.value
						   : received.value - sent.value;

	if (!sent.known || !received.known)
		return rig_format("%s has no counters of its physical port, or they were reset.",
				  sent.known ? to->name : from->name);
	if (gap > chatter_bytes(evidence) ||
	    (!received.value && rise(evidence, from, RIG_ACTIVITY).value))
		return rig_format("%s sent %" PRIu64 " bytes, but %s received %" PRIu64 ".",
				  from->name, sent.value, to->name, received.value);
	return counts_activity(evidence, from) ? check_activity(evidence, from) : no_doubt;
}

struct rig_text rig_check_wire(const struct rig_evidence *evidence,
			       const struct rig_crossing *crossing)
{
	uint64_t sent = 0, received = 0;
	bool is_active = false;

	for (int side = 0; side < 2; side++) {
		struct rig_text doubt =
			check_direction(evidence, crossing->port[side], crossing->port[!side]);

		if (*doubt.text)
			return doubt;
		sent += rise(evidence, crossing->port[side], RIG_WIRE_SENT).value;
		received += rise(evidence, crossing->port[side], RIG_WIRE_RECEIVED).value;
		is_active |= !counts_activity(evidence, crossing->port[side]) ||
			     rise(evidence, crossing->port[side], RIG_ACTIVITY).value;
	}
	if (!is_active)
		return rig_format("%s and %s were connected, but counted no RDMA traffic.",
				  crossing->port[0]->name, crossing->port[1]->name);
	/* Both ways together, since a read's sequence numbers run against its data. */
	if (!sent || !received || sent < crossing->least_bytes)
		return rig_format("The connections moved at least %" PRIu64 " bytes, but %" PRIu64
				  " left the ports and %" PRIu64 " arrived.",
				  crossing->least_bytes, sent, received);
	if (rig_port_uses_host_tcp(crossing->port[0]) &&
	    sent > crossing->most_bytes + 2 * (chatter_packets(evidence) + MEETING_PACKETS) *
						  CHATTER_PACKET_BYTES)
		return rig_format("Other traffic used the cable: %" PRIu64
				  " bytes left the ports, and the connections explain %" PRIu64 ".",
				  sent, crossing->most_bytes);
	return no_doubt;
}

bool rig_activity_shows_payload(const struct rig_evidence *evidence,
				const struct rig_crossing *crossing)
{
	for (int side = 0; side < 2; side++) {
		const struct rig_port *port = crossing->port[side];
		uint64_t setup = crossing->count * SETUP_PACKETS *
				 (counts_packets(evidence, port) ? 1 : SETUP_PACKET_BYTES);

		if (rise(evidence, port, RIG_ACTIVITY).value > setup)
			return true;
	}
	return false;
}

static struct rig_text check_arrivals(const struct rig_evidence *evidence, struct rig_count arrived)
{
	uint64_t sent = 0;

	rig_foreach(port, evidence->ledger->rig->ports)
		if (rig_ledger_counter(evidence->ledger, port, RIG_ARRIVALS))
			sent += rise(evidence, port, RIG_ACTIVITY).value;
	if (sent == arrived.value)
		return no_doubt;
	return rig_format("%" PRIu64 " RDMA packets were sent, and the host took in %" PRIu64
			  " UDP datagrams",
			  sent, arrived.value);
}

struct rig_text rig_check_nothing_looped(const struct rig_evidence *evidence,
					 const struct rig_port *port,
					 const struct rig_port *partner)
{
	const struct rig_counter *inside = rig_ledger_counter(evidence->ledger, port, RIG_INSIDE);
	struct rig_count activity = rise(evidence, port, RIG_ACTIVITY),
			 looped = rise(evidence, port, RIG_INSIDE),
			 arrived = rise(evidence, port, RIG_ARRIVALS);

	if ((activity.known && !activity.value) || (looped.known && !looped.value))
		return no_doubt;
	if (inside && looped.known)
		return rig_format("%s %s rose by %" PRIu64,
				  rig_counter_source_names[inside->source], inside->name,
				  looped.value);
	if (!activity.known || !arrived.known)
		return rig_format("no counter of that port shows loops");
	/* Equal loops on both ports pass this, and as many other datagrams pass the next. */
	if (partner && rise(evidence, partner, RIG_TAKEN_IN).value != activity.value)
		return rig_format("it sent %" PRIu64 " RDMA packets, and %s took in %" PRIu64,
				  activity.value, partner->name,
				  rise(evidence, partner, RIG_TAKEN_IN).value);
	return check_arrivals(evidence, arrived);
}

struct rig_text rig_check_quiet(const struct rig_evidence *evidence, const struct rig_port *port)
{
	struct rig_count rdma = rise(evidence, port, RIG_ACTIVITY),
			 wire = rise(evidence, port, RIG_WIRE_SENT);

	if (!rdma.known && !wire.known)
		return rig_format("%s has no counters to tell by", port->name);
	/* A brief connection is no larger than a link's chatter, so there is no allowance. */
	if (rdma.known ? rdma.value : wire.value)
		return rig_format("%s had traffic", port->name);
	return no_doubt;
}

bool rig_activity_stayed_inside(const struct rig_evidence *evidence, const struct rig_port *port)
{
	struct rig_count wire = wire_sent(evidence, port);

	return wire.known && wire.value < rise(evidence, port, RIG_ACTIVITY).value / 2;
}
