/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Sizes, rates and times, as people write them. */
#ifndef MODEL_UNITS_H
#define MODEL_UNITS_H

#include "model/base.h"

#define UNITS_MAX_SIZE ((size_t)1 << 30)
#define UNITS_MAX_SIZES 64

struct units_sizes {
	size_t size[UNITS_MAX_SIZES];
	size_t count;
};

/* 4096, 4k, 4K, 4KiB, 1MiB; from 1 byte to UNITS_MAX_SIZE. Prefixes are powers of 1024. */
bool units_parse_size(const char *text, size_t *bytes);
/* The same, up to 1,024 TiB. */
bool units_parse_amount(const char *text, uint64_t *bytes);
/* Adds a list of sizes and ranges, such as 64,4k-1MiB. A range doubles, and includes its end. */
bool units_parse_sizes(const char *text, struct units_sizes *sizes);
/* 90, 90s, 500ms, 10m, 2h. A number alone is in @unit seconds; with @unit 0 it is refused. */
bool units_parse_time(const char *text, double unit, double *seconds);
/* 100G, 100Gb/s, 100Gbps, 12.5GB/s, or 90%. Prefixes are powers of 1000. */
bool units_parse_rate(const char *text, double *value, bool *is_percentage);
/* 95 or 95%, up to 100. */
bool units_parse_percentage(const char *text, double *percent);

struct text units_size_text(uint64_t bytes);
struct text units_rate_text(double bits_per_second);
struct text units_time_text(double seconds);

#endif
