/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "traffic/block.h"

#include "unit.h"

#define ROOM 9000
#define UNTOUCHED 0x5a

static uint8_t block[ROOM], other[ROOM];

static struct block_id random_id(void)
{
	return (struct block_id){ random_below(BLOCK_PLACES), one_in(8)
								      ? UINT32_MAX - random_below(9)
								      : 9 + random_below(999) };
}

static struct block_fault explain(size_t size, struct block_id id)
{
	ck_assert(!block_is_right(block, size, id));
	return block_explain(block, size, id);
}

static void try_code(const struct block_code *code, size_t start, size_t size)
{
	struct block_id id = random_id();
	bool sees_all = true;

	memset(block, UNTOUCHED, start + size + 64);
	memset(other, UNTOUCHED, start + size + 64);
	code->fill(block + start, size, id);
	block_fill(other + start, size + 64, id);
	memset(other + start + size, UNTOUCHED, 64);
	ck_assert_mem_eq(block, other, start + size + 64);
	ck_assert(code->is_right(block + start, size, id));

	for (size_t at = start; at < start + size; at++) {
		uint8_t bit = (uint8_t)(1 << random_below(8));

		block[at] ^= bit;
		sees_all &= !code->is_right(block + start, size, id);
		block[at] ^= bit;
	}
	ck_assert_msg(sees_all, "%s missed a flip in %zu bytes", code->name, size);
}

START_TEST(every_code_fills_alike_within_bounds_and_sees_a_flip_in_any_byte)
{
	random_seed(1);
	for (const struct block_code *code = block_codes; code->name; code++)
		for (size_t size = 1; size <= 600 && code->is_usable(); size++)
			try_code(code, random_below(64), size);
}
END_TEST

START_TEST(no_byte_is_that_of_the_lap_before)
{
	for (int seed = 0; seed < SEEDS; seed++) {
		struct block_fault fault;
		struct block_id id;
		size_t size;

		random_seed(seed);
		id = random_id();
		size = 1 + random_below(one_in(2) ? 20 : ROOM);
		block_fill(block, size, (struct block_id){ id.place, id.lap - 1 });
		fault = explain(size, id);
		ck_assert_msg(fault.kind == BLOCK_STALE && !fault.offset &&
				      fault.wrong_bytes == size && fault.found.lap == id.lap - 1,
			      "seed %d: %s", seed, block_fault_text(&fault, id).text);
	}
}
END_TEST

START_TEST(one_byte_tells_adjacent_buffers_apart)
{
	block_fill(block, 1, (struct block_id){ 0, 7 });
	for (uint32_t place = 1; place < 256; place++)
		ck_assert(!block_is_right(block, 1, (struct block_id){ place, 7 }));
}
END_TEST

START_TEST(flipped_bits_are_counted_and_placed)
{
	for (int seed = 0; seed < SEEDS; seed++) {
		struct block_fault fault;
		struct block_id id;
		size_t size, at;
		uint8_t bits;
		bool twice;

		random_seed(seed);
		id = random_id();
		size = 2 + random_below(one_in(2) ? 40 : ROOM - 2);
		at = random_below(size);
		bits = (uint8_t)(1 + random_below(255));
		/* As by a stuck line of a 64-bit bus. */
		twice = at + 8 < size && one_in(2);
		block_fill(block, size, id);
		block[at] ^= bits;
		if (twice)
			block[at + 8] ^= bits;
		fault = explain(size, id);
		ck_assert_msg(fault.kind == BLOCK_FLIPPED && fault.offset == at &&
				      fault.wrong_bytes == 1U + twice &&
				      fault.wrong_bits ==
					      fault.wrong_bytes * __builtin_popcount(bits),
			      "seed %d: %s", seed, block_fault_text(&fault, id).text);
	}
}
END_TEST

START_TEST(stray_bytes_name_their_origin_at_any_alignment)
{
	for (int seed = 0; seed < SEEDS; seed++) {
		size_t length, to, from;
		struct block_id id, stray;
		struct block_fault fault;
		bool is_stale;

		random_seed(seed);
		stray = id = random_id();
		length = 40 + random_below(1024);
		from = to = random_below(ROOM - length);
		is_stale = one_in(3);
		if (is_stale)
			stray.lap -= 1 + random_below(9);
		else if (one_in(2))
			stray.place ^= 1 + random_below(1000);
		else
			from = (to + 1 + random_below(5000)) % (ROOM - length);
		block_fill(block, ROOM, id);
		block_fill(other, ROOM, stray);
		memcpy(block + to, other + from, length);

		fault = explain(ROOM, id);
		ck_assert_msg(fault.kind == (is_stale ? BLOCK_STALE : BLOCK_MISPLACED) &&
				      fault.offset - to < 8 && fault.found.place == stray.place &&
				      fault.found.lap == stray.lap &&
				      fault.found_offset - from == fault.offset - to,
			      "seed %d: %s", seed, block_fault_text(&fault, id).text);
	}
}
END_TEST

static void assert_text(struct block_id id, const char *text)
{
	struct block_fault fault = explain(4096, id);
	struct text found = block_fault_text(&fault, id);

	ck_assert_str_eq(found.text, text);
	block_fill(block, 4096, id);
}

START_TEST(faults_read_as_sentences)
{
	struct block_id id = { 3, 5 };

	block_fill(block, 4096, id);
	block[100] ^= 4;
	assert_text(id, "flipped at offset 100: 1 bit in 1 byte");
	block_fill(other, 4096, (struct block_id){ 3, 4 });
	memcpy(block + 1024, other + 1024, 1024);
	assert_text(id, "stale at offset 1024: 1024 bytes, from 1 lap before");
	memcpy(block + 4090, other + 4090, 6);
	assert_text(id, "stale at offset 4090: 6 bytes, from 1 lap before");
	memcpy(block + 32, block + 2048, 16);
	assert_text(id, "misplaced at offset 32: 16 bytes, meant for offset 2048 of this buffer");
	memset(block, 0, 4096);
	ck_assert_int_eq(explain(4096, id).kind, BLOCK_FLIPPED);
}
END_TEST

UNIT_GROUP(block)
{
	tcase_add_test(tests, every_code_fills_alike_within_bounds_and_sees_a_flip_in_any_byte);
	tcase_add_test(tests, no_byte_is_that_of_the_lap_before);
	tcase_add_test(tests, one_byte_tells_adjacent_buffers_apart);
	tcase_add_test(tests, flipped_bits_are_counted_and_placed);
	tcase_add_test(tests, stray_bytes_name_their_origin_at_any_alignment);
	tcase_add_test(tests, faults_read_as_sentences);
}
