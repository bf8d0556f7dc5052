/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The layout of a block. It is a row of cells, of two words each. In cell n they are
 *
 *	key + n * FIRST_STEP    and    key + n * SECOND_STEP + SECOND_START
 *
 * so a cell follows from the last by one vector addition. The steps differ by an odd number, and
 * the key is the id times one; so each cell can be solved for both n and the id.
 */
#ifndef TRAFFIC_BLOCK_CELL_H
#define TRAFFIC_BLOCK_CELL_H

#include "traffic/block.h"

#define CELL_SIZE 16
#define FIRST_STEP UINT64_C(0x9e3779b97f4a7c15)
#define SECOND_STEP UINT64_C(0x6a09e667f3bcc90a)
#define SECOND_START UINT64_C(0xbb67ae8584caa73b)
/* No byte of it is 0x00 or 0xff, so adding it changes every byte, whatever is carried. */
#define LAP_STEP UINT64_C(0xd1b54a32d192ed03)
/* More than there are laps; and odd, so that adjacent ones differ even in their first byte. */
#define LAPS_TO_A_PLACE UINT64_C(0x9e3779b97f)
#define KEY_START UINT64_C(0x3c6ef372fe94f82b)

typedef uint64_t block_cell __attribute__((vector_size(CELL_SIZE)));

static inline uint64_t block_key(struct block_id id)
{
	return KEY_START + (id.place * LAPS_TO_A_PLACE + id.lap) * LAP_STEP;
}

static inline block_cell block_cell_at(uint64_t key, uint64_t n)
{
	return (block_cell){ key + n * FIRST_STEP, key + n * SECOND_STEP + SECOND_START };
}

#endif
