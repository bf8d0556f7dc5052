/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Who made a report: which release, where, when and by what command. */
#ifndef BASE_ORIGIN_H
#define BASE_ORIGIN_H

#include <jansson.h>

/* Call it first of all. */
void origin_set(char *const *arguments);
char *const *origin_arguments(void);
/* The members version, host, started and command. */
json_t *origin_json(void);

#endif
