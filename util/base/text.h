/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Users' text, made safe for any reader. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <jansson.h>

/* Text that any reader takes: what is not UTF-8, and control characters, become '?'. */
void text_clean(char *text);
json_t *text_json(const char *text);
/* null for the empty text. */
json_t *text_json_or_null(const char *text);
/* @words, which end with NULL, as a line for a shell. The caller frees it. */
char *text_command_line(char *const *words);

#endif
