/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The ports, loops and rounds of a `test`, and its steps from the plan to the outcome. */
#ifndef QUALIFY_SUITE_H
#define QUALIFY_SUITE_H

#include <pthread.h>

#include "base/system.h"
#include "card/card.h"
#include "evidence/collector.h"
#include "evidence/proof.h"
#include "qualify/calibration.h"
#include "qualify/cases.h"
#include "qualify/delivery.h"
#include "qualify/error_rate.h"
#include "qualify/health.h"
#include "qualify/options.h"
#include "qualify/timeline.h"

enum suite_outcome { SUITE_UNDECIDED, SUITE_PASSED, SUITE_FAILED, SUITE_OUTCOMES };

extern const char *const suite_outcome_names[SUITE_OUTCOMES];
enum suite_outcome suite_worse(enum suite_outcome a, enum suite_outcome b);

/* From suite_judge(). */
struct loop_judgement {
	struct ledger ledger; /* the round's, without the other loops */
	struct proof proof;
	struct faults faults;
	struct error_rate error_rate;
	struct check checks[CHECKS]; /* from FIRST_LOOP_CHECK on */
	enum suite_outcome outcome;
};

/* The loops that run at once, and their evidence. */
struct suite_round {
	struct collector collector;
	struct interval error_interval; /* it begins before the calibration */
	int64_t start_ms;
	bool is_finished, is_interrupted;
};

struct suite_port {
	struct text name;	 /* as it was given */
	const struct port *port; /* NULL if there is no such port */
	bool is_named;		 /* or saved; else it is only expected */
	bool has_no_link, lacks_partner;
	struct text left_out;	  /* why it is in no round */
	size_t group;		  /* 0 if it is in no round */
	bool reaches_its_group;	  /* as far as was known before the rounds */
	bool may_end_a_cable;	  /* whose two ends nothing tells apart */
	bool is_unheard, is_deaf; /* by probes, which passed elsewhere */

	/* From suite_judge(). */
	struct check checks[FIRST_LOOP_CHECK];
	enum suite_outcome outcome;
	enum health health;
	struct text reason;
};

struct untested_port {
	const struct port *port;
	const char *reason;
	bool is_expected; /* and so is among the suite's ports too */
};

struct suite_loop {
	struct suite *suite;
	size_t member[2]; /* places among the suite's ports */
	size_t round_number;
	struct suite_round *round; /* once that has begun */
	struct text name;
	struct path path;    /* one that is refused can lack its addresses, or its ports too */
	struct text refusal; /* why nothing is run on it */
	struct card_info cards[2];
	struct engine_shape shape;

	struct driver drivers[2]; /* the rows that its ports are read by */
	struct engine engine;
	struct delivery_meter meter;
	struct control_traffic control;
	struct delivery delivery; /* including the calibration's */
	struct text breakdown;	  /* why it never began, though it was tried */
	struct text host_change;  /* found after a breakdown, which it may explain */
	LIST_OF(struct suite_case) cases;
	struct timeline timeline;
	pthread_t thread;
	bool is_running;
	int64_t ended_ms;

	struct loop_judgement judged;
};

/* What suite_fit_load() found. The last two count how often something is halved. */
struct load {
	size_t cpus;
	unsigned int region, queues;
};

struct suite {
	const struct snapshot *snap;
	struct suite_options options;
	LIST_OF(struct suite_port) ports;
	LIST_OF(struct untested_port) untested;
	LIST_OF(struct suite_loop) loops;
	size_t planned_rounds;
	LIST_OF(struct text) left_out; /* saved loops, by name */
	LIST_OF(struct text) notes;    /* warnings, which fail nothing */
	struct findings findings;
	struct text refusal; /* why nothing is run on any loop */

	atomic_bool stop;
	struct text why_stopped; /* a sentence, unless a signal did it */
	pthread_mutex_t lock;	 /* of the ledger and the results, while the loops run */
	LIST_OF(struct suite_round *) rounds;
	struct load load;
	atomic_size_t cases_done;
	double expected_seconds; /* of a burn-in */
	double seconds;
	bool is_finished, is_interrupted;

	/* From suite_judge(). */
	struct proof proof; /* of all loops of one round */
	struct error_rate error_rate;
	enum suite_outcome outcome;
	LIST_OF(struct text) reasons; /* those that belong to no single loop */
};

/* turn.c: locks the @named ports, or all if that is NULL. Sets .why_stopped if it gives up. */
void suite_wait_for_turn(struct suite *suite, const char *named, int64_t deadline_ms);

/* members.c: with @all, every port of @ports or of the host; else one loop. @ports may be NULL. */
void suite_choose_ports(struct suite *suite, const char *ports, bool all);
/* A loop that breaks down has no counts to give a direction, and probes do. */
void suite_probe_again(struct suite *suite);

/* rounds.c */
void suite_plan_rounds(struct suite *suite);
/* Adds loops that would tell suspect ports apart. Returns false if there are none. */
bool suite_plan_settling_round(struct suite *suite, size_t round);

/* loops.c: @a and @b are places among the suite's ports. */
void suite_add_loop(struct suite *suite, size_t a, size_t b, size_t round);
/* Adds @own to the suite's findings, and returns the ids of those that prevent traffic. */
struct text suite_adopt_findings(struct suite *suite, struct findings *own);
void suite_note_left_out(struct suite *suite);
/* Unless one was given, takes the class that the host has made lossless. */
void suite_choose_class(struct suite *suite);

/* loop_checks.c, port_checks.c: what a check finds, whether it is waived or not. */
#define NOTHING_WAS_RUN "Nothing was run."
struct check loop_check(const struct suite_loop *loop, enum check_id id);
struct check port_check(const struct suite *suite, const struct suite_port *port, enum check_id id);
/* The faults of the checks that are not waived. */
uint64_t loop_faults_that_count(const struct suite_loop *loop, const struct faults *faults);
/* Its wrong payload, its breakdown or its broken bound; or the empty text. */
struct text case_failure(const struct suite_loop *loop, const struct suite_case *test);
struct text case_sentence(const struct suite_case *test, struct text failure);

/* ports.c: these need the checks. Free the table. */
struct meetings suite_meetings(const struct suite *suite);
void suite_judge_ports(struct suite *suite);

/* load.c: gives each loop its queues, threads and buffers. @cpus is the number near one port. */
void suite_fit_load(struct suite *suite, size_t cpus, struct memory_room room);
/* The same for a round that was added later. */
void suite_shape_round(struct suite *suite, size_t round);

/* suite.c: it calls @save every 10 s, which must take the lock to read the results so far. */
void suite_run(struct suite *suite, void (*save)(void));
void suite_free(struct suite *suite);

/* outcome.c: each call replaces the last judgement. */
void suite_judge(struct suite *suite);
void suite_forget_judgement(struct suite *suite);

static inline bool loop_is_refused(const struct suite_loop *loop)
{
	return *loop->refusal.text;
}

static inline enum side loop_side_of(const struct suite_loop *loop, const struct suite_port *port)
{
	size_t place = (size_t)(port - loop->suite->ports.items);

	if (loop->member[SIDE_A] == place)
		return SIDE_A;
	return loop->member[SIDE_B] == place ? SIDE_B : NO_SIDE;
}

/* It did not connect, or it stalled. */
static inline bool loop_has_broken_down(const struct suite_loop *loop)
{
	list_foreach(test, loop->cases)
		if (*test->breakdown.text)
			return true;
	return *loop->breakdown.text;
}

#define foreach_runnable(loop, suite, number) \
	list_foreach(loop, (suite)->loops)    \
		if (loop->round_number == (number) && !loop_is_refused(loop))

#endif
