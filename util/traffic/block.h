/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Payloads that say whose they are, so that a wrong one explains itself. */
#ifndef TRAFFIC_BLOCK_H
#define TRAFFIC_BLOCK_H

#include "model/base.h"

#define BLOCK_PLACES (UINT32_C(1) << 24)

/*
 * Every byte of a block differs from that byte on the lap before. So if a buffer begins with lap 0
 * and is first sent lap 1, no byte can pass without having been moved.
 */
struct block_id {
	uint32_t place; /* the buffer that it is meant for; below BLOCK_PLACES */
	uint32_t lap;	/* how many blocks that buffer has had before */
};

enum block_fault_kind {
	BLOCK_FLIPPED,	 /* the bytes are those of no block */
	BLOCK_STALE,	 /* they are of an earlier lap: the new ones never came */
	BLOCK_MISPLACED, /* they are meant for another buffer, offset or a later lap */
	BLOCK_FAULT_KINDS,
};

extern const char *const block_fault_names[BLOCK_FAULT_KINDS];

struct block_fault {
	enum block_fault_kind kind; /* of the first wrong bytes */
	size_t offset;		    /* of the first wrong byte */
	size_t wrong_bytes, wrong_bits;
	/* Unless flipped: the block that the byte at .offset is from, and its offset there. */
	struct block_id found;
	size_t found_offset;
};

/* These take any alignment and any size, from any thread. */
void block_fill(void *block, size_t size, struct block_id id);
bool block_is_right(const void *block, size_t size, struct block_id id);
/* For a block that is not right. This is slow. */
struct block_fault block_explain(const void *block, size_t size, struct block_id id);
/* "flipped at offset 4100: 1 bit in 1 byte" */
struct text block_fault_text(const struct block_fault *fault, struct block_id id);

/* The same code for each set of vector instructions. The first that is usable is used. */
struct block_code {
	const char *name;
	bool (*is_usable)(void);
	void (*fill)(void *block, size_t size, struct block_id id);
	bool (*is_right)(const void *block, size_t size, struct block_id id);
};

/* It ends with an empty one. */
extern const struct block_code block_codes[];

#endif
