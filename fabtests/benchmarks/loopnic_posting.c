/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Usage: loopnic_posting OPERATION SIZE QUEUES MESSAGES
 * One burst of test's engine, in the shape that test gives it, for callgrind to count.
 */
#include <string.h>

#include "decide/choice.h"
#include "observe/observe.h"
#include "traffic/burst.h"

#define LIMIT_MS 60000

int main(int argc, char **argv)
{
	struct burst burst = { .direction = A_TO_B };
	struct engine_shape shape = { .threads = 1 };
	struct burst_result result = { 0 };
	struct engine engine;
	struct path path;
	struct snapshot snap;

	if (argc != 5 || observe_snapshot(&snap) ||
	    default_path(&snap, NULL, FAMILY_ANY, &path, NULL) == EFFECT_REFUSES)
		return 2;
	while (burst.operation < OP_SEND && strcmp(argv[1], operations[burst.operation].name) != 0)
		burst.operation++;
	burst.size = (size_t)text_to_number(argv[2], 1);
	shape.queues = (size_t)text_to_number(argv[3], 1);
	burst.least_messages = (uint64_t)text_to_number(argv[4], 1);
	shape.region = burst_ample_region(true, burst.size);

	if (engine_open(&engine, &snap, &path, shape, LIMIT_MS, NULL))
		result = burst_run(&engine, &burst);
	engine_close(&engine);
	snapshot_free(&snap);
	return result.messages < burst.least_messages || result.checks.wrong_bytes;
}
