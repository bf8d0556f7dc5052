/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The checks of `test`. One that nobody has settled is unknown, and so prevents a PASS. */
#ifndef QUALIFY_CHECKS_H
#define QUALIFY_CHECKS_H

#include "model/base.h"

/* Those of a port come first, and then those of a loop. */
enum check_id {
	CHECK_LINK,
	CHECK_SPEED,
	CHECK_TESTED,
	CHECK_CROSSING,
	CHECK_DELIVERY,
	CHECK_PAYLOAD,
	CHECK_ERRORS,
	CHECK_BOUNDS,
	CHECKS,
	FIRST_LOOP_CHECK = CHECK_CROSSING,
};

enum check_result { CHECK_UNKNOWN, CHECK_PASS, CHECK_FAIL, CHECK_WAIVED, CHECK_RESULTS };

extern const char *const check_ids[CHECKS];
extern const char *const check_result_names[CHECK_RESULTS];

struct check {
	enum check_result result;
	struct text reason; /* empty if it passed, and a waiver keeps it */
};

#define check_passed() ((struct check){ CHECK_PASS })
#define check_failed(...) ((struct check){ CHECK_FAIL, text_format(__VA_ARGS__) })
#define check_unknown(...) ((struct check){ CHECK_UNKNOWN, text_format(__VA_ARGS__) })

static inline bool check_objects(const struct check *check)
{
	return check->result == CHECK_FAIL || check->result == CHECK_UNKNOWN;
}

#endif
