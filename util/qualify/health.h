/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* From the loops that passed and failed, to the ports at fault. No I/O. */
#ifndef QUALIFY_HEALTH_H
#define QUALIFY_HEALTH_H

#include "model/base.h"

enum health { HEALTH_UNKNOWN, HEALTH_GOOD, HEALTH_SUSPECT, HEALTH_BAD, HEALTHS };

extern const char *const health_names[HEALTHS];

#define HEALTH_SETTLING_ROUNDS 4

/* How a loop ended, as one of its ports saw it. A failure in no known way has both bits. */
enum meeting {
	NOT_MET,
	FAILED_IN_SENDING = 1 << 0,
	FAILED_IN_RECEIVING = 1 << 1,
	MET_FAILED = FAILED_IN_SENDING | FAILED_IN_RECEIVING,
	MET_PASSED = 1 << 2,
	MET_UNDECIDED = 1 << 3,
};

/* Ports are numbers below .count. */
struct meetings {
	size_t count;
	uint8_t *table;
};

struct meetings meetings_new(size_t count);
/* @meeting is as @a saw it. */
void meetings_set(struct meetings *meetings, size_t a, size_t b, enum meeting meeting);
enum meeting meetings_get(const struct meetings *meetings, size_t a, size_t b);

/* Gives each port its place in @health. One that is bad there, by its own checks, stays so. */
void health_judge(const struct meetings *meetings, enum health *health);
/*
 * Plans a round that would settle the suspects: @partner gets each port's, or its own number if it
 * rests. Ports meet only within one @group; 0 is none. Returns false if no loop would help.
 */
bool health_plan_round(const struct meetings *meetings, const enum health *health,
		       const size_t *group, size_t *partner);

#endif
