/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "proof/counter_checks.h"

#include <inttypes.h>
#include <sys/param.h>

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
/* Ethernet with a VLAN tag; and Ethernet, IPv4 and TCP at their shortest. */
#define LINK_HEADER_BYTES 18
#define TCP_FRAME_BYTES 54

static const struct rig_text no_doubt;

static struct rig_count rise(const struct rig_evidence *evidence, const struct rig_port *port,
			     enum rig_counter_role role)
{
	return rig_ledger_rise(evidence->ledger, port, role, evidence->interval);
}

struct rig_port_use *rig_port_use(const struct rig_evidence *evidence, const struct rig_port *port)
{
	return &evidence->uses[port - evidence->ledger->rig->ports.items];
}

const struct rig_port *rig_sole_partner(const struct rig_evidence *evidence,
					const struct rig_port *port)
{
	const struct rig_port_use *use = rig_port_use(evidence, port);

	return use->partners == 1 && rig_port_use(evidence, use->partner)->partners == 1
		       ? use->partner
		       : NULL;
}

/* Of all the ports that have a crossing. */
static uint64_t total_rise(const struct rig_evidence *evidence, enum rig_counter_role role)
{
	uint64_t sum = 0;

	rig_foreach(port, evidence->ledger->rig->ports)
		if (rig_port_use(evidence, port)->partners)
			sum += rise(evidence, port, role).value;
	return sum;
}

static uint64_t chatter_packets(const struct rig_evidence *evidence)
{
	uint64_t ms = (uint64_t)evidence->interval.to_ms - (uint64_t)evidence->interval.from_ms;

	return CHATTER_PACKETS + CHATTER_PACKETS_PER_SECOND * ms / 1000;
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

static bool has_counter_for_loops(const struct rig_evidence *evidence, const struct rig_port *port)
{
	return rise(evidence, port, RIG_INSIDE).known || rise(evidence, port, RIG_ARRIVALS).known;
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
	/* Where only the test above can show a loop, other traffic on the cable would hide one. */
	if (wire.value - rdma.value > surplus && !has_counter_for_loops(evidence, port))
		return rig_format("Other traffic used the cable: %" PRIu64
				  " %s left %s, and %" PRIu64 " were RDMA.",
				  wire.value, unit, port->name, rdma.value);
	return no_doubt;
}

static struct rig_text check_port(const struct rig_evidence *evidence, const struct rig_port *port)
{
	if (!rise(evidence, port, RIG_WIRE_SENT).known ||
	    !rise(evidence, port, RIG_WIRE_RECEIVED).known)
		return rig_format("%s has no counters of its physical port, or they were reset.",
				  port->name);
	return counts_activity(evidence, port) ? check_activity(evidence, port) : no_doubt;
}

struct rig_text rig_check_wire(const struct rig_evidence *evidence,
			       const struct rig_crossing *crossing)
{
	uint64_t sent = 0, received = 0;
	bool is_active = false;

	for (int side = 0; side < 2; side++) {
		struct rig_text doubt = check_port(evidence, crossing->port[side]);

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
	if (MIN(sent, received) < MAX(crossing->least_bytes, 1))
		return rig_format("The connections moved at least %" PRIu64 " bytes, but %" PRIu64
				  " left the ports and %" PRIu64 " arrived.",
				  crossing->least_bytes, sent, received);
	return no_doubt;
}

/* The most RDMA traffic that making and closing the connections can have cost a port. */
static uint64_t setup_traffic(const struct rig_evidence *evidence,
			      const struct rig_crossing *crossing)
{
	const struct rig_ledger *ledger = evidence->ledger;
	uint64_t requests = MAX(crossing->count, (uint64_t)ledger->sources.cm_requests);
	bool is_plain_verbs = ledger->sources.counts_cm_requests && !ledger->sources.cm_requests;

	for (int side = 0; side < 2; side++)
		is_plain_verbs &= !rig_ledger_may_lack_qps(ledger, crossing->port[side]);
	if (is_plain_verbs)
		return 0;
	return requests * SETUP_PACKETS *
	       (counts_packets(evidence, crossing->port[0]) ? 1 : SETUP_PACKET_BYTES);
}

bool rig_counters_show_arrival(const struct rig_evidence *evidence,
			       const struct rig_crossing *crossing)
{
	uint64_t sent = 0, arrived = 0;

	for (int side = 0; side < 2; side++) {
		const struct rig_port *from = crossing->port[side], *to = crossing->port[!side];
		uint64_t out = rise(evidence, from, RIG_ACTIVITY).value,
			 in = MIN(out, rise(evidence, to, RIG_TAKEN_IN).value);

		/* A port takes in copies of its own multicast, which prove nothing. */
		if (rig_port_use(evidence, to)->sends_multicast)
			in = 0;
		if (in > setup_traffic(evidence, crossing))
			return true;
		sent += out;
		arrived += in;
	}
	/* If nothing was lost, then neither was the payload. */
	return crossing->payloads[RIG_PAYLOAD_SENT] && sent && arrived == sent;
}

static struct rig_text check_inside_counter(const struct rig_evidence *evidence,
					    const struct rig_port *port)
{
	const struct rig_counter *inside = rig_ledger_counter(evidence->ledger, port, RIG_INSIDE);
	uint64_t looped = rise(evidence, port, RIG_INSIDE).value;

	return looped ? rig_format("%s %s rose by %" PRIu64,
				   rig_counter_source_names[inside->source], inside->name, looped)
		      : no_doubt;
}

/* Queries to a subnet manager on the same port loop, and each rdma_cm request makes some. */
static uint64_t management_bytes(const struct rig_evidence *evidence, const struct rig_port *port)
{
	uint64_t requests = (uint64_t)evidence->ledger->sources.cm_requests;

	if (port->transport != RIG_INFINIBAND)
		return 0;
	return (chatter_packets(evidence) + requests * SETUP_PACKETS) * SETUP_PACKET_BYTES;
}

struct rig_text rig_check_no_loop_shows(const struct rig_evidence *evidence,
					const struct rig_port *port)
{
	const struct rig_counter *inside = rig_ledger_counter(evidence->ledger, port, RIG_INSIDE);
	struct rig_count arrivals = rise(evidence, port, RIG_ARRIVALS);
	/* InfiniBand's port counters may include loops, and then serve as counts of RDMA. */
	bool by_port = port->transport == RIG_INFINIBAND && !rise(evidence, port, RIG_INSIDE).known;
	enum rig_counter_role out = by_port ? RIG_WIRE_SENT : RIG_ACTIVITY,
			      in = by_port ? RIG_WIRE_RECEIVED : RIG_TAKEN_IN;
	uint64_t sent = rise(evidence, port, out).value, taken_in = rise(evidence, port, in).value,
		 all_sent = total_rise(evidence, out), all_taken_in = total_rise(evidence, in),
		 slack = management_bytes(evidence, port);

	/* Any program moves a counter of the whole host, such as lo's. */
	if (inside && !rig_counter_is_hosts(inside) &&
	    rise(evidence, port, RIG_INSIDE).value > slack)
		return check_inside_counter(evidence, port);
	if (arrivals.known && all_taken_in > arrivals.value)
		return rig_format("the ports took in %" PRIu64 " RDMA packets, and only %" PRIu64
				  " came over the network",
				  all_taken_in, arrivals.value);
	/* Loss explains the first of these, and duplication the second. A loop explains both. */
	if (sent > all_taken_in - taken_in + slack && taken_in > all_sent - sent + slack)
		return rig_format("it sent more RDMA traffic than the other ports took in, and "
				  "took in more than they sent");
	return no_doubt;
}

static struct rig_text check_arrivals(const struct rig_evidence *evidence,
				      const struct rig_port *suspect)
{
	struct rig_count lookalikes = rise(evidence, suspect, RIG_LOOKALIKES);
	uint64_t sent = 0, arrived = rise(evidence, suspect, RIG_ARRIVALS).value;

	rig_foreach(port, evidence->ledger->rig->ports) {
		struct rig_count activity = rise(evidence, port, RIG_ACTIVITY);

		if (!rig_ledger_counter(evidence->ledger, port, RIG_ARRIVALS))
			continue;
		if (!activity.known)
			return rig_format("the RDMA counters of %s are missing, or were reset",
					  port->name);
		sent += activity.value;
	}
	if (sent != arrived)
		return rig_format("%" PRIu64
				  " RDMA packets were sent, and the host took in %" PRIu64
				  " UDP datagrams",
				  sent, arrived);
	/* The ledgers of 0.2 have no such counter. */
	if (!lookalikes.known && rig_ledger_counter(evidence->ledger, suspect, RIG_LOOKALIKES))
		return rig_format(
			"the host's count of sent UDP datagrams is missing, or was reset");
	/* They, or their answers, may have stood in for looped packets. */
	if (lookalikes.value)
		return rig_format("the host also sent %" PRIu64 " other UDP datagrams",
				  lookalikes.value);
	return no_doubt;
}

struct rig_text rig_check_nothing_looped(const struct rig_evidence *evidence,
					 const struct rig_port *port, bool partner_is_recorded)
{
	const struct rig_port *partner = rig_sole_partner(evidence, port);
	struct rig_count activity = rise(evidence, port, RIG_ACTIVITY);

	if (activity.known && !activity.value)
		return no_doubt;
	if (rise(evidence, port, RIG_INSIDE).known)
		return check_inside_counter(evidence, port);
	if (!activity.known || !rise(evidence, port, RIG_ARRIVALS).known)
		return rig_format("no counter of that port shows loops");
	if (partner && rise(evidence, partner, RIG_TAKEN_IN).value != activity.value)
		return rig_format("it sent %" PRIu64 " RDMA packets, and %s took in %" PRIu64,
				  activity.value, partner->name,
				  rise(evidence, partner, RIG_TAKEN_IN).value);
	/* Multicast reaches the partner and loops as well. */
	if (partner &&
	    rise(evidence, port, RIG_TAKEN_IN).value > rise(evidence, partner, RIG_ACTIVITY).value)
		return rig_format("it took in %" PRIu64 " RDMA packets, and %s sent %" PRIu64,
				  rise(evidence, port, RIG_TAKEN_IN).value, partner->name,
				  rise(evidence, partner, RIG_ACTIVITY).value);
	/* A loop of the same size on the partner would pass the tests above. */
	return partner && partner_is_recorded ? no_doubt : check_arrivals(evidence, port);
}

bool rig_every_packet_arrived(const struct rig_evidence *evidence, const struct rig_port *port)
{
	/* Multicast can arrive twice. */
	rig_foreach(sender, evidence->ledger->rig->ports)
		if (rig_port_use(evidence, sender)->sends_multicast)
			return false;
	return rise(evidence, port, RIG_ARRIVALS).known &&
	       rise(evidence, port, RIG_LOOKALIKES).known && !*check_arrivals(evidence, port).text;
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

struct rig_loss rig_count_loss(const struct rig_evidence *evidence, const struct rig_port *from)
{
	const struct rig_port *to = rig_sole_partner(evidence, from);
	bool in_packets = counts_packets(evidence, from);
	/* A port's own chatter can be on the way while its byte counters are read. */
	uint64_t slack = in_packets ? 0 : CHATTER_PACKET_BYTES * chatter_packets(evidence);
	struct rig_count sent, received;

	if (!to)
		return (struct rig_loss){ 0 };
	sent = rise(evidence, from, in_packets ? RIG_ACTIVITY : RIG_WIRE_SENT);
	received = rise(evidence, to, in_packets ? RIG_TAKEN_IN : RIG_WIRE_RECEIVED);
	return (struct rig_loss){
		.count = { sent.known && received.known,
			   sent.value > received.value + slack ? sent.value - received.value : 0 },
		.in_packets = in_packets,
	};
}

struct rig_loss rig_count_group_loss(const struct rig_evidence *evidence,
				     const struct rig_port *member)
{
	uint64_t sent = total_rise(evidence, RIG_ACTIVITY),
		 taken_in = total_rise(evidence, RIG_TAKEN_IN);
	bool is_known =
		counts_packets(evidence, member) && rise(evidence, member, RIG_TAKEN_IN).known;

	return (struct rig_loss){ { is_known, sent - MIN(sent, taken_in) }, true };
}

/* Only the number of the other frames is known, so many of them are taken to be of full size. */
static uint64_t rdma_bytes_sent(const struct rig_evidence *evidence, const struct rig_port *port)
{
	uint64_t frame = (uint64_t)rig_link(evidence->ledger->rig, port->link)->mtu +
			 LINK_HEADER_BYTES,
		 rdma = rise(evidence, port, RIG_ACTIVITY).value,
		 frames = rise(evidence, port, RIG_WIRE_PACKETS).value,
		 bytes = rise(evidence, port, RIG_WIRE_SENT).value,
		 others = frames - MIN(frames, rdma);

	others *= others > chatter_packets(evidence) ? frame : CHATTER_PACKET_BYTES;
	return MIN(bytes - MIN(bytes, others), rdma * frame);
}

uint64_t rig_count_rdma_bytes(const struct rig_evidence *evidence, const struct rig_crossing *all)
{
	const struct rig_port *member = all->port[0];
	uint64_t sent = total_rise(evidence, RIG_ACTIVITY),
		 taken_in = total_rise(evidence, RIG_TAKEN_IN), bytes = 0;

	if (rig_driver_of(member)->uses_host_tcp)
		return all->least_bytes + all->packets * TCP_FRAME_BYTES;
	if (!rise(evidence, member, RIG_TAKEN_IN).known)
		return total_rise(evidence, RIG_WIRE_RECEIVED);
	if (!counts_packets(evidence, member))
		return taken_in;
	rig_foreach(port, evidence->ledger->rig->ports)
		if (rig_port_use(evidence, port)->partners)
			bytes += rdma_bytes_sent(evidence, port);
	/* What was lost did not cross. */
	if (taken_in < sent)
		bytes = (uint64_t)((double)bytes * (double)taken_in / (double)sent);
	return MAX(bytes, all->least_bytes);
}
