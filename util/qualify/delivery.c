/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "qualify/delivery.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "card/card.h"
#include "evidence/evidence.h"
#include "observe/observe.h"

#define MOST_START_READINGS 8
/* A netdev sends a few frames of its own, which hide as many that its host dropped. */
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
	meter->start = read_counts(meter);
	for (int i = 1; i < MOST_START_READINGS && meter->start.unit; i++) {
		struct delivery_counts before = meter->start;

		await_refresh(meter);
		meter->start = read_counts(meter);
		if (!memcmp(before.sent, meter->start.sent, sizeof(before.sent)) &&
		    !memcmp(before.received, meter->start.received, sizeof(before.received)))
			break;
	}
}

struct delivery delivery_read(const struct delivery_meter *meter, int patience_ms)
{
	int64_t deadline = rig_now_ms() + patience_ms;
	struct delivery delivery = { 0 };

	while (meter->start.unit) {
		struct delivery_counts counts;

		await_refresh(meter);
		counts = read_counts(meter);
		delivery = delivery_between(&meter->start, &counts, meter->engine->shape.queues);
		if (delivery_is_whole(&delivery) || rig_now_ms() >= deadline)
			break;
	}
	return delivery;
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

struct delivery delivery_between(const struct delivery_counts *start,
				 const struct delivery_counts *end, size_t queues)
{
	struct delivery delivery = { end->unit,
				     .has_resent = end->resent_bytes > start->resent_bytes };
	/* A socket's delayed acknowledgement of the handshake can be under way at the start. */
	uint64_t allowance = end->unit == DELIVERY_SEGMENTS ? queues : 0;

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
		delivery.duplicated[side] = received > sent + allowance ? received - sent : 0;
	}
	return delivery;
}

void delivery_add(struct delivery *sum, const struct delivery *more)
{
	for (int side = 0; side < 2; side++) {
		sum->sent[side] += more->sent[side];
		sum->received[side] += more->received[side];
		sum->lost[side] += more->lost[side];
		sum->duplicated[side] += more->duplicated[side];
		sum->never_left[side] += more->never_left[side];
	}
	sum->has_resent |= more->has_resent;
}

bool delivery_is_whole(const struct delivery *delivery)
{
	for (int side = 0; side < 2; side++)
		if (delivery->lost[side] || delivery->duplicated[side] ||
		    delivery->never_left[side])
			return false;
	return delivery->unit;
}
