/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The only file that reads a ledger's counters of traffic. */
#include "proof/facts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* A quiet link still carries ARP, neighbour discovery, LLDP and InfiniBand's management. */
#define CHATTER_PACKETS 16
#define CHATTER_PACKETS_PER_SECOND 2
#define CHATTER_PACKET_BYTES 256
#define STRAY_FRAMES 8 /* of those, in a second or so */
/* Many programs meet over TCP first, and may do that over the cable. */
#define MEETING_PACKETS 64
#define PAUSE_FRAME_BYTES 64
/* rdma_cm's five messages, with room for their repeats, and the size of one in IPv6. */
#define SETUP_PACKETS 32
#define SETUP_PACKET_BYTES 350
/* Ethernet with a VLAN tag; and Ethernet, IPv4 and TCP at their shortest. */
#define LINK_HEADER_BYTES 18
#define TCP_FRAME_BYTES 54
/* At their longest: with a VLAN tag, IPv6, and a write that has immediate data. */
#define ROCE_HEADER_BYTES 102
/* What another process can have waiting in a netdev's queue: twice the window of a QP on rxe. */
#define QUEUED_PACKETS 256

/* The value is NAN if it is not known, so that no test of it is true. */
struct amount {
	double value;
	const struct port *bytes_of; /* whose driver counted these bytes; NULL for packets */
};

/* What can limit the meaning of a port's counters. */
enum flaw {
	COMPANY = 1 << 0,    /* another process was seen on it */
	SHARED = 1 << 1,     /* or may have been there */
	UNRECORDED = 1 << 2, /* the ledger may lack QPs of the command */
	MULTICAST = 1 << 3,  /* it sends some, and so takes in copies of its own */
	OFF_UDP = 1 << 4,    /* the host's UDP does not count its packets */
	MOVING = 1 << 5,     /* it sent while its counters were read */
};

struct port_counts {
	const struct ledger *ledger;
	const struct port *port;
	const struct port_use *use;
	struct port_facts *facts;
	struct port_counts *all;	   /* one for each of the snapshot's, and a zeroed one */
	const struct port_counts *partner; /* if neither has another */
	unsigned int flaws, near; /* its own; and those with the flaws of all that have a partner */
	double chatter;		  /* packets */
	double blur; /* how far its counters can disagree, through traffic on its way */
	struct amount rise[COUNTER_ROLES];
};

/* Gives the fact, and keeps the reason for it. */
#define BECAUSE(why, fact, ...) (p->facts->why = text_format(__VA_ARGS__), fact)

/* Drivers differ in the headers that they count, so bytes are alike only within one driver. */
static double minus(struct amount a, struct amount b)
{
	bool are_alike = !a.bytes_of || !b.bytes_of
				 ? a.bytes_of == b.bytes_of
				 : !strcmp(a.bytes_of->driver, b.bytes_of->driver) ||
					   (a.bytes_of->transport == TRANSPORT_INFINIBAND &&
					    b.bytes_of->transport == TRANSPORT_INFINIBAND);

	return are_alike ? a.value - b.value : NAN;
}

struct count count_from_real(double value)
{
	return (struct count){ !isnan(value), value > 0 ? (uint64_t)MIN(value, 0x1p62) : 0 };
}

static double value(const struct port_counts *p, enum counter_role role)
{
	return p->rise[role].value;
}

static bool has(const struct port_counts *p, enum counter_role role)
{
	return !isnan(value(p, role));
}

static double or_zero(const struct port_counts *p, enum counter_role role)
{
	return has(p, role) ? value(p, role) : 0;
}

static struct amount whole(const struct port_counts *p, enum counter_role role)
{
	return p->rise[role];
}

/* Less what the port's flushes explain: a request and an answer for each. */
static struct amount unflushed(const struct port_counts *p, enum counter_role role)
{
	struct amount amount = p->rise[role];
	double bytes = (double)p->use->flush_bytes;

	if (value(p, ROLE_INSIDE) < bytes)
		bytes = value(p, ROLE_INSIDE);
	amount.value -= amount.bytes_of ? bytes : 2 * (double)p->use->own_psns;
	return amount;
}

/* RDMA, in packets wherever the card counts them. InfiniBand's port counters count nothing else. */
static struct amount rdma(const struct port_counts *p, enum counter_role role)
{
	bool is_out = role == ROLE_ACTIVITY;
	enum counter_role in_packets = is_out ? ROLE_ACTIVITY_PACKETS : ROLE_TAKEN_IN_PACKETS;

	if (p->port->transport == TRANSPORT_INFINIBAND)
		return whole(p, is_out ? ROLE_WIRE_SENT : ROLE_WIRE_RECEIVED);
	return unflushed(p, has(p, in_packets) ? in_packets : role);
}

/* Those that have a partner; those that this port can have talked to; those of soft RoCE. */
enum among { USED = 1, PEERS = 2, ON_UDP = 4 };

static bool is_among(const struct port_counts *p, const struct port_counts *q, unsigned int among)
{
	if (among & PEERS)
		return p->partner ? q == p->partner : p->use->partner && q->use->partner && q != p;
	return (!(among & USED) || q->use->partner) &&
	       (!(among & ON_UDP) || ledger_counter(p->ledger, q->port, ROLE_ARRIVALS));
}

/* @amount less all that @read gives for those ports. */
static double minus_sum(const struct port_counts *p, struct amount amount, unsigned int among,
			__typeof__(whole) *read, enum counter_role role)
{
	for (const struct port_counts *q = p->all; q->ledger; q++)
		if (is_among(p, q, among))
			amount.value = minus(amount, read(q, role));
	return amount.value;
}

static double packets_of(const struct port_counts *p, unsigned int among, enum counter_role role)
{
	return -minus_sum(p, (struct amount){ 0 }, among, rdma, role);
}

/* For bounds that hold whichever headers a port counts. */
static double frame_bytes_of(const struct port_counts *p, unsigned int among,
			     enum counter_role role)
{
	double sum = 0;

	for (const struct port_counts *q = p->all; q->ledger; q++)
		sum += is_among(p, q, among) ? value(q, role) : 0;
	return sum;
}

/* What the port sent and no other took in, and what it took in and no other sent. */
static double spare_out(const struct port_counts *p)
{
	return minus_sum(p, rdma(p, ROLE_ACTIVITY), PEERS, rdma, ROLE_TAKEN_IN);
}

static double spare_in(const struct port_counts *p)
{
	return minus_sum(p, rdma(p, ROLE_TAKEN_IN), PEERS, rdma, ROLE_ACTIVITY);
}

/* Packets that soft RoCE took in, and that never passed the host's UDP. */
static double missed_udp(const struct port_counts *p)
{
	return packets_of(p, USED | ON_UDP, ROLE_TAKEN_IN) - value(p, ROLE_ARRIVALS);
}

/* In the unit of the port's RDMA counter. */
static struct amount wire_sent(const struct port_counts *p)
{
	return whole(p, p->rise[ROLE_ACTIVITY].bytes_of ? ROLE_WIRE_SENT : ROLE_WIRE_PACKETS);
}

static enum wire_fact find_wire(const struct port_counts *p)
{
	struct amount activity = unflushed(p, ROLE_ACTIVITY), wire = wire_sent(p);
	double others = minus(wire, activity), sent = value(p, ROLE_WIRE_SENT),
	       received = value(p, ROLE_WIRE_RECEIVED);
	/* Both ways together, since a read's sequence numbers run against its data. */
	double carried = MIN(sent, frame_bytes_of(p, PEERS, ROLE_WIRE_RECEIVED)) +
			 MIN(received, frame_bytes_of(p, PEERS, ROLE_WIRE_SENT));
	double usual = (p->chatter + MEETING_PACKETS) * (wire.bytes_of ? CHATTER_PACKET_BYTES : 1) +
		       or_zero(p, ROLE_WIRE_PAUSES) * (wire.bytes_of ? PAUSE_FRAME_BYTES : 1) +
		       activity.value * ledger_port(p->ledger, p->port)->surplus_percent / 100;
	const char *name = p->port->name, *unit = activity.bytes_of ? "bytes" : "packets";

	if (isnan(sent + received + carried))
		return BECAUSE(wire_why, WIRE_UNKNOWN,
			       "%s%s has no counters of its physical port, or they were reset.",
			       isnan(sent + received) ? "" : "A partner of ", name);
	if (isnan(others) && ledger_counter(p->ledger, p->port, ROLE_ACTIVITY))
		return BECAUSE(wire_why, WIRE_UNKNOWN,
			       "The RDMA counters of %s are missing, or were reset.", name);
	if (others < -p->blur)
		return BECAUSE(wire_why, WIRE_SHORT,
			       "%s sent %.0f RDMA %s, and only %.0f left the port.", name,
			       activity.value, unit, wire.value);
	/* Where only the test above can show a loop, other traffic on the cable would hide one. */
	if (others > usual + p->blur && !has(p, ROLE_INSIDE) && !has(p, ROLE_ARRIVALS))
		return BECAUSE(wire_why, WIRE_UNKNOWN,
			       "Other traffic used the cable: %.0f %s left %s, and %.0f were RDMA.",
			       wire.value, unit, name, activity.value);
	if (value(p, ROLE_ACTIVITY) == 0 && or_zero(p, ROLE_TAKEN_IN) == 0 &&
	    p->use->payloads[PAYLOAD_ARRIVED])
		return BECAUSE(wire_why, WIRE_SHORT,
			       "%s was connected, but counted no RDMA traffic.", name);
	if (carried < (double)MAX(p->use->least_bytes, 1))
		return BECAUSE(wire_why, WIRE_SHORT,
			       "The connections of %s moved at least %.0f bytes, but the cable "
			       "carried only %.0f.",
			       name, (double)p->use->least_bytes, carried);
	return WIRE_CARRIED;
}

/* Queries to a subnet manager on the same port loop, and each rdma_cm request makes some. */
static double management_bytes(const struct port_counts *p)
{
	double requests = (double)p->ledger->sources.cm_requests;

	return p->port->transport == TRANSPORT_INFINIBAND
		       ? (p->chatter + requests * SETUP_PACKETS) * SETUP_PACKET_BYTES
		       : 0;
}

/* The least that the port's own counter of loops shows to be RDMA, beyond its flushes. */
static double surely_inside(const struct port_counts *p)
{
	const struct counter *inside = ledger_counter(p->ledger, p->port, ROLE_INSIDE);

	/* Any program moves a counter of the whole host, such as lo's. */
	if (!inside || counter_is_hosts(inside))
		return NAN;
	return unflushed(p, ROLE_INSIDE).value - or_zero(p, ROLE_BROADCASTS) - management_bytes(p);
}

/* A port need not have such a counter. One that it has must have stood still. */
static bool may_have_risen(const struct port_counts *p, enum counter_role role)
{
	return ledger_counter(p->ledger, p->port, role) && value(p, role) != 0;
}

/* A packet that rxe turns round never meets the host's UDP, but other datagrams count there. */
static enum loop_fact find_loop_by_udp(const struct port_counts *p)
{
	double arrivals = value(p, ROLE_ARRIVALS), sent = packets_of(p, ON_UDP, ROLE_ACTIVITY);

	if (sent != arrivals || (p->near & MULTICAST))
		return BECAUSE(
			loop_why, LOOP_UNKNOWN,
			"%.0f RDMA packets were sent, and the host took in %.0f UDP datagrams",
			sent, arrivals);
	if (may_have_risen(p, ROLE_OTHER_UDP))
		return BECAUSE(loop_why, LOOP_UNKNOWN,
			       "the host also sent %.0f other UDP datagrams",
			       value(p, ROLE_OTHER_UDP));
	if (may_have_risen(p, ROLE_OTHER_NETDEVS) ||
	    !(frame_bytes_of(p, ON_UDP, ROLE_WIRE_RECEIVED) <=
	      frame_bytes_of(p, USED | ON_UDP, ROLE_WIRE_SENT)))
		return BECAUSE(loop_why, LOOP_UNKNOWN,
			       "frames came from elsewhere too, and may have been UDP datagrams");
	return LOOP_RULED_OUT;
}

static enum loop_fact find_loop(const struct port_counts *p)
{
	const struct counter *inside = ledger_counter(p->ledger, p->port, ROLE_INSIDE);
	const struct port_counts *partner = p + ((p->use->partner ?: p->port) - p->port);
	double slack = management_bytes(p) + p->blur + partner->blur;
	double out = spare_out(p), in = spare_in(p), looped = value(p, ROLE_INSIDE);
	struct text rose = text_format("%s %s rose by %.0f",
				       inside ? counter_source_names[inside->source] : "",
				       inside ? inside->name : "", looped);

	if (surely_inside(p) > 0)
		return BECAUSE(loop_why, LOOP_SEEN, "%s", rose.text);
	if (partner != p && missed_udp(p) > slack)
		return BECAUSE(
			loop_why, LOOP_SEEN,
			"the ports took in %.0f RDMA packets that never came over the network",
			missed_udp(p));
	/* Loss explains the first of these, and duplication the second. A loop explains both. */
	if (partner != p && out > slack && in > slack && !(p->near & COMPANY) &&
	    (p->port->transport != TRANSPORT_INFINIBAND || isnan(looped)))
		return BECAUSE(loop_why, LOOP_SEEN,
			       "it sent more RDMA traffic than the other ports took in, and took "
			       "in more than they sent");

	if (value(p, ROLE_ACTIVITY) == 0 || looped == 0)
		return LOOP_RULED_OUT;
	if (looped > 0)
		return BECAUSE(loop_why, LOOP_UNKNOWN, "%s", rose.text);
	if (!has(p, ROLE_ACTIVITY) || (p->flaws & OFF_UDP))
		return BECAUSE(loop_why, LOOP_UNKNOWN, "no counter of that port shows loops");
	if (p->near & MOVING)
		return BECAUSE(loop_why, LOOP_UNKNOWN, "its counters never stood still");
	/* Multicast reaches the partner and loops as well. */
	if (partner != p && in > 0)
		return BECAUSE(loop_why, LOOP_UNKNOWN,
			       "it took in %.0f RDMA packets that no partner sent", in);
	/* A loop of the same size on the partner would balance one here. */
	if (out == 0 && p->partner && !(partner->flaws & (SHARED | UNRECORDED)) &&
	    !partner->use->has_own_handle && !partner->use->own_psns)
		return LOOP_RULED_OUT;
	return find_loop_by_udp(p);
}

static enum flush_fact find_flush(const struct port_counts *p)
{
	const struct port_use *use = p->use;
	bool is_alone = !(p->near & (SHARED | UNRECORDED));
	bool balances = !use->partner || (p->partner && !p->partner->use->own_psns);

	if (p->flaws & UNRECORDED)
		return FLUSH_UNKNOWN;
	if (!use->own_psns || (value(p, ROLE_INSIDE) > 0 && unflushed(p, ROLE_INSIDE).value <= 0))
		return FLUSH_SMALL;
	if (is_alone && surely_inside(p) > 0)
		return FLUSH_BULK;
	if (!is_alone || (p->flaws & OFF_UDP))
		return FLUSH_UNKNOWN;
	/* rxe counts no bytes. A longer message takes fewer than two packets for each number. */
	if (balances && spare_out(p) < 0 && spare_in(p) < 0)
		return FLUSH_BULK;
	/* A full packet passes that test too, so there must have been as many packets to flush. */
	if (use->partner && use->own_psns > use->packets)
		return FLUSH_UNKNOWN;
	return (balances && spare_out(p) >= 0 && spare_in(p) >= 0) ||
			       (use->partner && missed_udp(p) >= 0)
		       ? FLUSH_SMALL
		       : FLUSH_UNKNOWN;
}

/* Counters can stand in for sequence numbers only if nobody else can have moved them. */
static bool find_arrival(const struct port_counts *p)
{
	const struct ledger_sources *sources = &p->ledger->sources;
	const struct port_use *use = p->use;
	struct amount in = unflushed(p, ROLE_TAKEN_IN);
	double unsent = minus_sum(p, in, PEERS, unflushed, ROLE_ACTIVITY);
	double setup = MAX((double)use->connections, (double)sources->cm_requests) * SETUP_PACKETS *
		       (in.bytes_of ? SETUP_PACKET_BYTES : 1);

	if (use->payloads[PAYLOAD_ARRIVED])
		return true;
	/* A port takes in copies of its own multicast, which prove nothing. */
	if (!may_have_payload(use) || use->sends_multicast || (p->near & SHARED))
		return false;
	if (sources->counts_cm_requests && !sources->cm_requests &&
	    !(p->near & (SHARED | UNRECORDED)))
		setup = 0;
	if (in.value - (unsent > 0 ? unsent : 0) > setup)
		return true;
	/* If nothing was lost, then neither was the payload. */
	return use->payloads[PAYLOAD_SENT] && p->partner && in.value > 0 && spare_in(p) >= 0 &&
	       spare_out(p) <= 0 && (!(p->near & MULTICAST) || rdma(p, ROLE_ACTIVITY).value == 0);
}

static struct loss find_loss(const struct port_counts *p)
{
	double bytes = minus_sum(p, p->rise[ROLE_WIRE_SENT], PEERS, whole, ROLE_WIRE_RECEIVED);

	if (!p->partner || (p->near & MOVING))
		return (struct loss){ 0 };
	if (!rdma(p, ROLE_ACTIVITY).bytes_of && !isnan(spare_out(p)))
		return (struct loss){ count_from_real(spare_out(p)), true };
	/* A port's own chatter can be on the way while its byte counters are read. */
	return (struct loss){ count_from_real(bytes <= CHATTER_PACKET_BYTES * p->chatter ? 0
											 : bytes) };
}

static double lost_packets(const struct port_counts *p)
{
	return packets_of(p, USED, ROLE_ACTIVITY) - packets_of(p, USED, ROLE_TAKEN_IN);
}

/* RoCE's MTU is a power of two. */
static double roce_mtu_within(double bytes)
{
	double mtu = 4096;

	while (mtu > 256 && mtu > bytes)
		mtu /= 2;
	return mtu;
}

/* A port's share is what it took in. On rxe it is what it sent, and on siw half of both. */
static void find_bytes(const struct port_counts *p)
{
	const struct port_use *use = p->use;
	double least = 0, most = value(p, ROLE_WIRE_RECEIVED);
	struct amount in = unflushed(p, ROLE_TAKEN_IN);

	if (driver_of(p->port)->uses_host_tcp) {
		least = most =
			((double)use->least_bytes + (double)use->packets * TCP_FRAME_BYTES) / 2;
	} else if (!(p->near & OFF_UDP)) {
		/* Only the number of the other frames is known, so each may have been full. */
		double frame = link_by_index(p->ledger->snap, p->port->link)->mtu +
			       (double)LINK_HEADER_BYTES;
		double packets = rdma(p, ROLE_ACTIVITY).value, bytes = value(p, ROLE_WIRE_SENT);

		least = bytes -
			frame * (MAX(0, wire_sent(p).value - packets) + MAX(0, lost_packets(p)));
		most = MIN(bytes, packets * (roce_mtu_within(frame) + ROCE_HEADER_BYTES));
	} else if (in.bytes_of && in.value >= 0 && !use->sends_multicast) {
		least = in.value;
		most = value(p, ROLE_TAKEN_IN);
	}
	if ((p->near & SHARED) && !driver_of(p->port)->uses_host_tcp)
		least = 0;
	p->facts->least_bytes = MAX(least, 0);
	p->facts->most_bytes = most;
}

static void read_port(struct port_counts *p, struct interval interval)
{
	const struct port_ledger *entry = ledger_port(p->ledger, p->port);
	bool has_company = entry->has_other_users || entry->has_foreign_connection;

	for (enum counter_role role = 0; role < COUNTER_ROLES; role++) {
		const struct counter *counter = ledger_counter(p->ledger, p->port, role);
		struct count rise = ledger_rise(p->ledger, p->port, role, interval);

		p->rise[role] = (struct amount){ rise.known ? (double)rise.value : NAN,
						 counter && counter->unit ? p->port : NULL };
	}
	list_foreach(series, entry->series)
		list_foreach(reading, series->readings)
			p->blur += (double)MAX(reading->drift, 0) * MAX(series->counter.unit, 1);
	p->flaws = (has_company ? COMPANY | SHARED : 0) | (has_unseen_pds(entry) ? SHARED : 0) |
		   (ledger_may_lack_qps(p->ledger, p->port) ? UNRECORDED : 0) |
		   (p->use->sends_multicast ? MULTICAST : 0) |
		   (has(p, ROLE_ARRIVALS) ? 0 : OFF_UDP) | (p->blur > 0 ? MOVING : 0);
	p->chatter = CHATTER_PACKETS + CHATTER_PACKETS_PER_SECOND *
					       ((double)interval.to_ms - (double)interval.from_ms) /
					       1000;
}

static void find_facts(struct port_counts *p)
{
	p->facts->wire = find_wire(p);
	p->facts->loop = find_loop(p);
	p->facts->flush = find_flush(p);
	p->facts->shows_arrival = find_arrival(p);
	p->facts->loss = find_loss(p);
	p->facts->group_loss = (struct loss){ count_from_real(lost_packets(p)), true };
	find_bytes(p);
	/* A brief connection is no larger than a link's chatter, so there is no allowance. */
	p->facts->is_quiet = value(p, has(p, ROLE_ACTIVITY) ? ROLE_ACTIVITY : ROLE_WIRE_SENT) == 0;
	p->facts->sent_rdma = value(p, ROLE_ACTIVITY) > 0;
	p->facts->stayed_inside = 2 * wire_sent(p).value + 1 < value(p, ROLE_ACTIVITY);
	p->facts->wire_sent = count_from_real(value(p, ROLE_WIRE_SENT));
}

bool find_port_facts(const struct ledger *ledger, struct interval interval,
		     struct port_facts *facts)
{
	const struct port *ports = ledger->snap->ports.items;
	struct port_counts *all = calloc(ledger->ports.count + 1, sizeof(*all));
	unsigned int flaws_of_used = 0;

	if (!all)
		return false;
	for (size_t i = 0; i < ledger->ports.count; i++) {
		const struct port_use *use = &facts[i].use;

		all[i] = (struct port_counts){ ledger, &ports[i], use, &facts[i], all };
		if (use->partner && !use->has_more_partners &&
		    !facts[use->partner - ports].use.has_more_partners)
			all[i].partner = &all[use->partner - ports];
		read_port(&all[i], interval);
		flaws_of_used |= use->partner ? all[i].flaws : 0;
	}
	for (struct port_counts *p = all; p->ledger; p++) {
		p->near = p->flaws | flaws_of_used;
		p->blur += (p->near & COMPANY) && has(p, ROLE_ARRIVALS) ? QUEUED_PACKETS : 0;
	}
	for (struct port_counts *p = all; p->ledger; p++)
		find_facts(p);
	free(all);
	return true;
}

struct packet_count count_wire_packets(const struct ledger *ledger, struct interval interval,
				       const struct port *from, const struct port *to)
{
	static const struct port_use unused;
	struct port_counts a = { ledger, from, &unused }, b = { ledger, to, &unused };
	struct amount sent, received;
	double missing, unsent;

	read_port(&a, interval);
	read_port(&b, interval);
	sent = rdma(&a, ROLE_ACTIVITY);
	received = rdma(&b, ROLE_TAKEN_IN);
	missing = minus(sent, received);
	unsent = minus(sent, whole(&a, ROLE_WIRE_PACKETS));
	/* Bytes differ on a sound path too, as with a VLAN tag on one side. */
	if (sent.bytes_of || isnan(missing))
		return (struct packet_count){ 0 };
	/* The netdev's other frames can hide as many dropped packets. */
	if (unsent > 0 && unsent + STRAY_FRAMES >= missing)
		unsent = missing;
	return (struct packet_count){ true, count_from_real(sent.value).value,
				      count_from_real(received.value).value,
				      count_from_real(unsent).value };
}
