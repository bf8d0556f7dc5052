/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "qualify/calibration.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/cli.h"
#include "card/card.h"
#include "observe/observe.h"
#include "traffic/burst.h"

#define CONNECT_LIMIT_MS 3500
#define BURST_LIMIT_S 5
#define LEAST_PAYLOAD ((uint64_t)512 << 10)
#define MOST_PAYLOAD ((uint64_t)128 << 20)
/* What a link of 1 Mb/s carries in 10 ms. */
#define PAYLOAD_FOR_EACH_MBPS 1250
#define MESSAGE_BYTES ((size_t)64 << 10)
#define SMALL_MESSAGE_BYTES ((size_t)2 << 10)
#define SMALL_MEMLOCK ((int64_t)4 << 20)
#define LEAST_IDLE_MS 100
/* Some cards refresh their counters once a second. */
#define SLOW_SETTLE_MS 1100

struct bench {
	const struct snapshot *snap;
	const struct path *path;
	struct control_run *controls;
	struct control_traffic *traffic;
	struct count *counts[2]; /* the last reading of each port's counters */
	int64_t read_ms;
	size_t message_bytes;
	struct traffic_class class;
	struct text failure;
};

/* Ends @step, named from the view of port @side. CONTROL_STEPS only takes a first reading. */
static void read_step(struct bench *bench, int side, enum control_step step)
{
	static const enum control_step mirrored[] = { CONTROL_IDLE,	CONTROL_FAR_LOOP,
						      CONTROL_OWN_LOOP, CONTROL_IN,
						      CONTROL_OUT,	CONTROL_STEPS };
	int64_t before_ms = bench->read_ms;

	clock_sleep_ms(MAX(bench->controls[0].settle_ms, step == CONTROL_IDLE ? LEAST_IDLE_MS : 0));
	bench->read_ms = clock_now_ms();
	for (int port = 0; port < 2; port++) {
		struct control_run *control = &bench->controls[port];
		struct counter_reader *reader = counters_open(bench->snap, bench->path->port[port]);
		enum control_step own = port == side ? step : mirrored[step];
		struct count *last = bench->counts[port];

		list_foreach(measured, control->counters) {
			struct count count = counters_read(reader, &measured->counter);

			if (own < CONTROL_STEPS)
				measured->rise[own] =
					counter_rise(&measured->counter, *last, count).value;
			*last++ = count;
		}
		if (own < CONTROL_STEPS)
			control->ms[own] = bench->read_ms - before_ms;
		counters_close(reader);
	}
}

/* Small messages are only sampled: checking all adds reads, which would skew the counts. */
static bool move(struct bench *bench, struct engine *engine, enum direction direction)
{
	struct burst burst = { OP_WRITE,
			       direction,
			       bench->message_bytes,
			       BURST_LIMIT_S,
			       .checks_all = bench->message_bytes == MESSAGE_BYTES,
			       .most_messages = bench->controls[0].payload / bench->message_bytes };
	struct burst_result result = burst_run(engine, &burst);

	bench->failure = result.failure;
	if (result.seconds > 0)
		bench->traffic->bps = 8 * (double)(result.messages * burst.size) / result.seconds;
	if (!*bench->failure.text && result.messages != burst.most_messages)
		bench->failure = text_format("its traffic took longer than %d s", BURST_LIMIT_S);
	bench->traffic->wrong_bytes += result.checks.wrong_bytes;
	if (result.checks.wrong_bytes)
		bench->failure = text_format("its data arrived damaged");
	return !*bench->failure.text;
}

static bool connect_sides(struct bench *bench, struct engine *engine, int a, int b)
{
	const struct path *loop = bench->path;
	struct path path = { { loop->port[a], loop->port[b] }, { loop->addr[a], loop->addr[b] } };
	struct engine_shape shape = { 1, 1, bench->message_bytes, .class = bench->class };

	if (engine_open(engine, bench->snap, &path, shape, CONNECT_LIMIT_MS, NULL))
		return true;
	bench->failure =
		text_format("for a connection %s %s, %s", a == b ? "inside" : "across from",
			    loop->port[b]->name, engine_failure(engine).text);
	return false;
}

/* The loops come first, so that a lagging counter fits no class instead of a wrong one. */
static bool run_steps(struct bench *bench, struct engine engines[3], int settle_ms)
{
	struct driver drivers[2] = { *driver_of(bench->path->port[0]),
				     *driver_of(bench->path->port[1]) };
	struct delivery *delivery = &bench->traffic->delivery;
	struct delivery_meter meter;
	bool has_moved = true;

	delivery_open(&meter, bench->snap, bench->path, drivers, &engines[2]);
	meter.closed = *delivery;
	bench->controls[0].settle_ms = bench->controls[1].settle_ms = settle_ms;
	meter.closed.is_shared |= delivery_sees_bystanders(&meter);
	read_step(bench, 0, CONTROL_STEPS);
	read_step(bench, 0, CONTROL_IDLE);
	for (int side = 0; side < 2 && has_moved; side++) {
		has_moved = move(bench, &engines[side], A_TO_B);
		read_step(bench, side, CONTROL_OWN_LOOP);
	}
	delivery_start(&meter);
	for (int side = 0; side < 2 && has_moved; side++) {
		has_moved = move(bench, &engines[2], (enum direction)side);
		read_step(bench, side, CONTROL_OUT);
		*delivery = delivery_read(&meter, true);
	}
	/* Even if all arrived, other traffic can have misled the choice of counters. */
	delivery->is_shared |= delivery_sees_bystanders(&meter);
	delivery_close(&meter);
	return has_moved;
}

/* Far more than a link's background traffic, yet sent in a tenth of a second. */
static uint64_t payload_for(const struct port *port)
{
	uint64_t wanted = port->speed_mbps ? (uint64_t)port->speed_mbps * PAYLOAD_FOR_EACH_MBPS
					   : MOST_PAYLOAD;
	uint64_t payload = LEAST_PAYLOAD;

	while (driver_of(port)->offloaded && payload < MIN(wanted, MOST_PAYLOAD))
		payload *= 2;
	return payload;
}

struct text control_run(const struct snapshot *snap, const struct path *path,
			struct traffic_class class, struct control_run controls[2],
			struct control_traffic *traffic)
{
	bool is_tight = snap->host.memlock != UNLIMITED && snap->host.memlock < SMALL_MEMLOCK;
	int settle_ms =
		MAX(driver_of(path->port[0])->refresh_ms, driver_of(path->port[1])->refresh_ms);
	/* InfiniBand's counters are read from the card each time. */
	bool may_lag = settle_ms < SLOW_SETTLE_MS && driver_of(path->port[0])->offloaded &&
		       path->port[0]->transport != TRANSPORT_INFINIBAND;
	struct bench bench = {
		snap,		path,
		controls,	traffic,
		.class = class, .message_bytes = is_tight ? SMALL_MESSAGE_BYTES : MESSAGE_BYTES
	};
	struct engine engines[3] = { 0 }; /* inside each port, and across */

	for (int side = 0; side < 2; side++) {
		bench.counts[side] =
			cli_need(calloc(controls[side].counters.count + 1, sizeof(struct count)));
		controls[side].payload = payload_for(path->port[0]);
		controls[side].has_small_messages = is_tight;
	}
	if (connect_sides(&bench, &engines[2], 0, 1) && connect_sides(&bench, &engines[0], 0, 0) &&
	    connect_sides(&bench, &engines[1], 1, 1) && run_steps(&bench, engines, settle_ms) &&
	    !(classify_counters(&controls[0]) && classify_counters(&controls[1])) && may_lag)
		run_steps(&bench, engines, SLOW_SETTLE_MS);

	for (size_t i = 0; i < ARRAY_SIZE(engines); i++)
		engine_close(&engines[i]);
	free(bench.counts[0]);
	free(bench.counts[1]);
	return bench.failure;
}
