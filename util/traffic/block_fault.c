/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What a wrong block says about itself. */
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "model/units.h"
#include "traffic/block_cell.h"

/* Another block's cell differs in half of its 128 bits, and in so few almost never. */
#define MOST_FLIPPED_BITS 16
/* Fewer bytes than a cell cannot name their block, so they are held against the last laps. */
#define LAPS_TRIED 4

const char *const block_fault_names[BLOCK_FAULT_KINDS] = {
	[BLOCK_FLIPPED] = "flipped",
	[BLOCK_STALE] = "stale",
	[BLOCK_MISPLACED] = "misplaced",
};

static uint8_t byte_at(struct block_id id, size_t offset)
{
	block_cell cell = block_cell_at(block_key(id), offset / CELL_SIZE);

	return ((const uint8_t *)&cell)[offset % CELL_SIZE];
}

static size_t wrong_bits(const uint8_t *block, size_t from, size_t to, struct block_id id)
{
	size_t bits = 0;

	for (size_t at = from; at < to; at++)
		bits += (size_t)__builtin_popcount(block[at] ^ byte_at(id, at));
	return bits;
}

static void count_wrong(const uint8_t *block, size_t size, struct block_id id,
			struct block_fault *fault)
{
	for (size_t at = 0; at < size; at += CELL_SIZE) {
		block_cell cell = block_cell_at(block_key(id), at / CELL_SIZE);

		if (size - at >= CELL_SIZE &&
		    !memcmp(block + at, (const uint8_t *)&cell, CELL_SIZE))
			continue;
		for (size_t i = 0; i < MIN(size - at, CELL_SIZE); i++) {
			unsigned int difference = block[at + i] ^ ((const uint8_t *)&cell)[i];

			if (difference && !fault->wrong_bytes++)
				fault->offset = at + i;
			fault->wrong_bits += (size_t)__builtin_popcount(difference);
		}
	}
}

/* Modulo 2^64, by Newton's method: each step doubles the bits that are right. */
static uint64_t inverse(uint64_t odd)
{
	uint64_t guess = odd;

	while (guess * odd != 1)
		guess *= 2 - guess * odd;
	return guess;
}

/* Random bytes pass for a cell once in 2^46 times. */
static bool solve_cell(const uint8_t *bytes, struct block_id *id, size_t *offset)
{
	uint64_t n, serial;
	block_cell cell;

	memcpy(&cell, bytes, CELL_SIZE);
	n = (cell[1] - cell[0] - SECOND_START) * inverse(SECOND_STEP - FIRST_STEP);
	serial = (cell[0] - n * FIRST_STEP - KEY_START) * inverse(LAP_STEP);
	if (n >= UNITS_MAX_SIZE / CELL_SIZE || serial / LAPS_TO_A_PLACE >= BLOCK_PLACES ||
	    serial % LAPS_TO_A_PLACE > UINT32_MAX)
		return false;
	*id = (struct block_id){ (uint32_t)(serial / LAPS_TO_A_PLACE),
				 (uint32_t)(serial % LAPS_TO_A_PLACE) };
	*offset = n * CELL_SIZE;
	return true;
}

/* Stray bytes can lie at any alignment, and their first few can be right by chance. */
static bool find_stray_cell(const uint8_t *block, size_t size, struct block_id id,
			    struct block_fault *fault)
{
	for (size_t at = fault->offset - MIN(fault->offset, CELL_SIZE - 1);
	     at < fault->offset + CELL_SIZE && at + CELL_SIZE <= size; at++) {
		size_t offset;

		if (wrong_bits(block, at, at + CELL_SIZE, id) > MOST_FLIPPED_BITS &&
		    solve_cell(block + at, &fault->found, &offset) &&
		    offset + fault->offset >= at) {
			fault->found_offset = offset + fault->offset - at;
			return true;
		}
	}
	return false;
}

static bool find_earlier_lap(const uint8_t *block, size_t size, struct block_id id,
			     struct block_fault *fault)
{
	size_t end = MIN(size, fault->offset + MIN(fault->wrong_bytes, CELL_SIZE));

	/* A lone byte would pass for stale by chance, unless it is all that there is. */
	if (end - fault->offset < MIN(size, 3))
		return false;
	for (uint32_t back = 1; back <= MIN(id.lap, LAPS_TRIED); back++) {
		fault->found = (struct block_id){ id.place, id.lap - back };
		fault->found_offset = fault->offset;
		if (!wrong_bits(block, fault->offset, end, fault->found))
			return true;
	}
	return false;
}

struct block_fault block_explain(const void *block, size_t size, struct block_id id)
{
	struct block_fault fault = { BLOCK_FLIPPED };

	count_wrong(block, size, id, &fault);
	if (!find_stray_cell(block, size, id, &fault) && !find_earlier_lap(block, size, id, &fault))
		return (struct block_fault){ BLOCK_FLIPPED, fault.offset, fault.wrong_bytes,
					     fault.wrong_bits };
	fault.kind = fault.found.place == id.place && fault.found.lap < id.lap &&
				     fault.found_offset == fault.offset
			     ? BLOCK_STALE
			     : BLOCK_MISPLACED;
	return fault;
}

static struct text counted(size_t count, const char *noun)
{
	return text_format("%zu %s%s", count, noun, count == 1 ? "" : "s");
}

struct text block_fault_text(const struct block_fault *fault, struct block_id id)
{
	struct text bytes = counted(fault->wrong_bytes, "byte");

	if (fault->kind == BLOCK_FLIPPED)
		return text_format("flipped at offset %zu: %s in %s", fault->offset,
				   counted(fault->wrong_bits, "bit").text, bytes.text);
	if (fault->kind == BLOCK_STALE)
		return text_format("stale at offset %zu: %s, from %s before", fault->offset,
				   bytes.text, counted(id.lap - fault->found.lap, "lap").text);
	return text_format("misplaced at offset %zu: %s, meant for offset %zu of %s%s",
			   fault->offset, bytes.text, fault->found_offset,
			   fault->found.place == id.place ? "this buffer" : "another buffer",
			   fault->found.place == id.place && fault->found.lap != id.lap
				   ? " on another lap"
				   : "");
}
