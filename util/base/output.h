/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Files that a reader always finds whole: the old one or the new one. */
#ifndef BASE_OUTPUT_H
#define BASE_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

struct output;

/* A path that cannot be written, or that another option has named, ends the program untouched. */
struct output *output_prepare(const char *option, const char *path);
/* The file is replaced when the stream is closed, unless nothing was written or a write failed. */
FILE *output_begin(struct output *output);
/* A pipe or a device takes one document only. */
bool output_is_replaceable(const struct output *output);
const char *output_path(const struct output *output);

/* Keeps files from taking the place of closed standard streams. False if stdout was closed. */
bool output_reserve_standard_streams(void);

#endif
