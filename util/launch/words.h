/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A command that was given as one argument. */
#ifndef LAUNCH_WORDS_H
#define LAUNCH_WORDS_H

/*
 * Splits @line at blanks, with a shell's quotes and backslashes, and expands nothing. Returns the
 * words and a NULL, or NULL if a quote is not closed.
 */
char **words_split(const char *line);
void words_free(char **words);

#endif
