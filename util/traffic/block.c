/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Filling and checking blocks, at the speed of memory. */
#include <string.h>

#include "traffic/block_cell.h"

/* Out of line, so that a block of whole vectors needs no stack frame. */
#define APART static __attribute__((noinline))
#define CELL_WORDS(n) (n) * FIRST_STEP, (n)*SECOND_STEP + SECOND_START
#define CELL_STEP(n) (n) * FIRST_STEP, (n)*SECOND_STEP

/* What is left after the last whole vector. */
APART void fill_rest(uint8_t *block, size_t at, size_t size, uint64_t key)
{
	block_cell cell = block_cell_at(key, at / CELL_SIZE), last;

	for (; size - at >= CELL_SIZE; at += CELL_SIZE, cell += (block_cell){ CELL_STEP(1) })
		memcpy(block + at, &cell, CELL_SIZE);
	last = cell;
	if (at < size)
		memcpy(block + at, &last, size - at);
}

APART bool rest_is_right(const uint8_t *block, size_t at, size_t size, uint64_t key)
{
	for (; at < size; at += CELL_SIZE) {
		block_cell cell = block_cell_at(key, at / CELL_SIZE);

		if (size - at < CELL_SIZE)
			return !memcmp(block + at, &cell, size - at);
		if (memcmp(block + at, (const uint8_t *)&cell, CELL_SIZE) != 0)
			return false;
	}
	return true;
}

/*
 * Compilers handle a vector that is wider than the processor's badly, so each width has its own
 * functions. Four vectors a turn keep the additions from waiting for each other.
 */
/* clang-format off */
#define BLOCK_CODE(name, cells, attributes, first_words, step_words)				\
	typedef uint64_t name##_vector								\
		__attribute__((vector_size((cells) * CELL_SIZE), aligned(1), may_alias));	\
												\
	attributes static void name##_fill(void *block, size_t size, struct block_id id)	\
	{											\
		const name##_vector step = { step_words };					\
		name##_vector *at = block, *end = at + size / sizeof(*at);			\
		name##_vector next = (name##_vector){ first_words } + block_key(id);		\
												\
		for (; end - at >= 4; at += 4, next += 4 * step) {				\
			at[0] = next;								\
			at[1] = next + step;							\
			at[2] = next + 2 * step;						\
			at[3] = next + 3 * step;						\
		}										\
		for (; at < end; at++, next += step)						\
			*at = next;								\
		if (size % sizeof(*at))								\
			fill_rest(block, size - size % sizeof(*at), size, block_key(id));	\
	}											\
												\
	attributes static bool name##_is_right(const void *block, size_t size,			\
					       struct block_id id)				\
	{											\
		const name##_vector step = { step_words };					\
		const name##_vector *at = block, *end = at + size / sizeof(*at);		\
		name##_vector next = (name##_vector){ first_words } + block_key(id);		\
		name##_vector wrong = { 0 };							\
		uint64_t any = 0;								\
												\
		for (; end - at >= 4; at += 4, next += 4 * step)				\
			wrong |= (at[0] ^ next) | (at[1] ^ (next + step)) |			\
				 (at[2] ^ (next + 2 * step)) | (at[3] ^ (next + 3 * step));	\
		for (; at < end; at++, next += step)						\
			wrong |= *at ^ next;							\
		for (int word = 0; word < 2 * (cells); word++)					\
			any |= wrong[word];							\
		if (any || size % sizeof(*at) == 0)						\
			return !any;								\
		return rest_is_right(block, size - size % sizeof(*at), size, block_key(id));	\
	}
/* clang-format on */

#define LIST(...) __VA_ARGS__

/* SSE2 on x86-64, NEON on Arm, and plain words where there are no vectors. */
BLOCK_CODE(portable, 1, , LIST(CELL_WORDS(0)), LIST(CELL_STEP(1)))

static bool always(void)
{
	return true;
}

#ifdef __x86_64__
BLOCK_CODE(avx2, 2, __attribute__((target("avx2"))), LIST(CELL_WORDS(0), CELL_WORDS(1)),
	   LIST(CELL_STEP(2), CELL_STEP(2)))
BLOCK_CODE(avx512, 4, __attribute__((target("avx512f"))),
	   LIST(CELL_WORDS(0), CELL_WORDS(1), CELL_WORDS(2), CELL_WORDS(3)),
	   LIST(CELL_STEP(4), CELL_STEP(4), CELL_STEP(4), CELL_STEP(4)))

static bool has_avx2(void)
{
	__builtin_cpu_init();
	return __builtin_cpu_supports("avx2");
}

/* Processors from before VBMI2 slow their clock for AVX-512, which would spoil the latencies. */
static bool has_avx512(void)
{
	__builtin_cpu_init();
	return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vbmi2");
}
#endif

const struct block_code block_codes[] = {
#ifdef __x86_64__
	{ "avx512", has_avx512, avx512_fill, avx512_is_right },
	{ "avx2", has_avx2, avx2_fill, avx2_is_right },
#endif
	{ "portable", always, portable_fill, portable_is_right },
	{ 0 },
};

static struct block_code chosen;

__attribute__((constructor)) static void choose_code(void)
{
	const struct block_code *code = block_codes;

	while (!code->is_usable())
		code++;
	chosen = *code;
}

void block_fill(void *block, size_t size, struct block_id id)
{
	chosen.fill(block, size, id);
}

bool block_is_right(const void *block, size_t size, struct block_id id)
{
	return chosen.is_right(block, size, id);
}
