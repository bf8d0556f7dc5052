/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Users' text in XML and HTML. */
#ifndef REPORT_MARKUP_H
#define REPORT_MARKUP_H

#include <stdio.h>

/* Writes @text so that it stays text, in attributes too. */
void markup_text(FILE *out, const char *text);
/* Writes @before and @after as they are, and @text between them as text. */
void markup_wrap(FILE *out, const char *before, const char *text, const char *after);

#endif
