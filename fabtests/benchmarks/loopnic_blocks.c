/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Filling and checking blocks against memcpy, in turn on one core. Run it outside the rig. */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/cli.h"
#include "model/units.h"
#include "traffic/block.h"

#define ROUNDS 15
#define BYTES_A_ROUND ((size_t)128 << 20)
#define TARGET 0.7
/* Below this the call costs more than the bytes, and a port's rate is set by its messages. */
#define LEAST_JUDGED_SIZE 512

enum work { COPY, FILL, CHECK, WORKS };

static const size_t sizes[] = { 64, 512, 4096, 65536, 1 << 20, 64 << 20 };
static uint8_t *source, *sink;

/* The thread's own time, so that other load on the machine counts for little. */
static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double bytes_a_second(const struct block_code *code, enum work work, size_t size)
{
	void *(*volatile copy)(void *, const void *, size_t) = memcpy;
	struct block_id id = { 1, 1 };
	size_t times = BYTES_A_ROUND / size;
	double start = now();

	for (size_t i = 0; work == COPY && i < times; i++)
		copy(sink, source, size);
	for (size_t i = 0; work == FILL && i < times; i++)
		code->fill(sink, size, id);
	for (size_t i = 0; work == CHECK && i < times; i++)
		if (!code->is_right(sink, size, id))
			abort();
	return (double)BYTES_A_ROUND / (now() - start);
}

static int ascending(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

static double median(double values[ROUNDS])
{
	qsort(values, ROUNDS, sizeof(*values), ascending);
	return values[ROUNDS / 2];
}

static bool meets_target(const struct block_code *code, size_t size)
{
	double rate[WORKS][ROUNDS], ratio[WORKS][ROUNDS];

	for (int round = 0; round < ROUNDS; round++) {
		for (int work = 0; work < WORKS; work++) {
			rate[work][round] = bytes_a_second(code, work, size);
			ratio[work][round] = rate[work][round] / rate[COPY][round];
		}
	}
	printf("%-8s %7s: memcpy %5.1f GB/s; fill %5.1f GB/s, ratio %.2f; check %5.1f GB/s, "
	       "ratio %.2f\n",
	       code->name, units_size_text(size).text, median(rate[COPY]) / 1e9,
	       median(rate[FILL]) / 1e9, median(ratio[FILL]), median(rate[CHECK]) / 1e9,
	       median(ratio[CHECK]));
	return median(ratio[FILL]) >= TARGET && median(ratio[CHECK]) >= TARGET;
}

int main(void)
{
	const struct block_code *code = block_codes;
	size_t most = sizes[ARRAY_SIZE(sizes) - 1];
	bool met = true;

	source = cli_need(aligned_alloc(4096, most));
	sink = cli_need(aligned_alloc(4096, most));
	block_fill(source, most, (struct block_id){ 0 });
	block_fill(sink, most, (struct block_id){ 0 });
	while (!code->is_usable())
		code++;
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++)
		met &= meets_target(code, sizes[i]) || sizes[i] < LEAST_JUDGED_SIZE;
	printf("from %d bytes, the target of %.1f of memcpy is %s\n", LEAST_JUDGED_SIZE, TARGET,
	       met ? "met" : "missed");
	return 0;
}
