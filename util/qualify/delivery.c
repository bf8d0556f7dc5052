/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "qualify/delivery.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/cli.h"
#include "evidence/sources.h"
#include "observe/observe.h"

#define MOST_START_READINGS 8
#define PATIENCE_MS 1500

/* The times of the two readings that the meter's ledger keeps. */
enum { START, NOW };

void delivery_open(struct delivery_meter *meter, const struct snapshot *snap,
		   const struct path *path, const struct driver *drivers,
		   const struct engine *engine)
{
	*meter = (struct delivery_meter){ snap,
					  path,
					  engine,
					  MAX(drivers[0].refresh_ms, drivers[1].refresh_ms),
					  .ports = { *path->port[0], *path->port[1] },
					  .pair = *snap };
	meter->pair.ports.items = meter->ports;
	meter->pair.ports.count = 2;
	if (ledger_init(&meter->ledger, &meter->pair))
		cli_need(NULL);
	for (int side = 0; side < 2; side++) {
		struct driver counting = { 0 };
		size_t count = 0;

		/* They are read after every burst, so only those that count packets. */
		foreach_counter(counter, &drivers[side])
			if (counter->unit == UNIT_PACKETS && role_counts_packets(counter->role))
				counting.counters[count++] = *counter;
		if (ledger_use_driver(&meter->ledger, &meter->ports[side], &counting))
			cli_need(NULL);
		list_foreach(series, meter->ledger.ports.items[side].series)
			for (int ms = START; ms <= NOW; ms++)
				*cli_append(series->readings) =
					(struct reading){ ms, VALUE_UNKNOWN };
	}
}

void delivery_close(struct delivery_meter *meter)
{
	ledger_free(&meter->ledger);
}

static bool is_socket_of(const struct delivery_meter *meter, const struct tcp_socket *socket,
			 int side)
{
	const struct ip_endpoint *ends[] = { &socket->source, &socket->destination };

	return ends[side]->port == ntohs(meter->engine->listener_port) &&
	       ip_equal(&socket->source.ip, &meter->path->addr[side]->ip) &&
	       ip_equal(&socket->destination.ip, &meter->path->addr[!side]->ip);
}

static struct socket_counts read_sockets(const struct delivery_meter *meter)
{
	struct socket_counts counts = { 0 };
	struct tcp_sockets sockets = { 0 };
	size_t found = 0;

	observe_open_sockets(&sockets);
	list_foreach(socket, sockets.list) {
		for (int side = 0; side < 2; side++) {
			if (!is_socket_of(meter, socket, side))
				continue;
			found++;
			counts.way[side].sent += socket->segments;
			counts.way[!side].received += socket->segments_received;
			counts.resent_bytes += socket->bytes - socket->new_bytes;
		}
	}
	free(sockets.list.items);
	counts.way[0].is_known = counts.way[1].is_known = found == 2 * meter->engine->shape.queues;
	return counts;
}

static uint64_t beyond(uint64_t count, uint64_t other)
{
	return count > other ? count - other : 0;
}

struct delivery delivery_of(enum delivery_unit unit, const struct packet_count way[2])
{
	struct delivery delivery = { unit };

	if (!unit || !way[0].is_known || !way[1].is_known)
		return (struct delivery){ .has_resent = true };
	for (int side = 0; side < 2; side++) {
		delivery.sent[side] = way[side].sent;
		delivery.received[side] = way[side].received;
		delivery.never_left[side] = way[side].never_left;
		delivery.lost[side] =
			beyond(way[side].sent, way[side].received + way[side].never_left);
		delivery.duplicated[side] = beyond(way[side].received, way[side].sent);
	}
	return delivery;
}

static struct packet_count since(const struct packet_count *start, const struct packet_count *now)
{
	return (struct packet_count){ start->is_known && now->is_known &&
					      now->sent >= start->sent &&
					      now->received >= start->received,
				      now->sent - start->sent, now->received - start->received };
}

/* Takes a reading, and returns the open interval up to it. */
static struct delivery read_interval(struct delivery_meter *meter)
{
	const struct socket_counts *start = &meter->sockets[START], *now = &meter->sockets[NOW];
	struct packet_count way[2];
	struct delivery interval;

	if (meter->unit == DELIVERY_SEGMENTS)
		meter->sockets[NOW] = read_sockets(meter);
	for (int side = 0; side < 2; side++)
		readings_replace(&meter->ledger, &meter->ports[side], NOW);
	for (int side = 0; side < 2; side++)
		way[side] = meter->unit == DELIVERY_SEGMENTS
				    ? since(&start->way[side], &now->way[side])
				    : count_wire_packets(&meter->ledger,
							 (struct interval){ START, NOW },
							 &meter->ports[side], &meter->ports[!side]);
	interval = delivery_of(meter->unit, way);
	interval.has_resent |= now->resent_bytes > start->resent_bytes;
	return interval;
}

static void begin_interval(struct delivery_meter *meter)
{
	meter->sockets[START] = meter->sockets[NOW];
	list_foreach(entry, meter->ledger.ports)
		list_foreach(series, entry->series)
			series->readings.items[START].value = series->readings.items[NOW].value;
}

void delivery_start(struct delivery_meter *meter)
{
	bool is_on_sockets = driver_of(meter->path->port[0])->uses_host_tcp, is_still = false;

	meter->unit = is_on_sockets ? DELIVERY_SEGMENTS : DELIVERY_PACKETS;
	read_interval(meter);
	begin_interval(meter);
	for (int i = 1; i < MOST_START_READINGS && meter->unit && !is_still; i++) {
		struct delivery interval;

		clock_sleep_ms(meter->refresh_ms);
		interval = read_interval(meter);
		begin_interval(meter);
		meter->unit = interval.unit;
		is_still = !interval.sent[0] && !interval.sent[1] && !interval.received[0] &&
			   !interval.received[1];
	}
	/* A socket's delayed acknowledgement of the handshake can be under way at the start. */
	if (is_on_sockets)
		meter->spare_duplicates[0] = meter->spare_duplicates[1] =
			meter->engine->shape.queues;
	else if (meter->unit && !is_still)
		meter->closed.is_shared = true;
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

bool delivery_take(struct delivery_meter *meter, struct delivery *interval, bool is_settled)
{
	bool closes = is_settled || delivery_is_whole(interval);

	for (int side = 0; side < 2; side++) {
		uint64_t excused = interval->duplicated[side] <= meter->spare_duplicates[side]
					   ? interval->duplicated[side]
					   : 0;

		interval->duplicated[side] -= excused;
		if (!closes)
			continue;
		meter->spare_duplicates[side] -= excused;
		/* The port received packets that it never put on the cable: someone looped them. */
		interval->is_shared |= interval->unit == DELIVERY_PACKETS &&
				       interval->never_left[side] && interval->duplicated[!side];
	}
	add(interval, &meter->closed);
	if (closes) {
		meter->closed = *interval;
		meter->unit = interval->unit;
	}
	return closes;
}

struct delivery delivery_read(struct delivery_meter *meter, bool is_patient)
{
	bool waits = is_patient && !meter->closed.is_shared;
	int64_t deadline = clock_now_ms() + PATIENCE_MS;
	struct delivery interval = read_interval(meter);

	while (waits && delivery_faults(&interval) && clock_now_ms() < deadline) {
		clock_sleep_ms(meter->refresh_ms);
		interval = read_interval(meter);
	}
	if (waits && delivery_faults(&interval))
		meter->closed.is_shared = delivery_sees_bystanders(meter);
	if (delivery_take(meter, &interval, is_patient))
		begin_interval(meter);
	return interval;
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
