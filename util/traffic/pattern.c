/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "traffic/pattern.h"

#include <string.h>

#define WORD sizeof(uint64_t)

/* Each step can be reversed, so no two places under one seed hold the same word. */
static uint64_t word_at(size_t offset, uint64_t seed)
{
	uint64_t word = (offset + seed * 0xd1b54a32d192ed03ULL) * 0x9e3779b97f4a7c15ULL;

	return word ^ (word >> 29);
}

void pattern_prepare(uint8_t *source, uint8_t *sink, size_t length, uint64_t seed)
{
	for (size_t offset = 0; offset < length; offset += WORD) {
		uint64_t word = word_at(offset, seed), opposite = ~word;

		if (length - offset >= WORD) {
			memcpy(source + offset, &word, WORD);
			memcpy(sink + offset, &opposite, WORD);
		} else {
			memcpy(source + offset, &word, length - offset);
			memcpy(sink + offset, &opposite, length - offset);
		}
	}
}

size_t pattern_count_wrong(const uint8_t *sink, size_t length, uint64_t seed)
{
	size_t wrong = 0;

	for (size_t offset = 0; offset < length; offset += WORD) {
		uint64_t word = word_at(offset, seed);

		if (length - offset >= WORD && !memcmp(sink + offset, &word, WORD))
			continue;
		for (size_t i = 0; i < WORD && offset + i < length; i++)
			wrong += sink[offset + i] != ((const uint8_t *)&word)[i];
	}
	return wrong;
}
