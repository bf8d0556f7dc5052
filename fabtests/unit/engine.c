/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The engine on a card with low limits, whose verbs the linker puts in. */
#include <errno.h>

#include "unit.h"
#include "traffic/worker.h"

#define MOST_MESSAGE_BYTES 65536

static uint32_t inline_limit;

#define WRAP(type, name, ...)            \
	type __wrap_##name(__VA_ARGS__); \
	type __wrap_##name(__VA_ARGS__)

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
WRAP(struct ibv_context *, open_device, const struct port *port, enum device_access *access)
{
	static struct ibv_context context;

	return &context;
}

WRAP(int, ibv_close_device, struct ibv_context *context)
{
	return 0;
}

WRAP(int, ibv_query_device, struct ibv_context *context, struct ibv_device_attr *attr)
{
	return 0;
}

WRAP(int, ibv_query_port, struct ibv_context *context, uint8_t port, struct ibv_port_attr *attr)
{
	attr->max_msg_sz = MOST_MESSAGE_BYTES;
	return 0;
}

WRAP(struct ibv_pd *, ibv_alloc_pd, struct ibv_context *context)
{
	errno = ENOMEM;
	return NULL;
}

WRAP(struct ibv_qp *, ibv_create_qp, struct ibv_pd *pd, struct ibv_qp_init_attr *attr)
{
	static struct ibv_qp qp;

	attr->cap.max_inline_data = inline_limit;
	return &qp;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

START_TEST(no_more_goes_inline_than_the_card_granted)
{
	static const uint32_t granted[] = { 0, 32, 220 }, used[] = { 0, 32, 64 };
	struct engine engine = { { 1, 1 } };
	struct worker worker = { &engine };

	sched_getaffinity(0, sizeof(cpu_set_t), &engine.port[0].cpus);
	inline_limit = granted[_i];
	/* It gets no PD, but its thread runs. */
	worker_start(&worker);
	engine.error = 0;
	ck_assert(worker_add_queue(&worker, NULL));
	ck_assert_uint_eq(worker.inline_bytes, used[_i]);
	worker.queue_count = 0;
	worker_close(&worker);
}
END_TEST

START_TEST(a_size_above_the_ports_limit_is_refused_with_the_limit)
{
	struct engine_shape shape = { 1, 1, .largest_message = MOST_MESSAGE_BYTES + (_i > 0) };
	struct text failure;
	struct engine engine;

	add_ports(_i == 2 ? "rxe" : "mlx5_core", 2);
	ck_assert(!engine_open(&engine, &snap,
			       &(struct path){ { port_at(0), port_at(1) },
					       { &snap.addrs.items[0], &snap.addrs.items[1] } },
			       shape, 1, NULL));
	failure = engine_failure(&engine);
	ck_assert((engine.error == EMSGSIZE) == (_i == 1));
	ck_assert_msg(!strstr(failure.text, "0 takes messages of at most 65536 bytes") == (_i != 1),
		      "%s", failure.text);
	engine_close(&engine);
}
END_TEST

UNIT_GROUP(engine)
{
	tcase_add_loop_test(tests, no_more_goes_inline_than_the_card_granted, 0, 3);
	tcase_add_loop_test(tests, a_size_above_the_ports_limit_is_refused_with_the_limit, 0, 3);
}
