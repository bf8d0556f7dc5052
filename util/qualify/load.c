/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* How hard each loop is driven. What was asked for is never cut down; defaults are. No I/O. */
#include <inttypes.h>
#include <sys/param.h>

#include "base/cli.h"
#include "decide/checks.h"
#include "qualify/suite.h"

/* What one core can be trusted to post and check. */
#define MBPS_FOR_EACH_THREAD 50000
#define UNKNOWN_SPEED_MBPS 100000
#define QUEUES_FOR_EACH_THREAD 2
/* For the calibration and the reports. */
#define OTHER_MEMORY ((int64_t)32 << 20)
#define MIB (1 << 20)

struct need {
	int64_t locked, memory;
};

/* A soft device is bound by the CPU, so more would not fill its port. */
static size_t default_threads(const struct suite_loop *loop, size_t cpus)
{
	int speed = MAX(loop->path.port[0]->speed_mbps, loop->path.port[1]->speed_mbps);

	if (!driver_of(loop->path.port[0])->offloaded)
		return 1;
	return MAX(MIN((size_t)howmany(speed ? speed : UNKNOWN_SPEED_MBPS, MBPS_FOR_EACH_THREAD),
		       cpus / 2),
		   1);
}

static void shape_loop(const struct suite_options *options, struct suite_loop *loop, size_t cpus,
		       struct load load)
{
	bool is_soft = !driver_of(loop->path.port[0])->offloaded;
	size_t size = MAX(suite_largest_size(options), ATOMIC_BYTES);
	size_t threads = options->threads ? options->threads : default_threads(loop, cpus);
	size_t queues = (threads * (is_soft ? 1 : QUEUES_FOR_EACH_THREAD)) >> load.queues;

	loop->shape.class = options->class;
	loop->shape.queues =
		options->queues ? options->queues : MAX(queues, MAX(options->threads, 1));
	loop->shape.threads = MIN(threads, loop->shape.queues);
	loop->shape.largest_message = size;
	loop->shape.region = MAX(burst_ample_region(is_soft, size) >> load.region, size);
}

static struct need shape_round(struct suite *suite, size_t round)
{
	struct need need = { 0, OTHER_MEMORY };
	size_t count = 0;

	foreach_runnable(loop, suite, round)
		count++;
	foreach_runnable(loop, suite, round) {
		shape_loop(&suite->options, loop, suite->load.cpus / MAX(count, 1), suite->load);
		loop->shape.loops_at_once = count;
		need.locked += engine_buffer_bytes(&loop->shape) +
			       (int64_t)loop->shape.queues * (endpoint_memlock(loop->path.port[0]) +
							      endpoint_memlock(loop->path.port[1]));
		need.memory += engine_buffer_bytes(&loop->shape) + engine_other_bytes(&loop->shape);
	}
	return need;
}

void suite_shape_round(struct suite *suite, size_t round)
{
	shape_round(suite, round);
}

/* Each round frees its buffers before the next. */
static struct need shape_loops(struct suite *suite)
{
	struct need most = { 0 };

	for (size_t round = 0; round < MAX(suite->planned_rounds, 1); round++) {
		struct need need = shape_round(suite, round);

		most = (struct need){ MAX(most.locked, need.locked),
				      MAX(most.memory, need.memory) };
	}
	return most;
}

static bool can_lock(const struct suite *suite, struct need need)
{
	return suite->snap->host.memlock == UNLIMITED || need.locked <= suite->snap->host.memlock;
}

/* Spare buffers go first, and then queues. Returns the need of the last shape that was tried. */
static struct need economise(struct suite *suite, struct memory_room room)
{
	static const struct load least = { .region = 24, .queues = 10 };
	struct load *load = &suite->load;

	for (load->region = load->queues = 0;;) {
		struct need need = shape_loops(suite);

		if ((can_lock(suite, need) && need.memory <= room.bytes) ||
		    load->queues == least.queues)
			return need;
		if (load->region < least.region)
			load->region++;
		else
			load->queues++;
	}
}

static void report_memlock(struct suite *suite, enum effect effect, int64_t needed, size_t size,
			   const char *consequence)
{
	add_finding_as(&suite->findings, effect, FINDING_MEMLOCK, fix_memlock(needed),
		       "Locked memory is limited to %" PRId64
		       " KiB, and transfers of %s need ulimit -l %" PRId64 ".%s",
		       suite->snap->host.memlock / 1024, units_size_text(size).text,
		       howmany(needed, 1024), consequence);
}

void suite_fit_load(struct suite *suite, size_t cpus, struct memory_room room)
{
	struct suite_options *options = &suite->options;
	size_t size = suite_largest_size(options);
	struct need ample, need, least;

	suite->load = (struct load){ cpus };
	ample = shape_loops(suite);
	least = need = economise(suite, room);
	while (!can_lock(suite, need) && options->sizes_are_default && options->sizes.count > 1) {
		options->sizes.count--;
		need = economise(suite, room);
	}
	if (need.memory > room.bytes) {
		suite->refusal =
			text_format("transfers of %s need %" PRId64
				    " MiB of memory, and %s leaves %" PRId64 " MiB",
				    units_size_text(suite_largest_size(options)).text,
				    howmany(need.memory, MIB), room.limit, room.bytes / MIB);
	} else if (!can_lock(suite, need)) {
		report_memlock(suite, EFFECT_REFUSES, least.locked, size, "");
		suite->refusal = text_format("%s", finding_name(FINDING_MEMLOCK));
	} else if (suite_largest_size(options) < size) {
		report_memlock(suite, EFFECT_WARNS, ample.locked, size,
			       " The sizes that do not fit are left out.");
	} else if (suite->load.queues && !can_lock(suite, ample)) {
		report_memlock(suite, EFFECT_WARNS, ample.locked, size,
			       " Fewer queues are used, which may not fill the port.");
	}
}
