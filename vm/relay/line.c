/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "line.h"

#include <linux/if_ether.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* SplitMix64's step. */
static uint64_t mix(uint64_t value)
{
	value += 0x9e3779b97f4a7c15;
	value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
	value = (value ^ value >> 27) * 0x94d049bb133111eb;
	return value ^ value >> 31;
}

/* Depends on nothing but the seed, the line, the fault and the frame's number. */
static uint64_t draw(const struct line *line, enum line_fault fault)
{
	uint64_t number = fault == LINE_CORRUPT_PAYLOAD ? line->payloads : line->number;

	return mix(mix(mix(line->faults.seed) + (uint64_t)line->id * LINE_FAULTS + fault) + number);
}

static bool hits(struct line *line, enum line_fault fault)
{
	if ((double)(draw(line, fault) >> 11) * 0x1p-53 >= line->faults.chance[fault] ||
	    (line->faults.count && line->victims == line->faults.count))
		return false;
	line->victims++;
	line->counts.hit[fault]++;
	return true;
}

static struct line_frame *new_frame(const uint8_t *bytes, size_t length)
{
	struct line_frame *frame = malloc(sizeof(*frame) + length);

	if (!frame)
		abort();
	frame->length = length;
	memcpy(frame->bytes, bytes, length);
	return frame;
}

static void enqueue(struct line *line, struct line_frame *frame, double now)
{
	if (line->busy_until < now)
		line->busy_until = now;
	if (line->busy_until > now + LINE_LONGEST_BACKLOG ||
	    line->queued_bytes + frame->length > LINE_MOST_BYTES) {
		line->counts.overflowed++;
		free(frame);
		return;
	}
	if (line->faults.bits_per_second > 0)
		line->busy_until += 8.0 * (double)frame->length / line->faults.bits_per_second;
	frame->due = line->busy_until + line->faults.delay;
	line->queued_bytes += frame->length;
	STAILQ_INSERT_TAIL(&line->queue, frame, next);
}

static void transmit(struct line *line, struct line_frame *frame, bool twice, double now)
{
	if (twice)
		enqueue(line, new_frame(frame->bytes, frame->length), now);
	enqueue(line, frame, now);
}

static void release_held(struct line *line, double now)
{
	if (line->held)
		transmit(line, line->held, line->held_twice, now);
	line->held = NULL;
}

void line_init(struct line *line, unsigned int id)
{
	memset(line, 0, sizeof(*line));
	line->id = id;
	STAILQ_INIT(&line->queue);
}

void line_repair(struct line *line)
{
	line->faults = (struct line_faults){ 0 };
	line->busy_until = 0;
	release_held(line, 0);
	for (struct line_frame *frame = STAILQ_FIRST(&line->queue); frame;
	     frame = STAILQ_NEXT(frame, next))
		frame->due = 0;
}

void line_impair(struct line *line, const struct line_faults *faults)
{
	line_repair(line);
	line->faults = *faults;
	line->counts = (struct line_counts){ 0 };
	line->candidates = line->chatter = line->payloads = line->victims = 0;
	line->streams.opened = 0;
}

static bool is_candidate(struct line *line, const struct payload *payload)
{
	if ((line->faults.only == LINE_RDMA && !payload->may_be_rdma) ||
	    (line->faults.only == LINE_PAYLOAD && !payload->length))
		return false;
	line->payloads += payload->length > 0;
	line->number = payload->is_chatter ? --line->chatter : ++line->candidates;
	return line->candidates + payload->is_chatter > line->faults.after;
}

static void corrupt(struct line *line, struct line_frame *frame, const struct payload *payload)
{
	if (payload->length && hits(line, LINE_CORRUPT_PAYLOAD))
		payload_flip(payload, frame->bytes,
			     mix(draw(line, LINE_CORRUPT_PAYLOAD)) % (8 * payload->length));
	/* Virtual NICs have no FCS, so nothing would guard the Ethernet header. */
	if (frame->length > ETH_HLEN && hits(line, LINE_CORRUPT)) {
		size_t bit = mix(draw(line, LINE_CORRUPT)) % (8 * (frame->length - ETH_HLEN));

		frame->bytes[ETH_HLEN + bit / 8] ^= 1U << bit % 8;
	}
}

void line_send(struct line *line, const uint8_t *bytes, size_t length, double now)
{
	struct payload payload = payload_find(&line->streams, bytes, length);
	struct line_frame *frame;
	bool candidate, twice;

	line->counts.frames++;
	if (line->faults.mtu && length > payload_link_header(bytes, length) + line->faults.mtu) {
		line->counts.too_long++;
		return;
	}
	candidate = is_candidate(line, &payload);
	if (candidate && hits(line, LINE_LOSS))
		return;

	frame = new_frame(bytes, length);
	if (line->faults.breaks && payload.is_request) {
		payload_break(&payload, frame->bytes);
		if (!payload.icrc)
			line->busy_until = now + LINE_RESET_DELAY;
	}
	if (candidate)
		corrupt(line, frame, &payload);
	twice = candidate && hits(line, LINE_DUPLICATE);
	if (candidate && !line->held && hits(line, LINE_REORDER)) {
		frame->due = now + LINE_LONGEST_HOLD;
		line->held = frame;
		line->held_twice = twice;
		return;
	}
	transmit(line, frame, twice, now);
	release_held(line, now);
}

struct line_frame *line_receive(struct line *line, double now)
{
	struct line_frame *frame;

	if (line->held && line->held->due <= now)
		release_held(line, now);
	frame = STAILQ_FIRST(&line->queue);
	if (!frame || frame->due > now)
		return NULL;
	STAILQ_REMOVE_HEAD(&line->queue, next);
	line->queued_bytes -= frame->length;
	return frame;
}

double line_next_arrival(const struct line *line)
{
	const struct line_frame *first = STAILQ_FIRST(&line->queue);
	double due = first ? first->due : INFINITY;

	return line->held && line->held->due < due ? line->held->due : due;
}
