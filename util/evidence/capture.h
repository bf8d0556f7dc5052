/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A pcap of the frames that arrive at the loop's two ports, with a check of their source MACs. */
#ifndef EVIDENCE_CAPTURE_H
#define EVIDENCE_CAPTURE_H

#include <jansson.h>
#include <stdio.h>

#include "decide/loop.h"

struct capture;

/* Returns NULL, having said why. */
struct capture *capture_start(const struct snapshot *snap, const struct loop *loop,
			      const char *path);
void capture_drain(struct capture *capture);
/* Prints to @out unless that is NULL, frees the capture, and returns its report. */
json_t *capture_finish(struct capture *capture, FILE *out);

#endif
