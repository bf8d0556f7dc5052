/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Payloads in which every word depends on its place and on a seed. */
#ifndef TRAFFIC_PATTERN_H
#define TRAFFIC_PATTERN_H

#include "rig/model/base.h"

/* Fills @source, and @sink with the opposite of every bit, so that no stale byte can pass. */
void pattern_prepare(uint8_t *source, uint8_t *sink, size_t length, uint64_t seed);
/* The number of bytes that differ from the pattern. */
size_t pattern_count_wrong(const uint8_t *sink, size_t length, uint64_t seed);

#endif
