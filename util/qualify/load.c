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

/* Each of these counts how often something is halved. */
struct economy {
	unsigned int region, load;
};

struct need {
	int64_t locked, memory;
};

/* A soft device is bound by the CPU, so more would not fill its port. */
static size_t default_threads(const struct suite_loop *loop, size_t cpus)
{
	int speed = MAX(loop->path.port[0]->speed_mbps, loop->path.port[1]->speed_mbps);

	if (!rig_driver_of(loop->path.port[0])->offloaded)
		return 1;
	return MAX(MIN((size_t)howmany(speed ? speed : UNKNOWN_SPEED_MBPS, MBPS_FOR_EACH_THREAD),
		       cpus / 2),
		   1);
}

static void shape_loop(const struct suite_options *options, struct suite_loop *loop, size_t cpus,
		       struct economy economy)
{
	bool is_soft = !rig_driver_of(loop->path.port[0])->offloaded;
	size_t size = MAX(suite_largest_size(options), ATOMIC_BYTES);
	size_t threads = options->threads ? options->threads : default_threads(loop, cpus);
	size_t queues = (threads * (is_soft ? 1 : QUEUES_FOR_EACH_THREAD)) >> economy.load;

	loop->shape.class = options->class;
	loop->shape.queues =
		options->queues ? options->queues : MAX(queues, MAX(options->threads, 1));
	loop->shape.threads = MIN(threads, loop->shape.queues);
	loop->shape.region = MAX(burst_ample_region(is_soft, size) >> economy.region, size);
}

static struct need shape_loops(struct suite *suite, size_t cpus, struct economy economy)
{
	struct need need = { 0, OTHER_MEMORY };

	rig_foreach(loop, suite->loops) {
		if (loop_is_refused(loop))
			continue;
		shape_loop(&suite->options, loop, cpus / suite->loops.count, economy);
		need.locked +=
			engine_buffer_bytes(&loop->shape) +
			(int64_t)loop->shape.queues * (rig_endpoint_memlock(loop->path.port[0]) +
						       rig_endpoint_memlock(loop->path.port[1]));
		need.memory += engine_buffer_bytes(&loop->shape) + engine_other_bytes(&loop->shape);
	}
	return need;
}

static bool can_lock(const struct suite *suite, struct need need)
{
	return suite->rig->host.memlock == RIG_UNLIMITED || need.locked <= suite->rig->host.memlock;
}

/* Spare buffers go first, and then queues. Returns the need of the last shape that was tried. */
static struct need economise(struct suite *suite, size_t cpus, struct memory_room room,
			     struct economy *economy)
{
	static const struct economy most = { 24, 10 };

	for (*economy = (struct economy){ 0 };;) {
		struct need need = shape_loops(suite, cpus, *economy);

		if ((can_lock(suite, need) && need.memory <= room.bytes) ||
		    economy->load == most.load)
			return need;
		if (economy->region < most.region)
			economy->region++;
		else
			economy->load++;
	}
}

static void report_memlock(struct suite *suite, enum rig_effect effect, int64_t needed, size_t size,
			   const char *consequence)
{
	rig_report_as(&suite->findings, effect, RIG_MEMLOCK, rig_fix_memlock(needed),
		      "Locked memory is limited to %" PRId64
		      " KiB, and transfers of %s need ulimit -l %" PRId64 ".%s",
		      suite->rig->host.memlock / 1024, units_size_text(size).text,
		      howmany(needed, 1024), consequence);
}

void suite_fit_load(struct suite *suite, size_t cpus, struct memory_room room)
{
	struct suite_options *options = &suite->options;
	size_t size = suite_largest_size(options);
	struct need ample = shape_loops(suite, cpus, (struct economy){ 0 }), need, least;
	struct economy economy;

	least = need = economise(suite, cpus, room, &economy);
	while (!can_lock(suite, need) && options->sizes_are_default && options->sizes.count > 1) {
		options->sizes.count--;
		need = economise(suite, cpus, room, &economy);
	}
	if (need.memory > room.bytes) {
		suite->refusal =
			rig_format("transfers of %.20s need %" PRId64
				   " MiB of memory, and %s leaves %" PRId64 " MiB",
				   units_size_text(suite_largest_size(options)).text,
				   howmany(need.memory, MIB), room.limit, room.bytes / MIB);
	} else if (!can_lock(suite, need)) {
		report_memlock(suite, RIG_REFUSES, least.locked, size, "");
		suite->refusal = rig_format("%s", rig_finding_name(RIG_MEMLOCK));
	} else if (suite_largest_size(options) < size) {
		report_memlock(suite, RIG_WARNS, ample.locked, size,
			       " The sizes that do not fit are left out.");
	} else if (economy.load && !can_lock(suite, ample)) {
		report_memlock(suite, RIG_WARNS, ample.locked, size,
			       " Fewer queues are used, which may not fill the port.");
	}
}
