/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "traffic/survey.h"

#include <limits.h>
#include <sys/param.h>
#include <unistd.h>

#include "observe/observe.h"

#define SMALL_BYTES 64
/* RoCE pads a payload to this. */
#define STEP_BYTES 4
#define LOSS_PACKETS 100
#define LOSS_LIMIT_MS 1500
/* The next one is sent after so long, though the last may still arrive. */
#define PAUSE_MS 10
#define POLL_US 200

/* Datagrams of one size, counted by their sender. */
struct survey_counts {
	int sent[2], arrived[2], damaged[2];
};

struct volley {
	int bytes, count;
	int patience_ms;    /* for the last ones */
	bool ends_at_first; /* once one has passed each way */
};

static bool has_passed(const struct survey_counts *tally)
{
	return tally->arrived[0] && tally->arrived[1];
}

static bool is_settled(const struct volley *volley, const struct survey_counts *tally)
{
	return (tally->arrived[0] >= tally->sent[0] && tally->arrived[1] >= tally->sent[1]) ||
	       (volley->ends_at_first && has_passed(tally));
}

/* Returns once @wanted have arrived in all, or none has for @limit_ms. */
static void await(struct datagrams *datagrams, const struct volley *volley,
		  struct survey_counts *tally, int wanted, int limit_ms)
{
	int64_t deadline = clock_now_ms() + limit_ms;

	for (bool is_late = false; !is_late; usleep(POLL_US)) {
		is_late = clock_now_ms() > deadline;
		for (int side = 0; side < 2; side++) {
			bool is_damaged;

			for (int bytes;
			     (bytes = datagrams_receive(datagrams, !side, &is_damaged));) {
				tally->arrived[side] += bytes == volley->bytes;
				tally->damaged[side] += bytes == volley->bytes && is_damaged;
				deadline = clock_now_ms() + limit_ms;
				is_late = false;
			}
		}
		if (tally->arrived[0] + tally->arrived[1] >= wanted || is_settled(volley, tally))
			return;
	}
}

static struct survey_counts fire(struct datagrams *datagrams, struct volley volley)
{
	int64_t deadline = clock_now_ms() + LOSS_LIMIT_MS;
	struct survey_counts tally = { 0 };

	for (int i = 0; i < volley.count && clock_now_ms() < deadline; i++) {
		for (int side = 0; side < 2; side++)
			tally.sent[side] += datagrams_send(datagrams, side, volley.bytes);
		await(datagrams, &volley, &tally, tally.arrived[0] + tally.arrived[1] + 2,
		      PAUSE_MS);
		if (volley.ends_at_first && has_passed(&tally))
			return tally;
	}
	await(datagrams, &volley, &tally, INT_MAX, volley.patience_ms);
	return tally;
}

static bool passes(struct datagrams *datagrams, int bytes, int tries, int patience_ms)
{
	struct survey_counts tally =
		fire(datagrams, (struct volley){ bytes, tries, patience_ms, true });

	return has_passed(&tally);
}

/* The largest payload that passes, or 0. */
static int find_largest(struct datagrams *datagrams)
{
	int good = SMALL_BYTES / STEP_BYTES, bad = howmany(datagrams->most_bytes, STEP_BYTES);

	if (!passes(datagrams, SMALL_BYTES, 10, 300))
		return 0;
	if (passes(datagrams, datagrams->most_bytes, 20, 500))
		return datagrams->most_bytes;
	while (bad - good > 1) {
		int middle = (good + bad) / 2;

		*(passes(datagrams, middle * STEP_BYTES, 5, 60) ? &good : &bad) = middle;
	}
	return good * STEP_BYTES;
}

struct path_survey survey_path(const struct snapshot *snap, const struct path *path)
{
	struct path_survey survey = { 0 };
	struct datagrams datagrams;
	int largest = datagrams_open(&datagrams, snap, path) ? find_largest(&datagrams) : 0;

	if (largest) {
		struct survey_counts tally =
			fire(&datagrams, (struct volley){ largest, LOSS_PACKETS, 500 });

		survey.size_in_use = datagrams.header_bytes + datagrams.most_bytes;
		survey.largest = datagrams.header_bytes + largest;
		for (int side = 0; side < 2; side++) {
			survey.sent[side] = tally.sent[side];
			survey.lost[side] = MAX(tally.sent[side] - tally.arrived[side], 0);
			survey.damaged[side] = tally.damaged[side];
		}
	}
	datagrams_close(&datagrams);
	return survey;
}
