/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The capture of a switch, in the format of QEMU's captures of cables. */
#ifndef RELAY_CAPTURE_H
#define RELAY_CAPTURE_H

#include "model/base.h"

struct capture {
	int fd;
	uint32_t most_bytes; /* of each frame; 0 if nothing is captured */
};

struct capture capture_open(const char *path, uint32_t most_bytes);
void capture_write(const struct capture *capture, const uint8_t *frame, size_t length);

#endif
