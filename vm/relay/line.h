/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* One direction of a faulty link. No I/O and no clock; times are seconds. */
#ifndef RELAY_LINE_H
#define RELAY_LINE_H

#include <sys/queue.h>

#include "payload.h"

/* A frame that is held back for the next one goes on alone after this long. */
#define LINE_LONGEST_HOLD 0.1
/* Frames are dropped when they would wait longer for their turn at the rate, or fill more memory.
 */
#define LINE_LONGEST_BACKLOG 2.0
#define LINE_MOST_BYTES (64 << 20)
/* An iWARP request is complete once TCP has taken it. A sender needs this long to have one left. */
#define LINE_RESET_DELAY 1.0

enum line_fault {
	LINE_LOSS,
	LINE_DUPLICATE,
	LINE_REORDER,
	LINE_CORRUPT,
	LINE_CORRUPT_PAYLOAD,
	LINE_FAULTS
};

enum line_frames { LINE_ALL, LINE_RDMA, LINE_PAYLOAD };

/* Zeroed, these are a sound cable's. */
struct line_faults {
	double chance[LINE_FAULTS];
	enum line_frames only; /* the frames that the chances apply to */
	uint64_t after, count; /* of those, how many are spared first, and hit at most (0: any) */
	uint64_t seed;
	double delay, bits_per_second;
	uint64_t mtu;
	bool breaks; /* each request of a reliable connection */
};

struct line_counts {
	uint64_t frames, hit[LINE_FAULTS], too_long, overflowed;
};

struct line_frame {
	STAILQ_ENTRY(line_frame) next;
	double due;
	size_t length;
	uint8_t bytes[];
};

struct line {
	unsigned int id;
	struct line_faults faults;
	struct line_counts counts;
	/* Chatter is numbered apart, so that it does not shift the choice among the other frames.
	 */
	uint64_t candidates, chatter, payloads;
	uint64_t number, victims;
	struct payload_streams streams;
	STAILQ_HEAD(, line_frame) queue;
	size_t queued_bytes;
	double busy_until;
	struct line_frame *held;
	bool held_twice;
};

void line_init(struct line *line, unsigned int id);
/* Replaces the faults, and counts from zero. The frames on their way become due at once. */
void line_impair(struct line *line, const struct line_faults *faults);
/* As line_impair() with no faults, but the counts stay. */
void line_repair(struct line *line);
void line_send(struct line *line, const uint8_t *bytes, size_t length, double now);
/* The next frame that has arrived, or NULL. The caller frees it. */
struct line_frame *line_receive(struct line *line, double now);
/* When to call line_receive() again; INFINITY if the line is empty. */
double line_next_arrival(const struct line *line);

#endif
