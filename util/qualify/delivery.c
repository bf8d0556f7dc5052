/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "qualify/delivery.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "card/card.h"
#include "evidence/evidence.h"
#include "observe/observe.h"

#define MOST_START_READINGS 8
#define PATIENCE_MS 1500
/* A netdev also sends a few frames that are not RDMA. They can hide as many dropped packets. */
#define CHATTER_FRAMES 8

static struct rig_count read_role(const struct delivery_meter *meter, int side,
				  enum rig_counter_role role)
{
	return rig_read_role(meter->rig, meter->path->port[side], &meter->drivers[side], role);
}

static enum delivery_unit read_ports(const struct delivery_meter *meter,
				     struct delivery_counts *counts)
{
	bool in_packets = true;

	for (int side = 0; side < 2; side++) {
		const struct rig_counter *out =
			rig_driver_counter(&meter->drivers[side], RIG_ACTIVITY);
		const struct rig_counter *in =
			rig_driver_counter(&meter->drivers[!side], RIG_TAKEN_IN);
		struct rig_count sent = read_role(meter, side, RIG_ACTIVITY);
		struct rig_count received = read_role(meter, !side, RIG_TAKEN_IN);

		if (!sent.known || !received.known || out->unit != in->unit)
			return DELIVERY_UNKNOWN;
		in_packets &= out->unit == RIG_PACKETS;
		counts->sent[side] = sent.value;
		counts->received[side] = received.value;
		counts->frames[side] = read_role(meter, side, RIG_WIRE_PACKETS);
	}
	return in_packets ? DELIVERY_PACKETS : DELIVERY_BYTES;
}

static bool is_socket_of(const struct delivery_meter *meter, const struct rig_socket *socket,
			 int side)
{
	const struct rig_endpoint *ends[] = { &socket->source, &socket->destination };

	return ends[side]->port == ntohs(meter->engine->listener_port) &&
	       rig_ip_equal(&socket->source.ip, &meter->path->addr[side]->ip) &&
	       rig_ip_equal(&socket->destination.ip, &meter->path->addr[!side]->ip);
}

static enum delivery_unit read_sockets(const struct delivery_meter *meter,
				       struct delivery_counts *counts)
{
	struct rig_sockets sockets = { 0 };
	size_t found = 0;

	rig_observe_open_sockets(&sockets);
	rig_foreach(socket, sockets.list) {
		for (int side = 0; side < 2; side++) {
			if (!is_socket_of(meter, socket, side))
				continue;
			found++;
			counts->sent[side] += socket->segments;
			counts->received[!side] += socket->segments_received;
			counts->resent_bytes += socket->bytes - socket->new_bytes;
		}
	}
	free(sockets.list.items);
	return found == 2 * meter->engine->shape.queues ? DELIVERY_SEGMENTS : DELIVERY_UNKNOWN;
}

static struct delivery_counts read_counts(const struct delivery_meter *meter)
{
	struct delivery_counts counts = { 0 };

	counts.unit = rig_driver_of(meter->path->port[0])->uses_host_tcp
			      ? read_sockets(meter, &counts)
			      : read_ports(meter, &counts);
	return counts;
}

static void await_refresh(const struct delivery_meter *meter)
{
	rig_sleep_ms(MAX(meter->drivers[0].refresh_ms, meter->drivers[1].refresh_ms));
}

void delivery_start(struct delivery_meter *meter)
{
	bool is_still = false;

	meter->start = read_counts(meter);
	for (int i = 1; i < MOST_START_READINGS && meter->start.unit && !is_still; i++) {
		struct delivery_counts before = meter->start;

		await_refresh(meter);
		meter->start = read_counts(meter);
		is_still = !memcmp(before.sent, meter->start.sent, sizeof(before.sent)) &&
			   !memcmp(before.received, meter->start.received, sizeof(before.received));
	}
	/* A socket's delayed acknowledgement of the handshake can be under way at the start. */
	if (meter->start.unit == DELIVERY_SEGMENTS)
		meter->spare_duplicates[0] = meter->spare_duplicates[1] =
			meter->engine->shape.queues;
	else if (meter->start.unit && !is_still)
		meter->closed.is_shared = true;
}

static uint64_t beyond(uint64_t count, uint64_t other)
{
	return count > other ? count - other : 0;
}

static uint64_t count_never_left(const struct delivery_counts *start,
				 const struct delivery_counts *end, int side, uint64_t missing)
{
	uint64_t unsent = beyond(end->sent[side] - start->sent[side],
				 end->frames[side].value - start->frames[side].value);

	if (!start->frames[side].known || !end->frames[side].known || !unsent)
		return 0;
	return unsent + CHATTER_FRAMES >= missing ? missing : unsent;
}

static struct delivery between(const struct delivery_counts *start,
			       const struct delivery_counts *end)
{
	struct delivery delivery = { end->unit,
				     .has_resent = end->resent_bytes > start->resent_bytes };

	for (int side = 0; side < 2; side++) {
		uint64_t sent = end->sent[side] - start->sent[side];
		uint64_t received = end->received[side] - start->received[side];

		if (!end->unit || end->unit != start->unit || end->sent[side] < start->sent[side] ||
		    end->received[side] < start->received[side] ||
		    (end->unit == DELIVERY_BYTES && sent != received))
			return (struct delivery){ .has_resent = true };
		delivery.sent[side] = sent;
		delivery.received[side] = received;
		delivery.never_left[side] =
			count_never_left(start, end, side, beyond(sent, received));
		delivery.lost[side] = beyond(sent, received) - delivery.never_left[side];
		delivery.duplicated[side] = beyond(received, sent);
	}
	return delivery;
}

static void add(struct delivery *sum, const struct delivery *more)
{
	for (int side = 0; side < 2; side++) {
		sum->sent[side] += more->sent[side];
		sum->received[side] += more->received[side];
		sum->lost[side] += more->lost[side];
		sum->duplicated[side] += more->duplicated[side];
		sum->never_left[side] += more->never_left[side];
	}
	sum->has_resent |= more->has_resent;
	sum->is_shared |= more->is_shared;
}

struct delivery delivery_take(struct delivery_meter *meter, const struct delivery_counts *counts,
			      bool is_settled)
{
	struct delivery delivery = between(&meter->start, counts);
	bool closes = is_settled || delivery_is_whole(&delivery);

	for (int side = 0; side < 2; side++) {
		uint64_t excused = delivery.duplicated[side] <= meter->spare_duplicates[side]
					   ? delivery.duplicated[side]
					   : 0;

		delivery.duplicated[side] -= excused;
		if (!closes)
			continue;
		meter->spare_duplicates[side] -= excused;
		/* The port received packets that it never put on the cable: someone looped them. */
		delivery.is_shared |= delivery.unit == DELIVERY_PACKETS &&
				      delivery.never_left[side] && delivery.duplicated[!side];
	}
	add(&delivery, &meter->closed);
	if (closes) {
		meter->closed = delivery;
		meter->start = *counts;
		/* Once an interval cannot be accounted for, neither can the whole. */
		meter->start.unit = delivery.unit;
	}
	return delivery;
}

static bool is_unbalanced(const struct delivery_meter *meter, const struct delivery_counts *counts)
{
	struct delivery interval = between(&meter->start, counts);

	return meter->start.unit && !delivery_is_whole(&interval);
}

struct delivery delivery_read(struct delivery_meter *meter, bool is_patient)
{
	bool waits = is_patient && !meter->closed.is_shared;
	int64_t deadline = rig_now_ms() + PATIENCE_MS;
	struct delivery_counts counts = read_counts(meter);

	while (waits && is_unbalanced(meter, &counts) && rig_now_ms() < deadline) {
		await_refresh(meter);
		counts = read_counts(meter);
	}
	if (waits && is_unbalanced(meter, &counts))
		meter->closed.is_shared = delivery_sees_bystanders(meter);
	return delivery_take(meter, &counts, is_patient);
}

uint64_t delivery_faults(const struct delivery *delivery)
{
	uint64_t faults = 0;

	for (int side = 0; side < 2; side++)
		faults += delivery->lost[side] + delivery->duplicated[side] +
			  delivery->never_left[side];
	return faults;
}

bool delivery_is_whole(const struct delivery *delivery)
{
	return delivery->unit && !delivery_faults(delivery);
}
